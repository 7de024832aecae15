"""What it is worth to learn of each chance node before deciding."""

import math

from pgmstudio.engine.decisions.advice import Advice, Sheet, format_utility, prospects
from pgmstudio.engine.decisions.information import Prospect, unvalued
from pgmstudio.gui.choosers import fitted_picker, offer_again
from pgmstudio.gui.docks.decisions.page import ALL_CHOSEN, MEASURED_ROWS, Page
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import boxed, column, label, row, spinner
from pgmstudio.gui.worker_process import report
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError


class Information(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Value of information")
        self._found: list[Prospect] = []
        self._unvalued: list[Prospect] = []
        self.before = fitted_picker("When")
        self.accuracy = spinner("How often the test names the true state", 0, 100, 100, suffix="%")
        settings = label("Seen", "heading"), self.before, label("with accuracy"), self.accuracy
        self._settings = boxed(row(*settings, spacing=6))
        self.setLayout(column(controls(self._settings, self.remark, self.retry, self.copy), self.list, spacing=0))
        self.before.activated.connect(lambda _: self.catch_up())
        self.accuracy.valueChanged.connect(lambda _: self.catch_up())
        self.list.clicked.connect(lambda index: self.reveal_node(self._found[index.row()].node))

    def refresh(self, document: Document) -> None:
        super().refresh(document)
        if document.is_answered:
            advice = document.answer.posteriors.advice
            self._settings.setVisible(bool(advice and advice.order))

    def ask(self, model: Model, advice: Advice) -> None:
        later = ((f"before {self.title_of(name)}", name) for name in advice.order)
        offer_again(self.before, [("as early as it can be", None), *later])
        if not advice.order:
            self.inquiry.settle(PGMError(ALL_CHOSEN))
            return
        accuracy = None if self.accuracy.value() == 100 else self.accuracy.value() / 100
        question = model, self.before.currentData(), accuracy, self.workspace.settings.memory
        self._unvalued = unvalued(model)
        self.inquiry.ask(prospects, *question, report)
        self._point_out()

    def show_result(self, result: list[Prospect] | None) -> None:
        self._found = [] if result is None else result + self._unvalued
        self._point_out()
        if result is None:
            return
        rows: list[list[str | float]] = [
            [
                self.title_of(each.node),
                self.title_of(each.decision),
                math.nan if each.value is None else each.value,
                each.note,
            ]
            for each in self._found
        ]
        self.list.placeholder = "No chance node is left to find out about."
        self.list.show_sheet(Sheet(["Node", "Before", "Worth", "Note"], rows, len(rows)), 2)
        self.list.wrap_rows(len(rows) <= MEASURED_ROWS)
        self.say("Before any cost of finding out.")

    def _point_out(self) -> None:
        names = self.document.model.variables if self.workspace.current else {}
        valued = ((each.node, each.value) for each in self._found if each.node in names)
        tags = {name: (f"worth {format_utility(value)}", Tone.PLAIN) for name, value in valued if value}
        self.emphasise(Emphasis(tags=tags) if tags else None)
