"""A table of data, and how its columns are found for variables."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.formats.data.column import Column
from pgmstudio.formats.data.origin import Origin
from pgmstudio.formats.data.words import by_folded, folded, quoted
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.domains import element_names
from pgmstudio.model.errors import counted, listed
from pgmstudio.model.variable import Variable


@dataclass(frozen=True, eq=False, repr=False)
class DataTable:
    columns: Mapping[str, Column]
    origin: Origin
    has_header: bool = True
    case_counts: Column | None = None
    """The column NumCases."""
    row_names: Column | None = None
    repeated: Mapping[str, list[str]] = field(default_factory=dict)
    """For a heading that several columns had, the names that they were given."""
    notes: tuple[str, ...] = ()
    """A sentence for each thing that the reader left out or had to judge."""
    sheets: tuple[str, ...] = ()
    """All the sheets of the workbook that it came from."""
    share_read: float = 1.0
    """For a chunk, how much of its source has been read."""

    def __len__(self) -> int:
        return len(self.origin.numbers)

    def __repr__(self) -> str:
        return f"<DataTable: {counted(len(self), 'row')} of {listed(list(self.columns))}>"

    @property
    def name(self) -> str:
        return self.origin.name

    @property
    def weights(self) -> Floats | None:
        """How many cases each row stands for, if the file says."""
        return None if self.case_counts is None else self.case_counts.weights()

    def taken(self, rows: Indices | slice) -> "DataTable":
        """Some rows, which keep their line numbers."""
        origin = self.origin.taken(rows)
        counts, names = (None if c is None else c.taken(rows, origin) for c in (self.case_counts, self.row_names))
        columns = {name: column.taken(rows, origin) for name, column in self.columns.items()}
        return replace(self, columns=columns, origin=origin, case_counts=counts, row_names=names)

    @property
    def blank_rows(self) -> Indices:
        """The rows that were kept although they hold nothing, since in a series they are steps."""
        is_blank = np.ones(len(self), dtype=bool)
        for column in self.columns.values():
            is_blank &= column.blanks
            if not is_blank.any():
                break
        return np.flatnonzero(is_blank)

    def place(self, row: int) -> str:
        """Where a row, counted from 0, is in the source: "line 7" or "row 7"."""
        return self.origin.place(row)

    def find(self, name: str) -> Column | None:
        """The column of that name, or the only one that differs from it in case, spaces and underscores."""
        candidates = self._candidates(name)
        return self.columns[candidates[0]] if len(candidates) == 1 else None

    def columns_for(self, variable: Variable, column_name: str | None = None) -> list[Column] | None:
        """The column that goes by a variable's name or plain label; for a vector, one for each element."""
        plain_label = "" if variable.latex else variable.label.strip()
        for name in filter(None, [column_name] if column_name else [variable.name, plain_label]):
            wanted = element_names(name, variable.domain.length or 1)
            found = [self._only(each) for each in wanted]
            present = [column for column in found if column is not None]
            if len(present) == len(wanted):
                return present
            if present:
                lacking = listed([quoted(each) for each, column in zip(wanted, found, strict=True) if column is None])
                raise self.origin.error(f"{variable.name} has {len(wanted)} elements, but no column is {lacking}.")
        return None

    def values_for(self, variable: Variable, column_name: str | None = None) -> NDArray[Any] | None:
        """Positions of states with -1 for gaps, or numbers in shape (rows, length) with NaN for gaps."""
        columns = self.columns_for(variable, column_name)
        return None if columns is None else values_in(columns, variable)

    @cached_property
    def _alike(self) -> dict[str, list[str]]:
        return by_folded(self.columns) | {folded(heading): names for heading, names in self.repeated.items()}

    def _candidates(self, name: str) -> list[str]:
        return [name] if name in self.columns else self._alike.get(folded(name), [])

    def _only(self, name: str) -> Column | None:
        if len(rivals := self._candidates(name)) > 1:
            names = listed([quoted(rival) for rival in rivals])
            raise self.origin.error(f"The columns {names} could each be {quoted(name)}. Rename all but one.")
        return self.find(name)


def values_in(columns: list[Column], variable: Variable) -> NDArray[Any]:
    return columns[0].positions(variable) if variable.states else np.column_stack([c.numbers() for c in columns])
