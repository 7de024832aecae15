"""Tests of whether two nodes are independent given others, each on the rows that have values for all of them."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from pgmstudio.learning.structure.counting import Counter, Counts
from pgmstudio.learning.structure.gaussian_scores import GaussianScores, residual_moments
from pgmstudio.learning.structure.regressions import linear_ratio, logistic_ratio
from pgmstudio.learning.structure.sample import Sample, groups
from pgmstudio.learning.structure.table_scores import x_log_x
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.laws import special

Kind = Literal["G", "Fisher z", "Gaussian LR", "logistic LR"]

ROWS_PER_DEGREE = 5
LEAST_ROWS = 10
_MOST_CELLS = 5_000_000
_MOST_COEFFICIENTS = 400


class Outcome(NamedTuple):
    test: Kind
    rows: float
    statistic: float = 0.0
    degrees: float = 0
    effect: float = 0.0
    """Cramér's V for states; otherwise a partial correlation, which has a sign only between two numbers."""
    p: float | None = None
    """None if the rows are too few to tell."""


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
        if not degrees or used < max(LEAST_ROWS, ROWS_PER_DEGREE * degrees):
            return Outcome(kind, sample.cases(rows))
        effect = math.sqrt(-math.expm1(-statistic / used))
        return Outcome(kind, used, statistic, degrees, effect, _tail(statistic, degrees))

    def _strata(self, discrete: list[int], rows: Indices | slice) -> Iterator[Indices]:
        for members in groups(self.sample.strata(discrete, rows)[0]):
            if len(members):
                yield members if isinstance(rows, slice) else rows[members]

    def _regressors(self, node: int, rows: Indices) -> Floats:
        if not self.sample.sizes[node]:
            return self.sample.standard[node][rows, None]
        states = self.sample.columns[node][rows]
        return np.asarray(states[:, None] == np.flatnonzero(np.bincount(states))[1:], dtype=float)


def g_test(counts: Counts) -> Outcome:
    """Of tables in shape (strata, x, y). States that a stratum lacks give it no degrees of freedom."""
    across, down = counts.sum(axis=2), counts.sum(axis=1)
    totals, heights, widths = across.sum(axis=1), (across > 0).sum(axis=1), (down > 0).sum(axis=1)
    rows, degrees = float(totals.sum()), int(((heights - 1) * (widths - 1))[totals > 0].sum())
    if not degrees:
        return Outcome("G", rows)
    terms = x_log_x(counts).sum() + x_log_x(totals).sum() - x_log_x(across).sum() - x_log_x(down).sum()
    statistic = max(2 * float(terms), 0.0)
    expected = across[:, :, None] * down[:, None, :] / np.maximum(totals, 1e-300)[:, None, None]
    pearson = float(((counts - expected) ** 2 / np.maximum(expected, 1e-300)).sum())
    effect = math.sqrt(pearson / rows / (np.minimum(heights, widths).max() - 1))
    is_enough = rows >= max(LEAST_ROWS, ROWS_PER_DEGREE * degrees)
    return Outcome("G", rows, statistic, degrees, effect, _tail(statistic, degrees) if is_enough else None)


def _tail(statistic: float, degrees: float) -> float:
    return float(special().chdtrc(degrees, statistic))
