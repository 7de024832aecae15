"""BIC and BDeu of a discrete node given discrete parents, in natural logarithms. Higher is better."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from pgmstudio.learning.structure.counting import Counter, Counts, starts
from pgmstudio.learning.structure.sample import Sample
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.laws import special
from pgmstudio.model.learning import Search

LARGEST_FAMILY = 1_000_000
"""No search proposes a table with more entries."""
_COUNTS_AT_ONCE = 2_000_000


class TableScores:
    def __init__(self, sample: Sample, settings: Search, cost: float) -> None:
        self.counter, self.cost = Counter(sample), cost
        self.sizes = sample.sizes
        self.prior = settings.sample_size if settings.score == "bdeu" else 0.0

    def family(self, child: int, parents: Sequence[int], among: Collection[int]) -> float:
        rows = math.prod(float(self.sizes[node]) for node in parents)
        counts = self.counter.table(child, parents, among)
        return float(self._scores(counts[:, :, None], rows)[0] - self._price(child, rows))

    def additions(self, child: int, parents: Sequence[int], candidates: Indices) -> Floats:
        rows = math.prod(float(self.sizes[node]) for node in parents)
        cells, sizes = rows * self.sizes[child], self.counter.sizes[candidates]
        gains = np.full(len(candidates), -np.inf)
        fitting = np.flatnonzero(cells * sizes <= LARGEST_FAMILY)
        batches = np.cumsum(sizes[fitting]) * cells // _COUNTS_AT_ONCE * 2 + self.counter.is_packed(candidates[fitting])
        for batch in set(batches.tolist()):
            chosen = fitting[batches == batch]
            gains[chosen] = self._gains(child, parents, candidates[chosen], rows)
        return gains

    def _gains(self, child: int, parents: Sequence[int], candidates: Indices, rows: float) -> Floats:
        sizes = self.counter.sizes[candidates]
        counts, first = self.counter.tables(child, parents, candidates), starts(sizes)
        with_each = np.add.reduceat(self._scores(counts, rows * np.repeat(sizes, sizes)), first)
        if self.counter.sample.gappy:  # summing a candidate out gives the old family on the very same rows
            without = self._scores(np.add.reduceat(counts, first, axis=2), rows)
        else:
            without = self._scores(counts[:, :, : sizes[0]].sum(axis=2, keepdims=True), rows)
        return np.asarray(with_each - without - self._price(child, rows * (sizes - 1)))

    def _price(self, child: int, rows: Any) -> Any:
        return 0.0 if self.prior else self.cost * (self.sizes[child] - 1) * rows

    def _scores(self, counts: Counts, rows: float | Floats) -> Floats:
        """For each table along the last axis, which is part of one with so many `rows`."""
        totals = counts.sum(axis=1)
        if not self.prior:
            return np.asarray(x_log_x(counts).sum(axis=(0, 1)) - x_log_x(totals).sum(axis=0))
        log_gamma, per_row = special().gammaln, self.prior / rows
        per_cell = per_row / counts.shape[1]
        cells = (log_gamma(counts + per_cell) - log_gamma(per_cell)).sum(axis=(0, 1))
        return np.asarray(cells - (log_gamma(totals + per_row) - log_gamma(per_row)).sum(axis=0))


def x_log_x(counts: Counts) -> Floats:
    return np.asarray(counts * np.log(np.maximum(counts, 1e-300)))
