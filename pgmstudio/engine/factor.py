"""Factors with named variables and states, and the textbook operations on them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice, product

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import InvalidQuery, MissingNumbers, UnknownName, listed, unknown_node
from pgmstudio.model.findings import flattened
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.tabulation import reason_of, tabulate


class Factor:
    """A number for each combination of some variables' states. Operations return a new factor.

    `states` maps each variable to its states, and `values` has an axis for each, in the same order.
    """

    def __init__(self, states: Mapping[str, Sequence[str]], values: ArrayLike) -> None:
        self.states = FrozenMap({name: tuple(map(str, each)) for name, each in states.items()})
        shape = require_factor(self.states)
        array = np.array(values, dtype=np.float64)
        if array.shape not in (shape, (math.prod(shape),)):
            raise InvalidQuery(f"This factor needs values of the shape {shape}, not {array.shape}.")
        if not np.isfinite(array).all():
            raise InvalidQuery("A factor's values must be finite.")
        self.values: Floats = array.reshape(shape)
        self.values.flags.writeable = False

    @classmethod
    def of(cls, model: Model, name: str) -> Factor:
        """A node's table, over its parents and then itself."""
        variables, own = model.variables, model.variables[name].distribution
        reason = "" if isinstance(own, Table | Weights) else variables.why_no_numbers(name)
        try:
            if reason:
                raise MissingNumbers(reason, [name])
            rows = own.rows if isinstance(own, Table | Weights) else tabulate(variables, name)
        except MissingNumbers as error:
            raise MissingNumbers(f"There is no factor, because {reason_of(error)}.", [name]) from None
        members = (member for member in (*variables[name].parents, name) if not variables[member].is_parameter)
        return cls({member: variables[member].discrete.states for member in members}, rows.ravel())

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.states)

    def product(self, other: Factor | float) -> Factor:
        other = other if isinstance(other, Factor) else Factor({}, other)
        for name in self.states.keys() & other.states.keys():
            if set(self.states[name]) != set(other.states[name]):
                raise InvalidQuery(f"The two factors give {name} different states.")
        states = {**self.states, **other.states.without(self.states)}
        require_factor(states)
        return Factor(states, self.broadcast(states) * other.broadcast(states))

    __mul__ = __rmul__ = product

    def marginalise(self, *names: str | Iterable[str]) -> Factor:
        """Sum these variables out."""
        return self._eliminate(flattened(names), np.sum)

    def maximise(self, *names: str | Iterable[str]) -> Factor:
        """Take the largest value over these variables."""
        return self._eliminate(flattened(names), np.max)

    def reduce(self, assignment: Mapping[str, str]) -> Factor:
        """Keep the entries that agree with these states, and drop their variables."""
        index: list[int | slice] = [slice(None)] * len(self.states)
        for name, state in assignment.items():
            axis = self._axis(name)
            if str(state) not in self.states[name]:
                raise UnknownName(f"{name} has no state “{state}”. Its states are {listed(self.states[name])}.")
            index[axis] = self.states[name].index(str(state))
        return Factor(self.states.without(assignment), self.values[tuple(index)])

    def normalise(self, *names: str | Iterable[str]) -> Factor:
        """Scale to sum to 1: over these variables for each combination of the others, or else over all."""
        totals = self.values.sum(axis=self._axes(flattened(names) or self.variables), keepdims=True)
        if not totals.all():
            raise InvalidQuery("Values that sum to 0 cannot be normalised.")
        return Factor(self.states, self.values / totals)

    def broadcast(self, states: Mapping[str, Sequence[str]]) -> Floats:
        """The values with an axis for each of these variables, of length 1 where the factor lacks it."""
        own = [name for name in states if name in self.states]
        values = self.values.transpose([self._axis(name) for name in own])
        for axis, name in enumerate(own):
            if tuple(states[name]) != self.states[name]:
                values = values.take([self.states[name].index(state) for state in states[name]], axis=axis)
        return values.reshape([len(states[name]) if name in self.states else 1 for name in states])

    def __getitem__(self, states: str | tuple[str, ...]) -> float:
        """The value for a state of each variable."""
        key = states if isinstance(states, tuple) else (states,)
        if len(key) != len(self.states):
            raise InvalidQuery(f"Give a state for each of {listed(self.variables)}.")
        return float(self.reduce(dict(zip(self.states, key, strict=True))).values)

    def __repr__(self) -> str:
        shown = zip(islice(product(*self.states.values()), 64), self.values.flat, strict=False)
        rows = [[*self.variables, ""], *([*key, f"{value:.6g}"] for key, value in shown)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join(lines + ["…"] * (self.values.size > 64))

    def _axis(self, name: str) -> int:
        if name not in self.states:
            raise unknown_node(name, self.states)
        return self.variables.index(name)

    def _axes(self, names: Iterable[str]) -> tuple[int, ...]:
        return tuple({self._axis(name) for name in names})

    def _eliminate(self, names: Sequence[str], combine: Callable[..., ArrayLike]) -> Factor:
        return Factor(self.states.without(names), combine(self.values, axis=self._axes(names)))


def require_factor(states: Mapping[str, Sequence[str]]) -> tuple[int, ...]:
    """The shape of a factor over these variables, if there can be one."""
    for name, each in states.items():
        if not each or len(set(each)) < len(each):
            raise InvalidQuery(f"{name} needs at least one state, and no state twice.")
    shape = tuple(map(len, states.values()))
    limits.require(len(shape), 64, "This factor", "variables")
    limits.require(math.prod(shape), limits.TABLE_ENTRIES, "This factor", "entries")
    return shape
