"""Tests of whether two nodes are independent given others, each on the rows that have values for all of them."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from pgmstudio.learning.structure.counting import Counter
from pgmstudio.learning.structure.g_test import g_test
from pgmstudio.learning.structure.gaussian_scores import GaussianScores, residual_moments
from pgmstudio.learning.structure.outcome import LEAST_ROWS, Kind, Outcome
from pgmstudio.learning.structure.regressions import linear_ratio, logistic_ratio
from pgmstudio.learning.structure.sample import Sample, groups
from pgmstudio.model.arrays import Floats, Indices

_MOST_CELLS = 5_000_000
_MOST_COEFFICIENTS = 400


class Tests:
    def __init__(self, sample: Sample) -> None:
        self.sample, self._counter, self._gaussians = sample, Counter(sample), GaussianScores(sample, 0)

    def run(self, x: int, y: int, given: Sequence[int]) -> Outcome:
        sizes = self.sample.sizes
        x, y = sorted((x, y), key=lambda node: (sizes[node], node))
        discrete, continuous = self.sample.split(given)
        if sizes[x] and not continuous:
            return self._g(x, y, discrete)
        if not sizes[y] and not discrete:
            return self._fisher_z(x, y, continuous)
        return self._likelihood_ratio(x, y, discrete, continuous)

    def _g(self, x: int, y: int, given: list[int]) -> Outcome:
        sample = self.sample
        strata = min(sample.length, math.prod(sample.sizes[node] for node in given))
        if strata * sample.sizes[x] * sample.sizes[y] > _MOST_CELLS:
            return Outcome("G", sample.cases(sample.rows_with([x, y, *given])))
        return g_test(self._counter.crossed(x, y, given))

    def _fisher_z(self, x: int, y: int, given: list[int]) -> Outcome:
        moments = self._gaussians.moments([], [*given, x, y], ())[0]
        rows, ((xx, xy), (_, yy)) = float(moments[0, 0]), residual_moments(moments, len(given) + 1).tolist()
        if rows < LEAST_ROWS + len(given) or min(xx, yy) <= 1e-10 * rows:
            return Outcome("Fisher z", rows)
        r = min(max(xy / math.sqrt(xx * yy), -1 + 1e-15), 1 - 1e-15)
        z = math.atanh(r) * math.sqrt(rows - len(given) - 3)
        return Outcome("Fisher z", rows, z, 1, r, math.erfc(abs(z) / math.sqrt(2)))

    def _likelihood_ratio(self, x: int, y: int, discrete: list[int], continuous: list[int]) -> Outcome:
        """In each stratum x is regressed on the continuous nodes, with and without y."""
        sample, sizes = self.sample, self.sample.sizes
        kind: Kind = "logistic LR" if sizes[x] else "Gaussian LR"
        rows = sample.rows_with([x, y, *discrete, *continuous])
        statistic = degrees = used = 0.0
        if max(sizes[x] - 1, 1) * (sizes[y] + 2 * len(continuous)) <= _MOST_COEFFICIENTS:
            for own in self._strata(discrete, rows):
                base, extra = self._gaussians.design(continuous, own).T, self._regressors(y, own)
                weights = np.ones(len(own)) if sample.weights is None else sample.weights[own]
                if sizes[x]:  # the squares allow for states under which a number has different variances
                    part = logistic_ratio(sample.columns[x][own], np.hstack([base, base[:, 1:] ** 2]), extra, weights)
                else:
                    part = linear_ratio(sample.standard[x][own], base, extra, weights)
                if part is not None:
                    statistic, degrees, used = statistic + part[0], degrees + part[1], used + float(weights.sum())
        if not degrees:
            return Outcome(kind, sample.cases(rows))
        return Outcome.of_chi_squared(kind, used, statistic, degrees, math.sqrt(-math.expm1(-statistic / used)))

    def _strata(self, discrete: list[int], rows: Indices | slice) -> Iterator[Indices]:
        for members in groups(self.sample.strata(discrete, rows)[0]):
            if len(members):
                yield members if isinstance(rows, slice) else rows[members]

    def _regressors(self, node: int, rows: Indices) -> Floats:
        if not self.sample.sizes[node]:
            return self.sample.standard[node][rows, None]
        states = self.sample.columns[node][rows]
        return np.asarray(states[:, None] == np.flatnonzero(np.bincount(states))[1:], dtype=float)
