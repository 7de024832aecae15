"""The two kinds with weights on continuous parents: linear-Gaussian, and softmax (logistic for two states)."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Indices, Values
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.rows import Rows, state_count
from pgmstudio.model.distributions.support import SupportRecord
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Continuous, Discrete, Domain, Groups, Site, element_names, is_reordering
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.laws import Categorical, Normal, Point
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


class GaussianRecord(Kind):
    """In each row, a bias and the weights for each element; then the variance, or the covariance matrix."""

    rows: list[list[float]]
    invented: Invented = False
    support: SupportRecord | None = None


class Gaussian(Linear):
    """After the coefficients comes the variance, or for a vector the covariance matrix."""

    title = "Gaussian"
    record = GaussianRecord

    @classmethod
    def domain_for(cls, present: Domain | None) -> Domain:
        return Continuous() if present is None or (isinstance(present, Discrete) and not present.intervals) else present

    @classmethod
    def from_record(cls, record: GaussianRecord, name: str, domain: Domain) -> Self:
        return cls.from_fields(record, name, 0, domain.length or 1)

    @classmethod
    def blank(cls, site: Site) -> Gaussian:
        length = site.domain.length or 1
        row = np.concatenate([np.zeros(length * (1 + len(site.inputs))), np.eye(length).ravel()])
        limits.require_table(site.name, site.row_count * len(row))
        return cls(np.tile(row, (site.row_count, 1)), True, length)

    @property
    def _tail(self) -> int:
        return self.outputs**2

    @property
    def covariances(self) -> Floats:
        return self.rows[:, -self._tail :].reshape(-1, self.outputs, self.outputs)

    def _check_numbers(self) -> None:
        self._check_shape()
        if not abs(self.rows).max() <= 1e150:
            raise InvalidModel("A bias, a weight or a variance must be finite, and below 1e150.")
        if (self.covariances.diagonal(axis1=1, axis2=2) < 0).any():
            raise InvalidModel("A variance cannot be negative.")

    @cached_property
    def _decomposed(self) -> tuple[Floats, Floats]:
        """The eigenvalues of the correlations, which no choice of units can swamp; and the covariances' roots."""
        scale = np.sqrt(self.covariances.diagonal(axis1=1, axis2=2))[:, :, None]
        safe = np.where(scale > 0, scale, 1)
        values, vectors = np.linalg.eigh(self.covariances / safe / safe.swapaxes(1, 2))
        return values, scale * vectors * np.sqrt(np.where(values > 1e-13, values, 0))[:, None, :]

    @cached_property
    def draft_rows(self) -> Indices:
        is_lopsided = ~np.isclose(self.covariances, self.covariances.swapaxes(1, 2), rtol=1e-9, atol=0).all(axis=(1, 2))
        return np.flatnonzero(is_lopsided | (self._decomposed[0].min(axis=1) < -1e-9))

    def flaw(self, site: Site) -> str:
        return (
            f"the covariance of {site.name} is impossible: it must be symmetric and positive semi-definite"
            if self.is_draft
            else ""
        )

    def columns(self, site: Site) -> Sequence[str]:
        own = element_names(site.name, site.domain.length or 1)
        if len(own) == 1:
            return ["Bias" if site.inputs else "Mean", *(f"× {name}" for name in site.inputs), "Variance"]
        means = [f"{element}: {title}" for element in own for title in ("bias", *(f"× {name}" for name in site.inputs))]
        return means + [f"Var {a}" if a == b else f"Cov {a}, {b}" for a in own for b in own]

    def check(self, site: Site) -> None:
        if self.outputs != (site.domain.length or 1):
            raise InvalidModel(f"The Gaussian of {site.name} has {self.outputs} elements, but the node has not.")
        super().check(site)

    def with_cells(self, rows: Indices, columns: Indices, values: ArrayLike) -> Self:
        """A covariance is set on both sides of the diagonal."""
        start, typed = self.rows.shape[1] - self._tail, np.broadcast_to(values, rows.shape)
        down, across = np.divmod(columns - start, self.outputs)
        mirror = np.where(columns >= start, start + across * self.outputs + down, columns)
        return super().with_cells(np.r_[rows, rows], np.r_[mirror, columns], np.r_[typed, typed])

    def free_parameters(self, site: Site) -> int:
        return self.coefficients.size + len(self.rows) * self.outputs * (self.outputs + 1) // 2

    def raw_law(self, site: Site, values: Values) -> Normal:
        return Normal(self.scores(site, values), self._decomposed[1][site.rows_of(values)])

    def is_linear_gaussian(self, unknown: Collection[str]) -> bool:
        return True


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


