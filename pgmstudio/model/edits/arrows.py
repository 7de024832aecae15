"""Adding, removing and reordering a node's parents."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.formula import Constant
from pgmstudio.model.distributions.linear import Softmax
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.errors import CycleError, InvalidModel
from pgmstudio.model.looks import TwoHeaded
from pgmstudio.model.variable import Link
from pgmstudio.model.variables import Variables


def add_arrow(model: Model, parent: str, child: str) -> Model:
    """The child's distribution ignores its new parent, so no posterior moves. Raises, with the reason, if it cannot."""
    variables = model.variables
    domain, variable = variables[parent].domain, variables[child]
    if parent == child:
        raise CycleError("A node cannot be its own parent.", [child])
    if parent in variable.parents:
        raise InvalidModel(f"{parent} already is a parent of {child}.")
    if path := _directed_path(variables, child, parent):
        raise CycleError(f"That would make a cycle: {' → '.join([*path, child])}.", path)
    if (distribution := variable.distribution) is not None:
        entries = variables.table_entries() - distribution.entries
        if isinstance(distribution, Table) and domain.length:
            if reason := distribution.flaw(variables.site(child)):
                raise InvalidModel(f"{child} cannot take a continuous parent while {reason}.")
            distribution = Softmax.like(distribution, 0)
        distribution = distribution.with_parent(variables.site(child), parent, domain)
        limits.require_model(len(variables), entries + distribution.entries)
    return model.with_variables(replace(variable, links=(*variable.links, Link(parent)), distribution=distribution))


def remove_arrow(model: Model, parent: str, child: str, weights: ArrayLike | None = None) -> Model:
    """The child's rows are averaged over the parent, whose prior is `weights`; if unknown, they are marked.

    For a continuous parent, `weights` is its mean. A formula stays as typed.
    """
    variable, constant = model.variables[child], model.variables[parent].distribution
    if parent not in variable.parents:
        raise InvalidModel(f"There is no arrow from {parent} to {child}.")
    weights = [constant.value] if isinstance(constant, Constant) else weights
    distribution = variable.distribution and variable.distribution.without_parent(
        model.variables.site(child), parent, weights
    )
    links = tuple(link for link in variable.links if link.parent != parent)
    model = model.with_variables(replace(variable, links=links, distribution=distribution))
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
    distribution = variable.distribution and variable.distribution.with_parent_order(
        model.variables.site(name), parents
    )
    links = tuple(variable.links[variable.parents.index(parent)] for parent in parents)
    return model.with_variables(replace(variable, links=links, distribution=distribution))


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
