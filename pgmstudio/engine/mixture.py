"""The distribution of a number or a vector, as a weighted mixture of laws. Samples are a mixture of points."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model.arrays import Floats
from pgmstudio.model.domains import Discrete
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.families import Scalar
from pgmstudio.model.laws import Numeric, Point


class Mixture:
    def __init__(self, law: Numeric, weights: Floats) -> None:
        self.law, self.weights = law, weights / weights.sum()

    @classmethod
    def of_states(cls, domain: Discrete, probabilities: Floats) -> "Mixture":
        """Each state as its number; or, if it has only an interval, as spread evenly over that."""
        if domain.numbers is None:
            raise InvalidQuery("These states have no numbers.")
        if domain.values is None and domain.intervals is not None:
            return cls(Scalar("uniform", tuple(np.array(domain.intervals).T[:, :, None])), probabilities)
        return cls(Point(domain.numbers[:, None]), probabilities)

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """The mean vector and the covariance matrix."""
        means, covariances = self.law.moments()
        mean = self._average(means)
        spread = np.broadcast_to(means - mean, (len(self.weights), len(mean)))
        return mean, self._average(covariances) + (spread.T * self.weights) @ spread

    def _average(self, values: Floats) -> Floats:
        used = self.weights > 0  # a case that cannot happen may have infinite moments
        if len(values) == 1:
            return np.asarray(values[0])
        kept = values[used]  # the clip keeps rounding from giving a constant a spread
        return np.asarray(np.tensordot(self.weights[used], kept, 1).clip(kept.min(axis=0), kept.max(axis=0)))

    def _sorted(self, element: int) -> tuple[Floats, Floats] | None:
        if not isinstance(self.law, Point):
            return None
        values = np.broadcast_to(self.law.value[:, element], len(self.weights))
        order = np.argsort(values)
        return values[order], self.weights[order]

    def tail(self, x: ArrayLike, upper: bool, element: int = 0) -> Floats:
        """P(X > x), or else P(X <= x)."""
        at = np.atleast_1d(np.asarray(x, dtype=np.float64))
        if points := self._sorted(element):
            totals = np.append(points[1][::-1].cumsum()[::-1], 0) if upper else np.append(0, points[1].cumsum())
            return np.asarray(np.minimum(1, totals[np.searchsorted(points[0], at, side="right")]))
        parts = np.array_split(at, min(len(at), 1 + len(at) * len(self.weights) // 4_000_000))
        return np.concatenate([self._average(self.law.tail(part, upper, element)) for part in parts]).clip(max=1)

    def quantile(self, share: float, element: int = 0, rounds: int = 13) -> float:
        """The least x with P(X <= x) >= share. Each round of the search gains one and a half digits."""
        if not 0 < share < 1:
            raise InvalidQuery("A quantile must lie between 0 and 1.")
        if points := self._sorted(element):
            return float(points[0][min(int(np.searchsorted(points[1].cumsum(), share - 1e-12)), len(points[0]) - 1)])
        mean, variance = float(self.moments[0][element]), float(self.moments[1][element, element])
        reach = min(1e300, 1.01 * math.sqrt(variance / min(share, 1 - share)))  # by Chebyshev's inequality
        low, high = mean - reach, mean + reach
        while rounds > 0:
            grid = np.linspace(low, high, 33)
            at = min(32, max(1, int(np.searchsorted(self.tail(grid, False, element), share))))
            low, high, rounds = (
                grid[at - 1],
                grid[at],
                rounds - (grid[at] - grid[at - 1] <= abs(grid[at]) or grid[at] < 1e-300),
            )
        means, covariances = self.law.moments()
        atoms = np.extract(*np.broadcast_arrays(covariances[:, element, element] == 0, means[:, element]))
        if len(jumps := atoms[(low <= atoms) & (atoms <= high)]):  # the search can only close in on a certain value
            return float(jumps.min())
        return float(round(high) if self.law.is_whole else high)

    def histogram(self, bins: int, element: int = 0, span: tuple[float, float] | None = None) -> tuple[Floats, Floats]:
        """Edges and probabilities, by default over all but the farthest tails. A count gets a bin for each value."""
        low, high = span or self.span(element)
        if self.law.is_whole or (isinstance(self.law, Point) and high > low and not (self.law.value % 1).any()):
            step = math.ceil((high - low + 1) / bins)
            edges = np.arange(math.floor(low) - 0.5, high + step, step)
        else:
            margin = 1e-9 * (high - low) or 0.5 * abs(low) or 0.5
            edges = np.linspace(low - margin, high + margin, bins + 1)
        return edges, np.diff(self.tail(edges, False, element))

    def span(self, element: int = 0) -> tuple[float, float]:
        return self.quantile(0.002, element, 2), self.quantile(0.998, element, 2)
