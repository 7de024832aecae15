"""Hill climbing over arrows: add, remove or reverse the one that gains most."""

from collections import deque
from collections.abc import Callable, Collection, Mapping

import numpy as np

from pgmstudio.graph.dag import closure
from pgmstudio.learning.structure.rules import Rules, ancestors
from pgmstudio.learning.structure.scores import Graph, Parents, Scores
from pgmstudio.model.arrays import Floats
from pgmstudio.model.learning import Search

Move = dict[int, Parents]
"""The new parents of one node, or of the two ends of a reversed arrow."""

_LEAST_GAIN = 1e-5
_CACHED_GAINS = 20_000_000
_STEPS_PER_NODE = 50
"""With blanks, each move is judged on its own rows, so gains need not add up and a climb needs a bound."""
import os

_SHAKEN_SHARE = float(os.environ.get("SH", 0.15))
MODE = os.environ.get("MODE", "012")


class Climber:
    """A graph, and the gain of every move from it. A move renews only the gains of the nodes that it changes."""

    def __init__(self, scores: Scores, rules: Rules, progress: Callable[[float], None]) -> None:
        self.scores, self.rules, size = scores, rules, len(rules.fixed)
        self.graph = list(rules.fixed)
        self._toggles = np.full((size, size), -np.inf)  # [child, parent]: the gain of adding or removing it
        self._has_arrow = np.zeros((size, size), dtype=bool)
        self._cache: dict[tuple[int, Parents], Floats] = {}
        self._reversed: dict[tuple[int, int, Parents, Parents], float] = {}
        for node in range(size):
            self._renew(node)
            progress((node + 1) / size)

    def go_to(self, graph: Graph) -> None:
        self.make({node: parents for node, parents in enumerate(graph) if parents != self.graph[node]})

    def make(self, move: Move) -> None:
        for node, parents in move.items():
            self.graph[node] = parents
            self._renew(node)

    def climb(self, on_step: Callable[[int], None] = lambda _: None) -> None:
        visited = {hash(tuple(self.graph))}
        for step in range(_STEPS_PER_NODE * len(self.graph)):
            if (best := self.best_move(_LEAST_GAIN)) is None:
                return
            self.make(best[1])
            if (key := hash(tuple(self.graph))) in visited:
                return
            visited.add(key)
            on_step(step)

    def best_move(self, least: float, tabu: Collection[tuple[int, int]] = ()) -> tuple[float, Move] | None:
        """Among those that gain more than `least`, make no cycle, and touch no pair in `tabu`."""
        size, graph = len(self.graph), self.graph
        heads, tails = np.divmod(np.flatnonzero(self._has_arrow), size)
        reversals = self._reversals(heads.tolist(), tails.tolist(), self._toggles[tails, heads])
        gains = np.concatenate([self._toggles.ravel(), reversals])
        above: dict[int, set[int]] = {}
        while gains[place := int(gains.argmax())] > least:
            gain, gains[place] = float(gains[place]), -np.inf
            arrow = place - size * size
            child, parent = divmod(place, size) if arrow < 0 else (int(heads[arrow]), int(tails[arrow]))
            if (child, parent) in tabu or (parent, child) in tabu:
                continue
            if arrow >= 0:
                if parent not in ancestors(graph, *graph[child] - {parent}):
                    return gain, self._reversal(parent, child)
            elif parent in graph[child]:
                return gain, {child: graph[child] - {parent}}
            elif child not in graph[parent]:
                if parent not in above:
                    above[parent] = ancestors(graph, parent)
                if child not in above[parent]:
                    return gain, {child: graph[child] | {parent}}
        return None

    def _reversal(self, parent: int, child: int) -> Move:
        return {child: self.graph[child] - {parent}, parent: self.graph[parent] | {child}}

    def _reversals(self, heads: list[int], tails: list[int], additions: Floats) -> Floats:
        gains = additions + self._toggles[heads, tails]
        if self.scores.sample.gappy:  # the two halves were judged on different rows
            for arrow in np.flatnonzero(gains > -np.inf).tolist():
                child, parent = heads[arrow], tails[arrow]
                key = (child, parent, self.graph[child], self.graph[parent])
                if key not in self._reversed:
                    self._reversed[key] = self.scores.change(self.graph, self._reversal(parent, child))
                gains[arrow] = self._reversed[key]
        return np.asarray(gains.round(4))

    def _renew(self, node: int) -> None:
        parents, allowed = self.graph[node], self.rules.allowed[node]
        self._has_arrow[node] = False
        self._has_arrow[node, list(parents)] = True
        if (gains := self._cache.get((node, parents))) is None:
            has_room = len(parents) < self.rules.most_parents
            gains = self.scores.additions(node, parents, allowed & ~self._has_arrow[node] & has_room)
            for parent in parents - self.rules.fixed[node]:
                gains[parent] = self.scores.change(self.graph, {node: parents - {parent}})
            if len(self._cache) * len(gains) > _CACHED_GAINS:
                self._cache.clear()
            self._cache[node, parents] = gains
        self._toggles[node] = gains


