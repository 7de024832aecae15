"""The Compare dock: how this project differs from an earlier step, another tab or a file."""

from pathlib import Path

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QFileDialog

from pgmstudio.gui import learning_jobs
from pgmstudio.gui.docks.data.page import offer, picker
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Panel, RowList
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Line, Tone
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.widgets import column, label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.learning.structure.comparison import Comparison
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError, counted
from pgmstudio.model.looks import Selection

EARLIER, SAVED, FILE, CHOOSE = "earlier", "saved", "file", "choose"


def before_last_change(document: Document) -> Model:
    """Steps that changed only findings or looks are passed over."""
    now = document.proposed
    older = (document.project, *(step.before for step in reversed(document.history.done)))
    return next((model for model in older if model.variables is not now.variables), now)


class Compare(Panel):
    follows = ("content_changed", "status_changed", "data_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._choice, self._path = EARLIER, Path()
        self._subjects: list[Selection] = []
        self._inquiry = Inquiry(self, workspace.analyses, self._receive, "Comparing")
        self.other = picker("The version to compare with", 22)
        self.list, self.verdict = RowList("Differences", ("Change", "What")), Prose("Summary")
        self.list.fix_column(0, 130)
        top = controls(label("Changes since", "heading"), self.other, None)
        self.setLayout(column(top, side_by_side((self.list, 3), (self.verdict, 2)), spacing=0))
        self.other.activated.connect(self._choose)
        self.list.clicked.connect(self._go)

    def _choose(self) -> None:
        choice = self.other.currentData()
        if choice != CHOOSE:
            self._choice = choice
        elif path := QFileDialog.getOpenFileName(self, "Compare with", str(self.workspace.folder()))[0]:
            self._choice, self._path = FILE, Path(path)
        self.catch_up()

    def refresh(self, document: Document) -> None:
        versions: dict[str, tuple[str, Model | Path]] = {
            EARLIER: ("before the last change", before_last_change(document))
        }
        versions |= {SAVED: ("it was opened or saved", document.saved)} if document.saved else {}
        versions |= {each.key: (each.name, each.committed) for each in self.workspace.documents if each is not document}
        versions |= {FILE: (self._path.name, self._path)} if self._path.name else {}
        self._choice = self._choice if self._choice in versions else EARLIER
        offer(self.other, [*((text, key) for key, (text, _) in versions.items()), ("A file…", CHOOSE)], self._choice)
        self._inquiry.ask(learning_jobs.compare, versions[self._choice][1], document.committed, document.data)

    def _receive(self, result: tuple[Comparison, str] | PGMError) -> None:
        if isinstance(result, PGMError):
            self.list.placeholder = ""
            self.list.show_texts([])
            self.verdict.say(str(result) if isinstance(result, Working) else (str(result), "danger"))
            self.emphasise(None)
            return
        found, remark = result
        nodes = [("Node added", n) for n in found.only_second] + [("Node removed", n) for n in found.only_first]
        groups = ("Arrow added", found.added), ("Arrow removed", found.removed), ("Arrow reversed", found.reversed)
        arrows = [(change, pair) for change, pairs in groups for pair in pairs]
        self._subjects = [Selection((name,)) for _, name in nodes] + [Selection(pair) for _, pair in arrows]
        self.list.placeholder = "The structures are the same."
        self.list.show_texts([*nodes, *((change, " → ".join(pair)) for change, pair in arrows)])
        sentences = [f"{counted(len(found.shared), 'arrow')} in common, and {found.distance:,} not."]
        sentences += ["Both imply the same independences, so data cannot tell them apart."] * found.is_equivalent
        if found.scores:
            sentences.append(
                "BIC on the open table: {:,.1f} before and {:,.1f} now. Higher is better.".format(*found.scores)
            )
        self.verdict.say(*sentences, remark)
        self.emphasise(
            Emphasis(
                dict.fromkeys(found.only_second, Tone.OPEN),
                dict.fromkeys(found.only_second, ("new", Tone.OPEN)),
                dict.fromkeys(found.added, Tone.OPEN) | dict.fromkeys(found.reversed, Tone.EXTRA),
                [Line(*pair, Tone.BIASING, True, 0) for pair in found.removed],
            )
        )

    def _go(self, index: QModelIndex) -> None:
        self.workspace.reveal(self._subjects[index.row()])
