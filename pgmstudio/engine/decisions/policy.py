"""What to do in each situation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import compress, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.caching import cached_property
from pgmstudio.model.errors import InvalidQuery, UnknownName, listed

if TYPE_CHECKING:
    import pandas as pd

TIE = 1e-12
PRINTED_ROWS = 64


def are_best(values: Floats, best: Any) -> Flags:
    """Whether they fall short of the best by no more than rounding."""
    return np.asarray(~(values < best - TIE * abs(best)))


def one_hot(positions: Indices, count: int) -> Floats:
    return np.equal.outer(positions, np.arange(count)).astype(np.float64)


class Row(NamedTuple):
    situation: tuple[str, ...]
    best: tuple[str, ...]
    """Several if they tie, and none if the situation is impossible."""
    values: list[float]
    probability: float

    @property
    def note(self) -> str:
        if not self.best:
            return "impossible"
        return ", ".join(["tie"] * (len(self.best) > 1) + ["not reached"] * (self.probability == 0))


class Policy:
    """It has a row for each combination of the parents' states, the last changing fastest."""

    def __init__(
        self,
        decision: str,
        options: tuple[str, ...],
        situations: Mapping[str, tuple[str, ...]],
        values: Floats,
        reach: Callable[[tuple[str, ...]], Floats],
    ) -> None:
        self.decision, self.options, self.situations, self._reach = decision, options, situations, reach
        self.parents = tuple(situations)
        """The requisite ones: what is known at the decision and can matter to it."""
        self.values = values.reshape(-1, len(options))
        """For each option, the expected sum of the utilities that the decision affects. NaN in impossible rows."""

    @cached_property
    def is_best(self) -> Flags:
        return are_best(self.values, self.values.max(axis=1, keepdims=True))

    @cached_property
    def choices(self) -> Indices:
        """Of options that tie, the first."""
        return self.is_best.argmax(axis=1)  # type: ignore[no-any-return]

    @cached_property
    def table(self) -> Floats:
        return one_hot(self.choices, len(self.options))

    @cached_property
    def probabilities(self) -> Floats:
        """Of each row, if all decisions follow their policies."""
        return self._reach(self.parents)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, situation: str | tuple[str, ...] | Mapping[str, str]) -> str:
        """The option to take, given a state of each parent."""
        if isinstance(situation, Mapping):
            situation = tuple(situation[name] for name in self.parents if name in situation)
        states, row = situation if isinstance(situation, tuple) else (situation,), 0
        if len(states) != len(self.parents):
            raise InvalidQuery(f"The policy of {self.decision} depends on {listed(self.parents) or 'nothing'}.")
        for (name, known), state in zip(self.situations.items(), states, strict=True):
            if state not in known:
                raise UnknownName(f"{name} has no state “{state}”. Its states are {listed(known)}.")
            row = row * len(known) + known.index(state)
        return self.options[int(self.choices[row])]

    def __iter__(self) -> Iterator[Row]:
        return map(self._row, range(len(self)))

    def _row(self, at: int) -> Row:
        places = np.unravel_index(at, [len(states) for states in self.situations.values()])
        situation = tuple(states[place] for states, place in zip(self.situations.values(), places, strict=True))
        best = () if np.isnan(self.values[at]).any() else tuple(compress(self.options, self.is_best[at]))
        return Row(situation, best, self.values[at].tolist(), float(self.probabilities[at]))

    @cached_property
    def possible(self) -> Indices:
        """The rows that are not impossible, with those that the policies lead to in front."""
        rows = np.flatnonzero(~np.isnan(self.values).any(axis=1))
        return rows[np.argsort(self.probabilities[rows] == 0, kind="stable")]

    @property
    def headings(self) -> list[str]:
        return [*self.parents, self.decision, *(f"EU({each})" for each in self.options), "Probability", "Note"]

    def records(self, rows: Indices | None = None) -> Iterator[list[str | float]]:
        """The cells under `headings`, of these rows or of all."""
        for row in self if rows is None else map(self._row, rows):
            yield [*row.situation, " or ".join(row.best), *row.values, row.probability, row.note]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.records(), columns=self.headings)

    def __repr__(self) -> str:
        rows = [self.headings, *([cell_text(c) for c in each] for each in islice(self.records(), PRINTED_ROWS))]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join(lines + [f"… and {len(self) - PRINTED_ROWS:,} more rows"] * (len(self) > PRINTED_ROWS))


def cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return "" if cell != cell else f"{cell:.0f}" if 1e5 <= abs(cell) < 1e12 else f"{cell + 0.0:.6g}"
