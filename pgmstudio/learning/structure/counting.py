"""Contingency tables, for all candidate parents of a child at once.

Each state of each column is a row of bits, so a count is an AND and a population count, 64 rows at a time.
Weighted rows, and tables with so many cells that this would be slower, are tallied row by row.
"""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.learning.structure.sample import Sample
from pgmstudio.model.arrays import Flags, Indices

Counts = NDArray[Any]
Bits = NDArray[np.uint64]

_MOST_PACKED_STATES = 32
_MOST_PACKED_CELLS = 256
_WORDS_AT_ONCE = 1 << 16  # stays in the processor's cache


class Counter:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.sizes = np.array(sample.sizes)
        packed = [n for n in sample.columns if sample.weights is None and 0 < sample.sizes[n] <= _MOST_PACKED_STATES]
        self._everyone = _packed(np.ones((1, sample.length), dtype=bool))
        blocks = [_packed(sample.columns[n] == np.arange(sample.sizes[n], dtype=np.int16)[:, None]) for n in packed]
        self._bits = np.concatenate([self._everyone[:0], *blocks])
        self._first = np.full(len(sample.names), -1)
        self._first[packed] = starts(self.sizes[packed])
        self._states = {n: self._bits[self._first[n] :][: sample.sizes[n]] for n in packed}
        self._present = {n: np.bitwise_or.reduce(self._states[n]) for n in sample.gappy.intersection(packed)}
        self._is_gappy = np.isin(np.arange(len(sample.names)), list(sample.gappy))

    def table(self, child: int, parents: Sequence[int], among: Collection[int] = ()) -> Counts:
        """In shape (combinations of the parents, states), over the rows that also have values for `among`.

        Combinations that never occur may be left out.
        """
        sample, size = self.sample, self.sample.sizes[child]
        if self._suits_bits(child, parents) and all(node in self._present for node in among):
            cells = self._cells(child, parents)
            for node in among:
                cells &= self._present[node]
            return _population(cells).reshape(-1, size)
        rows = sample.rows_with([child, *parents, *among])
        codes, count = sample.strata(parents, rows)
        codes = codes * size + sample.columns[child][rows]
        return np.bincount(codes, sample.weights_of(rows), count * size).reshape(-1, size)

    def tables(self, child: int, parents: Sequence[int], candidates: Indices) -> Counts:
        """The table split by each candidate in turn: the last axis has all their states, one after another."""
        if self._suits_bits(child, parents) and (self._first[candidates] >= 0).all():
            counts = self._by_bits(self._cells(child, parents), candidates)
        else:
            counts = self._by_rows(child, parents, candidates)
        return counts.reshape(-1, self.sample.sizes[child], counts.shape[1])

    def crossed(self, x: int, y: int, given: Sequence[int]) -> Counts:
        """In shape (combinations of `given`, states of x, states of y)."""
        if not self._suits_bits(y, [*given, x]):
            return self._by_rows(x, given, np.array([y])).reshape(-1, self.sizes[x], self.sizes[y])
        return _population(self._cells(x, given)[:, None] & self._states[y]).reshape(-1, self.sizes[x], self.sizes[y])

    def is_packed(self, nodes: Indices) -> Flags:
        return np.asarray(self._first[nodes] >= 0)

    def _suits_bits(self, child: int, parents: Sequence[int]) -> bool:
        family = (child, *parents)
        cells = math.prod(self.sample.sizes[node] for node in family)
        return cells <= _MOST_PACKED_CELLS and all(node in self._states for node in family)

    def _cells(self, child: int, parents: Sequence[int]) -> Bits:
        cells = self._everyone
        for node in parents:
            cells = (cells[:, None] & self._states[node]).reshape(-1, cells.shape[1])
        return (cells[cells.any(axis=1), None] & self._states[child]).reshape(-1, cells.shape[1])

    def _by_bits(self, cells: Bits, candidates: Indices) -> Counts:
        sizes = self.sizes[candidates]
        first, is_whole = starts(sizes), ~self._is_gappy[candidates]
        states = np.arange(sizes.sum()) + np.repeat(self._first[candidates] - first, sizes)
        implied = (first + sizes - 1)[is_whole]  # without gaps, the last state has the rows that the others lack
        is_counted = np.ones(len(states), dtype=bool)
        is_counted[implied] = False
        totals = _population(cells)
        counts = np.zeros((len(cells), len(states)), dtype=np.intp)
        filled = np.flatnonzero(totals)
        counts[filled[:, None], np.flatnonzero(is_counted)] = _overlaps(cells[filled], self._bits, states[is_counted])
        counts[:, implied] = totals[:, None] - np.add.reduceat(counts, first, axis=1)[:, is_whole]
        return counts

    def _by_rows(self, child: int, parents: Sequence[int], candidates: Indices) -> Counts:
        sample = self.sample
        rows = sample.rows_with([child, *parents])
        codes, count = sample.strata(parents, rows)
        cells, weights = count * sample.sizes[child], sample.weights_of(rows)
        codes = codes * sample.sizes[child] + sample.columns[child][rows]
        spaced = {size: codes * (size + 1) + 1 for size in set(self.sizes[candidates].tolist())}  # 0 is for gaps
        parts = []
        for node in candidates.tolist():
            size = sample.sizes[node]
            tally = np.bincount(spaced[size] + sample.columns[node][rows], weights, cells * (size + 1))
            parts.append(tally.reshape(cells, size + 1)[:, 1:])
        return np.concatenate(parts, axis=1)


def starts(sizes: Indices) -> Indices:
    return np.cumsum(sizes) - sizes


def _packed(flags: Flags) -> Bits:
    padded = np.zeros((len(flags), -(-flags.shape[1] // 64) * 8), dtype=np.uint8)
    padded[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1)
    return padded.view(np.uint64)


def _population(bits: Bits) -> Counts:
    return np.asarray(np.bitwise_count(bits).sum(axis=-1, dtype=np.intp))


def _overlaps(cells: Bits, bits: Bits, states: Indices) -> Counts:
    """How many rows each cell shares with each of these states."""
    words = cells.shape[1]
    counts = np.empty((len(cells), len(states)), dtype=np.uint16 if words < 1024 else np.uint32)
    width = max(1, _WORDS_AT_ONCE // words)
    for left in range(0, len(states), width):
        block = bits[states[left : left + width]]
        height = max(1, width // len(block))
        for top in range(0, len(cells), height):
            shared = np.bitwise_count(cells[top : top + height, None] & block)
            shared.sum(axis=2, dtype=counts.dtype, out=counts[top : top + height, left : left + width])
    return counts
