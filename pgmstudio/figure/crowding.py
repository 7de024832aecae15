"""How near many outlines are to each other, all at once."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pgmstudio.figure.layers import as_array
from pgmstudio.figure.shapes import Outline
from pgmstudio.model.arrays import Flags, Floats, Indices


class Crowd(NamedTuple):
    centres: Floats
    sizes: Floats
    is_round: Flags

    @classmethod
    def of(cls, outlines: Iterable[Outline]) -> "Crowd":
        table = as_array(((o.x, o.y, o.width, o.height, o.is_round) for o in outlines), 5)
        return cls(table[:, :2], table[:, 2:4], table[:, 4] > 0)

    def outlines(self) -> Iterator[Outline]:
        return map(Outline, *self.centres.T.tolist(), *self.sizes.T.tolist(), self.is_round.tolist())

    def joined(self, other: "Crowd") -> "Crowd":
        return Crowd._make(map(np.concatenate, zip(self, other, strict=True)))

    def taken(self, rows: Indices) -> "Crowd":
        return Crowd._make(column[rows] for column in self)

    def stretched(self, old: float, new: float) -> "Crowd":
        return self._replace(centres=self.centres / old * new)

    def one_to_a_spot(self) -> "Crowd":
        """The last of those that share a centre."""
        return self.taken(-1 - np.unique((self.centres @ (1, 1j))[::-1], return_index=True)[1])

    def room(self, a: Indices, b: Indices, gap: float) -> Floats:
        """For each pair of rows, what `spacing.room_between` gives."""
        shares = abs(self.centres[a] - self.centres[b]) / ((self.sizes[a] + self.sizes[b]) / 2 + gap)
        across, down = shares.T
        room: Floats = np.where(self.is_round[a] & self.is_round[b], np.hypot(across, down), np.maximum(across, down))
        return room

    def near_pairs(self, gap: float) -> Iterator[tuple[Indices, Indices]]:
        """Batches of rows that include every pair nearer than `gap`.

        Such a pair shares a strip in one of two staggered sets, and lies close together when sorted along it.
        """
        if len(self.centres) < 2:
            return
        (x, y), (width, height) = self.centres.T, self.sizes.max(axis=0) + gap
        for stagger in (0, width):
            strips = (x + stagger) // (2 * width)
            order, starts = np.lexsort((y, strips)), np.arange(len(x))
            for step in range(1, len(x)):
                starts = starts[starts + step < len(x)]
                a, b = order[starts], order[starts + step]
                if not (is_near := (strips[a] == strips[b]) & (y[b] - y[a] < height)).any():
                    break
                starts = starts[is_near]
                yield a[is_near], b[is_near]

    def has_overlap(self, gap: float) -> bool:
        return any((self.room(a, b, gap) < 1).any() for a, b in self.near_pairs(gap))
