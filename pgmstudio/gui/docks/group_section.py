"""The inspector's section for one selected group."""

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QPushButton

from pgmstudio.figure.groups import count_text
from pgmstudio.gui import group_actions
from pgmstudio.gui.docks.fields import LiveText
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import column, configure, label, row
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.grouping import collapsed_groups, contents, title_of


def selected_group(document: Document) -> str | None:
    selection = document.selection
    return selection.groups[0] if len(selection) == len(selection.groups) == 1 else None


class GroupSection(Panel):
    follows = ("status_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._group = ""
        self.name = configure(QLineEdit(), accessibleName="Name of the group")
        self._about = label(role="muted", wrap=True)
        self.toggle, self.ungroup = QPushButton(), QPushButton("Ungroup")
        self.notes = LiveText(
            workspace,
            configure(QPlainTextEdit(placeholderText="Notes and sources", tabChangesFocus=True), minimumHeight=56),
            "Group notes",
            lambda model, text: edits.describe_group(model, self._group, text),
        )
        named, buttons = row(label("Group", "heading"), self.name, spacing=8), row(self.toggle, self.ungroup, None)
        self.setLayout(column(named, self._about, buttons, self.notes.field, spacing=6))
        self.name.editingFinished.connect(self._rename)
        workspace.settling.connect(self._rename)
        self.toggle.clicked.connect(lambda: group_actions.toggle(self.document, self._group))
        self.ungroup.clicked.connect(lambda: group_actions.ungroup(self.document, [self._group]))

    def refresh(self, document: Document) -> None:
        if (group := selected_group(document)) is None:
            return
        looks = document.model.looks
        if group != self._group or not self.name.isModified():
            self._group = group
            self.name.setText(title_of(looks, group))
        outer = looks.groups[group].inside
        self._about.setText(count_text(contents(looks)[group]) + (outer and f", inside {title_of(looks, outer)}"))
        self.toggle.setText("Open" if group in collapsed_groups(document.model) else "Collapse")
        self.notes.show_text(looks.groups[group].notes)

    def _rename(self) -> None:
        document = self.workspace.current
        if self.name.isModified() and document is not None and selected_group(document) == self._group:
            self.name.setModified(False)
            group_actions.rename(document, self._group, self.name.text())
            self.catch_up()
