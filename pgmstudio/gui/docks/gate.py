"""Holds a dock that reasons about single nodes back until a diagram with time or plates is unrolled."""

from PySide6.QtWidgets import QPushButton

from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.view_bar import unfold
from pgmstudio.gui.widgets import centred, column, label
from pgmstudio.model.unrolling.excerpt import Excerpt

DRAWN_ALONE = "This is about the drawn network alone. The whole project’s answers may differ."


class Gate(Panel):
    follows = ("content_changed",)

    def __init__(self, inner: Panel) -> None:
        super().__init__(inner.workspace)
        self.inner, self.button = inner, QPushButton("Show it unrolled")
        remark = label("This works on single slices and instances, such as Rain[2].", "muted")
        self._notice = centred(remark, self.button)
        self.setProperty("gate", True)
        self.warning = label(DRAWN_ALONE, "warning", wrap=True)
        self.warning.setContentsMargins(10, 4, 10, 2)
        self.setLayout(column(self.warning, inner, self._notice, spacing=0))
        self.button.clicked.connect(lambda: unfold(self.document, "unrolled"))

    def refresh(self, document: Document) -> None:
        is_held = document.model.variables.repeats
        self._notice.setVisible(is_held)
        self.warning.setVisible(isinstance(document.model, Excerpt) and not self.inner.covers_whole)
        self.inner.setVisible(not is_held)
