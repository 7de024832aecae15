"""Linear-Gaussian rows by weighted least squares on centred, scaled values."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pgmstudio.learning.parameters.cases import Cases, centred, is_known, moments
from pgmstudio.learning.parameters.estimators.base import Estimator, Task, shares
from pgmstudio.model.arrays import Flags, Floats
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.support import Support
from pgmstudio.model.errors import InvalidQuery, counted

COLLINEAR = 1e-9
"""A combination of scaled parents that varies less than this gets no weight."""
NARROWEST = 1e-11
"""Of a covariance's eigenvalues, relative to the largest. The engine takes much less for 0."""
CANDIDATES = 2000
LARGEST = 1e74
"""Of a value, so that a variance stays within what a model can hold."""


class Regression(NamedTuple):
    coefficients: Floats
    covariance: Floats
    leverage: Floats
    """For the bias and each weight, its variance in units of the noise's; NaN if the data do not settle it."""
    is_collinear: bool


def regression(inputs: Floats, own: Floats, weights: Floats, spread: Floats | None, kept: Floats) -> Regression:
    """An input that does not vary has the weight that `kept` gives it, as outputs by inputs."""
    count, total = inputs.shape[1], weights.sum()
    mean, misses = centred(np.hstack([inputs, own]), weights)
    misses *= np.sqrt(weights / total)[:, None]
    if spread is not None and spread.any():
        misses = np.vstack([misses, _root(spread / total).T])
    x, y = misses[:, :count], misses[:, count:]
    sizes = np.sqrt((x * x).sum(axis=0))
    varies = sizes > 1e-14 * abs(mean[:count])
    slopes, leverage, is_collinear = kept.copy(), np.r_[1, np.full(count, np.nan)], False
    if varies.any():
        left, values, right = np.linalg.svd(x[:, varies] / sizes[varies], full_matrices=False)
        # Rounding of values with a large offset must not pass for variation.
        used = values > max(COLLINEAR, min(0.1, 1e-15 * (abs(mean[:count][varies]) / sizes[varies]).max()))
        inverse = right[used].T / values[used] / sizes[varies, None]
        parts = left[:, used].T @ y
        slopes[:, varies], y = (inverse @ parts).T, y - left[:, used] @ parts
        is_collinear = bool(used.sum() < varies.sum())
        leverage[0] += ((mean[:count][varies] @ inverse) ** 2).sum()
        leverage[1:][varies] = (inverse**2).sum(axis=1)
    coefficients = np.column_stack([mean[count:] - slopes @ mean[:count], slopes])
    return Regression(coefficients, y.T @ y, leverage * (np.nan if is_collinear else 1) / total, is_collinear)


def _root(covariance: Floats) -> Floats:
    sizes = np.sqrt(covariance.diagonal().clip(min=0))
    safe = np.where(sizes > 0, sizes, 1)
    values, vectors = np.linalg.eigh(covariance / safe / safe[:, None])
    return np.asarray(sizes[:, None] * vectors * np.sqrt(np.where(values > 1e-13, values, 0)))


