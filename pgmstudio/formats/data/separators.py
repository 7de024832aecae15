"""What parts the cells of a text, judged from its first lines."""

import csv
import re
from collections import Counter
from functools import cache
from itertools import islice

from pgmstudio.formats.data.header import SAMPLE_ROWS, Row, lacks_row_name_heading
from pgmstudio.formats.data.notation import is_number
from pgmstudio.formats.data.origin import Origin
from pgmstudio.formats.data.words import is_gap_marker, quoted, tidy

SPACES = " "
ONE_COLUMN = "\x1f"
"""A separator that no text has."""

_JUDGED_LINES = 200


def split_rows(text: str, separator: str, most: int = SAMPLE_ROWS) -> tuple[list[Row], list[int]]:
    """The first rows, and the count of lines before each of them and after the last."""
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    source = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines) if separator == SPACES else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows, starts, tidied = [], [0], cache(tidy)
    try:
        for row in islice(reader, most):
            rows.append(list(map(tidied, row)))
            starts.append(reader.line_num)
    except csv.Error:
        pass  # a quote left open makes an endless cell, which reading the whole text reports
    return rows, starts


def find_separator(sample: str, origin: Origin, *, spaces_are_likely: bool) -> str:
    if "#" in sample or "//" in sample:
        sample = re.sub(r"(?m)^[ \t]*(?:#[ #]|//).*\n", "", sample)
    lines = [line.strip() for line in sample.split("\n", _JUDGED_LINES)[:_JUDGED_LINES] if line.strip()]
    if "\t" not in sample and _is_column_of_numbers(lines, origin):
        return ONE_COLUMN
    unpadded = re.sub(r"(?<=[,;])\t+", "", sample) if "\t" in sample else sample
    shares = {mark: _share(_rows(unpadded, mark)) for mark in "\t;|," if mark in unpadded}
    best = max(shares, key=shares.__getitem__, default=ONE_COLUMN)
    spaced = _rows(sample, SPACES)
    if not shares.get(best):
        return SPACES if _is_spaced(spaced, spaces_are_likely or '"' in sample or "  " in sample) else ONE_COLUMN
    widths = {len(row) for row in _rows(sample, best)}
    is_even = len({len(row) for row in spaced}) == 1 and len(spaced[0]) > 1
    if best == "\t" and is_even and (len(widths) > 1 or (origin.is_netica and widths != {len(spaced[0])})):
        return SPACES if origin.is_netica or "\t\t" in sample else best  # tabs that line the columns up
    has_decimal_commas = best == "," and is_even and "," not in lines[0]
    return SPACES if has_decimal_commas else best


def _rows(sample: str, separator: str) -> list[Row]:
    return [row for row in split_rows(sample, separator, _JUDGED_LINES)[0] if any(row)]


def _share(rows: list[Row]) -> float:
    """The share of rows that a separator parts; 0 if it only occurs in a title or in some values."""
    parted = [len(row) > 1 for row in rows]
    count = sum(parted)
    if not count or (count == 1 and (len(rows) > 2 or not parted[0])):
        return 0
    return count / len(rows) if count >= (0.3 if parted[0] else 0.9) * (len(rows) - parted.index(True)) else 0


def _is_column_of_numbers(lines: list[str], origin: Origin) -> bool:
    """Numbers such as 1,5 and 1 234 look like two cells."""
    start = next((at for at, line in enumerate(lines) if is_number(line)), len(lines))
    above, values = lines[:start], lines[start:]
    if not values or not all(is_number(line) or is_gap_marker(line) for line in values):
        return False
    if above:
        mark = "," if any("," in line for line in values) else " "
        return mark not in above[-1] or (not all(mark in line for line in values) and mark == " ")
    if all(re.fullmatch(r"-?\d+,(?:0|[1-9]\d*)", line) for line in values) and not origin.notation.stated:
        raise origin.error(
            f"{quoted(values[0])} may be two numbers or one with a decimal comma. "
            "Add a line of headings, or use tabs or points."
        )
    is_pair = [bool(re.fullmatch(r"\d+[, ]\d[\d,. ]*", line)) for line in values]
    has_one_comma = all(re.fullmatch(r"-?\d+,\d+", line) for line in values)
    return not all(is_pair) or (has_one_comma and origin.notation.stated != ".")


def _is_spaced(rows: list[Row], is_likely: bool) -> bool:
    """Otherwise it is one column, with spaces in its values."""
    if not rows:
        return False
    width = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]
    start = next(at for at, row in enumerate(rows) if len(row) == width)
    if width < 2 or sum(len(row) == width for row in rows) < 0.75 * (len(rows) - start):
        return False
    if all(map(is_number, rows[-1])) or (start and lacks_row_name_heading(rows[start - 1], rows[start:])):
        return True
    if start and len(rows[start - 1]) < width:
        return is_likely and width > 2
    return is_likely or width > 2 or any(map(is_number, rows[-1]))
