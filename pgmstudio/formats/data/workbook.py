"""Sheets of xlsx, xls and ods files."""

import io
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np

from pgmstudio.formats.data.assembly import assemble
from pgmstudio.formats.data.blocks import Block
from pgmstudio.formats.data.frames import cells_of
from pgmstudio.formats.data.header import SAMPLE_ROWS, find_layout
from pgmstudio.formats.data.notation import marks_shown
from pgmstudio.formats.data.origin import Origin
from pgmstudio.formats.data.table import DataTable
from pgmstudio.formats.data.words import by_folded, folded, quoted, text_of
from pgmstudio.model import limits
from pgmstudio.model.errors import TooLarge, listed

_COVER_ROWS = 3
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


def read_workbook(data: bytes, origin: Origin, sheet: str | None, header: bool | None) -> DataTable:
    import python_calamine as calamine

    try:
        if data.startswith(_ZIP):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            limits.require(unpacked, limits.FILE_BYTES, f"Unpacked, {origin.name}", "bytes")
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets]
        visible = [each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible]
        wanted = visible if sheet is None else [_sheet_named(sheet, names, origin)]
        found = None
        for each in (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted):
            if each.width > 1 or each.height > _COVER_ROWS:
                found = each
                break
            if found is None and each.start:  # a few lines of text are a cover, unless there is nothing else
                found = each
        if found is None:
            raise origin.error("The workbook is empty." if sheet is None else f"The sheet {quoted(sheet)} is empty.")
        origin.require_size(found.height, found.width)
        rows = found.to_python(preserve_errors=True, empty_as_none=True)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        if "limit exceeded" in str(error):
            raise TooLarge(f"{origin.name}: {error}. Delete any stray cells far from the table.") from None
        raise origin.error(f"It is not a workbook, or is damaged or has a password ({error}).") from None
    error_type = calamine.CellError
    cells = [[cell.value if isinstance(cell, error_type) else cell for cell in row] for row in rows]
    table = _table(cells, (found.start or (0, 0))[0] + 1, origin, header)
    chosen = [f"Of the sheets {listed(names)}, {found.name} was read."] if sheet is None and len(visible) > 1 else []
    return replace(table, sheets=tuple(names), notes=(*chosen, *table.notes))


def _sheet_named(sheet: str, names: list[str], origin: Origin) -> str:
    alike = [sheet] if sheet in names else by_folded(names).get(folded(sheet), [])
    if len(alike) != 1:
        raise origin.error(f"There is no sheet {quoted(sheet)}. Its sheets are {listed(names)}.")
    return alike[0]


def _table(rows: list[list[Any]], first_row: int, origin: Origin, header: bool | None) -> DataTable:
    layout = find_layout([list(map(text_of, row)) for row in rows[:SAMPLE_ROWS]], header)
    body = rows[layout.start :]
    texts = {cell for row in body[:SAMPLE_ROWS] for cell in row if isinstance(cell, str)}
    origin = replace(origin, unit="row", notation=replace(origin.notation, shown=marks_shown(texts)))
    columns = [cells_of([row[at] for row in body]) for at in range(len(rows[0]))]
    block = Block.of(columns, np.arange(first_row + layout.start, first_row + len(rows)))
    return assemble(layout.headings, block, origin, layout.notes("row", range(first_row, first_row + len(rows))))
