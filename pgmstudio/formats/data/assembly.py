"""From the cells of any source to tables: which rows and columns count.

A source may come as many blocks. What cannot be told from the rows at hand is found by going through it again.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from pgmstudio.formats.data import netica
from pgmstudio.formats.data.blocks import Block, blank_in_all
from pgmstudio.formats.data.cells import Cells
from pgmstudio.formats.data.column import Column
from pgmstudio.formats.data.naming import named, names_rows
from pgmstudio.formats.data.notation import is_ambiguous, marks_shown
from pgmstudio.formats.data.origin import Origin
from pgmstudio.formats.data.table import DataTable
from pgmstudio.model.arrays import Indices
from pgmstudio.model.errors import counted

_TOTALS = ("total", "totals", "grand total", "sum")


def assemble(headings: Sequence[str] | None, block: Block, origin: Origin, notes: Sequence[str]) -> DataTable:
    return next(Assembly(headings, lambda: [block], origin, notes).tables(None))


class Assembly:
    """`blocks` starts on the source afresh, and gives at least one block."""

    def __init__(
        self,
        headings: Sequence[str] | None,
        blocks: Callable[[], Iterable[Block]],
        origin: Origin,
        notes: Sequence[str],
    ) -> None:
        self.headings, self.blocks, self.origin, self.notes = headings, blocks, origin, list(notes)
        self.kept = self._kept_columns()
        self.names = [str(at + 1) if headings is None else headings[at] for at in self.kept]
        self.has_row_names = self.is_in_parts = False
        self.row_count = self.blank_count = 0
        self.first_blank = ""

    def tables(self, rows: int | None) -> Iterator[DataTable]:
        """Of `rows` rows each but the last, or else one. Each has the notes on all that was read so far.

        The last two rows with values are held back, since the last may be a total, and blank rows at the end go.
        """
        blocks = self._counted_blocks()
        first, waiting, share = next(blocks), list[Block](), 0.0
        self.has_row_names, self.is_in_parts = names_rows(self.names, first.columns[0]), rows is not None
        blocks = chain([first], blocks)
        del first
        for block in blocks:
            waiting.append(block)
            if rows is None or sum(map(len, waiting)) <= rows or not block.is_needed.any():
                continue
            block = Block.joined(waiting)
            needed = np.flatnonzero(block.is_needed)
            end = needed[-2] // rows * rows if len(needed) > 1 else 0
            yield from self._sliced(block, range(0, end, rows), share)
            waiting, share = [block.taken(slice(end, None))], share + (block.share - share) * end / len(block)
        block = self._trimmed(Block.joined(waiting))
        count = max(len(block), 1)
        yield from self._sliced(block, range(0, count, rows or count), share)

    def _sliced(self, block: Block, starts: range, share: float) -> Iterator[DataTable]:
        for start in starts:
            left = 1 - min(1, (start + starts.step) / max(len(block), 1))
            yield self._table(
                block.taken(slice(start, start + starts.step)), block.share - (block.share - share) * left
            )

    def _kept_columns(self) -> list[int]:
        headings, used = self.headings, set[int]()
        for block in self.blocks() if not headings or not all(headings) else ():
            used.update(at for at, cells in enumerate(block.columns) if not cells.blanks.all())
            if headings and all(heading or at in used for at, heading in enumerate(headings)):
                break
        if not used and not any(headings or ()):
            raise self.origin.error(
                "There is no table in it." if self.origin.name else "There is no table in this text."
            )
        if headings is None:
            return list(range(max(used) + 1))
        return [at for at, heading in enumerate(headings) if heading or at in used]

    def _counted_blocks(self) -> Iterator[Block]:
        for block in self.blocks():
            if self.headings is not None:
                _refuse_long_rows(len(self.headings), block.columns, replace(self.origin, numbers=block.numbers))
            block = replace(block, columns=[block.column(at) for at in self.kept])
            skips = (len(self.kept) > 1 or self.origin.is_netica) and block.is_empty.any()
            yield block.taken(np.flatnonzero(~block.is_empty)) if skips else block

    def _trimmed(self, block: Block) -> Block:
        ends = [0, 0, *(np.flatnonzero(block.is_needed)[-2:] + 1).tolist()]
        if self.row_count + ends[-1] > 2 and self._is_total(block, ends[-1] - 1):
            self.notes.append(f"Skipped as a total: {self.origin.unit} {block.numbers[ends.pop() - 1]}.")
        return block.taken(slice(ends[-1]))

    def _is_total(self, last: Block, row: int) -> bool:
        """Whether the last row alone calls itself a total, and holds the sum of a column."""
        label = last.columns[0].texts(row, row + 1)[0]
        if label.lower().rstrip(":") not in _TOTALS:
            return False
        count, sums = 0, np.zeros(len(self.kept))
        for block in self._counted_blocks():
            labels = block.columns[0]
            count += labels.counts()[labels.labels.index(label)] if label in labels.labels else 0
            sums += [np.nansum(Column("", cells, self.origin).try_numbers().values) for cells in block.columns]
        own = np.array([Column("", cells, self.origin).try_numbers().values[row] for cells in last.columns])
        return count == 1 and bool(((own != 0) & np.isclose(sums - own, own, rtol=1e-3))[1:].any())

    def _table(self, block: Block, share: float) -> DataTable:
        origin, columns = replace(self.origin, numbers=_compact(block.numbers)), block.columns
        if origin.is_netica:
            columns = [cells.without(netica.MISSING) for cells in columns]
        table = named(self.names, columns, origin, self.has_row_names)
        if self.is_in_parts:
            places = {cells: at for at, cells in enumerate(columns)}
            table = replace(table, columns={n: self._settled(c, places[c.cells]) for n, c in table.columns.items()})
        if len(blank := table.blank_rows):
            self.first_blank = self.first_blank or table.place(blank[0])
        self.row_count, self.blank_count = self.row_count + len(block), self.blank_count + len(blank)
        notes = [*self.notes, *table.notes]
        if self.headings is None:
            notes.append("There are no headings, so the columns are numbered.")
        if self.blank_count:
            notes.append(f"Kept as gaps: {counted(self.blank_count, 'blank row')}, starting at {self.first_blank}.")
        return replace(table, has_header=self.headings is not None, notes=tuple(notes), share_read=share)

    def _settled(self, column: Column, at: int) -> Column:
        """If it has numbers such as 1,234, the rest of the file may tell how to read them."""
        if self.origin.notation.stated or not any(map(is_ambiguous, column.cells.labels)):
            return column
        notation = replace(self.origin.notation, in_column=self._marks[at])
        return replace(column, origin=replace(column.origin, notation=notation))

    @cached_property
    def _marks(self) -> list[frozenset[str]]:
        marks = [frozenset[str]()] * len(self.kept)
        for block in self._counted_blocks():
            marks = [seen | marks_shown(cells.labels) for seen, cells in zip(marks, block.columns, strict=True)]
        return marks


def _refuse_long_rows(width: int, columns: list[Cells], origin: Origin) -> None:
    if len(columns) > width and not (is_fine := blank_in_all(columns[width:])).all():
        row = int(np.argmin(is_fine))
        count = max(at + 1 for at, cells in enumerate(columns) if any(cells.texts(row, row + 1)))
        raise origin.error(
            f"There are {count} cells under {counted(width, 'heading')}. "
            "Add the missing heading, or put quotes round a value that holds the separator.",
            origin.place(row),
        )


def _compact(numbers: Indices) -> Sequence[int] | Indices:
    is_unbroken = len(numbers) and numbers[-1] - numbers[0] == len(numbers) - 1
    return range(numbers[0], numbers[-1] + 1) if is_unbroken else numbers
