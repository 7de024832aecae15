"""What the user knows beforehand: the arrows that stay, and those that a search may add."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pgmstudio.learning.structure.sample import Sample
from pgmstudio.learning.structure.scores import Graph
from pgmstudio.model.arrays import Flags
from pgmstudio.model.core import Model, parents_first
from pgmstudio.model.errors import CycleError, InvalidQuery, counted, listed
from pgmstudio.model.learning import Search
from pgmstudio.model.walks import closure

CLASSIFIERS = ("naive-bayes", "tan")


class Rules:
    """`fixed` has the required arrows, those into a locked node, those of a node without data, and a class's."""

    def __init__(self, model: Model, sample: Sample, settings: Search) -> None:
        self.learning, self.names = model.learning, sample.names
        self.number = {name: node for node, name in enumerate(self.names)}
        self.most_parents = len(self.names) if settings.max_parents is None else settings.max_parents
        learning = self.learning
        ends = [name for pair in (*learning.required, *learning.forbidden) for name in pair]
        model.variables.checked([*ends, *learning.roots, *learning.leaves, *learning.locked, *learning.tiers])
        self.is_measured = np.isin(np.arange(len(self.names)), list(sample.columns))
        self.is_discrete = np.array(sample.sizes) > 0
        self.is_open = self.is_measured & ~self._flags(learning.locked)
        self._is_root, self._is_leaf = self._flags(learning.roots), self._flags(learning.leaves)
        self._tiers = np.array([learning.tiers.get(name, np.nan) for name in self.names])
        self._forbidden: dict[int, list[int]] = {}
        for parent, child in learning.forbidden:
            self._forbidden.setdefault(self.number[child], []).append(self.number[parent])
        self.fixed: Graph = [
            frozenset(p for p in self.parents_in(model, node) if not (self.is_open[node] and self.is_measured[p]))
            for node in range(len(self.names))
        ]
        for node, parents in enumerate(self.fixed):
            for each in parents:
                why = f"{self.names[node]} is locked" if self.is_measured[[each, node]].all() else "one end has no data"
                self._require_permitted(each, node, f"must stay, since {why}")
        for parent, child in learning.required:
            self._add_required(self.number[parent], self.number[child])
        self._require_room()
        if settings.method in CLASSIFIERS:
            self._add_class(model, settings.target)
        self._require_acyclic()

    def parents_in(self, model: Model, node: int) -> frozenset[int]:
        return frozenset(self.number[parent] for parent in model.variables[self.names[node]].parents)

    def permitted(self, child: int) -> Flags:
        """The parents that the user's constraints leave open."""
        permitted = self.is_measured & ~self._is_leaf & ~(self._tiers > self._tiers[child])
        permitted[[child, *self._forbidden.get(child, ())]] = False
        return np.asarray(permitted & (self.is_open[child] and not self._is_root[child]))

    @cached_property
    def known(self) -> Flags:
        """[child, parent]: whether the arrow agrees with what the user knows."""
        known = np.array([self.permitted(child) for child in range(len(self.names))])
        for child, parents in enumerate(self.fixed):
            known[child, list(parents)], known[list(parents), child] = True, False
        return known

    @cached_property
    def allowed(self) -> Flags:
        """[child, parent]: whether a search may add or remove the arrow."""
        allowed = self.known & (self.is_discrete | ~self.is_discrete[:, None])
        for child, parents in enumerate(self.fixed):
            allowed[child, list(parents)] = False
        return np.asarray(allowed)

    def _flags(self, names: Sequence[str]) -> Flags:
        return np.isin(np.arange(len(self.names)), [self.number[name] for name in names])

    def _objection(self, parent: int, child: int) -> str:
        return self.learning.ban(self.names[parent], self.names[child])

    def _require_permitted(self, parent: int, child: int, demand: str, objection: str = "") -> None:
        if objection := self._objection(parent, child) or objection:
            raise InvalidQuery(f"The arrow {self.names[parent]} → {self.names[child]} {demand}, but {objection}.")

    def _add_required(self, parent: int, child: int) -> None:
        if parent in self.fixed[child]:
            return
        objection = ""
        if self.names[child] in self.learning.locked:
            objection = f"{self.names[child]} is locked"
        elif self.is_discrete[child] and not self.is_discrete[parent]:
            objection = f"a continuous node cannot be learnt as the parent of a discrete one. Bin {self.names[parent]}"
        self._require_permitted(parent, child, "is required", objection)
        self.fixed[child] |= {parent}

    def _require_room(self) -> None:
        for node, parents in enumerate(self.fixed):
            if self.is_open[node] and len(parents) > self.most_parents:
                names = listed([self.names[parent] for parent in sorted(parents)])
                limit = counted(self.most_parents, "parent")
                raise InvalidQuery(f"{self.names[node]} must have arrows from {names}, but may have only {limit}.")

    def _add_class(self, model: Model, name: str) -> None:
        """An arrow to each feature that the constraints allow to have one."""
        if not name:
            raise InvalidQuery("Naive Bayes and TAN need a class. Name its column as the target.")
        target = self.number[model.variables[name].name]
        if not self.is_measured[target]:
            raise InvalidQuery(f"The class {name} has no values in the data.")
        if not self.is_discrete[target]:
            raise InvalidQuery(f"The class {name} is continuous. Bin it, or read its numbers as states.")
        if self._is_leaf[target] or not self.most_parents:
            objection = f"arrows out of {name} are forbidden" if self.most_parents else "no node may have a parent"
            raise InvalidQuery(f"The class {name} needs arrows to the features, but {objection}.")
        above = ancestors(self.fixed, target)
        for node in np.flatnonzero(self.is_open).tolist():
            if node not in above and not self._objection(target, node) and len(self.fixed[node]) < self.most_parents:
                self.fixed[node] |= {target}
        self._is_root[target] = True

    def _require_acyclic(self) -> None:
        try:
            parents_first({self.names[n]: [self.names[p] for p in sorted(own)] for n, own in enumerate(self.fixed)})
        except CycleError as error:
            cycle = " → ".join([*error.nodes, error.nodes[0]])
            raise CycleError(f"The arrows that are required or must stay form a cycle: {cycle}.", error.nodes) from None


def ancestors(graph: Sequence[frozenset[int] | set[int]], *nodes: int) -> set[int]:
    """With the nodes themselves."""
    return closure(graph, nodes)  # type: ignore[arg-type]