def hill_climb(scores: Scores, rules: Rules, settings: Search, progress: Callable[[float], None]) -> Graph:
    rounds, size = settings.restarts + 2, len(rules.fixed)
    climber = Climber(scores, rules, lambda share: progress(share / 2 / rounds))
    climber.climb(lambda step: progress((0.5 + 1.5 * step / (step + size)) / rounds))
    best = _walk(climber, list(climber.graph), settings.tabu)
    random = np.random.default_rng(settings.seed)
    for restart in range(settings.restarts):
        progress((restart + 2) / rounds)
        climber.go_to(_shaken(best, rules, random))
        climber.climb()
        best = _walk(climber, _merged(scores, best, climber.graph), settings.tabu)
    if settings.tabu or settings.restarts:
        climber.go_to(best)
        climber.climb()
    return climber.graph


def _walk(climber: Climber, best: Graph, length: int) -> Graph:
    """Tabu search: go on downhill, never undoing the last `length` moves, until as many have found nothing better."""
    tabu: deque[tuple[int, int]] = deque(maxlen=length)
    idle = 0
    for _ in range(_STEPS_PER_NODE * len(best)):
        if idle >= length or (found := climber.best_move(-np.inf, tabu)) is None:
            break
        gain, move = found
        child = next(iter(move))
        tabu.append((child, min(move[child] ^ climber.graph[child])))
        climber.make(move)
        merged = _merged(climber.scores, best, climber.graph) if gain > _LEAST_GAIN else best
        idle, best = idle + 1 if merged == best else 0, merged
    return best


def _shaken(graph: Graph, rules: Rules, random: np.random.Generator) -> Graph:
    """Around some nodes, the arrows are all removed, or all turned inwards or outwards."""
    graph = list(graph)
    for node in random.permutation(len(graph))[: max(2, round(_SHAKEN_SHARE * len(graph)))].tolist():
        inward = [(parent, node) for parent in sorted(graph[node])]
        outward = [(node, child) for child, parents in enumerate(graph) if node in parents]
        way = int(MODE[random.integers(len(MODE))])
        arrows = [(p, c) for p, c in (inward + outward, inward, outward)[way] if rules.allowed[c, p]]
        for parent, child in arrows:
            graph[child] -= {parent}
        for parent, child in arrows if way else ():
            has_room = len(graph[parent]) < min(rules.most_parents, 4)
            if has_room and rules.allowed[parent, child] and parent not in ancestors(graph, child):
                graph[parent] |= {child}
    return graph


def differing_parts(best: Graph, other: Graph) -> list[Move]:
    """The moves that lead from one graph to the other, each of which can be scored by itself."""
    changed = [node for node in range(len(best)) if best[node] != other[node]]
    partners: dict[int, list[int]] = {node: [] for node in changed}
    for node in changed:
        for parent in other[node] - best[node]:
            if node in best[parent]:  # the ends of a reversed arrow can only change together
                partners[node].append(parent)
                partners[parent].append(node)
    parts, left = [], set(changed)
    while left:
        part = {node: other[node] for node in sorted(closure(partners, [min(left)]))}
        left -= part.keys()
        parts.append(part)
    return parts


def _merged(scores: Scores, best: Graph, other: Graph) -> Graph:
    """`best` with each part of `other` that scores higher, so that a loss in one place cannot hide a gain elsewhere."""
    parts = [(scores.change(best, part), part) for part in differing_parts(best, other)]
    merged, gained = best, 0.0
    for gain, part in sorted(parts, key=lambda each: -each[0]):
        if gain >= 0 and (trial := _with(merged, part)):
            merged, gained = trial, gained + gain
    if sum(gain for gain, _ in parts) > gained + _LEAST_GAIN:
        return list(other)
    return merged if gained > _LEAST_GAIN else best


def _with(graph: Graph, move: Mapping[int, Parents]) -> Graph | None:
    """None if that makes a cycle."""
    graph = [move.get(node, parents) for node, parents in enumerate(graph)]
    return None if any(node in ancestors(graph, *graph[node]) for node in move) else graph
