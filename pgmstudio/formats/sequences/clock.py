"""From a column of times to the slices of its rows. Each sequence starts at its own earliest time."""

import re
import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.formats.data import Column
from pgmstudio.formats.data.words import quoted
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.errors import FileError, counted

_UNITS = {"week": 604_800_000_000, "day": 86_400_000_000, "hour": 3_600_000_000, "minute": 60_000_000}
_UNITS |= {"second": 1_000_000, "millisecond": 1000, "microsecond": 1}
_TOLERANCE = 0.01
"""How far off its slice a time may be, as a share of the interval: 0.333 is a third."""


class Clock(NamedTuple):
    steps: Indices
    interval: str
    """In words; empty for slice numbers."""


def numbers_in(column: Column) -> Floats | None:
    """None if it has other text. Bare digits skip the study of decimal marks, which is slow for a million of them."""
    cells = column.cells
    if cells.floats is None and "".join(cells.labels).isdecimal():
        return np.asarray(np.array([*map(float, cells.labels), np.nan])[cells.codes])
    return column.numbers() if column.is_numeric else None


def read_clock(column: Column, rows: Indices, owners: Indices) -> Clock:
    """`owners` has the sequence of each of `rows`."""
    numbers = None if (whole := numbers_in(column)) is None else whole[rows]
    for row in rows[column.blanks[rows] if numbers is None else ~np.isfinite(numbers)][:1]:
        raise column.error(row, "The time is missing.")
    if numbers is None:
        return _dated(column, rows, owners, _date_formats(column.texts(rows[0], rows[0] + 1)[0]))
    if (numbers % 1).any():
        steps, interval = _regular(column, rows, owners, numbers)
        return Clock(steps, f"{interval:.6g}")
    for form, scale in (("%Y%m%d", 10_000), ("%Y%m", 100)):
        if 1900 <= numbers.min() / scale <= numbers.max() / scale < 2100 and not _dates(column, form).hasnans:
            return _dated(column, rows, owners, [form])
    return Clock(_regular(column, rows, owners, numbers, 1)[0], "")


def _regular(
    column: Column, rows: Indices, owners: Indices, times: NDArray[Any], interval: float | None = None
) -> tuple[Indices, float]:
    """Unless it is given, the interval is the shortest between two rows of a sequence."""
    order = np.lexsort((times, owners))
    starts = np.diff(owners[order], prepend=-1) != 0
    waits = np.where(starts, 0, np.diff(times[order], prepend=times[order[0]]))
    if interval is None:
        shortest = waits[waits > 0].min() if waits.any() else 1
        usual = waits[(waits > 0) & (waits <= shortest * (1 + 2 * _TOLERANCE))]
        interval = float(usual.mean()) if len(usual) else 1.0
    counts = waits / interval
    for row in rows[order[abs(counts - np.rint(counts)) > 2 * _TOLERANCE]][:1]:
        text = quoted(column.texts(row, row + 1)[0])
        raise column.error(row, f"The times must be whole numbers, or at a regular interval, and {text} is off it.")
    totals = np.cumsum(np.rint(counts))
    totals -= np.maximum.accumulate(np.where(starts, totals, 0))
    limits.require(int(totals.max()) + 1, limits.STEPS, f"By the column {quoted(column.name)}, the timeline", "slices")
    steps = np.empty(len(rows), dtype=np.intp)
    steps[order] = totals
    return steps, interval


def _date_formats(example: str) -> list[str]:
    from pandas.tseries.api import guess_datetime_format

    if re.fullmatch(r"\d\d?:\d\d(:\d\d)?", example):
        return ["%H:%M:%S" if example.count(":") == 2 else "%H:%M"]
    if short := re.fullmatch(r"\d\d?([./-])\d\d?\1\d\d", example):
        return [form.replace("/", short[1]) for form in ("%d/%m/%y", "%m/%d/%y")]
    if re.match(r"\d{4}[-/.]\d", example):
        return ["ISO8601"]
    with warnings.catch_warnings(action="ignore"):  # that the day cannot come first, or second
        guesses = [guess_datetime_format(example, dayfirst=first) for first in (True, False)]
    return list(dict.fromkeys(filter(None, guesses))) or ["ISO8601"]


def _dates(column: Column, form: str) -> Any:
    """One for each of the column's levels."""
    import pandas as pd

    return pd.to_datetime(list(column.levels()[1]), format=form, errors="coerce", utc=True)


def _dated(column: Column, rows: Indices, owners: Indices, forms: list[str]) -> Clock:
    """If the day and the month can be swapped, that must not change the slices."""
    codes, labels = column.levels()
    readings = sorted((_dates(column, form)[codes[rows]] for form in forms), key=lambda dates: dates.isna().sum())
    for row in rows[readings[0].isna()][:1]:
        raise column.error(row, f"{quoted(labels[codes[row]])} is neither a number nor a date like the others.")
    clocks, faults = [], []
    for dates in (each for each in readings if not each.hasnans):
        try:
            clocks.append(_calendar(column, rows, owners, dates))
        except FileError as fault:
            faults.append(fault)
    if not clocks:
        raise faults[0]
    for row in rows[clocks[0].steps != clocks[-1].steps][:1]:
        text = quoted(labels[codes[row]])
        raise column.error(row, f"In {text} the day or the month may come first. Write dates as 2024-12-31.")
    return clocks[0]._replace(interval=" or ".join(dict.fromkeys(clock.interval for clock in clocks)))


def _calendar(column: Column, rows: Indices, owners: Indices, dates: Any) -> Clock:
    import pandas as pd

    days = pd.Series(np.where(dates.is_month_end, 0, dates.day)).groupby(owners).nunique()
    is_monthly = days.max() == 1 or pd.Series(dates.day).groupby(owners).nunique().max() == 1
    if is_monthly and (dates == dates.normalize()).all():
        steps, months = _regular(column, rows, owners, (dates.year * 12 + dates.month).to_numpy())
        count = round(months)
        return Clock(steps, counted(count, "month") if count % 12 else counted(count // 12, "year"))
    steps, interval = _regular(column, rows, owners, dates.as_unit("us").asi8)
    unit = next(unit for unit, size in _UNITS.items() if round(interval) % size == 0)
    return Clock(steps, counted(round(interval) // _UNITS[unit], unit))
