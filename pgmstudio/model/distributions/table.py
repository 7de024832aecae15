"""The conditional probability table, and the other kinds whose rows are distributions over the node's states."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.arrays import SUM_TOLERANCE, Flags, Floats, Indices, Values, extremes
from pgmstudio.model.caching import cached_property
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.support import SupportRecord
from pgmstudio.model.domains import Groups, Site
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.laws import Categorical
from pgmstudio.model.numbers import complement
from pgmstudio.model.records import Invented, Kind, Weight

IMPORT_TOLERANCE = 1e-3 + 1e-12
_EXACT = 1e-14

_ones = lru_cache(64)(np.ones)


class ProbabilityRows(Rows):
    averages_exactly = True

    @cached_property
    def sums(self) -> Floats:
        sums: Floats = self.rows @ _ones(self.rows.shape[1])
        sums.setflags(write=False)
        return sums

    @cached_property
    def draft_rows(self) -> Indices:
        """The rows that do not sum to 1."""
        return np.flatnonzero(abs(self.sums - 1) > SUM_TOLERANCE)

    @cached_property
    def normalised(self) -> Floats:
        """For a table that is no draft: the rows without the rounding that the tolerance lets through."""
        return self.rows if (self.sums == 1).all() else self.rows / self.sums[:, None]

    def columns(self, site: Site) -> Sequence[str]:
        return site.domain.states

    def check(self, site: Site) -> None:
        if site.inputs:
            raise InvalidModel(
                f"The {self.title.lower()} of {site.name} cannot have the continuous parent {site.inputs[0]}."
            )
        super().check(site)

    def flaw(self, site: Site) -> str:
        if not self.is_draft:
            return ""
        row, count = int(self.draft_rows[0]), len(self.draft_rows)
        where = f", in the row for {self.describe_row(site, row)}" if len(self.rows) > 1 else ""
        more = f" ({count:,} rows are off)" if count > 1 else ""
        return f"the table of {site.name} sums to {self.sums[row]:.7g}, not 1{where}{more}"

    def with_cells(self, rows: Indices, columns: Indices, values: ArrayLike) -> Self:
        """Where one cell of a two-state row is set, the other gets the rest."""
        numbers, marks = self.rows.copy(), self.invented.copy()
        if numbers.shape[1] == 2:
            typed = np.broadcast_to(np.asarray(values, dtype=np.float64), rows.shape)
            distinct, which = np.unique(typed[typed <= 1], return_inverse=True)
            numbers[rows[typed <= 1], 1 - columns[typed <= 1]] = np.array(list(map(complement, distinct)))[which]
        numbers[rows, columns], marks[rows] = values, False  # last, so that what was typed wins over a complement
        return self.edited(numbers, marks)

    def _blank_row(self) -> Floats:
        return np.full(self.rows.shape[1], 1 / self.rows.shape[1])

    def _restated(self, site: Site, groups: Groups) -> tuple[Floats, Flags]:
        """The states that stay share a removed one's probability, and the rows that this changes are marked."""
        limits.require_table(site.name, len(self.rows) * len(groups))
        rows = np.stack([self.rows[:, list(group)].sum(axis=1) for group in groups], axis=1)
        lost = np.delete(self.rows, [position for group in groups for position in group], axis=1).any(axis=1)
        lost &= abs(self.sums - 1) <= SUM_TOLERANCE  # a draft stays as typed
        rows[lost & ~rows.any(axis=1)] = 1
        rows[lost] /= rows[lost].sum(axis=1, keepdims=True)
        return rows, self.invented | lost


class TableRecord(Kind):
    """A row for each combination of the parents' states, the last parent changing fastest."""

    rows: list[list[Weight]]
    invented: Invented = False
    support: SupportRecord | None = None


class Table(ProbabilityRows):
    title = "Table"
    record = TableRecord

    @classmethod
    def blank(cls, site: Site) -> Table:
        return cls.uniform(site.row_count, len(site.domain.states))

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
        return cls(rows).unrounded()

    def unrounded(self, tolerance: float = IMPORT_TOLERANCE) -> Table:
        """With the rows that are at most this far off made to sum to 1. A row of zeros stays."""
        least, greatest = extremes(self.sums)
        if 1 - least <= _EXACT and greatest - 1 <= _EXACT:
            return self
        off = abs((sums := self.rows.sum(axis=1, keepdims=True)) - 1)
        return Table(self.rows / np.where((off > _EXACT) & (off <= tolerance) & (sums > 0), sums, 1), self.invented)

    def free_parameters(self, site: Site) -> int:
        return self.entries - len(self.rows)

    def raw_law(self, site: Site, values: Values) -> Categorical:
        return Categorical(self.normalised[site.rows_of(values)])

    def with_own_states(self, site: Site, groups: Groups) -> Table:
        keeps_all = sum(map(len, groups)) == self.rows.shape[1]
        source = np.array([group[0] if len(group) == 1 else -1 for group in groups])
        support = self.support.with_columns(source) if self.support and keeps_all else None
        return Table(*self._restated(site, groups)).with_support(support)
