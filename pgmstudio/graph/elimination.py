"""Variable elimination without numbers: which factors meet at each step, the fill-in, and the junction tree."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Generic, NamedTuple, TypeVar

Node = TypeVar("Node", int, str)

CROWDED = 40
"""A variable with more neighbours waits its turn unscored: scoring takes the square of their number."""


class Step(NamedTuple):
    variable: str
    factors: list[int]
    """The factors that are multiplied. The initial ones are numbered first, then each step's result."""
    scope: list[str]
    """Of the result."""
    fill: list[tuple[str, str]]


class Clique(NamedTuple):
    nodes: list[str]
    parent: int | None
    separator: list[str]


def _neighbours(scopes: Iterable[Sequence[Node]]) -> dict[Node, set[Node]]:
    neighbours: dict[Node, set[Node]] = defaultdict(set)
    for scope in scopes:
        for variable in scope:
            neighbours[variable].update(scope)
    for variable, others in neighbours.items():
        others.discard(variable)
    return neighbours


class _Graph(Generic[Node]):
    """A variable's fill-in is counted once and then kept up to date, which is several times quicker."""

    def __init__(self, scopes: Iterable[Sequence[Node]], sizes: Mapping[Node, int]) -> None:
        self.neighbours: dict[Node, set[Node]] = _neighbours(scopes)
        self._size: Callable[[Node], int] = sizes.__getitem__
        self._fills: dict[Node, int] = {}
        """Over the pairs of neighbours that are not linked, the sum of the products of their sizes."""

    def score(self, variable: Node) -> tuple[float, int]:
        neighbours, size = self.neighbours, self._size
        others = neighbours[variable]
        if len(others) > CROWDED:
            self._fills.pop(variable, None)
            return math.inf, len(others)
        if variable not in self._fills:
            twice = [size(a) * (sum(map(size, others - neighbours[a])) - size(a)) for a in others]
            self._fills[variable] = sum(twice) // 2
        return self._fills[variable], math.prod(map(size, others))

    def eliminate(self, variable: Node) -> set[Node]:
        """Returns the variables whose scores may have changed."""
        neighbours, size, fills = self.neighbours, self._size, self._fills
        others = neighbours[variable]
        touched = set(others)
        if len(others) > CROWDED:
            fills.clear()
            for a in others:
                neighbours[a] |= others - {a}
        elif fills.get(variable) != 0:
            for a, b in combinations(others, 2):
                if b not in neighbours[a]:
                    touched |= self._link(a, b)
        for a in neighbours.pop(variable):
            neighbours[a].discard(variable)
            if a in fills:
                fills[a] -= size(variable) * sum(map(size, neighbours[a] - others))
        return touched

    def _link(self, a: Node, b: Node) -> set[Node]:
        """Returns their common neighbours."""
        neighbours, size, fills = self.neighbours, self._size, self._fills
        common, weight = neighbours[a] & neighbours[b], size(a) * size(b)
        for each in common:
            if each in fills:
                fills[each] -= weight
        for end, other in (a, b), (b, a):
            if end in fills:
                fills[end] += size(other) * sum(map(size, neighbours[end] - common))
            neighbours[end].add(other)
        return common


def min_fill_order(
    scopes: Iterable[Sequence[Node]], sizes: Mapping[Node, int], keep: Collection[Node] = ()
) -> Iterator[Node]:
    """All variables but `keep`, each the one whose elimination adds the least weighted fill-in."""
    graph = _Graph(scopes, sizes)
    scores = {variable: graph.score(variable) for variable in graph.neighbours.keys() - keep}
    heap = sorted([(value, variable) for variable, value in scores.items()])
    while heap:
        value, variable = heapq.heappop(heap)
        if scores.get(variable) != value:
            continue
        del scores[variable]
        yield variable
        for other in graph.eliminate(variable):
            if other in scores and scores[other] != (value := graph.score(other)):
                scores[other] = value
                heapq.heappush(heap, (value, other))


def steps(scopes: Sequence[Sequence[str]], order: Iterable[str]) -> list[Step]:
    neighbours, live, made = _neighbours(scopes), dict(enumerate(scopes)), []
    holders: dict[str, list[int]] = defaultdict(list)
    for number, scope in live.items():
        for variable in scope:
            holders[variable].append(number)
    for number, variable in enumerate(order, start=len(scopes)):
        used = [factor for factor in holders.pop(variable) if factor in live]
        scope = live[number] = list(dict.fromkeys(v for factor in used for v in live.pop(factor) if v != variable))
        fill = [(a, b) for a, b in combinations(scope, 2) if b not in neighbours[a]]
        for other in scope:
            holders[other].append(number)
            neighbours[other].update(scope)
        made.append(Step(variable, used, scope, fill))
    return made


def junction_tree(eliminated: Sequence[Step]) -> list[Clique]:
    """From the steps that eliminate every variable. Parents come first; each unconnected part has a root."""
    when = {step.variable: position for position, step in enumerate(eliminated)}
    cliques: list[Clique] = []
    home: dict[str, int] = {}
    for variable, _, scope, _ in reversed(eliminated):
        parent = home[min(scope, key=when.__getitem__)] if scope else None
        if parent is not None and len(cliques[parent].nodes) == len(scope):
            cliques[parent].nodes.append(variable)  # it would hold all of its parent
            home[variable] = parent
        else:
            home[variable] = len(cliques)
            cliques.append(Clique([*scope, variable], parent, scope))
    return cliques
