"""Factors as tables, and a result beside its inputs with the entries that made it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtWidgets import QAbstractItemView, QAbstractSlider, QHeaderView, QScrollArea, QWidget

from pgmstudio.engine.workbench import Derived
from pgmstudio.gui import theme
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Role, RowList
from pgmstudio.gui.widgets import ElidedLabel, boxed, column, configure, label, row
from pgmstudio.model.arrays import Floats, Indices

MOST_INPUTS, MOST_MARKED = 8, 500


class FactorTable(RowList):
    def __init__(self, name: str = "Factor") -> None:
        super().__init__(name, ("Value",))
        self.verticalHeader().setDefaultSectionSize(22)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)

    def show_values(self, states: Mapping[str, Sequence[str]], values: Floats, title: str) -> None:
        """NaN shows as undefined."""
        columns, flat = list(states.values()), values.ravel()

        def cell(entry: int, part: int, role: int) -> object:
            if role != Role.DisplayRole:
                return None
            if part < len(columns):
                return columns[part][int(np.unravel_index(entry, values.shape)[part])]
            return "undefined" if math.isnan(flat[entry]) else f"{flat[entry]:.6g}"

        self.rows.numeric = (len(columns),)
        self.show_rows(len(flat), cell, [*states, title])
        for part, texts in enumerate([*((name, *each) for name, each in states.items()), (title, "0.00123456")]):
            self.setColumnWidth(part, min(320, self.fontMetrics().horizontalAdvance(max(texts, key=len)) + 18))

    def mark(self, entries: Indices) -> None:
        chosen, last = QItemSelection(), self.rows.columnCount() - 1
        for entry in entries[:MOST_MARKED].tolist():
            chosen.select(self.rows.index(entry, 0), self.rows.index(entry, last))
        self.selectionModel().select(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.scrollTo(self.rows.index(int(entries[0]), 0), QAbstractItemView.ScrollHint.EnsureVisible)


class Derivation(QWidget):
    """A result and what it was made from, left to right. Choosing an entry marks its sources."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: dict[Derived, FactorTable] = {}
        self.sum = ElidedLabel("muted")
        self._scroller = configure(QScrollArea(), widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._scroller.horizontalScrollBar().rangeChanged.connect(
            lambda _, end: self._scroller.horizontalScrollBar().setValue(end)
        )
        self.setLayout(column(self._scroller, controls(self.sum), spacing=0))

    def say(self, remark: str) -> None:
        self.tables = {}
        self._scroller.setWidget(
            boxed(
                row(configure(label(remark, "muted", wrap=True), alignment=Qt.AlignmentFlag.AlignCenter), margin=16),
                "panel",
            )
        )
        self.sum.setText("")

    def show_result(self, result: Derived, depth: int = 1) -> None:
        """With `depth` generations of inputs."""
        shown, generation = [result], [result]
        for _ in range(depth):
            generation = [source for each in generation for source in each.inputs[:MOST_INPUTS]]
            shown = generation + shown
        self.tables, parts = {}, []
        for derived in dict.fromkeys(shown):
            table = self.tables[derived] = FactorTable(derived.name)
            table.show_values(derived.factor.states, derived.factor.values, "")
            table.setFixedWidth(table.horizontalHeader().length() + 12)
            table.selectionModel().currentRowChanged.connect(
                lambda index, _, derived=derived: self._trace(derived, index.row())
            )
            title = configure(ElidedLabel("heading" if derived is result else "muted"), text=derived.name, indent=0)
            title.setContentsMargins(theme.SPACE, 3, 0, 0)
            both = column(title, table, spacing=0)
            both.setContentsMargins(0, 0, 1, 0)  # or the table would cover the border
            parts.append(boxed(both, "column"))
        self._scroller.setWidget(boxed(row(*parts, None, spacing=0), "panel"))
        self._scroller.horizontalScrollBar().triggerAction(QAbstractSlider.SliderAction.SliderToMaximum)
        self.tables[result].selectRow(0)

    def _trace(self, derived: Derived, entry: int) -> None:
        for other, table in self.tables.items():
            if other is not derived:
                table.clearSelection()
        self.sum.setText(derived.arithmetic(entry))
        self._mark_sources(derived, np.array([entry]))

    def _mark_sources(self, derived: Derived, entries: Indices) -> None:
        found = [derived.sources(entry) for entry in entries[:50].tolist()]
        for position, source in enumerate(derived.inputs):
            if source in self.tables:
                self.tables[source].mark(cells := np.unique(np.concatenate([each[position] for each in found])))
                self._mark_sources(source, cells)
