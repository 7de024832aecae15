"""Exact answers: choosing the plans for a query, and running them.

One plan for the whole network serves any evidence, so a query costs no planning. Where that plan is slow or
too large, the query is tailored: observed variables are sliced away, nodes that cannot matter are left out,
and the targets are split into groups that are each cheap.
"""

import math
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pgmstudio.engine import memory
from pgmstudio.engine.kernel import Outcome, Plan, Problem, Runner, SingleStep
from pgmstudio.engine.network import Network, Weights
from pgmstudio.model.arrays import Floats
from pgmstudio.model.errors import TooLarge

# Nanoseconds, as in a plan's cost.
PLANNING_COST_PER_NODE = 200_000
IMPERCEPTIBLE = 30_000_000
EXPECTED_RUNS = 4
"""Searching for longer than so many runs take delays the first answer, and hardly quickens the later ones."""
BEST_GAIN = 1000


def marginals(network: Network, weights: Weights, targets: Collection[str] | None, limit: int) -> Outcome:
    """The marginals of at least the targets (None means all), laid out as in `network.cells`."""
    with memory.lock:
        plan = None if _needs_little(network, weights, targets) else _whole_plan(network.whole)
        if plan is None or plan.schedule.memory > limit:
            return _tailored_marginals(network, weights, network.number if targets is None else targets, limit)
        number = network.number
        outcome = memory.machine(plan, limit).run(network.factors, {number[n]: w for n, w in weights.items()})
    if len(outcome.values) == len(network.owners) or outcome.log_total == -math.inf:
        return outcome
    values = np.ones(len(network.owners))  # the kernel does not know the variables that have one state
    values[np.array(network.sizes)[network.owners] > 1] = outcome.values if plan.problem.marginals else []
    return Outcome(outcome.log_total, values)


def joint(network: Network, weights: Weights, names: Sequence[str], limit: int) -> Outcome:
    """The flat table over these variables, the last changing fastest."""
    fixed = {name: state for name, state in certain_states(weights).items() if name not in names}
    with memory.lock:
        part = _Part.of(network, network.relevant(names, weights), fixed, weights, keep=names)
        _finish(part.plan, limit)
        return part.run(limit)


def slopes(network: Network, cases: Sequence[Weights], members: set[str], limit: int) -> list[Outcome]:
    """As `Machine.slopes`, for each set of weights. `members` holds the weighted nodes, and all that matters to them.

    The values for other nodes mean nothing.
    """
    with memory.lock:
        count = len(network.sizes)
        plan = None if count > 300 and 40 * len(members) < count else _whole_plan(network.whole)
        if plan is None or plan.for_slopes.schedule.memory > limit:
            return _tailored_slopes(network, cases, members, limit)
        machine = memory.machine(plan.for_slopes, limit)
        return [machine.slopes(network.factors, whole_slices(network, each).weights) for each in cases]


def _tailored_slopes(network: Network, cases: Sequence[Weights], members: set[str], limit: int) -> list[Outcome]:
    """An entry that slicing removes contradicts the evidence, so the total does not depend on it."""
    nodes, first = network.dag.in_order(members), certain_states(cases[0])
    fixed = dict(set(first.items()).intersection(*(certain_states(each).items() for each in cases)))
    starts, places = list(accumulate((factor.size for factor in network.factors), initial=0)), []
    for name in nodes:
        number, scope = network.number[name], network.scope(name)
        cells = np.arange(starts[number], starts[number + 1]).reshape([network.size(member) for member in scope])
        places.append(cells[(*(fixed.get(member, slice(None)) for member in scope), ...)].ravel())
    outcomes, kept = [], np.concatenate(places)
    for weights in cases:
        part = sliced(network, nodes, fixed, weights)
        plan = finished_plan(Problem(part.scopes, network.sizes, wants_slopes=True), limit)
        log_total, logs = memory.machine(plan, limit).slopes(part.factors, part.weights)
        values = np.full(starts[-1], -np.inf)
        values[kept] = logs + part.log_scale
        outcomes.append(Outcome(log_total + part.log_scale, values))
    return outcomes


def _needs_little(network: Network, weights: Weights, targets: Collection[str] | None) -> bool:
    """Whether a query on a big network concerns so few nodes that planning for the whole would be a waste."""
    count = len(network.sizes)
    return targets is not None and count > 300 and 4 * len(network.relevant(targets, weights)) < count


def cheap_plan(problem: Problem) -> Plan | None:
    """A plan to be run many times, unless tailoring each query would be quicker."""
    try:
        plan = Plan(problem)
    except TooLarge:
        return None
    if plan.cost > 2 * (IMPERCEPTIBLE + PLANNING_COST_PER_NODE * len(problem.scopes)):
        return None
    plan.improve(EXPECTED_RUNS)
    return plan


