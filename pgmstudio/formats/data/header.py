"""Where the headings and the data start, judged from a table's first rows."""

import re
from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from pgmstudio.formats.data.notation import is_number
from pgmstudio.formats.data.units import are_units
from pgmstudio.formats.data.words import is_gap_marker
from pgmstudio.model.errors import listed

Row = list[str]

SAMPLE_ROWS = 1000
_TITLE_ROWS = 50
_JUDGED_COLUMNS = 40
_ROWS_THAT_SHOW_ALL_STATES = 4
_OPPOSITES = ({"yes", "no"}, {"true", "false"})


class Layout(NamedTuple):
    headings: Row | None
    start: int
    """The first row of data."""
    titles: Sequence[int] = ()
    has_units: bool = False
    """Whether the row above the data has units."""

    def notes(self, unit: str, numbers: Sequence[int]) -> list[str]:
        """`numbers` has each row's line, or row on the sheet."""
        titles = f"Skipped as a title: {unit} {listed([str(numbers[at]) for at in self.titles])}."
        return [titles] * bool(self.titles) + (
            [f"Skipped as units: {unit} {numbers[self.start - 1]}."] if self.has_units else []
        )


class _Verdict(NamedTuple):
    is_data: bool
    is_surely_heading: bool


def find_layout(rows: Sequence[Row], header: bool | None) -> Layout:
    used = [at for at, row in enumerate(rows) if any(row)]
    if header is False or not used:
        return Layout(None, 0)
    body = [rows[at] for at in used]
    count = _count_titles(body, used)
    first, below, titles = body[count], body[count + 1 :], used[:count]
    if header is None and _judge(first, below).is_data:
        return Layout(None, used[count] if count else 0, titles)
    if first[0] == "#" and below and len(first) == len(below[0]) + 1:  # as NumPy writes it
        first = first[1:]
    if below and are_units(below[0], below[1:]):
        return Layout(first, used[count + 1] + 1, titles, has_units=True)
    return Layout(["", *first] if lacks_row_name_heading(first, below) else first, used[count] + 1, titles)


def lacks_row_name_heading(row: Row, below: Sequence[Row]) -> bool:
    """R writes a name at the start of each row, and nothing above those names."""
    if not below or not all(row) or any(len(each) != len(row) + 1 for each in below):
        return False
    names = [each[0] for each in below]
    if not all(names) or len(set(names)) < len(names) or not any(each[-1] for each in below):
        return False
    if all(name.isdecimal() for name in names):
        return len(row) > 1 or names[0] == "1"
    # Otherwise this may be a title, or a decimal comma may have split each row's number.
    return len(row) > 1 and not any(map(is_number, names)) and _judge(below[0], below[1:]).is_data


def _count_titles(body: Sequence[Row], places: Sequence[int]) -> int:
    filled = [sum(map(bool, row)) for row in body]
    for at in range(min(len(body) - 1, _TITLE_ROWS)):
        width, is_apart = max(filled[at + 1 : at + _TITLE_ROWS]), places[at + 1] > places[at] + 1
        if not _is_title(body[at], body[at + 1 :], width, is_apart):
            return at
    return min(len(body) - 1, _TITLE_ROWS)


def _is_title(row: Row, below: Sequence[Row], width: int, is_apart: bool) -> bool:
    """`width` is the most cells that a row below fills; `is_apart`, whether a blank row comes next."""
    filled, following = sum(map(bool, row)), _judge(below[0], below[1:])
    if re.match(r"#\s|##|//", row[0]) or (row[0] == "#" and len(row) != len(below[0])):
        return not following.is_data or filled - (row[0] == "#") != len(below[0])
    has_empty_corner = not row[0] and filled == width - 1
    if has_empty_corner or lacks_row_name_heading(row, below) or _judge(row, below).is_data:
        return False
    if filled == 1 and width > 1:
        return True
    if following.is_data:
        return False
    if following.is_surely_heading and len(below[0]) <= len(below[1]):
        return is_apart or filled < sum(map(bool, below[0])) or len(row) > len(below[0])
    return 2 * filled <= width and (len(row) != len(below[0]) or _has_heading(below))


def _has_heading(rows: Sequence[Row]) -> bool:
    return any(_judge(rows[at], rows[at + 1 :]).is_surely_heading for at in range(min(len(rows), 10)))


def _judge(row: Row, below: Sequence[Row]) -> _Verdict:
    """A value is like the cells under it. A heading is a word above numbers, or is none of the states under it."""
    if len(row) > 2 and row == [str(at) for at in range(len(row))] and all(each[-1] != row[-1] for each in below):
        return _Verdict(False, bool(below))  # how pandas heads columns without names
    if len(row) > 1 and below.count(row) * 20 < len(below):
        below = [each for each in below if each != row]  # files joined end to end repeat their headings
    cells = [(at, cell) for at, cell in enumerate(row) if cell][:_JUDGED_COLUMNS]
    values = above_numbers = above_states = 0
    columns = list(islice(zip_longest(*below), cells[-1][0] + 1 if cells else 0))
    for at, cell in cells:
        under = list(filter(None, columns[at])) if at < len(columns) else []
        distinct = {text.lower() for text in set(under) if not is_gap_marker(text)}
        is_numeric = all(map(is_number, distinct))
        is_opposite = bool(distinct) and distinct | {cell.lower()} in _OPPOSITES
        if cell in under or (is_numeric and is_number(cell)) or is_opposite or is_gap_marker(cell):
            values += 1
        elif distinct and is_numeric:
            above_numbers += 1
        elif len(under) >= max(_ROWS_THAT_SHOW_ALL_STATES, 2 * len(distinct)):
            above_states += 1
    return _Verdict(not above_numbers and 2 * values > len(cells), not values and above_numbers + above_states > 0)
