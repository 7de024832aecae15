"""The Compare dock: how this project differs from an earlier step, another tab or a file."""

import math
from pathlib import Path

from PySide6.QtCore import QModelIndex

from pgmstudio.engine.versions import Change, Differences
from pgmstudio.gui import learning_jobs
from pgmstudio.gui.choosers import offer, picker
from pgmstudio.gui.dialogs.prompts import ask_for_file
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Panel, RowList
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.docks.target_field import TargetField
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Line, Tone
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.widgets import column, label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError, counted
from pgmstudio.model.looks import Selection
from pgmstudio.model.numbers import format_number

EARLIER, SAVED, FILE, CHOOSE = "earlier", "saved", "file", "choose"


def before_last_change(document: Document) -> Model:
    """Steps that changed only findings or looks are passed over."""
    now = document.proposed
    older = (document.project, *(step.before for step in reversed(document.history.done)))
    return next((model for model in older if model.variables is not now.variables), now)


def _number(value: float) -> str:
    return "–" if math.isnan(value) else format_number(value)


def _drawn(changes: tuple[Change, ...]) -> Emphasis:
    tones = {"Node added": Tone.OPEN, "Arrow added": Tone.OPEN, "Arrow removed": Tone.BIASING}
    nodes = {c.nodes[0]: c.kind for c in changes if len(c.nodes) == 1}
    arrows = {(c.nodes[0], c.nodes[1]): tones.get(c.kind, Tone.EXTRA) for c in changes if len(c.nodes) == 2}
    return Emphasis(
        {name: tones.get(kind, Tone.EXTRA) for name, kind in nodes.items()},
        {name: ("new", Tone.OPEN) if kind in tones else (kind.lower(), Tone.EXTRA) for name, kind in nodes.items()},
        {arrow: tone for arrow, tone in arrows.items() if tone is not Tone.BIASING},
        [Line(*arrow, tone, True, 0) for arrow, tone in arrows.items() if tone is Tone.BIASING],
    )


class Compare(Panel):
    follows = ("content_changed", "status_changed", "data_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._choice, self._path = EARLIER, Path()
        self._subjects: list[Selection] = []
        self._inquiry = Inquiry(self, workspace.analyses, self._receive, "Comparing")
        self.other = picker("The version to compare with", 22)
        self.targets = TargetField(workspace, "The nodes on which to show the effect", "Targets…")
        self.targets.setMinimumWidth(160)
        self.list, self.verdict = RowList("Differences", ("Change", "What", "Effect alone")), Prose("Summary")
        self.list.rows.numeric = (2,)
        self.list.wrap_rows()
        self.list.fix_column(0, 110)
        self.list.fix_column(2, 90)
        top = controls(label("Changes since", "heading"), self.other, label("Effect on", "heading"), self.targets, None)
        self.setLayout(column(top, side_by_side((self.list, 5), (self.verdict, 2)), spacing=0))
        self.targets.chosen.connect(self.catch_up)
        self.other.activated.connect(self._choose)
        self.list.clicked.connect(self._go)

    def _choose(self) -> None:
        choice = self.other.currentData()
        if choice != CHOOSE:
            self._choice = choice
        elif path := ask_for_file(self, "Compare with", self.workspace.folder()):
            self._choice, self._path = FILE, path
        self.catch_up()

    def refresh(self, document: Document) -> None:
        versions: dict[str, tuple[str, Model | Path]] = {
            EARLIER: ("before the last change", before_last_change(document))
        }
        versions |= {SAVED: ("it was opened or saved", document.saved)} if document.saved else {}
        versions |= {each.key: (each.name, each.proposed) for each in self.workspace.documents if each is not document}
        versions |= {FILE: (self._path.name, self._path)} if self._path.name else {}
        self._choice = self._choice if self._choice in versions else EARLIER
        offer(self.other, [*((text, key) for key, (text, _) in versions.items()), ("A file…", CHOOSE)], self._choice)
        other, memory = versions[self._choice][1], self.workspace.settings.memory
        targets = [document.subject(name) for name in self.targets.names]
        self._inquiry.ask(learning_jobs.compare, other, document.proposed, targets, document.data, memory)

    def _receive(self, result: tuple[Differences, list[str]] | PGMError) -> None:
        if isinstance(result, PGMError):
            self.list.placeholder = ""
            self.list.show_texts([])
            self.verdict.say(str(result) if isinstance(result, Working) else (str(result), "danger"))
            self.emphasise(None)
            return
        (found, remarks), changes = result, result[0].changes
        self._subjects = [Selection(change.nodes) for change in changes]
        self.list.placeholder = "The structure and the numbers are the same."
        self.list.show_texts([(c.kind, c.text, "" if c.effect is None else f"{c.effect:.3g}") for c in changes])
        self.list.setColumnHidden(2, all(change.effect is None for change in changes))
        shifts = [f"{s.node}, {s.measure}: {_number(s.before)} → {_number(s.after)}" for s in found.shifts]
        hint = ["Choose targets to see how far their posteriors move."] * (bool(changes) and not self.targets.shown)
        total = f"{counted(len(changes), 'change')}." if changes else "No change."
        self.verdict.say((total, "text"), *shifts, *found.remarks, *remarks, *hint)
        self.emphasise(_drawn(changes))

    def _go(self, index: QModelIndex) -> None:
        self.workspace.reveal(self._subjects[index.row()])
