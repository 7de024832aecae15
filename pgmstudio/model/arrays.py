"""Names for the kinds of array."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

Values = Mapping[str, NDArray[Any]]
"""A batch of values for some nodes: positions of states in shape (n,), or numbers in shape (n, length).

Any n may be 1, which stands for the same value throughout."""

SUM_TOLERANCE = 1e-6
