"""Cases side by side: what each set of findings and interventions makes of some targets."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.case_comparison import CaseComparison, Measure, Outcome
from pgmstudio.engine.decisions.solution import solve
from pgmstudio.engine.inference import infer, infer_available
from pgmstudio.engine.marginals import Marginals
from pgmstudio.engine.memory import budget
from pgmstudio.engine.posterior import Marginal, Posterior
from pgmstudio.engine.query import Findings
from pgmstudio.graph.decisions import payoffs
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.domains import element_names
from pgmstudio.model.edits.cases import case_findings
from pgmstudio.model.edits.evidence import clear_evidence, set_findings
from pgmstudio.model.errors import InvalidQuery, MissingNumbers, PGMError, UnknownName, counted, suggestion
from pgmstudio.model.posing import posed
from pgmstudio.model.progress import Progress
from pgmstudio.model.repetition import find_instance, instance_name, instances_of, node_of, place_of, steps_of
from pgmstudio.model.timeline import Findings as Saved

MOST_NUMBERS, USUAL_TARGETS = 2_000_000, 12


def compare_cases(
    model: Model,
    targets: Iterable[str] | None = None,
    cases: Iterable[str] | Mapping[str, Findings] | None = None,
    *,
    reference: str | None = None,
    steps: int | None = None,
    filtered: bool = False,
    seed: int | None = 0,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> CaseComparison:
    """The posteriors of `targets`, or of every node, under each case. A case without an answer gets its reason.

    `cases` names some of the saved ones, or maps new names to evidence. A target that repeats stands for all its
    instances; Rain[3] is one. Differences are taken from `reference`, which is by default the pinned case.
    """
    require_model(model)
    chosen, limit = _chosen(model, cases), budget(memory)
    if reference and reference not in chosen:
        raise UnknownName(f"The reference “{reference}” is not among the cases.{suggestion(reference, chosen)}")
    if targets is None:
        targets = (name for name, variable in model.variables.items() if not variable.is_parameter)
    names = list(dict.fromkeys([targets] if isinstance(targets, str) else targets))
    if not names:
        raise InvalidQuery("There is nothing to compare: no target is given.")
    model = _with_steps(model, names, chosen.values(), steps)
    places = dict(place for name in names for place in _places(model, name, len(chosen)))
    measures = tuple(each for target, (node, _) in places.items() for each in _measures(model, target, node))
    limits.require(len(measures) * len(chosen), MOST_NUMBERS, "The comparison", "numbers")
    question, outcomes = _Question(places, len(measures), filtered, seed, limit), {}
    for done, (name, findings) in enumerate(chosen.items()):
        if progress is not None:
            progress(done / len(chosen))
        outcomes[name] = question.outcome(replace(model, evidence=findings))
    pinned = model.looks.pinned_case if model.looks.pinned_case in chosen else ""
    return CaseComparison(model, measures, outcomes, pinned if reference is None else reference)


def usual_targets(model: Model) -> list[str]:
    """Where none are chosen and there is little room: the outcomes, or else the nodes that most cases leave open."""
    random = [name for name, variable in model.variables.items() if not variable.is_parameter][::-1]
    given = Counter(name for findings in model.cases.values() for name in findings)
    return model.marked("outcome") or sorted(random, key=given.__getitem__)[:USUAL_TARGETS]


def utility_gain(found: CaseComparison, case: str) -> float | None:
    """By how much a case's expected utility exceeds the reference's. None for the reference, or if either has none."""
    own, other = found.cases[case].expected_utility, found.cases.get(found.reference)
    if case == found.reference or own is None or other is None or other.expected_utility is None:
        return None
    return 0.0 if math.isclose(own, other.expected_utility, rel_tol=1e-12) else own - other.expected_utility


def format_gain(gain: float) -> str:
    return f"{gain:+.6g}" if gain else "±0"


def _chosen(model: Model, cases: Iterable[str] | Mapping[str, Findings] | None) -> dict[str, Saved]:
    if isinstance(cases, Mapping):
        if not all(isinstance(findings, Mapping) for findings in cases.values()):
            raise InvalidQuery('Each case must map nodes to findings, as in {"Dry": {"Rain": "no"}}.')
        chosen = {str(name): set_findings(clear_evidence(model), each).evidence for name, each in cases.items()}
    else:
        names = model.cases if cases is None else [cases] if isinstance(cases, str) else cases
        chosen = {name: case_findings(model, name) for name in names}
    if not chosen:
        raise InvalidQuery("There are no cases to compare. Save or import some first.")
    return chosen


def _with_steps(model: Model, targets: list[str], cases: Iterable[Saved], steps: int | None) -> Model:
    """All cases get the same slices: enough for the longest of them, and for every target."""
    if not model.variables.in_time:
        return model
    if steps is None:
        instances = filter(None, (find_instance(model.variables, name) for name in targets))
        slices = [each.coordinates[0] + 1 for each in instances if model.variables[each.node].in_time]
        steps = max(*(steps_of(replace(model, evidence=findings)) for findings in cases), 1, *slices)
    return posed(model, {}, None, steps)


def instance_names(model: Model, node: str, places: Indices) -> list[str]:
    """What these places in a node's series are called."""
    variable = model.variables[node]
    instances = instances_of(model, variable.plates)
    steps, inner = np.divmod(places, len(instances))
    axes = [*[steps] * variable.in_time, *(np.unravel_index(instances.keys[inner], instances.shape or (1,)))]
    return [instance_name(node, each) for each in np.array(axes[: variable.in_time + len(variable.plates)]).T.tolist()]


