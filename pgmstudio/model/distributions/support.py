"""How much data lies behind each row of a fitted distribution."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.records import Record, Weight


class SupportRecord(Record):
    """The data rows behind each fitted row, with null for one changed since. Intervals rest on the sample sizes in
    `basis`, which defaults to the counts, and on the cells' standard `errors`."""

    counts: list[Weight | None]
    basis: list[Weight | None] | None = None
    errors: list[list[Weight | None]] | None = None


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

    @classmethod
    def from_record(cls, record: SupportRecord) -> Support:
        if len(set(map(len, record.errors or ()))) > 1:
            raise InvalidModel("Its rows of standard errors differ in length.")
        fields: tuple[Any, ...] = record.counts, record.basis, record.errors  # NumPy reads None as NaN
        return cls(*fields)

    def to_record(self) -> SupportRecord:
        def spelt(numbers: Floats) -> Any:
            return np.where(np.isnan(numbers), None, numbers).tolist()  # type: ignore[call-overload]

        basis = None if np.array_equal(self.basis, self.counts, equal_nan=True) else spelt(self.basis)
        return SupportRecord(spelt(self.counts), basis, spelt(self.errors) if self.errors.size else None)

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
