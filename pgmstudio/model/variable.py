"""A variable: its domain, the links from its parents, and its distribution."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from pgmstudio.model import limits
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.formula import Constant
from pgmstudio.model.distributions.potential import Potential, Weights
from pgmstudio.model.domains import Discrete, Domain
from pgmstudio.model.errors import InvalidModel, UnknownName, listed, suggestion


@dataclass(frozen=True)
class Link:
    """The arrow from one parent."""

    parent: str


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

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InvalidModel("A node needs a name.")
        if isinstance(self.domain, Discrete) and not (
            self.states and all(isinstance(s, str) and s.strip() for s in self.states)
        ):
            raise InvalidModel(f"{self.name} needs at least one state, and each state needs a name.")
        limits.require(len(self.states), limits.STATES, self.name, "states")
        for kind, names in (("states", self.states), ("parents", self.parents)):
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
        return tuple(link.parent for link in self.links)

    @property
    def is_parameter(self) -> bool:
        return type(self.distribution) is Constant

    @property
    def is_in_field(self) -> bool:
        return type(self.distribution) is Weights

    @property
    def latex(self) -> str:
        """The label, if it is mathematics. Plain words would lose their spaces."""
        looks_so = len(self.label.strip()) == 1 or not set("\\_^$").isdisjoint(self.label)
        return self.label if self.label_is_latex and looks_so else ""

    @property
    def is_draft(self) -> bool:
        return self.distribution is not None and self.distribution.is_draft

    @property
    def shared_form(self) -> Distribution | None:
        """Its distribution with the parents known by their places alone."""
        return self.distribution and self.distribution.with_names({p: f"#{n}" for n, p in enumerate(self.parents)})

    def position(self, state: str) -> int:
        try:
            return self.discrete.positions[state]
        except KeyError:
            hint = suggestion(state, self.states) or f" Its states are {listed(self.states)}."
            raise UnknownName(f"{self.name} has no state “{state}”.{hint}") from None
