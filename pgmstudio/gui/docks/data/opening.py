"""Asking for a table, and attaching it to the current project."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from pgmstudio.formats.data import TABLE_FILTER
from pgmstudio.gui.workspace import Workspace


def ask_for_table(workspace: Workspace, parent: QWidget, title: str) -> Path | None:
    data = workspace.current.data if workspace.current else None
    folder = data.path.parent if data else workspace.folder()
    chosen = QFileDialog.getOpenFileName(parent, title, str(folder), TABLE_FILTER)[0]
    return Path(chosen) if chosen else None


def choose_data(workspace: Workspace, parent: QWidget) -> None:
    if path := ask_for_table(workspace, parent, "Open data"):
        workspace.attach(path)
