"""Running one plan for many cases at once. Tensors have the shape (entries, cases).

The cases lie along the last axis, since NumPy is quick only along a long one. A tensor that is the same for all
cases may have just one.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.random import Generator

from pgmstudio.engine.kernel.arithmetic import LOGARITHMIC, MAXIMUM
from pgmstudio.engine.kernel.plan import Plan, Scope, Step
from pgmstudio.engine.kernel.tracing import index_of, settle
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.laws import draw_states

CHUNK_ENTRIES = 2**19
WORTH_THE_BLAS = 512
"""Products in one case of one step."""


class Forward(ABC):
    """One forward pass, from which the rest follows. The plan keeps some variables, and asks for no marginals."""

    one: float

    def __init__(self, plan: Plan, factors: Sequence[Floats]) -> None:
        self._schedule = schedule = plan.schedule
        self._scopes, self._sizes = plan.problem.scopes, plan.problem.sizes
        self._steps = [step for level in schedule.levels for step in level]
        self._tensors = {
            leaf: np.full((schedule.entries[leaf], 1), self.one) for leaf in range(len(factors), len(plan.leaves))
        }
        for leaf, factor in enumerate(factors):
            self._tensors[leaf] = self._arranged(factor, self._scopes[leaf], schedule.axes[leaf])
        for step in self._steps:
            product = self._product(*self._operands(step))
            order = step.batch + step.rows + step.columns
            self._tensors[step.result] = self._arranged(product, order, schedule.axes[step.result])
        self.totals = self._tensors[schedule.total]
        """The table over the kept variables."""

    @staticmethod
    def chunk_size(plan: Plan) -> int:
        """How many cases to run at a time, so that they stay in the processor's cache."""
        return max(1, CHUNK_ENTRIES // sum(plan.schedule.entries))

    @abstractmethod
    def _product(self, left: Floats, right: Floats) -> Floats: ...

    def _slope(self, left: Floats, right: Floats, tensor: int) -> Floats:
        return self._product(left, right)

    def _slopes(self, seed: Floats, leaves: Collection[int]) -> dict[int, Floats]:
        """The backward pass: the derivatives by these factors of the totals, weighted by the seed."""
        schedule, needed = self._schedule, set()
        for tensor in leaves:
            while tensor not in needed and tensor != schedule.total:
                needed.add(tensor)
                tensor = schedule.consumer[tensor]
        slopes = {schedule.total: seed}
        for step in (step for step in reversed(self._steps) if step.result in slopes):
            left, right = self._operands(step)
            slope = self._arranged(
                slopes.pop(step.result), schedule.axes[step.result], step.batch + step.rows + step.columns
            ).reshape(len(left), left.shape[1], right.shape[2], -1)
            if step.left in needed:
                slopes[step.left] = self._slope(slope, right.swapaxes(1, 2), step.left)
            if step.right in needed:
                slopes[step.right] = self._slope(left.swapaxes(1, 2), slope, step.right)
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


class Batch(Forward):
    """In logarithms, which lose nothing."""

    one = 0.0

    def _product(self, left: Floats, right: Floats) -> Floats:
        return log_product(left, right, self._schedule.problem.is_maximum)

    def _slope(self, left: Floats, right: Floats, tensor: int) -> Floats:
        return log_product(left, right)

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


class PlainBatch(Forward):
    """In plain floats, several times as fast. A case whose total is tiny must be repeated in logarithms."""

    one = 1.0

    def _product(self, left: Floats, right: Floats) -> Floats:
        return plain_product(left, right)

    def _slope(self, left: Floats, right: Floats, tensor: int) -> Floats:
        if self._tensors[tensor].shape[1] > 1 or left.shape[3] == 1:
            return plain_product(left, right)
        (batch, rows), columns = left.shape[:2], right.shape[2]
        summed = left.reshape(batch, rows, -1) @ right.swapaxes(1, 2).reshape(batch, columns, -1).swapaxes(1, 2)
        return summed.reshape(-1, 1)

    def expected(self, shares: Floats, leaves: Collection[int]) -> Mapping[int, Floats]:
        """Each factor times the derivative by it of the sum of `shares * totals`.

        For a factor that all cases have in common, that is summed over them.
        """
        seed = shares if self.totals.shape[1] > 1 else shares.sum(axis=1, keepdims=True)
        slopes = self._slopes(seed, leaves)
        return {leaf: self._as_given(slopes[leaf] * self._tensors[leaf], leaf) for leaf in leaves}


def plain_product(left: Floats, right: Floats) -> Floats:
    """As `log_product`. An operand that all cases share makes it one matrix product."""
    (batch, rows, inner, _), columns, cases = left.shape, right.shape[2], max(left.shape[3], right.shape[3])
    if inner == 1:
        product = left * right
    elif left.shape[3] == 1:
        product = left[..., 0] @ right.reshape(batch, inner, -1)
    elif right.shape[3] == 1:
        product = right[:, None, :, :, 0].swapaxes(2, 3) @ left
    elif rows * inner * columns > 8 * WORTH_THE_BLAS or cases < 8:
        a, b = (np.ascontiguousarray(each.transpose(3, 0, 1, 2)) for each in (left, right))
        product = (a @ b).transpose(1, 2, 3, 0)
    else:
        product = np.einsum("bric,bikc->brkc", left, right)
    return np.asarray(product).reshape(-1, cases)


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
