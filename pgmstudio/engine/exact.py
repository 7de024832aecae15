"""Exact answers: choosing the plans for a query, and running them.

One plan for the whole network serves any evidence, so a query costs no planning. Where that plan is slow or
too large, the query is tailored: observed variables are sliced away, nodes that cannot matter are left out,
and the targets are split into groups that are each cheap.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pgmstudio.engine import memory
from pgmstudio.engine.kernel import Outcome, Plan, Problem
from pgmstudio.engine.network import Network, Weights
from pgmstudio.model.errors import TooLarge

# Nanoseconds, as in a plan's cost.
PLANNING_COST_PER_NODE = 200_000
IMPERCEPTIBLE = 30_000_000
EXPECTED_RUNS = 10
BEST_GAIN = 1000


def marginals(network: Network, weights: Weights, targets: Collection[str] | None, limit: int) -> Outcome:
    """The marginals of at least the targets (None means all), laid out as in `network.cells`."""
    with memory.lock:
        plan = None if _needs_little(network, weights, targets) else _whole_plan(network.whole)
        if plan is None or plan.schedule.memory > limit:
            return _tailored_marginals(network, weights, network.variables if targets is None else targets, limit)
        number = network.number
        outcome = memory.run(plan, network.factors, {number[n]: w for n, w in weights.items()}, limit)
    if len(outcome.values) == len(network.owners) or outcome.log_total == -math.inf:
        return outcome
    values = np.ones(len(network.owners))  # the kernel does not know the variables that have one state
    values[np.array(network.sizes)[network.owners] > 1] = outcome.values if plan.problem.marginals else []
    return Outcome(outcome.log_total, values)


def joint(network: Network, weights: Weights, names: Sequence[str], limit: int) -> Outcome:
    """The flat table over these variables, the last changing fastest."""
    fixed = {name: state for name, state in _certain_states(weights).items() if name not in names}
    with memory.lock:
        part = _Part.of(network, network.dag.with_ancestors([*names, *weights]), fixed, keep=names)
        _finish(part.plan, limit)
        return part.run(weights, limit)


def _needs_little(network: Network, weights: Weights, targets: Collection[str] | None) -> bool:
    """Whether a query on a big network concerns so few nodes that planning for the whole would be a waste."""
    count = len(network.sizes)
    return targets is not None and count > 300 and 4 * len(network.dag.with_ancestors([*targets, *weights])) < count


@lru_cache(maxsize=8)
def _whole_plan(problem: Problem) -> Plan | None:
    try:
        plan = Plan(problem)
    except TooLarge:
        return None
    if plan.cost > 2 * (IMPERCEPTIBLE + PLANNING_COST_PER_NODE * len(problem.scopes)):
        return None
    plan.improve(EXPECTED_RUNS)
    return plan


_quick_plan = lru_cache(maxsize=256)(Plan)


def _finish(plan: Plan, limit: int) -> None:
    """Improve a tailored plan that is going to be run, unless no search could make it fit."""
    if not plan.is_improved and plan.schedule.memory < BEST_GAIN * limit:
        plan.improve(0.25)
    memory.require_fit(plan, limit)


def _certain_states(weights: Weights) -> dict[str, int]:
    return {name: int(each.argmax()) for name, each in weights.items() if np.count_nonzero(each) == 1}


@dataclass(frozen=True)
class _Part:
    """Some nodes with all their ancestors, and with the `fixed` variables sliced out of their factors."""

    network: Network
    nodes: list[str]
    fixed: dict[str, int]
    answers: list[str]
    plan: Plan

    @classmethod
    def of(
        cls,
        network: Network,
        members: set[str],
        fixed: dict[str, int],
        targets: Collection[str] = (),
        keep: Sequence[str] = (),
    ) -> "_Part":
        nodes = sorted(members, key=network.number.__getitem__)
        free = {name: network.number[name] for name in nodes if name not in fixed and network.size(name) > 1}
        answers = [name for name in free if name in targets]
        scopes = tuple(tuple(free[m] for m in network.scope(name) if m in free) for name in nodes)
        kept = tuple(free[name] for name in keep if name in free)
        problem = Problem(scopes, network.sizes, tuple(free[name] for name in answers), kept)
        return cls(network, nodes, fixed, answers, _quick_plan(problem))

    def run(self, weights: Weights, limit: int) -> Outcome:
        network, factors, soft, log_scale = self.network, [], {}, 0.0
        for position, name in enumerate(self.nodes):
            factor, scope = network.factors[network.number[name]], network.scope(name)
            if not self.fixed.keys().isdisjoint(scope):
                whole = factor.reshape([network.size(member) for member in scope])
                factor = whole[(*(self.fixed.get(member, slice(None)) for member in scope), ...)]
            factors.append(factor)
            if name in self.fixed:
                log_scale += math.log(weights[name][self.fixed[name]])
            elif name in weights:
                soft[position] = weights[name]
        outcome = memory.run(self.plan, factors, soft, limit)
        return Outcome(outcome.log_total + log_scale, outcome.values)


def _tailored_marginals(network: Network, weights: Weights, targets: Collection[str], limit: int) -> Outcome:
    fixed, wanted, dag = _certain_states(weights), set(targets), network.dag
    core = dag.with_ancestors(weights)
    relevant = dag.with_ancestors(wanted) | core
    ends = [n for n in network.variables if n in relevant and n not in core and relevant.isdisjoint(dag.children[n])]
    floor = _Part.of(network, core, fixed).plan.cost  # every group pays for the evidence's ancestors

    def split(group: list[str]) -> list[_Part]:
        try:
            part = _Part.of(network, core | dag.with_ancestors(group), fixed, wanted)
            overhead = floor + PLANNING_COST_PER_NODE * len(part.nodes)
            if len(group) < 2 or part.plan.cost < 3 * overhead:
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
        log_total, answers = part.run(weights, limit)
        if log_total == -math.inf:
            break
        start = 0
        for name in part.answers:
            values[network.cells[name]] = answers[start : (start := start + network.size(name))]
    return Outcome(log_total, values)
