"""Copying cells to a spreadsheet, and pasting them from one."""

import numpy as np

from pgmstudio.formats import table_text
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.formats.table_text import Cells
from pgmstudio.gui.docks.table.grid import Grid
from pgmstudio.model.arrays import Flags
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import InvalidModel


def copied(grid: Grid, selected: Flags, with_headings: bool) -> list[list[Cell]]:
    """The lines and states that have a selected cell, laid out as on the screen."""
    frame = grid.frame
    rows, states = frame.rows[selected.any(axis=1)], np.flatnonzero(selected.any(axis=0))
    if with_headings:
        block: list[list[Cell]] = [[*(parent for parent, _ in frame.parents), *(frame.states[each] for each in states)]]
        block += [[*frame.row_states(row), *grid.numbers(row)[states].tolist()] for row in rows.tolist()]
        return [list(line) for line in zip(*block, strict=True)] if frame.transposed else block
    numbers = grid.numbers(rows)[:, states]
    lines: list[list[Cell]] = (numbers.T if frame.transposed else numbers).tolist()
    return lines


def pasted(grid: Grid, selected: Flags, text: str) -> Cells:
    """Where the clipboard's numbers go: by their headings, or else from the first selected cell on."""
    frame, block = grid.frame, table_text.split_cells(text)
    if frame.kind is Table and (cells := table_text.match_headed(grid.variables, frame.name, block)) is not None:
        return cells
    count = len(frame.states)
    is_turned = frame.transposed
    if len(frame.rows) == 1 and min(len(block), len(block[0])) == 1:
        is_turned = len(block) > 1  # one distribution fits either way round
    if frame.has_sums:
        values = table_text.parse_block(block, 0 if is_turned else 1, count)
    else:
        values = np.array([[frame.parse(cell) if cell else np.nan for cell in line] for line in block])
    values = values.T if is_turned else values
    lines, states = np.nonzero(selected)
    if values.size == 1:
        return Cells(frame.rows[lines], states, np.full(len(lines), values.item()))
    line, state = (
        0 if size == whole else int(start.min())
        for size, whole, start in zip(values.shape, selected.shape, (lines, states), strict=True)
    )
    if values.shape == (1, count):  # one distribution goes to every selected line
        rows = frame.rows[np.unique(lines)]
        return table_text.filled_cells(rows, np.arange(count), values.repeat(len(rows), axis=0))
    room = len(frame.rows) - line, count - state
    if values.shape[0] > room[0] or values.shape[1] > room[1]:
        wanted, found = (" × ".join(map(str, frame.oriented(*shape))) for shape in (values.shape, room))
        raise InvalidModel(
            f"Nothing was pasted. The clipboard has {wanted} cells, but there is room for {found} from here."
        )
    return table_text.filled_cells(frame.rows[line : line + len(values)], state + np.arange(values.shape[1]), values)
