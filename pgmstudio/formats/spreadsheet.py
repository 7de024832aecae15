"""Rows of cells as CSV, tab-separated text and HTML. Users' text stays text in each."""

import csv
import html
import io
import re
from collections.abc import Iterable, Sequence

Cell = str | float
Rows = Iterable[Sequence[Cell]]

_FORMULA_START = r"\s*[=+\-@]"
_NUMBER = re.compile(r"[-+]?\d+\.?\d*")


def to_delimited(rows: Rows, delimiter: str = "\t", decimal_point: str = ".") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(
        [_guard(cell) if isinstance(cell, str) else repr(cell).replace(".", decimal_point) for cell in row]
        for row in rows
    )
    return text.getvalue()


def to_csv_file(rows: Rows) -> bytes:
    """With a byte-order mark, without which Excel does not take the file for UTF-8."""
    return to_delimited(rows, ",").encode("utf-8-sig")


def to_html(header: Sequence[str], rows: Rows, decimal_point: str = ".") -> str:
    def cell(value: Cell) -> str:
        if isinstance(value, str):
            return f"<td>{html.escape(_guard(value))}</td>"
        return f'<td align="right">{value:.6g}</td>'.replace(".", decimal_point)

    head = "".join(f"<th>{html.escape(_guard(title))}</th>" for title in header)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>\n" for row in rows)
    return f'<meta charset="utf-8"><table border="1" cellspacing="0" cellpadding="4">\n<tr>{head}</tr>\n{body}</table>'


def unguard(text: str) -> str:
    """The text that a written cell stands for."""
    return text[1:] if re.match(f"'{_FORMULA_START}", text) else text


def _guard(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    return f"'{text}" if re.match(_FORMULA_START, text) and not _NUMBER.fullmatch(text) else text
