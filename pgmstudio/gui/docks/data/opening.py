"""Asking for a table, and attaching it to the current project."""

from pathlib import Path

from PySide6.QtWidgets import QToolButton, QWidget

from pgmstudio.formats.data import TABLE_FILTER
from pgmstudio.gui.dialogs.prompts import ask_for_file
from pgmstudio.gui.widgets import menu_text, tooltip
from pgmstudio.gui.workspace import Workspace


def ask_for_table(workspace: Workspace, parent: QWidget, title: str) -> Path | None:
    data = workspace.current.data if workspace.current else None
    folder = data.path.parent if data else workspace.folder()
    return ask_for_file(parent, title, folder, TABLE_FILTER)


def name_table(button: QToolButton, path: Path | None, longest: int = 40) -> None:
    """On a button that opens another."""
    name = path.name if path else "Choose a table…"
    button.setText(menu_text(name if len(name) < longest else name[: longest - 4] + "…"))
    button.setToolTip(tooltip(f"{path}\nClick to open another table." if path else "Open a table"))


def choose_data(workspace: Workspace, parent: QWidget) -> None:
    if path := ask_for_table(workspace, parent, "Open data"):
        workspace.attach(path)
