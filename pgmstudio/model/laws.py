"""A batch of distributions of one family: what a node follows, for each of many values of its parents."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pgmstudio.model.arrays import Flags, Floats, Indices

ATOM = 1e5
"""A value with positive probability outweighs any density. It counts as this much in a log density."""
CERTAIN = 1e-10
"""A standard deviation below this share of what it was before any evidence is rounding, and taken for zero."""


def special() -> Any:
    from scipy import special  # takes a fifth of a second, which discrete models need not pay

    return special


def matches(a: Floats, b: Floats, scale: Floats | float = 0) -> Flags:
    return abs(a - b) <= 1e-9 * (abs(a) + abs(b) + scale)


def draw_states(weights: Floats, uniform: Floats) -> Indices:
    """A position for each uniform number, in proportion to its row of weights. A weight of 0 is never drawn."""
    totals = weights.cumsum(axis=1)
    positions: Indices = (totals[:, :-1] <= (uniform * totals[:, -1])[:, None]).sum(axis=1)
    return positions


@dataclass(frozen=True)
class Categorical:
    probabilities: Floats

    def sample(self, rng: Generator, count: int) -> Indices:
        return draw_states(self.probabilities, rng.random(count))


class Numeric(ABC):
    """Values have the shape (batch, length)."""

    is_whole = False

    @abstractmethod
    def sample(self, rng: Generator, count: int) -> Floats: ...

    @abstractmethod
    def log_density(self, value: Floats) -> tuple[Floats, NDArray[Any]]:
        """And how many of the value's elements are atoms, whose share is a probability and not a density."""

    @abstractmethod
    def moments(self) -> tuple[Floats, Floats]:
        """The means and the covariance matrices."""

    @abstractmethod
    def tail(self, x: Floats, upper: bool, element: int = 0) -> Floats:
        """P(X > x) or else P(X <= x), in the shape (batch, len(x)); each is exact where it is tiny."""


@dataclass(frozen=True)
class Point(Numeric):
    value: Floats

    def sample(self, rng: Generator, count: int) -> Floats:
        return np.broadcast_to(self.value, (count, self.value.shape[1]))

    def log_density(self, value: Floats) -> tuple[Floats, NDArray[Any]]:
        return np.where(matches(self.value, value).all(axis=1), 0.0, -np.inf), np.array([value.shape[1]])

    def moments(self) -> tuple[Floats, Floats]:
        return self.value, np.zeros((1, self.value.shape[1], self.value.shape[1]))

    def tail(self, x: Floats, upper: bool, element: int = 0) -> Floats:
        return np.asarray((self.value[:, element, None] > x) == upper, dtype=np.float64)


@dataclass(frozen=True)
class Normal(Numeric):
    """mean + root @ (standard normals). The square root keeps tiny and zero variances accurate."""

    mean: Floats
    root: Floats

    def sample(self, rng: Generator, count: int) -> Floats:
        noise = rng.standard_normal((count, self.root.shape[2]))
        return self.mean + (
            self.root[:, :, 0] * noise if noise.shape[1] == 1 else (self.root @ noise[..., None])[..., 0]
        )

    def log_density(self, value: Floats) -> tuple[Floats, NDArray[Any]]:
        return self.given(range(value.shape[1]), value)[1:]

    def given(self, elements: range | list[int], value: Floats) -> tuple[Normal, Floats, Indices]:
        """Conditioned on these elements having this value; and its log density and atoms."""
        count = max(len(self.mean), len(self.root), len(value))
        mean, root = (np.array(np.broadcast_to(each, (count, *each.shape[1:]))) for each in (self.mean, self.root))
        before = np.sqrt((root[:, elements] ** 2).sum(axis=2))
        logs, atoms = np.zeros(count), np.zeros(count, dtype=np.intp)
        for position, element in enumerate(elements):
            row, miss = root[:, element].copy(), value[:, position] - mean[:, element]
            variance = (row**2).sum(axis=1)
            is_atom = variance <= (CERTAIN * before[:, position]) ** 2
            variance[is_atom], row[is_atom] = 1, 0
            certain = np.where(matches(value[:, position], mean[:, element], before[:, position]), 0, -np.inf)
            logs += np.where(is_atom, certain, -0.5 * (miss**2 / variance + np.log(2 * math.pi * variance)))
            atoms += is_atom
            if mean.shape[1] > 1:
                gain = (root @ row[:, :, None]) / variance[:, None, None]
                mean += gain[:, :, 0] * miss[:, None]
                root -= gain * row[:, None, :]
            mean[:, element], root[:, element] = value[:, position], 0
        return Normal(mean, root), logs, atoms

    def moments(self) -> tuple[Floats, Floats]:
        return self.mean, self.root @ self.root.swapaxes(1, 2)

    def tail(self, x: Floats, upper: bool, element: int = 0) -> Floats:
        deviation, gap = np.sqrt((self.root[:, element] ** 2).sum(axis=1))[:, None], x - self.mean[:, element, None]
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            score = np.where(deviation > 0, gap / deviation, np.where(gap >= 0, np.inf, -np.inf))
        return np.asarray(special().ndtr(-score if upper else score))


@dataclass(frozen=True)
class Dirichlet(Numeric):
    alpha: Floats

    def sample(self, rng: Generator, count: int) -> Floats:
        # In logarithms, since gamma draws of a small shape are often too small for a float.
        shape = count, self.alpha.shape[1]
        logs = np.log(rng.standard_gamma(self.alpha + 1, shape)) - rng.standard_exponential(shape) / self.alpha
        return np.asarray(special().softmax(logs, axis=1))

    def log_density(self, value: Floats) -> tuple[Floats, NDArray[Any]]:
        terms = special().xlogy(self.alpha - 1, abs(value)) - special().gammaln(self.alpha)
        is_inside = (value >= 0).all(axis=1) & (abs(value.sum(axis=1) - 1) < 1e-6)
        return np.where(is_inside, terms.sum(axis=1) + special().gammaln(self.alpha.sum(axis=1)), -np.inf), np.zeros(1)

    def moments(self) -> tuple[Floats, Floats]:
        total = self.alpha.sum(axis=1, keepdims=True)
        mean = self.alpha / total
        return mean, mean[:, :, None] * (np.eye(mean.shape[1]) - mean[:, None, :]) / (total[:, :, None] + 1)

    def tail(self, x: Floats, upper: bool, element: int = 0) -> Floats:
        own = self.alpha[:, element, None]
        rest = self.alpha.sum(axis=1, keepdims=True) - own
        return np.asarray((special().betaincc if upper else special().betainc)(own, rest, np.clip(x, 0, 1)))
