"""Where a table's rows came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pgmstudio.formats.data.notation import Notation
from pgmstudio.model import limits
from pgmstudio.model.arrays import Indices
from pgmstudio.model.errors import FileError


@dataclass(frozen=True, eq=False)
class Origin:
    name: str = ""
    unit: str = "line"
    numbers: Sequence[int] | Indices = ()
    """Each row's line in the text, or row on the sheet, from 1."""
    notation: Notation = field(default_factory=Notation)
    is_netica: bool = False

    def place(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"

    def taken(self, rows: Indices | slice) -> "Origin":
        numbers = self.numbers
        if isinstance(numbers, range) and not isinstance(rows, slice):
            numbers = np.arange(numbers.start, numbers.stop, numbers.step)
        return replace(self, numbers=numbers[rows])  # type: ignore[index]

    def error(self, cause: str, place: str = "") -> FileError:
        where = ", ".join(filter(None, [self.name, place if self.name else place[:1].upper() + place[1:]]))
        return FileError(f"{where}: {cause}" if where else cause)

    def require_size(self, rows: int, columns: int) -> None:
        subject = self.name or "The table"
        limits.require(rows, limits.DATA_ROWS, subject, "rows")
        limits.require(columns, limits.DATA_COLUMNS, subject, "columns")
        limits.require(rows * columns, limits.DATA_CELLS, subject, "cells")
