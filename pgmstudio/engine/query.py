"""One question: a model under some evidence, checked and put in the form that every engine takes."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from pgmstudio.engine import exact, jeffrey
from pgmstudio.engine.compiled import Compiled
from pgmstudio.engine.conflicts import explain_impossible, impossible, minimal_conflict
from pgmstudio.engine.hybrid import Hybrid
from pgmstudio.engine.kernel import Outcome
from pgmstudio.engine.memory import budget
from pgmstudio.engine.network import Network, Weights
from pgmstudio.engine.posterior import Waiting
from pgmstudio.graph.influence import Given
from pgmstudio.model.arrays import Floats, Values
from pgmstudio.model.caching import cached_property
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.errors import ImpossibleEvidence, InvalidQuery, NoExactAnswer, PGMError
from pgmstudio.model.findings import (
    FixedProbability,
    Intervention,
    Measured,
    Observed,
    as_evidence,
    as_finding,
    is_forced,
    state_weights,
    with_force,
    without_shading,
)
from pgmstudio.model.laws import ATOM
from pgmstudio.model.repetition import require_plain

Findings = Mapping[str, object]


class Query:
    def __init__(
        self, model: Model, evidence: Findings | None, do: Findings | None, memory: float | str | None
    ) -> None:
        require_model(model)
        require_plain(model, "This question")
        for title, given in (("evidence", evidence), ("do", do)):
            if given is not None and not hasattr(given, "items"):
                raise InvalidQuery(f'The {title} must map names to states, as in {{"John": "yes"}}.')
        self.model, variables = model, model.variables
        self.evidence = without_shading(model.evidence if evidence is None else as_evidence(variables, evidence))
        for name, value in (do or {}).items():
            if evidence is not None and name in self.evidence:
                raise InvalidQuery(f"{name} cannot be in both the evidence and do.")
            if not isinstance(finding := as_finding(variables[name], value), Observed | Intervention | Measured):
                raise InvalidQuery(f"An intervention needs one state or value for {name}.")
            self.evidence[name] = with_force(finding, True)
        self.limit = budget(memory)
        self.weights: Weights = {}
        self.fixed: Weights = {}
        self.measured: dict[str, Floats] = {}
        for name, finding in self.evidence.items():
            if isinstance(finding, Measured):
                self.measured[name] = np.array([finding.value])
            elif isinstance(finding, FixedProbability):
                self.fixed[name] = np.array(finding.weights) / sum(finding.weights)
            else:
                self.weights[name] = np.array(state_weights(variables[name], finding))
        self.compiled = compiled = Compiled.of(
            variables, [name for name, each in self.evidence.items() if is_forced(each)]
        )
        self.waiting = self._waiting() if compiled.missing else Waiting({}, None, {})
        self.hybrid = Hybrid(compiled, self.known, self.limit) if compiled.continuous or compiled.oversized else None
        self.sampled = self.hybrid.sampled if self.hybrid else {}

    @cached_property
    def known(self) -> Values:
        """The parameters, and the value of each node that is certain."""
        states = {name: np.array([state]) for name, state in exact.certain_states(self.weights).items()}
        return {**self.compiled.parameters, **self.measured, **states}

    def _waiting(self) -> Waiting:
        missing, given = self.compiled.missing, Given.of(self.model.variables, self.evidence)
        hidden_causes = given.dag.hidden - given.dag.anchors
        nodes = replace(given, dag=given.dag.without_arrows(hidden_causes)).table_dependents(missing)
        nodes = {
            name: name if name in missing else source for name, source in nodes.items() if name not in given.dag.hidden
        }
        upstream = given.dag.with_ancestors([*self.weights, *self.measured])
        return Waiting(nodes, next((name for name in missing if name in upstream), None), missing)

    def require_numbers(self, names: Collection[str], with_evidence: bool = False) -> None:
        waiting = self.waiting
        if waiting.nodes and (name := next((name for name in names if name in waiting.nodes), None)) is not None:
            if self.hybrid is None:
                self.run(())  # impossible evidence is the better message
            raise waiting.error(f"The posterior of {name}", waiting.nodes[name])
        if with_evidence and waiting.evidence is not None:
            raise waiting.error("P(evidence)", waiting.evidence)

    def require_exact(self, names: Collection[str] = ()) -> None:
        if self.sampled and (
            reason := next((self.sampled[n] for n in (*self.evidence, *names) if n in self.sampled), "")
        ):
            raise NoExactAnswer(f"There is no exact answer, because {reason}.")

    @cached_property
    def network(self) -> Network:
        self.require_exact()
        return self.compiled.network if self.hybrid is None else self.hybrid.build()

    @cached_property
    def fitted(self) -> Weights:
        """The weights, with likelihoods under which the fixed probabilities hold."""
        if not self.fixed:
            return self.weights
        self.run(())
        fixed = {name: wanted for name, wanted in self.fixed.items() if name not in self.waiting.nodes}
        return jeffrey.fit(self.network, self.weights, fixed, self.evidence, self.limit)

    def run(self, targets: Collection[str] | None, weights: Weights | None = None) -> Outcome:
        """Marginals of discrete nodes; by default without the fixed probabilities."""
        return self.possible(
            exact.marginals(self.network, self.weights if weights is None else weights, targets, self.limit)
        )

    def joint(self, names: Collection[str]) -> Floats:
        """The flat posterior over some discrete nodes."""
        return self.possible(exact.joint(self.network, self.fitted, list(names), self.limit)).values

    def possible(self, outcome: Outcome) -> Outcome:
        if outcome.log_total == -math.inf:
            raise (
                self._conflict()
                if self.measured
                else explain_impossible(self.network, self.weights, self.evidence, self.limit)
            )
        return outcome

    def _conflict(self) -> ImpossibleEvidence:
        forced = {name: self.evidence[name] for name in self.compiled.cut}

        def is_impossible(names: list[str]) -> bool:
            try:
                part = Query(self.model, forced | {name: self.evidence[name] for name in names}, None, self.limit)
                return exact.marginals(part.network, part.weights, (), self.limit).log_total == -math.inf
            except PGMError:
                return False

        candidates = [name for name in (*self.weights, *self.measured) if name not in forced]
        return impossible(minimal_conflict(candidates, is_impossible), self.evidence)

    def log_partition(self, log_total: float) -> float:
        """The unnormalised sum under the evidence, from the kernel's total."""
        atoms = (
            (
                exact.joint(self.network, self.weights, scope, self.limit).values @ extra
                for scope, extra in self.hybrid.atoms
            )
            if self.hybrid
            else ()
        )
        return float(log_total + self.network.log_scale - ATOM * round(math.fsum(map(float, atoms))))

    def log_normaliser(self) -> float:
        """What a random field sums to, under interventions but no other findings."""
        if not self.compiled.has_fields:
            return 0
        network = self.compiled.field_network
        forced = {name: self.weights[name] for name in self.compiled.cut if name in network.number}
        return exact.marginals(network, forced, (), self.limit).log_total + network.log_scale
