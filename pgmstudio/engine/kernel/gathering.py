"""The indices by which small steps fetch their operands: a step has a product for each point of a grid."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pgmstudio.engine.kernel.plan import Scope
from pgmstudio.model.arrays import Floats, Indices


def grid_cells(shape: Scope, tensors: Sequence[Scope]) -> Indices:
    """For each tensor, whose axes are some of the grid's, its cell at each point of the grid."""
    rows = []
    for axes in tensors:
        strides, stride = [0.0] * len(shape), 1.0
        for axis in reversed(axes):
            strides[axis] = stride
            stride *= shape[axis]
        rows.append(strides)
    return np.dot(rows, _points(shape)).astype(np.intp)  # type: ignore[no-any-return]


@lru_cache(maxsize=4096)
def step_cells(shape: Scope, left: Scope, right: Scope, summed: int) -> Indices:
    """Of two operands, and of the result that lacks the grid's first axes."""
    return grid_cells(shape, (left, right, tuple(range(summed, len(shape)))))


@lru_cache(maxsize=256)
def _points(shape: Scope) -> Floats:
    """As floats, since only those are multiplied by the BLAS."""
    return np.indices(shape, np.float64).reshape(len(shape), -1) if shape else np.empty((0, 1))
