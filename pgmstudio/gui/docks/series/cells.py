"""What the grid's cells say: a finding, or else the posterior, faintly."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from pgmstudio.engine.tracks import Track
from pgmstudio.gui import theme
from pgmstudio.gui.docks.panel import ROOT, Index, Role
from pgmstudio.gui.docks.series.sheet import (
    Column,
    Sheet,
    finding_in,
    finding_text,
    share_titles,
)
from pgmstudio.gui.widgets import tooltip
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.findings import is_forced
from pgmstudio.model.inputs import own_value
from pgmstudio.model.variable import Variable

MOST_SHARES, MOST_MEANS = 5, 4
_TEXTS = (Role.DisplayRole, Role.ToolTipRole)
HELP = "Type a state or value, do(…) to intervene, or nothing for a gap. Click again, or press Space, to choose."


def _belief_text(variable: Variable, shares: Sequence[str], track: Track, place: int) -> str:
    """Of two states always the first, which makes a column easy to read; of more, the most probable."""
    values, about = track.values[place], "≈" * track.is_sampled
    if shares:
        order = (-values).argsort()[:MOST_SHARES] if len(shares) > MOST_SHARES else range(len(shares))
        return about + ",  ".join(f"{shares[at]} {values[at]:.2f}" for at in order)
    if track.spread is not None:
        pairs = zip(values[:MOST_MEANS].tolist(), track.spread[place].tolist(), strict=False)
        return about + ",  ".join(f"{mean:.4g} ± {sd:.2g}" for mean, sd in pairs) + ", …" * (len(values) > MOST_MEANS)
    state = 0 if len(values) == 2 else int(values.argmax())
    digits = 2 if track.is_sampled else 4
    is_extreme = 0 < values[state] < 10**-digits
    return f"{variable.states[state]}  {about}{values[state]:{'.1e' if is_extreme else f'.{digits}f'}}"


class Cells(QAbstractTableModel):
    """After the nodes' columns come those of the most likely sequence, which are only to be read."""

    typed = Signal(int, int, str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.sheet, self.source = Sheet(), Model()
        self.tracks: Mapping[str, Track] = {}
        self.paths: Sequence[tuple[Column, Indices]] = ()
        self._bold = QFont()
        self._bold.setWeight(QFont.Weight.DemiBold)

    def show(
        self, sheet: Sheet, model: Model, tracks: Mapping[str, Track], paths: Sequence[tuple[Column, Indices]]
    ) -> bool:
        """Returns whether its shape changed."""
        is_other = (sheet.length, len(sheet.columns), len(paths)) != (
            self.sheet.length,
            len(self.sheet.columns),
            len(self.paths),
        )
        if is_other:
            self.beginResetModel()
        self.sheet, self.source, self.tracks, self.paths = sheet, model, tracks, paths
        if is_other:
            self.endResetModel()
        return is_other

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.sheet.length + self.sheet.can_grow

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.sheet.columns) + len(self.paths)

    def flags(self, index: Index) -> Qt.ItemFlag:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usable | Qt.ItemFlag.ItemIsEditable if index.column() < len(self.sheet.columns) else usable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return self.sheet.row_title(section) if section < self.sheet.length else "+"
        titles = [column.title for column in self.sheet.columns] + [f"Likeliest {each.title}" for each, _ in self.paths]
        return titles[section] if section < len(titles) else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, extra = index.row(), index.column() - len(self.sheet.columns)
        column = self.sheet.columns[index.column()] if extra < 0 else self.paths[extra][0]
        variable, place = self.source.variables[column.node], column.place(row)
        if extra >= 0:
            path = self.paths[extra][1]
            return variable.states[path[place]] if role == Role.DisplayRole and place < len(path) else None
        finding, colors = finding_in(self.source, column, row), theme.current()
        if role == Role.EditRole or (role == Role.DisplayRole and finding):
            return finding_text(finding, 15 if role == Role.EditRole else 6)
        if variable.is_parameter and not finding and row < self.sheet.length and role in _TEXTS:
            value = own_value(variable)
            return (
                value
                if role == Role.DisplayRole
                else tooltip(f"No data here, so {variable.name} takes its own value, {value}.")
            )
        if role == Role.DisplayRole:
            track = self.tracks.get(column.node)
            shares = share_titles(self.source.variables, column.node)
            return _belief_text(variable, shares, track, place) if track and place < len(track.values) else ""
        if role == Role.ForegroundRole:
            return colors.forced if is_forced(finding) else colors.text if finding else colors.muted
        if role == Role.BackgroundRole:
            return colors.track if finding else None
        return self._bold if role == Role.FontRole and finding else tooltip(HELP) if role == Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self.typed.emit(index.row(), index.column(), value)
        return True
