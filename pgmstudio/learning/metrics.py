"""How good predictions were. Every row has a weight."""

import math
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.rows.forecast import most_probable_states
from pgmstudio.model.arrays import Flags, Floats, Indices

CURVE_POINTS = 300
CALIBRATION_BINS = 10
INTERVAL_LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class Measure(NamedTuple):
    """Over all rows that were scored; and for each fold that had such a row."""

    value: float
    baseline: float
    higher_is_better: bool
    folds: tuple[float, ...] = ()

    @property
    def spread(self) -> float:
        """The standard deviation across folds; NaN if there is none."""
        return float(np.std(self.folds, ddof=1)) if len(self.folds) > 1 and np.isfinite(self.folds).all() else math.nan

    @property
    def beats_baseline(self) -> bool:
        return (self.value - self.baseline) * (1 if self.higher_is_better else -1) > 1e-9

    @property
    def trails_baseline(self) -> bool:
        return self._replace(value=self.baseline, baseline=self.value).beats_baseline


class Roc(NamedTuple):
    """One state against the rest. The area is that of the whole curve, before it was thinned; guessing gets 0.5."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    area: float


class Calibration(NamedTuple):
    """For each bin that has rows: the mean probability given, the share that came true, and the rows' weight.

    For a number: the probability of each central interval, and the share of true values inside it.
    """

    predicted: Floats
    observed: Floats
    weights: Floats


def weighted_mean(values: Floats, weights: Floats) -> float:
    return float(values @ weights / weights.sum())


def state_scores(logs: Floats, truth: Indices) -> dict[str, Floats]:
    """For each row, from the logarithms of the states' probabilities. The Brier score sums over all states."""
    rows, misses = np.arange(len(truth)), np.exp(logs)
    misses[rows, truth] -= 1
    hits = most_probable_states(logs) == truth
    return {"accuracy": hits.astype(np.float64), "log loss": -logs[rows, truth], "Brier score": (misses**2).sum(axis=1)}


def confusion_matrix(logs: Floats, truth: Indices, weights: Floats) -> Floats:
    """True states down, most probable ones across."""
    size = logs.shape[1]
    cells = np.bincount(np.ravel_multi_index((truth, most_probable_states(logs)), (size, size)), weights, size**2)
    return np.asarray(cells, dtype=np.float64).reshape(size, size)


def roc_curve(logs: Floats, is_true: Flags, weights: Floats) -> Roc:
    """Some rows must be true and some not. Scores that differ only by rounding are tied."""
    order = np.argsort(-logs, kind="stable")
    scores = logs[order]
    ends = np.flatnonzero(np.append(scores[1:] < scores[:-1] * (1 + 1e-12) - 1e-15, True))
    false, true = (np.append(0, (weights * side)[order].cumsum()[ends]) for side in (~is_true, is_true))
    false, true = false / false[-1], true / true[-1]
    area = float(np.diff(false) @ (true[1:] + true[:-1]) / 2)
    if len(false) > CURVE_POINTS:
        after = np.searchsorted(false + true, np.linspace(0, 2, CURVE_POINTS // 2)).clip(1, len(false) - 1)
        kept = np.unique([after - 1, after])  # both ends of a long straight piece
        false, true = false[kept], true[kept]
    return Roc(false, true, area)


def calibration_bins(probabilities: Floats, is_true: Flags, weights: Floats) -> Calibration:
    bins = np.minimum((probabilities * CALIBRATION_BINS + 1e-9).astype(np.intp), CALIBRATION_BINS - 1)
    totals, given, found = (np.bincount(bins, weights * each) for each in (1.0, probabilities, is_true))
    used = totals > 0
    return Calibration(given[used] / totals[used], found[used] / totals[used], totals[used].astype(np.float64))


def interval_coverage(ranks: Floats, weights: Floats) -> Calibration:
    """`ranks` say how much of each row's distribution lay below the true value."""
    inside = [weighted_mean(np.where(abs(ranks - 0.5) <= level / 2, 1.0, 0.0), weights) for level in INTERVAL_LEVELS]
    return Calibration(np.array(INTERVAL_LEVELS), np.array(inside), np.full(len(inside), weights.sum()))