def place_count(model: Model, node: str) -> int:
    variable = model.variables[node]
    return len(instances_of(model, variable.plates)) * (model.time.steps if variable.in_time else 1)


def _places(model: Model, target: str, cases: int) -> Iterable[tuple[str, tuple[str, int]]]:
    """Each instance's name, with its node and its place in that node's series."""
    node = node_of(model.variables, target)
    if not model.variables[node].repeats:
        return [(target, (node, 0))]
    count = place_count(model, node)
    if instance := find_instance(model.variables, target):
        if (place := place_of(model, instance)) >= count:
            raise UnknownName(f"There is no {target} in {counted(model.time.steps, 'slice')}.")
        return [(instance_name(*instance), (node, place))]
    limits.require(count * cases, MOST_NUMBERS // 20, f"The comparison of all of {node}", "distributions")
    return [(name, (node, place)) for place, name in enumerate(instance_names(model, node, np.arange(count)))]


def _measures(model: Model, target: str, node: str) -> Iterator[Measure]:
    domain = model.variables[node].domain
    yield from (Measure(target, state, True) for state in domain.states)
    for pair in zip(*(element_names(name, domain.length) for name in ("mean", "sd")), strict=True):
        yield from (Measure(target, name, False) for name in pair)


class _Question(NamedTuple):
    places: Mapping[str, tuple[str, int]]
    size: int
    filtered: bool
    seed: int | None
    memory: int

    def outcome(self, model: Model) -> Outcome:
        nothing = np.full(self.size, math.nan)
        outcome = Outcome(model.evidence, nothing, nothing, (True,) * self.size)
        places = list(self.places.values())
        try:
            is_filtered = self.filtered and bool(model.variables.in_time)  # and the best policies count all findings
            if payoffs(model.variables) and not is_filtered:
                solution = solve(model, steps=model.time.steps if model.variables.in_time else None, memory=self.memory)
                model, outcome = solution.model, outcome._replace(expected_utility=solution.expected_utility)
                places = [(target, 0) for target in self.places]  # the solved model is unrolled
            posterior, reason = self._posterior(model, list(dict.fromkeys(node for node, _ in places)))
            parts = [_numbers(model, posterior, *place) for place in places]
        except PGMError as error:
            return outcome._replace(reason=str(error))
        values, errors, exact = np.concatenate(parts, axis=1)
        outcome = outcome._replace(values=values, errors=errors, is_exact=tuple((exact > 0).tolist()), reason=reason)
        with suppress(PGMError):  # not every method knows it
            total, is_exact = posterior.log_evidence, posterior.diagnostics.has_exact_totals
            outcome = outcome._replace(
                log_evidence=total if math.isfinite(total) else None, has_exact_evidence=is_exact
            )
        return outcome

    def _posterior(self, model: Model, nodes: list[str]) -> tuple[Posterior, str]:
        """A target that lacks numbers does not keep the others waiting."""
        is_timed = bool(model.variables.in_time)
        steps, filtered = model.time.steps if is_timed else None, self.filtered and is_timed
        try:
            return infer(model, targets=nodes, steps=steps, filtered=filtered, seed=self.seed, memory=self.memory), ""
        except MissingNumbers as error:
            return infer_available(model, None, self.memory, filtered), str(error)


def _numbers(model: Model, posterior: Posterior, node: str, place: int) -> Floats:
    """A row each of values, errors, and whether they are exact."""
    domain, found = model.variables[node].domain, posterior.get(node)
    numbers = np.full((3, len(domain.states) or 2 * domain.length), math.nan)
    marginal: Marginal | None = found.at(place) if isinstance(found, Marginals) else found
    numbers[2] = marginal is None or marginal.exact
    if marginal is not None:
        numbers[0] = marginal.probabilities if domain.states else np.column_stack([marginal.mean, marginal.sd]).ravel()
        if marginal.error is not None:
            numbers[1, :: 1 if domain.states else 2] = marginal.error
    return numbers
