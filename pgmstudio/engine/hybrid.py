"""Sorting a model's nodes, under some evidence, into those with exact answers and those that must be sampled."""

import math
from collections.abc import Collection, Iterator
from itertools import count

import numpy as np

from pgmstudio.engine.compiled import Compiled
from pgmstudio.engine.gaussian import Cluster, free_parents
from pgmstudio.engine.network import Network, Node
from pgmstudio.engine.rounding import require_sharp
from pgmstudio.graph.dag import components, unnameable
from pgmstudio.model.arrays import Floats, Indices, Values
from pgmstudio.model.domains import combinations
from pgmstudio.model.errors import TooLarge, listed
from pgmstudio.model.laws import ATOM, Numeric
from pgmstudio.model.tabulation import law_of, tabulate


class Hybrid:
    """`known` has the parameters, and the value of each node that is certain."""

    def __init__(self, compiled: Compiled, known: Values, limit: int) -> None:
        self._compiled, self._variables, self._known, self._limit = compiled, compiled.variables, known, limit
        self.sampled: dict[str, str] = {}
        """Each with the reason why it has no exact answer."""
        self.atoms: list[tuple[tuple[str, ...], Floats]] = []
        """For likelihoods that are densities in some cases and probabilities in others: which cases are which."""
        self.clusters: list[Cluster] = []
        """Those with a finding."""
        self._names = map(unnameable, count(1, 2))
        linear: set[str] = set()
        for name in compiled.order:
            self._sort(name, linear)
        self.linear = dict.fromkeys(name for name in compiled.order if name in linear)

    def _sort(self, name: str, linear: set[str]) -> None:
        compiled, variable = self._compiled, self._variables[name]
        parents = compiled.dag.parents[name]
        unknown = [parent for parent in parents if not self._variables[parent].states and parent not in self._known]
        assert variable.distribution is not None
        if inherited := next((self.sampled[parent] for parent in parents if parent in self.sampled), ""):
            self.sampled[name] = inherited
        elif name in compiled.oversized:
            self.sampled[name] = f"the table of {name} would be too large"
        elif not variable.states and linear.issuperset(unknown) and variable.distribution.is_linear_gaussian(unknown):
            linear.update([name] if unknown or name not in self._known else [])
        elif unknown:
            self.sampled[name] = (
                f"{name} depends on {unknown[0]}, which is continuous, and the two are not jointly normal"
            )

    def build(self) -> Network:
        """The discrete nodes that need no sampling, and an anchor for each continuous finding."""
        compiled, variables, known = self._compiled, self._variables, self._known
        nodes = [node for name, each in compiled.nodes.items() if name not in self.sampled for node in each]
        for name in (
            n for n in compiled.order if n not in self.sampled and n not in compiled.nodes and n not in compiled.cut
        ):
            if variables[name].states:
                parents = tuple(parent for parent in variables[name].parents if variables[parent].states)
                nodes.append(Node(name, len(variables[name].states), parents, tabulate(variables, name, known)))
            elif name in known and name not in self.linear:
                sizes, law = self.lone(name)
                nodes.append(self._anchor([name], sizes, *law.log_density(known[name])))
        ancestors = compiled.dag.with_ancestors(name for name in self.linear if name in known)
        for names in self.groups(ancestors):
            self.clusters.append(cluster := Cluster(variables, names, known, self._limit))
            nodes.append(self._anchor(cluster.observed, cluster.parents, cluster.log_likelihood, cluster.atoms))
        return Network(nodes)

    def lone(self, name: str) -> tuple[dict[str, int], Numeric]:
        """The law of a continuous node whose continuous parents are known, for each case of its discrete ones."""
        sizes = free_parents(
            self._variables, [name], self._known, 8 * self._variables[name].domain.length ** 2, self._limit
        )
        law = law_of(self._variables, name, {**self._known, **combinations(sizes)})
        assert isinstance(law, Numeric)
        return sizes, law

    def groups(self, members: Collection[str]) -> Iterator[list[str]]:
        """The linear nodes among these, in sets that nothing unknown and continuous connects."""
        chosen, parents = [name for name in self.linear if name in members], self._compiled.dag.parents
        return components(chosen, lambda name: (parent for parent in parents[name] if parent not in self._known))

    def clusters_for(self, targets: Collection[str], together: bool = False) -> Iterator[Cluster]:
        """Clusters that hold these linear nodes and all that bears on them."""
        ancestors = self._compiled.dag.with_ancestors
        findings = [name for name in self.linear if name in self._known]
        groups = [
            group for group in self.groups(ancestors([*targets, *findings])) if not set(group).isdisjoint(targets)
        ]
        for group in [[name for each in groups for name in each]] if together else groups:
            try:
                yield Cluster(self._variables, group, self._known, self._limit)
            except TooLarge:
                if together or len(inside := [name for name in group if name in targets]) == 1:
                    raise
                for name in inside:  # each alone has fewer discrete parents to go through
                    yield from self.clusters_for([name])

    def _anchor(self, seen: list[str], sizes: dict[str, int], logs: Floats, atoms: Floats | Indices) -> Node:
        cases = math.prod(sizes.values())
        logs, atoms = np.broadcast_to(logs, cases), np.broadcast_to(atoms, cases).astype(np.float64)
        require_sharp(logs, listed(seen))
        is_possible = logs > -np.inf
        extra = np.where(is_possible, atoms - (atoms[is_possible].min() if is_possible.any() else 0), 0.0)
        if extra.any():
            self.atoms.append((tuple(sizes), extra))
        return Node.anchor(next(self._names), sizes, logs + ATOM * extra)
