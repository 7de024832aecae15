"""Minimal sets that d-separate two sets of nodes, smallest first.

They are the minimal separators of the moral graph of the ancestors. Takata's branching lists each once, and
a minimum cut bounds the size of those below a branch, so the best-first search meets them by size.
"""

import heapq
from collections.abc import Collection
from itertools import count

from pgmstudio.graph.dag import Dag
from pgmstudio.graph.lazy import Search
from pgmstudio.model.walks import closure

Nodes = frozenset[str]


class Separators:
    """Every set holds all of `required`, is minimal but for those, and holds nothing `barred` or hidden."""

    def __init__(
        self,
        dag: Dag,
        xs: Collection[str],
        ys: Collection[str],
        required: Collection[str] = (),
        barred: Collection[str] = (),
    ) -> None:
        self._dag, self._xs, self._ys, self._required = dag, frozenset(xs), frozenset(ys), frozenset(required)
        self._barred = dag.hidden.union(barred)
        moral = dag.moral([*xs, *ys, *required])
        self._neighbours = {node: others - self._required - dag.anchors for node, others in moral.items()}

    def nearest(self) -> Nodes | None:
        """The one closest to xs, in linear time; None if there is none."""
        closed = None if self._required & self._barred else self._close(self._xs)
        return None if closed is None else closed[1] | self._required

    def smallest_first(self) -> Search[Nodes]:
        heap: list[tuple[int, int, Nodes, Nodes, Nodes]] = []
        ties = count(0, -1)  # the newest first, which goes deep and so reaches a set soon

        def consider(side: Nodes, separator: Nodes, kept: Nodes) -> None:
            bound = len(kept) if kept == separator else len(kept) + self._smallest_cut(side, kept)
            heapq.heappush(heap, (bound, next(ties), side, separator, kept))

        if not self._required & self._barred and (closed := self._close(self._xs)):
            consider(*closed, frozenset())
        while heap:
            _, _, side, separator, kept = heapq.heappop(heap)
            if kept == separator:
                yield separator | self._required
                continue
            node = min(separator - kept, key=self._dag.rank.__getitem__)
            if (closed := self._close(side | {node})) and kept <= closed[1]:
                consider(*closed, kept)
            consider(side, separator, kept | {node})
            yield None

    def _border(self, nodes: Collection[str]) -> Nodes:
        return frozenset().union(*(self._neighbours[node] for node in nodes)).difference(nodes)

    def _close(self, side: Nodes) -> tuple[Nodes, Nodes] | None:
        """The minimal separator that lies closest round one side, and that side grown up to it."""
        grown, pending = set(side), list(side)
        for node in pending:
            new = (self._neighbours[node] & self._barred) - grown
            grown |= new
            pending += new
        border = self._border(grown)
        if not (self._ys.isdisjoint(grown) and self._ys.isdisjoint(border)):
            return None
        separator = self._border(closure(self._neighbours, self._ys, border))
        return frozenset(closure(self._neighbours, grown, separator)), separator

    def _smallest_cut(self, side: Nodes, removed: Nodes) -> int:
        """How many routes lead from a side to ys that share no node which a separator could hold."""
        flow: dict[tuple[str, bool], dict[tuple[str, bool], int]] = {}  # into a node's entrance (False) or exit
        starts = [(node, False) for node in self._border(side) - removed]
        routes = 0
        while True:
            came_from, queue, end = {state: state for state in starts}, list(starts), None
            for state in queue:
                node, is_exit = state
                if node in self._ys:
                    end = state
                    break
                onward = [origin for origin, amount in flow.get(state, {}).items() if amount]
                if is_exit:
                    onward += [
                        (other, False) for other in self._neighbours[node] if other not in side and other not in removed
                    ]
                elif node in self._barred or not flow.get((node, True), {}).get(state):
                    onward.append((node, True))
                for step in onward:
                    if step not in came_from:
                        came_from[step] = state
                        queue.append(step)
            if end is None:
                return routes
            while (before := came_from[end]) != end:
                if flow.get(before, {}).get(end):
                    flow[before][end] -= 1
                else:
                    flow.setdefault(end, {})[before] = flow.get(end, {}).get(before, 0) + 1
                end = before
            routes += 1
