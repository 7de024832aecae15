"""Edits to rows of numbers: a node's, or a potential's given by its scope. `rows` are row numbers; None is all."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import specs
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.table import ProbabilityRows, Table
from pgmstudio.model.edits.fields import set_potential
from pgmstudio.model.edits.kinds import set_distribution
from pgmstudio.model.edits.ties import share
from pgmstudio.model.errors import InvalidModel, listed
from pgmstudio.model.ordering import interpolated
from pgmstudio.model.variables import Scope, Variables


@dataclass(frozen=True)
class Initial:
    """Names the distribution that a node in time has for one of its first slices."""

    node: str
    step: int = 0


Owner = str | Scope | Initial


def rows_of(variables: Variables, owner: Owner) -> Rows:
    if isinstance(owner, tuple):
        found, title = variables.potentials.get(owner), listed(owner)
    else:
        title, step = (owner, None) if isinstance(owner, str) else (owner.node, owner.step)
        found = variables[title].distribution_at(step)  # type: ignore[assignment]
    if not isinstance(found, Rows):
        raise InvalidModel(f"{title} has no table.")
    return found


def set_table(model: Model, name: str, table: ArrayLike | None = None, step: int | None = None) -> Model:
    """Replace a node's distribution, or that of an initial slice, with a table given as for `Model.add`."""
    return set_distribution(model, name, specs.table(table), step)


def remove_table(model: Model, name: str) -> Model:
    """Leave the node without numbers, as in a sketch."""
    if model.variables[name].is_in_field:
        raise InvalidModel(f"{name} is in a random field, and needs its weights.")
    bare = replace(model.variables[name], initial=(None,) * len(model.variables[name].initial))
    return share(model.with_variables(bare), name, None)


def set_cells(model: Model, owner: Owner, rows: ArrayLike, columns: ArrayLike, values: ArrayLike) -> Model:
    """Set the cells `[rows, columns]`. Where one of two probabilities is set, the other gets the rest."""
    cells = np.asarray(rows, dtype=np.intp), np.asarray(columns, dtype=np.intp)
    return _put(model, owner, rows_of(model.variables, owner).with_cells(*cells, values))


def normalise_rows(model: Model, owner: Owner, rows: ArrayLike | None = None) -> Model:
    """Scale rows to sum to 1. A row of zeros becomes uniform, and is marked."""
    table, chosen = _chosen(model, owner, rows, ProbabilityRows)
    chosen = chosen[abs(table.rows[chosen].sum(axis=1) - 1) > 1e-15]
    if not len(chosen):
        return model
    scaled = Table.conditional(table.rows[chosen])
    return _with_rows(model, owner, chosen, scaled.rows, scaled.invented)


def make_uniform(model: Model, owner: Owner, rows: ArrayLike | None = None) -> Model:
    table, chosen = _chosen(model, owner, rows, ProbabilityRows, Weights)
    return _with_rows(model, owner, chosen, 1 if isinstance(table, Weights) else 1 / table.rows.shape[1], False)


def make_random(model: Model, owner: Owner, rows: ArrayLike | None = None, seed: int | None = None) -> Model:
    """Draw each row uniformly from all distributions."""
    table, chosen = _chosen(model, owner, rows, ProbabilityRows, Weights)
    numbers = np.random.default_rng(seed).dirichlet(np.ones(table.rows.shape[1]), len(chosen))
    return _with_rows(model, owner, chosen, numbers, False)


def interpolate_rows(model: Model, owner: Owner, rows: ArrayLike | None = None) -> Model:
    """Fill these rows, or else all placeholders, from the rows that were typed. They stay marked as invented."""
    table, chosen = _chosen(model, owner, rows, Table)
    assert isinstance(table, Table) and not isinstance(owner, tuple)
    name, step = (owner, None) if isinstance(owner, str) else (owner.node, owner.step)
    site = model.variables.site(name, step=step)
    chosen, known = np.flatnonzero(table.invented) if rows is None else chosen, ~table.invented
    known[chosen] = False
    if not len(chosen):
        raise InvalidModel("Every row has been typed or accepted. Select the rows that are to be filled from the rest.")
    if known.sum() < 2:
        raise InvalidModel("Type at least two rows first, such as the best case and the worst.")
    if len(drafts := table.draft_rows[known[table.draft_rows]]):
        raise InvalidModel(f"The row for {site.describe_row(int(drafts[0]))} must sum to 1 first.")
    return _with_rows(model, owner, chosen, interpolated(site.sizes, table.rows, known)[chosen], True)


def accept_rows(model: Model, owner: Owner, rows: ArrayLike | None = None) -> Model:
    """Take invented rows as the user's own."""
    table, chosen = _chosen(model, owner, rows, Rows)
    return _with_rows(model, owner, chosen, table.rows[chosen], False)


def _chosen(model: Model, owner: Owner, rows: ArrayLike | None, *kinds: type) -> tuple[Rows, Indices]:
    table = rows_of(model.variables, owner)
    if not isinstance(table, kinds):
        raise InvalidModel(f"That cannot be done to numbers of the kind “{table.title}”.")
    return table, np.arange(len(table.rows)) if rows is None else np.asarray(rows, dtype=np.intp).reshape(-1)


def _with_rows(model: Model, owner: Owner, rows: Indices, values: ArrayLike, invented: ArrayLike) -> Model:
    table = rows_of(model.variables, owner)
    numbers, marks = table.rows.copy(), table.invented.copy()
    numbers[rows], marks[rows] = values, invented
    return _put(model, owner, table.edited(numbers, marks))


def _put(model: Model, owner: Owner, table: Rows) -> Model:
    if isinstance(owner, str):
        return share(model, owner, table)
    if isinstance(owner, Initial):
        return share(model, owner.node, table, owner.step)
    assert isinstance(table, Weights)
    return set_potential(model, owner, table)
