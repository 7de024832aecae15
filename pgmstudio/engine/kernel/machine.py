"""Running a plan. All its tensors lie in one array, and each step is bound to its views beforehand."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.kernel import tracing
from pgmstudio.engine.kernel.arithmetic import LOGARITHMIC, MAXIMUM, PLAIN, Action, Arithmetic
from pgmstudio.engine.kernel.gathering import step_cells
from pgmstudio.engine.kernel.plan import Plan, Scope, Step
from pgmstudio.engine.kernel.tree import SMALL_STEP
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.caching import cached_property

SAFE_TOTAL = 1e-200
"""The processor reports underflow only on this thread, not on the BLAS's others. Above this total,
whatever was lost there is below 1e-100 of it, since no partial sum of probabilities exceeds 1."""


class Outcome(NamedTuple):
    log_total: float
    """The logarithm of the sum over all variables; minus infinity only if that is truly zero."""
    values: Floats
    """The marginals one after another, or the flat table over the kept variables; divided by the total."""


class Runner(ABC):
    """Sums in plain floats, and again in logarithms where those would lose something."""

    _total: Floats
    """The table over the kept variables, as of the last computation."""

    @abstractmethod
    def _compute(self, arithmetic: Arithmetic, factors: Sequence[Floats], weights: Mapping[int, Floats]) -> None: ...

    def _answer(self) -> Floats:
        return self._total

    def run(self, factors: Sequence[Floats], weights: Mapping[int, Floats]) -> Outcome:
        """`factors` are arrays in the order of their scopes, the last axis fastest, and must never change.

        `weights` multiply some of them along that axis.
        """
        log_scale = _log_scale(weights)
        try:
            with np.errstate(under="raise", over="raise"):
                self._compute(PLAIN, factors, weights)
                total = float(np.add.reduce(self._total))
                if SAFE_TOTAL < total < math.inf:
                    return Outcome(math.log(total) + log_scale, self._answer() / total)
        except FloatingPointError:
            pass
        with np.errstate(divide="ignore", under="ignore"):
            self._compute(LOGARITHMIC, factors, weights)
            log_total = float(np.logaddexp.reduce(self._total))
            if log_total == -math.inf:
                return Outcome(log_total, np.empty(0))
            logs = self._answer() - log_total
            # What is possible stays above zero, even if no float is small enough for it.
            values = np.where(logs > -math.inf, np.maximum(np.exp(logs), math.ulp(0)), 0.0)
            return Outcome(log_total + log_scale, values)

    def logarithms(self, factors: Sequence[Floats], weights: Mapping[int, Floats]) -> Floats:
        """Of the table over the kept variables, not divided by its total."""
        with np.errstate(divide="ignore", under="ignore"):
            self._compute(LOGARITHMIC, factors, weights)
        return self._total + _log_scale(weights)


class Machine(Runner):
    """Keeps its tensors between runs, and skips the large forward steps whose factors did not change."""

    def __init__(self, plan: Plan) -> None:
        self._schedule = schedule = plan.schedule
        self.memory = schedule.memory
        self._small = [[s for s in level if s.products <= SMALL_STEP] for level in schedule.levels]
        self._large = [[s for s in level if s.products > SMALL_STEP] for level in schedule.levels]
        # The results of one level's small steps lie side by side, to be written at once.
        order = [*range(len(plan.leaves)), schedule.seed]
        order += [step.result for level in (*self._small, *self._large) for step in level]
        ends = list(accumulate(schedule.entries[tensor] for tensor in order))
        self._start = dict(zip(order, [0, *ends], strict=False))
        self._arena = np.empty(ends[-1])
        self._scratch = np.empty((3, schedule.scratch))
        self._answer_cells: Indices | slice = self._cells(schedule.total)
        if schedule.marginals:
            self._answer_cells = np.concatenate(
                [np.arange(c.start, c.stop) for c in map(self._cells, schedule.marginals)]
            )
        self._total = self._flat(schedule.total)
        self._inputs = [self._view(leaf, scope) for leaf, scope in enumerate(plan.problem.scopes)]
        self._gathers = [self._gather(level) if level else None for level in self._small]
        self._programs: dict[Arithmetic, list[tuple[int, Action]]] = {}
        self._held: tuple[Arithmetic, Sequence[Floats], Mapping[int, Floats]] | None = None

    def slopes(self, factors: Sequence[Floats], weights: Mapping[int, Floats]) -> Outcome:
        """The logarithms of the total's derivatives by the factors' entries, one factor after another.

        Nothing is divided, so they are right where an entry or the total is zero.
        """
        try:
            with np.errstate(under="raise", over="raise"):
                self._compute(PLAIN, factors, weights)
            is_plain = SAFE_TOTAL < self._total[0] < math.inf
        except FloatingPointError:
            is_plain = False
        with np.errstate(divide="ignore", under="ignore"):
            if not is_plain:
                self._compute(LOGARITHMIC, factors, weights)
            cells, starts = self._slope_cells
            logs = np.log(self._arena.take(cells)) if is_plain else self._arena.take(cells)
            for leaf, each in weights.items():
                own = logs[starts[leaf] : starts[leaf + 1]].reshape(-1, len(each))
                own += np.log(each) - math.log(max(each.tolist()))
        log_scale = _log_scale(weights)
        logs += log_scale
        return Outcome((math.log(self._total[0]) if is_plain else float(self._total[0])) + log_scale, logs)

    @cached_property
    def _slope_cells(self) -> tuple[Indices, list[int]]:
        """Where the derivatives lie, in the order of the factors' entries; and where each factor's begin."""
        schedule, parts = self._schedule, []
        for tensor, scope in zip(schedule.slopes, schedule.problem.scopes, strict=True):
            axes, span = schedule.axes[tensor], self._cells(tensor)
            cells = np.arange(span.start, span.stop).reshape([schedule.problem.sizes[v] for v in axes])
            parts.append(cells.transpose([axes.index(v) for v in scope]).ravel())
        return np.concatenate(parts), list(accumulate(map(len, parts), initial=0))

    def maximise(self, factors: Sequence[Floats], weights: Mapping[int, Floats]) -> tuple[float, Floats]:
        """The logarithm of the largest product; and, in place of marginals, of the largest with each state."""
        with np.errstate(divide="ignore"):
            self._compute(MAXIMUM, factors, weights)
        return float(self._total[0]) + _log_scale(weights), self._answer() + _log_scale(weights)

    def best_states(self) -> dict[int, int]:
        """After `maximise`: states that give that product."""
        return tracing.best_states(self._choices, self._schedule.problem.sizes)

    def sample(self, rng: np.random.Generator, count: int) -> dict[int, Indices]:
        """After `run`: exact, independent draws of every variable."""
        assert self._held is not None
        return tracing.sample(self._choices, self._schedule.problem.sizes, self._held[0] is LOGARITHMIC, rng, count)

    @cached_property
    def _choices(self) -> list[tracing.Choice]:
        schedule, choices = self._schedule, []
        for step in (s for level in reversed(schedule.levels) for s in level if s.result <= schedule.total and s.inner):
            batch, rows, inner, columns = map(schedule.size, (step.batch, step.rows, step.inner, step.columns))
            left, right = (
                self._flat(step.left).reshape(batch, rows, inner),
                self._flat(step.right).reshape(batch, inner, columns),
            )
            choices.append(tracing.Choice(left, right, step.batch, step.rows, step.columns, step.inner))
        return choices

    def _compute(self, arithmetic: Arithmetic, factors: Sequence[Floats], weights: Mapping[int, Floats]) -> None:
        held, self._held = self._held, None  # an interrupted run leaves nothing to build on
        if held is None or held[0] is not arithmetic:
            self._arena[: self._start[self._schedule.seed] + 1] = arithmetic.one
            changed = set(range(len(factors)))
            current = None
        else:
            changed = held[2].keys() | weights.keys()
            if held[1] is not factors:
                changed.update(leaf for leaf, factor in enumerate(factors) if factor is not held[1][leaf])
            current = self._above(changed)
        for leaf in changed:
            target = self._inputs[leaf]
            target[...] = arithmetic.encode(factors[leaf], weights.get(leaf)).reshape(target.shape)
        if arithmetic not in self._programs:
            self._programs[arithmetic] = self._bind(arithmetic)
        for tensor, action in self._programs[arithmetic]:
            if current is None or tensor in current:
                action()
        self._held = arithmetic, factors, weights

    def _answer(self) -> Floats:
        return self._arena[self._answer_cells]

    def _above(self, leaves: set[int]) -> set[int]:
        """The forward tensors that depend on these leaves, and -1, which stands for all other steps."""
        stale, consumer = {-1}, self._schedule.consumer
        for tensor in leaves if self._schedule.scratch else ():
            while tensor not in stale:
                stale.add(tensor)
                tensor = consumer.get(tensor, -1)
        return stale

    def _cells(self, tensor: int) -> slice:
        return slice(self._start[tensor], self._start[tensor] + self._schedule.entries[tensor])

    def _flat(self, tensor: int) -> Floats:
        return self._arena[self._cells(tensor)]

    def _view(self, tensor: int, order: Scope) -> Floats:
        axes, sizes = self._schedule.axes[tensor], self._schedule.problem.sizes
        return self._flat(tensor).reshape([sizes[v] for v in axes]).transpose([axes.index(v) for v in order])

    def _gather(self, steps: list[Step]) -> tuple[Indices, Indices, Floats]:
        """For all products of these steps: where the two operands are, and which result cell they add to."""
        axes, sizes, start = self._schedule.axes, self._schedule.problem.sizes, self._start
        patterns = []
        for step in steps:
            grid = step.inner + axes[step.result]
            left, right = tuple(map(grid.index, axes[step.left])), tuple(map(grid.index, axes[step.right]))
            patterns.append(step_cells(tuple([sizes[v] for v in grid]), left, right, len(step.inner)))
        first, last = start[steps[0].result], steps[-1].result
        offsets = np.array([(start[s.left], start[s.right], start[s.result] - first) for s in steps]).T
        cells = np.concatenate(patterns, axis=1) + offsets.repeat([s.products for s in steps], axis=1)
        cells = np.ascontiguousarray(cells)
        return cells[:2], cells[2], self._arena[first : start[last] + self._schedule.entries[last]]

    def _bind(self, arithmetic: Arithmetic) -> list[tuple[int, Action]]:
        program: list[tuple[int, Action]] = []
        for gather, large in zip(self._gathers, self._large, strict=True):
            if gather is not None:
                program.append((-1, partial(_run_small_steps, arithmetic, self._arena, *gather)))
            for step in large:
                key = step.result if step.result <= self._schedule.total else -1
                program += [(key, action) for action in self._bind_large(step, arithmetic)]
        return program

    def _bind_large(self, step: Step, arithmetic: Arithmetic) -> list[Action]:
        before: list[Action] = []
        after: list[Action] = []
        size, matrices = self._schedule.size, []
        parts = (step.rows, step.inner), (step.inner, step.columns), (step.rows, step.columns)
        for tensor, (first, second), scratch in zip(step[:3], parts, self._scratch, strict=True):
            axes, shape = self._schedule.axes[tensor], (size(step.batch), size(first), size(second))
            if axes == step.batch + first + second:
                matrices.append(self._flat(tensor).reshape(shape))
            elif axes == step.batch + second + first:
                matrices.append(self._flat(tensor).reshape(shape[0], shape[2], shape[1]).swapaxes(1, 2))
            else:
                home = self._view(tensor, step.batch + first + second)
                away = scratch[: home.size].reshape(home.shape)
                matrices.append(away.reshape(shape))
                if tensor == step.result:
                    after.append(partial(np.copyto, home, away))
                else:
                    before.append(partial(np.copyto, away, home))
        return [*before, arithmetic.matrix_product(*matrices), *after]


def _log_scale(weights: Mapping[int, Floats]) -> float:
    return sum([math.log(max(each.tolist())) for each in weights.values()])


def _run_small_steps(arithmetic: Arithmetic, arena: Floats, pairs: Indices, targets: Indices, out: Floats) -> None:
    operands = arena.take(pairs)
    out[:] = arithmetic.sums(arithmetic.times(operands[0], operands[1]), targets, len(out))
