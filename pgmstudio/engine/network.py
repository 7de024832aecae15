"""What the kernel sees of a model: numbered discrete nodes, each with a factor over its parents and itself."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.kernel import Logs, Problem
from pgmstudio.graph.dag import Dag
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.caching import cached_property

Weights = dict[str, Floats]
"""Evidence as the kernel takes it: for some variables, a weight for each state."""


class Node(NamedTuple):
    name: str
    size: int
    parents: tuple[str, ...]
    factor: Floats
    log_scale: float | None = None
    """Only an anchor has one."""

    @classmethod
    def anchor(cls, name: str, scope: Iterable[str], logs: Floats) -> Node:
        """A potential or a likelihood, as a child of its scope that is always observed. No entry exceeds 1."""
        largest = float(logs.max()) if logs.max() > -np.inf else 0.0
        return cls(name, 1, tuple(scope), (logs - largest).reshape(-1, 1).view(Logs), largest)


class Network:
    def __init__(self, nodes: list[Node]) -> None:
        self.dag = Dag({node.name: node.parents for node in nodes})
        self.number = {node.name: number for number, node in enumerate(nodes)}
        self.sizes = tuple(node.size for node in nodes)
        self.factors = [node.factor for node in nodes]
        self.anchors = [node.name for node in nodes if node.log_scale is not None]
        self.log_scale = sum(node.log_scale or 0 for node in nodes)
        """What the kernel's totals lack, since the anchors were scaled."""

    @cached_property
    def cells(self) -> dict[str, slice]:
        """Where each variable is in an array of all marginals."""
        ends = list(accumulate(self.sizes))
        return dict(zip(self.number, map(slice, [0, *ends], ends), strict=False))

    @cached_property
    def owners(self) -> Indices:
        """For each cell of that array, the number of its variable."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def scope(self, name: str) -> list[str]:
        """The variables of a node's factor. One with a single state needs no axis."""
        return [member for member in (*self.dag.parents[name], name) if self.size(member) > 1]

    def size(self, name: str) -> int:
        return self.sizes[self.number[name]]

    def relevant(self, *groups: Iterable[str]) -> set[str]:
        """All that matters to these nodes: they, the anchors, and the ancestors of both."""
        return self.dag.with_ancestors([*self.anchors, *(name for group in groups for name in group)])

    def normalise(self, marginals: Floats) -> Floats:
        """Each marginal divided by its own sum, so that what is certain is exactly 1."""
        return marginals / np.bincount(self.owners, marginals)[self.owners]

    @cached_property
    def whole(self) -> Problem:
        """All marginals of the whole network. It does not depend on the evidence, so one plan serves all."""
        scopes = tuple(tuple(self.number[member] for member in self.scope(name)) for name in self.number)
        return Problem(scopes, self.sizes, tuple(n for n, size in enumerate(self.sizes) if size > 1))
