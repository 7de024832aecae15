"""Variable elimination without numbers: which factors meet at each step, the fill-in, and the junction tree."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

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


def min_fill_order(
    scopes: Iterable[Sequence[Node]], sizes: Mapping[Node, int], keep: Collection[Node] = ()
) -> Iterator[Node]:
    """All variables but `keep`, each the one whose elimination adds the least weighted fill-in."""
    neighbours, size = _neighbours(scopes), sizes.__getitem__

    def score(variable: Node) -> tuple[float, int]:
        others = neighbours[variable]
        if len(others) > CROWDED:
            return math.inf, len(others)
        fill = sum([size(a) * (sum(map(size, others - neighbours[a])) - size(a)) for a in others])
        return fill, math.prod(map(size, others))

    scores = {variable: score(variable) for variable in neighbours.keys() - keep}
    heap = sorted((value, variable) for variable, value in scores.items())
    while heap:
        value, variable = heapq.heappop(heap)
        if scores.get(variable) != value:
            continue
        del scores[variable]
        yield variable
        others = neighbours.pop(variable)
        touched = set(others)
        for a in others:
            neighbours[a].discard(variable)
            added = others - neighbours[a] - {a}
            neighbours[a] |= added
            for b in added if len(others) <= CROWDED else ():
                touched |= neighbours[a] & neighbours[b]
        for other in touched:
            if other in scores and scores[other] != (value := score(other)):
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
