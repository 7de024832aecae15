"""A variable: its domain, the links from its parents, and its distribution."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from pgmstudio.model import limits
from pgmstudio.model.errors import InvalidModel, UnknownName, listed, suggestion, unknown_node
from pgmstudio.model.frozen import FrozenMap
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
    def has_numbers(self) -> bool:
        """Whether the distribution is there and is no draft."""
        return self.distribution is not None and not len(self.distribution.draft_rows)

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
        row, *others = table.draft_rows[:2].tolist()
        where = f"the row for {self.describe_row(name, row)} in " if self[name].links else ""
        more = f" ({len(table.draft_rows):,} rows are off)" if others else ""
        return f"{where}the table of {name} sums to {table.sums[row]:.7g}, not 1{more}"

    def table_entries(self) -> int:
        return sum(v.distribution.rows.size for v in self.values() if v.distribution is not None)
