"""Posteriors boiled down to what a window shows, small enough to send from one process to another."""

from typing import NamedTuple

import numpy as np

from pgmstudio.engine.posterior import Marginal
from pgmstudio.model.arrays import Floats

BINS = 45


class Summary(NamedTuple):
    """Of a continuous node. The histogram is that of a scalar; a vector has none."""

    mean: list[float]
    sd: list[float]
    edges: list[float]
    masses: list[float]

    @classmethod
    def of(cls, marginal: Marginal) -> "Summary":
        mean, covariance = marginal.mixture.moments
        has_shape = len(mean) == 1 and 0 < covariance[0, 0] < np.inf
        edges, masses = marginal.mixture.histogram(BINS) if has_shape else (np.empty(0), np.empty(0))
        return cls(mean.tolist(), np.sqrt(covariance.diagonal()).tolist(), edges.tolist(), masses.tolist())


class Profile(NamedTuple):
    """All about one number, or one element of a vector."""

    mean: float
    sd: float
    percentiles: list[float]
    exceeds: float | None
    edges: Floats
    masses: Floats
    cumulative: Floats
    error: float | None

    @classmethod
    def of(cls, marginal: Marginal, element: int, shares: list[float], threshold: float | None) -> "Profile":
        mixture = marginal.mixture
        (mean, covariance), (edges, masses) = (
            mixture.moments,
            mixture.histogram(BINS if marginal.error is not None else 4 * BINS, element),
        )
        error = (
            None
            if marginal.error is None
            else float(marginal.error.max() if marginal.states else marginal.error[element])
        )
        exceeds = None if threshold is None else float(mixture.tail(threshold, True, element)[0])
        quantiles = [mixture.quantile(share, element) for share in shares]
        sd = float(np.sqrt(covariance[element, element]))
        return cls(
            float(mean[element]), sd, quantiles, exceeds, edges, masses, mixture.tail(edges, False, element), error
        )
