"""Binding a table of data to plates: a row for each instance, key columns that say which, and columns for nodes."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pgmstudio.formats.data import Column, DataTable, read_table
from pgmstudio.formats.data.table import values_in
from pgmstudio.formats.data.words import is_gap_marker, quoted
from pgmstudio.formats.plate_instances import with_instances
from pgmstudio.model import edits
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.domains import Discrete
from pgmstudio.model.edits.regions import regions_of
from pgmstudio.model.errors import InvalidQuery, LossWarning, counted, listed
from pgmstudio.model.looks import TIME
from pgmstudio.model.observations import fraction_fault, fractions_in
from pgmstudio.model.repetition import instances_of, plate_size, require_places
from pgmstudio.model.series import Series
from pgmstudio.model.variable import Variable

MOST_NEW_STATES = 200


class Binding(NamedTuple):
    columns: Mapping[str, str]
    """For each node, its column. A vector's are called column[0], column[1] and so on."""
    keys: Mapping[str, str]
    """For a plate, or TIME, the column that names its instances."""


def with_data(
    model: Model,
    data: Any,
    plate: str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    keys: Mapping[str, str] | None = None,
) -> Model:
    """With a table, from a path or a DataFrame, as the evidence on nodes in plates, which take its size.

    Columns go by the names of nodes and plates, unless `columns` (node to column) or `keys` (plate to column) say.
    """
    require_model(model)
    table = read_table(data)
    guess = suggested_binding(model, table, plate, columns)
    binding = guess._replace(keys={**guess.keys, **(keys or {})})
    made = bound(model, table, binding)[0]
    if unused := _unused(made, table, binding):
        warnings.warn(f"No node takes {listed([*map(quoted, unused)])}, so that is ignored.", LossWarning, stacklevel=2)
    return made


def suggested_binding(
    model: Model, table: DataTable, plate: str | None = None, chosen: Mapping[str, str] | None = None
) -> Binding:
    """By their names, but for the nodes whose columns are `chosen`.

    With a `plate`, only for its nodes and those of the plates that it lies in or crosses.
    """
    variables, columns, chosen = model.variables, {}, chosen or {}
    near = (
        {each for name in model.members(plate) for each in variables[name].plates}
        if plate and model.plates[plate]
        else None
    )
    for variable in (variables[name] for name in variables.in_plates if name not in chosen):
        if (near is None or variable.plates <= near) and (found := table.columns_for(variable)):
            columns[variable.name] = found[0].name.removesuffix("[0]") if len(found) > 1 else found[0].name
    columns |= chosen
    keys = {}
    for region in frozenset().union(*(regions_of(variables[name]) for name in columns)):
        words = ["t", "time", "slice", "step"] if region == TIME else [*key_words(region), model.plates[region].index]
        named = (column.name for word in words if (column := table.find(word)) is not None)
        if key := next((name for name in named if name not in columns.values()), None):
            keys[region] = key
    return Binding(columns, keys)


def key_words(plate: str) -> list[str]:
    singulars = [plate, plate.removesuffix("s"), plate.removesuffix("es"), f"{plate.removesuffix('ies')}y"]
    return [*singulars, *(f"{word} id" for word in singulars)]


def bound(model: Model, table: DataTable, binding: Binding) -> tuple[Model, list[str]]:
    """Also returns sentences on what was done."""
    nodes = [model.variables[name] for name in binding.columns]
    regions, notes = _row_regions(model, table, nodes), list(table.notes)
    rows = np.setdiff1d(np.arange(len(table)), table.blank_rows) if binding.keys else np.arange(len(table))
    if not len(rows) or (table.weights is not None and (table.weights != 1).any()):
        raise table.origin.error(
            "Its rows have weights, but each instance needs a row." if len(rows) else "It has no rows."
        )
    cleared = replace(model, evidence=model.evidence.without(binding.columns))
    sized, coordinates = with_instances(cleared, table, rows, regions, binding.keys)
    for name, column in binding.columns.items():
        sized = _with_states(sized, name, table.find(column), notes)
        sized = edits.set_finding(sized, name, _series(sized, table, rows, coordinates, name, column))
    ignored = _unused(sized, table, binding)
    sizes = [f"{plate} has {counted(plate_size(sized, plate) or 0, 'instance')}" for plate in regions if plate != TIME]
    notes.insert(0, f"{counted(len(rows), 'row')} went to {listed(list(binding.columns))}: {listed(sizes)}.")
    return sized, notes + [f"Not used: {listed(ignored)}."] * bool(ignored)


