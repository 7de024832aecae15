"""The strip below the canvas that says that new numbers are on trial."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QPushButton

from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, label, row
from pgmstudio.gui.workspace import Workspace


class ProposalBar(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._text = workspace, ElidedLabel()
        self.apply, self.discard = QPushButton("Apply"), QPushButton("Discard")
        self.setProperty("role", "banner")
        self.apply.setProperty("primary", True)
        layout = row(label("Preview", "heading"), self._text, self.discard, self.apply, spacing=8)
        layout.setContentsMargins(12, 4, 6, 4)
        self.setLayout(layout)
        self.apply.clicked.connect(lambda: self._settle(Document.apply_proposal))
        self.discard.clicked.connect(lambda: self._settle(Document.discard_proposal))
        workspace.switched.connect(self._follow)
        workspace.status_changed.connect(self._follow)
        self.hide()

    def _settle(self, decide: Callable[[Document], None]) -> None:
        self._workspace.settling.emit()
        if self._workspace.current is not None:
            decide(self._workspace.current)

    def _follow(self) -> None:
        proposal = self._workspace.current.proposal if self._workspace.current else None
        self._text.setText(proposal.remark if proposal else "")
        self.setVisible(proposal is not None)
