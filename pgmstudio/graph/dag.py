"""A directed acyclic graph as two dictionaries, the form in which it is quickest to walk."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from pgmstudio.model.caching import cached_property
from pgmstudio.model.variables import Variables
from pgmstudio.model.walks import closure

_RECENT: list[tuple[Variables, Dag]] = []


class Dag:
    """Nobody can name a `hidden` node. It is the parent behind a two-headed arrow; or it is among `anchors`,
    and stands for a potential as a child of its nodes that is always observed."""

    def __init__(
        self, parents: Mapping[str, Sequence[str]], hidden: Collection[str] = (), anchors: Collection[str] = ()
    ) -> None:
        self.parents, self.hidden, self.anchors = parents, frozenset(hidden), frozenset(anchors)

    @classmethod
    def of(cls, variables: Variables) -> Dag:
        """The model's graph, with a hidden parent for each two-headed arrow."""
        for known, dag in _RECENT[:]:
            if known is variables:
                return dag
        constants = set(variables.parameters)  # which carry no influence
        parents = {
            name: tuple(p for p in v.parents if p not in constants) if constants else v.parents
            for name, v in variables.items()
        }
        causes, anchors = (
            {unnameable(2 * n + kind): each for n, each in enumerate(group)}
            for kind, group in enumerate((variables.two_headed, variables.potentials))
        )
        for cause, pair in causes.items():
            parents.update({cause: (), **{name: (*parents[name], cause) for name in pair}})
        _RECENT[:] = [(variables, dag := cls(parents | anchors, [*causes, *anchors], anchors)), *_RECENT[:3]]
        return dag

    @classmethod
    def within_slices(cls, variables: Variables) -> Dag:
        """The arrows without a lag, as they are drawn."""
        if not variables.in_time:
            return cls.of(variables)
        return cls({name: [link.parent for link in v.links if not link.lag] for name, v in variables.items()})

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {name: [] for name in self.parents}
        for name, parents in self.parents.items():
            for parent in parents:
                children[parent].append(name)
        return children

    @cached_property
    def rank(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.parents)}

    def in_order(self, nodes: Iterable[str]) -> list[str]:
        """As the model declares them, without the hidden ones."""
        return sorted(set(nodes) - self.hidden, key=self.rank.__getitem__)

    def cut(self, nodes: Collection[str]) -> Dag:
        """Without the arrows into these nodes."""
        return Dag({**self.parents, **dict.fromkeys(nodes, ())}, self.hidden, self.anchors) if nodes else self

    def without_arrows(self, tails: Collection[str], heads: Collection[str] | None = None) -> Dag:
        """Without the arrows out of `tails`, or only those of them that go into `heads`."""
        touched = {child for tail in tails for child in self.children[tail] if heads is None or child in heads}
        kept = {child: [parent for parent in self.parents[child] if parent not in tails] for child in touched}
        return Dag({**self.parents, **kept}, self.hidden, self.anchors)

    def with_ancestors(self, nodes: Iterable[str]) -> set[str]:
        return closure(self.parents, nodes)

    def with_descendants(self, nodes: Iterable[str]) -> set[str]:
        return closure(self.children, nodes)

    def moral(self, nodes: Iterable[str]) -> dict[str, set[str]]:
        """The moral graph of these nodes and their ancestors: parents married, directions dropped."""
        neighbours: dict[str, set[str]] = {node: set() for node in self.with_ancestors([*nodes, *self.anchors])}
        for node in neighbours:
            for a, b in combinations((*self.parents[node], node), 2):
                neighbours[a].add(b)
                neighbours[b].add(a)
        return neighbours

    def markov_blanket(self, node: str) -> set[str]:
        """Its parents, children and children's parents, and those of whatever a hidden cause ties it to."""
        found, pending = {node}, [node]
        for each in pending:
            families = [(*self.parents[member], member) for member in (each, *self.children[each])]
            new = {other for family in families for other in family} - found
            found |= new
            pending += new & self.hidden - self.anchors
        return found - self.hidden - {node}


def unnameable(number: int) -> str:
    """A name that no node can have, since it is blank."""
    return f"{number:b}".translate({48: " ", 49: "\t"})


def components(nodes: Sequence[str], linked: Callable[[str], Iterable[str]]) -> Iterator[list[str]]:
    """These nodes in the sets that links among them connect, each in their order. A link need only be given once."""
    rank = {node: at for at, node in enumerate(nodes)}
    neighbours: dict[str, list[str]] = {node: [] for node in nodes}
    for node in nodes:
        for other in rank.keys() & linked(node):
            neighbours[node].append(other)
            neighbours[other].append(node)
    seen: set[str] = set()
    for node in (node for node in nodes if node not in seen):
        seen |= (group := closure(neighbours, [node]))
        yield sorted(group, key=rank.__getitem__)
