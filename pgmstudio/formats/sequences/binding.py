"""A table's values, laid out as the findings of each sequence."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.formats.data import Column, DataTable, Source, read_table
from pgmstudio.formats.data.table import values_in
from pgmstudio.formats.data.words import quoted
from pgmstudio.formats.plate_data import key_words
from pgmstudio.formats.sequences import keys
from pgmstudio.formats.sequences.feeds import Feed, find_feeds, require_one_each, spare_columns
from pgmstudio.formats.sequences.headings import with_heading_names
from pgmstudio.formats.sequences.instances import RowInstances, suggested_keys, with_row_instances
from pgmstudio.formats.sequences.rows import Layout, long_layout, size_note, wide_layout
from pgmstudio.model.arrays import Flags, Indices
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.edits.sequences import all_sequences, set_sequences, set_steps
from pgmstudio.model.errors import InvalidQuery, LossWarning, counted, listed
from pgmstudio.model.findings import Finding, Shaded
from pgmstudio.model.observations import finding_at, fraction_fault, fractions_in
from pgmstudio.model.repetition import Instance, instance_name, instances_of, place_of, require_places
from pgmstudio.model.series import Series
from pgmstudio.model.timeline import Findings

_LARGEST = 1e150


def bind_sequences(model: Model, data: Source, *, by: str | None = None, time: str | None = None) -> Model:
    """The model with the sequences in a file or a DataFrame. The first is its evidence.

    `by` is the column that tells sequences apart and `time` the one with slice numbers or dates. Left out, they
    are recognised by their headings; "" says that there is none.
    """
    require_model(model)
    found = bound_sequences(model, read_table(data), by, time)
    if found.ignored:
        warnings.warn(f"No node takes {listed(found.ignored)}, so that is ignored.", LossWarning, stacklevel=2)
    return found.model


class Bound(NamedTuple):
    model: Model
    notes: list[str]
    ignored: list[str]
    """The columns, in quotation marks."""
    earlier: Mapping[str, Findings]
    """The sequences that were to be kept, laid out for the plates as they are now."""


def with_sequences(
    model: Model, table: DataTable, by: str | None = None, time: str | None = None
) -> tuple[Model, list[str]]:
    """Also a sentence on each thing that was used or ignored. Earlier sequences are replaced."""
    return bound_sequences(model, table, by, time)[:2]


def bound_sequences(
    model: Model,
    table: DataTable,
    by: str | None = None,
    time: str | None = None,
    columns: Mapping[str, str] | None = None,
    plates: Mapping[str, str] | None = None,
    *,
    keeps_earlier: bool = False,
) -> Bound:
    """`columns` and `plates` are those of a `Choice`. Without them, columns go to nodes and plates by their names."""
    if not model.variables.in_time:
        raise InvalidQuery("Sequences need a model with nodes in time.")
    taken = tuple(each.name for name in (by, time) if (each := keys.named(table, name)))
    plates = suggested_keys(model, table, taken) if plates is None else plates
    taken, instances = (*taken, *plates.values()), None
    if not keeps_earlier:
        model = _cleared(model, find_feeds(model, table, taken, columns, plates) if plates else [])
    if plates:
        model, instances = with_row_instances(model, table, plates)
    model = with_heading_names(model, table)
    feeds = find_feeds(model, table, taken, columns, plates)
    is_wide = _is_wide(model, table, feeds)
    require_one_each(table, feeds)
    _require_keys(table, feeds, plates, is_wide)
    spare = [column for column in spare_columns(table, feeds) if column.name not in plates.values()]
    _refuse_unused_keys(table, feeds, spare)
    layout = wide_layout(table, spare, by, time) if is_wide else long_layout(table, spare, by, time, instances)
    groups: dict[str, list[tuple[Feed, NDArray[Any]]]] = {}
    lengths = np.ones(len(layout.names), dtype=np.intp)
    for feed in feeds:
        values = _values(feed, layout.rows)
        groups.setdefault(feed.variable.name, []).append((feed, values))
        if feed.step is not None:  # a short sequence leaves the end of its row blank
            lengths[layout.owners] = np.maximum(lengths[layout.owners], (feed.step + 1) * _is_known(values))
    np.maximum.at(lengths, layout.owners, layout.steps + 1)
    kept = {name: each for name, each in model.evidence.items() if _stays(model, name, each)}
    sequences = [dict(kept) for _ in layout.names]
    for name, group in groups.items():
        for findings, finding in zip(sequences, _findings(model, layout, lengths, group, instances), strict=True):
            if finding is not None:
                findings[name] = finding
    ignored = [quoted(column.name) for column in spare if column not in layout.key_columns]
    filled = len(np.unique(layout.owners * lengths.max() + layout.steps)) if instances else len(layout.rows)
    notes = [
        *table.notes,
        size_note(lengths, 0 if is_wide else int(lengths.sum()) - filled),
        f"Values were read for {listed(list(groups))}.",
        *layout.notes,
        *(
            f"{quoted(key)} names the {counted(len(model.plates[plate].instances), 'instance')} of {plate}."
            for plate, key in plates.items()
        ),
        *[f"Ignored: {listed(ignored)}."] * bool(ignored),
        *["The numbers of cases are ignored."] * (table.case_counts is not None),
    ]
    bound = set_sequences(model, dict(zip(layout.names, map(Findings, sequences), strict=True)))
    return Bound(set_steps(bound, min(model.time.steps, int(lengths.min()))), notes, ignored, all_sequences(model))


def _cleared(model: Model, feeds: list[Feed]) -> Model:
    """Without the findings that the table replaces, which need not be matched with its instances."""
    fed = {feed.variable.name for feed in feeds}
    kept = {name: each for name, each in model.evidence.items() if name not in fed and _stays(model, name, each)}
    return set_sequences(model, {model.time.sequence: Findings(kept)})


def _require_keys(table: DataTable, feeds: list[Feed], plates: Mapping[str, str], is_wide: bool) -> None:
    nodes = [feed.variable for feed in feeds if feed.heading is None]
    for node in nodes:
        if lacking := sorted(node.plates - plates.keys()):
            raise table.origin.error(f"{node.name} needs a key column that names the instances of {listed(lacking)}.")
    if plates and is_wide:
        raise table.origin.error("Its headings name the slices, so it has no key columns.")
    if plates and not any(node.plates == plates.keys() for node in nodes):
        raise table.origin.error(f"It has keys for {listed(list(plates))}, but no column for a node that lies there.")


def _refuse_unused_keys(table: DataTable, feeds: list[Feed], spare: list[Column]) -> None:
    """Beside a key column, Alarm[1] would more likely be a slice than the instance that it is taken for."""
    for feed in (each for each in feeds if each.heading is not None):
        for key in (table.find(word) for plate in feed.variable.plates for word in key_words(plate)):
            if key is not None and key in spare:
                raise table.origin.error(
                    f"Both {quoted(key.name)} and headings such as {quoted(feed.columns[0].name)} seem to name "
                    f"instances. Give {feed.variable.name} one column, with a row for each slice and instance."
                )


def _is_wide(model: Model, table: DataTable, feeds: list[Feed]) -> bool:
    timed = {feed.step is not None: quoted(feed.columns[0].name) for feed in feeds if feed.variable.in_time}
    if not timed:
        nodes = [model.variables[name] for name in model.variables.in_time]
        wanted = [v.name for v in nodes]
        plates = model.plates.in_order(plate for v in nodes for plate in v.plates)
        cause = (
            f"No column is named after a node in time: {listed(wanted)}. "
            f"Its columns are {listed([quoted(name) for name in table.columns])}."
        )
        if node := next((v for v in nodes if v.plates), None):
            cause += (
                f" A node in a plate needs a key column called {listed(plates)} too, or a column for each instance, "
                f"such as {instance_name(node.name, [0] * len(node.plates))}."
            )
        raise keys.NoNodeColumns(str(table.origin.error(cause)))
    if len(timed) > 1:
        raise table.origin.error(f"{timed[True]} names its slice and {timed[False]} does not. All or none must.")
    return True in timed


def _stays(model: Model, name: str, finding: Finding) -> bool:
    """Shading, fixed inputs and the data of plates belong to the model more than to a sequence."""
    variable = model.variables[name]
    return isinstance(finding, Shaded) or variable.is_parameter or (variable.repeats and not variable.in_time)


def _is_known(values: NDArray[Any]) -> Flags:
    return np.asarray(values >= 0 if values.ndim == 1 else ~np.isnan(values[:, 0]))


def _values(feed: Feed, rows: Indices) -> NDArray[Any]:
    values = values_in(feed.columns, feed.variable)
    if values.ndim > 1:
        for row, element in np.argwhere(~(abs(values) < _LARGEST) & ~np.isnan(values).all(axis=1, keepdims=True))[:1]:
            is_blank = np.isnan(values[row, element])
            cause = "A vector needs all its elements, or none." if is_blank else "A value must be below 1e150."
            raise feed.columns[element].error(row, cause)
        for row in fractions_in(feed.variable, series := Series(values))[:1]:
            raise feed.columns[0].error(row, fraction_fault(feed.variable, series, row))
    return np.asarray(values[rows])


def _findings(
    model: Model,
    layout: Layout,
    lengths: Indices,
    group: list[tuple[Feed, NDArray[Any]]],
    instances: RowInstances | None,
) -> Iterator[Finding | None]:
    """On one node, for each sequence. All of them are first laid end to end."""
    first = group[0][0]
    variable, count = first.variable, len(instances_of(model, first.variable.plates))
    ends = np.cumsum(count * (lengths if variable.in_time else np.ones_like(lengths)))
    starts = np.append(0, ends[:-1])
    require_places(variable.name, int(ends[-1]))
    whole = Series.empty(variable.domain).resized(int(ends[-1])).values.copy()
    for feed, values in group:
        steps = feed.step if feed.step is not None else layout.steps * variable.in_time
        inner: int | Indices = 0
        if feed.inner:
            inner = place_of(model, Instance(variable.name, (0,) * variable.in_time + feed.inner))
        elif instances and variable.plates:
            inner = instances_of(model, variable.plates).find(instances.coordinates)
        for row in layout.rows[np.flatnonzero(np.less(inner, 0))][:1]:
            raise feed.columns[0].error(row, f"{variable.name} has no such instance.")
        known = _is_known(values)
        places, values = (starts[layout.owners] + steps * count + inner)[known], values[known]
        whole[places[::-1]] = values[::-1]
        differs = whole[places] != values
        for row in layout.rows[known][differs if differs.ndim == 1 else differs.any(axis=1)][:1]:
            cause = f"{variable.name} is not in time, so it must have one value throughout a sequence."
            if variable.repeats:
                same = listed(["slice"] * variable.in_time + ["instance"] * bool(variable.plates))
                cause = f"{variable.name} has another value for this {same} in an earlier row."
            raise feed.columns[0].error(row, cause)
    for number, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        series = Series(whole[start:end])
        if variable.is_parameter and not series.is_known[: series.count].all():
            raise _missing_input(first, layout, number, int(series.is_known.argmin()) // count)
        yield series if variable.repeats else finding_at(variable, series, 0)


def _missing_input(feed: Feed, layout: Layout, sequence: int, step: int) -> Exception:
    variable, origin = feed.variable, feed.columns[0].origin
    is_whole_row = feed.step is not None or not variable.in_time
    rows = layout.rows[(layout.owners == sequence) & (is_whole_row | (layout.steps == step))]
    where = f" for slice {step:,}" * variable.in_time + f" of {quoted(layout.names[sequence])}"
    cause = f"{variable.name} is a fixed input, which can have no gaps, and it lacks a value{where}."
    return origin.error(cause, origin.place(rows[0]) if len(rows) else "")
