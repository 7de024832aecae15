"""The order of decisions, what each of them knows, and which of that bears on it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from pgmstudio.graph.dag import Dag
from pgmstudio.model.caching import cached_property
from pgmstudio.model.variables import Variables
from pgmstudio.model.walks import closure


def payoffs(variables: Variables) -> list[str]:
    """The utilities that are added up: those that feed no other."""
    utilities = [name for name, variable in variables.items() if variable.role == "utility"]
    parents = {name: variable.parents for name, variable in variables.items()}
    inner = closure(parents, (parent for name in utilities for parent in parents[name]))
    return [name for name in utilities if name not in inner]


class Agenda:
    """A decision comes after those that have a path to it, and forgets nothing that they knew or did."""

    def __init__(self, variables: Variables) -> None:
        self.dag = Dag({name: variable.parents for name, variable in variables.items()})
        names = [name for name, variable in variables.items() if variable.role == "decision"]
        self.earlier = {name: self.dag.with_ancestors(self.dag.parents[name]).intersection(names) for name in names}
        self.order = sorted(names, key=lambda name: len(self.earlier[name]))
        """One that the arrows allow."""

    @cached_property
    def unordered(self) -> list[tuple[str, str]]:
        return [(a, b) for a, b in combinations(self.order, 2) if a not in self.earlier[b]]

    def known(self, decision: str, before: Iterable[str] | None = None) -> set[str]:
        """What it knows if these decisions come before it; by default, those that must."""
        past = set(self.earlier[decision] if before is None else before)
        return past.union(self.dag.parents[decision], *(self.dag.parents[name] for name in past))

    def observed(self, decision: str) -> set[str]:
        """The chance nodes that it knows in any order."""
        return self.known(decision) - self.earlier.keys()

    def latest(self, decisions: Collection[str]) -> list[str]:
        """An order in which these come as late as they can."""
        return sorted(self.order, key=lambda name: name in decisions or not self.earlier[name].isdisjoint(decisions))

    def orders(self) -> Iterator[list[str]]:
        """All that the arrows allow."""
        pending: list[list[str]] = [[]]
        while pending:
            taken = set(start := pending.pop())
            if len(start) == len(self.order):
                yield start
            pending += [[*start, n] for n in reversed(self.order) if n not in taken and self.earlier[n] <= taken]


def bearing(
    dag: Dag,
    scopes: Mapping[str, Sequence[str]],
    present: Collection[str],
    targets: Iterable[str],
    known: Collection[str],
) -> tuple[set[str], set[str]]:
    """The nodes whose factors the targets' distribution needs, given `known`; and which of those it depends on.

    `present` has the ancestors of the targets and of all that is known.
    """
    seen, needed = set(targets), set()
    pending = [name for name in seen if name not in known]
    for name in pending:
        for owner in (name, *dag.children[name]):
            if owner in present and owner not in needed:
                needed.add(owner)
                pending += [other for other in scopes[owner] if other not in seen and other not in known]
                seen.update(scopes[owner])
    return needed, seen.intersection(known)
