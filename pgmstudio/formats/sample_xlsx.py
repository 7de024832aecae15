"""Columns of samples as an Excel workbook, written row by row."""

import math
from collections.abc import Iterable
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from numpy.typing import NDArray

from pgmstudio.engine.sampling.frames import Headings
from pgmstudio.model.errors import TooLarge

ROWS, COLUMNS, CHARACTERS = 1_048_575, 16_384, 32_767
"""What a sheet holds, below its headings."""
_CELLS_AT_ONCE = 200_000


def require_room(titles: Headings, count: int) -> None:
    longest = max((len(text) for title, states in titles.items() for text in (title, *states)), default=0)
    sizes = (count, ROWS, "rows"), (len(titles), COLUMNS, "columns"), (longest, CHARACTERS, "characters in a cell")
    for amount, limit, unit in sizes:
        if amount > limit:
            raise TooLarge(f"An Excel sheet holds {limit:,} {unit}, not {amount:,}. Write a CSV file instead.")


def write(file: BinaryIO, titles: Headings, batches: Iterable[list[NDArray[Any]]], name: str) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder})
        sheet = book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        _fill(sheet, titles, batches)
        if sheet.row_data_fh.tell() > 2**30:  # Excel opens the larger kind of zip file, but not every program does
            book.use_zip64()
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError behind it


def _fill(sheet: Any, titles: Headings, batches: Iterable[list[NDArray[Any]]]) -> None:
    for column, title in enumerate(titles):
        write_text(sheet, 0, column, title)
    row, step = 0, max(1, _CELLS_AT_ONCE // len(titles))
    for columns in batches:
        for start in range(0, len(columns[0]), step):
            for line in zip(*(each[start : start + step].tolist() for each in columns), strict=True):
                row += 1
                for column, (value, states) in enumerate(zip(line, titles.values(), strict=True)):
                    if states:
                        if value >= 0:
                            write_text(sheet, row, column, states[value])
                    elif isinstance(value, str):
                        if value:
                            write_text(sheet, row, column, value)
                    elif math.isfinite(value):
                        sheet.write_number(row, column, value)
                    elif math.isinf(value):
                        sheet.write_string(row, column, str(value))


def write_text(sheet: Any, row: int, column: int, text: str, *style: object) -> None:
    if text.startswith("<r>"):  # xlsxwriter would take it for its own markup, and not escape it
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)
