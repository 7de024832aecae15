"""The ways in which the kernel combines numbers: as they are, which is fast; as logarithms; or by maxima."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Protocol

import numpy as np

from pgmstudio.model.arrays import Floats, Indices

Action = Callable[[], object]

ONE_THREAD, WORTH_THREADS = 2**18, 2**23
"""A matrix product with between so many multiplications is done in bands. Whole, OpenBLAS would share it among
threads, which saves microseconds on an idle machine, and costs milliseconds of waiting on a busy one."""


class Logs(np.ndarray[tuple[int, ...], np.dtype[np.float64]]):
    """A factor that is given as logarithms, since its entries may differ by more than floats can hold."""


class Arithmetic(Protocol):
    one: float
    times: np.ufunc

    def encode(self, values: Floats, weights: Floats | None) -> Floats:
        """A factor, times weights along its last axis that are scaled to a largest weight of 1."""

    def matrix_product(self, left: Floats, right: Floats, out: Floats) -> Action:
        """What computes `out = left @ right` for stacks of matrices."""

    def sums(self, terms: Floats, targets: Indices, count: int) -> Floats:
        """For each of `count` targets, the sum of the terms aimed at it."""


class Plain:
    one = 1.0
    times: np.ufunc = np.multiply

    def encode(self, values: Floats, weights: Floats | None) -> Floats:
        values = np.exp(np.asarray(values)) if type(values) is Logs else values
        return values if weights is None else values * (weights / max(weights.tolist()))

    def matrix_product(self, left: Floats, right: Floats, out: Floats) -> Action:
        (_, rows, inner), columns = left.shape, right.shape[2]
        if inner == 1:
            return partial(np.multiply, left, right, out)
        if not ONE_THREAD < rows * inner * columns < WORTH_THREADS:
            return partial(np.matmul, left, right, out)
        if rows < columns:
            left, right, out = (each.swapaxes(1, 2) for each in (right, left, out))
        step = max(1, ONE_THREAD // right[0].size)
        bands = [(left[:, at : at + step], right, out[:, at : at + step]) for at in range(0, left.shape[1], step)]
        return lambda: [np.matmul(*band) for band in bands]

    def sums(self, terms: Floats, targets: Indices, count: int) -> Floats:
        return np.bincount(targets, terms, count)  # type: ignore[return-value]


class Logarithmic:
    """Never loses a number that is not zero, however far apart the entries of one table are."""

    one = 0.0
    times: np.ufunc = np.add
    TRUSTED = 1e-250
    """A scaled sum below this may have lost terms that matter."""

    def encode(self, values: Floats, weights: Floats | None) -> Floats:
        logs = np.asarray(values) if type(values) is Logs else np.log(values)
        return logs if weights is None else logs + (np.log(weights) - np.log(weights.max()))

    def matrix_product(self, left: Floats, right: Floats, out: Floats) -> Action:
        return partial(self._matrix_product, left, right, out)

    def _matrix_product(self, left: Floats, right: Floats, out: Floats) -> None:
        """A product of scaled rows and columns, with the few entries that came out too small done again."""
        row_scale = scale_of(left.max(axis=2, keepdims=True))
        column_scale = scale_of(right.max(axis=1, keepdims=True))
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

    def sums(self, terms: Floats, targets: Indices, count: int) -> Floats:
        largest = np.full(count, -np.inf)
        np.maximum.at(largest, targets, terms)
        scale = scale_of(largest)
        return np.log(np.bincount(targets, np.exp(terms - scale[targets]), count)) + scale


class Maximum(Logarithmic):
    """Logarithms, with the largest term in place of the sum."""

    def _matrix_product(self, left: Floats, right: Floats, out: Floats) -> None:
        inner = left.shape[2]
        if out.size < 8 * inner:
            step = max(1, 2**16 // out.size)
            parts = (
                left[:, :, None, at : at + step] + right.swapaxes(1, 2)[:, None, :, at : at + step]
                for at in range(0, inner, step)
            )
            out[...] = reduce(np.maximum, (part.max(axis=3) for part in parts))
            return
        # NumPy is quick only along a long last axis, so the longest is put there.
        order = np.argsort(out.shape, kind="stable")
        a, b = (
            np.ascontiguousarray(each.transpose(0, *(order + 1)))
            for each in (left.transpose(2, 0, 1)[..., None], right.transpose(1, 0, 2)[:, :, None])
        )
        best = a[0] + b[0]
        term = np.empty_like(best)
        for at in range(1, inner):
            np.maximum(best, np.add(a[at], b[at], out=term), out=best)
        out.transpose(order)[...] = best

    def sums(self, terms: Floats, targets: Indices, count: int) -> Floats:
        largest = np.full(count, -np.inf)
        np.maximum.at(largest, targets, terms)
        return largest


def scale_of(largest: Floats) -> Floats:
    """The largest logarithms, with 0 where all are impossible, so that they can be subtracted."""
    return largest if largest.min(initial=0) > -np.inf else np.where(largest == -np.inf, 0.0, largest)


PLAIN, LOGARITHMIC, MAXIMUM = Plain(), Logarithmic(), Maximum()
