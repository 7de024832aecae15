"""A row of units under the headings."""

import re
from collections.abc import Sequence

from pgmstudio.formats.data.notation import is_number
from pgmstudio.formats.data.words import is_gap_marker

_SIMPLE = (
    r"(?:(?:[kMGmcdnpuµμh]?(?:m|g|s|[lL]|mol|Pa|Hz|Wh?|V|A|J|N|bar|cal|B|IU|U|Eq)|°\s?[CF]?|K|C|F|h|d|t|ha"
    r"|(?i:mmHg|bpm|rpm|ppm|ppb|psi|dB|mph|kph|ft|in|mi|lbs?|oz|deg ?[CF]?|USD|EUR|GBP|pcs|count|percent)"
    r"|(?i:(?:sec|second|min|minute|hr|hour|day|week|month|yr|year|unit|point|degree)s?))(?:[²³]|\^?-?[123])?|[%‰$€£])"
)
_UNIT = re.compile(rf"{_SIMPLE}(?:\s?[/·*]\s?{_SIMPLE})*|1/{_SIMPLE}")
_BRACKETED = re.compile(r"\[[^\[\]]*\]|\([^()]*\)")
_ABOVE_TEXT = re.compile(r"(?i)units?:?|text|date|[ymdhs]{2,4}(?:[-./: ][ymdhs]{2,4})+")


def are_units(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Only if it cannot be data: no cell is a number or recurs, and a unit stands above a column of numbers alone."""
    above_numbers = 0
    for at, cell in enumerate(row):
        if not cell or is_gap_marker(cell):
            continue
        is_bracketed = bool(_BRACKETED.fullmatch(cell)) and not is_number(cell[1:-1])
        is_unit = is_bracketed or bool(_UNIT.fullmatch(cell))
        if not is_unit and not _ABOVE_TEXT.fullmatch(cell):
            return False
        under = [each[at] for each in below if at < len(each) and each[at] and not is_gap_marker(each[at])]
        if is_unit and len(under) > 1 and all(map(is_number, under)):
            above_numbers += 1
        elif cell in under or (is_unit and not is_bracketed) or any(map(_BRACKETED.fullmatch, under)):
            return False
    # A lone letter may as well be a slip of the hand.
    return above_numbers > 0 and (len(row) > 1 or len(row[0]) > 1)
