"""Holds a dock that reasons about single nodes back until the drawn network is one that it can be right about."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.view_bar import unfold, unroll_to_new_project
from pgmstudio.gui.widgets import centred, column, configure, label
from pgmstudio.model.unrolling.undrawn import missing_connection

SINGLE_NODES = "This works on single slices and instances, such as Rain[2]."
HIDDEN_FINDINGS = (
    "This would leave out findings that are not drawn. Draw them all with the slider above the canvas, "
    "or unroll the compact view to a new project."
)


class Gate(Panel):
    follows = ("content_changed",)

    def __init__(self, inner: Panel) -> None:
        super().__init__(inner.workspace)
        self.inner, self.button = inner, QPushButton()
        self.remark = configure(label(role="muted", wrap=True), alignment=Qt.AlignmentFlag.AlignCenter, fixedWidth=480)
        self._notice = centred(self.remark, self.button)
        inner.is_held = self._holds
        self.setLayout(column(inner, self._notice, spacing=0))
        self.button.clicked.connect(self._unroll)

    def _obstacle(self, document: Document) -> str:
        if document.model.variables.repeats:
            return SINGLE_NODES
        if self.inner.covers_whole or not document.is_unrolled:
            return ""
        reason = missing_connection(document.project, document.project.looks.copies)
        return reason and f"The drawn network could give a wrong answer here, because {reason}."

    def _holds(self, document: Document) -> bool:
        return bool(self._obstacle(document))

    def refresh(self, document: Document) -> None:
        self.remark.setText(obstacle := self._obstacle(document))
        self.button.setText("Unroll it all to a new project" if document.is_unrolled else "Show it unrolled")
        self._notice.setVisible(bool(obstacle))
        self.inner.setVisible(not obstacle)

    def _unroll(self) -> None:
        if self.document.is_unrolled:
            unroll_to_new_project(self.workspace, self.document, is_whole=True)
        else:
            unfold(self.document, "unrolled")
