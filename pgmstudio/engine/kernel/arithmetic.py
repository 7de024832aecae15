"""The two ways in which the kernel holds numbers: as they are, which is fast, or as logarithms."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np

from pgmstudio.model.table import Floats, Indices

Action = Callable[[], object]


class Arithmetic(Protocol):
    one: float

    def encode(self, values: Floats, weights: Floats | None) -> Floats:
        """A factor, times weights along its last axis that are scaled to a largest weight of 1."""

    def matrix_product(self, left: Floats, right: Floats, out: Floats) -> Action:
        """What computes `out = left @ right` for stacks of matrices."""

    def sum_products(self, pairs: Floats, targets: Indices, count: int) -> Floats:
        """For each of `count` targets, the sum of `pairs[0] * pairs[1]` over the pairs aimed at it."""


class Plain:
    one = 1.0

    def encode(self, values: Floats, weights: Floats | None) -> Floats:
        return values if weights is None else values * (weights / max(weights.tolist()))

    def matrix_product(self, left: Floats, right: Floats, out: Floats) -> Action:
        return partial(np.multiply if left.shape[2] == 1 else np.matmul, left, right, out)

    def sum_products(self, pairs: Floats, targets: Indices, count: int) -> Floats:
        return np.bincount(targets, pairs[0] * pairs[1], count)  # type: ignore[return-value]


class Logarithmic:
    """Never loses a number that is not zero, however far apart the entries of one table are."""

    one = 0.0
    TRUSTED = 1e-250
    """A scaled sum below this may have lost terms that matter."""

    def encode(self, values: Floats, weights: Floats | None) -> Floats:
        logs = np.log(values)
        return logs if weights is None else logs + (np.log(weights) - np.log(weights.max()))

    def matrix_product(self, left: Floats, right: Floats, out: Floats) -> Action:
        return partial(self._matrix_product, left, right, out)

    def _matrix_product(self, left: Floats, right: Floats, out: Floats) -> None:
        """A product of scaled rows and columns, with the few entries that came out too small done again."""
        row_scale, column_scale = (_scale(left.max(axis=2, keepdims=True)), _scale(right.max(axis=1, keepdims=True)))
        scaled_left, scaled_right = left - row_scale, right - column_scale
        np.matmul(np.exp(scaled_left, out=scaled_left), np.exp(scaled_right, out=scaled_right), out=out)
        doubtful = out < self.TRUSTED
        np.log(out, out=out)
        out += row_scale
        out += column_scale
        if doubtful.any():
            doubtful &= np.isfinite(left, out=scaled_left) @ np.isfinite(right, out=scaled_right) > 0
            cells, chunk = np.flatnonzero(doubtful), 1 + 2**16 // left.shape[2]
            for start in range(0, len(cells), chunk):
                batch, row, column = np.unravel_index(cells[start : start + chunk], out.shape)
                terms = left[batch, row] + right[batch, :, column]
                out[batch, row, column] = np.logaddexp.reduce(terms, axis=1)

    def sum_products(self, pairs: Floats, targets: Indices, count: int) -> Floats:
        terms, largest = pairs[0] + pairs[1], np.full(count, -np.inf)
        np.maximum.at(largest, targets, terms)
        scale = _scale(largest)
        return np.log(np.bincount(targets, np.exp(terms - scale[targets]), count)) + scale


def _scale(largest: Floats) -> Floats:
    return np.where(largest == -np.inf, 0.0, largest)


PLAIN, LOGARITHMIC = Plain(), Logarithmic()
