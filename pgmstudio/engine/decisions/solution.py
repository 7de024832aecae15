"""The best policies of an influence diagram, and what follows from them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np

from pgmstudio.engine import exact
from pgmstudio.engine.decisions.diagram import Diagram, plain
from pgmstudio.engine.decisions.order import require_order
from pgmstudio.engine.decisions.outcome import Outcome, certain_outcome, noisy_outcome
from pgmstudio.engine.decisions.policy import Policy
from pgmstudio.engine.memory import budget
from pgmstudio.engine.network import Network, Node
from pgmstudio.engine.query import Findings
from pgmstudio.model.arrays import Floats
from pgmstudio.model.caching import cached_property
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import TooLarge, UnknownName, listed
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.progress import Progress
from pgmstudio.model.variable import Link

T = TypeVar("T")


def solve(
    model: Model,
    evidence: Findings | None = None,
    *,
    steps: int | None = None,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> Solution:
    """The policies with the highest expected utility, exactly. Each decision remembers all that earlier ones knew.

    `evidence` is as for `infer`. A finding on a decision chooses that option; any other is known at every decision.
    """
    diagram = Diagram(*plain(model, evidence, steps), budget(memory))
    require_order(diagram)
    return Solution(diagram, diagram.induce(diagram.layout.agenda.order, progress))


class _ByDecision(Mapping[str, T]):
    """Each value is worked out when it is first asked for."""

    def __init__(self, names: Sequence[str], find: Callable[[str], T]) -> None:
        self._names, self._find = names, find
        self._found: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        if name not in self._names:
            raise UnknownName(f"“{name}” is not an open decision. Those are: {listed(self._names) or 'none'}.")
        if name not in self._found:
            self._found[name] = self._find(name)
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))


class Solution:
    def __init__(self, diagram: Diagram, tables: list[Floats]) -> None:
        self.diagram, self._tables = diagram, tables
        self.expected_utility = float(tables[-1])
        self.order = tuple(diagram.layout.open)
        """The decisions that were open, first to last."""

    @cached_property
    def policies(self) -> Mapping[str, Policy]:
        return _ByDecision(self.order, self._policy)

    @cached_property
    def options(self) -> Mapping[str, dict[str, float]]:
        """The expected utility if an option is taken whatever is seen, and the other decisions make the best of it."""
        return _ByDecision(self.order, self._options)

    def _policy(self, name: str) -> Policy:
        layout, at = self.diagram.layout, self.order[::-1].index(name)
        parents = layout.programs(layout.agenda.order)[at].stage.parents
        situations = {parent: layout.variables[parent].states for parent in parents}
        return Policy(name, layout.variables[name].states, situations, self._tables[at], self._joint)

    def _options(self, name: str) -> dict[str, float]:
        layout, done = self.diagram.layout, self._tables[: self.order[::-1].index(name) + 1]
        return {
            option: float(self.diagram.induce(layout.agenda.order, None, done, at)[-1])
            for at, option in enumerate(layout.variables[name].states)
        }

    @cached_property
    def model(self) -> Model:
        """A plain network in which each open decision has its policy as a table. It holds the evidence."""
        model = self.diagram.model
        settled = (
            replace(
                model.variables[name],
                role="random",
                links=tuple(map(Link, policy.parents)),
                distribution=Table(policy.table),
            )
            for name, policy in self.policies.items()
        )
        return replace(model.with_variables(*settled), evidence=FrozenMap(self.diagram.evidence))

    @cached_property
    def outcome(self) -> Outcome:
        """The distribution of the total utility. Where that cannot be exact it is sampled, and says so."""
        diagram = self.diagram
        if diagram.layout.is_certain:
            with suppress(TooLarge):
                return certain_outcome(self._nodes, diagram.weights, diagram.layout.terms, diagram.limit)
        return noisy_outcome(self.model, diagram.layout.payoffs, diagram.limit)

    @cached_property
    def notes(self) -> list[str]:
        """What was assumed beyond the arrows."""
        layout, notes = self.diagram.layout, []
        findings = [name for name in self.diagram.evidence if name not in layout.forced]
        unseen = {name: [d for d in self.order if name not in layout.agenda.known(d)] for name in findings}
        notes += [
            f"The finding on {name} counts as known at {listed(decisions)}, although no arrow says so."
            for name, decisions in unseen.items()
            if decisions
        ]
        if any(a in self.order and b in self.order for a, b in layout.agenda.unordered):
            notes.append(
                "The arrows allow several orders, all equally good. "
                f"The policies are for this one: {', then '.join(self.order)}."
            )
        return notes

    @cached_property
    def _nodes(self) -> list[Node]:
        network, nodes = self.diagram.layout.network, []
        for (name, parents), size, factor in zip(
            network.dag.parents.items(), network.sizes, network.factors, strict=True
        ):
            if name in self.order:
                parents, factor = self.policies[name].parents, self.policies[name].table
            nodes.append(Node(name, size, tuple(parents), factor, 0.0 if name in network.anchors else None))
        return nodes

    @cached_property
    def _network(self) -> Network:
        return Network(self._nodes)

    def _joint(self, names: tuple[str, ...]) -> Floats:
        return (
            exact.joint(self._network, self.diagram.weights, names, self.diagram.limit).values if names else np.ones(1)
        )

    def __repr__(self) -> str:
        return "\n\n".join([f"Expected utility: {self.expected_utility:.6g}", *map(repr, self.policies.values())])
