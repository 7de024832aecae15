"""A node's table as the editor lays it out: which rows show, and which way round."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QAbstractTableModel, QItemSelection, QModelIndex, QObject, Qt

from pgmstudio.gui.docks.panel import ROOT, Index, Role
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Linear
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.table import ProbabilityRows, Table
from pgmstudio.model.domains import element_names
from pgmstudio.model.edits.tables import rows_of
from pgmstudio.model.intervals import row_interval
from pgmstudio.model.numbers import parse_limit, parse_number
from pgmstudio.model.variables import Scope, Variables

SUM, COUNT = "Sum", "Data rows"


@dataclass(frozen=True)
class Frame:
    """All but the numbers. A line is one distribution: a row on the screen, or a column if `transposed`."""

    name: str = ""
    states: tuple[str, ...] = ()
    parents: tuple[tuple[str, tuple[str, ...]], ...] = ()
    transposed: bool = False
    filters: dict[str, str] = field(default_factory=dict)
    scope: Scope = ()
    """If it shows a potential and not the node's own numbers."""
    kind: type[Rows] = Table
    takes_sd: bool = False
    """Whether the last column, a variance, is shown and typed as its root."""
    is_derived: bool = False
    """A table worked out from another kind, only to be read."""
    is_fitted: bool = False
    elements: int = 1
    """A vector Gaussian's row is folded into a line for each element, as if that were one more parent.
    Rows and states then count as they are shown, and `stored` says where their numbers are."""

    @classmethod
    def of(
        cls, variables: Variables, owner: str | Scope, transposed: bool, filters: dict[str, str], takes_sd: bool = False
    ) -> "Frame":
        table, scope = rows_of(variables, owner), () if isinstance(owner, str) else owner
        site = variables.site(owner) if isinstance(owner, str) else variables.site(owner[-1], owner[:-1])
        parents = {parent: domain.states for parent, domain in site.parents.items() if domain.states}
        if isinstance(table, NoisyMax):
            parents = {"Acting alone": tuple(table.describe_row(site, row) for row in range(len(table.rows)))}
        elements, columns = table.outputs if isinstance(table, Gaussian) else 1, tuple[str, ...]()
        if elements > 1:
            own = parents[site.name] = tuple(element_names(site.name, elements))
            weights = (f"× {name}" for name in site.inputs)
            columns = ("Bias" if site.inputs else "Mean", *weights, *(f"Cov with {each}" for each in own))
        valid = {parent: state for parent, state in filters.items() if state in parents.get(parent, ())}
        columns = columns or tuple(table.columns(site))
        takes_sd = takes_sd and isinstance(table, Gaussian) and elements == 1
        columns = (*columns[:-1], "Standard deviation") if takes_sd else columns
        columns = tuple(f"{site.name} = {state}" for state in columns) if scope else columns
        frame = cls(site.name, columns, tuple(parents.items()), transposed, valid, scope, type(table), takes_sd)
        return replace(frame, is_fitted=table.support is not None, elements=elements)

    @property
    def owner(self) -> str | Scope:
        return self.scope or self.name

    @property
    def has_sums(self) -> bool:
        return bool(self.states) and issubclass(self.kind, ProbabilityRows)

    @property
    def titles(self) -> tuple[str, ...]:
        """The states, then what is said of the whole line."""
        return (*self.states, *[COUNT] * self.is_fitted, *[SUM] * self.has_sums)

    def parse(self, text: str) -> float:
        return parse_limit(text) if issubclass(self.kind, Linear) else parse_number(text)

    def row_states(self, row: int) -> list[str]:
        found = []
        for _, states in reversed(self.parents):
            row, position = divmod(row, len(states))
            found.append(states[position])
        return found[::-1]

    @cached_property
    def rows(self) -> Indices:
        """For each line, its row in the table."""
        rows = np.zeros(1 if self.states else 0, dtype=np.intp)
        for parent, states in self.parents:
            shown = [states.index(self.filters[parent])] if parent in self.filters else np.arange(len(states))
            rows = (rows[:, None] * len(states) + shown).ravel()
        return rows

    def stored(self, rows: ArrayLike, states: ArrayLike) -> tuple[Indices, Indices]:
        """The rows and columns in the table of these cells."""
        count, states = self.elements, np.asarray(states, dtype=np.intp)
        rows, element = np.divmod(np.asarray(rows, dtype=np.intp), count)
        weights = len(self.states) - count
        return rows, states + np.where(states < weights, element * weights, (count - 1) * weights + element * count)

    def is_mirror(self, rows: int | Indices, states: int | Indices) -> Flags:
        """Whether these are covariances above the diagonal, which repeat those below and are left blank."""
        return np.greater(states, len(self.states) - self.elements + rows % self.elements)

    def oriented(self, a: int, b: int) -> tuple[int, int]:
        """From (line, state) to the screen's (row, column), and back."""
        return (b, a) if self.transposed else (a, b)


def cell_text(value: float) -> str:
    return f"{value:.6g}" if value != 1 and f"{value:.6g}" != "1" else exact_text(value)


