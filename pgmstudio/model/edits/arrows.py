"""Adding, removing and reordering a node's parents."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.edits._axes import regroup
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.errors import CycleError, InvalidModel
from pgmstudio.model.looks import TwoHeaded
from pgmstudio.model.table import Table
from pgmstudio.model.variable import Link, Variables


def check_arrow(model: Model, parent: str, child: str) -> None:
    """Raise, with the reason, if this arrow cannot be added."""
    variables = model.variables
    size, table = len(variables[parent].states), variables[child].distribution
    if parent == child:
        raise CycleError("A node cannot be its own parent.", [child])
    if parent in variables[child].parents:
        raise InvalidModel(f"{parent} already is a parent of {child}.")
    if path := _directed_path(variables, child, parent):
        raise CycleError(f"That would make a cycle: {' → '.join([*path, child])}.", path)
    if table is not None:
        limits.require_table(child, table.rows.size * size)
        limits.require_model(len(variables), variables.table_entries() + table.rows.size * (size - 1))


def add_arrow(model: Model, parent: str, child: str) -> Model:
    """The child's rows are repeated for each state of the new parent, so no posterior moves."""
    check_arrow(model, parent, child)
    variable = model.variables[child]
    table = variable.distribution
    if table is not None:
        size = len(model.variables[parent].states)
        table = Table(np.repeat(table.rows, size, axis=0), invented=size > 1 or table.invented)
    return model.with_variables(replace(variable, links=(*variable.links, Link(parent)), distribution=table))


def remove_arrow(model: Model, parent: str, child: str, weights: ArrayLike | None = None) -> Model:
    """The child's rows are averaged over the parent, whose prior is `weights`; if unknown, they are marked."""
    variable = model.variables[child]
    if parent not in variable.parents:
        raise InvalidModel(f"There is no arrow from {parent} to {child}.")
    axis, sizes = variable.parents.index(parent), model.variables.parent_sizes(child)
    table = variable.distribution and regroup(variable.distribution, sizes, axis, [range(sizes[axis])], weights)
    links = variable.links[:axis] + variable.links[axis + 1 :]
    model = model.with_variables(replace(variable, links=links, distribution=table))
    return with_looks(model, bends=model.looks.bends.without([(parent, child)]))


def remove_two_headed(model: Model, a: str, b: str) -> Model:
    if b not in model.variables[a].confounded_with:
        raise InvalidModel(f"{a} and {b} share no hidden cause.")
    ends = (
        replace(end, confounded_with=end.confounded_with - {a, b}) for end in (model.variables[a], model.variables[b])
    )
    return with_looks(model.with_variables(*ends), bends=model.looks.bends.without([TwoHeaded(a, b)]))


def reorder_parents(model: Model, name: str, parents: Sequence[str]) -> Model:
    variable = model.variables[name]
    if sorted(parents) != sorted(variable.parents):
        raise InvalidModel(f"The new order must name each parent of {name} once.")
    order = [variable.parents.index(parent) for parent in parents]
    table = variable.distribution
    if table is not None:
        sizes = model.variables.parent_sizes(name)
        axes = [axis for axis, size in enumerate(sizes) if size > 1]
        source = np.arange(len(table.rows)).reshape([sizes[axis] for axis in axes])
        source = source.transpose([axes.index(axis) for axis in order if axis in axes]).ravel()
        table = Table(table.rows[source], table.invented[source])
    links = tuple(variable.links[axis] for axis in order)
    return model.with_variables(replace(variable, links=links, distribution=table))


def _directed_path(variables: Variables, start: str, end: str) -> list[str]:
    """A shortest path along the arrows, or an empty list."""
    towards_end = {end: end}
    queue = deque([end])
    while queue and start not in towards_end:
        node = queue.popleft()
        for parent in variables[node].parents:
            if parent not in towards_end:
                towards_end[parent] = node
                queue.append(parent)
    path = [start] if start in towards_end else []
    while path and path[-1] != end:
        path.append(towards_end[path[-1]])
    return path
