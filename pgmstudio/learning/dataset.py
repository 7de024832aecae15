"""A table's rows as the values of a model's nodes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.formats.data import Column, DataTable, Faults, Reading, Source, read_table
from pgmstudio.formats.data.words import quoted
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.core import Model
from pgmstudio.model.domains import Discrete
from pgmstudio.model.errors import listed
from pgmstudio.model.learning import Binding
from pgmstudio.model.variable import Variable

_TRUTHS = {1.0: "true", 0.0: "false"}


@dataclass(frozen=True, eq=False)
class Dataset:
    values: Mapping[str, NDArray[Any]]
    """Positions of states with -1 for gaps, or numbers in shape (rows, length) with NaN. A hidden node is absent."""
    weights: Floats
    """How many cases each row stands for; 0 where the weight is faulty."""
    faults: Faults = field(default_factory=dict)
    hidden: tuple[str, ...] = ()
    """The nodes that found no column, apart from fixed parameters."""
    unused: tuple[str, ...] = ()
    """The columns that no node took."""
    notes: tuple[str, ...] = ()
    """Sentences on what the reader skipped, on unused columns, and on weights that were not found."""

    def __len__(self) -> int:
        return len(self.weights)

    def taken(self, rows: Indices) -> "Dataset":
        faults = {}
        if self.faults:
            old = np.arange(len(self))[rows]
            faults = {at: self.faults[old[at]] for at in np.flatnonzero(np.isin(old, list(self.faults))).tolist()}
        values = {name: column[rows] for name, column in self.values.items()}
        return replace(self, values=values, weights=self.weights[rows], faults=faults)


def encode(model: Model, data: "Source | Dataset") -> Dataset:
    """Raises at a cell that cannot be used, naming its row and column."""
    return data if isinstance(data, Dataset) else _encoded(model, read_table(data), is_strict=True)


def try_encode(model: Model, data: "Source | Dataset") -> Dataset:
    """A cell that cannot be used is a gap, and its row is among the `faults`."""
    return data if isinstance(data, Dataset) else _encoded(model, read_table(data), is_strict=False)


def bound_columns(model: Model, table: DataTable) -> dict[str, list[Column]]:
    """For each node that finds data, its column, or a vector's columns. A fixed parameter keeps its own value."""
    learning, found = model.learning, {}
    takers = {name: variable for name, variable in model.variables.items() if not variable.is_parameter}
    for name, variable in takers.items():
        if (heading := learning.binding(name).column) and (columns := table.columns_for(variable, heading)):
            found[name] = columns
    claimed = {column for columns in found.values() for column in columns}
    for name, variable in takers.items():
        if name not in found and (columns := table.columns_for(variable)) and claimed.isdisjoint(columns):
            found[name] = columns
    return {name: found[name] for name in takers if name in found}


def weight_column(model: Model, table: DataTable) -> Column | None:
    chosen = table.find(model.learning.weight_column) if model.learning.weight_column else None
    return table.case_counts if chosen is None else chosen


def free_columns(model: Model, table: DataTable, bound: Mapping[str, list[Column]]) -> list[Column]:
    """Those that are neither `bound` to a node nor the weights."""
    used = {weight_column(model, table), *(column for columns in bound.values() for column in columns)}
    return [column for column in table.columns.values() if column not in used]


def weights_of(model: Model, table: DataTable) -> Floats:
    """0 where a weight is faulty."""
    column = weight_column(model, table)
    return np.ones(len(table)) if column is None else column.try_weights().values


def as_bound(column: Column, binding: Binding, states: tuple[str, ...] = ()) -> Column:
    """With aliases replaced by their states, and what means a gap left blank."""
    aliases = {text: state for text, state in binding.aliases.items() if state in states}
    if aliases and len(states) == 2 and {"true", "false"}.isdisjoint(map(str.lower, states)):
        # TRUE stood for yes before yes was renamed.
        meanings = [
            (Discrete((text,)).numbers, state) for text, state in [*zip(states, states, strict=True), *aliases.items()]
        ]
        aliases = {_TRUTHS[n[0]]: state for n, state in meanings if n is not None and n[0] in _TRUTHS} | aliases
    return column.recoded(aliases | dict.fromkeys(binding.missing, ""), frozenset(states))


def readings(variable: Variable, binding: Binding, columns: list[Column]) -> Iterator[tuple[Column, Reading]]:
    for column in columns:
        bound = as_bound(column, binding, variable.states)
        yield bound, bound.try_positions(variable) if variable.states else bound.try_numbers()


def _encoded(model: Model, table: DataTable, *, is_strict: bool) -> Dataset:
    found, weighing = bound_columns(model, table), weight_column(model, table)
    if not found:
        raise table.origin.error(
            f"No column matches a node. The columns are {listed(list(table.columns)) or 'none'}; "
            f"the nodes are {listed(list(model.variables)) or 'none'}."
        )
    reasons: dict[int, list[str]] = {}

    def checked(column: Column, reading: Reading) -> NDArray[Any]:
        if is_strict:
            return column.faultless(reading)
        heading = f"Column {quoted(column.name)}: "
        for row, reason in reading.faults.items():
            reasons.setdefault(row, []).append(heading + reason)
        return reading.values

    values = {}
    for name, columns in found.items():
        variable = model.variables[name]
        parts = [checked(*each) for each in readings(variable, model.learning.binding(name), columns)]
        values[name] = parts[0] if variable.states else np.column_stack(parts)
    weights = np.ones(len(table)) if weighing is None else checked(weighing, weighing.try_weights())
    unused = tuple(column.name for column in free_columns(model, table, found))
    hidden = tuple(name for name, v in model.variables.items() if name not in found and not v.is_parameter)
    notes = [*table.notes, *[f"No node takes {listed(list(map(quoted, unused)))}."] * bool(unused)]
    if model.learning.weight_column and weighing is None:
        notes.append(f"There is no column {quoted(model.learning.weight_column)} of weights, so each row counts once.")
    faults = {row: " ".join(reasons[row]) for row in sorted(reasons)}
    return Dataset(values, weights, faults, hidden, unused, tuple(notes))
