"""A block of a probability table as the text that spreadsheets copy and paste."""

import csv
import io
import re
from typing import NamedTuple

import numpy as np

from pgmstudio.formats.spreadsheet import unguard
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.numbers import parse_number
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

Grid = list[list[str]]


class Cells(NamedTuple):
    rows: Indices
    states: Indices
    values: Floats


def split_cells(text: str) -> Grid:
    """Cells are parted by tabs; in text without any, by semicolons, commas that no decimal could be, or spaces."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    commas = re.search(r",\s*\S*\.|\.\S*,|,\S*,|, |[^\d\s],", text)
    pairs = [re.fullmatch(r"(\d{1,3}),(\d{1,3})", line) for line in text.split()]
    if pairs and all(pairs):  # each line is either two whole numbers or one with a decimal comma
        sums = {int(pair[1]) + int(pair[2]) for pair in pairs if pair}
        if sums == {1} and len(pairs) > 1:
            raise InvalidModel(
                f"“{text.split()[0]}” may be two numbers or one with a decimal comma. Use tabs or points."
            )
        commas = next((pair for pair in pairs if pair and int(pair[1]) > 1), None)
    delimiter = "\t" if "\t" in text else ";" if ";" in text else "," if commas else None
    if delimiter is None:
        grid = [re.sub(r"\s+(?=[%/])|(?<=/)\s+", "", line).split() for line in text.splitlines()]
    else:
        try:
            grid = [
                [unguard(cell).strip() for cell in row] for row in csv.reader(io.StringIO(text), delimiter=delimiter)
            ]
        except csv.Error as error:
            raise InvalidModel(f"The clipboard does not hold a table ({error}).") from None
    grid = [row for row in grid if any(row)]
    if not grid:
        raise InvalidModel("The clipboard holds no numbers.")
    width = max(len(row) - next(at for at, cell in enumerate(reversed(row)) if cell) for row in grid)
    return [(row + [""] * width)[:width] for row in grid]


def parse_block(grid: Grid, states_axis: int, state_count: int) -> Floats:
    """The numbers, NaN for an empty cell. Whole distributions that mostly sum to 100 are percentages."""
    values = np.full((len(grid), len(grid[0])), np.nan)
    for row, cells in enumerate(grid):
        try:
            values[row] = [parse_number(cell) if cell else np.nan for cell in cells]
        except InvalidModel as error:
            raise InvalidModel(f"Nothing was pasted. In line {row + 1} of the numbers, {error}") from None
    whole = min(2, state_count) <= values.shape[states_axis] <= state_count  # the other states may have 0
    if whole and 2 * (abs(np.nansum(values, axis=states_axis) - 100) <= 5).mean() >= 1:
        return np.array([[parse_number(f"{c.rstrip('%')}%") if c else np.nan for c in cells] for cells in grid])
    return values


def match_headed(variables: Variables, name: str, grid: Grid) -> Cells | None:
    """If the block has headings, in either orientation: its cells, placed by name and never by position."""
    variable = variables[name]
    for lines in (grid, [list(column) for column in zip(*grid, strict=True)]):
        header, count = lines[0], len(variable.parents)
        if len(lines) < 2 or sorted(header[:count]) != sorted(variable.parents):
            continue
        states = [_position(variable, cell) for cell in header[count:]]
        if not states or None in states or len(set(states)) < len(states):
            continue
        if not count and len(lines) != 2:
            continue
        rows = np.zeros(len(lines) - 1, dtype=np.intp)
        for parent in (variables[parent] for parent in variable.parents):
            labels = [line[header.index(parent.name)] for line in lines[1:]]
            found = [_position(parent, label) for label in labels]
            if None in found:
                raise InvalidModel(f"Nothing was pasted. {parent.name} has no state “{labels[found.index(None)]}”.")
            rows = rows * len(parent.states) + np.array(found)
        if len(np.unique(rows)) < len(rows):
            raise InvalidModel("Nothing was pasted. The same combination of parents' states is given twice.")
        values = parse_block([line[count:] for line in lines[1:]], 1, len(variable.states))
        return filled_cells(rows, np.array(states), values)
    return None


def filled_cells(rows: Indices, states: Indices, values: Floats) -> Cells:
    """The cells of a block, rows by states, that are not empty."""
    down, across = np.nonzero(~np.isnan(values))
    return Cells(rows[down], states[across], values[down, across])


def _position(variable: Variable, text: str) -> int | None:
    """Spreadsheets change the case of words such as true."""
    if text in variable.discrete.positions:
        return variable.discrete.positions[text]
    alike = [at for at, state in enumerate(variable.states) if state.strip().casefold() == text.casefold()]
    return alike[0] if len(alike) == 1 else None
