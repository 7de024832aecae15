"""How much data lies behind each row of a fitted distribution."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.errors import InvalidModel


class Support:
    """`counts` are expected, weighted numbers of data rows: 0 for no data, and NaN for a row changed since.

    Where values were blank or hidden, those overstate what is known. `basis` has the sample sizes that intervals
    may rest on instead. `errors` has a standard error for each cell that is a bias or a weight, 0 for
    one that was held fixed, and otherwise NaN.
    """

    def __init__(self, counts: ArrayLike, basis: ArrayLike | None = None, errors: ArrayLike | None = None) -> None:
        self.counts: Floats = np.array(counts, dtype=np.float64)
        self.basis: Floats = self.counts if basis is None else np.array(basis, dtype=np.float64)
        self.errors: Floats = np.empty((self.counts.size, 0)) if errors is None else np.array(errors, dtype=np.float64)
        if (
            self.counts.ndim != 1
            or self.basis.shape != self.counts.shape
            or self.errors.shape[:-1] != self.counts.shape
        ):
            raise InvalidModel("The counts of a table need one entry for each row.")
        for each in self._arrays:
            if (each < 0).any() or np.isinf(each).any():
                raise InvalidModel("A count or a standard error cannot be negative or infinite.")
            each.setflags(write=False)

    @property
    def _arrays(self) -> tuple[Floats, Floats, Floats]:
        return self.counts, self.basis, self.errors

    def taken(self, rows: Indices, void: Flags | bool = False) -> Support | None:
        """For these of its rows, of which the `void` ones are no longer as fitted. A position of -1 has no data."""
        counts, basis, errors = (each[rows] for each in self._arrays)
        counts[rows < 0], basis[rows < 0], errors[rows < 0] = 0, 0, np.nan
        gone = np.broadcast_to(void, rows.shape)
        counts[gone], basis[gone], errors[gone] = np.nan, np.nan, np.nan
        return None if np.isnan(counts).all() else Support(counts, basis, errors)

    def with_columns(self, columns: Indices) -> Support:
        """A position of -1 is a new column."""
        if not self.errors.size:
            return self
        return Support(self.counts, self.basis, np.where(columns < 0, np.nan, self.errors[:, columns]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Support) and all(
            np.array_equal(a, b, equal_nan=True) for a, b in zip(self._arrays, other._arrays, strict=True)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Support, self._arrays
