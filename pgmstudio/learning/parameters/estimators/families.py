"""Named families whose arguments are plain numbers, by maximum likelihood."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from pgmstudio.learning.parameters.cases import Cases, moments
from pgmstudio.learning.parameters.estimators.base import Estimator, Task
from pgmstudio.learning.parameters.estimators.gaussians import GaussianEstimator
from pgmstudio.learning.parameters.estimators.tables import TableEstimator
from pgmstudio.model.arrays import Floats
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.family import Family, success_order
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.laws import special

LIKE_ROWS = ("bernoulli", "categorical", "normal")
"""These are a table or a Gaussian in other words, so they can be fitted where they are hidden too."""


def _spelt(family: Family, arguments: Iterable[Any]) -> Family:
    lists = (np.ravel(each).astype(np.float64).tolist() for each in arguments)
    return replace(family, texts=tuple(repr(each if len(each) > 1 else each[0]) for each in lists), is_invented=False)


class RowFamilyEstimator(Estimator):
    """Until it is finished, the distribution is a table or a Gaussian of one row."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        assert isinstance(task.current, Family)
        self._family = task.current
        law: Any = task.current.law(task.site, {})
        if task.site.domain.states:
            self._inner: Any = TableEstimator(replace(task, current=Table(law.probabilities, task.current.is_invented)))
        else:
            row = [law.mean.item(), law.root.item() ** 2]
            self._inner = GaussianEstimator(replace(task, current=Gaussian([row], task.current.is_invented)))

    def start(self, rng: Generator, is_first: bool) -> Any:
        return self._inner.start(rng, is_first)

    def estimate(self, cases: Cases, previous: Rows) -> Any:
        return self._inner.estimate(cases, previous)

    def penalty(self, distribution: Rows) -> float:
        return float(self._inner.penalty(distribution))

    def finished(self, distribution: Rows, cases: Cases, faint: float) -> tuple[Distribution, list[str]]:
        made, remarks = self._inner.finished(distribution, cases, faint)
        row = made.rows[0]
        match self._family.family:
            case "normal":
                arguments = [row[0], np.sqrt(row[1])]
            case "bernoulli":
                arguments = [row[:: success_order(self.site.domain)][0]]
            case _:
                arguments = [row]
        return replace(_spelt(self._family, arguments), is_invented=bool(made.invented_count)), remarks


class FamilyEstimator(Estimator):
    """From the values that were seen, since no exact method lets a child tell of the others."""

    def start(self, rng: Generator, is_first: bool) -> Family:
        return self._best

    def estimate(self, cases: Cases, previous: Family) -> Family:
        return self._best

    def finished(self, distribution: Family, cases: Cases, faint: float) -> tuple[Family, list[str]]:
        return distribution, []

    def _require(self, holds: Any, need: str) -> None:
        if not np.all(holds):
            family: Any = self.task.current
            raise InvalidQuery(f"The {family.family} family of {self.site.name} cannot be fitted: it needs {need}.")

    @cached_property
    def _best(self) -> Family:
        own = self.task.current
        assert isinstance(own, Family)
        seen = self.task.seen.whole
        self._require(len(seen), "at least one value")
        return _spelt(own, self._arguments(own, seen.own, seen.weights / seen.weights.sum()))

    def _arguments(self, own: Family, x: Floats, weights: Floats) -> Iterable[Any]:
        mean, family = weights @ x, own.family
        if family in ("poisson", "binomial"):
            self._require((x >= 0) & (x % 1 == 0), "whole numbers from 0")
            if family == "poisson":
                return [mean]
            trials = own.law(self.site, {}).arguments[0].item()  # type: ignore[union-attr]
            self._require(trials >= max(1, x.max()), f"an n of at least {max(1, x.max()):g}")
            return [trials, np.minimum(mean / trials, 1)]
        if family == "exponential":
            self._require((x >= 0) & (mean > 0), "values from 0, not all of them 0")
            return [1 / mean]
        self._require(np.ptp(x, axis=0) > 0, "at least two different values")
        if family == "uniform":
            return [x.min(), x.max()]
        if family in ("beta", "dirichlet"):
            parts = np.hstack([x, 1 - x]) if family == "beta" else x
            self._require(parts > 0, "values strictly between 0 and 1")
            self._require(abs(parts.sum(axis=1) - 1) < 1e-6, "vectors that sum to 1")
            alpha = _dirichlet(parts, weights)
            return alpha if family == "beta" else [alpha]
        self._require(x > 0, "positive values")
        if family == "log-normal":
            centre, variance = moments(np.log(x), weights)
            return [centre, np.sqrt(variance)]
        shape = _gamma_shape(float(weights @ (x / mean - 1 - np.log(x / mean))[:, 0]))
        return [shape, shape / mean]


def _gamma_shape(gap: float) -> float:
    """Solves log(a) - digamma(a) = gap, by Newton's method from a close approximation."""
    gap = max(gap, 1e-30)
    shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(8 if shape < 1e5 else 0):  # beyond, the approximation is better than the subtraction
        shape -= (np.log(shape) - special().digamma(shape) - gap) / (1 / shape - special().polygamma(1, shape))
    return float(shape)


def _dirichlet(parts: Floats, weights: Floats) -> Floats:
    """Newton's method from the moments. The Hessian is a diagonal plus a constant."""
    s, logs, (means, variances) = special(), weights @ np.log(parts), moments(parts, weights)
    alpha = means * max(1e-3, float((means * (1 - means)).sum() / variances.sum() - 1))
    for _ in range(200):
        gradient, diagonal = s.digamma(alpha.sum()) - s.digamma(alpha) + logs, s.polygamma(1, alpha)
        shift = (gradient / diagonal).sum() / (1 / s.polygamma(1, alpha.sum()) - (1 / diagonal).sum())
        step = (gradient + shift) / diagonal
        alpha = alpha + step / max(1, 2 * (-step / alpha).max())
        if (abs(step) < 1e-10 * alpha).all():
            break
    return np.asarray(alpha)
