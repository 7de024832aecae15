"""A variable: its domain, the links from its parents, and its distribution."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from pgmstudio.model import limits
from pgmstudio.model.errors import InvalidModel, UnknownName, listed, suggestion, unknown_node
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import Arrow, TwoHeaded
from pgmstudio.model.table import Table

DEFAULT_STATES = ("yes", "no")


@dataclass(frozen=True)
class Discrete:
    """A domain of named states."""

    states: tuple[str, ...] = DEFAULT_STATES

    @cached_property
    def positions(self) -> dict[str, int]:
        return {state: position for position, state in enumerate(self.states)}


@dataclass(frozen=True)
class Link:
    """The arrow from one parent."""

    parent: str


# The window, the files and the engine meet kinds of domain and distribution through these two names.
Domain = Discrete
Distribution = Table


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

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InvalidModel("A node needs a name.")
        if not self.states or not all(isinstance(state, str) and state.strip() for state in self.states):
            raise InvalidModel(f"{self.name} needs at least one state, and each state needs a name.")
        limits.require(len(self.states), limits.STATES, self.name, "states")
        for kind, names in (("states", self.states), ("parents", self.parents)):
            if len(set(names)) < len(names):
                twice = Counter(names).most_common(1)[0][0]
                raise InvalidModel(f"{self.name} cannot have two {kind} called “{twice}”.")

    @property
    def states(self) -> tuple[str, ...]:
        return self.domain.states

    @cached_property
    def parents(self) -> tuple[str, ...]:
        return tuple(link.parent for link in self.links)

    @property
    def latex(self) -> str:
        """The label, if it is mathematics. Plain words would lose their spaces."""
        looks_so = len(self.label.strip()) == 1 or not set("\\_^$").isdisjoint(self.label)
        return self.label if self.label_is_latex and looks_so else ""

    @property
    def is_draft(self) -> bool:
        return self.distribution is not None and len(self.distribution.draft_rows) > 0

    @property
    def has_numbers(self) -> bool:
        """Whether its distribution can be computed with. A table leaves a hidden cause out, so it cannot."""
        return self.distribution is not None and not self.is_draft and not self.confounded_with

    def position(self, state: str) -> int:
        try:
            return self.domain.positions[state]
        except KeyError:
            hint = suggestion(state, self.states) or f" Its states are {listed(self.states)}."
            raise UnknownName(f"{self.name} has no state “{state}”.{hint}") from None


class Variables(FrozenMap[str, Variable]):
    """A model's variables by name, in the order in which they were declared."""

    def __missing__(self, name: str) -> Variable:
        raise unknown_node(name, self)

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {name: [] for name in self}
        for name, variable in self.items():
            for parent in variable.parents:
                children[parent].append(name)
        return children

    @cached_property
    def states(self) -> dict[str, tuple[str, ...]]:
        return {name: variable.states for name, variable in self.items()}

    @cached_property
    def two_headed(self) -> list[TwoHeaded]:
        """Each with the node that was declared first in front."""
        rank = {name: position for position, (name, v) in enumerate(self.items()) if v.confounded_with}
        pairs = ((a, b) for a in rank for b in sorted(self[a].confounded_with, key=rank.__getitem__))
        return [TwoHeaded(a, b) for a, b in pairs if rank[a] < rank[b]]

    def has_arrow(self, arrow: Arrow) -> bool:
        tail, head = arrow[0], self.get(arrow[1])
        return head is not None and tail in (head.confounded_with if isinstance(arrow, TwoHeaded) else head.parents)

    def checked(self, names: str | Iterable[str]) -> list[str]:
        """One name or several, each known and each once."""
        return [self[name].name for name in dict.fromkeys([names] if isinstance(names, str) else names)]

    def parameter_count(self, name: str | None = None) -> int:
        """The free parameters of one node's table, or of all."""
        if name is None:
            return sum(map(self.parameter_count, self))
        return math.prod(self.parent_sizes(name)) * (len(self[name].states) - 1)

    def joint_parameter_count(self) -> int:
        """Of one table over all variables."""
        return math.prod(len(variable.states) for variable in self.values()) - 1

    def parent_sizes(self, name: str) -> list[int]:
        return [len(self[parent].states) for parent in self[name].parents]

    def row_states(self, name: str, row: int) -> tuple[str, ...]:
        """The state of each parent in one row of a node's table."""
        states = []
        for parent in reversed(self[name].parents):
            row, position = divmod(row, len(self[parent].states))
            states.append(self[parent].states[position])
        return tuple(reversed(states))

    def describe_row(self, name: str, row: int) -> str:
        pairs = zip(self[name].parents, self.row_states(name, row), strict=True)
        return ", ".join(f"{parent} = {state}" for parent, state in pairs)

    def why_no_numbers(self, name: str) -> str:
        """For a node without usable numbers, the reason as a clause."""
        table = self[name].distribution
        if table is None:
            return f"{name} has no table"
        if not self[name].is_draft:
            return f"{name} shares a hidden cause with {min(self[name].confounded_with)}, and that has no numbers"
        row, *others = table.draft_rows[:2].tolist()
        where = f", in the row for {self.describe_row(name, row)}" if self[name].links else ""
        more = f" ({len(table.draft_rows):,} rows are off)" if others else ""
        return f"the table of {name} sums to {table.sums[row]:.7g}, not 1{where}{more}"

    def table_entries(self) -> int:
        return sum(v.distribution.rows.size for v in self.values() if v.distribution is not None)


def carried_names(names: Iterable[str], then: Variables, now: Variables) -> list[str]:
    """The same nodes after an edit: one that was renamed is known by its place, and one that is gone is dropped."""
    pairs = zip(then, now, strict=True) if then is not now and len(then) == len(now) else ()
    renamed = {old: new for old, new in pairs if old not in now and new not in then}
    return [renamed.get(name, name) for name in names if name in now or name in renamed]
