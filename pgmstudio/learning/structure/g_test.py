"""The G-test of independence within strata, with degrees of freedom adjusted for sparse tables."""

import math

import numpy as np

from pgmstudio.learning.structure.counting import Counts
from pgmstudio.learning.structure.outcome import Outcome
from pgmstudio.model.arrays import Floats

_WELL_FILLED = 5
_BELOW_THE_MEAN, _SUMMED_VALUES = 12, 29
_WIDEST_VARIANCE = 9


def g_test(counts: Counts) -> Outcome:
    """Of tables in shape (strata, x, y).

    States that a stratum lacks give no degrees of freedom. Small expected counts make G too large on average, which
    would raise false alarms; the degrees are then raised to its mean over all tables with these margins.
    """
    across, down = counts.sum(axis=2), counts.sum(axis=1)
    totals, heights, widths = across.sum(axis=1), (across > 0).sum(axis=1), (down > 0).sum(axis=1)
    rows, is_telling = float(totals.sum()), (heights > 1) & (widths > 1)
    if not (degrees := float((heights - 1)[is_telling] @ (widths - 1)[is_telling])):
        return Outcome("G", rows)
    stratum, x, y = np.nonzero(((across > 0) & is_telling[:, None])[:, :, None] & (down > 0)[:, None, :])
    seen, margins = counts[stratum, x, y], np.array([across[stratum, x], down[stratum, y], totals[stratum]], float)
    expected = margins[0] * margins[1] / margins[2]
    statistic = max(float(_deviances(seen, expected).sum()), 0.0)
    pearson = float(((seen - expected) ** 2 / expected).sum())
    if expected.min() < _WELL_FILLED:
        degrees = max(degrees, _mean_statistic(*np.maximum(margins.round(), 1)))
    cramers_v = math.sqrt(pearson / rows / (np.minimum(heights, widths).max() - 1))
    return Outcome.of_chi_squared("G", rows, statistic, degrees, cramers_v)


def _deviances(seen: Counts, expected: Floats) -> Floats:
    return np.asarray(2 * seen * np.log(np.maximum(seen, 1e-100) / expected))


def _mean_statistic(a: Floats, b: Floats, n: Floats) -> float:
    """Given its margins a and b out of n, each cell is hypergeometric. A wide one adds its variance over its mean."""
    mean = a * b / n
    variance = mean * (n - a) * (n - b) / (n * np.maximum(n - 1, 1))
    is_narrow = variance < _WIDEST_VARIANCE
    wide = float((variance / mean)[~is_narrow].sum())
    a, b, n, mean = (each[is_narrow, None] for each in (a, b, n, mean))
    values = np.maximum(mean.round() - _BELOW_THE_MEAN, np.maximum(a + b - n, 0)) + np.arange(_SUMMED_VALUES)
    below = values[:, :-1]
    odds = np.ones_like(values)
    steps = np.maximum(a - below, 0) * np.maximum(b - below, 0) / ((below + 1) * (n - a - b + below + 1))
    np.cumprod(steps, axis=1, out=odds[:, 1:])
    return wide + float(((odds * _deviances(values, mean)).sum(axis=1) / odds.sum(axis=1)).sum())
