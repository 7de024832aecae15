"""Which sequence and which slice each row of a table belongs to."""

from typing import NamedTuple

import numpy as np

from pgmstudio.engine.rows.columns import occurrences
from pgmstudio.formats.data import Column, DataTable
from pgmstudio.formats.data.words import quoted
from pgmstudio.formats.sequences import keys
from pgmstudio.formats.sequences.clock import Clock, read_clock
from pgmstudio.formats.sequences.instances import RowInstances, is_alias
from pgmstudio.model.arrays import Indices
from pgmstudio.model.errors import FileError, counted, listed
from pgmstudio.model.timeline import FIRST_SEQUENCE


class Layout(NamedTuple):
    rows: Indices
    owners: Indices
    """For each of `rows`, the position of its sequence among `names`."""
    steps: Indices
    names: list[str]
    key_columns: list[Column]
    notes: list[str]


def wide_layout(table: DataTable, spare: list[Column], by: str | None, time: str | None) -> Layout:
    if time:
        raise table.origin.error("Its headings name the slices, so it has no column of times.")
    rows = keys.filled_rows(table)
    column = keys.sequence_column(table, spare, rows, is_wide=True) if by is None else keys.named(table, by)
    owners, names = np.arange(len(rows)), [f"Sequence {number + 1}" for number in range(len(rows))]
    notes = ["Each row is a sequence" + (f", named by {quoted(column.name)}." if column else ".")]
    if column is not None:
        owners, names = _grouped(column, rows)
        if repeat := _first_repeat(owners):
            first, second = rows[list(repeat)]
            raise column.error(second, f"{quoted(names[owners[repeat[0]]])} is also in {table.place(first)}.")
    return Layout(rows, owners, np.zeros_like(rows), names, [column] if column else [], notes)


def long_layout(
    table: DataTable, spare: list[Column], by: str | None, time: str | None, instances: RowInstances | None
) -> Layout:
    rows = keys.filled_rows(table)
    column = keys.sequence_column(table, spare, rows, is_wide=False) if by is None else keys.named(table, by)
    if by is None and column and instances and is_alias(column, instances.columns):
        cause = f"{quoted(column.name)} may tell sequences apart, or only instances."
        raise keys.unclear(table, cause, "Name it as “by”, or give an empty “by” if all is one sequence.")
    spare = [each for each in spare if each is not column]
    timers = keys.time_columns(spare) if time is None else list(filter(None, [keys.named(table, time)]))
    if not timers:
        for role in ["by"] * (by is None and column is None) + ["time"] * (time is None):
            keys.require_no_lookalike(table, spare, rows, role)
        rows = rows if column or instances else np.arange(len(table))  # with nothing to go by, a blank row is a slice
    owners, names = _grouped(column, rows) if column else (np.zeros_like(rows), [FIRST_SEQUENCE])
    notes = [f"{quoted(column.name)} tells the sequences apart."] if column else []
    if not timers:
        notes.append(f"Each row is a slice{' of its instance' * bool(instances)}, in the order of the rows.")
        return Layout(rows, owners, _steps_in_order(table, owners, instances), names, [column] if column else [], notes)
    timer, clock = _chosen_clock(table, timers, rows, owners, is_guess=time is None)
    places = _paired(owners, clock.steps)
    places = _paired(places, instances.codes) if instances else places
    _require_no_repeats(table, timer, rows, places, has_by=column is not None, has_keys=bool(instances))
    if by is None and column is None:
        keys.require_no_lookalike(table, [each for each in spare if each not in timers], rows, "by")
    apart = f", {clock.interval} apart" if clock.interval else ""
    notes.append(f"{quoted(timer.name)} gives the slices{apart}. A sequence starts at its earliest time.")
    return Layout(rows, owners, clock.steps, names, [column, timer] if column else [timer], notes)


def _steps_in_order(table: DataTable, owners: Indices, instances: RowInstances | None) -> Indices:
    """If one instance had fewer rows than another, nothing would say which slices it lacks."""
    if instances is None:
        return occurrences(owners)
    _, first, groups, counts = np.unique(
        _paired(owners, instances.codes), return_index=True, return_inverse=True, return_counts=True
    )
    if ((np.diff(counts) != 0) & (np.diff(owners[first]) == 0)).any():
        cause = "Some instances have more rows than others, so a column must give the time."
        raise keys.unclear(table, cause, "Name it as “time”.")
    return occurrences(groups)


def _paired(outer: Indices, inner: Indices) -> Indices:
    return np.asarray(outer * (inner.max() + 1) + inner)


def _grouped(column: Column, rows: Indices) -> tuple[Indices, list[str]]:
    codes, labels = column.levels()
    for row in rows[codes[rows] < 0][:1]:
        raise column.error(row, "The row does not say which sequence it belongs to.")
    return codes[rows], list(labels)


def _chosen_clock(
    table: DataTable, timers: list[Column], rows: Indices, owners: Indices, is_guess: bool
) -> tuple[Column, Clock]:
    """Several columns will do if they agree, as a date and the number of the day may."""
    names = listed([quoted(timer.name) for timer in timers])
    rivals = keys.unclear(table, f"{names} could each give the time.", "Name one of them as “time”.")
    try:
        clocks = [read_clock(timer, rows, owners) for timer in timers]
    except FileError as error:
        if not is_guess:
            raise
        hint = "To take the rows in their order, give an empty “time”."
        raise (rivals if len(timers) > 1 else keys.advised(error, hint)) from None
    if any(not np.array_equal(clock.steps, clocks[0].steps) for clock in clocks[1:]):
        raise rivals
    return timers[0], clocks[0]


def _require_no_repeats(
    table: DataTable, timer: Column, rows: Indices, places: Indices, has_by: bool, has_keys: bool
) -> None:
    if repeat := _first_repeat(places):
        first, second = rows[list(repeat)]
        cause = f"The time {quoted(timer.texts(second, second + 1)[0])} is also in {table.place(first)}"
        cause += ", for the same instance" * has_keys
        advice = "" if has_by else "If a column tells sequences apart, name it as “by”."
        raise keys.unclear(table, cause + (", in the same sequence." if has_by else "."), advice, table.place(second))


def _first_repeat(values: Indices) -> tuple[int, int] | None:
    """Where the first value that comes again is, and where it does."""
    order = np.argsort(values, kind="stable")
    again = order[1:][np.diff(values[order]) == 0]
    return (int(np.argmax(values == values[again.min()])), int(again.min())) if len(again) else None


def size_note(lengths: Indices, skipped: int) -> str:
    span = counted(int(lengths.max()), "slice")
    span = span if lengths.min() == lengths.max() else f"{lengths.min():,} to {span}"
    gaps = f" No row gives {skipped:,} of the slices, so they are gaps." if skipped else ""
    return f"{counted(len(lengths), 'sequence')} of {span}.{gaps}"
