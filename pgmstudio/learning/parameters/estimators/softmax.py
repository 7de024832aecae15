"""Softmax rows by Newton's method, on scaled inputs and with a ridge too slight to matter unless states separate."""

import numpy as np
from numpy.random import Generator

from pgmstudio.learning.parameters.cases import Cases, moments
from pgmstudio.learning.parameters.estimators.base import Estimator, Task, meant_zeros
from pgmstudio.model import limits
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.distributions.support import Support
from pgmstudio.model.distributions.table import Table

RIDGE = 1e-6
NEWTON_STEPS = 100
UNSETTLED = 1e-3
"""If the ridge gives this share of the curvature in some direction, the data alone do not settle the weights."""


def _log_shares(scores: Floats) -> Floats:
    scores = scores - scores.max(axis=-1, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True)))


class Problem:
    """One row's. Weights are states by (1 + inputs), and only the states that are allowed take part."""

    def __init__(self, design: Floats, states: Indices, weights: Floats, ridge: float) -> None:
        self.design, self.states, self.weights, self.ridge = design, states, weights, ridge

    def value(self, point: Floats) -> float:
        logs = _log_shares(self.design @ point.T)[np.arange(len(self.states)), self.states]
        return float(self.weights @ logs - self.ridge / 2 * (point**2).sum())

    def slopes(self, point: Floats) -> tuple[Floats, Floats]:
        """The gradient, and minus the Hessian."""
        design, (count, width) = self.design, point.shape
        chances = np.exp(_log_shares(design @ point.T))
        misses = (self.states[:, None] == np.arange(count)) - chances
        curvature = np.empty((count, width, count, width))
        for a in range(count):
            for b in range(a + 1):
                block = (design.T * (self.weights * chances[:, a] * ((a == b) - chances[:, b]))) @ design
                curvature[a, :, b] = curvature[b, :, a] = block
        # Adding the same to every state's score changes nothing, so that direction is made stiff.
        stiff = self.weights.sum() * np.kron(np.full((count, count), 1 / count), np.eye(width))
        gradient = (misses.T * self.weights) @ design - self.ridge * point
        return gradient.ravel(), curvature.reshape(stiff.shape) + stiff + self.ridge * np.eye(point.size)

    def solved(self, point: Floats) -> Floats:
        value = self.value(point)
        for _ in range(NEWTON_STEPS):
            gradient, curvature = self.slopes(point)
            step = np.linalg.lstsq(curvature, gradient, rcond=1e-15)[0]
            if gradient @ step <= 1e-13 * (abs(value) + self.ridge):
                break
            trials = (point + step.reshape(point.shape) / 2**halvings for halvings in range(40))
            better = next(((each, new) for each in trials if (new := self.value(each)) > value), None)
            if better is None:
                break
            point, value = better
        return point


