"""Factors as tables, and a result beside its inputs with the entries that made it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QScrollArea, QSizePolicy, QWidget

from pgmstudio.engine.workbench import Derived
from pgmstudio.gui import theme
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import CELL_PADDING, Role, RowList
from pgmstudio.gui.widgets import ElidedLabel, boxed, column, configure, label, row
from pgmstudio.model.arrays import Floats, Indices

MOST_INPUTS, MOST_MARKED, MOST_MEASURED = 8, 500, 64
WIDEST_NUMBERS = "0.000444444", "4.44444e-444"
ROW, SCROLL_BAR, WIDEST_TITLE = 22, 12, 170


def _text(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.6g}"


class FactorTable(RowList):
    def __init__(self, name: str = "Factor") -> None:
        super().__init__(name, ("Value",))
        self.verticalHeader().setDefaultSectionSize(ROW)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)

    def show_values(self, states: Mapping[str, Sequence[str]], values: Floats, title: str) -> None:
        """NaN shows as undefined."""
        columns, flat = list(states.values()), values.ravel()

        def cell(entry: int, part: int, role: int) -> object:
            if role != Role.DisplayRole:
                return None
            if part < len(columns):
                return columns[part][int(np.unravel_index(entry, values.shape)[part])]
            return _text(flat[entry])

        self.rows.numeric = (len(columns),)
        self.show_rows(len(flat), cell, [*states, title])
        numbers = [*map(_text, flat.tolist())] if len(flat) <= MOST_MEASURED else WIDEST_NUMBERS
        for part, texts in enumerate([*((name, *each) for name, each in states.items()), (title, *numbers)]):
            widest = max(map(self.fontMetrics().horizontalAdvance, sorted(set(texts), key=len)[-MOST_MEASURED:]))
            self.setColumnWidth(part, min(320, widest + CELL_PADDING))

    def mark(self, entries: Indices) -> None:
        chosen, last = QItemSelection(), self.rows.columnCount() - 1
        for entry in entries[:MOST_MARKED].tolist():
            chosen.select(self.rows.index(entry, 0), self.rows.index(entry, last))
        self.selectionModel().select(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.scrollTo(self.rows.index(int(entries[0]), 0), QAbstractItemView.ScrollHint.EnsureVisible)


def _titled(table: FactorTable, name: str, role: str) -> QWidget:
    """As wide as the table's columns, and as high as there is room for."""
    title = configure(ElidedLabel(role), text=name, indent=0)
    title.setContentsMargins(theme.SPACE, 3, 0, 0)
    table.horizontalHeader().setFixedHeight(ROW + 2)
    table.setMinimumHeight(3 * ROW + 2)
    table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    both = column(title, table, spacing=0)
    both.setStretch(1, 1)
    both.setContentsMargins(0, 0, 1, 0)  # or the table would cover the border
    width = table.horizontalHeader().length() + SCROLL_BAR * (table.rows.rowCount() > 2)
    title_width = min(WIDEST_TITLE, title.sizeHint().width() + 1)
    return configure(boxed(both, "column"), fixedWidth=max(width, title_width) + 1)


class Derivation(QWidget):
    """A result and what it was made from, in lines that share the height. Choosing an entry marks its sources."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: dict[Derived, FactorTable] = {}
        self.sum = ElidedLabel("muted")
        self._scroller = configure(QScrollArea(), widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._parts: list[QWidget] = []
        self._lines: list[list[QWidget]] = []
        self.setLayout(column(self._scroller, controls(self.sum), spacing=0))

    def say(self, remark: str) -> None:
        self.tables, self._parts, self._lines = {}, [], []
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
        self.tables, self._parts, self._lines = {}, [], []
        for derived in dict.fromkeys(shown):
            table = self.tables[derived] = FactorTable(derived.name)
            table.show_values(derived.factor.states, derived.factor.values, "")
            table.selectionModel().currentRowChanged.connect(
                lambda index, _, derived=derived: self._trace(derived, index.row())
            )
            self._parts.append(_titled(table, derived.name, "heading" if derived is result else "muted"))
        self._wrap()
        self.tables[result].selectRow(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()

    def _wrap(self) -> None:
        lines: list[list[QWidget]] = []
        for part in self._parts:
            if not lines or sum(each.width() for each in (*lines[-1], part)) > self.width() - SCROLL_BAR:
                lines.append([])
            lines[-1].append(part)
        if lines != self._lines:
            self._lines, whole = lines, column()
            for line in lines:
                entries = max(table.rows.rowCount() for part in line for table in part.findChildren(FactorTable))
                whole.addLayout(row(*line, None, spacing=0), 2 + min(entries, 16))  # 2 for the headings
            self._scroller.setWidget(boxed(whole, "panel"))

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
