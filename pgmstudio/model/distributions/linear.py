"""Rows with a bias and weights on the continuous parents; and amounts, which are nothing more."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Indices, Values
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.domains import Continuous, Discrete, Domain, Site
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.laws import Point
from pgmstudio.model.records import Invented, Kind


class Linear(Rows):
    """Each row starts with a bias and a weight for each input, once for each of `outputs`."""

    def __init__(self, rows: ArrayLike, invented: ArrayLike = False, outputs: int = 1) -> None:
        self.outputs = outputs
        super().__init__(rows, invented)

    def _extras(self) -> tuple[Any, ...]:
        return (self.outputs,)

    @property
    @abstractmethod
    def _tail(self) -> int:
        """How many columns follow the coefficients."""

    @property
    def coefficients(self) -> Floats:
        """Rows by outputs by (1 + inputs)."""
        return self.rows[:, : self.rows.shape[1] - self._tail].reshape(len(self.rows), self.outputs, -1)

    def _check_shape(self) -> None:
        width = self.rows.shape[1] - self._tail
        if self.outputs < 1 or width < self.outputs or width % self.outputs:
            raise InvalidModel(
                f"A row of {self.rows.shape[1]} numbers is not a bias and weights for each of {self.outputs}."
            )

    def _with_coefficients(self, change: Callable[[Floats], Floats], marks: ArrayLike = False) -> Self:
        parts = change(self.coefficients).reshape(len(self.rows), -1), self.rows[:, self.rows.shape[1] - self._tail :]
        return self.with_rows(np.concatenate(parts, axis=1), self.invented | np.asarray(marks, dtype=np.bool_))

    def scores(self, site: Site, values: Values) -> Floats:
        chosen = self.coefficients[site.rows_of(values)]
        total = chosen[:, :, 0]
        for parent, domain in site.parents.items():
            for element, column in enumerate(site.input_span(parent) if domain.length else ()):
                total = total + chosen[:, :, 1 + column] * values[parent][:, element, None]
        return total

    def with_parent(self, site: Site, parent: str, domain: Domain) -> Distribution:
        if domain.states:
            return super().with_parent(site, parent, domain)
        limits.require_table(site.name, self.entries + len(self.rows) * self.outputs * domain.length)
        return self._with_coefficients(lambda old: np.pad(old, ((0, 0), (0, 0), (0, domain.length))), True)

    def without_parent(self, site: Site, parent: str, weights: ArrayLike | None) -> Distribution:
        """A continuous parent's mean joins the bias. Its spread is lost, so the rows that it reached are marked."""
        if site.parents[parent].states:
            return super().without_parent(site, parent, weights)
        columns = [1 + column for column in site.input_span(parent)]
        mean = np.zeros(len(columns)) if weights is None else np.asarray(weights, dtype=float).reshape(len(columns))

        def change(old: Floats) -> Floats:
            new = np.delete(old, columns, axis=2)
            new[:, :, 0] += old[:, :, columns] @ mean
            return new

        return self._with_coefficients(change, self.coefficients[:, :, columns].any(axis=(1, 2)))

    def with_parent_order(self, site: Site, parents: Sequence[str]) -> Self:
        columns = [0, *(1 + column for parent in parents for column in site.input_span(parent))]
        return super().with_parent_order(site, parents)._with_cells_from(self._cells[:, columns])

    @property
    def _cells(self) -> Indices:
        """The columns of the coefficients, as outputs by (1 + inputs)."""
        return np.arange(self.rows.shape[1] - self._tail).reshape(self.outputs, -1)

    def _with_cells_from(self, cells: Indices) -> Self:
        source = np.r_[cells.ravel(), cells.size : self.rows.shape[1]]
        support = self.support and self.support.with_columns(source)
        return self.with_rows(self.rows[:, source], self.invented).with_support(support)

    def with_parent_discretised(self, site: Site, parent: str, numbers: Floats) -> Distribution:
        column, states = 1 + site.input_span(parent)[0], Discrete(tuple(map(str, range(len(numbers)))))
        wider = self.with_parent_states(site, parent, [[0]] * len(numbers), None)
        axis, sizes = list(site.parents).index(parent), replace(site, parents={**site.parents, parent: states}).sizes
        value = numbers[np.arange(len(wider.rows)) // int(np.prod(sizes[axis + 1 :])) % len(numbers)]

        def change(old: Floats) -> Floats:
            new = np.delete(old, column, axis=2)
            new[:, :, 0] += old[:, :, column] * value[:, None]
            return new

        return wider._with_coefficients(change)


class AmountsRecord(Kind):
    """In each row, a certain number and a weight for each continuous parent."""

    rows: list[list[float]]
    invented: Invented = False


class Amounts(Linear):
    """A certain number for each row, plus a weighted sum of the continuous parents. Utilities are of this kind."""

    title = "Amounts"
    record = AmountsRecord

    @classmethod
    def domain_for(cls, present: Domain | None) -> Domain:
        return Continuous()

    @classmethod
    def from_record(cls, record: AmountsRecord, name: str, domain: Domain) -> Self:
        return cls.from_fields(record, name, 0)

    @classmethod
    def blank(cls, site: Site) -> Amounts:
        limits.require_table(site.name, site.row_count * (1 + len(site.inputs)))
        return cls(np.zeros((site.row_count, 1 + len(site.inputs))), True)

    @property
    def _tail(self) -> int:
        return 0

    def _check_numbers(self) -> None:
        self._check_shape()
        if self.outputs != 1 or not (abs(self.rows) <= 1e150).all():
            raise InvalidModel("Amounts and weights must be finite.")

    def columns(self, site: Site) -> Sequence[str]:
        return ["Amount", *(f"× {name}" for name in site.inputs)]

    def check(self, site: Site) -> None:
        if site.domain.length > 1:
            raise InvalidModel(f"{site.name} is a vector, so it cannot have a table of amounts.")
        super().check(site)

    def free_parameters(self, site: Site) -> int:
        return self.entries

    def raw_law(self, site: Site, values: Values) -> Point:
        return Point(self.scores(site, values))

    def is_linear_gaussian(self, unknown: Collection[str]) -> bool:
        return True
