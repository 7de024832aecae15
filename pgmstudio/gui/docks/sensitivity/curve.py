"""The target against one entry, with a reading between two of its values."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QStackedWidget

from pgmstudio.engine.sensitivity.entries import Entry
from pgmstudio.engine.sensitivity.records import Bar, Curve, format_value
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.gui.charts import Charts, Plot, Series
from pgmstudio.gui.docks.node_field import NodeField, Remembered
from pgmstudio.gui.docks.pages import side_by_side
from pgmstudio.gui.docks.panel import Role, text_data
from pgmstudio.gui.docks.sensitivity import jobs
from pgmstudio.gui.docks.sensitivity.page import EntryList, Page
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import configure, label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import InvalidQuery, PGMError
from pgmstudio.model.numbers import format_number, parse_number
from pgmstudio.model.repetition import find_instance
from pgmstudio.model.variables import Variables


def plot_of(curve: Curve) -> Plot:
    """Dashes lead from the axes to the two readings, and a dot is the present value."""
    floor = np.r_[curve.posteriors, curve.low, curve.high].min()
    readings = [
        Series("dashes", np.array([x, x, curve.values[0]]), np.array([floor, y, y]), "forced")
        for x, y in ((curve.start, curve.low), (curve.end, curve.high))
    ]
    dots = int(curve.values[0] <= curve.value <= curve.values[-1])
    now = Series("marks", np.full(dots, curve.value), np.full(dots, curve.watched.posterior), "text")
    line = Series("line", curve.values, curve.posteriors)
    return Plot(f"{curve.watched.text} against {curve.text}", [*readings, line, now])


class CurvePage(Page[Curve]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._cells: dict[str, int] = {}
        """For each document, the position of the chosen entry in its table."""
        self._suggested = Remembered(workspace)
        self.node = NodeField(workspace, "Node whose table is varied", is_single=True)
        configure(self.node, minimumWidth=110, maximumWidth=170)
        self.start, self.end = self.number_field("From this value"), self.number_field("To this value")
        self.list = EntryList("Entries of the table", ("Entry", "Value"))
        self.list.rows.numeric = (1,)
        self.list.fix_column(1, 80)
        self.chart, self.message = Charts("Curve"), label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(16)
        self._view = QStackedWidget()
        self._view.addWidget(self.message)
        self._view.addWidget(self.chart)
        self.zoom = configure(QCheckBox("Zoom"), toolTip="Draw only the part between the two values")
        self.zoom.toggled.connect(lambda _: self.catch_up())
        settings = label("Vary"), self.node, label("from"), self.start, label("to"), self.end, self.zoom
        self.lay_out(settings, side_by_side((self.list, 4), (self._view, 5)))
        self.node.changed.connect(lambda: self._choose(0))
        self.list.selectionModel().currentRowChanged.connect(lambda index, _: self._step_to(index.row()))
        workspace.removed.connect(lambda document: self._cells.pop(document.key, None))

    def pick(self, bar: Bar) -> None:
        names, position = self._place_of(bar)
        self.node.set_names(names)
        self._choose(position, format_value(bar.start), format_value(bar.end))

    def suggest(self, bar: Bar) -> None:
        """Its curve shows until the user chooses an entry."""
        if not self.node.names:
            names, self._cells[self.document.key] = self._place_of(bar)
            self._suggested.set(names)

    def _place_of(self, bar: Bar) -> tuple[list[str], int]:
        names = [name for name in bar.nodes if name in self.document.model.variables][:1]
        width = len(self.document.proposed.variables[bar.entry.node].states)
        return names, bar.entry.row * width + bar.entry.column

    def ask(self, document: Document) -> None:
        variables = document.proposed.variables
        try:
            entry = self._offer_entries(document, variables)
        except PGMError:
            self.list.show_texts([])
            self.target.question(document.proposed)  # a missing target is the better message
            raise
        ends = (parse_number(field.text()) if field.text().strip() else None for field in (self.start, self.end))
        self.inquiry.ask(jobs.curve, self.target.question(document.proposed), entry, *ends, not self.zoom.isChecked())

    def show_items(self, why_none: str) -> None:
        self.message.setText(why_none)
        self.list.setVisible(bool(self.list.rows.rowCount()))
        self.list.scrollTo(self.list.currentIndex())
        self.chart.show_plots([plot_of(curve) for curve in self.items])
        self._view.setCurrentWidget(self.chart if self.items else self.message)
        self.start.setPlaceholderText(format_value(self.items[0].start) if self.items else "")
        self.end.setPlaceholderText(format_value(self.items[0].end) if self.items else "")

    def chosen(self) -> Curve | None:
        return self.items[0] if self.items else None

    def as_table(self) -> Sequence[Sequence[Cell]]:
        (curve,) = self.items
        return [(curve.text, curve.watched.text), *zip(curve.values.tolist(), curve.posteriors.tolist(), strict=True)]

    def _offer_entries(self, document: Document, variables: Variables) -> Entry:
        """Returns the chosen one. In the unrolled view they are those of the table that the node is a copy of."""
        if not (names := self.node.names_or(self._suggested.get())):
            raise InvalidQuery("Choose the node whose table is to be varied, or click a bar of the tornado.")
        node, at = find_instance(variables, names[0]) or (names[0], ())
        step = at[0] if variables[node].in_time and at[0] < len(variables[node].initial) else None
        rows = Entry(node, 0, 0, step).table(variables).rows

        def entry(position: int) -> Entry:
            return Entry(node, position // rows.shape[1], position % rows.shape[1], step)

        def cell(position: int, part: int, role: int) -> object:
            if role not in (Role.DisplayRole, Role.ToolTipRole):
                return None
            text = format_number(rows.flat[position], 4) if part else entry(position).text(variables)
            return text_data(text, role)

        position = self._cells[document.key] = min(self._cells.get(document.key, 0), rows.size - 1)
        self.list.show_rows(rows.size, cell)
        if self.list.currentIndex().row() != position:
            self.list.selectRow(position)
        return entry(position)

    def _step_to(self, position: int) -> None:
        if position >= 0 and position != self._cells.get(self.document.key):
            self.node.set_names(self.node.shown)
            self._choose(position)

    def _choose(self, position: int, start: str = "", end: str = "") -> None:
        self._cells[self.document.key] = position
        self.start.setText(start)
        self.end.setText(end)
        self.catch_up()
