"""Finding the column that tells sequences apart, and the one with the time."""

import re

import numpy as np

from pgmstudio.formats.data import Column, DataTable
from pgmstudio.formats.data.words import by_folded, folded, quoted
from pgmstudio.formats.sequences.clock import numbers_in
from pgmstudio.model.arrays import Indices
from pgmstudio.model.errors import FileError, listed, suggestion

_SEQUENCE = "sequence|seq|series|episode|trajectory"
_BY = re.compile(
    rf"id|({_SEQUENCE}|case|subject|patient|participant|individual|run|trial|track|session)(id|no|number|name)?"
)
_TIME = re.compile(
    r"(t|time|timestep|timeslice|timestamp|step|slice|frame|period|date|datetime|minute|hour|day|week|month|year)"
    r"(no|number|index)?"
)
_OCCASION = re.compile(r"(visit|wave)(no|number)?")
_UNIT = re.compile(r"\(.*\)$")
_DATE = re.compile(r"\d{4}-\d\d(-\d\d.*)?|\d\d?[./]\d\d?[./]\d{4}.*")


class UnclearColumns(FileError):
    """The table can be read once `by` and `time` are given. An empty text says that there is no such column."""

    cause = ""
    """The message without its advice on those arguments."""


class NoNodeColumns(FileError):
    """No heading names a node in time."""


def named(table: DataTable, name: str | None) -> Column | None:
    if not name:
        return None
    if (column := table.find(name)) is None:
        hint = suggestion(name, table.columns) or f" Its columns are {listed(list(table.columns))}."
        raise table.origin.error(f"There is no column {quoted(name)}.{hint}")
    return column


def filled_rows(table: DataTable) -> Indices:
    rows = np.delete(np.arange(len(table)), table.blank_rows)
    if not len(rows):
        raise table.origin.error("It has headings, but no values.")
    return rows


def advised(fault: FileError, advice: str) -> UnclearColumns:
    error = UnclearColumns(f"{fault} {advice}".strip())
    error.cause = str(fault)
    return error


def unclear(table: DataTable, cause: str, advice: str, place: str = "") -> UnclearColumns:
    return advised(table.origin.error(cause, place), advice)


def sequence_column(table: DataTable, spare: list[Column], rows: Indices, is_wide: bool) -> Column | None:
    """An id that differs in every row only numbers the rows, unless each row is a whole sequence."""
    found = [c for c in spare if _BY.fullmatch(_heading(c)) or re.search(r"([\s_](?i:id)|[a-z]I[Dd])$", c.name)]
    if is_wide:
        return next((column for column in found if len(column.levels()[1]) == len(rows)), None)
    found = [c for c in found if len(c.levels()[1]) < len(rows) or re.match(_SEQUENCE, _heading(c))]
    found = [column for column in found if len(column.levels()[1]) > 1] or found[:1]
    if any(not np.array_equal(column.levels()[0], found[0].levels()[0]) for column in found[1:]):
        raise unclear(table, f"{_names(found)} could each tell sequences apart.", "Name one of them as “by”.")
    if not found or found[0].blanks.all():
        return None
    for first, second, *_ in (names for names in by_folded(found[0].levels()[1]).values() if len(names) > 1):
        raise unclear(
            table,
            f"{quoted(first)} and {quoted(second)} in the column {quoted(found[0].name)} may be one sequence.",
            "Spell them alike, or name the column as “by” to keep them apart.",
        )
    return found[0]


def time_columns(spare: list[Column]) -> list[Column]:
    filled = [column for column in spare if not column.blanks.all()]
    found = [column for column in filled if _TIME.fullmatch(_heading(column))]
    return found or [column for column in filled if _OCCASION.fullmatch(_heading(column)) and column.is_numeric]


def lookalike(spare: list[Column], rows: Indices, role: str) -> Column | None:
    """By its values, a column that may tell sequences apart (the role "by") or give the time (the role "time")."""
    looks_so = _looks_like_sequences if role == "by" else _looks_like_time
    return next((c for c in spare if len(rows) > 3 and not c.blanks[rows].any() and looks_so(c, rows)), None)


def require_no_lookalike(table: DataTable, spare: list[Column], rows: Indices, role: str) -> None:
    """Before rows are taken as one sequence, or in their order."""
    if column := lookalike(spare, rows, role):
        purpose = "tell sequences apart" if role == "by" else "give the time"
        raise unclear(
            table,
            f"The column {quoted(column.name)} is no node, and may {purpose}.",
            f"Name the column that does as “{role}”, or give an empty “{role}” if none does.",
        )


def _looks_like_sequences(column: Column, rows: Indices) -> bool:
    """Each value fills one block of rows, or the values go round and round."""
    codes, labels = column.levels()
    codes, count = codes[rows], len(labels)
    if not 1 < count <= len(rows) / 2:
        return False
    is_in_blocks = np.count_nonzero(np.diff(codes)) == count - 1
    return is_in_blocks or ((count > 2 or len(rows) > 7) and np.array_equal(codes[count:], codes[:-count]))


def _looks_like_time(column: Column, rows: Indices) -> bool:
    """Dates; or whole numbers that mostly count up by one, but not always."""
    try:
        whole = numbers_in(column)
    except FileError:  # its decimal mark is unclear, which is no matter in a column that is ignored
        return False
    if whole is None:
        return all(map(_DATE.fullmatch, column.levels()[1]))
    numbers = whole[rows]
    counts_up = np.diff(numbers) == 1
    return bool(np.ptp(numbers) > 1 and (numbers % 1 == 0).all() and 0.6 <= counts_up.mean() < 1)


def _heading(column: Column) -> str:
    return _UNIT.sub("", folded(column.name))


def _names(columns: list[Column]) -> str:
    return listed([quoted(column.name) for column in columns])
