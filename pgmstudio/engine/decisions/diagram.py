"""An influence diagram under some findings, checked and put in the form that the stages take."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pgmstudio.engine import exact, memory
from pgmstudio.engine.compiled import Compiled
from pgmstudio.engine.decisions.stages import Outline, Program, programs
from pgmstudio.engine.decisions.utilities import Utilities
from pgmstudio.engine.kernel import Logs
from pgmstudio.engine.network import Network, Weights
from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.unrolled import repeats
from pgmstudio.graph.decisions import Agenda, payoffs
from pgmstudio.model.arrays import Floats
from pgmstudio.model.caching import cached_property
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, MissingNumbers, NodesError, NoExactAnswer, listed
from pgmstudio.model.findings import (
    Evidence,
    Finding,
    FixedProbability,
    Likelihood,
    Measured,
    Shaded,
    as_evidence,
    is_forced,
    state_weights,
)
from pgmstudio.model.posing import posed
from pgmstudio.model.progress import Progress
from pgmstudio.model.unrolling import unrolled
from pgmstudio.model.variable import Link

_RECENT: list[tuple[object, Layout]] = []


class EarlyEvidence(NodesError, InvalidQuery):
    """A finding on the first of `nodes` depends on the others, which are decisions that are still open."""


def plain(model: Model, evidence: Findings | None, steps: int | None) -> tuple[Model, Evidence]:
    """Without time and plates. The decisions of one slice come before those of the next."""
    if not repeats(model, steps):
        if evidence is not None and not hasattr(evidence, "items"):
            raise InvalidQuery('The evidence must map names to states, as in {"Test": "yes"}.')
        found = model.evidence if evidence is None else as_evidence(model.variables, evidence)
        return model, {name: each for name, each in found.items() if not isinstance(each, Shaded)}
    flat = unrolled(posed(model, evidence, None, steps))
    variables = flat.model.variables
    slices: dict[int, list[str]] = {}
    for name, origin in flat.origins.items():
        if variables[name].role == "decision" and model.variables[origin.node].in_time:
            slices.setdefault(origin.coordinates[0], []).append(name)
    changed = []
    for step, names in slices.items():
        for variable in map(variables.__getitem__, names):
            links = [Link(each) for each in slices.get(step - 1, ()) if each not in variable.parents]
            changed.append(replace(variable, links=(*variable.links, *links)))
    return plain(flat.model.with_variables(*changed), None, None)


class Layout:
    """All that depends on which nodes have findings, and not on what those are."""

    def __init__(self, model: Model, evidence: Evidence, certain: frozenset[str], query: Query | None, limit: int):
        self.variables = variables = model.variables
        self.agenda, self.payoffs, self.limit = Agenda(variables), payoffs(variables), limit
        self.forced = frozenset(name for name, each in evidence.items() if is_forced(each))
        self.open = [name for name in self.agenda.order if name not in self.forced]
        compiled = Compiled.of(variables, self.forced)
        needed = self._checked(compiled, evidence)
        if query is None and not needed.issubset([*compiled.nodes, *compiled.continuous, *compiled.parameters]):
            query = Query(model, evidence, None, limit)
        if query is None:
            absent = compiled.dag.with_descendants(n for n in variables if n not in compiled.nodes)
            self.network = Network([node for n, nodes in compiled.nodes.items() if n not in absent for node in nodes])
        else:
            query.require_exact([name for name in needed if variables[name].states])
            self.network = query.network
        known = {**compiled.parameters, **(query.measured if query else {})}
        utilities = Utilities(compiled, known, query.hybrid if query else None, limit)
        self.terms = utilities.terms(self.payoffs)
        self.is_certain = utilities.is_certain
        self.single = {name: 0 for name, size in zip(self.network.number, self.network.sizes, strict=True) if size == 1}
        seen = [name for name in evidence if name in self.network.number and name not in self.forced]
        strict = [name for name in seen if not _is_lenient(evidence[name])]
        scopes = [term.scope for term in self.terms]
        self.outline = Outline(self.network, scopes, {*certain, *self.single}, seen, strict)
        self._programs: dict[tuple[str, ...], list[Program]] = {}
        self.doubt: tuple[str, str] | bool | None = None
        """Once it is known: two decisions whose order may matter, or False."""

    def _checked(self, compiled: Compiled, evidence: Evidence) -> set[str]:
        """The nodes that matter."""
        variables, dag = self.variables, self.agenda.dag.cut(self.forced)
        if not self.payoffs:
            raise InvalidQuery("The model has no utility, so no option is better than another. Add a utility node.")
        for name in self.open:
            if not variables[name].states:
                raise NoExactAnswer(f"The decision {name} is continuous. Give it options, or choose a value for it.")
        for name in {parent: None for each in self.open for parent in sorted(self.agenda.known(each))}:
            if not variables[name].states and name not in evidence and not variables[name].is_parameter:
                raise NoExactAnswer(
                    f"{name} is continuous and known at a decision, so no table can hold the policy. "
                    f"Discretise {name}, or give its value."
                )
        later = dag.with_descendants(self.open) if evidence else ()
        for name in evidence:
            if name in later:
                above = dag.with_ancestors([name])
                causes = [each for each in self.open if each in above]
                raise EarlyEvidence(
                    f"{name} comes after {listed(causes)}, so it cannot be known while that is undecided. "
                    f"Choose an option for {listed(causes)}, or retract the finding on {name}.",
                    [name, *causes],
                )
        needed = dag.with_ancestors([*self.payoffs, *evidence, *self.open])
        for name, reason in compiled.missing.items():
            if name in needed and variables[name].role != "decision":
                raise MissingNumbers(f"The expected utility cannot be computed, because {reason}.", [name])
        return needed

    def programs(self, order: Sequence[str]) -> list[Program]:
        if (key := tuple(order)) not in self._programs:
            stages = list(self.outline.stages(self.agenda, order, self.forced))
            self._programs[key] = programs(self.outline, stages, self.limit)
        return self._programs[key]


class Diagram:
    def __init__(self, model: Model, evidence: Evidence, limit: int) -> None:
        self.model, self.evidence, self.limit = model, evidence, limit
        variables = model.variables
        if any(isinstance(each, Measured | FixedProbability) for each in evidence.values()):
            query = Query(model, evidence, None, limit)
            self.layout = Layout(model, evidence, frozenset(exact.certain_states(query.weights)), query, limit)
            self.weights: Weights = query.fitted
            certain = exact.certain_states(query.weights)
        else:
            self.weights = {name: np.array(state_weights(variables[name], each)) for name, each in evidence.items()}
            certain = exact.certain_states(self.weights)
            key = (
                limit,
                {name: (name in certain, is_forced(each), _is_lenient(each)) for name, each in evidence.items()},
            )
            kept = next((each for known, each in _RECENT if each.variables is variables and known == key), None)
            self.layout = kept or Layout(model, evidence, frozenset(certain), None, limit)
            if kept is None:
                _RECENT[:] = [(key, self.layout), *_RECENT[:3]]
        self.fixed = self.layout.single | certain
        self.terms = [self.sliced(*term) for term in self.layout.terms]

    def sliced(self, scope: Sequence[str], values: Floats) -> Floats:
        if self.fixed.keys().isdisjoint(scope):
            return values
        return values[(*(self.fixed.get(name, slice(None)) for name in scope), ...)]

    @cached_property
    def factors(self) -> dict[str, Floats]:
        network = self.layout.network
        factors = dict(zip(network.number, network.factors, strict=True))
        for name, weights in self.weights.items():
            if name not in self.fixed:
                factors[name] = _weighted(factors[name], weights)
        for name in {each for fixed in self.fixed for each in (fixed, *network.dag.children[fixed])}:
            scope = network.scope(name)
            factors[name] = self.sliced(scope, factors[name].reshape([network.size(each) for each in scope]))
        return factors

    def induce(
        self,
        order: Sequence[str],
        progress: Progress | None = None,
        done: Sequence[Floats] = (),
        option: int | None = None,
    ) -> list[Floats]:
        """The table of each stage. Those `done` are kept, and the last of them may be held to one option."""
        with memory.lock:
            steps, tables, terms = self.layout.programs(order), list(done), list(self.terms)
            for at, program in enumerate(steps):
                if at == len(tables):
                    tables.append(program.run(self.factors, terms))
                if program.stage.decision is not None:
                    is_held = option is not None and at == len(done) - 1
                    best = tables[at][..., option] if is_held else tables[at].max(axis=-1)
                    terms.append(np.where(best == best, best, 0.0) if best.ndim else np.asarray(best))
                if progress:
                    progress((at + 1) / len(steps))
        if math.isnan(tables[-1]):
            Query(self.model, self.evidence, None, self.limit).run(())  # which names the findings in conflict
        return tables


def _is_lenient(finding: Finding) -> bool:
    return isinstance(finding, Likelihood) and all(finding.weights)


def _weighted(factor: Floats, weights: Floats) -> Floats:
    """In logarithms if the product could underflow."""
    largest = max(given := weights.tolist())
    if min(filter(None, given)) > 1e-30 * largest:
        return factor * (weights / float(largest))
    with np.errstate(divide="ignore"):
        return (np.log(factor) + np.log(weights) - np.log(weights.max())).view(Logs)  # type: ignore[no-any-return]
