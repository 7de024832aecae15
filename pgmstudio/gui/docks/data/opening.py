"""Asking for a table, and attaching it to the current project."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from pgmstudio.formats.data import TABLE_FILTER
from pgmstudio.gui.workspace import Workspace


def choose_data(workspace: Workspace, parent: QWidget) -> None:
    data = workspace.current.data if workspace.current else None
    folder = data.path.parent if data else workspace.folder()
    if path := QFileDialog.getOpenFileName(parent, "Open data", str(folder), TABLE_FILTER)[0]:
        workspace.attach(Path(path))