class SoftmaxRecord(Kind):
    """In each row, a bias and the weights for each state."""

    rows: list[list[float | Literal["-inf"]]]
    invented: Invented = False
    support: SupportRecord | None = None


class Softmax(Linear):
    """Each state has a score, and a probability in proportion to exp(score). A bias of -inf rules a state out."""

    title = "Softmax"
    long_title = "Logistic or softmax"
    record = SoftmaxRecord

    @classmethod
    def from_record(cls, record: SoftmaxRecord, name: str, domain: Domain) -> Self:
        return cls.from_fields(record, name, 0, state_count(domain))

    @classmethod
    def blank(cls, site: Site) -> Softmax:
        return cls.like(Table.blank(site), len(site.inputs))

    @classmethod
    def like(cls, table: Table, inputs: int) -> Softmax:
        """The same distribution, with weights of 0, and scores that are relative to the last state where possible."""
        with np.errstate(divide="ignore"):
            biases = np.log(table.normalised)
        biases -= np.where(np.isfinite(biases[:, -1:]), biases[:, -1:], 0)
        return cls(
            np.pad(biases[:, :, None], ((0, 0), (0, 0), (0, inputs))).reshape(len(biases), -1),
            table.invented,
            biases.shape[1],
        )

    @property
    def _tail(self) -> int:
        return 0

    def _check_numbers(self) -> None:
        self._check_shape()
        biases, weights = self.coefficients[:, :, 0], self.coefficients[:, :, 1:]
        if not ((biases <= 1e150).all() and (abs(weights) <= 1e150).all() and np.isfinite(biases).any(axis=1).all()):
            raise InvalidModel("Weights must be finite, and so must the bias of at least one state in each row.")

    def columns(self, site: Site) -> Sequence[str]:
        return [
            f"{state}: {title}" for state in site.domain.states for title in ("bias", *(f"× {n}" for n in site.inputs))
        ]

    def check(self, site: Site) -> None:
        if self.outputs != len(site.domain.states):
            raise InvalidModel(f"The softmax of {site.name} has {self.outputs} states, but the node has not.")
        super().check(site)

    def free_parameters(self, site: Site) -> int:
        return self.entries // self.outputs * (self.outputs - 1)

    def raw_law(self, site: Site, values: Values) -> Categorical:
        scores = self.scores(site, values)
        # However far a score is behind, its state stays possible.
        weights = np.where(scores > -np.inf, np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -700)), 0)
        return Categorical(weights / weights.sum(axis=1, keepdims=True))

    def _simplest(self) -> Distribution:
        """Without continuous parents it is a table."""
        if self.coefficients.shape[2] > 1:
            return self
        return Table.conditional(np.exp(self.rows - self.rows.max(axis=1, keepdims=True)), self.invented)

    def without_parent(self, site: Site, parent: str, weights: ArrayLike | None) -> Distribution:
        narrower = super().without_parent(site, parent, weights)
        return narrower._simplest() if isinstance(narrower, Softmax) else narrower

    def with_parent_discretised(self, site: Site, parent: str, numbers: Floats) -> Distribution:
        narrower = super().with_parent_discretised(site, parent, numbers)
        return narrower._simplest() if isinstance(narrower, Softmax) else narrower

    def with_own_states(self, site: Site, groups: Groups) -> Softmax:
        if is_reordering(groups, self.outputs):
            return self._with_cells_from(self._cells[[group[0] for group in groups]])
        old, new = self.coefficients, np.zeros((len(self.rows), len(groups), 1 + len(site.inputs)))
        is_guess = sum(map(len, groups)) < self.outputs
        for position, group in enumerate(map(list, groups)):
            new[:, position, 0] = np.logaddexp.reduce(old[:, group, 0], axis=1) if group else -np.inf
            new[:, position, 1:] = old[:, group, 1:].mean(axis=1) if group else 0
            is_guess = is_guess or bool((old[:, group, 1:] != new[:, position, None, 1:]).any())
        new[np.isneginf(new[:, :, 0]).all(axis=1), :, 0] = 0
        return Softmax(new.reshape(len(new), -1), self.invented | is_guess, len(groups))
