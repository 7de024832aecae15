"""The guided tour: a strip below the canvas that asks for one gesture at a time, and goes on when it is made."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtWidgets import QFrame, QPushButton

from pgmstudio.formats.examples import example_path
from pgmstudio.formats.files import load
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import label, row, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.frozen import FrozenMap


class Stop(NamedTuple):
    text: str
    is_done: Callable[[Model, Model], bool]
    """Given the model when the stop began, and now."""
    nodes: tuple[str, ...] = ()


STOPS = (
    Stop(
        "Each card is a node, and its bars are probabilities. Both neighbours phone: click “yes” on John and Mary.",
        lambda _, now: {"John", "Mary"} <= now.evidence.keys(),
        ("John", "Mary"),
    ),
    Stop(
        "Every bar has moved, and a small triangle shows where it was. Click a finding again, to retract it.",
        lambda then, now: len(now.evidence) < len(then.evidence),
    ),
    Stop(
        "Click the title of Alarm. Its table is below: click a cell, type 0.5 and press Enter. The other cell follows.",
        lambda then, now: now.variables is not then.variables,
        ("Alarm",),
    ),
    Stop(
        "Double-click an empty spot for a new node, type a name such as Radio, and press Enter.",
        lambda then, now: len(now.variables) > len(then.variables),
    ),
    Stop(
        "Point at the rim of Earthquake, and drag from there to your node for an arrow.",
        lambda then, now: len(now.arrows) > len(then.arrows),
        ("Earthquake",),
    ),
    Stop(
        "The same model is a figure for a paper: press Notation in the toolbar.",
        lambda then, now: now.looks.view != then.looks.view,
    ),
    Stop(
        "That is all it takes. Ctrl+K finds any command, F1 opens the manual, and a spreadsheet dropped on the window "
        "becomes a model. The gallery has lessons to try next.",
        lambda *_: False,
    ),
)


class Tour(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._then, self._key, self.position = workspace, Model(), "", 0
        self._count, self._text, self.next = label(role="heading"), label(wrap=True), QPushButton()
        self.setProperty("role", "banner")
        layout = row(self._count, self._text, self.next, tool_button("close", "End the tour", self._end), spacing=10)
        layout.setContentsMargins(12, 6, 6, 6)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.next.clicked.connect(lambda: self._go(self.position + 1))
        workspace.switched.connect(self._follow)
        workspace.status_changed.connect(self._follow)
        self.hide()

    def start(self) -> None:
        model = replace(with_looks(load(example_path("burglary")), notes=FrozenMap()), title="Tour")
        document = Document(model, "Tour")
        self._key, self.position, self._then = document.key, 0, model
        self._workspace.add(document)

    def _go(self, position: int) -> None:
        if position == len(STOPS):
            self._end()
        elif (document := self._workspace.current) is not None:
            self.position, self._then = position, document.project
            self._follow()

    def _end(self) -> None:
        self._key = ""
        self._follow()

    def _follow(self) -> None:
        document, stop = self._workspace.current, STOPS[self.position]
        if document is None or document.key != self._key:
            self.hide()
            self._workspace.emphasise(self, None)
        elif stop.is_done(self._then, document.project):
            self._go(self.position + 1)
        else:
            self._count.setText(f"Tour {self.position + 1}/{len(STOPS)}")
            self._text.setText(stop.text)
            self.next.setText("Finish" if stop is STOPS[-1] else "Skip")
            self._workspace.emphasise(self, Emphasis(dict.fromkeys(stop.nodes, Tone.OPEN)) if stop.nodes else None)
            self.show()
