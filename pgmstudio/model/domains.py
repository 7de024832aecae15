"""The values that a variable can take, and a variable's place among its parents."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Indices, Values
from pgmstudio.model.caching import cached_property
from pgmstudio.model.errors import InvalidModel

DEFAULT_STATES = ("yes", "no")
_TRUTH = dict.fromkeys(("yes", "true", "on", "present"), 1.0) | dict.fromkeys(("no", "false", "off", "absent"), 0.0)

Interval = tuple[float, float]
"""It holds its lower end and not its upper one, unless that is the highest of all."""

Groups = Sequence[Sequence[int]]
"""For each new state, the positions of the old states that it stands for."""


@dataclass(frozen=True)
class Discrete:
    """Named states, each perhaps with a number, an interval, or both."""

    states: tuple[str, ...] = DEFAULT_STATES
    values: tuple[float, ...] | None = None
    intervals: tuple[Interval, ...] | None = None
    labels: tuple[str, ...] = ()
    """To show in place of the names, where they are not empty. None, or one for each state."""

    def __post_init__(self) -> None:
        if any(each is not None and len(each) != len(self.states) for each in (self.values, self.intervals)):
            raise InvalidModel("Either every state has a number or an interval, or none has.")
        if len(self.labels) not in (0, len(self.states)):
            raise InvalidModel("Either every state has a label, perhaps an empty one, or none has.")
        if not all(map(math.isfinite, self.values or ())):
            raise InvalidModel("A state's number must be finite.")
        ends = [end for interval in sorted(self.intervals or ()) for end in interval]
        if not all(a <= b for a, b in pairwise(ends)) or any(low == high for low, high in self.intervals or ()):
            raise InvalidModel("Each interval must rise from its first end to its second, and none may overlap.")

    @property
    def length(self) -> int:
        return 0

    @cached_property
    def is_named(self) -> bool:
        """Whether there is a state, and each has a name."""
        return bool(self.states) and all(isinstance(state, str) and state.strip() for state in self.states)

    @cached_property
    def titles(self) -> tuple[str, ...]:
        return tuple(label or state for label, state in zip(self.labels, self.states, strict=False)) or self.states

    @cached_property
    def positions(self) -> dict[str, int]:
        return {state: position for position, state in enumerate(self.states)}

    @cached_property
    def numbers(self) -> Floats | None:
        """What the states count as in arithmetic: their numbers, their intervals' middles, or what they spell."""
        if self.values is not None:
            return np.array(self.values)
        if self.intervals is not None:
            middles = np.array([(low + high) / 2 for low, high in self.intervals])
            return middles if np.isfinite(middles).all() else None
        try:
            spelt = np.array([_TRUTH[s.lower()] if s.lower() in _TRUTH else float(s) for s in self.states])
        except ValueError:
            return None
        return spelt if np.isfinite(spelt).all() else None

    @property
    def is_numeric(self) -> bool:
        """Whether a mean is worth showing: yes and no count as 1 and 0 only in formulas."""
        is_given = self.values is not None or self.intervals is not None
        return self.numbers is not None and (is_given or self.states[0].lower() not in _TRUTH)

    def state_of(self, number: float) -> str | None:
        """The state whose interval holds a number, or that is given that number."""
        if self.intervals is not None:
            top = max(self.intervals)[1]
            found = [low <= number < high or number == high == top for low, high in self.intervals]
        else:
            found = [value == number for value in self.values or ()]
        return self.states[found.index(True)] if found.count(True) == 1 else None

    def regrouped(self, states: Sequence[str], groups: Groups) -> Discrete:
        """A new state continues the numbers. Merged states get their mean, and their intervals' union."""
        values = intervals = None
        if self.values is not None:
            old = np.array(self.values)
            values = tuple(float(old[list(group)].mean() if group else old.max() + 1) for group in groups)
        if self.intervals is not None:
            ends, top = np.array(self.intervals), max(self.intervals)[1]
            if top == math.inf and not all(groups):
                raise InvalidModel("The last interval has no end, so no state can follow it. Give it one first.")
            spans = (ends[list(group)] if group else np.array([top, top + 1]) for group in groups)
            intervals = tuple((float(span.min()), float(span.max())) for span in spans)
        is_same = [
            len(group) == 1 and self.states[group[0]] == state for state, group in zip(states, groups, strict=True)
        ]
        labels = [
            self.labels[group[0]] if same and self.labels else "" for same, group in zip(is_same, groups, strict=True)
        ]
        return Discrete(tuple(states), values, intervals, tuple(labels) if any(labels) else ())


@dataclass(frozen=True)
class Continuous:
    """A real number, or a vector of them."""

    length: int = 1

    def __post_init__(self) -> None:
        if self.length < 1:
            raise InvalidModel("A vector has at least one element.")
        limits.require(self.length, limits.VECTOR_LENGTH, "This vector", "elements")

    @property
    def states(self) -> tuple[str, ...]:
        return ()

    @property
    def is_numeric(self) -> bool:
        return True


Domain = Discrete | Continuous


def is_reordering(groups: Groups, count: int) -> bool:
    return len(groups) == count and all(len(group) == 1 for group in groups)


def element_names(name: str, length: int) -> list[str]:
    return [name] if length == 1 else [f"{name}[{position}]" for position in range(length)]


@dataclass(frozen=True)
class Site:
    """All that a distribution needs to know of its node. Its rows count the discrete parents' states alone."""

    name: str
    domain: Domain
    parents: Mapping[str, Domain]

    @cached_property
    def sizes(self) -> list[int]:
        return [len(domain.states) or 1 for domain in self.parents.values()]

    @cached_property
    def row_count(self) -> int:
        return math.prod(self.sizes)

    @cached_property
    def inputs(self) -> list[str]:
        """The elements of the continuous parents."""
        parents = self.parents.items()
        return [each for name, domain in parents if not domain.states for each in element_names(name, domain.length)]

    def input_span(self, parent: str) -> range:
        lengths = [domain.length for domain in self.parents.values()]
        start = sum(lengths[: list(self.parents).index(parent)])
        return range(start, start + self.parents[parent].length)

    def rows_of(self, values: Values) -> Indices:
        rows = np.zeros(1, dtype=np.intp)
        for name, domain in self.parents.items():
            if len(domain.states) > 1:
                rows = rows * len(domain.states) + values[name]
        return rows

    def row_states(self, row: int) -> dict[str, str]:
        states = {}
        for name, domain in reversed(list(self.parents.items())):
            if domain.states:
                row, position = divmod(row, len(domain.states))
                states[name] = domain.states[position]
        return dict(reversed(states.items()))

    def describe_row(self, row: int) -> str:
        return ", ".join(f"{parent} = {state}" for parent, state in self.row_states(row).items())


def combinations(sizes: Mapping[str, int]) -> dict[str, Indices]:
    """Every combination of states, the last variable changing fastest."""
    grid, stride, found = np.arange(math.prod(sizes.values())), 1, {}
    for name, size in reversed(list(sizes.items())):
        found[name], stride = grid // stride % size, stride * size
    return found
