"""A model compiled for the kernel: numbered variables, and a factor for each."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from itertools import accumulate

import numpy as np

from pgmstudio.engine.kernel import Problem
from pgmstudio.graph.dag import Dag
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable, Variables

Weights = dict[str, Floats]
"""Evidence as the kernel takes it: for some variables, a weight for each state."""

_RECENT: list[Network] = []


class Network:
    """Nodes in `cut` lose their parents, and get a factor of ones for an intervention to pick a state from.

    Nodes without usable numbers are listed in `missing`, and a uniform prior stands in for them.
    """

    def __init__(self, variables: Variables, cut: frozenset[str]) -> None:
        self.variables, self.cut = variables, cut
        self.dag = Dag({name: () if name in cut else variable.parents for name, variable in variables.items()})
        self.number = {name: number for number, name in enumerate(variables)}
        self.sizes = tuple(len(variable.states) for variable in variables.values())
        ends = list(accumulate(self.sizes))
        self.cells = dict(zip(variables, map(slice, [0, *ends], ends), strict=False))
        """Where each variable is in an array of all marginals."""
        self.owners = np.repeat(np.arange(len(variables)), self.sizes)
        """For each cell of that array, the number of its variable."""
        self.missing = [name for name, v in variables.items() if not v.has_numbers and name not in cut]
        self.factors = [self._factor(variable) for variable in variables.values()]

    @classmethod
    def of(cls, variables: Variables, cut: Collection[str] = ()) -> Network:
        """Models that differ only in evidence or looks share their variables, and so their network."""
        cut = frozenset(cut)
        for network in _RECENT[:]:
            if network.variables is variables and network.cut == cut:
                return network
        network = cls(variables, cut)
        _RECENT[:] = [network, *_RECENT[:3]]
        return network

    def scope(self, name: str) -> list[str]:
        """The variables of a node's factor. One with a single state needs no axis."""
        parents = self.dag.parents[name] if self.variables[name].has_numbers else ()
        return [member for member in (*parents, name) if self.size(member) > 1]

    def size(self, name: str) -> int:
        return self.sizes[self.number[name]]

    def normalise(self, marginals: Floats) -> Floats:
        """Each marginal divided by its own sum, so that what is certain is exactly 1."""
        return marginals / np.bincount(self.owners, marginals)[self.owners]

    @cached_property
    def whole(self) -> Problem:
        """All marginals of the whole network. It does not depend on the evidence, so one plan serves all."""
        scopes = tuple(tuple(self.number[member] for member in self.scope(name)) for name in self.variables)
        return Problem(scopes, self.sizes, tuple(n for n, size in enumerate(self.sizes) if size > 1))

    def _factor(self, variable: Variable) -> Floats:
        states = len(variable.states)
        if variable.name in self.cut:
            return np.ones((1, states))
        if variable.distribution is not None and variable.has_numbers:
            return variable.distribution.normalised
        return np.full((1, states), 1 / states)
