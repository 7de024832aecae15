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
from pgmstudio.gui.workspace import Workspace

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
        copy = tool_button("content-copy", "Copy those that are listed", self.copy, "Copy")
        self.setLayout(column(controls(self.kind, self._meaning, copy), self.list, spacing=0))
        self.kind.currentIndexChanged.connect(self.catch_up)
        self.list.changed.connect(self._point_out)

    def refresh(self, document: Document) -> None:
        model = document.model
        self._meaning.setText(KINDS[self.kind.currentText()])
        self.list.ask(
            analyses.independence_page,
            Dag.of(model.variables),
            model.marked("unmeasured"),
            self.kind.currentIndex() == 1,
        )
        self._point_out()

    def copy(self) -> None:
        clipboard.put_text("\n".join(map(str, self.list.items)))

    def _point_out(self) -> None:
        parts = zip(
            self.list.chosen or (), (("X", Tone.PLAIN), ("Y", Tone.OPEN), ("given", Tone.BLOCKED)), strict=False
        )
        tags = {name: tag for names, tag in parts for name in names}
        self.emphasise(Emphasis({name: tone for name, (_, tone) in tags.items()}, tags))
