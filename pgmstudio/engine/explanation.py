"""The most probable states: of all discrete nodes, or of some with the others summed out; and the runners-up."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import count
from typing import Any

import numpy as np

from pgmstudio.engine import exact, memory
from pgmstudio.engine.exact import Slices
from pgmstudio.engine.kernel import Logs, Machine, Outcome, Plan, Problem
from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.unrolled import plain_question
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.walks import closure


@dataclass(frozen=True)
class Explanation:
    assignment: Mapping[str, Any]
    """Observed nodes too. A node that repeats has a list, nested by time and plates."""
    _log_weight: float = field(repr=False)
    _log_totals: Callable[[], tuple[float, float]] = field(repr=False, compare=False)
    positions: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """The same as positions of states, in arrays. Instances that a sparse plate lacks have -1."""

    @property
    def log_posterior(self) -> float:
        return min(0, self._log_weight - self._log_totals()[0])

    @property
    def log_probability(self) -> float:
        return self.log_posterior + self._log_totals()[1]

    @property
    def probability(self) -> float:
        """Of these states together with the evidence."""
        return math.exp(self.log_probability)

    @property
    def posterior(self) -> float:
        """Of these states, given the evidence."""
        return math.exp(self.log_posterior)


def k_most_probable(
    model: Model,
    k: int,
    evidence: Findings | None = None,
    *,
    targets: Iterable[str] | None = None,
    do: Findings | None = None,
    steps: int | None = None,
    memory: float | str | None = None,
) -> list[Explanation]:
    """The best first. There are fewer than k if no more are possible."""
    if k < 1:
        raise InvalidQuery("Ask for at least one explanation.")
    limits.require(k, limits.LISTED_SETS, "This list", "explanations")
    model, evidence, do, targets = plain_question(model, evidence, do, steps, targets)
    query, variables = Query(model, evidence, do, memory), model.variables
    names = list(variables.states) if targets is None else variables.checked(targets)
    states = {name: variables[name].discrete.states for name in names}
    query.require_numbers(names)
    query.require_exact(names)

    @cache
    def log_totals() -> tuple[float, float]:
        query.require_numbers((), with_evidence=True)
        log_evidence = query.log_partition(query.run(()).log_total) - query.log_normaliser()
        return query.run((), query.fitted).log_total, log_evidence

    number = query.network.number
    best = [
        (weight, {name: found.get(number[name], 0) for name in names}) for weight, found in _search(query, names, k)
    ]
    return [Explanation({n: states[n][at[n]] for n in names}, weight, log_totals, at) for weight, at in best]


@lru_cache(maxsize=16)
def _reusable_plan(problem: Problem) -> Plan | None:
    return exact.cheap_plan(problem)


def _search(query: Query, names: list[str], k: int) -> list[tuple[float, dict[int, int]]]:
    network, weights = query.network, query.fitted
    with memory.lock:
        plan, slices, fixed = None, exact.whole_slices(network, weights), {}
        if k == 1 and len(names) + len(network.anchors) == len(network.sizes):
            plan = _reusable_plan(Problem(slices.scopes, network.sizes, is_maximum=True))
        if plan is None or plan.schedule.memory > query.limit:
            certain = exact.certain_states(weights)
            fixed = {network.number[name]: state for name, state in certain.items()}
            free = tuple(network.number[name] for name in names if name not in certain and network.size(name) > 1)
            slices = _summed(
                exact.sliced(network, network.dag.in_order(network.relevant(names, weights)), certain, weights),
                free,
                network.sizes,
                query.limit,
            )
            asked = free if k > 1 else ()
            slices = slices._replace(
                scopes=(*slices.scopes, *((v,) for v in asked)),
                factors=[*slices.factors, *(np.ones(network.sizes[v]) for v in asked)],
            )
            plan = exact.finished_plan(Problem(slices.scopes, network.sizes, asked, is_maximum=True), query.limit)
        found = _best(memory.machine(plan, query.limit), plan.problem, slices, k)
    if not found:
        query.possible(Outcome(-math.inf, np.empty(0)))
    return [(value + slices.log_scale, states | fixed) for value, states in found]


def _summed(slices: Slices, free: tuple[int, ...], sizes: tuple[int, ...], limit: int) -> Slices:
    """Sums come before maxima: each connected set of the other variables becomes one factor over its border."""
    kept, last_holder = set(free), {v: position for position, scope in enumerate(slices.scopes) for v in scope}
    neighbours: dict[int, list[int]] = defaultdict(list)
    for position, scope in enumerate(slices.scopes):
        for variable in set(scope) - kept:
            neighbours[position].append(last_holder[variable])
            neighbours[last_holder[variable]].append(position)
    scopes: list[tuple[int, ...]] = []
    factors: list[Floats] = []
    soft: dict[int, Floats] = {}
    done: set[int] = set()
    for position, scope in enumerate(slices.scopes):
        if kept.issuperset(scope):
            soft.update({len(scopes): slices.weights[position]} if position in slices.weights else {})
            scopes.append(scope)
            factors.append(slices.factors[position])
        elif position not in done:
            done.update(group := sorted(closure(neighbours, [position])))
            border = tuple(sorted(kept.intersection(v for member in group for v in slices.scopes[member])))
            plan = exact.finished_plan(
                Problem(tuple(slices.scopes[member] for member in group), sizes, keep=border), limit
            )
            own = {place: slices.weights[member] for place, member in enumerate(group) if member in slices.weights}
            scopes.append(border)
            factors.append(
                memory.machine(plan, limit).logarithms([slices.factors[member] for member in group], own).view(Logs)
            )
    return Slices(tuple(scopes), factors, soft, slices.log_scale)


def _best(machine: Machine, problem: Problem, slices: Slices, k: int) -> list[tuple[float, dict[int, int]]]:
    """After Yanover and Weiss: max-marginals show the best way to differ from the best of each part of the space."""
    leaf = {
        variable: position
        for position, variable in enumerate(problem.marginals, len(problem.scopes) - len(problem.marginals))
    }
    cells = [(variable, state) for variable in problem.marginals for state in range(problem.sizes[variable])]
    rivals: list[tuple[float, int, dict[int, Floats], dict[int, int], tuple[int, int]]] = []
    found: list[tuple[float, dict[int, int]]] = []
    ties = count()

    def explore(masks: dict[int, Floats], best: dict[int, int] | None) -> None:
        value, maxima = machine.maximise(slices.factors, slices.weights | masks)
        if best is None and value > -math.inf:
            found.append((value, best := machine.best_states()))
        if best is not None and cells:
            maxima[[best[variable] == state for variable, state in cells]] = -np.inf
            if maxima.max() > -np.inf:
                heapq.heappush(rivals, (-maxima.max(), next(ties), masks, best, cells[maxima.argmax()]))

    explore({}, None)
    while rivals and len(found) < k:
        _, _, masks, best, (variable, state) = heapq.heappop(rivals)
        only = np.eye(problem.sizes[variable])[state]
        explore(masks | {leaf[variable]: only}, None)
        explore(masks | {leaf[variable]: masks.get(leaf[variable], 1) * (1 - only)}, best)
    return found