def exact_text(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


class Grid(QAbstractTableModel):
    """After a fitted line comes its count, and after a line of probabilities its sum."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.frame = Frame()
        self.variables = Variables()
        self._shape = 0, 0

    @property
    def table(self) -> Rows:
        return rows_of(self.variables, self.frame.owner)

    def numbers(self, rows: int | Indices) -> Floats:
        """Of one row or several, as they are shown."""
        if self.frame.elements > 1:
            return self.table.rows[self.frame.stored(np.asarray(rows)[..., None], range(len(self.frame.states)))]
        chosen: Floats = self.table.rows[rows]
        if self.frame.takes_sd:
            return np.concatenate([chosen[..., :-1], np.sqrt(chosen[..., -1:])], axis=-1)
        return chosen

    def is_sum(self, state: int) -> bool:
        return self.frame.has_sums and state == len(self.frame.titles) - 1

    def count(self, row: int) -> str:
        count = math.nan if self.table.counts is None else float(self.table.counts[row // self.frame.elements])
        if math.isnan(count) or not count:
            return "edited" if count else "no data"
        return f"{count:,.0f}" if count >= 100 or count.is_integer() else f"{count:.3g}"

    def interval(self, row: int, state: int) -> str:
        """The 95% interval of a fitted cell, to the second digit of its width."""
        if not self.frame.is_fitted or self.frame.scope:
            return ""
        row, column = map(int, self.frame.stored(row, state))
        if (ends := row_interval(self.table, self.variables.site(self.frame.name), row, column)) is None:
            return ""
        low, high = map(math.sqrt, ends) if self.frame.takes_sd and state == len(self.frame.states) - 1 else ends
        places = max(0, 1 - math.floor(math.log10(high - low))) if high > low else 2
        return f"{low:.{places}f} to {high:.{places}f}" if places < 9 and high < 1e9 else f"{low:.3g} to {high:.3g}"

    def show(self, variables: Variables, frame: Frame) -> bool:
        """Returns whether more than the numbers changed."""
        if frame == self.frame:
            self.variables = variables
            return False
        self.beginResetModel()
        self.variables, self.frame = variables, frame
        self._shape = frame.oriented(len(frame.rows), len(frame.titles))
        self.endResetModel()
        return True

    def place(self, index: Index) -> tuple[int, int]:
        """The row of the table and the state."""
        line, state = self.frame.oriented(index.row(), index.column())
        return int(self.frame.rows[line]), state

    def cell(self, line: int, state: int) -> QModelIndex:
        return self.index(*self.frame.oriented(line, state))

    def mask(self, selection: QItemSelection) -> Flags:
        """Lines by states: which cells are selected."""
        mask = np.zeros(self._shape, dtype=np.bool_)
        for part in selection.toList():
            mask[part.top() : part.bottom() + 1, part.left() : part.right() + 1] = True
        frame, count = self.frame, len(self.frame.states)
        mask = (mask.T if frame.transposed else mask)[:, :count]
        return mask & ~frame.is_mirror(frame.rows[:, None], np.arange(count)) if frame.elements > 1 else mask

    def is_blank(self, index: Index) -> bool:
        if self.frame.elements == 1 or not index.isValid():
            return False
        row, state = self.place(index)
        return state < len(self.frame.states) and bool(self.frame.is_mirror(row, state))

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return self._shape[1]

    def flags(self, index: Index) -> Qt.ItemFlag:
        if self.frame.oriented(index.row(), index.column())[1] >= len(self.frame.states) or self.is_blank(index):
            return Qt.ItemFlag.NoItemFlags
        return _EDITABLE & ~Qt.ItemFlag.ItemIsEditable if self.frame.is_derived else _EDITABLE

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole) or self.is_blank(index):
            return None
        row, state = self.place(index)
        if self.is_sum(state):
            return f"{self.table.rows[row].sum():.7g}" if role == Role.DisplayRole else None
        if state >= len(self.frame.states):
            return self.count(row) if role == Role.DisplayRole else "Rows with blanks count in part, as expected."
        if role == Role.ToolTipRole and (interval := self.interval(row, state)):
            return f"{exact_text(self.numbers(row)[state])}\n95% interval: {interval}"
        if role == Role.ToolTipRole and self.table.invented[row // self.frame.elements]:
            return "A placeholder that the program made up. Type a number, or accept it."
        return (cell_text if role == Role.DisplayRole else exact_text)(self.numbers(row)[state])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        """The headers draw themselves; this is for screen readers."""
        if role != Role.DisplayRole or not 0 <= section < self._shape[orientation == Qt.Orientation.Horizontal]:
            return None
        if (orientation == Qt.Orientation.Vertical) == self.frame.transposed:
            return self.frame.titles[section]
        pairs = zip(self.frame.parents, self.frame.row_states(int(self.frame.rows[section])), strict=True)
        return ", ".join(f"{parent} = {state}" for (parent, _), state in pairs)


_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
