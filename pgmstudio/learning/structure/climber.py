"""A graph that is changed an arrow at a time."""

from collections.abc import Collection

import numpy as np

from pgmstudio.learning.structure.rules import Rules
from pgmstudio.learning.structure.scores import Graph, Move, Parents, Scores
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.progress import Progress

_CACHED_GAINS = 20_000_000


class Climber:
    """A graph, and the gain of every move from it. A move renews only the gains of the nodes that it changes."""

    def __init__(self, scores: Scores, rules: Rules, progress: Progress) -> None:
        self.scores, self.rules, size = scores, rules, len(rules.fixed)
        self.graph: Graph = [frozenset()] * size
        self._toggles = np.full((size, size), -np.inf)  # [child, parent]: the gain of adding or removing it
        self._has_arrow = np.zeros((size, size), dtype=bool)
        self._above = np.eye(size, dtype=bool)  # [node, ancestor], itself included
        self._cache: dict[tuple[int, Parents], Floats] = {}
        self._reversed: dict[tuple[int, int, Parents, Parents], float] = {}
        for node, parents in enumerate(rules.fixed):
            self.make({node: parents})
            progress((node + 1) / size)

    def go_to(self, graph: Graph) -> None:
        self.make({node: parents for node, parents in enumerate(graph) if parents != self.graph[node]})

    def make(self, move: Move) -> None:
        graph, above = self.graph, self._above
        if losers := [node for node, parents in move.items() if graph[node] - parents]:
            for node in losers:
                graph[node] &= move[node]
            stale = np.flatnonzero(above[:, losers].any(axis=1))
            for node in stale[np.argsort(above[stale].sum(axis=1))].tolist():  # parents have fewer ancestors
                above[node] = False
                above[node, node] = True
                for parent in graph[node]:
                    above[node] |= above[parent]
        for node, parents in move.items():
            for parent in parents - graph[node]:
                above[above[:, node]] |= above[parent]
            graph[node] = parents
            self._has_arrow[node] = False
            self._has_arrow[node, list(parents)] = True
            self._toggles[node] = self.toggles(node, parents)

    def best_move(self, least: float, tabu: Collection[tuple[int, int]] = ()) -> tuple[float, Move] | None:
        """Among those that gain more than `least`, make no cycle, and touch no pair in `tabu`."""
        size, graph = len(self.graph), self.graph
        children, parents = np.divmod(np.flatnonzero(self._toggles > least), size)
        toggles = np.where(self._above[parents, children], -np.inf, self._toggles[children, parents])
        heads, tails = np.divmod(np.flatnonzero(self._has_arrow), size)
        gains = np.concatenate([toggles, self._reversals(heads, tails), [-np.inf]])
        children, parents = np.concatenate([children, heads]), np.concatenate([parents, tails])
        while gains[place := int(gains.argmax())] > least:
            gain, gains[place] = float(gains[place]), -np.inf
            child, parent = int(children[place]), int(parents[place])
            if (child, parent) in tabu or (parent, child) in tabu:
                continue
            if place < len(toggles):
                return gain, {child: graph[child] ^ {parent}}
            if not any(self._above[other, parent] for other in graph[child] - {parent}):
                return gain, self._reversal(parent, child)
        return None

    def _reversal(self, parent: int, child: int) -> Move:
        return {child: self.graph[child] - {parent}, parent: self.graph[parent] | {child}}

    def _reversals(self, heads: Indices, tails: Indices) -> Floats:
        gains = self._toggles[tails, heads] + self._toggles[heads, tails]
        if self.scores.sample.gappy:  # the two halves were judged on different rows
            arrows = np.flatnonzero(gains > -np.inf)
            gains[arrows] = list(map(self._reversal_gain, tails[arrows].tolist(), heads[arrows].tolist()))
        return np.asarray(gains.round(4))

    def _reversal_gain(self, parent: int, child: int) -> float:
        if (key := (child, parent, self.graph[child], self.graph[parent])) not in self._reversed:
            self._reversed[key] = self.scores.change(self.graph, self._reversal(parent, child))
        return self._reversed[key]

    def toggles(self, node: int, parents: Parents) -> Floats:
        """For each other node, the gain from adding it to these parents, or from removing it."""
        if (gains := self._cache.get((node, parents))) is None:
            candidates = self.rules.allowed[node] & (len(parents) < self.rules.most_parents)
            candidates[list(parents)] = False
            gains = self.scores.additions(node, parents, candidates)
            for parent in parents - self.rules.fixed[node]:
                gains[parent] = self.scores.change({node: parents}, {node: parents - {parent}})
            if len(self._cache) * len(gains) > _CACHED_GAINS:
                self._cache.clear()
            self._cache[node, parents] = gains
        return gains
