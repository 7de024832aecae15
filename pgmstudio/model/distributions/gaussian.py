"""The linear-Gaussian kind: normal round a weighted sum of the continuous parents."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Indices, Values
from pgmstudio.model.distributions.linear import Linear
from pgmstudio.model.distributions.support import SupportRecord
from pgmstudio.model.domains import Continuous, Discrete, Domain, Site, element_names
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.laws import Normal
from pgmstudio.model.records import Invented, Kind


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
