"""Edits to the numbers in a table. `rows` are row numbers; None means every row."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model.core import Model, shaped_table
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.numbers import complement
from pgmstudio.model.table import Indices, Table


def set_table(model: Model, name: str, table: ArrayLike | None = None) -> Model:
    """Replace a node's table, given as for `Model.add`."""
    return _with_table(model, name, shaped_table(model.variables[name], model.variables.parent_sizes(name), table))


def remove_table(model: Model, name: str) -> Model:
    """Leave the node without numbers, as in a sketch."""
    return _with_table(model, name, None)


def set_cells(model: Model, name: str, rows: ArrayLike, states: ArrayLike, values: ArrayLike) -> Model:
    """Set the cells `[rows, states]`. Where one cell of a two-state row is set, the other gets the rest."""
    table = _table(model, name)
    numbers, marks = table.rows.copy(), table.invented.copy()
    cells = np.asarray(rows, dtype=np.intp), np.asarray(states, dtype=np.intp)
    if numbers.shape[1] == 2:
        numbers[cells] = values
        usable = numbers[cells] <= 1
        distinct, which = np.unique(numbers[cells][usable], return_inverse=True)
        numbers[cells[0][usable], 1 - cells[1][usable]] = np.array([complement(value) for value in distinct])[which]
    numbers[cells], marks[cells[0]] = values, False  # last, so that what was typed wins over a complement
    return _with_table(model, name, Table(numbers, marks))


def normalise_rows(model: Model, name: str, rows: ArrayLike | None = None) -> Model:
    """Scale rows to sum to 1. A row of zeros becomes uniform, and is marked."""
    table = _table(model, name)
    chosen = _chosen(table, rows)
    chosen = chosen[abs(table.sums[chosen] - 1) > 1e-15]
    if not len(chosen):
        return model
    scaled = Table.conditional(table.rows[chosen])
    return _with_rows(model, name, chosen, scaled.rows, scaled.invented)


def make_uniform(model: Model, name: str, rows: ArrayLike | None = None) -> Model:
    table = _table(model, name)
    return _with_rows(model, name, _chosen(table, rows), 1 / table.rows.shape[1], False)


def make_random(model: Model, name: str, rows: ArrayLike | None = None, seed: int | None = None) -> Model:
    """Draw each row uniformly from all distributions."""
    table = _table(model, name)
    chosen = _chosen(table, rows)
    numbers = np.random.default_rng(seed).dirichlet(np.ones(table.rows.shape[1]), len(chosen))
    return _with_rows(model, name, chosen, numbers, False)


def accept_rows(model: Model, name: str, rows: ArrayLike | None = None) -> Model:
    """Take invented rows as the user's own."""
    table = _table(model, name)
    chosen = _chosen(table, rows)
    return _with_rows(model, name, chosen, table.rows[chosen], False)


def _table(model: Model, name: str) -> Table:
    table = model.variables[name].distribution
    if table is None:
        raise InvalidModel(f"{name} has no table yet.")
    return table


def _chosen(table: Table, rows: ArrayLike | None) -> Indices:
    return np.arange(len(table.rows)) if rows is None else np.asarray(rows, dtype=np.intp).reshape(-1)


def _with_rows(model: Model, name: str, rows: Indices, values: ArrayLike, invented: ArrayLike) -> Model:
    table = _table(model, name)
    numbers, marks = table.rows.copy(), table.invented.copy()
    numbers[rows], marks[rows] = values, invented
    return _with_table(model, name, Table(numbers, marks))


def _with_table(model: Model, name: str, table: Table | None) -> Model:
    return model.with_variables(replace(model.variables[name], distribution=table))
