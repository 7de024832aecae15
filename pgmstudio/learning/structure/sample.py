"""The rows in the form that scores and tests read. Nodes are known by their numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.learning.dataset import Dataset
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.core import Model

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Sample:
    names: Sequence[str]
    sizes: Sequence[int]
    """How many states each node has; 0 if it is continuous."""
    columns: Mapping[int, NDArray[Any]]
    """Of the measured nodes: states with -1 for gaps, or numbers with NaN."""
    length: int
    weights: Floats | None = None
    """None if every row is one case."""

    @classmethod
    def of(cls, model: Model, dataset: Dataset) -> "Sample":
        """Nodes are numbered by name, so that no tie is broken by the order of the columns."""
        names = sorted(model.variables)
        variables = [model.variables[name] for name in names]
        columns = {
            node: dataset.values[v.name].reshape(len(dataset))
            for node, v in enumerate(variables)
            if v.name in dataset.values and v.domain.length <= 1 and v.role == "random" and not v.is_parameter
        }
        return cls.of_columns(names, [len(v.states) for v in variables], columns, dataset.weights)

    @classmethod
    def of_columns(
        cls, names: Sequence[str], sizes: Sequence[int], columns: Mapping[int, NDArray[Any]], weights: Floats
    ) -> "Sample":
        sample = cls(names, sizes, columns, len(weights), None if (weights == 1).all() else weights)
        if not weights.all():
            sample = sample.taken(np.flatnonzero(weights))
        filled = {node: column for node, column in sample.columns.items() if sample.is_present(node).any()}
        sample = replace(sample, columns=filled)
        is_exact = sample.weights is None and all(sizes[node] for node in filled)
        return sample if is_exact else sample.in_fixed_order()  # sums of floats depend on their order

    def taken(self, rows: Indices) -> "Sample":
        columns = {node: column[rows] for node, column in self.columns.items()}
        return Sample(self.names, self.sizes, columns, len(rows), self.weights_of(rows))

    def in_fixed_order(self) -> "Sample":
        """Sorted by a hash of each row, and so the same however the file was sorted."""
        hashes = np.zeros(self.length, dtype=np.uint64)
        for column in (*self.columns.values(), *([] if self.weights is None else [self.weights])):
            hashes = (hashes ^ np.nan_to_num(column.astype(float), nan=-np.pi).view(np.uint64)) * _MIXER
            hashes ^= hashes >> np.uint64(29)
        return self.taken(np.argsort(hashes))

    def resampled(self, random: np.random.Generator) -> "Sample":
        """As many cases, drawn with replacement."""
        if self.weights is None:
            return self.taken(random.integers(self.length, size=self.length))
        draws = max(1, round(self.total))
        weights = random.multinomial(draws, self.weights / self.total).astype(float) * (self.total / draws)
        return replace(self, weights=weights).taken(np.flatnonzero(weights))

    @cached_property
    def total(self) -> float:
        return float(self.length if self.weights is None else self.weights.sum())

    def cases(self, rows: Indices | slice) -> float:
        if isinstance(rows, slice):
            return self.total
        return float(len(rows) if self.weights is None else self.weights[rows].sum())

    def weights_of(self, rows: Indices | slice) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    def is_present(self, node: int) -> Flags:
        column = self.columns[node]
        return column >= 0 if self.sizes[node] else ~np.isnan(column)

    @cached_property
    def gappy(self) -> frozenset[int]:
        return frozenset(node for node in self.columns if not self.is_present(node).all())

    def rows_with(self, nodes: Iterable[int]) -> Indices | slice:
        """Those in which none of these nodes is blank."""
        present = [self.is_present(node) for node in self.gappy.intersection(nodes)]
        return np.flatnonzero(np.logical_and.reduce(present)) if present else slice(None)

    def strata(self, nodes: Iterable[int], rows: Indices | slice) -> tuple[Indices, int]:
        """A number for each row's combination of these nodes' states, and a bound on it that is at most the rows."""
        codes, count = np.zeros(self.length if isinstance(rows, slice) else len(rows), dtype=np.intp), 1
        for node in nodes:
            codes *= self.sizes[node]
            codes += self.columns[node][rows]
            count *= self.sizes[node]
            if count > max(len(codes), 1):
                seen, codes = np.unique(codes, return_inverse=True)
                count = max(len(seen), 1)
        return codes, count

    @cached_property
    def spreads(self) -> dict[int, float]:
        """The standard deviation of each continuous column, or 1 if it is constant."""
        return {n: _spread(column) for n, column in self.columns.items() if not self.sizes[n]}

    @cached_property
    def standard(self) -> dict[int, Floats]:
        """The continuous columns with mean 0 and variance 1, so that sums of squares lose no digits."""
        return {node: _centred(self.columns[node]) / spread for node, spread in self.spreads.items()}

    def split(self, nodes: Iterable[int]) -> tuple[list[int], list[int]]:
        """The discrete ones and the continuous ones, each in order."""
        ordered = sorted(nodes)
        return [n for n in ordered if self.sizes[n]], [n for n in ordered if not self.sizes[n]]


def groups(codes: Indices) -> list[Indices]:
    """The positions that hold each code that occurs."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def _centred(column: Floats) -> Floats:
    present = column[~np.isnan(column)]
    if not len(present):
        return column
    shifted = column - present[0]  # which makes a constant exactly 0
    return np.asarray(shifted - np.nanmean(shifted))


def _spread(column: Floats) -> float:
    centred = _centred(column)
    largest = float(np.nanmax(np.abs(centred), initial=0))
    return largest * float(np.nanstd(centred / largest)) if largest else 1.0
