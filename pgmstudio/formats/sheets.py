"""Rows of texts and numbers as the sheets of a workbook, or as delimited text. No text becomes a formula."""

import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from pgmstudio.formats import disk, sample_xlsx
from pgmstudio.formats.result_files import DELIMITERS, require_extension
from pgmstudio.formats.spreadsheet import Cell, to_delimited

_NARROWEST, _WIDEST, _MEASURED_ROWS = 10, 110, 2000


class Bold(list[Cell]):
    """A row of headings."""


def workbook_of(sheets: Mapping[str, Sequence[Sequence[Cell]]]) -> bytes:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        bold, over_numbers = book.add_format({"bold": True}), book.add_format({"bold": True, "align": "right"})
        for name, rows in sheets.items():
            sheet, widths = book.add_worksheet(name), dict[int, int]()
            for down, row in enumerate(rows):
                if isinstance(row, Bold):
                    sheet.set_row(down, None, bold)
                below = rows[down + 1] if isinstance(row, Bold) and down + 1 < len(rows) else ()
                styles = {at: [over_numbers] for at, cell in enumerate(below) if not isinstance(cell, str)}
                for across, cell in enumerate(row):
                    if not isinstance(cell, str) and math.isfinite(cell):
                        sheet.write_number(down, across, cell)
                    elif text := str(cell):
                        sample_xlsx.write_text(sheet, down, across, text, *styles.get(across, ()))
                        if len(row) > 1 and down < _MEASURED_ROWS:
                            widths[across] = max(widths.get(across, _NARROWEST), len(text) + 2)
            for across, width in widths.items():
                sheet.set_column(across, across, min(width, _WIDEST))
    return file.getvalue()


def write_rows(path: Path, subject: str, rows: Sequence[Sequence[Cell]]) -> None:
    """As the extension says. The first row is the headings, and `subject` names the sheet."""
    require_extension(path, subject)
    if delimiter := DELIMITERS.get(path.suffix.lower()):
        data = to_delimited(rows, delimiter).encode("utf-8-sig", "replace")
    else:
        columns = zip(*rows, strict=True)
        sample_xlsx.require_room({str(at): tuple(map(str, cells)) for at, cells in enumerate(columns)}, len(rows) - 1)
        data = workbook_of({subject.capitalize(): [Bold(rows[0]), *rows[1:]]})
    disk.write_atomically(path, data)
