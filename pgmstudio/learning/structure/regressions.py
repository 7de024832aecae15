"""Likelihood ratios of nested regressions: a chi-squared statistic and its degrees, or None if the rows are too few."""

import math

import numpy as np

from pgmstudio.model.arrays import Floats, Indices

Ratio = tuple[float, int] | None

_SPARE_ROWS = 3
_EVENTS_PER_COEFFICIENT = 5
_NEWTON_STEPS = 30


def linear_ratio(values: Floats, base: Floats, extra: Floats, weights: Floats) -> Ratio:
    """With Bartlett's correction, which makes it nearly the F test even in a small stratum."""
    rows = float(weights.sum())
    small, large = _bases(base, extra, weights)
    degrees = large.shape[1] - small.shape[1]
    if not degrees or rows < large.shape[1] + _SPARE_ROWS:
        return None
    before, after = (float(weights @ (values - each @ ((weights * values) @ each)) ** 2) for each in (small, large))
    if before <= 1e-12 * rows:
        return None
    factor = rows - small.shape[1] - degrees / 2 - 1
    return max(factor * math.log(before / max(after, 1e-15 * before)), 0.0), degrees


def logistic_ratio(states: Indices, base: Floats, extra: Floats, weights: Floats) -> Ratio:
    """For multinomial logistic regressions."""
    tallies = np.bincount(states, weights)
    outcomes = np.asarray(states[:, None] == np.flatnonzero(tallies)[1:], dtype=float)
    small, large = _bases(base, extra, weights)
    degrees = outcomes.shape[1] * (large.shape[1] - small.shape[1])
    if not degrees or tallies.sum() - tallies.max() < _EVENTS_PER_COEFFICIENT * outcomes.shape[1] * large.shape[1]:
        return None
    before, coefficients = _logistic(outcomes, small, weights, np.zeros((small.shape[1], outcomes.shape[1])))
    after, _ = _logistic(outcomes, large, weights, (large.T * weights) @ small @ coefficients)
    return max(2 * (after - before), 0.0), degrees


def _bases(base: Floats, extra: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Orthonormal columns that span the regressors without and with the extra ones."""

    def basis(design: Floats) -> Floats:
        sizes, directions = np.linalg.eigh((design.T * weights) @ design)
        is_kept = sizes > 1e-11 * sizes[-1]
        return np.asarray(design @ (directions[:, is_kept] / np.sqrt(sizes[is_kept])))

    small = basis(base)
    return small, basis(np.hstack([small, extra / math.sqrt(weights.sum())]))


def _logistic(outcomes: Floats, design: Floats, weights: Floats, start: Floats) -> tuple[float, Floats]:
    """The greatest log-likelihood and its coefficients, by Newton's method with halved steps."""

    def judged(coefficients: Floats) -> tuple[float, Floats]:
        logits = design @ coefficients
        top = np.maximum(logits.max(axis=1), 0)
        odds = np.exp(logits - top[:, None])
        total = odds.sum(axis=1) + np.exp(-top)
        return float(weights @ ((outcomes * logits).sum(axis=1) - top - np.log(total))), odds / total[:, None]

    coefficients, (best, shares) = start, judged(start)
    side, classes = start.shape
    for _ in range(_NEWTON_STEPS):
        curvature = np.empty((side, classes, side, classes))
        for i in range(classes):
            for j in range(i + 1):
                spread = weights * shares[:, i] * ((i == j) - shares[:, j])
                curvature[:, i, :, j] = curvature[:, j, :, i] = (design.T * spread) @ design
        slope = (design.T * weights) @ (outcomes - shares)
        damped = curvature.reshape(start.size, -1) + 1e-12 * np.eye(start.size)
        step = np.linalg.solve(damped, slope.ravel()).reshape(start.shape)
        if (step * slope).sum() < 1e-8:
            break
        while (trial := judged(coefficients + step))[0] < best:
            step /= 2
        coefficients, (best, shares) = coefficients + step, trial
    return best, coefficients