class GaussianEstimator(Estimator):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        if len(huge := task.seen.own[abs(task.seen.own) > LARGEST]):
            raise InvalidQuery(
                f"{task.site.name} has the value {huge[0]:g}, and a Gaussian can be fitted only to values up to "
                f"{LARGEST:g} in size. If it stands for a gap, mark it as missing."
            )
        self.current: Gaussian = self._sound(Gaussian.blank(task.site))
        self._mean, variance = moments(task.seen.own, task.seen.weights)
        self._variance = np.where(variance > 0, variance, 1)
        self._floor = np.maximum(1e-20 * self._variance, (1e-14 * self._mean) ** 2)
        if task.is_latent:  # a component can always shrink onto one value, but says nothing below their rounding
            steps = [np.diff(np.unique(column[~np.isnan(column)])) for column in task.seen.own.T]
            rounding = [each.min() ** 2 / 12 if len(each) > 1 else 0 for each in steps]
            self._floor = np.maximum(self._floor, np.maximum(rounding, 1e-14 * self._variance))

    def _built(self, coefficients: Floats, covariances: Floats) -> Gaussian:
        rows = np.hstack([each.reshape(len(each), -1) for each in (coefficients, covariances)])
        return Gaussian(rows, False, self.current.outputs)

    def _regressions(self, cases: Cases) -> dict[int, Regression]:
        inputs, kept = cases.inputs, self.current.coefficients[:, :, 1:]
        return {
            row: regression(
                inputs[at],
                cases.own[at],
                cases.weights[at],
                None if cases.spread is None else cases.spread[row],
                kept[row],
            )
            for row, at in cases.by_row(self.site).items()
        }

    def _spectrum(self, covariances: Floats) -> tuple[Floats, Floats, Floats]:
        """In units of the floor: the eigenvalues, the least that each may be, and the scaled eigenvectors."""
        scale = np.sqrt(self._floor)
        values, vectors = np.linalg.eigh(covariances / scale / scale[:, None])
        return values, np.maximum(1, NARROWEST * values[:, -1:]), scale[:, None] * vectors

    def _floored(self, covariances: Floats) -> Floats:
        """Raising the small eigenvalues gives the likeliest covariance that is allowed."""
        values, least, vectors = self._spectrum(covariances)
        raised = (vectors * np.maximum(values, least)[:, None]) @ vectors.swapaxes(1, 2)
        found = np.where((values < least)[:, :1, None], raised, covariances)
        return np.asarray((found + found.swapaxes(1, 2)) / 2)

    def _is_collapsed(self, distribution: Gaussian) -> Flags:
        values, least, _ = self._spectrum(distribution.covariances)
        return np.asarray((values < 1.01 * least).any(axis=1))

    def collapsed(self, distribution: Gaussian) -> int:
        return int(self._is_collapsed(distribution).sum())

    def start(self, rng: Generator, is_first: bool) -> Gaussian:
        task, current = self.task, self.current
        if is_first and task.is_latent and task.has_numbers and not self.collapsed(current):
            return self._built(current.coefficients, current.covariances)
        coefficients = np.zeros(current.coefficients.shape)
        covariances = np.tile(np.diag(self._variance), (len(coefficients), 1, 1))
        coefficients[:, :, 0] = self._mean
        if task.is_latent or not is_first:
            centres, variances = moments(task.seen.inputs, task.seen.weights)
            slopes = rng.standard_normal(coefficients[:, :, 1:].shape) / (1 + len(centres))
            slopes *= np.sqrt(self._variance[:, None] / np.where(variances > 0, variances, np.inf))
            coefficients[:, :, 0], coefficients[:, :, 1:] = self._far_apart(rng) - slopes @ centres, slopes
            return self._built(coefficients, self._floored(covariances))
        broad = self._built(coefficients, covariances)
        guess = self.estimate(task.seen.whole, broad)
        return broad.with_rows(np.where(self._is_collapsed(guess)[:, None], broad.rows, guess.rows), False)

    def _far_apart(self, rng: Generator) -> Floats:
        """A mean for each row, drawn from the values as k-means++ draws its centres."""
        seen, count = self.task.seen, len(self.current.rows)
        usable = np.flatnonzero(is_known(seen.own) & (seen.weights > 0))
        if count == 1 or not len(usable):
            return self._mean + (count > 1) * rng.standard_normal((count, len(self._mean))) * np.sqrt(self._variance)
        points = seen.own[rng.choice(usable, CANDIDATES, p=shares(seen.weights[usable]))]
        found, distances = [], np.full(CANDIDATES, 1e100)
        for _ in range(count):
            found.append(points[rng.choice(CANDIDATES, p=shares(distances + 1e-12))])
            distances = np.minimum(distances, ((points - found[-1]) ** 2 / self._variance).sum(axis=1))
        return np.array(found)

    def estimate(self, cases: Cases, previous: Gaussian) -> Gaussian:
        coefficients, covariances = previous.coefficients.copy(), previous.covariances.copy()
        for row, found in self._regressions(cases).items():
            coefficients[row], covariances[row] = found.coefficients, found.covariance
        return self._built(coefficients, self._floored(covariances))

    def _fallback(self, cases: Cases) -> Gaussian:
        """The current rows that someone meant, and elsewhere one regression on the cases of all rows."""
        current, total = self.current, cases.weights.sum()
        if not total > 0:
            return current
        spread = None if cases.spread is None else cases.spread.sum(axis=0)
        found = regression(
            cases.inputs, cases.own, cases.weights, spread, np.zeros(current.coefficients[0, :, 1:].shape)
        )
        is_thin = total < len(self.site.inputs) + current.outputs + 0.5
        covariance = np.diag(self._variance) if is_thin else found.covariance
        pooled = self._built(found.coefficients[None], self._floored(covariance[None])).rows
        return current.with_rows(np.where(current.invented[:, None], pooled, current.rows), current.invented)

    def _constants(self) -> Flags:
        """Rows by outputs: where only one value was seen. An exact linear relation has several."""
        whole, found = self.task.seen.whole, np.zeros((len(self.current.rows), self.current.outputs), dtype=np.bool_)
        for row, at in whole.by_row(self.site).items():
            found[row] = np.ptp(whole.own[at], axis=0) == 0
        return found

    def finished(self, distribution: Gaussian, cases: Cases, faint: float) -> tuple[Rows, list[str]]:
        site, whole, outputs = self.site, self.task.seen.whole, distribution.outputs
        counts, basis = cases.totals(site), whole.totals(site)
        is_empty = self._emptied(counts, basis, faint)
        counts[is_empty] = 0
        is_collapsed = self._is_collapsed(distribution) & ~is_empty
        is_thin = is_collapsed & (counts < len(site.inputs) + outputs + 0.5)
        covariances, lenders = distribution.covariances.copy(), counts * ~is_collapsed
        pooled = np.tensordot(shares(lenders), covariances, 1) if lenders.any() else np.diag(self._variance)
        covariances[is_thin], basis[is_collapsed] = pooled, 0
        is_flat = np.zeros_like(is_thin)
        if lenders.any() and is_collapsed.any() and not self.task.is_latent:
            # A spike would outweigh all other evidence, for its own value and against any other.
            rows, elements = np.nonzero(self._constants() & (is_collapsed & ~is_thin)[:, None])
            covariances[rows, elements, elements], is_flat[rows] = pooled.diagonal()[elements], True
        is_exact = is_collapsed & ~is_thin & ~is_flat
        errors, seen = np.full(distribution.rows.shape, np.nan), self._regressions(whole)
        for row, found in seen.items():
            if (freedoms := basis[row] - 1 - len(site.inputs)) > 0:
                variances = covariances[row].diagonal()[:, None] * basis[row] / freedoms * found.leverage
                errors[row, : variances.size] = np.sqrt(variances).ravel()
        fallback = self._fallback(cases) if is_empty.any() else self.current
        made = self._or_fallback(self._built(distribution.coefficients, covariances).rows, is_empty, fallback)
        made = made.with_rows(made.rows, made.invented | is_thin | is_flat)
        is_collinear = any(found.is_collinear and basis[row] > 1 + len(site.inputs) for row, found in seen.items())
        remarks = {
            f"{site.name} has too few data for a variance in {counted(int(is_thin.sum()), 'row')}. "
            "There it is borrowed from the rest, and marked as a placeholder.": is_thin.any(),
            f"{site.name} never varies in {counted(int(is_flat.sum()), 'row')}. There its variance is borrowed "
            "from the rest, and marked as a placeholder. Bins may suit it better.": is_flat.any(),
            f"{site.name} has no spread of its own in {counted(int(is_exact.sum()), 'row')}, "
            "so its variance there is the least that is allowed.": is_exact.any(),
            f"The continuous parents of {site.name} are collinear, so other weights fit as well.": is_collinear,
        }
        support = Support(counts, basis, None if np.isnan(errors).all() else errors)
        return made.with_support(support), [text for text, holds in remarks.items() if holds]
