"""The independences that a graph implies, and the graphs that imply the same ones."""

from collections.abc import Collection, Iterator
from graphlib import TopologicalSorter
from itertools import combinations
from typing import NamedTuple

from pgmstudio.graph.dag import Dag
from pgmstudio.graph.lazy import Search
from pgmstudio.graph.separators import Separators
from pgmstudio.model.looks import Arrow


class Independence(NamedTuple):
    x: tuple[str, ...]
    y: tuple[str, ...]
    given: tuple[str, ...]

    def __str__(self) -> str:
        return f"{', '.join(self.x)} ⊥ {', '.join(self.y)}" + (f" | {', '.join(self.given)}" if self.given else "")


def pairwise_independences(
    dag: Dag, unmeasured: Collection[str] = (), per_pair: int | None = None
) -> Search[Independence]:
    """For each two nodes without an arrow between them, the minimal sets that separate them, smallest first."""
    for a, b in combinations(dag.in_order(dag.parents.keys() - unmeasured), 2):
        yield None
        if a in dag.parents[b] or b in dag.parents[a]:
            continue
        listed = 0
        for separator in Separators(dag, [a], [b], barred=unmeasured).smallest_first():
            yield None if separator is None else Independence((a,), (b,), tuple(dag.in_order(separator)))
            listed += separator is not None
            if listed == per_pair:
                break


def local_independences(dag: Dag) -> Iterator[Independence]:
    """Each node is independent of its non-descendants, given its parents. Those with a hidden parent are left out."""
    for node in dag.in_order(dag.parents):
        others = dag.in_order(dag.parents.keys() - dag.with_descendants([node]) - set(dag.parents[node]))
        if dag.anchors.intersection(dag.children[node]):  # in a random field, its blanket takes the parents' place
            blanket = dag.markov_blanket(node)
            if rest := dag.in_order(dag.parents.keys() - blanket - {node}):
                yield Independence((node,), tuple(rest), tuple(dag.in_order(blanket)))
        elif others and dag.hidden.isdisjoint(dag.parents[node]):
            yield Independence((node,), tuple(others), tuple(dag.parents[node]))


def marriages(dag: Dag) -> list[Arrow]:
    """The links that moralising adds: between parents of one child that have no arrow between them."""
    pairs = (
        pair
        for child, parents in dag.parents.items()
        if child not in dag.anchors
        for pair in combinations(dag.in_order(parents), 2)
    )
    return [(a, b) for a, b in dict.fromkeys(pairs) if a not in dag.parents[b] and b not in dag.parents[a]]


def reversible_arrows(dag: Dag) -> list[Arrow]:
    """Those that point the other way in some graph with the same independences (Chickering's labelling)."""
    order = {node: position for position, node in enumerate(TopologicalSorter(dag.parents).static_order())}
    compelled: dict[str, set[str]] = {}
    for child in order:
        parents = set(dag.parents[child])
        compelled[child] = parents
        if parents:
            last = max(parents, key=order.__getitem__)
            if compelled[last] <= parents and parents <= {last, *dag.parents[last]}:
                compelled[child] = compelled[last]
    return [(p, child) for child, parents in dag.parents.items() for p in parents if p not in compelled[child]]
