"""The Evidence dock's list of saved cases."""

from textwrap import shorten

from PySide6.QtWidgets import QComboBox, QWidget

from pgmstudio.formats.case_results import findings_text
from pgmstudio.gui.dialogs.prompts import ask, ask_for_text
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, column, configure, row, tool_button, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.cases import case_findings


def ask_to_save_case(parent: QWidget, document: Document) -> None:
    offered = edits.unused_name("Case 1", document.project.cases)
    if name := ask_for_text(parent, "Save as a case", "A name for the present findings:", offered):
        save_under(parent, document, name.strip())


def save_under(parent: QWidget, document: Document, name: str) -> None:
    """Asks before other findings of that name are lost."""
    old = document.project.cases.get(name)
    if old == document.project.evidence:
        return
    if old is not None:
        question, detail = f"Replace the case “{name}” with the present findings?", findings_text(old)
        if (
            ask(parent, question, f"It now holds: {shorten(detail, 300, placeholder='…')}", destroy="Replace")
            != "destroy"
        ):
            return
    document.edit_project("Save case" if old is None else "Update case", lambda model: edits.save_case(model, name))


def toggle_pin(document: Document, name: str) -> None:
    is_pinned = document.project.looks.pinned_case == name
    title = "Unpin case" if is_pinned else "Pin case"
    document.edit_project(title, lambda model: edits.pin_case(model, None if is_pinned else name))


def is_applied(model: Model, name: str) -> bool:
    return name in model.cases and case_findings(model, name) == model.evidence


def pin_legend(name: str) -> str:
    return f"The amber line on each bar marks “{name}”."


class CaseBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._names = workspace, list[str]()
        self.cases = configure(QComboBox(), accessibleName="Case", placeholderText="Choose a saved case…")
        self.cases.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.remove = tool_button("trash-can-outline", "Remove this case", self._remove)
        self.pin = configure(tool_button("pin-outline", "Mark this case on the bars", self._pin), checkable=True)
        self.legend = ElidedLabel("muted")
        choice = row(self.cases, self.pin, self.remove, spacing=0)
        choice.setStretch(0, 1)
        layout = column(choice, self.legend)
        layout.setContentsMargins(10, 0, 4, 4)
        self.setLayout(layout)
        self.cases.activated.connect(self._apply)

    def show_cases(self, document: Document) -> None:
        """The one whose findings are the present ones shows as chosen."""
        project, current = document.project, self.cases.currentIndex()
        if list(project.cases) != self._names:
            self._names, current = list(project.cases), -1
            self.cases.clear()
            self.cases.addItems(self._names)
        same = [at for at, name in enumerate(self._names) if is_applied(project, name)]
        self.cases.setCurrentIndex(current if current in same else next(iter(same), -1))
        self.remove.setEnabled(bool(same))
        pinned = project.looks.pinned_case
        self.pin.setEnabled(bool(same or pinned))
        self.pin.setChecked(bool(pinned) and (self.cases.currentText() or pinned) == pinned)
        self.pin.setToolTip("Take the mark off the bars" if self.pin.isChecked() else self.pin.accessibleName())
        self.legend.setText(f"Amber line: {pinned}")
        self.legend.setToolTip(tooltip(pin_legend(pinned)))
        self.legend.setVisible(bool(pinned))
        self.setVisible(bool(self._names))

    def _pin(self) -> None:
        if (document := self._workspace.current) is not None:
            toggle_pin(document, self.cases.currentText() or document.project.looks.pinned_case)

    def _apply(self, position: int) -> None:
        if (document := self._workspace.current) is not None:
            document.edit_project("Apply case", lambda model: edits.apply_case(model, self._names[position]))

    def _remove(self) -> None:
        if (document := self._workspace.current) is not None:
            document.edit_project("Remove case", lambda m: edits.remove_case(m, self._names[self.cases.currentIndex()]))
