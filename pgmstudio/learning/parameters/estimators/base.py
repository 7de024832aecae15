"""What EM asks of every kind of distribution."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from pgmstudio.learning.parameters.cases import Cases
from pgmstudio.model.arrays import Flags, Floats
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.domains import Site
from pgmstudio.model.learning import Fitting


@dataclass(frozen=True, eq=False)
class Task:
    site: Site
    current: Distribution | None
    seen: Cases
    """With gaps."""
    settings: Fitting
    is_latent: bool
    """Whether the node or one of its parents is hidden."""
    keeps_zeros: bool

    @property
    def has_numbers(self) -> bool:
        """Whether the current distribution is someone's opinion, and one that can tell hidden states apart."""
        own = self.current
        if own is None or own.is_draft or own.invented_count:
            return False
        return not isinstance(own, Rows) or len(own.rows) == 1 or bool((own.rows != own.rows[0]).any())


class Estimator(ABC):
    is_iterative = False
    """Whether one estimate is only a step towards the best, even on complete data."""

    def __init__(self, task: Task) -> None:
        self.task, self.site = task, task.site

    @abstractmethod
    def start(self, rng: Generator, is_first: bool) -> Distribution:
        """Under it all data are possible. The first is the best guess, and the others are random."""

    @abstractmethod
    def estimate(self, cases: Cases, previous: Any) -> Distribution:
        """No worse than `previous`, by the cases' likelihood plus the penalty. A row without cases may stay."""

    def penalty(self, distribution: Any) -> float:
        """The log prior, up to a constant."""
        return 0.0

    def collapsed(self, distribution: Any) -> int:
        """How many rows have a variance that only its floor keeps from 0."""
        return 0

    @abstractmethod
    def finished(self, distribution: Any, cases: Cases, faint: float) -> tuple[Distribution, list[str]]:
        """With its counts, and with the fallback in rows that have no more than `faint` cases; and remarks."""

    def _emptied(self, counts: Floats, seen: Floats, faint: float) -> Flags:
        """The rows without data. EM leaves a trace of weight on what was never seen."""
        return np.asarray((counts <= faint) & (seen == 0))

    def _or_fallback(self, fitted: Floats, is_empty: Flags, fallback: Rows) -> Rows:
        return fallback.with_rows(np.where(is_empty[:, None], fallback.rows, fitted), is_empty & fallback.invented)

    def _sound(self, placeholder: Rows) -> Any:
        """The current distribution, with the placeholder's rows where it has none that can be used."""
        own = self.task.current
        if not isinstance(own, Rows):
            return placeholder
        rows, marks = own.rows.copy(), own.invented.copy()
        rows[own.draft_rows], marks[own.draft_rows] = placeholder.rows[own.draft_rows], True
        return own.with_rows(rows, marks)


def meant_zeros(table: Rows, is_zero: Flags) -> Flags:
    """Those that someone typed, and not those that an earlier fit found. It gave the former a standard error of 0."""
    meant: Flags = is_zero & ~table.invented[:, None]
    meant[table.draft_rows] = False
    if (support := table.support) is not None:
        meant &= np.isnan(support.counts)[:, None] | (support.errors == 0 if support.errors.size else False)
    return meant


def errors_for(fixed: Flags) -> Floats | None:
    return np.where(fixed, 0.0, np.nan) if fixed.any() else None


def shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
