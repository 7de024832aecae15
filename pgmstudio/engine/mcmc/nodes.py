"""A model's nodes as the sampler sees them: which instances are known, which the chain moves, and which follow."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.model.arrays import Values
from pgmstudio.model.core import Model, topological_order
from pgmstudio.model.distributions.base import Law
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.findings import state_weights
from pgmstudio.model.observations import series_on
from pgmstudio.model.plates import Instances
from pgmstudio.model.repetition import instances_of
from pgmstudio.model.tabulation import is_computed, law_of

Array = NDArray[Any]
CALL, ELEMENT = 20_000, 10
"""Work is counted in units of roughly a nanosecond, so that a seed repeats on any machine."""


class Node:
    def __init__(self, model: Model, name: str, instances: Instances) -> None:
        self.name, self.variable, self.instances, self._variables = (
            name,
            model.variables[name],
            instances,
            model.variables,
        )
        self.site, self.size = model.variables.site(name), len(instances)
        self.distribution: Any = self.variable.distribution
        self.states, self.length = len(self.variable.states), self.variable.domain.length
        self.is_computed = is_computed(self.variable)
        series = series_on(model, name).resized(self.size)
        self.known, self.forced = series.is_known, series.forced
        blank = self.distribution.value if isinstance(self.distribution, Constant) else 1 / max(1, self.length)
        self.values: Array = (
            np.maximum(series.values, 0).astype(np.intp)
            if self.states
            else np.where(self.known[:, None], series.values, blank)
        )
        if self.variable.is_parameter:
            self.known = self.forced = np.ones(self.size, dtype=np.bool_)
        self.soft = {place: state_weights(self.variable, finding) for place, finding in series.soft.items()}
        self.live = self.known & ~self.forced | self.variable.is_in_field
        """The instances that have evidence, or that some evidence depends on."""
        self.live[list(self.soft)] = True

    @cached_property
    def family(self) -> str:
        if isinstance(self.distribution, Family):
            is_binned = self.states and self.distribution.family not in ("bernoulli", "categorical")
            return "" if is_binned else self.distribution.family
        return "normal" if isinstance(self.distribution, Gaussian) and self.length and not self.is_computed else ""

    @cached_property
    def free(self) -> Array:
        """The places that the chain moves."""
        return np.flatnonzero(self.live & ~self.known & (not self.is_computed))

    @cached_property
    def ahead(self) -> Array:
        """The places that are drawn forward, afterwards."""
        return np.flatnonzero(~self.live & ~self.known & (not self.is_computed))

    def law(self, given: Values) -> Law:
        try:
            return self.distribution.law(self.site, given)  # type: ignore[no-any-return]
        except InvalidModel:
            return law_of(self._variables, self.name, given)  # which words the error


class Network:
    """Of the nodes in `names`. Those in `held` are fully known, and count as if they were forced."""

    def __init__(self, model: Model, names: Collection[str], held: Collection[str] = ()) -> None:
        self.model, self.work, self._instances = model, 0, dict[frozenset[str], Instances]()
        order = [name for name in topological_order(model.variables) if name in names]
        self.nodes = {name: Node(model, name, self.instances(model.variables[name].plates)) for name in order}
        self.rank = {name: rank for rank, name in enumerate(order)}
        for name in held:
            self.nodes[name].forced = self.nodes[name].known
        for node in reversed(self.nodes.values()):
            self._enliven_parents(node)
        self.sources: dict[str, frozenset[str]] = {}
        """The random nodes with unknown instances that each node's value is a function of."""
        self.dependents: dict[str, list[str]] = {name: [] for name in order}
        for name, node in self.nodes.items():
            behind = (self.sources[parent] for parent in node.variable.parents)
            self.sources[name] = frozenset(
                () if node.known.all() else frozenset().union(*behind) if node.is_computed else [name]
            )
            for source in self.sources[name] - {name}:
                self.dependents[source].append(name)
        self.moving = [name for name, node in self.nodes.items() if len(node.free)]
        self.gatherers: dict[str, Any] = {}

    def instances(self, plates: frozenset[str]) -> Instances:
        if plates not in self._instances:
            self._instances[plates] = instances_of(self.model, plates)
        return self._instances[plates]

    def _enliven_parents(self, node: Node) -> None:
        rows = node.live & ~node.forced
        for link in node.variable.links if rows.any() else ():
            parent = self.nodes[link.parent]
            shared = self.instances(parent.variable.plates & node.variable.plates)
            is_read = np.zeros(len(shared), dtype=np.bool_)
            is_read[node.instances.owners(shared)[rows]] = True
            parent.live = parent.live | is_read[parent.instances.owners(shared)]

    def movers(self, names: Collection[str]) -> set[str]:
        """The nodes that the chain moves, and these nodes' values with them."""
        return {source for name in names for source in self.sources[name] if len(self.nodes[source].free)}

    def in_order(self, names: Collection[str]) -> list[str]:
        return sorted(names, key=self.rank.__getitem__)

    def spend(self, elements: int, calls: int = 1) -> None:
        self.work += calls * CALL + elements * ELEMENT
