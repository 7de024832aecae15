"""The indices by which small steps fetch their operands: a step has a product for each point of a grid."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pgmstudio.engine.kernel.plan import Scope
from pgmstudio.model.arrays import Indices


def grid_cells(shape: Scope, tensors: Sequence[Scope]) -> Indices:
    """For each tensor, whose axes are some of the grid's, its cell at each point of the grid."""
    cells, views = np.arange(math.prod(shape)), []
    for axes in tensors:
        strides, stride = [0] * len(shape), cells.itemsize
        for axis in reversed(axes):
            strides[axis] = stride
            stride *= shape[axis]
        views.append(np.ndarray(shape, cells.dtype, cells, 0, strides))  # it stands still along the other axes
    return np.array(views).reshape(len(views), -1)


@lru_cache(maxsize=4096)
def step_cells(shape: Scope, left: Scope, right: Scope, summed: int) -> Indices:
    """Of two operands, and of the result that lacks the grid's first axes."""
    return grid_cells(shape, (left, right, tuple(range(summed, len(shape)))))
