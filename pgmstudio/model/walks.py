"""What can be reached in a graph that is given as each node's neighbours."""

from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")


def closure(neighbours: Mapping[T, Iterable[T]], nodes: Iterable[T], avoid: Collection[T] = ()) -> set[T]:
    """The nodes and all that can be reached from them without entering `avoid`."""
    found = set(nodes)
    pending = list(found)
    for node in pending:
        for other in neighbours[node]:
            if other not in found and other not in avoid:
                found.add(other)
                pending.append(other)
    return found
