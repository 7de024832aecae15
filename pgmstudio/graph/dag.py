"""A directed acyclic graph as two dictionaries, the form in which it is quickest to walk."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from pgmstudio.model.variable import Variables


class Dag:
    def __init__(self, parents: Mapping[str, Sequence[str]]) -> None:
        self.parents = parents

    @classmethod
    def of(cls, variables: Variables, cut: Collection[str] = ()) -> Dag:
        """The model's graph, less the arrows into `cut`."""
        return cls({name: () if name in cut else variable.parents for name, variable in variables.items()})

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {name: [] for name in self.parents}
        for name, parents in self.parents.items():
            for parent in parents:
                children[parent].append(name)
        return children

    def with_ancestors(self, nodes: Iterable[str]) -> set[str]:
        return closure(self.parents, nodes)

    def with_descendants(self, nodes: Iterable[str]) -> set[str]:
        return closure(self.children, nodes)


def closure(neighbours: Mapping[str, Iterable[str]], nodes: Iterable[str]) -> set[str]:
    """The nodes and all that can be reached from them."""
    found = set(nodes)
    pending = list(found)
    for node in pending:
        for other in neighbours[node]:
            if other not in found:
                found.add(other)
                pending.append(other)
    return found
