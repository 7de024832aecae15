"""Softmax, and logistic as its two-state case: states whose odds depend on continuous parents."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model.arrays import Floats, Values
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.linear import Linear
from pgmstudio.model.distributions.rows import state_count
from pgmstudio.model.distributions.support import SupportRecord
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Domain, Groups, Site, is_reordering
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.laws import Categorical
from pgmstudio.model.records import Invented, Kind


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
