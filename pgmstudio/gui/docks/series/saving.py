"""Exporting a table that a worker computes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pgmstudio.formats.column_files import EXTENSIONS
from pgmstudio.gui.dialogs.prompts import ask_for_path
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.writing import write_in_worker


def save_table(panel: Panel, noun: str, job: Callable[..., None], *arguments: Any) -> None:
    """`job` takes the question, the path and the memory budget first."""
    document, workspace = panel.document, panel.workspace

    name = f"{Path(document.name).stem} {noun}"
    if path := ask_for_path(panel, f"Export the {noun}", workspace.folder(), name, "Tables", list(EXTENSIONS)):
        question = document.proposed.question, path, workspace.settings.memory
        write_in_worker(workspace, path, job, *question, *arguments)
