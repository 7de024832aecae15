"""Weighted cases of one family: what was seen of it, or what an E-step expects. Every estimator reads these."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.engine.rows.columns import gaps_of
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.domains import Domain, Site

Place = tuple[str, int | None]
"""A node, and the initial slice whose distribution is meant; None is its usual one."""
_NO_STATES = np.empty(0, dtype=np.intp)


def is_known(values: NDArray[Any]) -> Flags:
    return ~gaps_of(values)


def gaps(domain: Domain, count: int) -> NDArray[Any]:
    return np.broadcast_to(-1, count) if domain.states else np.broadcast_to(np.nan, (count, domain.length))


@dataclass(frozen=True, eq=False)
class Cases:
    """Parents go by position, so that the cases of tied nodes can be pooled."""

    parents: Sequence[NDArray[Any]]
    own: NDArray[Any]
    weights: Floats
    spread: Floats | None = None
    """Where numbers are only expected values: for each row of the distribution, the weighted sum of the covariances
    of the continuous parents' elements and then the node's own."""
    tally: Floats | None = None
    """More cases, already counted in the shape of the rows of a table or a noisy-MAX."""

    @classmethod
    def tallied(cls, site: Site, tally: Floats) -> "Cases":
        return cls([_NO_STATES] * len(site.parents), _NO_STATES, np.empty(0), tally=tally)

    @classmethod
    def pooled(cls, parts: Sequence["Cases"]) -> "Cases":
        def total(arrays: Iterable[Floats | None]) -> Floats | None:
            given = [each for each in arrays if each is not None]
            return reduce(np.add, given) if given else None

        if len(parts) == 1:
            return parts[0]
        columns = zip(*((*part.parents, part.own, part.weights) for part in parts), strict=True)
        *parents, own, weights = map(np.concatenate, columns)
        return cls(parents, own, weights, total(part.spread for part in parts), total(part.tally for part in parts))

    def __len__(self) -> int:
        return len(self.weights)

    def taken(self, chosen: Flags | Indices) -> "Cases":
        return Cases([each[chosen] for each in self.parents], self.own[chosen], self.weights[chosen])

    @cached_property
    def is_whole(self) -> Flags:
        return reduce(np.logical_and, map(is_known, self.parents), is_known(self.own))

    @cached_property
    def whole(self) -> "Cases":
        """Those that have weight, and no gap."""
        chosen = self.is_whole & (self.weights > 0)
        return self if chosen.all() else self.taken(chosen)

    def values(self, site: Site) -> dict[str, NDArray[Any]]:
        return dict(zip(site.parents, self.parents, strict=True))

    def rows(self, site: Site) -> Indices:
        return np.broadcast_to(site.rows_of(self.values(site)), len(self))

    def totals(self, site: Site) -> Floats:
        return np.bincount(self.rows(site), self.weights, site.row_count).astype(np.float64)

    @property
    def inputs(self) -> Floats:
        return np.hstack([np.empty((len(self), 0)), *(each for each in self.parents if each.ndim > 1)])

    def by_row(self, site: Site) -> dict[int, Indices]:
        """The positions of the cases, for each row of the distribution that has weight."""
        rows = self.rows(site).astype(np.min_scalar_type(site.row_count))  # small integers are sorted by radix
        order = np.argsort(rows, kind="stable")
        order = order[self.weights[order] > 0]
        parts = np.split(order, np.flatnonzero(np.diff(rows[order])) + 1)
        return {int(rows[part[0]]): part for part in parts if len(part)}


def centred(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean, and the differences from it. Those of equal values are exactly 0, whatever their offset."""
    first = values[weights.argmax()]
    shifted = values - first
    mean = weights @ shifted / weights.sum()
    return first + mean, shifted - mean


def moments(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and variance over its values that were seen; 0 and 1 if there are none."""
    means, variances = np.zeros(values.shape[1]), np.ones(values.shape[1])
    for at, column in enumerate(values.T):
        if (seen := ~np.isnan(column) & (weights > 0)).any():
            means[at], misses = centred(column[seen], weights[seen])
            variances[at] = weights[seen] @ misses**2 / weights[seen].sum()
    return means, variances
