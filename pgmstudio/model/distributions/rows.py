"""Distributions that are rows of numbers, by default one for each combination of the discrete parents' states."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.arrays import Flags, Floats, Indices, extremes
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.support import Support
from pgmstudio.model.domains import Domain, Groups, Site, combinations
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.records import Invented, Kind


def state_count(domain: Domain) -> int:
    if not domain.states:
        raise InvalidModel("This kind of distribution needs states, and the node is continuous.")
    return len(domain.states)


class Rows(Distribution):
    """The last parent changes fastest. There is no axis for each, since NumPy allows only 64 axes.

    `invented` marks the rows that the program made up and the user has not yet edited or accepted.
    """

    averages_exactly = False
    """Whether a weighted average of rows is the mixture of what they describe."""
    support: Support | None = None
    """Of a fitted one. An edit drops it, unless it is known to stay true."""

    def __init__(self, rows: ArrayLike, invented: ArrayLike = False) -> None:
        self.rows: Floats = np.array(rows, dtype=np.float64, order="C")
        if self.rows.ndim != 2 or not self.rows.size:
            raise InvalidModel("A table needs at least one row and one column.")
        self._check_numbers()
        self.invented: Flags = np.zeros(len(self.rows), dtype=np.bool_)
        if invented is not False:
            self.invented[:] = invented
        self.rows.setflags(write=False)
        self.invented.setflags(write=False)

    @classmethod
    def from_record(cls, record: Any, name: str, domain: Domain) -> Self:
        return cls.from_fields(record, name, state_count(domain))

    @classmethod
    def from_fields(cls, record: Any, name: str, width: int, *extras: Any) -> Self:
        """From any record with `rows`, `invented` and perhaps `support`. The first row sets a `width` of 0."""
        width = width or (len(record.rows[0]) if record.rows else 1)
        if set(map(len, record.rows)) != {width}:
            raise InvalidModel(f"Each row in the table of {name} needs {width} numbers.")
        invented = np.full(len(record.rows), record.invented is True)
        if isinstance(record.invented, list):
            if max(record.invented, default=0) >= len(invented):
                raise InvalidModel("Its table marks a row that it does not have.")
            invented[record.invented] = True
        made, support = cls(record.rows, invented, *extras), getattr(record, "support", None)
        return made.with_support(support and Support.from_record(support))

    def to_record(self, **more: object) -> Kind:
        support = {"support": self.support.to_record()} if self.support else {}
        return self.record(*self.fields(), **support, **more)

    def fields(self) -> tuple[Any, Invented]:
        some = 0 < self.invented_count < len(self.rows)
        # A view passes through msgspec untouched, so a large table is not turned into lists all at once.
        return self.rows.data, np.flatnonzero(self.invented).tolist() if some else self.invented_count > 0

    def _check_numbers(self) -> None:
        least, greatest = extremes(self.rows)
        if not (least >= 0 and greatest <= 1e300):
            raise InvalidModel("A probability cannot be negative, infinite or NaN.")

    def _extras(self) -> tuple[Any, ...]:
        """The constructor's further arguments."""
        return ()

    def with_rows(self, rows: ArrayLike, invented: ArrayLike) -> Self:
        return type(self)(rows, invented, *self._extras())

    def with_support(self, support: Support | None) -> Self:
        if support is self.support:
            return self
        if support is not None and support.errors.shape not in (self.rows.shape, (len(self.rows), 0)):
            raise InvalidModel("The counts of a table need one entry for each row.")
        made = self.with_rows(self.rows, self.invented)
        made.support = support
        return made

    @property
    def counts(self) -> Floats | None:
        """The data rows behind each row: 0 for no data, and NaN for a row that was changed since the fit."""
        return None if self.support is None else self.support.counts

    def edited(self, rows: Floats, invented: Flags) -> Self:
        """With other numbers in the same places. The rows that stay as they are keep their counts."""
        support = self.support and self.support.taken(np.arange(len(rows)), (rows != self.rows).any(axis=1))
        return self.with_rows(rows, invented).with_support(support)

    def _reordered(self, source: Indices) -> Self:
        support = self.support and self.support.taken(source)
        return self.with_rows(self.rows[source], self.invented[source]).with_support(support)

    def _regrouped_support(self, start: int, shape: tuple[int, int, int], groups: Groups) -> Support | None:
        """To go with `_regrouped` on the rows from `start` on. An average of rows is no longer as fitted."""
        if self.support is None:
            return None
        every, stop = np.arange(len(self.rows)), start + math.prod(shape)
        picked = every[start:stop].reshape(shape)[:, [group[0] if group else 0 for group in groups]]
        sizes = np.broadcast_to(np.array(list(map(len, groups)))[:, None], picked.shape).ravel()
        source = np.r_[every[:start], np.where(sizes > 0, picked.ravel(), -1), every[stop:]]
        return self.support.taken(source, np.pad(sizes > 1, (start, len(every) - stop)))

    @abstractmethod
    def columns(self, site: Site) -> Sequence[str]:
        """A heading for each column."""

    def height(self, site: Site) -> int:
        return site.row_count

    def describe_row(self, site: Site, row: int) -> str:
        return site.describe_row(row)

    def with_cells(self, rows: Indices, columns: Indices, values: ArrayLike) -> Self:
        numbers, marks = self.rows.copy(), self.invented.copy()
        numbers[rows, columns], marks[rows] = values, False
        return self.edited(numbers, marks)

    @cached_property
    def draft_rows(self) -> Indices:
        return np.empty(0, dtype=np.intp)

    @property
    def is_draft(self) -> bool:
        return len(self.draft_rows) > 0

    @property
    def entries(self) -> int:
        return self.rows.size

    @cached_property
    def invented_count(self) -> int:
        return int(np.count_nonzero(self.invented))

    def check(self, site: Site) -> None:
        needed, found = (self.height(site), len(self.columns(site))), self.rows.shape
        limits.require_table(site.name, math.prod(needed))
        if found != needed:
            raise InvalidModel(
                f"The table of {site.name} has {found[0]} rows of {found[1]} numbers, "
                f"but its parents and states call for {needed[0]} rows of {needed[1]}."
            )

    def with_parent(self, site: Site, parent: str, domain: Domain) -> Distribution:
        size = len(domain.states) or 1
        limits.require_table(site.name, self.entries * size)
        return self.with_rows(np.repeat(self.rows, size, axis=0), size > 1 or self.invented)

    def without_parent(self, site: Site, parent: str, weights: ArrayLike | None) -> Distribution:
        return self.with_parent_states(site, parent, [range(len(site.parents[parent].states))], weights)

    def with_parent_order(self, site: Site, parents: Sequence[str]) -> Self:
        source = site.rows_of(combinations({name: len(site.parents[name].states) or 1 for name in parents}))
        return self._reordered(source)

    def with_parent_states(self, site: Site, parent: str, groups: Groups, weights: ArrayLike | None) -> Self:
        axis, sizes = list(site.parents).index(parent), site.sizes
        limits.require_table(site.name, self.entries // sizes[axis] * len(groups))
        shape = math.prod(sizes[:axis]), sizes[axis], math.prod(sizes[axis + 1 :])
        made = self.with_rows(*self._regrouped(slice(None), shape, groups, weights))
        return made.with_support(self._regrouped_support(0, shape, groups))

    def _blank_row(self) -> Floats:
        """For a parent's new state."""
        return np.asarray(self.rows[0])

    def _regrouped(
        self, part: slice, shape: tuple[int, int, int], groups: Groups, weights: ArrayLike | None
    ) -> tuple[Floats, Flags]:
        """Some rows, laid out in this shape, with a row for each group along the middle axis.

        A group of one keeps its rows, an empty group gets blank ones, and a larger group gets the average of
        its rows under `weights`, the parent's prior. An average that is only a guess is marked.
        """
        width, drafts = self.rows.shape[1], np.zeros(len(self.rows), dtype=np.bool_)
        drafts[self.draft_rows] = True
        old_rows, old_marks = self.rows[part].reshape(*shape, width), self.invented[part].reshape(shape)
        rows = np.tile(self._blank_row(), (shape[0], len(groups), shape[2], 1))
        marks = np.ones(rows.shape[:3], dtype=np.bool_)
        prior = np.zeros(shape[1]) if weights is None else np.asarray(weights, dtype=float)
        if prior.shape != (shape[1],) or not (prior >= 0).all():
            raise InvalidModel(f"The weights must be {shape[1]} probabilities, one for each state.")
        for position, group in enumerate(map(list, groups)):
            if not group:
                continue
            members, is_known = old_rows[:, group], prior[group].sum() > 0 and self.averages_exactly
            average = np.average(members, axis=1, weights=prior[group] if is_known else None)
            # Equal rows come through to the last bit, so that adding and removing a parent changes nothing.
            differ = (members != members[:, :1]).any(axis=(1, 3))
            is_guess = drafts[part].reshape(shape)[:, group].any(axis=1) | (not is_known)
            rows[:, position] = np.where(differ[..., None], average, members[:, 0])
            marks[:, position] = old_marks[:, group].any(axis=1) | (differ & is_guess)
        return rows.reshape(-1, width), marks.ravel()

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Rows)
            and (type(self), self._extras()) == (type(other), other._extras())
            and np.array_equal(self.rows, other.rows)
            and np.array_equal(self.invented, other.invented)
            and self.support == other.support
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickled arrays would be writable.
        return type(self), (self.rows, self.invented, *self._extras()), self.support and {"support": self.support}

    def __repr__(self) -> str:
        name = type(self).__name__
        return f"{name}({np.array2string(self.rows, separator=', ', prefix=name + '(')})"
