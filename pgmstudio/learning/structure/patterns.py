"""Graphs in which some links have no direction yet: equivalence classes, and what PC finds."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from pgmstudio.learning.structure.rules import ancestors
from pgmstudio.learning.structure.scores import Graph

Arrow = tuple[int, int]


class Pattern:
    def __init__(self, size: int, links: Iterable[Arrow]) -> None:
        self.parents: list[set[int]] = [set() for _ in range(size)]
        self.undirected: list[set[int]] = [set() for _ in range(size)]
        for a, b in links:
            self.undirected[a].add(b)
            self.undirected[b].add(a)
        self.adjacent = [set(each) for each in self.undirected]
        self.near = [set(each) for each in self.undirected]
        """The adjacent nodes, and those from whose lack of a link nothing may be concluded."""

    @classmethod
    def of(cls, graph: Graph, is_known: Callable[[int, int], bool] = lambda *_: False) -> "Pattern":
        """Directed are the arrows shared by all graphs with the same independences and the known arrows."""
        arrows = arrows_of(graph)
        pattern = cls(len(graph), arrows)
        for parent, child in arrows:
            if is_known(parent, child) or graph[child] - pattern.adjacent[parent] - {parent}:
                pattern.direct(parent, child)
        pattern.propagate()
        return pattern

    def can_direct(self, parent: int, child: int) -> bool:
        is_open = parent in self.undirected[child]
        return parent in self.parents[child] or (is_open and child not in ancestors(self.parents, parent))

    def direct(self, parent: int, child: int) -> None:
        self.undirected[parent].discard(child)
        self.undirected[child].discard(parent)
        self.parents[child].add(parent)

    def collide(self, a: int, b: int, middle: int) -> bool:
        """Directs both links into the middle node, or else neither."""
        if is_possible := self.can_direct(a, middle) and self.can_direct(b, middle):
            self.direct(a, middle)
            self.direct(b, middle)
        return is_possible

    def unlink(self, a: int, b: int) -> None:
        for sets in (self.undirected, self.adjacent, self.near):
            sets[a].discard(b)
            sets[b].discard(a)

    def doubt(self, a: int, b: int) -> None:
        """No rule directs a link between these two, or relies on there being none."""
        for one, other in ((a, b), (b, a)):
            self.undirected[one].discard(other)
            self.near[one].add(other)

    def propagate(self) -> None:
        """Meek's four rules, in rounds. A link that they would direct both ways is left: tests have conflicted."""
        while True:
            implied = {(a, b) for a, others in enumerate(self.undirected) for b in others if self._is_implied(a, b)}
            is_changed = False
            for a, b in sorted(implied):
                if (b, a) not in implied and self.can_direct(a, b):
                    self.direct(a, b)
                    is_changed = True
            if not is_changed:
                return

    def _is_implied(self, a: int, b: int) -> bool:
        parents, adjacent, near = self.parents, self.adjacent, self.near
        if parents[a] - near[b] or any(a in parents[c] for c in parents[b]):
            return True
        if any(d not in near[c] for c, d in combinations(parents[b] & self.undirected[a], 2)):
            return True
        return any((parents[c] & adjacent[a]) - near[b] for c in parents[b] & adjacent[a])

    def extension(self) -> Graph:
        """Every link directed, with no cycle and, if that can be, no new collider (Dor and Tarsi)."""
        graph, left = [frozenset(each) for each in self.parents], set(range(len(self.parents)))
        children = [0] * len(graph)
        for parent, _ in arrows_of(graph):
            children[parent] += 1

        def new_colliders(node: int) -> int:
            others = self.adjacent[node] & left
            return sum(len(others - self.adjacent[each]) - 1 for each in self.undirected[node] & left)

        while left:
            sinks = sorted((node for node in left if not children[node]), reverse=True)
            node = next((sink for sink in sinks if not new_colliders(sink)), None)
            node = min(sinks, key=new_colliders) if node is None else node
            left.remove(node)
            graph[node] |= self.undirected[node] & left
            for parent in self.parents[node]:
                children[parent] -= 1
        return graph


def arrows_of(graph: Sequence[Iterable[int]]) -> list[Arrow]:
    return [(parent, child) for child, parents in enumerate(graph) for parent in sorted(parents)]
