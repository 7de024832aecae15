"""Posteriors and the most probable sequence of a posed model in time, without plates."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from pgmstudio.engine.conflicts import minimal_conflict
from pgmstudio.engine.explanation import Explanation
from pgmstudio.engine.marginals import Belief, Marginals
from pgmstudio.engine.mixtures import Mixtures, Part
from pgmstudio.engine.posterior import Diagnostics, Marginal, Posterior, Waiting
from pgmstudio.engine.sampling import estimates
from pgmstudio.engine.sampling.estimates import Settings
from pgmstudio.engine.time.course import Course
from pgmstudio.engine.time.discrete import Messages
from pgmstudio.engine.time.linear import linear_part
from pgmstudio.engine.time.methods import Group
from pgmstudio.model.errors import ImpossibleEvidence, MissingNumbers, NoExactAnswer, PGMError, listed
from pgmstudio.model.laws import Point
from pgmstudio.model.plates import Instances
from pgmstudio.model.repetition import faults_of
from pgmstudio.model.tabulation import reason_of
from pgmstudio.model.unrolling import Unrolled
from pgmstudio.model.walks import closure

METHODS = ("auto", "exact", "particle")


def prepared(flat: Unrolled, undefined: Mapping[str, str] = {}) -> tuple[Course, Waiting]:
    """And which nodes wait for numbers: all that an unknown value ties to a node without any."""
    variables, faults = flat.model.variables, faults_of(flat.source)
    reasons = {n: why for n in variables if (why := faults.get(source_of(flat, n)) or variables.why_no_numbers(n))}
    course = Course(flat.model, {**reasons, **undefined})
    reasons = {name: why for name, why in {**reasons, **undefined}.items() if name not in course.cut}
    nodes: dict[str, str] = {}
    evidence = None
    if reasons:
        for members in course.groups(course.with_ancestors(course.informed)):
            if culprit := next((name for name in members if name in reasons), None):
                nodes, evidence = nodes | dict.fromkeys(members, culprit), evidence or culprit
        nodes |= {name: name for name in reasons}
        children = {n: [c for c in variables.children[n] if n in course.sources[c]] for n in variables}
        for name, culprit in list(nodes.items()):
            nodes = dict.fromkeys(closure(children, [name]), culprit) | nodes
    return course, Waiting(nodes, evidence, reasons)


def source_of(flat: Unrolled, name: str) -> str:
    return flat.origins[name].node if name in flat.origins else name


def _groups(course: Course, waiting: Waiting, names: Collection[str]) -> list[list[str]]:
    """Of the nodes that bear on these, or on P(evidence)."""
    relevant = course.with_ancestors([*(set(names) - course.full), *course.informed])
    return course.groups(relevant - waiting.nodes.keys())


def _require(waiting: Waiting, names: Collection[str]) -> None:
    if name := next((name for name in names if name in waiting.nodes), None):
        raise waiting.error(f"The posterior of {name}", waiting.nodes[name])


def _each(
    flat: Unrolled, course: Course, groups: list[list[str]], limit: int, work: Callable[[list[str]], Any]
) -> list[Any]:
    """If the evidence is impossible in several groups, the earliest is reported."""
    found, failures = [], []
    for members in groups:
        try:
            found.append(work(members))
        except ImpossibleEvidence as error:
            failures.append((error.step or 0, members))
    if not failures:
        return found
    step, members = min(failures)

    def is_impossible(names: list[str]) -> bool:
        part = Course(course.narrowed(names, step + 1), set(course.variables) - course.cut)
        try:
            for group in part.groups(part.with_ancestors(part.informed)):
                Group(part, group, [], False, limit).exactly()
        except PGMError as error:
            return isinstance(error, ImpossibleEvidence)
        return False

    known = course.with_ancestors(members).union(*(course.variables[name].parents for name in members))
    known = known.union(*(potential.others for name in members for potential in course.variables[name].potentials))
    candidates = [name for name in course.order if name in known and course.records[name].informs.any()]
    names = list(dict.fromkeys(source_of(flat, name) for name in minimal_conflict(candidates, is_impossible)))
    cause = f"the findings on {listed(names)} cannot all hold" if names else "every combination of states has weight 0"
    failure = ImpossibleEvidence(f"The evidence becomes impossible at slice {step:,}: up to there, {cause}.", names)
    failure.step = step
    raise failure


def _log_totals(course: Course, parts: Sequence[Callable[[], float]], limit: int) -> Callable[[bool], float]:
    # Neither calls itself: that would be a cycle, and hold the long arrays until garbage is next collected.
    @cache
    def weight() -> float:
        return math.fsum(part() for part in parts)

    @cache
    def total(normalised: bool) -> float:
        fields = [name for name, variable in course.variables.items() if variable.is_in_field]
        if not (normalised and fields):
            return weight()
        bare = Course(course.narrowed((), course.steps), course.variables)
        return weight() - math.fsum(Messages(bare, members, limit).log_total() for members in bare.groups(fields))

    return total


def _marginal(course: Course, name: str, belief: Belief | None, error: Any) -> Marginal:
    variable, values = course.variables[name], course.records[name].values
    if belief is None:
        belief = (
            values
            if variable.states
            else Mixtures([Part.single(np.arange(len(values)), Point(values))], values.shape[1])
        )
    whole = Marginals(variable, belief, Instances({}), len(values), error)
    return whole if variable.in_time else whole.at(0)


def infer_in_time(
    flat: Unrolled, names: list[str], settings: Settings, limit: int, filtered: bool, may_wait: bool
) -> Posterior:
    """`flat` has its plates unrolled, and the answer is about its nodes."""
    undefined: dict[str, str] = {}
    while True:
        try:
            course, waiting = prepared(flat, undefined)
            _require(waiting, () if may_wait else [name for name in names if name not in course.full])
            wanted = dict.fromkeys(name for name in names if name in course.full or name not in waiting.nodes)
            solved = _each(
                flat,
                course,
                _groups(course, waiting, wanted),
                limit,
                partial(_solved, course, wanted, settings, limit, filtered),
            )
            break
        except MissingNumbers as error:  # some formulas prove to be undefined only once their parents have values
            if not may_wait or error.nodes[0] in undefined:
                raise
            undefined[error.nodes[0]] = reason_of(error)
    beliefs = {name: belief for group in solved for name, belief in group.beliefs.items()}
    errors = {name: error for group in solved for name, error in group.errors.items()}
    marginals = {name: _marginal(course, name, beliefs.get(name), errors.get(name)) for name in wanted}
    told = [group.diagnostics for group in solved if not course.full.issuperset(group.members)]
    if sampled := [each for each in told if not each.is_exact]:
        told = [min(sampled, key=lambda each: each.effective_size)]
    diagnostics = told[0] if len(set(told)) == 1 else Diagnostics(estimates.MESSAGES)
    waiting = waiting._replace(nodes={name: each for name, each in waiting.nodes.items() if name not in course.full})
    totals = _log_totals(course, [group.total for group in solved], limit)
    if settings.progress:
        settings.progress(1.0)
    return Posterior(
        course.variables, dict.fromkeys(marginals), np.empty(0), totals, waiting, marginals, diagnostics, filtered
    )


def _solved(
    course: Course, wanted: Collection[str], settings: Settings, limit: int, filtered: bool, members: list[str]
) -> Group:
    group = Group(course, members, [n for n in members if n in wanted and n not in course.full], filtered, limit)
    group.solve(settings)
    return group


def best_in_time(flat: Unrolled, names: list[str] | None, limit: int) -> Explanation:
    """Its `positions` are about the nodes of `flat`. By default: the discrete ones, and the linear-Gaussian ones."""
    course, waiting = prepared(flat)
    variables = course.variables
    if names is None:
        everything = _groups(course, waiting, variables)
        linear = [members for members in everything if not any(variables[name].states for name in members)]
        names = [
            *variables.states,
            *(n for members in linear if linear_part(course, members) == members for n in members),
        ]
    wanted = set(names) - course.full
    _require(waiting, [name for name in names if name in wanted])
    positions = {name: course.records[name].values for name in names if name not in wanted}

    def best(members: list[str]) -> tuple[Callable[[], float], Callable[[], float], Callable[[], float]]:
        """Its weight and the sum of all weights, in the same units; and its total."""
        states = [name for name in members if variables[name].states and name in wanted]
        if not states:
            group = _solved(course, wanted, Settings("exact"), limit, False, members)
            if group.wanted and linear_part(course, members) != members:
                raise NoExactAnswer(f"{group.wanted[0]} is continuous and not linear-Gaussian, so it has no best path.")
            positions.update({name: each.moments[0] for name, each in group.beliefs.items()})  # type: ignore[union-attr]
            return float, float, group.total or float
        maxima = Messages(course, members, limit, states)
        if not wanted >= maxima.free or not set(states) >= wanted.intersection(members) or maxima.loose & maxima.free:
            raise NoExactAnswer("The most probable sequence must be of all hidden discrete nodes that have children.")
        positions.update(maxima.path())
        weight, sums = maxima.log_weight, cache(lambda: Messages(course, members, limit))
        return (lambda: weight), (lambda: sums().log_weight), (lambda: sums().log_total())

    found = _each(flat, course, _groups(course, waiting, wanted), limit, best)

    @cache
    def log_totals() -> tuple[float, float]:
        if waiting.evidence is not None:
            raise waiting.error("P(evidence)", waiting.evidence)
        return math.fsum(each[1]() for each in found), _log_totals(course, [each[2] for each in found], limit)(True)

    for name, values in positions.items():
        values = values.astype(np.intp) if variables[name].states else values[:, 0] if values.shape[1] == 1 else values
        positions[name] = values if variables[name].in_time else values[0]
    return Explanation({}, math.fsum(each[0]() for each in found), log_totals, positions)
