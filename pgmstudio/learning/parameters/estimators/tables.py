"""Tables by counting, with a Dirichlet prior whose weight is shared evenly among the rows."""

from functools import cached_property

import numpy as np
from numpy.random import Generator

from pgmstudio.learning.parameters.cases import Cases, is_known
from pgmstudio.learning.parameters.estimators.base import Estimator, Task, errors_for, meant_zeros, shares
from pgmstudio.model.arrays import Flags, Floats
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.support import Support
from pgmstudio.model.distributions.table import ProbabilityRows, Table

LEEWAY = 0.01
"""The share of a starting row that is spread evenly, if the row has a zero which EM could never leave."""


class Counting(Estimator):
    """For any kind whose rows are distributions over the node's states."""

    def __init__(self, task: Task, placeholder: ProbabilityRows, fixed: Flags) -> None:
        """The `fixed` cells stay 0."""
        super().__init__(task)
        self.fixed, self.even = fixed, shares(np.where(fixed, 0.0, 1.0))
        self.current: ProbabilityRows = self._sound(placeholder)
        is_current = task.settings.towards == "current" or not task.settings.prior
        self.fallback = self.current if is_current else self.current.with_rows(self.even, False)
        self.imagined = self.fallback.normalised * (task.settings.prior / len(fixed))

    def _opinion(self) -> Floats:
        rows = self.current.normalised
        is_trap = ((rows == 0) & ~self.fixed).any(axis=1, keepdims=True)
        return np.where(is_trap, (1 - LEEWAY) * rows + LEEWAY * self.even, rows)

    def _from_counts(self, counts: Floats, previous: Rows) -> Rows:
        totals = (weights := counts + self.imagined).sum(axis=1, keepdims=True)
        rows = np.divide(weights, totals, out=previous.rows.copy(), where=totals > 0)
        return previous.with_rows(rows, False)

    def penalty(self, distribution: Rows) -> float:
        if not self.task.settings.prior:
            return 0.0
        return float(self.imagined[self.imagined > 0] @ np.log(distribution.rows[self.imagined > 0]))


class TableEstimator(Counting):
    def __init__(self, task: Task) -> None:
        placeholder, own = Table.uniform(task.site.row_count, len(task.site.domain.states)), task.current
        fixed = np.zeros(placeholder.rows.shape, dtype=np.bool_)
        if task.keeps_zeros and isinstance(own, Table):
            fixed = meant_zeros(own, own.rows == 0)
        super().__init__(task, placeholder, fixed)

    def _counts(self, cases: Cases) -> Floats:
        if not len(cases) and cases.tally is not None:
            return cases.tally
        cells = cases.rows(self.site) * self.fixed.shape[1] + cases.own
        counts = np.bincount(cells, cases.weights, self.fixed.size).reshape(self.fixed.shape) * ~self.fixed
        return np.asarray(counts + (0.0 if cases.tally is None else cases.tally))

    @cached_property
    def _seen(self) -> Floats:
        return self._counts(self.task.seen.whole)

    def start(self, rng: Generator, is_first: bool) -> Table:
        task, states = self.task, self.fixed.shape[1]
        if is_first and task.is_latent and task.has_numbers:
            return Table(self._opinion())
        known = is_known(task.seen.own)
        unit = task.seen.weights.mean() if task.seen.weights.any() else 1
        overall = shares(np.bincount(task.seen.own[known], task.seen.weights[known], states) + unit) * ~self.fixed
        rows = shares(self._seen + self.imagined + unit * overall)
        if is_first and not task.is_latent:
            return Table(rows)
        # A hidden state that starts out rare seldom comes to stand for anything.
        return Table(shares(rows * rng.standard_gamma(2 if len(rows) > 1 else 20, rows.shape)))

    def estimate(self, cases: Cases, previous: Table) -> Rows:
        return self._from_counts(self._counts(cases), previous)

    def finished(self, distribution: Table, cases: Cases, faint: float) -> tuple[Rows, list[str]]:
        cells, seen = self._counts(cases), self._seen
        counts, whole = cells.sum(axis=1), seen.sum(axis=1)
        is_empty = self._emptied(counts, whole, faint)
        counts[is_empty] = 0
        # If the gaps fall mostly on one state, the row is known only as well as that state is.
        basis = np.minimum(whole, counts * ((seen + 1) / (cells + 1)).min(axis=1))
        basis += self.imagined.sum(axis=1) * (basis > 0)
        table = self._or_fallback(distribution.rows, is_empty, self.fallback)
        return table.with_support(Support(counts, basis, errors_for(self.fixed))), []
