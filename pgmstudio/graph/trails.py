"""The trails between two sets of nodes, shortest first and one at a time, and what happens along each."""

import heapq
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Literal, NamedTuple

from pgmstudio.graph.dag import Dag
from pgmstudio.graph.influence import Given
from pgmstudio.model.looks import Arrow, TwoHeaded, Undirected

Kind = Literal["chain", "fork", "collider", "go-between"]
"""A go-between has an undirected link on the trail."""
Path = tuple[str, ...]
Passes = Callable[[str, bool], bool]
"""Whether a trail may go through a node, given whether it is a collider there."""


class Passage(NamedTuple):
    """A trail's way through one node."""

    node: str
    kind: Kind
    is_open: bool
    reason: str

    def __str__(self) -> str:
        return f"{self.node} is a {self.kind} {self.reason}."


@dataclass(frozen=True)
class Trail:
    nodes: Path
    signs: tuple[str, ...]
    """Between each two nodes: →, ←, ↔ or —."""
    passages: tuple[Passage, ...]

    @property
    def is_active(self) -> bool:
        return all(passage.is_open for passage in self.passages)

    @property
    def is_causal(self) -> bool:
        return set(self.signs) == {"→"}

    @property
    def arrows(self) -> list[Arrow]:
        steps = zip(pairwise(self.nodes), self.signs, strict=True)
        return [{"→": (a, b), "←": (b, a), "↔": TwoHeaded(a, b), "—": Undirected(a, b)}[sign] for (a, b), sign in steps]

    def explanation(self) -> list[str]:
        return list(map(str, self.passages)) or ["The two are joined directly, so nothing can block this trail."]

    def __str__(self) -> str:
        return self.nodes[0] + "".join(f" {sign} {node}" for sign, node in zip(self.signs, self.nodes[1:], strict=True))


def active_trails(given: Given, xs: Collection[str], ys: Collection[str], verb: str = "observed") -> Iterator[Trail]:
    return (describe(given, path, verb) for path in paths(given.dag, xs, ys, given.passes))


def all_trails(given: Given, xs: Collection[str], ys: Collection[str]) -> Iterator[Trail]:
    """The shortest active trail leads, if there is one, since it is the reason for the verdict."""
    leader = next(active_trails(given, xs, ys), None)
    if leader is not None:
        yield leader
    for path in paths(given.dag, xs, ys, lambda *_: True):
        if (trail := describe(given, path)) != leader:
            yield trail


def paths(dag: Dag, xs: Collection[str], ys: Collection[str], passes: Passes, forwards: bool = False) -> Iterator[Path]:
    """Paths that meet xs and ys only at their ends; with `forwards`, only along the arrows.

    Each costs a few breadth-first searches, however many there are: what remains after a path is found
    is split by where it first leaves that path (Lawler's method).
    """
    heap: list[tuple[int, int, Path, int, frozenset[str]]] = []
    ties = count()

    def consider(prefix: Path, barred: frozenset[str]) -> None:
        if path := _shortest(dag, prefix, barred, xs, ys, passes, forwards):
            heapq.heappush(heap, (len(set(path) - dag.hidden), next(ties), path, len(prefix), barred))

    for x in dag.in_order(xs):
        consider((x,), frozenset())
    while heap:
        _, _, path, fixed, barred = heapq.heappop(heap)
        yield path
        for length in range(fixed, len(path)):
            consider(path[:length], (barred if length == fixed else frozenset()) | {path[length]})


def _shortest(
    dag: Dag,
    prefix: Path,
    barred: frozenset[str],
    xs: Collection[str],
    ys: Collection[str],
    passes: Passes,
    forwards: bool,
) -> Path:
    """The shortest way on from a prefix, not by a barred next node. It repeats no node, being the shortest."""
    avoid = {*prefix, *xs}
    start = prefix[-1], len(prefix) > 1 and prefix[-2] in dag.parents[prefix[-1]]
    came_from, queue = {start: start}, [start]
    for state in queue:
        node, by_head = state
        if node in ys:
            tail = []
            while state != start:
                tail.append(state[0])
                state = came_from[state]
            return prefix + tuple(reversed(tail))
        is_end = state == start and len(prefix) == 1
        onward = [(child, True) for child in dag.children[node]] if is_end or passes(node, False) else []
        if not forwards and (is_end or passes(node, by_head)):
            onward += [(parent, False) for parent in dag.parents[node]]
        for step in onward:
            if step not in came_from and step[0] not in avoid and not (state == start and step[0] in barred):
                came_from[step] = state
                queue.append(step)
    return ()


def describe(given: Given, path: Path, verb: str = "observed") -> Trail:
    """`verb` is the word for conditioning, such as "adjusted for"."""
    dag, signs = given.dag, []
    for a, b in pairwise(path):
        if b not in dag.hidden:
            signs.append("—" if a in dag.anchors else "↔" if a in dag.hidden else "→" if a in dag.parents[b] else "←")
    nodes = tuple(node for node in path if node not in dag.hidden)
    passages = (
        _passage(given, node, _kind(*pair), verb) for node, pair in zip(nodes[1:-1], pairwise(signs), strict=True)
    )
    return Trail(nodes, tuple(signs), tuple(passages))


def _kind(before: str, after: str) -> Kind:
    by_heads: tuple[Kind, ...] = ("fork", "chain", "collider")
    return "go-between" if "—" in (before, after) else by_heads[(before != "←") + (after != "→")]


def _passage(given: Given, node: str, kind: Kind, verb: str) -> Passage:
    if kind != "collider":
        if node in given.observed:
            return Passage(node, kind, False, f"and is {verb}, which blocks the trail")
        if node in given.soft:
            return Passage(node, kind, True, "and its finding leaves it uncertain, so influence passes")
        return Passage(node, kind, True, f"and is not {verb}, so influence passes")
    cause = opener(given, node)
    if cause is None:
        return Passage(node, "collider", False, f"and neither it nor a descendant is {verb}, which blocks the trail")
    subject = "and" if cause == node else f"and its descendant {cause}"
    state = f"is {verb}" if cause in given.observed else "has a finding that acts as an observed child"
    return Passage(node, "collider", True, f"{subject} {state}, which opens it")


def opener(given: Given, collider: str) -> str | None:
    """The nearest node at or below a collider that has a finding."""
    queue, seen = [collider], {collider}
    for node in queue:
        if node in given.observed or node in given.soft:
            return node
        below = [child for child in given.dag.children[node] if child in given.open_colliders and child not in seen]
        seen.update(below)
        queue += below
    return None
