"""The findings on a node that repeats: one for each slice or instance, in compact columns."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmstudio.model.arrays import Flags, Indices
from pgmstudio.model.domains import Domain
from pgmstudio.model.frozen import FrozenMap

if TYPE_CHECKING:
    from pgmstudio.model.findings import Excluded, Likelihood

GAP = -1


class Series:
    """Time changes slowest, then the instances in the order of `Instances`. Past its end all are gaps.

    `values` has positions of states, with GAP for none; or a row of numbers for each, with NaN for none.
    `forced` tells interventions from observations. `soft` has the findings that are no single value.
    """

    def __init__(
        self, values: ArrayLike, forced: ArrayLike = False, soft: Mapping[int, Excluded | Likelihood] | None = None
    ) -> None:
        self.values: NDArray[Any] = np.array(values, dtype=np.int16 if np.ndim(values) == 1 else np.float64)
        flags = np.asarray(forced, dtype=np.bool_)
        self.forced: Flags = self.is_known & flags if flags.ndim or flags else np.zeros(len(self), dtype=np.bool_)
        self.soft = FrozenMap(soft or {})
        self.values.flags.writeable = self.forced.flags.writeable = False

    @classmethod
    def empty(cls, domain: Domain) -> Series:
        return cls(np.empty((0, domain.length) if domain.length else 0))

    @cached_property
    def is_known(self) -> Flags:
        return np.asarray(self.values != GAP if self.values.ndim == 1 else ~np.isnan(self.values[:, 0]))

    @cached_property
    def count(self) -> int:
        """Of the findings."""
        return int(np.count_nonzero(self.is_known)) + len(self.soft)

    def __len__(self) -> int:
        return len(self.values)

    def taken(self, sources: Indices) -> Series:
        """With these of its entries, in this order. A source that is negative or past the end gives a gap."""
        padded = self.resized(len(self) + 1)
        sources = np.where((sources >= 0) & (sources < len(self)), sources, len(self))
        places = np.flatnonzero(np.isin(sources, list(self.soft))).tolist() if self.soft else []
        return Series(padded.values[sources], padded.forced[sources], {at: self.soft[sources[at]] for at in places})

    def resized(self, length: int) -> Series:
        if length == len(self):
            return self
        values = np.full((length, *self.values.shape[1:]), GAP if self.values.ndim == 1 else np.nan, self.values.dtype)
        forced = np.zeros(length, dtype=np.bool_)
        values[: len(self)], forced[: len(self)] = self.values[:length], self.forced[:length]
        return Series(values, forced, {at: finding for at, finding in self.soft.items() if at < length})

    def overwritten(self, places: Indices, other: Series) -> Series:
        """With the entries of `other` at these places; one entry goes to them all. Gaps at the end are cut off."""
        grown = self.resized(max(len(self), int(places.max(initial=-1)) + 1))
        values, forced = grown.values.copy(), grown.forced.copy()
        values[places], forced[places] = other.values, other.forced
        kept = np.setdiff1d(list(self.soft), places).tolist() if self.soft else []
        soft = {at: self.soft[at] for at in kept}
        for source, finding in other.soft.items():
            soft.update(dict.fromkeys(places.tolist() if len(other) == 1 else [int(places[source])], finding))
        whole = Series(values, forced, soft)
        return whole.resized(1 + max([int(np.flatnonzero(whole.is_known).max(initial=-1)), *soft]))

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Series)
            and self.soft == other.soft
            and np.array_equal(self.values, other.values, equal_nan=self.values.ndim > 1)
            and np.array_equal(self.forced, other.forced)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Series, (self.values, self.forced if self.forced.any() else False, self.soft)

    def __repr__(self) -> str:
        return f"<Series: {self.count:,} findings in {len(self):,} places>"
