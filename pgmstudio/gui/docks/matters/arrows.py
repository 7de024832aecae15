"""The strength of each arrow, listed and drawn as its width."""

from PySide6.QtCore import QModelIndex

from pgmstudio.engine.matters import tables
from pgmstudio.engine.matters.arrows import MEASURES, Strength, arrow_strengths
from pgmstudio.engine.matters.tables import Column
from pgmstudio.gui.docks.bar_delegate import BarDelegate
from pgmstudio.gui.docks.matters import jobs
from pgmstudio.gui.docks.matters.page import BAR, Page, with_bar
from pgmstudio.gui.docks.panel import Role
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import chooser, label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.looks import Selection

TITLES = {"Average": "average", "Maximum": "maximum", "Weighted by the posterior": "weighted"}


class Arrows(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Arrows", "Measuring the arrows")
        self.measure = chooser("Measure of strength", TITLES)
        self.list.setItemDelegate(BarDelegate(self))
        self.lay_out((label("Strength", "heading"), self.measure))
        self.measure.currentIndexChanged.connect(lambda _: self.catch_up())

    def pose(self, document: Document) -> None:
        self.ask(jobs.analyse, arrow_strengths, {"measure": self.measure.currentData()})

    def present(self) -> None:
        rows: list[Strength] = self.result
        weights = {(row.parent, row.child): row.strength for row in rows if row.strength is not None}
        unknown = {(row.parent, row.child): Tone.BLOCKED for row in rows if row.strength is None}
        self.list.placeholder = "There are no arrows yet. Drag from a node's rim to another node."
        summary = MEASURES[self.measure.currentData()]
        emphasis = Emphasis(arrows=unknown, weights=weights) if weights else None
        self.show_rows(with_bar(tables.STRENGTH, 2, rows), rows, summary, emphasis)

    def explain(self, row: Strength) -> str:
        return tables.STRENGTH[-1].text(row)

    def decorate(self, row: Strength, column: Column, role: int) -> object:
        return (None, row.strength) if role == Role.UserRole and column is BAR and row.strength is not None else None

    def activate(self, index: QModelIndex) -> None:
        row = self.rows[index.row()]
        if (arrow := (row.parent, row.child)) in self.document.model.arrows:
            self.workspace.reveal(Selection(arrows=(arrow,)))
