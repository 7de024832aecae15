"""Columns of values with gaps."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.model.arrays import Flags, Indices


def gaps_of(column: NDArray[Any]) -> Flags:
    """A vector has a gap if any of its elements has."""
    return np.asarray(column < 0 if column.ndim == 1 else np.isnan(column).any(axis=1))


def values_of(column: NDArray[Any]) -> Flags:
    """Where there is a value, or an element of one."""
    return np.asarray(column >= 0 if column.ndim == 1 else ~np.isnan(column).all(axis=1))


def distinct_rows(columns: Iterable[NDArray[Any]], count: int) -> tuple[Indices, Indices]:
    """The first row of each kind, and each row's kind."""
    keys, bound = np.zeros(count, dtype=np.int64), 1
    for column in (each for array in columns for each in (array.T if array.ndim > 1 else [array])):
        codes = np.unique(column, return_inverse=True)[1] if column.dtype.kind == "f" else column.astype(np.int64) + 1
        size = int(codes.max(initial=0)) + 1
        if bound * size >= 2**62:
            keys, bound = np.unique(keys, return_inverse=True)[1], count
        keys, bound = keys * size + codes, bound * size
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return first, kinds


def split_by(columns: Iterable[NDArray[Any]], rows: Indices) -> list[Indices]:
    """These rows, in sets that agree in all the columns."""
    kinds = distinct_rows((column[rows] for column in columns), len(rows))[1]
    order = np.argsort(kinds, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(kinds[order])) + 1) if len(rows) else []


def occurrences(kinds: Indices) -> Indices:
    """For each row, how many earlier ones are of its kind."""
    order, found = np.argsort(kinds, kind="stable"), np.empty_like(kinds)
    found[order] = np.arange(len(kinds)) - np.searchsorted(kinds[order], kinds[order])
    return found
