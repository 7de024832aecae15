"""Running one plan for many cases at once. Tensors have the shape (entries, cases).

The cases lie along the last axis, since NumPy is quick only along a long one. A tensor that is the same for all
cases may have just one.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.random import Generator

from pgmstudio.engine.kernel.arithmetic import LOGARITHMIC, MAXIMUM
from pgmstudio.engine.kernel.plan import Plan, Schedule, Scope, Step
from pgmstudio.engine.kernel.tracing import index_of, settle
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.laws import draw_states

CHUNK_ENTRIES = 2**19
WORTH_THE_BLAS = 512
"""Products in one case of one step."""


def leading_to(schedule: Schedule, leaves: Collection[int]) -> set[int]:
    """These factors, and all that is made from them but the total."""
    found = set()
    for tensor in leaves:
        while tensor not in found and tensor != schedule.total:
            found.add(tensor)
            tensor = schedule.consumer[tensor]
    return found


class Batch:
    """One forward pass, from which the rest follows. The plan keeps some variables, and asks for no marginals.

    It works in logarithms, which lose nothing.
    """

    def __init__(self, plan: Plan, factors: Sequence[Floats]) -> None:
        self._schedule = schedule = plan.schedule
        self._scopes, self._sizes = plan.problem.scopes, plan.problem.sizes
        self._steps = [step for level in schedule.levels for step in level]
        self._tensors = {leaf: np.zeros((schedule.entries[leaf], 1)) for leaf in range(len(factors), len(plan.leaves))}
        for leaf, factor in enumerate(factors):
            self._tensors[leaf] = self._arranged(factor, self._scopes[leaf], schedule.axes[leaf])
        for step in self._steps:
            product = log_product(*self._operands(step), plan.problem.is_maximum)
            order = step.batch + step.rows + step.columns
            self._tensors[step.result] = self._arranged(product, order, schedule.axes[step.result])
        self.totals = self._tensors[schedule.total]
        """The table over the kept variables."""

    @staticmethod
    def chunk_size(plan: Plan) -> int:
        """How many cases to run at a time, so that they stay in the processor's cache."""
        return max(1, CHUNK_ENTRIES // sum(plan.schedule.entries))

    def _slopes(self, seed: Floats, leaves: Collection[int]) -> dict[int, Floats]:
        """The backward pass: the derivatives by these factors of the totals, weighted by the seed."""
        schedule, needed = self._schedule, leading_to(self._schedule, leaves)
        slopes = {schedule.total: seed}
        for step in (step for step in reversed(self._steps) if step.result in slopes):
            left, right = self._operands(step)
            slope = self._arranged(
                slopes.pop(step.result), schedule.axes[step.result], step.batch + step.rows + step.columns
            ).reshape(len(left), left.shape[1], right.shape[2], -1)
            if step.left in needed:
                slopes[step.left] = log_product(slope, right.swapaxes(1, 2))
            if step.right in needed:
                slopes[step.right] = log_product(left.swapaxes(1, 2), slope)
        return slopes

    def _as_given(self, tensor: Floats, leaf: int) -> Floats:
        return self._arranged(tensor, self._schedule.axes[leaf], self._scopes[leaf])

    def _operands(self, step: Step) -> tuple[Floats, Floats]:
        batch, rows, inner, columns = map(self._schedule.size, (step.batch, step.rows, step.inner, step.columns))
        left, right = self._tensors[step.left], self._tensors[step.right]
        return left.reshape(batch, rows, inner, -1), right.reshape(batch, inner, columns, -1)

    def _arranged(self, tensor: Floats, present: Scope, wanted: Scope) -> Floats:
        if present == wanted:
            return tensor
        spread = tensor.reshape(*(self._sizes[v] for v in present), -1)
        return spread.transpose(*map(present.index, wanted), len(present)).reshape(tensor.shape)

    def posteriors(self, kept: Floats, leaves: Collection[int]) -> Mapping[int, Floats]:
        """Over the scopes of some factors, given the posterior over the kept variables."""
        # Where a total is zero so is its posterior, and it must pass nothing back.
        slopes = self._slopes(kept - np.where(self.totals > -np.inf, self.totals, np.inf), leaves)
        return {leaf: self._as_given(slopes[leaf] + self._tensors[leaf], leaf) for leaf in leaves}

    def sample(self, rng: Generator | None, cases: Indices, kept: Mapping[int, Indices]) -> dict[int, Indices]:
        """A draw of every variable for each of these cases, given the states of the kept ones.

        Without `rng`, after a pass of maxima: the best states.
        """
        states = dict(kept)
        for step in (step for step in reversed(self._steps) if step.inner):
            left, right = self._operands(step)
            at, row, column = (index_of(each, states, self._sizes) for each in (step.batch, step.rows, step.columns))
            logs = left[at, row, :, cases % left.shape[3]] + right[at, :, column, cases % right.shape[3]]
            logs -= logs.max(axis=1, keepdims=True)
            drawn = logs.argmax(axis=1) if rng is None else draw_states(np.exp(logs), rng.random(len(cases)))
            settle(step.inner, drawn, states, self._sizes)
        return states


def log_product(left: Floats, right: Floats, is_maximum: bool = False) -> Floats:
    """[batch, rows, inner, cases] times [batch, inner, columns, cases], with the first three axes made one."""
    (batch, rows, inner, _), columns, cases = left.shape, right.shape[2], max(left.shape[3], right.shape[3])
    if inner == 1:
        return (left + right).reshape(-1, cases)
    with np.errstate(divide="ignore", under="ignore"):
        if batch * rows * inner * columns > WORTH_THE_BLAS:
            a, b = (np.broadcast_to(each, (*each.shape[:3], cases)).transpose(3, 0, 1, 2) for each in (left, right))
            out = np.empty((cases * batch, rows, columns))
            arithmetic = MAXIMUM if is_maximum else LOGARITHMIC
            arithmetic.matrix_product(a.reshape(-1, rows, inner), b.reshape(-1, inner, columns), out)()
            return out.reshape(cases, -1).T
        terms = left[:, :, :, None] + right[:, None]
        if is_maximum:
            return np.asarray(terms.max(axis=2)).reshape(-1, cases)
        scale = terms.max(axis=2, keepdims=True).clip(min=-1e300)
        terms -= scale
        return np.asarray(np.log(np.exp(terms, out=terms).sum(axis=2)) + scale[:, :, 0]).reshape(-1, cases)
