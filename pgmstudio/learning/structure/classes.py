"""Moves from any graph that is equivalent to the present one, as in Chickering's greedy equivalence search.

Plain climbing directs its first arrows by chance, and later covers the mistakes with arrows that are not there.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from pgmstudio.graph.dag import Dag
from pgmstudio.graph.independences import reversible_arrows
from pgmstudio.learning.structure.climber import Climber
from pgmstudio.learning.structure.rules import ancestors
from pgmstudio.learning.structure.scores import Graph, Move, Parents

Loose = dict[int, set[int]]
"""The links whose direction differs within the equivalence class."""

_MOST_TURNED_INWARDS = 3
_MOST_OPTIONS_PER_NODE = 64


def class_move(climber: Climber, least: float) -> Move | None:
    """The best arrow to add or remove after turning loose links round, if it gains more than `least`."""
    graph, allowed = climber.graph, climber.rules.allowed
    loose = _loose_links(graph)
    options = [
        (node, inward, parents)
        for node, others in loose.items()
        for inward in islice(_cliques(loose, others, _MOST_TURNED_INWARDS), _MOST_OPTIONS_PER_NODE)
        if (parents := graph[node] - others | inward) != graph[node]
        and all(allowed[node, each] for each in inward - graph[node])
    ]
    if not options:
        return None

    @cache
    def turned(option: int) -> tuple[Move, Graph] | None:
        move = _turned(graph, loose, *options[option][:2])
        if all(allowed[c, p] and allowed[p, c] for c, new in move.items() for p in new - graph[c]):
            return move, [move.get(node, own) for node, own in enumerate(graph)]
        return None

    gains = np.array([climber.toggles(node, parents) for node, _, parents in options])
    promising = np.argwhere(gains > least)
    for option, other in promising[np.argsort(-gains[gains > least], kind="stable")].tolist():
        node, _, parents = options[option]
        is_removal = other in parents
        if not is_removal and (other in loose[node] or node in graph[other]):
            continue
        if (found := turned(option)) and (is_removal or node not in ancestors(found[1], other)):
            return {**found[0], node: parents ^ {other}}
    return None


def _loose_links(graph: Graph) -> Loose:
    numbered: Any = dict(enumerate(graph))  # the labelling does not mind what nodes are called
    arrows: Any = reversible_arrows(Dag(numbered))
    loose: Loose = {}
    for parent, child in arrows:
        loose.setdefault(parent, set()).add(child)
        loose.setdefault(child, set()).add(parent)
    return loose


def _cliques(loose: Loose, nodes: set[int], most: int) -> Iterator[Parents]:
    yield frozenset()
    for node in sorted(nodes) if most else ():
        for rest in _cliques(loose, {each for each in nodes & loose[node] if each > node}, most - 1):
            yield rest | {node}


def _turned(graph: Graph, loose: Loose, node: int, inward: Parents) -> Move:
    """To an equivalent graph in which just these loose links enter the node, by maximum cardinality search."""
    first, move = [node, *sorted(inward)], {}
    done: set[int] = set()
    neighbours_done: dict[int, int] = {}
    while first or neighbours_done:
        each = first.pop() if first else max(neighbours_done, key=neighbours_done.__getitem__)
        neighbours_done.pop(each, None)
        done.add(each)
        if (parents := graph[each] - loose[each] | (loose[each] & done)) != graph[each]:
            move[each] = parents
        for other in sorted(loose[each] - done):
            neighbours_done[other] = neighbours_done.get(other, 0) + 1
    return move
