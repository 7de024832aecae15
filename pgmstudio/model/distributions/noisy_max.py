"""Noisy-MAX, and noisy-OR as its two-state case: each parent acts alone, and the strongest effect wins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model.arrays import Floats, Values
from pgmstudio.model.distributions.rows import state_count
from pgmstudio.model.distributions.support import SupportRecord
from pgmstudio.model.distributions.table import ProbabilityRows
from pgmstudio.model.domains import Domain, Groups, Site, is_reordering
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.laws import Categorical
from pgmstudio.model.records import Invented, Kind, Weight


class NoisyMaxRecord(Kind, tag="noisy-max"):
    """A row for each state of each parent, then the leak. `ranking` has the states' positions, strongest first."""

    rows: list[list[Weight]]
    invented: Invented = False
    ranking: list[int] | None = None
    support: SupportRecord | None = None


class NoisyMax(ProbabilityRows):
    """A row for each state of each parent: the effect of that state alone, leak aside. The last row is the leak.

    `ranking` lists the node's states from the strongest to the one that means no effect.
    """

    title = "Noisy-MAX"
    long_title = "Noisy-OR or MAX"
    record = NoisyMaxRecord

    def __init__(self, rows: ArrayLike, invented: ArrayLike = False, ranking: Sequence[int] | None = None) -> None:
        super().__init__(rows, invented)
        self.ranking = tuple(range(self.rows.shape[1]) if ranking is None else ranking)
        if sorted(self.ranking) != list(range(self.rows.shape[1])):
            raise InvalidModel("A noisy-MAX must rank each of its states once.")

    @classmethod
    def blank(cls, site: Site, ranking: Sequence[int] | None = None) -> NoisyMax:
        """Each parent's last state does nothing, and neither does the leak."""
        count = len(site.domain.states)
        nothing = np.eye(count)[-1 if ranking is None else ranking[-1] % count]
        guess = np.append(np.full(count - 1, 0.8 / max(1, count - 1)), 0.2 if count > 1 else 1)
        acts = [state < size - 1 for size in site.sizes for state in range(size)]
        return cls([*(guess if each else nothing for each in acts), nothing], [*acts, True], ranking)

    @classmethod
    def from_record(cls, record: NoisyMaxRecord, name: str, domain: Domain) -> Self:
        return cls.from_fields(record, name, state_count(domain), record.ranking)

    def to_record(self, **more: object) -> Kind:
        ranking = list(map(int, self.ranking))
        return super().to_record(ranking=None if ranking == sorted(ranking) else ranking, **more)

    def _extras(self) -> tuple[Any, ...]:
        return (self.ranking,)

    def height(self, site: Site) -> int:
        return sum(site.sizes) + 1

    def spans(self, site: Site) -> dict[str, slice]:
        return dict(
            zip(site.parents, (slice(*ends) for ends in pairwise(accumulate(site.sizes, initial=0))), strict=True)
        )

    def describe_row(self, site: Site, row: int) -> str:
        for parent, span in self.spans(site).items():
            if row < span.stop:
                return f"{parent} = {site.parents[parent].states[row - span.start]}"
        return "the leak"

    def is_absence(self, row: int) -> bool:
        """Whether this row is for a parent's state that has no effect."""
        return row < len(self.rows) - 1 and bool(self.rows[row, self.ranking[-1]] == 1)

    def free_parameters(self, site: Site) -> int:
        """One state of each parent can always be taken to have no effect."""
        return (len(self.rows) - len(site.parents)) * (len(self.ranking) - 1)

    def stronger(self, a: Floats, b: Floats) -> Floats:
        """The distribution of the stronger of two independent effects. Sums of products, so nothing cancels."""
        order = list(self.ranking[::-1])
        a, b = a[..., order], b[..., order]
        weaker = np.zeros_like(b)
        weaker[..., 1:] = b.cumsum(axis=-1)[..., :-1]
        return np.asarray((a * weaker + b * a.cumsum(axis=-1))[..., np.argsort(order)])

    def raw_law(self, site: Site, values: Values) -> Categorical:
        combined = self.normalised[-1:]
        for parent, span in self.spans(site).items():
            combined = self.stronger(combined, self.normalised[span][values[parent]])
        return Categorical(combined)

    def chain(self, site: Site) -> Iterator[Floats]:
        """For each parent a table: the strongest effect so far, given that before, if any, and the parent."""
        before = self.normalised[-1:]
        for span in self.spans(site).values():
            yield self.stronger(before[:, None], self.normalised[span][None]).reshape(-1, self.rows.shape[1])
            before = np.eye(self.rows.shape[1])

    def _blank_row(self) -> Floats:
        return np.eye(1, len(self.ranking), self.ranking[-1]).ravel()

    def _spliced(self, span: slice, rows: ArrayLike, marks: ArrayLike) -> Self:
        parts = zip((self.rows, self.invented), (rows, marks), strict=True)
        return self.with_rows(*(np.concatenate([old[: span.start], new, old[span.stop :]]) for old, new in parts))

    def with_parent(self, site: Site, parent: str, domain: Domain) -> Self:
        if not domain.states:
            raise InvalidModel(f"{site.name} is a noisy-MAX, whose parents must be discrete.")
        count = len(domain.states)
        return self._spliced(slice(-1, -1), np.tile(self._blank_row(), (count, 1)), np.arange(count) < count - 1)

    def without_parent(self, site: Site, parent: str, weights: ArrayLike | None) -> Self:
        """Its average effect joins the leak."""
        span = self.spans(site)[parent]
        count = span.stop - span.start
        average, marks = self._regrouped(span, (1, count, 1), [range(count)], weights)
        rest = self._spliced(span, self.rows[:0], self.invented[:0])
        if (average == self._blank_row()).all():
            return rest
        leak = self.stronger(self.rows[-1:], average)
        return rest._spliced(slice(-1, len(rest.rows)), leak, marks | self.invented[-1:])

    def with_parent_order(self, site: Site, parents: Sequence[str]) -> Self:
        source = np.r_[(*(self.spans(site)[parent] for parent in parents), len(self.rows) - 1)]
        return self._reordered(source)

    def with_parent_states(self, site: Site, parent: str, groups: Groups, weights: ArrayLike | None) -> Self:
        span = self.spans(site)[parent]
        shape = 1, span.stop - span.start, 1
        made = self._spliced(span, *self._regrouped(span, shape, groups, weights))
        return made.with_support(self._regrouped_support(span.start, shape, groups))

    def with_own_states(self, site: Site, groups: Groups) -> NoisyMax:
        """A new state is the weakest but for the last. Merging states that are not neighbours in rank is a guess."""
        ranks = [sorted(float(self.ranking.index(at)) for at in group) or [len(self.ranking) - 1.5] for group in groups]
        is_guess = any(each[-1] - each[0] >= len(each) for each in ranks)
        rows, marks = self._restated(site, groups)
        made = NoisyMax(rows, marks | is_guess, sorted(range(len(groups)), key=lambda position: ranks[position][-1]))
        if self.support is None or not is_reordering(groups, len(self.ranking)):
            return made
        return made.with_support(self.support.with_columns(np.ravel(groups)))
