"""Noisy-MAX by EM over the effect of each parent, which is never seen. No table over all the parents is formed."""

import numpy as np
from numpy.random import Generator

from pgmstudio.learning.parameters.cases import Cases
from pgmstudio.learning.parameters.estimators.base import Task, errors_for, meant_zeros, shares
from pgmstudio.learning.parameters.estimators.tables import Counting
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.support import Support
from pgmstudio.model.domains import Site

ROUNDS = 5


def _structural(gate: NoisyMax, site: Site) -> Flags:
    """The cells that are 0 because a parent's state has no effect. The leak is always fitted."""
    is_effect = np.arange(len(gate.ranking)) != gate.ranking[-1]
    is_idle = (meant_zeros(gate, gate.rows == 0) == is_effect).all(axis=1)
    is_idle[-1] = False
    for span in gate.spans(site).values():
        if is_idle[span].all():  # a parent of strength 0 is there to be fitted
            is_idle[span.start : span.stop - 1] = False
    return np.asarray(is_idle[:, None] & is_effect)


class NoisyMaxEstimator(Counting):
    is_iterative = True

    def __init__(self, task: Task) -> None:
        gate = task.current
        assert isinstance(gate, NoisyMax)
        self._rising = list(gate.ranking[::-1])
        self._starts = [span.start for span in gate.spans(task.site).values()]
        even = gate.with_rows(np.full(gate.rows.shape, 1 / len(gate.ranking)), True)
        super().__init__(task, even, _structural(gate, task.site))

    def start(self, rng: Generator, is_first: bool) -> Rows:
        if is_first and self.task.is_latent and self.task.has_numbers:
            return self.current.with_rows(self._opinion(), False)
        weights = np.where(self.fixed, 0.0, 1.0)
        weights[:, self._rising[0]] = len(self._rising) * max(1, len(self._starts) / 2)
        if self.task.is_latent or not is_first:
            weights *= rng.standard_gamma(2, weights.shape)
        return self.current.with_rows(shares(weights), False)

    def _acting(self, cases: Cases) -> Indices:
        """Causes by cases: the row that acts. The leak is the last cause."""
        rows = [start + states.astype(np.intp) for start, states in zip(self._starts, cases.parents, strict=True)]
        return np.array([*rows, np.full(len(cases), len(self.fixed) - 1)])

    def estimate(self, cases: Cases, previous: Rows) -> Rows:
        cells = self._acting(cases) * len(self._rising) + np.argsort(self._rising)[cases.own]
        for _ in range(ROUNDS if len(cases) else 1):
            counts = self._effects(cells, cases.weights, previous) + (0 if cases.tally is None else cases.tally)
            previous = self._from_counts(counts, previous)
        return previous

    def _effects(self, cells: Indices, weights: Floats, gate: Rows) -> Floats:
        """The expected count of each effect in each row. `cells` has the acting row and the rank that was seen.

        No effect is above that rank. Given that, the causes reach it independently, and at least one does.
        """
        rows = gate.rows[:, self._rising]
        upto = rows.cumsum(axis=1)
        reaches = np.divide(rows, upto, out=np.ones_like(rows), where=upto > 0)
        with np.errstate(divide="ignore"):
            misses = np.log1p(-reaches).ravel()[cells]
        others = np.zeros_like(misses)  # by sums from both ends, since -inf cannot be subtracted
        others[1:] = misses[:-1].cumsum(axis=0)
        others[:-1] += misses[:0:-1].cumsum(axis=0)[::-1]
        some = -np.expm1(misses.sum(axis=0))
        scaled = np.divide(weights, some, out=np.zeros_like(some), where=some > 0)
        at, below = (
            np.bincount(cells.ravel(), np.broadcast_to(each, cells.shape).ravel(), rows.size).reshape(rows.shape)
            for each in (scaled, -np.expm1(others) * scaled)
        )
        below = np.divide(below, upto, out=np.zeros_like(rows), where=upto > 0)
        counts = at * reaches * (upto > 0)
        counts[:, :-1] += rows[:, :-1] * below[:, :0:-1].cumsum(axis=1)[:, ::-1]
        return np.asarray(counts[:, np.argsort(self._rising)])

    def _counts(self, cases: Cases) -> Floats:
        rows = self._acting(cases)
        counts = np.bincount(rows.ravel(), np.tile(cases.weights, len(rows)), len(self.fixed))
        return np.asarray(counts + (0.0 if cases.tally is None else cases.tally.sum(axis=1)))

    def finished(self, distribution: Rows, cases: Cases, faint: float) -> tuple[Rows, list[str]]:
        is_empty = self._emptied(counts := self._counts(cases), self._counts(self.task.seen.whole), faint)
        support = Support(counts * ~is_empty, np.zeros(len(counts)), errors_for(self.fixed))
        return self._or_fallback(distribution.rows, is_empty, self.fallback).with_support(support), []
