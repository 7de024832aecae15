"""The Decisions dock: the expected utility above its pages, or the way to settle an order."""

from functools import partial
from typing import ClassVar

from PySide6.QtWidgets import QPushButton

from pgmstudio.engine.decisions.order import AmbiguousOrder
from pgmstudio.engine.decisions.policy import cell_text
from pgmstudio.gui.docks.decisions.information import Information
from pgmstudio.gui.docks.decisions.outcomes import Outcomes
from pgmstudio.gui.docks.decisions.policies import Policies
from pgmstudio.gui.docks.pages import Paged, controls
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.view_bar import unroll_to_new_project
from pgmstudio.gui.widgets import ElidedLabel, boxed, label, menu_text
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.repetition import node_of

SINGLE_INSTANCES = "There, single instances can be ordered."


def _in_project(project: Model, pair: tuple[str, ...]) -> list[str]:
    """The nodes between which one plain arrow puts these two in order; none if no arrow of the project can."""
    if not pair:
        return []
    first, second = (project.variables[node_of(project.variables, name)] for name in pair)
    fits = first is not second and first.plates <= second.plates and first.in_time <= second.in_time
    return [first.name, second.name] if fits else []


class Decisions(Paged):
    covers_whole = True
    follows = ("content_changed", "answer_changed")
    pages: ClassVar[dict[str, type[Panel]]] = {"Policies": Policies, "Outcome": Outcomes, "Information": Information}

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._pair: tuple[str, ...] = ()
        self.headline, self.notes = label(role="heading"), ElidedLabel("muted")
        self.fixes = QPushButton(), QPushButton()
        for way, button in zip((1, -1), self.fixes, strict=True):
            button.clicked.connect(partial(self._settle, way))
        self.unroll = QPushButton("Unroll to a new project")
        self.unroll.clicked.connect(lambda: unroll_to_new_project(workspace, self.document, is_whole=True))
        self._bar = boxed(controls(self.headline, *self.fixes, self.unroll, self.notes))
        self.above.addWidget(self._bar)

    def refresh(self, document: Document) -> None:
        self._bar.setEnabled(document.is_answered or not document.dimmed)
        if not document.is_answered:
            return
        advice, error = document.answer.posteriors.advice, document.answer.posteriors.unsolved
        self._pair = error.nodes if isinstance(error, AmbiguousOrder) else ()
        self._bar.setVisible(advice is not None or bool(self._pair))
        self.headline.setText(f"Expected utility {cell_text(advice.expected_utility)}" if advice else "Which is first?")
        for way, button in zip((1, -1), self.fixes, strict=True):
            order = _in_project(document.proposed, self._pair[::way])
            button.setVisible(bool(order))
            button.setText(f"{menu_text(order[0])} first" if order else "")
        needs_copies = bool(self._pair) and any(button.isHidden() for button in self.fixes)
        self.unroll.setVisible(needs_copies)
        self.notes.say(" ".join(advice.notes) if advice else SINGLE_INSTANCES * needs_copies)

    def _settle(self, way: int, *_: object) -> None:
        self.workspace.settling.emit()
        if self.document.is_answered:
            order = _in_project(self.document.proposed, self._pair[::way])
            self.document.edit_project("Order decisions", lambda model: edits.order_decisions(model, order))