_whole_plan = lru_cache(maxsize=8)(cheap_plan)
_quick_plan = lru_cache(maxsize=256)(Plan)
_single_step = lru_cache(maxsize=256)(SingleStep)


def _finish(plan: Plan, limit: int) -> None:
    """Improve a tailored plan that is going to be run, unless no search could make it fit."""
    if not plan.is_improved and plan.schedule.memory < BEST_GAIN * limit:
        plan.improve(0.25)
    memory.require_fit(plan, limit)


def finished_plan(problem: Problem, limit: int) -> Plan:
    _finish(plan := _quick_plan(problem), limit)
    return plan


def prepared_sum(problem: Problem, limit: int) -> Callable[[], Runner]:
    """Priced now, and allocated only when it is called for. The problem has no sizes but those of its variables."""
    if SingleStep.suits(problem, limit):
        return partial(_single_step, problem)
    return partial(memory.machine, finished_plan(problem, limit), limit)


def certain_states(weights: Weights) -> dict[str, int]:
    return {name: int(each.argmax()) for name, each in weights.items() if np.count_nonzero(each) == 1}


class Slices(NamedTuple):
    """Factors as the kernel takes them, and the logarithm of the weights of the states that were sliced away."""

    scopes: tuple[tuple[int, ...], ...]
    factors: list[Floats]
    weights: dict[int, Floats]
    log_scale: float


def whole_slices(network: Network, weights: Weights) -> Slices:
    return Slices(network.whole.scopes, network.factors, {network.number[n]: w for n, w in weights.items()}, 0)


def sliced(network: Network, nodes: list[str], fixed: dict[str, int], weights: Weights) -> Slices:
    """The factors of these nodes, without the `fixed` variables."""
    scopes, factors, soft, log_scale = [], [], {}, 0.0
    for position, name in enumerate(nodes):
        factor, scope = network.factors[network.number[name]], network.scope(name)
        if not fixed.keys().isdisjoint(scope):
            whole = factor.reshape([network.size(member) for member in scope])
            factor = whole[(*(fixed.get(member, slice(None)) for member in scope), ...)]
        scopes.append(tuple(network.number[member] for member in scope if member not in fixed))
        factors.append(factor)
        if name in fixed:
            log_scale += math.log(weights[name][fixed[name]])
        elif name in weights:
            soft[position] = weights[name]
    return Slices(tuple(scopes), factors, soft, log_scale)


class _Part(NamedTuple):
    """Some nodes with all their ancestors."""

    slices: Slices
    answers: list[str]
    plan: Plan

    @classmethod
    def of(
        cls,
        network: Network,
        members: set[str],
        fixed: dict[str, int],
        weights: Weights,
        targets: Collection[str] = (),
        keep: Sequence[str] = (),
    ) -> "_Part":
        nodes = network.dag.in_order(members)
        free = {name: network.number[name] for name in nodes if name not in fixed and network.size(name) > 1}
        answers, slices = [name for name in free if name in targets], sliced(network, nodes, fixed, weights)
        kept = tuple(free[name] for name in keep if name in free)
        return cls(
            slices,
            answers,
            _quick_plan(Problem(slices.scopes, network.sizes, tuple(map(free.__getitem__, answers)), kept)),
        )

    def run(self, limit: int) -> Outcome:
        outcome = memory.machine(self.plan, limit).run(self.slices.factors, self.slices.weights)
        return Outcome(outcome.log_total + self.slices.log_scale, outcome.values)


def _tailored_marginals(network: Network, weights: Weights, targets: Collection[str], limit: int) -> Outcome:
    fixed, wanted, dag = certain_states(weights), set(targets), network.dag
    core = network.relevant(weights)
    relevant = dag.with_ancestors(wanted) | core
    ends = [n for n in network.number if n in relevant and n not in core and relevant.isdisjoint(dag.children[n])]
    floor = _Part.of(network, core, fixed, weights).plan.cost  # every group pays for the evidence's ancestors

    def split(group: list[str]) -> list[_Part]:
        try:
            part = _Part.of(network, core | dag.with_ancestors(group), fixed, weights, wanted)
            overhead = 3 * floor + PLANNING_COST_PER_NODE * len(part.slices.scopes)
            if len(group) < 2 or part.plan.cost < overhead:
                _finish(part.plan, limit)
                return [part]
        except TooLarge:
            if len(group) < 2:
                raise
        later = split(group[len(group) // 2 :])  # later nodes tend to be the harder, so a refusal comes sooner
        return split(group[: len(group) // 2]) + later

    values, log_total = np.ones(len(network.owners)), 0.0
    for name in fixed:
        values[network.cells[name]] = weights[name] > 0
    for part in split(ends):
        log_total, answers = part.run(limit)
        if log_total == -math.inf:
            break
        start = 0
        for name in part.answers:
            values[network.cells[name]] = answers[start : (start := start + network.size(name))]
    return Outcome(log_total, values)
