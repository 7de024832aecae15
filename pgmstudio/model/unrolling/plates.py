"""Unrolling the plates. What repeats in time still does."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula, Written
from pgmstudio.model.distributions.potential import Potential
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.findings import Finding
from pgmstudio.model.formulas.syntax import spelt_name, spelt_text, with_terms
from pgmstudio.model.links import Link
from pgmstudio.model.misfits import spare_plates, widest
from pgmstudio.model.observations import finding_at
from pgmstudio.model.repetition import Instance, faults_of, instance_name, instances_of
from pgmstudio.model.series import Series
from pgmstudio.model.unrolling.copies import (
    Unrolled,
    assembled,
    copy_label,
    has_named_instances,
    require_room,
    with_input,
)
from pgmstudio.model.variable import Variable


def unroll_plates(model: Model) -> Unrolled:
    """A node that breaks the rule on plates gets every instance of its parent, and no distribution."""
    if not model.variables.in_plates:
        origins = {name: Instance(name, ()) for name in model.variables}
        return Unrolled(model, model, {name: [name] for name in origins}, origins)
    require_room(model, 1)
    unrolling = _Unrolling(model)
    copies = [copy for variable in model.variables.values() for copy in unrolling.copies(variable)]
    whole = assembled(model, copies, unrolling.evidence, unrolling.origins)
    return Unrolled(model, whole, unrolling.names, unrolling.origins)


class _Unrolling:
    def __init__(self, model: Model) -> None:
        self.model, self.variables, self.faults = model, model.variables, faults_of(model)
        self.instances = cache(lambda plates: instances_of(model, plates))
        self.matches = cache(self._matches)
        self.names: dict[str, list[str]] = {}
        self.origins: dict[str, Instance] = {}
        self.evidence: dict[str, Finding] = {}
        for name, variable in self.variables.items():
            columns = (column.tolist() for column in self.instances(variable.plates).coordinates.values())
            own = (
                [Instance(name, each) for each in zip(*columns, strict=True)]
                if variable.plates
                else [Instance(name, ())]
            )
            self.names[name] = [instance_name(*each) for each in own]
            self.origins.update(zip(self.names[name], own, strict=True))
        pairs = ((name, link.parent) for name, variable in self.variables.items() for link in variable.links)
        arrows = sum(sum(map(len, self.matches(*pair))) for pair in pairs)
        limits.require(arrows, limits.ARROWS, "The unrolled network", "arrows")

    def _matches(self, name: str, other: str) -> list[list[str]]:
        """For each instance of one node, those of another that agree with it in the plates that they share."""
        own, theirs = (self.instances(self.variables[each].plates) for each in (name, other))
        shared = self.instances(self.variables[name].plates & self.variables[other].plates)
        groups: dict[int, list[str]] = {}
        for copy, owner in zip(self.names[other], theirs.owners(shared).tolist(), strict=True):
            groups.setdefault(owner, []).append(copy)
        return [groups.get(owner, []) for owner in own.owners(shared).tolist()]

    def copies(self, variable: Variable) -> Iterator[Variable]:
        name, potentials = variable.name, self._potentials(variable)
        gathered = [link for link in variable.links if spare_plates(self.variables, link, name)]
        is_even = all(len(set(map(len, self.matches(name, link.parent)))) == 1 for link in gathered)
        tie = variable.tie or (f"{name} in its plates" if variable.plates else None)
        for place, own in enumerate(self.names[name]):
            helpers: list[Variable] = []
            made = replace(
                self._linked(variable, place, gathered, helpers),
                name=own,
                label=copy_label(self.model, self.origins[own]),
                label_is_latex=variable.label_is_latex and not has_named_instances(self.model, variable),
                confounded_with=frozenset(
                    o for each in variable.confounded_with for o in self.matches(name, each)[place]
                ),
                potentials=tuple(potentials.get(own, ())),
                plates=frozenset(),
            )
            made = replace(made, tie=tie if made.distribution and is_even and not (gathered and variable.tie) else None)
            finding = self._finding(variable, place)
            if finding is not None and (variable.in_time or not variable.is_parameter):
                self.evidence[own] = finding
            yield from helpers
            yield with_input(made, finding)

    def _finding(self, variable: Variable, place: int) -> Finding | None:
        series, count = self.model.evidence.get(variable.name), len(self.names[variable.name])
        if not isinstance(series, Series):
            return series
        if not variable.in_time:
            return finding_at(variable, series, place)
        return series.taken(np.arange(place, len(series), count)) or None

    def _potentials(self, variable: Variable) -> dict[str, list[Potential]]:
        found: dict[str, list[Potential]] = {}
        for potential in () if variable.name in self.faults else variable.potentials:
            scope = [*potential.others, variable.name]
            driver = widest([self.variables[each] for each in scope]) or variable
            for *others, owner in zip(*(self.matches(driver.name, each) for each in scope), strict=True):
                found.setdefault(owner[0], []).append(potential._replace(others=tuple(each[0] for each in others)))
        return found

    def _linked(self, variable: Variable, place: int, gathered: list[Link], helpers: list[Variable]) -> Variable:
        """A formula picks and aggregates in its own text. Rows of numbers get a helper node that does."""
        name = variable.name
        if not gathered and not any(self.variables[parent].plates for parent in variable.parents):
            return variable
        sources = {
            link: [Link(each, link.lag, link.first_only) for each in self.matches(name, link.parent)[place]]
            for link in variable.links
        }
        if name in self.faults:
            bare = replace(variable, links=tuple(each for group in sources.values() for each in group))
            return replace(bare, distribution=None, initial=(None,) * bare.initial_count)
        terms = {link.key: self._gathering(variable, link, sources) for link in gathered}
        if isinstance(variable.distribution, Written) and any(link.reach for link in gathered):
            variable = variable.with_each_form(lambda form, step: self._spelt_out(variable, form, step))
        if not all(isinstance(variable.distribution_at(step), Written | None) for step in variable.forms):
            for link in gathered:
                helpers.append(self._helper(variable, place, link, sources))
                sources[link] = [Link(helpers[-1].name, link.lag)]
            terms = {}
        keys = {link.key: group[0].key for link, group in sources.items() if link.key not in terms}
        terms |= {key: spelt_name(new) for key, new in keys.items()}
        made = variable.with_each_form(
            lambda form, _: (
                replace(form, texts=tuple(with_terms(text, terms) for text in form.texts))
                if isinstance(form, Written)
                else form.with_names(keys)
            )
        )
        return replace(made, links=tuple(each for group in sources.values() for each in group))

    def _spelt_out(self, variable: Variable, form: Distribution, step: int | None) -> Distribution:
        """A table has an axis for each parent; a formula can ignore the instances that only later slices pick from."""
        if type(form) is not Table or form.is_draft:
            return form
        parents = [
            (link.key, link.domain(self.variables[link.parent].domain).states) for link in variable.links_at(step)
        ]
        return Family((_chosen_row(form.normalised, parents),), False, "categorical")

    def _helper(self, variable: Variable, place: int, link: Link, sources: dict[Link, list[Link]]) -> Variable:
        if link.index and link.reach:
            raise InvalidModel(f"To be unrolled, {variable.name} must use {link.key} in a formula or a family.")
        own = {each: [Link(source.parent) for source in sources[each]] for each in (*link.index, link)}
        links = tuple(source for group in own.values() for source in group)
        return Variable(
            instance_name(f"{link.key} of {variable.name}", self.origins[self.names[variable.name][place]].coordinates),
            link.domain(self.variables[link.parent].domain),
            links,
            Formula((self._gathering(variable, link, own),)),
            in_time=any(self.variables[each.parent].in_time for each in own),
        )

    def _gathering(self, child: Variable, link: Link, sources: dict[Link, list[Link]]) -> str:
        """The formula that picks one of a parent's instances, or aggregates them."""
        parent, words = self.variables[link.parent], [spelt_name(each.key) for each in sources[link]]
        if link.aggregate in ("count", "any"):
            has_numbers = not parent.states or parent.discrete.numbers is not None
            tests = [f"{word} != 0" if has_numbers else f"{word} == {spelt_text(parent.states[0])}" for word in words]
            text = f"{'sum' if link.aggregate == 'count' else 'any'}({', '.join(tests) or 0})"
        elif link.aggregate:
            total = _summed(words) if words else "0"
            text = total if link.aggregate == "sum" or not words else f"({total} / {len(words)})"
        else:
            plates = self.model.plates.in_order(parent.plates)
            axes = [at for at, plate in enumerate(plates) if plate not in child.plates]
            limits.require(len(words), limits.FORMULA_DEPTH // 2, f"Unrolled, {link.key}", "instances to pick from")
            text = words[-1]
            for word, source in zip(words[-2::-1], sources[link][-2::-1], strict=True):
                at = self.origins[source.parent].coordinates
                tests = [
                    f"{spelt_name(sources[by][0].key)} == {spelt_text(self.variables[by.parent].states[at[axis]])}"
                    for by, axis in zip(link.index, axes, strict=True)
                ]
                text = f"if({' and '.join(tests)}, {word}, {text})"
        limits.require(len(text), limits.FORMULA_CHARACTERS, f"Unrolled, the formula for {link.key}", "characters")
        return text


def _chosen_row(rows: Floats, parents: list[tuple[str, tuple[str, ...]]]) -> str:
    if not parents:
        return repr(rows[0].tolist())
    key, states = parents[0]
    *texts, text = (_chosen_row(part, parents[1:]) for part in np.split(rows, len(states)))
    for state, own in zip(states, texts, strict=False):
        text = f"if({spelt_name(key)} == {spelt_text(state)}, {own}, {text})"
    return text


def _summed(words: list[str]) -> str:
    """In halves, which keeps the formula shallow. The function `sum` would also add up a vector's elements."""
    half = len(words) // 2
    return f"({_summed(words[:half])} + {_summed(words[half:])})" if half else words[0]
