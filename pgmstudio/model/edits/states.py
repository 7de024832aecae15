"""Edits to a node's states, carried through its table, its children's tables and its finding."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.edits._axes import regroup
from pgmstudio.model.edits.evidence import set_finding
from pgmstudio.model.edits.workbench import with_each_recipe
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.findings import Excluded, Finding, FixedProbability, Intervention, Likelihood, Observed
from pgmstudio.model.table import SUM_TOLERANCE, Table
from pgmstudio.model.variable import Discrete, Variable
from pgmstudio.model.workbench import renamed

Groups = Sequence[tuple[str, Sequence[int]]]
"""Each new state, with the positions of the old states that it stands for."""


def add_state(model: Model, name: str, state: str) -> Model:
    """The new state has probability 0, so no posterior moves; the children's new rows are marked."""
    variables = model.variables
    size, growth = len(variables[name].states), 0
    for member in (name, *variables.children[name]):
        if table := variables[member].distribution:
            limits.require_table(member, table.rows.size // size * (size + 1))
            growth += table.rows.size // size
    limits.require_model(len(variables), variables.table_entries() + growth)
    return _restate(model, name, [*_unchanged(variables[name]), (state, [])])


def rename_state(model: Model, name: str, state: str, new_state: str) -> Model:
    groups, position = _unchanged(model.variables[name]), model.variables[name].position(state)
    groups[position] = (new_state, [position])

    def restated(node: str, old: str) -> str:
        return new_state if (node, old) == (name, state) else old

    return with_each_recipe(_restate(model, name, groups), lambda recipe: renamed(recipe, str, restated))


def reorder_states(model: Model, name: str, states: Sequence[str]) -> Model:
    variable = model.variables[name]
    if sorted(states) != sorted(variable.states):
        raise InvalidModel(f"The new order must name each state of {name} once.")
    return _restate(model, name, [(state, [variable.position(state)]) for state in states])


def remove_state(model: Model, name: str, state: str) -> Model:
    """The other states share its probability in proportion, and the rows that this changes are marked."""
    groups = _unchanged(model.variables[name])
    del groups[model.variables[name].position(state)]
    return _restate(model, name, groups)


def merge_states(
    model: Model, name: str, states: Sequence[str], merged: str, weights: ArrayLike | None = None
) -> Model:
    """Their probabilities add up; the children's rows are averaged by `weights`, the node's prior."""
    variable = model.variables[name]
    members = sorted({variable.position(state) for state in states})
    if len(members) < 2:
        raise InvalidModel("Choose at least two states to merge.")
    groups = _unchanged(variable)
    groups[members[0]] = (merged, members)
    return _restate(model, name, [g for at, g in enumerate(groups) if at not in members[1:]], weights)


def _unchanged(variable: Variable) -> list[tuple[str, Sequence[int]]]:
    return [(state, [position]) for position, state in enumerate(variable.states)]


def _restate(model: Model, name: str, groups: Groups, weights: ArrayLike | None = None) -> Model:
    variables, old = model.variables, model.variables[name]
    new = replace(old, domain=Discrete(tuple(state for state, _ in groups)))
    members = [list(group) for _, group in groups]
    changed = [new]
    if members != [[position] for position in range(len(old.states))]:
        changed = [replace(new, distribution=old.distribution and _own_table(old.distribution, members))]
        for child in (variables[child] for child in variables.children[name]):
            if child.distribution is not None:
                sizes, axis = variables.parent_sizes(child.name), child.parents.index(name)
                changed.append(replace(child, distribution=regroup(child.distribution, sizes, axis, members, weights)))
    finding = model.evidence.get(name)
    return set_finding(model.with_variables(*changed), name, finding and _carry(finding, old, groups, weights))


def _own_table(table: Table, members: list[list[int]]) -> Table:
    rows = np.stack([table.rows[:, group].sum(axis=1) for group in members], axis=1)
    lost = np.delete(table.rows, [position for group in members for position in group], axis=1).any(axis=1)
    lost &= abs(table.sums - 1) <= SUM_TOLERANCE  # a draft stays as typed
    rows[lost & ~rows.any(axis=1)] = 1
    rows[lost] /= rows[lost].sum(axis=1, keepdims=True)
    return Table(rows, table.invented | lost)


def _carry(finding: Finding, old: Variable, groups: Groups, weights: ArrayLike | None) -> Finding | None:
    """The same finding in the new states, or None if nothing is left of it."""
    match finding:
        case Observed(state) | Intervention(state):
            heirs = [new for new, group in groups if old.position(state) in group]
            return type(finding)(heirs[0]) if heirs else None
        case Excluded(states):
            out = {old.position(state) for state in states}
            heirs = [new for new, group in groups if group and out.issuperset(group)]
            return Excluded(*heirs) if 0 < len(heirs) < len(groups) else None
    numbers = np.array(finding.weights)
    members = [list(group) for _, group in groups]
    if isinstance(finding, FixedProbability):
        if not any(numbers[group].any() for group in members):
            return None
        return FixedProbability(_own_table(Table([numbers]), members).rows[0])
    # A likelihood is one column of the table of an observed child, and is averaged like one.
    likelihood = regroup(Table(numbers[:, None]), [len(numbers)], 0, members, weights).rows[:, 0]
    return Likelihood(likelihood) if likelihood.any() else None
