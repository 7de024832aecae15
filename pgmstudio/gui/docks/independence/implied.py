"""The independences that the graph implies."""

from PySide6.QtWidgets import QComboBox

from pgmstudio.graph.dag import Dag
from pgmstudio.gui import analyses, clipboard
from pgmstudio.gui.docks.lazy_list import LazyList
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import ElidedLabel, column, configure, tool_button
from pgmstudio.gui.workers import Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.gui.writing import report_failure
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError, counted

MOST_COPIED = 10_000
LIMIT = f"A copy stops at {MOST_COPIED:,}, or after a search of {analyses.COPY_SECONDS} seconds."
KINDS = {
    "For each missing arrow": f"⊥ reads “is independent of”. Up to {analyses.SETS_PER_PAIR} sets for each pair.",
    "For each node": "A node is independent of its non-descendants, given its parents.",
}


class Implied(Panel):
    follows = ("content_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.kind = configure(QComboBox(), accessibleName="Which independences")
        self.kind.addItems(list(KINDS))
        self._meaning = ElidedLabel("muted")
        self.list = LazyList(workspace, "Independences", "This graph implies no such independence.", titled=False)
        copy = tool_button("content-copy", f"Copy them all. {LIMIT}", self.copy, "Copy")
        self.setLayout(column(controls(self.kind, self._meaning, copy), self.list, spacing=0))
        self.kind.currentIndexChanged.connect(self.catch_up)
        self.list.changed.connect(self._point_out)

    def _question(self, model: Model) -> tuple[Dag, list[str], bool]:
        return Dag.of(model.variables), model.marked("unmeasured"), self.kind.currentIndex() == 1

    def refresh(self, document: Document) -> None:
        self._meaning.setText(KINDS[self.kind.currentText()])
        self.list.ask(analyses.independence_page, *self._question(document.model))
        self._point_out()

    def copy(self) -> None:
        """Also those that are not listed yet."""

        def done(result: tuple[str, int, bool] | PGMError) -> None:
            if isinstance(result, PGMError):
                report_failure(self.workspace, result)
            elif clipboard.text() == held:  # or something else was copied meanwhile
                text, count, is_complete = result
                clipboard.put_text(text)
                if is_complete:
                    self.workspace.hinted.emit(f"Copied {counted(count, 'independence')}.")
                else:
                    self.workspace.noticed.emit(f"Only the first {count:,} independences were copied. {LIMIT}")

        held, question = clipboard.text(), (*self._question(self.document.model), MOST_COPIED)
        self.workspace.analyses.submit(Job("Copying", analyses.independence_lines, question, done))

    def _point_out(self) -> None:
        parts = zip(
            self.list.chosen or (), (("X", Tone.PLAIN), ("Y", Tone.OPEN), ("given", Tone.BLOCKED)), strict=False
        )
        tags = {name: tag for names, tag in parts for name in names}
        self.emphasise(Emphasis({name: tone for name, (_, tone) in tags.items()}, tags))