def _unused(model: Model, table: DataTable, binding: Binding) -> list[str]:
    used = [table.find(key) for key in binding.keys.values()]
    for name, column in binding.columns.items():
        used += table.columns_for(model.variables[name], column) or ()
    return [name for name, column in table.columns.items() if column not in used]


def _row_regions(model: Model, table: DataTable, nodes: list[Variable]) -> list[str]:
    """Those of which a row is one instance, time first."""
    if not nodes:
        raise table.origin.error(
            f"No column has the name of a node in a plate: {listed(model.variables.in_plates) or 'there is none'}."
        )
    if outside := [node.name for node in nodes if not node.plates]:
        raise InvalidQuery(f"{outside[0]} is in no plate, so it cannot take a column.")
    every = frozenset().union(*map(regions_of, nodes))
    if not any(regions_of(node) == every for node in nodes):
        raise InvalidQuery(
            f"{listed([node.name for node in nodes])} lie in separate plates. Give each plate a table of its own."
        )
    return [*[TIME] * (TIME in every), *model.plates.in_order(every)]


def _with_states(model: Model, name: str, column: Column | None, notes: list[str]) -> Model:
    """A node that is still as it was made, with yes and no, takes its states from the data."""
    variable = model.variables[name]
    is_new = variable.domain == Discrete() and (variable.distribution is None or variable.invented_count)
    if (
        column is None
        or not is_new
        or (model.variables.children[name] and variable.distribution is not None and not _are_placeholders(model, name))
    ):
        return model
    reading = column.try_positions(variable)
    if not reading.faults or (reading.values >= 0).any() or not 1 < len(texts := column.levels()[1]) <= MOST_NEW_STATES:
        return model
    if column.is_numeric and (column.numbers() % 1 > 0).any():
        return model
    states = sorted(
        (text for text in texts if not is_gap_marker(text)), key=lambda text: (len(text) * column.is_numeric, text)
    )
    for state in states:
        model = edits.add_state(model, name, state)
    model = edits.remove_state(edits.remove_state(model, name, "yes"), name, "no")
    notes.append(f"{name} took the states {listed(states)} from the data.")
    return model


def _are_placeholders(model: Model, name: str) -> bool:
    children = (model.variables[child] for child in model.variables.children[name])
    return all(child.distribution is None or child.invented_count for child in children)


def _series(
    model: Model, table: DataTable, rows: Indices, coordinates: dict[str, Indices], name: str, column: str
) -> Series:
    """A node in fewer plates than the rows has several rows for each instance, which must agree."""
    variable = model.variables[name]
    if (columns := table.columns_for(variable, column)) is None:
        raise table.origin.error(f"There is no column {quoted(column)}.")
    values, instances, fault = (
        values_in(columns, variable)[rows],
        instances_of(model, variable.plates),
        columns[0].error,
    )
    if values.ndim > 1 and len(
        odd := np.flatnonzero(np.isinf(values).any(1) | (np.isnan(values).any(1) & ~np.isnan(values).all(1)))
    ):
        raise fault(rows[odd[0]], f"{name} needs finite numbers for all its elements, or for none.")
    for place in fractions_in(variable, series := Series(values))[:1]:
        raise fault(rows[place], fraction_fault(variable, series, place))
    steps = coordinates[TIME] if variable.in_time else np.zeros(1, np.intp)
    require_places(name, count := (int(steps.max()) + 1) * len(instances))
    places, known = steps * len(instances) + instances.find(coordinates), np.flatnonzero(series.is_known)
    sources = np.full(count, -1)
    sources[places[known[::-1]]] = known[::-1]
    differs = (values[known] != values[sources[places[known]]]).reshape(len(known), values[:1].size).any(axis=1)
    if differs.any():
        row = known[differs.argmax()]
        raise fault(
            rows[row],
            f"{name} has another value for this instance in {table.place(int(rows[sources[places[row]]]))}.",
        )
    if variable.is_parameter and len(blank := np.flatnonzero(sources[places] < 0)):
        raise fault(rows[blank[0]], f"{name} is a fixed input, so it cannot be blank.")
    return series.taken(sources)
