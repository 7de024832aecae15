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
from pgmstudio.gui.widgets import ElidedLabel, boxed, label, menu_text, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits


class Decisions(Paged):
    follows = ("content_changed", "answer_changed")
    pages: ClassVar[dict[str, type[Panel]]] = {"Policies": Policies, "Outcome": Outcomes, "Information": Information}

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._pair: tuple[str, ...] = ()
        self.headline, self.notes = label(role="heading"), ElidedLabel("muted")
        self.fixes = QPushButton(), QPushButton()
        for way, button in zip((1, -1), self.fixes, strict=True):
            button.clicked.connect(partial(self._settle, way))
        self._bar = boxed(controls(self.headline, *self.fixes, self.notes))
        self.above.addWidget(self._bar)

    def refresh(self, document: Document) -> None:
        self._bar.setEnabled(document.is_answered or not document.dimmed)
        if not document.is_answered:
            return
        advice, error = document.answer.posteriors.advice, document.answer.posteriors.unsolved
        self._pair = error.nodes if isinstance(error, AmbiguousOrder) else ()
        self._bar.setVisible(advice is not None or bool(self._pair))
        self.headline.setText(f"Expected utility {cell_text(advice.expected_utility)}" if advice else "Which is first?")
        self.notes.setText(" ".join(advice.notes) if advice else "")
        self.notes.setToolTip(tooltip(self.notes.text()))
        for at, button in enumerate(self.fixes):
            button.setVisible(bool(self._pair))
            button.setText(f"{menu_text(self._pair[at])} first" if self._pair else "")

    def _settle(self, way: int, *_: object) -> None:
        self.workspace.settling.emit()
        if self.document.is_answered:
            self.document.edit("Order decisions", lambda model: edits.order_decisions(model, self._pair[::way]))
