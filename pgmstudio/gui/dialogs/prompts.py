"""Short questions."""

import re
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QInputDialog, QLineEdit, QWidget

from pgmstudio.formats.disk import write_atomically
from pgmstudio.formats.spreadsheet import Rows, to_csv_file
from pgmstudio.gui import theme
from pgmstudio.gui.widgets import column, configure, label, scale_font
from pgmstudio.gui.workspace import Workspace
from pgmstudio.gui.writing import report_export
from pgmstudio.model.errors import PGMError

Choice = Literal["accept", "destroy", "cancel"]


def ask(parent: QWidget, question: str, detail: str, accept: str = "", destroy: str = "") -> Choice:
    """Offer a safe way on, a way that loses something, and Cancel."""
    dialog, buttons, heading = QDialog(parent), QDialogButtonBox(), label(question, wrap=True)
    dialog.setWindowTitle("PGM Studio")
    dialog.setMinimumWidth(420)
    scale_font(heading, 1.1)
    cancel = buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
    buttons.rejected.connect(dialog.reject)
    buttons.accepted.connect(dialog.accept)
    if destroy:
        buttons.addButton(destroy, QDialogButtonBox.ButtonRole.DestructiveRole).clicked.connect(lambda: dialog.done(2))
    default = buttons.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole) if accept else cancel
    dialog.setLayout(column(heading, label(detail, "muted", True), buttons, margin=20, spacing=2 * theme.SPACE))
    default.setDefault(True)
    default.setFocus()
    choices: tuple[Choice, ...] = ("cancel", "accept", "destroy")
    choice = choices[dialog.exec()]
    dialog.deleteLater()
    return choice


def ask_for_file(parent: QWidget, title: str, folder: Path, filters: str = "") -> Path | None:
    """One to read."""
    chosen = QFileDialog.getOpenFileName(parent, title, str(folder), filters)[0]
    return Path(chosen) if chosen else None


def ask_for_path(parent: QWidget, title: str, folder: Path, name: str, kind: str, endings: list[str]) -> Path | None:
    """A place to write to, with one of these endings."""
    start = folder / (re.sub(r'[\\/:*?"<>|]', "_", name) + endings[0])
    patterns = " ".join(f"*{ending}" for ending in endings)
    chosen = QFileDialog.getSaveFileName(parent, title, str(start), f"{kind} ({patterns})")[0]
    if not chosen or chosen.lower().endswith(tuple(endings)):
        return Path(chosen) if chosen else None
    path = Path(chosen + endings[0])  # the file dialog has not asked about this name
    if path.exists() and ask(parent, f"{path.name} already exists.", "Replace it?", destroy="Replace") != "destroy":
        return None
    return path


def ask_for_text(parent: QWidget, title: str, prompt: str, text: str = "") -> str | None:
    dialog = QInputDialog(parent, Qt.WindowType.Dialog)
    dialog.setWindowTitle(title)
    dialog.setLabelText(prompt)
    dialog.setTextValue(text)
    dialog.setContentsMargins(6, 6, 6, 6)
    for field in dialog.findChildren(QLineEdit):
        configure(field, accessibleName=title, minimumWidth=340)
    answer = dialog.textValue() if dialog.exec() else None
    dialog.deleteLater()
    return answer


def save_csv(parent: QWidget, workspace: Workspace, name: str, rows: Rows) -> None:
    if path := ask_for_path(parent, "Export as CSV", workspace.folder(), name, "Comma-separated values", [".csv"]):
        try:
            write_atomically(path, to_csv_file(rows))
        except PGMError as error:
            workspace.failed.emit(str(error))
        else:
            report_export(workspace, path)
