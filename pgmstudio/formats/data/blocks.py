"""Rows as they stand in a source, before it is settled which of them count."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pgmstudio.formats.data.cells import Cells
from pgmstudio.model.arrays import Flags, Indices


@dataclass(frozen=True, eq=False)
class Block:
    columns: list[Cells]
    numbers: Indices
    """Each row's line in the text, or row on the sheet."""
    is_empty: Flags
    """Whether there is nothing at all on a row's line."""
    is_needed: Flags
    """Whether a row has a value, or is a gap that was written out."""
    share: float = 1.0
    """Of the source, up to the end of this block."""

    @staticmethod
    def of(columns: list[Cells], numbers: Indices) -> Block:
        return Block(columns, numbers, np.zeros(len(numbers), dtype=bool), ~blank_in_all(columns))

    @staticmethod
    def joined(blocks: Sequence[Block]) -> Block:
        if len(blocks) == 1:
            return blocks[0]
        width = max(len(block.columns) for block in blocks)
        return Block(
            [Cells.joined([block.column(at) for block in blocks]) for at in range(width)],
            np.concatenate([block.numbers for block in blocks]),
            np.concatenate([block.is_empty for block in blocks]),
            np.concatenate([block.is_needed for block in blocks]),
            blocks[-1].share,
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def column(self, at: int) -> Cells:
        return self.columns[at] if at < len(self.columns) else Cells(np.full(len(self), -1, dtype=np.int8), ())

    def taken(self, rows: Indices | slice) -> Block:
        if isinstance(rows, slice) and len(self.numbers[rows]) == len(self):
            return self
        columns = [cells.taken(rows) for cells in self.columns]
        return Block(columns, self.numbers[rows], self.is_empty[rows], self.is_needed[rows], self.share)


def blank_in_all(columns: Sequence[Cells]) -> Flags:
    is_blank = columns[0].blanks
    for cells in columns[1:]:
        if not is_blank.any():
            break
        is_blank &= cells.blanks
    return is_blank
