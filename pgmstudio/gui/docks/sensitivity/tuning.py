"""The least changes of one entry that bring the target to a wanted value."""

from collections.abc import Sequence

from pgmstudio.engine.sensitivity.records import CHANGE_HEADINGS, Change, format_value
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.gui.docks.sensitivity import jobs
from pgmstudio.gui.docks.sensitivity.page import EntryList, Page
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import chooser, label, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.numbers import parse_real

STEP = "Tune probability"
MEASURES = {"least change first": "absolute", "least in log-odds first": "log-odds"}


def _is_on_trial(document: Document) -> bool:
    return document.proposal is not None and document.proposal.title == STEP


def _basis(document: Document) -> Model:
    """The changes are alternatives, so the one on trial is no part of what they start from."""
    return document.project if _is_on_trial(document) else document.proposed


class Tuning(Page[Change]):
    follows = ("content_changed", "status_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.wanted = self.number_field("Wanted value of the target")
        self.measure = chooser("How changes are ranked", MEASURES)
        self.list = EntryList("Changes", CHANGE_HEADINGS)
        self.list.rows.numeric = range(1, len(CHANGE_HEADINGS))
        for part in self.list.rows.numeric:
            self.list.fix_column(part, 90)
        self.preview = tool_button("eye-outline", "Try this change, to apply or discard it", self._propose, "Preview")
        self.lay_out((label("Bring it to"), self.wanted, self.measure), self.list, self.preview)
        self.measure.currentIndexChanged.connect(lambda _: self.catch_up())
        self.list.selectionModel().currentRowChanged.connect(lambda *_: self.point_out())
        self.list.clicked.connect(self._propose)

    def ask(self, document: Document) -> None:
        question = self.target.question(basis := _basis(document))
        wanted = parse_real(self.wanted.text()) if self.wanted.text().strip() else None
        self.inquiry.ask(jobs.changes, question, wanted, self.measure.currentData(), basis.learning.locked)

    def show_items(self, why_none: str) -> None:
        self.list.placeholder = why_none
        self.list.show_texts([change.cells for change in self.items])
        self.preview.setEnabled(bool(self.items))

    def as_table(self) -> Sequence[Sequence[Cell]]:
        rows = ((each.text, each.value, each.new, each.new - each.value, each.log_odds) for each in self.items)
        return [CHANGE_HEADINGS, *rows]

    def _propose(self) -> None:
        self.workspace.settling.emit()
        if self.inquiry.is_pending or (change := self.chosen()) is None:
            return
        document = self.document
        if not _is_on_trial(document):
            document.apply_proposal()  # as any edit does with a fit that is on trial
        remark = f"{change.subject} is {format_value(change.new)} in place of {format_value(change.value)}."
        document.propose(STEP, remark, change.applied(document.project))
