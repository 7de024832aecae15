"""Hill climbing: add, remove or reverse the arrow that gains most, with a tabu list and restarts to get further."""

from collections import deque
from collections.abc import Callable, Mapping

import numpy as np

from pgmstudio.learning.structure.classes import class_move
from pgmstudio.learning.structure.climber import Climber
from pgmstudio.learning.structure.rules import Rules, ancestors
from pgmstudio.learning.structure.scores import Graph, Move, Parents, Scores
from pgmstudio.model.learning import Search
from pgmstudio.model.progress import Progress, part_of
from pgmstudio.model.walks import closure

_LEAST_GAIN = 1e-4
_STEPS_PER_NODE = 50
"""With blanks, each move is judged on its own rows, so gains need not add up and a climb needs a bound."""
_SHAKEN_SHARE = 0.15
_LEAST_SHAKEN = 2
_MOST_SHAKEN_PARENTS = 4


def hill_climb(scores: Scores, rules: Rules, settings: Search, progress: Progress) -> Graph:
    """Without tabu and restarts it is the textbook's greedy search."""
    rounds, size = settings.restarts + 3, len(rules.fixed)
    is_thorough = bool(settings.tabu or settings.restarts)
    climber = Climber(scores, rules, part_of(progress, 0, 1 / rounds))
    _climb(climber, is_thorough, lambda step: progress((1 + 2 * step / (step + size)) / rounds))
    if not is_thorough:
        return climber.graph
    best = _walk(climber, list(climber.graph), settings.tabu)
    random = np.random.default_rng(settings.seed)
    for restart in range(settings.restarts):
        progress((restart + 3) / rounds)
        climber.go_to(_shaken(best, rules, random))
        _climb(climber)
        best = _walk(climber, _merged(scores, best, climber.graph), settings.tabu)
    climber.go_to(best)
    _climb(climber)
    return climber.graph


def _climb(climber: Climber, sees_class: bool = True, on_step: Callable[[int], object] = lambda _: None) -> None:
    visited = {hash(tuple(climber.graph))}
    for step in range(_STEPS_PER_NODE * len(climber.graph)):
        gain, move = climber.best_move(_LEAST_GAIN) or (0.0, {})
        if not (move := (sees_class and class_move(climber, gain + _LEAST_GAIN)) or move):
            return
        climber.make(move)
        if (key := hash(tuple(climber.graph))) in visited:
            return
        visited.add(key)
        on_step(step)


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
    for node in random.permutation(len(graph))[: max(_LEAST_SHAKEN, round(_SHAKEN_SHARE * len(graph)))].tolist():
        inward = [(parent, node) for parent in sorted(graph[node])]
        outward = [(node, child) for child, parents in enumerate(graph) if node in parents]
        way = int(random.integers(3))
        arrows = [(p, c) for p, c in (inward + outward, inward, outward)[way] if rules.allowed[c, p]]
        for parent, child in arrows:
            graph[child] -= {parent}
        for parent, child in arrows if way else ():
            has_room = len(graph[parent]) < min(rules.most_parents, _MOST_SHAKEN_PARENTS)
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
