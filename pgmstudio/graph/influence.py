"""Where influence can flow, given evidence (the Bayes-ball algorithm). Everything here takes linear time."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from pgmstudio.graph.dag import Dag
from pgmstudio.model.caching import cached_property
from pgmstudio.model.findings import Evidence, is_certain, is_forced
from pgmstudio.model.variables import Variables
from pgmstudio.model.walks import closure

Pattern = Literal["causal", "evidential", "intercausal", "mixed"]


@dataclass(frozen=True)
class Given:
    """A graph and what is known. A `soft` finding, such as a likelihood, acts as an observed child."""

    dag: Dag
    observed: frozenset[str] = frozenset()
    soft: frozenset[str] = frozenset()

    @classmethod
    def of(cls, variables: Variables, evidence: Evidence) -> Given:
        """A finding that leaves one state counts as an observation. An intervention also cuts arrows."""
        certain = {name for name, finding in evidence.items() if is_certain(variables[name], finding)}
        cut = [name for name, finding in evidence.items() if is_forced(finding)]
        return cls(Dag.of(variables).cut(cut), frozenset(certain), frozenset(evidence.keys() - certain))

    @cached_property
    def open_colliders(self) -> set[str]:
        return self.dag.with_ancestors(self.observed | self.soft | self.dag.anchors)

    def passes(self, node: str, is_collider: bool) -> bool:
        return node in self.open_colliders if is_collider else node not in self.observed

    def reached(self, sources: Iterable[str], stop_at: Collection[str] = ()) -> set[str]:
        """The sources and the ends of their active trails, observed ends included; cut short at `stop_at`."""
        from_child: set[str] = set()
        from_parent: set[str] = set()
        self._spread(list(sources), [], from_child, from_parent, stop_at)
        return from_child | from_parent

    def influenced(self, sources: Collection[str]) -> set[str]:
        """The nodes whose belief can move with a finding on the sources."""
        rest = Given(self.dag, self.observed.difference(sources), self.soft.difference(sources))
        return rest.reached(sources) - self.observed - self.dag.hidden - set(sources)

    def separates(self, xs: Iterable[str], ys: Collection[str]) -> bool:
        return self.reached(xs, ys).isdisjoint(ys)

    def table_dependents(self, sources: Iterable[str]) -> dict[str, str]:
        """Each node whose posterior can depend on a source's table, which acts as one more parent; and that source."""
        from_child: set[str] = set()
        from_parent: set[str] = set()
        blamed: dict[str, str] = {}
        for source in sources:
            for node in self._spread([], [source], from_child, from_parent):
                if node not in self.observed:
                    blamed.setdefault(node, source)
        return blamed

    def _spread(
        self, up: list[str], down: list[str], from_child: set[str], from_parent: set[str], stop_at: Collection[str] = ()
    ) -> list[str]:
        """Pass the ball on from nodes that got it from a child (`up`) or a parent. Returns those newly visited."""
        parents, children, observed, soft = (
            self.dag.parents,
            self.dag.children,
            self.observed | self.dag.anchors,
            self.soft,
        )
        visited = []
        while up or down:
            rising = bool(up)
            node, arrived = (up.pop(), from_child) if rising else (down.pop(), from_parent)
            if node in arrived:
                continue
            arrived.add(node)
            visited.append(node)
            if node in stop_at:
                break
            if node not in observed:
                down += children[node]
                if rising or node in soft:
                    up += parents[node]
            elif not rising:
                up += parents[node]
        return visited


def reasoning_patterns(variables: Variables, before: Evidence, after: Evidence) -> dict[str, Pattern]:
    """How a change of evidence reaches each node.

    Causal is along the arrows, evidential against them, intercausal only through an open collider.
    Mixed is both along and against them, whether from two findings or by way of a common cause.
    """
    changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    rest = Given.of(variables, {name: finding for name, finding in after.items() if name not in changed})
    forced = [n for n in changed if all(is_forced(each[n]) for each in (before, after) if n in each)]
    given = Given(rest.dag.cut(forced), rest.observed, rest.soft)
    below, above = (closure(way, changed, given.observed) for way in (given.dag.children, given.dag.parents))
    without_colliders = closure(given.dag.children, above, given.observed)

    def pattern(node: str) -> Pattern:
        if (node in below) != (node in above):
            return "causal" if node in below else "evidential"
        return "mixed" if node in without_colliders or given.dag.anchors else "intercausal"

    return {node: pattern(node) for node in given.dag.in_order(given.influenced(changed))}