class SoftmaxEstimator(Estimator):
    """The prior is so many imagined cases at the mean of the inputs."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        site, own, count = task.site, task.current, len(task.site.domain.states)
        limits.require_table(site.name, site.row_count * count * (1 + len(site.inputs)))
        limits.require(count * (1 + len(site.inputs)), limits.GAUSSIAN_WEIGHTS, f"A row of {site.name}", "weights")
        even = Softmax.like(Table.uniform(site.row_count, count), len(site.inputs))
        self.current: Softmax = self._sound(even)
        self._fixed: Flags = np.zeros(even.rows.shape, dtype=np.bool_)
        if task.keeps_zeros and isinstance(own, Softmax):
            self._fixed = meant_zeros(own, np.isneginf(own.rows))
        self._allowed = ~self._fixed.reshape(even.coefficients.shape)[:, :, 0]
        self._centres, variances = moments(task.seen.inputs, task.seen.weights)
        self._varies, self._sizes = np.r_[True, variances > 0], np.sqrt(np.where(variances > 0, variances, 1))
        self._ridge = RIDGE * float(task.seen.weights.mean() if task.seen.weights.any() else 1)
        is_current = task.settings.towards == "current" or not task.settings.prior
        self._fallback = self.current if is_current else self._built(np.zeros(even.coefficients.shape))
        self._imagined = (
            np.exp(_log_shares(self._scaled(self._fallback)[:, :, 0])) * task.settings.prior / site.row_count
        )

    def _scaled(self, distribution: Softmax) -> Floats:
        biases, weights = distribution.coefficients[:, :, :1], distribution.coefficients[:, :, 1:]
        return np.concatenate([biases + (weights @ self._centres)[..., None], weights * self._sizes], axis=2)

    def _points(self, distribution: Softmax) -> Floats:
        """Scaled, and summing to 0 over the states that are allowed."""
        allowed = self._allowed[:, :, None]
        points = np.where(allowed, np.nan_to_num(self._scaled(distribution), neginf=-5), 0) * self._varies
        return np.asarray((points - points.sum(axis=1, keepdims=True) / allowed.sum(axis=1, keepdims=True)) * allowed)

    def _unscaling(self, row: int) -> tuple[Floats, Floats]:
        """The matrices that turn a point, from the left and the right, into scores relative to the last state."""
        left = np.eye(self._allowed.shape[1])
        left[:, np.flatnonzero(self._allowed[row])[-1]] -= 1
        right = np.diag(np.r_[1, 1 / self._sizes])
        right[1:, 0] = -self._centres / self._sizes
        return left * self._allowed[row, :, None], right

    def _built(self, points: Floats) -> Softmax:
        sides = map(self._unscaling, range(len(points)))
        rows = np.array([(left @ point @ right).ravel() for point, (left, right) in zip(points, sides, strict=True)])
        return Softmax(np.where(self._fixed, -np.inf, rows), False, points.shape[1])

    def _problems(self, cases: Cases) -> dict[int, Problem]:
        design = np.column_stack([np.ones(len(cases)), (cases.inputs - self._centres) / self._sizes])
        found, groups = {}, cases.by_row(self.site)
        for row in range(self.site.row_count) if self.task.settings.prior else groups:
            allowed, at = self._allowed[row], groups.get(row, np.empty(0, dtype=np.intp))
            at, count = at[allowed[cases.own[at]]], int(allowed.sum())
            found[row] = Problem(
                np.vstack([design[at], np.eye(1, design.shape[1]).repeat(count, axis=0)]),
                np.r_[(allowed.cumsum() - 1)[cases.own[at]], np.arange(count)],
                np.r_[cases.weights[at], self._imagined[row, allowed]],
                self._ridge,
            )
        return found

    def start(self, rng: Generator, is_first: bool) -> Softmax:
        task, shape = self.task, self.current.coefficients.shape
        if is_first and task.is_latent and task.has_numbers:
            return self._built(self._points(self.current))
        is_random = task.is_latent or not is_first
        return self._built(rng.standard_normal(shape) * self._varies / shape[2] if is_random else np.zeros(shape))

    def estimate(self, cases: Cases, previous: Softmax) -> Softmax:
        points = self._points(previous)
        for row, problem in self._problems(cases).items():
            points[row, self._allowed[row]] = problem.solved(points[row, self._allowed[row]])
        return self._built(points)

    def penalty(self, distribution: Softmax) -> float:
        points = self._points(distribution)
        logs = _log_shares(np.where(self._allowed, points[:, :, 0], -np.inf))
        return float(self._imagined[self._allowed] @ logs[self._allowed] - self._ridge / 2 * (points**2).sum())

    def finished(self, distribution: Softmax, cases: Cases, faint: float) -> tuple[Rows, list[str]]:
        site, whole, points = self.site, self.task.seen.whole, self._points(distribution)
        counts, basis = cases.totals(site), whole.totals(site)
        is_empty = self._emptied(counts, basis, faint)
        errors, is_unsettled = np.full(distribution.rows.shape, np.nan), False
        for row, problem in self._problems(whole).items():
            if basis[row]:
                allowed, (left, right) = self._allowed[row], self._unscaling(row)
                used = np.tile(self._varies, allowed.sum())
                values, vectors = np.linalg.eigh(problem.slopes(points[row, allowed])[1][np.ix_(used, used)])
                if values[0] * UNSETTLED < self._ridge:
                    is_unsettled = True
                    continue
                squares = (np.kron(left[:, allowed], right.T)[:, used] @ vectors) ** 2 @ (1 / values)
                errors[row] = np.where(squares > 0, np.sqrt(squares), np.nan)
        errors[self._fixed] = 0
        support = Support(counts * ~is_empty, basis, None if np.isnan(errors).all() else errors)
        remark = (
            f"The data do not settle the weights of {site.name}: its parents separate its states or are collinear, "
            "or a state never occurs. They are kept finite, but their sizes mean little."
        )
        made = self._or_fallback(distribution.rows, is_empty, self._fallback)
        return made.with_support(support), [remark] * is_unsettled
