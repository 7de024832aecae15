"""A variable: its domain, the links from its parents, and its distribution."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from pgmstudio.model import limits
from pgmstudio.model.caching import cached_property
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.potential import Potential, Weights
from pgmstudio.model.domains import Discrete, Domain
from pgmstudio.model.errors import InvalidModel, UnknownName, listed, suggestion
from pgmstudio.model.links import Link
from pgmstudio.model.looks import Arrow

__all__ = ["Link", "Role", "Variable"]

Role = Literal["random", "decision", "utility"]


@dataclass(frozen=True)
class Variable:
    name: str
    domain: Domain = field(default_factory=Discrete)
    links: tuple[Link, ...] = ()
    distribution: Distribution | None = None
    label: str = ""
    label_is_latex: bool = True
    notes: str = ""
    properties: tuple[str, ...] = ()
    """What an imported file said about the variable that means nothing to us, kept to be written back."""
    confounded_with: frozenset[str] = frozenset()
    """The other ends of its two-headed arrows."""
    tie: str | None = None
    """Variables with the same tie have the same distribution, their parents taken in order."""
    potentials: tuple[Potential, ...] = ()
    in_time: bool = False
    initial: tuple[Distribution | None, ...] = ()
    """For each of the first slices, which have other parents than the rest. `distribution` is for the rest."""
    plates: frozenset[str] = frozenset()
    length_formula: str = ""
    """Of fixed parameters. If there is one, the length of the vector follows it."""
    role: Role = "random"
    """A decision has no distribution, and its parents are what is known when it is taken."""
    cost: float | None = None
    """Of observing it, in any unit."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InvalidModel("A node needs a name.")
        if isinstance(self.domain, Discrete) and not self.domain.is_named:
            raise InvalidModel(f"{self.name} needs at least one state, and each state needs a name.")
        states = self.domain.states
        limits.require(len(states), limits.STATES, self.name, "states")
        for kind, names in (("states", states), ("parents", self.keys)):
            if len(set(names)) < len(names):
                twice = Counter(names).most_common(1)[0][0]
                raise InvalidModel(f"{self.name} cannot have two {kind} called “{twice}”.")

    @property
    def states(self) -> tuple[str, ...]:
        """None, if it is continuous."""
        return self.domain.states

    @property
    def discrete(self) -> Discrete:
        if not isinstance(self.domain, Discrete):
            raise InvalidModel(f"{self.name} is continuous, and has no states.")
        return self.domain

    @cached_property
    def parents(self) -> tuple[str, ...]:
        """Each node that an arrow comes from, once, whatever its lags."""
        return tuple(dict.fromkeys(link.parent for link in self.links))

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The parents as its distributions know them, such as Rain[t-1]. Without time and plates, their names."""
        return tuple([link.key for link in self.links])

    @cached_property
    def arrows(self) -> tuple[Arrow, ...]:
        """Those that lead into it."""
        return tuple([link.arrow(self.name) for link in self.links])

    @cached_property
    def sizes(self) -> dict[str, tuple[float, float]]:
        """A place for `figure` to keep its size in each view, which depends on nothing else."""
        return {}

    @property
    def repeats(self) -> bool:
        return self.in_time or bool(self.plates)

    @property
    def initial_count(self) -> int:
        """How many slices need a distribution of their own."""
        return max((link.reach or int(link.first_only) for link in self.links), default=0)

    def link(self, parent: str, lag: int = 0) -> Link | None:
        return next((link for link in self.links if (link.parent, link.lag) == (parent, lag)), None)

    def links_at(self, step: int | None) -> tuple[Link, ...]:
        """The links of one slice. None is any slice after the initial ones, or a node that is not in time."""
        if not self.in_time:
            return self.links
        return tuple(
            link for link in self.links if (step is None or link.reach <= step) and (step == 0 or not link.first_only)
        )

    def distribution_at(self, step: int | None) -> Distribution | None:
        return self.initial[step] if step is not None and step < len(self.initial) else self.distribution

    @property
    def forms(self) -> list[int | None]:
        """The steps that have distributions of their own."""
        return [None, *range(len(self.initial))]

    def with_each_form(self, change: Callable[[Distribution, int | None], Distribution | None]) -> Variable:
        rest, *initial = ((each := self.distribution_at(step)) and change(each, step) for step in self.forms)
        return replace(self, distribution=rest, initial=tuple(initial))

    def with_form(self, step: int | None, distribution: Distribution | None) -> Variable:
        if step is None:
            return replace(self, distribution=distribution)
        if not 0 <= step < len(self.initial):
            raise InvalidModel(f"{self.name} has no distribution of its own for slice {step}.")
        return replace(self, initial=(*self.initial[:step], distribution, *self.initial[step + 1 :]))

    @property
    def is_parameter(self) -> bool:
        return type(self.distribution) is Constant

    @property
    def is_in_field(self) -> bool:
        return type(self.distribution) is Weights

    @property
    def latex(self) -> str:
        """The label, if it is mathematics. Plain words would lose their spaces."""
        if not self.label:
            return ""
        looks_so = len(self.label.strip()) == 1 or not set("\\_^$").isdisjoint(self.label)
        return self.label if self.label_is_latex and looks_so else ""

    @property
    def is_draft(self) -> bool:
        return any(each is not None and each.is_draft for each in (self.distribution, *self.initial))

    @property
    def invented_count(self) -> int:
        return sum(each.invented_count for each in (self.distribution, *self.initial) if each is not None)

    @cached_property
    def is_finished(self) -> bool:
        """It has a distribution, with no draft or placeholder in it."""
        return self.distribution is not None and not self.is_draft and not self.invented_count

    @property
    def shared_form(self) -> Distribution | None:
        """Its distribution with the parents known by their places alone."""
        places = {link.key: f"#{place}" for place, link in enumerate(self.links_at(None))}
        return self.distribution and self.distribution.with_names(places)

    def position(self, state: str) -> int:
        try:
            return self.discrete.positions[state]
        except KeyError:
            hint = suggestion(state, self.states) or f" Its states are {listed(self.states)}."
            raise UnknownName(f"{self.name} has no state “{state}”.{hint}") from None
