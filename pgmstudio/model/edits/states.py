"""Edits to a node's states, carried through its table, its children's tables and its finding."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.formula import Written
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete, Interval, Site
from pgmstudio.model.edits.evidence import with_each_finding
from pgmstudio.model.edits.instances import with_picked_reordered
from pgmstudio.model.edits.workbench import with_each_recipe
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.findings import (
    Excluded,
    Finding,
    FixedProbability,
    Intervention,
    Likelihood,
    Observed,
    Shaded,
    state_weights,
)
from pgmstudio.model.learning import Binding, Bins
from pgmstudio.model.series import GAP, Series
from pgmstudio.model.variable import Variable
from pgmstudio.model.workbench import renamed

D = TypeVar("D", bound=Distribution)
Groups = Sequence[tuple[str, Sequence[int]]]
"""Each new state, with the positions of the old states that it stands for."""


def add_state(model: Model, name: str, state: str) -> Model:
    """The new state has probability 0, so no posterior moves; the children's new rows are marked."""
    grown = _restate(model, name, [*_unchanged(model.variables[name]), (state, [])])
    limits.require_model(len(grown.variables), grown.variables.table_entries())
    return grown


def set_state_numbers(
    model: Model, name: str, values: Sequence[float] | None = None, intervals: Sequence[Interval] | None = None
) -> Model:
    """Give each state a number, an interval, both or neither. An interval holds its lower end."""
    variable = model.variables[name]
    ends = None if intervals is None else tuple((float(low), float(high)) for low, high in intervals)
    domain = replace(variable.discrete, values=None if values is None else tuple(map(float, values)), intervals=ends)
    return _with_binding(model.with_variables(replace(variable, domain=domain)), variable, model.learning.binding(name))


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
    order = list(map(variable.position, states))
    model = model if order == sorted(order) else with_picked_reordered(model, name, order)
    return _restate(model, name, [(state, [position]) for state, position in zip(states, order, strict=True)])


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
    return [(state, [position]) for position, state in enumerate(variable.discrete.states)]


def _restate(model: Model, name: str, groups: Groups, weights: ArrayLike | None = None) -> Model:
    variables, old = model.variables, model.variables[name]
    members, states = [list(group) for _, group in groups], [state for state, _ in groups]
    new_names = {old.states[at]: state for state, group in groups for at in group if old.states[at] != state}
    is_reshaped = members != [[position] for position in range(len(old.states))]
    domain = old.discrete.regrouped(states, members)
    aggregates = {
        link.aggregate for child in variables.children[name] for link in variables[child].links if link.parent == name
    } - {None}
    if aggregates & {"count", "any"} and old.discrete.numbers is None and any(0 in group for group in members[1:]):
        domain = replace(domain, values=tuple(float(0 in group) for group in members))  # it was first, and so counted
    if new_names and not is_reshaped and old.discrete.numbers is not None and domain.numbers is None:
        has_formulas = any(
            isinstance(variables[n].distribution_at(step), Written)
            for n in (name, *variables.children[name])
            for step in variables[n].forms
        )
        domain = replace(domain, values=tuple(old.discrete.numbers.tolist())) if has_formulas or aggregates else domain

    def carried(distribution: D, site: Site, keys: Sequence[str]) -> D:
        """`keys` are the parents that are this node."""
        reshaped: Distribution = distribution
        for key in keys:
            reshaped = reshaped.with_parent_states(site, key, members, weights) if is_reshaped else reshaped
            reshaped, site = (
                reshaped.with_state_names(key, new_names),
                replace(site, parents={**site.parents, key: domain}),
            )
        if site.name == name:
            reshaped = (reshaped.with_own_states(site, members) if is_reshaped else reshaped).with_state_names(
                None, new_names
            )
        return cast("D", reshaped)

    def carried_form(member: str, form: Distribution, step: int | None) -> Distribution:
        keys = [link.key for link in variables[member].links_at(step) if link.parent == name and not link.aggregate]
        return carried(form, variables.site(member, step=step), keys)

    replace(old, domain=domain)  # refuses states that a node cannot have
    changed = {n: variables[n].with_each_form(partial(carried_form, n)) for n in (name, *variables.children[name])}
    changed[name] = replace(changed[name], domain=domain)
    for owner in {scope[-1] for scope in variables.potentials if name in scope}:
        potentials = (
            each._replace(weights=carried(each.weights, variables.site(owner, each.others), [name] * (name != owner)))
            if name in (owner, *each.others)
            else each
            for each in variables[owner].potentials
        )
        changed[owner] = replace(changed.get(owner, variables[owner]), potentials=tuple(potentials))
    model = _rebound(model.with_variables(*changed.values()), old, groups)
    return with_each_finding(model, name, lambda each: _carry(each, old, groups, weights))


def _rebound(model: Model, old: Variable, groups: Groups) -> Model:
    """Files keep the old names: those of renamed and merged states become aliases, and of removed ones gaps."""
    if (binding := model.learning.bindings.get(old.name)) is None:
        return model
    heirs = {old.states[at]: state for state, group in groups for at in group}
    added = {state for state, group in groups if not group}
    meanings = {state: state for state in old.states} | dict(binding.aliases)
    aliases = {t: heirs[state] for t, state in meanings.items() if heirs.get(state, t) != t and t not in added}
    gaps = (*binding.missing, *(text for text, state in meanings.items() if state not in heirs))
    binding = binding.but(aliases=aliases, missing=tuple(text for text in dict.fromkeys(gaps) if text not in added))
    return _with_binding(model, old, binding)


def _with_binding(model: Model, old: Variable, binding: Binding) -> Model:
    """Intervals that were edited are no longer chosen from the data."""
    if binding.bins and old.discrete.intervals != model.variables[old.name].discrete.intervals:
        binding = binding.but(bins=Bins("hand"))
    if binding == model.learning.binding(old.name):
        return model
    return replace(model, learning=model.learning.but(bindings={**model.learning.bindings, old.name: binding}))


def _carry(finding: Finding, old: Variable, groups: Groups, weights: ArrayLike | None) -> Finding | None:
    """The same finding in the new states, or None if nothing is left of it."""
    match finding:
        case Shaded():
            return finding
        case Series():
            positions = np.full(len(old.states) + 1, GAP)
            for position, (_, group) in enumerate(groups):
                positions[list(group)] = position
            soft = {at: _carry(each, old, groups, weights) for at, each in finding.soft.items()}
            kept = {at: each for at, each in soft.items() if isinstance(each, Excluded | Likelihood)}
            return Series(positions[finding.values], finding.forced, kept)
        case Observed(state) | Intervention(state):
            heirs = [new for new, group in groups if old.position(state) in group]
            return type(finding)(heirs[0]) if heirs else None
        case Excluded(states):
            out = {old.position(state) for state in states}
            heirs = [new for new, group in groups if group and out.issuperset(group)]
            return Excluded(*heirs) if 0 < len(heirs) < len(groups) else None
    numbers, members = np.array(state_weights(old, finding)), [list(group) for _, group in groups]
    if isinstance(finding, FixedProbability):
        if not any(numbers[group].any() for group in members):
            return None
        return FixedProbability(Table([numbers]).with_own_states(Site(old.name, old.domain, {}), members).rows[0])
    # A likelihood is one column of the table of an observed child, and is averaged like one.
    child = Site("", Discrete(("seen",)), {old.name: old.domain})
    likelihood = Table(numbers[:, None]).with_parent_states(child, old.name, members, weights).rows[:, 0]
    return Likelihood(likelihood) if likelihood.any() else None
