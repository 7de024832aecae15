"""Posteriors, joint distributions and P(evidence) of a model."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from pgmstudio.engine import exact, jeffrey
from pgmstudio.engine.conflicts import explain_impossible
from pgmstudio.engine.factor import Factor, require_factor
from pgmstudio.engine.kernel import Outcome
from pgmstudio.engine.memory import budget
from pgmstudio.engine.network import Network, Weights
from pgmstudio.engine.posterior import Posterior, Waiting, missing_numbers
from pgmstudio.graph.influence import Given
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.findings import FixedProbability, Intervention, as_evidence, as_finding, state_weights

Findings = Mapping[str, object]


def infer(
    model: Model,
    evidence: Findings | None = None,
    *,
    targets: Iterable[str] | None = None,
    do: Mapping[str, object] | None = None,
    method: str = "auto",
    memory: float | str | None = None,
) -> Posterior:
    """The posterior of every variable, or of `targets`.

    `evidence` maps names to states or findings. Left out, it is the project's saved evidence; `{}` is none.
    `do` maps names to the states that they are forced into. `memory` is the budget, in bytes or as "2 GB".
    Raises ImpossibleEvidence, MissingNumbers or TooLarge.
    """
    if method not in ("auto", "exact"):
        raise InvalidQuery(f"There is no method “{method}”. The methods are auto and exact.")
    query = _Query(model, evidence, do, memory)
    names = None if targets is None else model.variables.checked(targets)
    query.require_numbers(model.variables if names is None else names)
    return query.posterior(names)


def infer_available(model: Model, evidence: Findings | None = None, memory: int | None = None) -> Posterior:
    """The posteriors that depend on no draft or absent distribution; the others are in `waiting`."""
    query = _Query(model, evidence, None, memory)
    waiting = query.waiting.nodes
    return query.posterior([name for name in model.variables if name not in waiting] if waiting else None)


def joint(
    model: Model,
    variables: Iterable[str],
    evidence: Findings | None = None,
    *,
    do: Mapping[str, object] | None = None,
    memory: float | str | None = None,
) -> Factor:
    """The joint posterior of some variables. The other arguments are as for `infer`."""
    query = _Query(model, evidence, do, memory)
    states = {name: model.variables[name].states for name in model.variables.checked(variables)}
    require_factor(states)
    query.require_numbers(states)
    weights = query.fitted()[1] if query.fixed else query.weights
    return Factor(states, query.possible(exact.joint(query.network, weights, list(states), query.limit)).values)


def evidence_weights(model: Model, evidence: Findings) -> Weights:
    """Each finding as a likelihood, fixed probabilities included."""
    query = _Query(model, evidence, None, None)
    return query.fitted()[1] if query.fixed else query.weights


class _Query:
    def __init__(
        self, model: Model, evidence: Findings | None, do: Mapping[str, object] | None, memory: float | str | None
    ) -> None:
        require_model(model)
        for title, given in (("evidence", evidence), ("do", do)):
            if given is not None and not hasattr(given, "items"):
                raise InvalidQuery(f'The {title} must map names to states, as in {{"John": "yes"}}.')
        variables = model.variables
        self.evidence = dict(model.evidence) if evidence is None else as_evidence(variables, evidence)
        for name, state in (do or {}).items():
            if evidence is not None and name in self.evidence:
                raise InvalidQuery(f"{name} cannot be in both the evidence and do.")
            self.evidence[name] = as_finding(variables[name], Intervention(str(state)))
        self.limit = budget(memory)
        self.weights: Weights = {}
        self.fixed: Weights = {}
        cut = []
        for name, finding in self.evidence.items():
            weights = np.array(state_weights(variables[name], finding))
            if isinstance(finding, FixedProbability):
                self.fixed[name] = weights / weights.sum()
            else:
                self.weights[name] = weights
                if isinstance(finding, Intervention):
                    cut.append(name)
        self.network = Network.of(variables, cut)
        self.waiting = self._waiting() if self.network.missing else Waiting({}, None)

    def _waiting(self) -> Waiting:
        dag, missing = self.network.dag, self.network.missing
        nodes = replace(Given.of(self.network.variables, self.evidence), dag=dag).table_dependents(missing)
        nodes.update((name, name) for name in missing if name in nodes)
        upstream = dag.with_ancestors(self.weights)
        return Waiting(nodes, next((name for name in missing if name in upstream), None))

    def require_numbers(self, names: Collection[str]) -> None:
        waiting = self.waiting.nodes
        if waiting and (name := next((name for name in names if name in waiting), None)) is not None:
            self.possible(exact.marginals(self.network, self.weights, (), self.limit))
            raise missing_numbers(self.network.variables, f"The posterior of {name}", waiting[name])

    def possible(self, outcome: Outcome) -> Outcome:
        if outcome.log_total == -math.inf:
            raise explain_impossible(self.network, self.weights, self.evidence, self.limit)
        return outcome

    def fitted(self) -> tuple[float, Weights]:
        """The logarithm of P(evidence), and weights under which the fixed probabilities hold too."""
        log_total = self.possible(exact.marginals(self.network, self.weights, (), self.limit)).log_total
        fixed = {name: wanted for name, wanted in self.fixed.items() if name not in self.waiting.nodes}
        return log_total, jeffrey.fit(self.network, self.weights, fixed, self.evidence, self.limit)

    def posterior(self, targets: list[str] | None) -> Posterior:
        network = self.network
        log_evidence, weights = self.fitted() if self.fixed else (None, self.weights)
        log_total, values = self.possible(exact.marginals(network, weights, targets, self.limit))
        values = network.normalise(values)
        values.flags.writeable = False
        if log_evidence is None:
            log_evidence = log_total
        cells = network.cells if targets is None else {name: network.cells[name] for name in targets}
        certain = self.weights.keys() <= network.cut
        return Posterior(network.variables, cells, values, 0.0 if certain else log_evidence, self.waiting)
