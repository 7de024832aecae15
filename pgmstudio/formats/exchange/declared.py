"""A node as a file declares it, and the domain and the variable that it becomes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pgmstudio.formats.exchange.recipes import NotUnderstood, Recipe
from pgmstudio.model import limits
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.domains import Continuous, Discrete, Domain, Interval, Site
from pgmstudio.model.errors import InvalidModel, listed
from pgmstudio.model.links import Link
from pgmstudio.model.looks import Point
from pgmstudio.model.variable import Role, Variable


@dataclass(slots=True)
class Node:
    id: str
    at: int = 0
    """Where it is declared: a line, or whatever the import's `line_of` takes."""
    states: Sequence[str] | None = None
    """None if it is continuous. Blank ones are named after their values or intervals."""
    values: Sequence[float] | None = None
    intervals: Sequence[Interval] | None = None
    state_labels: Sequence[str] = ()
    parents: Sequence[str | Link] = ()
    recipe: Recipe | None = None
    recipe_at: int | None = None
    """Where its parents and numbers are, if that is elsewhere."""
    initial: Sequence[Recipe | None] = ()
    """For the first slices. Any that are lacking stay without a distribution."""
    in_time: bool = False
    role: Role = "random"
    label: str = ""
    notes: str = ""
    properties: list[str] = field(default_factory=list)
    position: Point | None = None
    """Of its centre, y downwards."""
    color: str | None = None
    group: str = ""

    def domain(self, name: str, losses: list[str]) -> Domain:
        if self.states is None:
            return Continuous()
        limits.require(len(self.states), limits.STATES, name, "states")
        given = [state.strip() for state in self.states]
        values = None if self.values is None else tuple(map(float, self.values))
        intervals = None if self.intervals is None else tuple((float(a), float(b)) for a, b in self.intervals)
        spelt = [f"{low:.12g} to {high:.12g}" for low, high in intervals or ()] or [f"{v:.12g}" for v in values or ()]
        is_spelt = len(spelt) == len(given)
        states = distinct([state or (spelt[at] if is_spelt else f"State{at}") for at, state in enumerate(given)])
        if renamed := [new for old, new in zip(given, states, strict=True) if old != new and (old or not is_spelt)]:
            losses.append(f"Blank or repeated states of {name} are called {listed(renamed)}.")
        labels = tuple("" if t.strip() == s else t.strip() for t, s in zip(self.state_labels, states, strict=False))
        domain = Discrete(tuple(states), labels=(*labels, *[""] * (len(states) - len(labels))) if any(labels) else ())
        for part, numbers in (("values", values), ("intervals", intervals)):
            try:
                domain = domain if numbers is None else replace(domain, **{part: numbers})  # type: ignore[arg-type]
            except InvalidModel as error:
                losses.append(f"The {part} of the states of {name} are left out. {error}")
        return domain

    def variable(self, name: str, links: tuple[Link, ...], domains: dict[str, Domain], losses: list[str]) -> Variable:
        reasons = []

        def made(recipe: Recipe | None, own: tuple[Link, ...], where: str = "") -> Distribution | None:
            site = Site(name, domains[name], {link.key: link.domain(domains[link.parent]) for link in own})
            has_repeated_parent = len(site.parents) < len(own)  # which fails below
            if recipe is None or self.role == "decision" or has_repeated_parent:
                return None
            try:
                distribution = recipe(site)
            except NotUnderstood as error:
                reasons.append(f"{name} has no distribution{where}, because {str(error).rstrip('.')}.")
                return None
            if distribution is not None:
                distribution.check(site)
            return distribution

        if self.in_time:
            bare = Variable(name, domains[name], links, in_time=True)
            starts = enumerate([*self.initial, *[None] * bare.initial_count][: bare.initial_count])
            distribution = made(self.recipe, bare.links_at(None))
            initial = tuple(made(each, bare.links_at(step), f" for slice {step}") for step, each in starts)
        else:
            distribution, initial = made(self.recipe, links), ()
        losses += reasons
        notes = self.notes.strip()
        if reasons:
            notes = "\n\n".join(filter(None, [notes, *(each for each in reasons if each not in self.notes)]))
        label = "" if self.label.strip() == name else self.label.strip()
        return Variable(
            name,
            domains[name],
            links,
            distribution,
            label=label,
            label_is_latex=not label,
            notes=notes,
            properties=tuple(self.properties),
            in_time=self.in_time,
            initial=initial,
            role=self.role,
        )


def distinct(wanted: Sequence[str]) -> list[str]:
    """A name that comes again gets a number."""
    taken, counts, names = set(wanted), dict[str, int](), []
    if len(taken) == len(wanted):
        return list(wanted)
    for stem in wanted:
        name, counts[stem] = stem, counts.get(stem, 0) + 1
        while counts[stem] > 1 and (name := f"{stem}_{counts[stem]}") in taken:
            counts[stem] += 1
        taken.add(name)
        names.append(name)
    return names
