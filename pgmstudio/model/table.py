"""The conditional probability table."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmstudio.model.errors import InvalidModel

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

SUM_TOLERANCE = 1e-6
IMPORT_TOLERANCE = 1e-3 + 1e-12


class Table:
    """A row for each combination of parents' states, the last parent changing fastest; a column a state.

    There is no axis for each parent, since NumPy allows 64 axes and a node may have more parents.
    `invented` marks the rows that the program made up and the user has not yet edited or accepted.
    """

    def __init__(self, rows: ArrayLike, invented: ArrayLike = False) -> None:
        self.rows: Floats = np.array(rows, dtype=np.float64, order="C")
        if self.rows.ndim != 2 or not self.rows.size:
            raise InvalidModel("A table needs at least one row and one column.")
        if not (self.rows.min() >= 0 and self.rows.max() <= 1e300):
            raise InvalidModel("A probability cannot be negative, infinite or NaN.")
        self.invented: Flags = np.array(np.broadcast_to(invented, len(self.rows)), dtype=np.bool_)
        self.rows.flags.writeable = self.invented.flags.writeable = False

    @classmethod
    def uniform(cls, rows: int, states: int) -> Table:
        return cls(np.full((rows, states), 1 / states), invented=True)

    @classmethod
    def conditional(cls, weights: Floats, invented: ArrayLike = False) -> Table:
        """Each row scaled to sum to 1. A row of zeros says nothing, so it becomes uniform and is marked."""
        empty = weights.sum(axis=1) == 0
        filled = weights + empty[:, None]
        return cls(filled / filled.sum(axis=1, keepdims=True), empty | np.asarray(invented, dtype=np.bool_))

    @classmethod
    def imported(cls, rows: Floats) -> Table:
        """With rows that another program rounded made to sum to 1; rows further off stay drafts."""
        sums = rows.sum(axis=1, keepdims=True)
        rounded = (abs(sums - 1) <= IMPORT_TOLERANCE) & (abs(sums - 1) > 1e-14)
        return cls(rows / np.where(rounded, sums, 1))

    @cached_property
    def sums(self) -> Floats:
        sums: Floats = self.rows @ np.ones(self.rows.shape[1])
        sums.flags.writeable = False
        return sums

    @cached_property
    def draft_rows(self) -> Indices:
        """The rows that do not sum to 1."""
        return np.flatnonzero(abs(self.sums - 1) > SUM_TOLERANCE)

    @cached_property
    def normalised(self) -> Floats:
        """For a table that is no draft: the rows without the rounding that the tolerance lets through."""
        return self.rows if (self.sums == 1).all() else self.rows / self.sums[:, None]

    @cached_property
    def invented_count(self) -> int:
        return int(np.count_nonzero(self.invented))

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Table)
            and np.array_equal(self.rows, other.rows)
            and np.array_equal(self.invented, other.invented)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.rows, self.invented)  # unpickled arrays would be writable

    def __repr__(self) -> str:
        return f"Table({np.array2string(self.rows, separator=', ', prefix='Table(')})"
