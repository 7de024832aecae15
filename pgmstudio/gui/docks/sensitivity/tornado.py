"""The entries that move the target most, each with a bar."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDockWidget, QWidget

from pgmstudio.engine.sensitivity.entries import Spread
from pgmstudio.engine.sensitivity.records import BAR_HEADINGS, Bar
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.gui.docks.panel import Role
from pgmstudio.gui.docks.sensitivity import jobs
from pgmstudio.gui.docks.sensitivity.bars import LEGEND, BarPainter
from pgmstudio.gui.docks.sensitivity.page import EntryList, Page
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import chooser, label, tool_button, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.looks import Selection
from pgmstudio.model.numbers import format_number, parse_number

RANGES = {"by ± a share of its value": "relative", "by ± an amount": "absolute", "from 0 to 1": "full"}
BAR_COLUMN, BAR_HEIGHT = 2, 21


class Tornado(Page[Bar]):
    picked = Signal(object)
    led_by = Signal(object)
    curve_requested = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.kind = chooser("How far each entry is varied", RANGES)
        self.share = self.number_field("Share of the entry's value, up and down", "10%")
        self.amount = self.number_field("Amount, up and down", "0.1")
        self.list = EntryList("Tornado", ("Entry", "Value", LEGEND, "Derivative"), BAR_HEIGHT)
        self.list.rows.numeric = 1, 3
        self.list.fix_column(1, 80)
        self.list.fix_column(3, 80)
        self._painter = BarPainter(self)
        self.list.setItemDelegateForColumn(BAR_COLUMN, self._painter)
        self.to_table = tool_button("table", "Show this row in the Table dock", self._show_row, "Table")
        self.to_curve = tool_button("chart-bell-curve-cumulative", "Show its curve", self._show_curve, "Curve")
        self.lay_out(
            (label("Vary each entry"), self.kind, self.share, self.amount), self.list, self.to_table, self.to_curve
        )
        self.kind.currentIndexChanged.connect(lambda _: self.catch_up())
        self.list.selectionModel().currentRowChanged.connect(lambda *_: self.point_out())
        self.list.clicked.connect(self._pick)
        self.list.doubleClicked.connect(lambda _: self._show_curve())

    def ask(self, document: Document) -> None:
        kind = self.kind.currentData()
        self.share.setVisible(kind == "relative")
        self.amount.setVisible(kind == "absolute")
        text = {"relative": self.share.text().strip().removesuffix("%") + "%", "absolute": self.amount.text()}
        spread = Spread(kind, parse_number(text.get(kind, "1")))
        self.inquiry.ask(jobs.bars, self.target.question(document.proposed), spread)

    def show_items(self, why_none: str) -> None:
        bars = self.items

        def cell(row: int, part: int, role: int) -> object:
            bar = bars[row]
            if role == Role.DisplayRole:
                return (bar.text, format_number(bar.value, 4), "", format_number(bar.derivative, 3))[part]
            if role == Role.AccessibleTextRole and part == BAR_COLUMN:
                return bar.sentence
            return tooltip(bar.sentence) if role == Role.ToolTipRole else None

        self._painter.show_bars(bars)
        self.list.placeholder = why_none
        self.list.show_rows(len(bars), cell)
        self.to_table.setEnabled(bool(bars))
        self.to_curve.setEnabled(bool(bars))
        if bars and self.is_shown:
            self.led_by.emit(bars[0])

    def as_table(self) -> Sequence[Sequence[Cell]]:
        rows: list[list[Cell]] = [[bar.text, *bar.numbers, bar.sentence] for bar in self.items]
        return [[*BAR_HEADINGS, "In words"], *rows]

    def _pick(self) -> None:
        """The Table dock goes to the row, but does not cover this one."""
        self._show_row()
        frame: QWidget | None = self
        while frame is not None and not isinstance(frame, QDockWidget):
            frame = frame.parentWidget()
        if frame is not None:
            frame.raise_()
        self.list.setFocus()

    def _show_row(self) -> None:
        if not self.inquiry.is_pending and (bar := self.chosen()):
            self.picked.emit(bar)
            self.workspace.reveal(Selection(bar.nodes[:1]))
            self.workspace.row_requested.emit(bar.entry.row, None)

    def _show_curve(self) -> None:
        if not self.inquiry.is_pending and (bar := self.chosen()):
            self.picked.emit(bar)
            self.curve_requested.emit()
