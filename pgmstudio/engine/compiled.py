"""What can be worked out of a model before the evidence is known, but for which nodes are intervened on."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count

import numpy as np

from pgmstudio.engine.network import Network, Node
from pgmstudio.graph.dag import Dag, unnameable
from pgmstudio.model import specs
from pgmstudio.model.arrays import Floats
from pgmstudio.model.caching import cached_property
from pgmstudio.model.core import topological_order
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import MissingNumbers, TooLarge
from pgmstudio.model.tabulation import parameter_values, reason_of, tabulate
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

SMALL_NOISY_MAX = 256
"""Up to so many rows a noisy-MAX is expanded; beyond, it becomes a chain of hidden nodes."""

_RECENT: list[Compiled] = []
_uniform = lru_cache(maxsize=64)(Table.uniform)


class Compiled:
    def __init__(self, source: Variables, cut: frozenset[str]) -> None:
        self.source, self.cut = source, cut
        self.parameters = parameter_values(source)
        self.missing: dict[str, str] = {}
        """The nodes without usable numbers, and why."""
        self.tables: dict[str, Floats] = {}
        """Of the discrete nodes that have no random continuous parent, unless the table would be too large."""
        self.oversized: dict[str, TooLarge] = {}
        for name, variable in source.items():
            if name not in cut and (reason := source.why_no_numbers(name) or self._tabulate(variable)):
                self.missing[name] = reason
        self._replaced = [name for name in (*cut, *self.missing) if not source[name].is_in_field]
        for name in (*cut, *self.missing):
            if (variable := source[name]).is_in_field:
                self.tables[name] = tabulate(source, name)
            elif variable.states:
                self.tables[name] = _uniform(1, len(variable.states)).normalised
        self.continuous = [name for name, v in source.items() if not v.states and name not in self.parameters]
        self.has_fields = any(variable.is_in_field for variable in source.values())

    @classmethod
    def of(cls, variables: Variables, cut: Collection[str] = ()) -> Compiled:
        """Models that differ only in evidence or looks share their variables, and so this."""
        cut = frozenset(cut)
        for compiled in _RECENT[:]:
            if compiled.source is variables and compiled.cut == cut:
                return compiled
        _RECENT[:] = [compiled := cls(variables, cut), *_RECENT[:3]]
        return compiled

    def _tabulate(self, variable: Variable) -> str:
        source, name = self.source, variable.name
        if type(variable.distribution) is Table:
            self.tables[name] = variable.distribution.normalised
            return ""
        if not variable.states or not all(source[p].states or p in self.parameters for p in variable.parents):
            return ""
        if isinstance(variable.distribution, NoisyMax) and source.site(name).row_count > SMALL_NOISY_MAX:
            return ""
        try:
            self.tables[name] = tabulate(source, name)
        except MissingNumbers as error:
            return reason_of(error)
        except TooLarge as error:
            self.oversized[name] = error
        return ""

    @cached_property
    def variables(self) -> Variables:
        """Those that are cut or missing have no parents here, and a plain prior."""
        return self.source.updated({name: _stand_in(self.source[name]) for name in self._replaced})

    @cached_property
    def dag(self) -> Dag:
        parents = {name: variable.parents for name, variable in self.source.items()}
        if self.parameters:
            parents = {name: tuple(p for p in own if p not in self.parameters) for name, own in parents.items()}
        return Dag(parents).cut(self._replaced)

    @cached_property
    def order(self) -> list[str]:
        """Parents first, and no parameters."""
        return [name for name in topological_order(self.variables) if name not in self.parameters]

    @cached_property
    def potentials(self) -> list[tuple[tuple[str, ...], Floats]]:
        """Each scope with the logarithms of its weights. A node's own make up for its uniform prior."""
        if not self.has_fields and not self.source.potentials:
            return []
        own = {
            (n,): v.distribution.rows * len(v.states)
            for n, v in self.source.items()
            if isinstance(v.distribution, Weights)
        }
        tables = own | {scope: weights.rows for scope, weights in self.source.potentials.items()}
        with np.errstate(divide="ignore"):
            return [(scope, np.log(rows).ravel()) for scope, rows in tables.items()]

    @cached_property
    def nodes(self) -> dict[str, list[Node]]:
        """For each node whose factors need no evidence, those factors; under "" the potentials."""
        names, made = map(unnameable, count(0, 2)), {}
        for name, variable in self.source.items():
            size = len(variable.states)
            if name in self.tables:
                table = np.ones((1, size)) if name in self.cut and not variable.is_in_field else self.tables[name]
                made[name] = [Node(name, size, tuple(self.dag.parents[name]), table)]
            elif isinstance(variable.distribution, NoisyMax):
                made[name] = list(chain_nodes(variable, variable.distribution, self.source.site(name), names))
        return made | {"": [Node.anchor(next(names), scope, logs) for scope, logs in self.potentials]}

    @cached_property
    def network(self) -> Network:
        """Of a model that is all discrete and none too large."""
        return Network([node for nodes in self.nodes.values() for node in nodes])

    @cached_property
    def field_network(self) -> Network:
        return Network(
            [node for name, nodes in self.nodes.items() if not name or self.source[name].is_in_field for node in nodes]
        )


def _stand_in(variable: Variable) -> Variable:
    if variable.states:
        return replace(variable, links=(), distribution=_uniform(1, len(variable.states)))
    return replace(variable, links=(), distribution=specs.gaussian().build(Site(variable.name, variable.domain, {})))


def chain_nodes(variable: Variable, distribution: NoisyMax, site: Site, names: Iterator[str]) -> Iterator[Node]:
    before: tuple[str, ...] = ()
    for parent, table in zip(variable.parents, distribution.chain(site), strict=True):
        name = variable.name if parent == variable.parents[-1] else next(names)
        yield Node(name, len(variable.states), (*before, parent), table)
        before = (name,)
