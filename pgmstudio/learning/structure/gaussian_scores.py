"""BIC of a continuous node: a regression on its continuous parents for each combination of the discrete ones."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from pgmstudio.learning.structure.sample import Sample, groups
from pgmstudio.learning.structure.table_scores import LARGEST_FAMILY
from pgmstudio.model.arrays import Floats, Indices

_SPARE_ROWS = 5
"""A regression with fewer rows than this beyond its coefficients takes the pooled variance, as its own may be 0."""
_TINY = 1e-10
_VALUES_AT_ONCE = 4_000_000


class GaussianScores:
    """Moments are sums of products of (1, the continuous parents, the child), in shape (..., strata, side, side)."""

    def __init__(self, sample: Sample, cost: float) -> None:
        self.sample, self.cost = sample, cost
        self._floors = {node: _least_variance(column) for node, column in sample.standard.items()}
        self._place = {node: place for place, node in enumerate(sample.standard, 1)}

    def family(self, child: int, parents: Sequence[int], among: Collection[int]) -> float:
        discrete, continuous = self.sample.split(parents)
        moments = self.moments(discrete, [*continuous, child], among)
        return float(self._likelihood(child, moments)) - self.cost * self._strata(discrete) * (len(continuous) + 2)

    def additions(self, child: int, parents: Sequence[int], candidates: Indices) -> Floats:
        sample, gains = self.sample, np.full(len(candidates), -np.inf)
        discrete, continuous = sample.split(parents)
        strata, sizes = self._strata(discrete), np.array(sample.sizes)[candidates]
        entries = strata * np.maximum(sizes, 1) * (len(continuous) + 3) ** 2
        before: dict[frozenset[int], float] = {}
        for place in np.flatnonzero((sizes > 0) & (entries <= LARGEST_FAMILY)).tolist():
            node = int(candidates[place])
            if (among := sample.gappy & {node}) not in before:
                before[among] = self.family(child, parents, among)
            gains[place] = self.family(child, [*parents, node], ()) - before[among]
        numbers = np.flatnonzero((sizes == 0) & (entries <= LARGEST_FAMILY))
        step = max(1, int(_VALUES_AT_ONCE // max(sample.length, entries.min())))
        for chosen in (numbers[start : start + step] for start in range(0, len(numbers), step)):
            moments = self._extended(discrete, [*continuous, child], candidates[chosen].tolist())
            order = np.array([*range(len(continuous) + 1), -1, -2])
            after = self._likelihood(child, moments[:, :, order[:, None], order])
            gains[chosen] = after - self._likelihood(child, moments[:, :, :-1, :-1]) - self.cost * strata
        return gains

    def _strata(self, discrete: Sequence[int]) -> float:
        return math.prod(float(self.sample.sizes[node]) for node in discrete)

    @cached_property
    def _gram(self) -> Floats:
        """The moments of all continuous columns, good for those without gaps."""
        design = np.nan_to_num(self.design(list(self._place), slice(None)), copy=False)
        return np.asarray((design if self.sample.weights is None else design * self.sample.weights) @ design.T)

    def design(self, nodes: Sequence[int], rows: Indices | slice) -> Floats:
        ones = np.ones(self.sample.length if isinstance(rows, slice) else len(rows))
        return np.array([ones, *(self.sample.standard[node][rows] for node in nodes)])

    def moments(self, discrete: Sequence[int], numbers: Sequence[int], among: Collection[int]) -> Floats:
        sample = self.sample
        if not discrete and sample.gappy.isdisjoint([*numbers, *among]):
            places = np.array([0, *map(self._place.__getitem__, numbers)])
            return self._gram[None, places[:, None], places]
        rows = sample.rows_with([*discrete, *numbers, *among])
        design, weights = self.design(numbers, rows), sample.weights_of(rows)
        weighted = design if weights is None else design * weights
        if not discrete:
            return np.asarray(weighted @ design.T)[None]
        codes, count = sample.strata(discrete, rows)
        moments = np.empty((count, len(design), len(design)))
        for i, j in combinations_with_replacement(range(len(design)), 2):
            moments[:, i, j] = moments[:, j, i] = np.bincount(codes, weighted[i] * design[j], count)
        return moments

    def _extended(self, discrete: Sequence[int], numbers: Sequence[int], candidates: list[int]) -> Floats:
        """The moments with each candidate as one more column, over the rows in which it has a value."""
        sample, side = self.sample, len(numbers) + 1
        if not discrete and sample.gappy.isdisjoint([*numbers, *candidates]):
            places = np.array([[0, *(self._place[n] for n in (*numbers, each))] for each in candidates])
            return np.asarray(self._gram[places[:, None, :, None], places[:, None, None, :]])
        rows = sample.rows_with([*discrete, *numbers])
        strata = groups(sample.strata(discrete, rows)[0])
        moments = np.empty((len(candidates), len(strata), side + 1, side + 1))
        for stratum, members in enumerate(strata):
            own = members if isinstance(rows, slice) else rows[members]
            design, others = self.design(numbers, own), self.design(candidates, own)[1:]
            weights = 1.0 if sample.weights is None else sample.weights[own]
            present = ~np.isnan(others)
            others[~present] = 0
            products = (design[:, None] * (design * weights)).reshape(side * side, len(own))
            moments[:, stratum, :-1, :-1] = (present.astype(float) @ products.T).reshape(-1, side, side)
            moments[:, stratum, -1, :-1] = moments[:, stratum, :-1, -1] = others @ (design * weights).T
            moments[:, stratum, -1, -1] = (others * others * weights).sum(axis=1)
        return moments

    def _likelihood(self, child: int, moments: Floats) -> Floats:
        counts, coefficients = moments[..., 0, 0], moments.shape[-1] - 1
        squares = residual_moments(moments, coefficients)[..., 0, 0]
        is_ample = counts >= coefficients + _SPARE_ROWS
        spare = np.maximum(counts - coefficients, 0).sum(axis=-1, keepdims=True)
        pooled = np.where(spare >= _SPARE_ROWS, squares.sum(axis=-1, keepdims=True) / np.maximum(spare, 1), 1.0)
        variances = np.maximum(np.where(is_ample, squares / np.maximum(counts, 1), pooled), self._floors[child])
        per_row = np.log(2 * np.pi * variances) + 1 + 2 * math.log(self.sample.spreads[child])
        return np.asarray(-0.5 * (counts * per_row).sum(axis=-1))


def residual_moments(moments: Floats, regressors: int) -> Floats:
    """Of the later columns, after regression on the first ones. A column that earlier ones determine is skipped."""
    negligible = _TINY * moments[..., :1, :1]
    for _ in range(regressors):
        pivot = moments[..., :1, :1]
        scaled = moments[..., :1, 1:] / np.where(pivot > negligible, pivot, np.inf)
        moments = moments[..., 1:, 1:] - moments[..., 1:, :1] * scaled
    return moments


def _least_variance(column: Floats) -> float:
    """That of rounding to the column's step. Without a floor, a few equal values would have infinite likelihood."""
    step = np.diff(np.unique(column[~np.isnan(column)])).min(initial=1.0)
    return float(np.clip(step * step / 12, _TINY, 0.01))
