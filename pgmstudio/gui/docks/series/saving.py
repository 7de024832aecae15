"""Exporting a table that a worker computes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from pgmstudio.formats.column_files import EXTENSIONS
from pgmstudio.gui.dialogs.prompts import ask_for_path
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.workers import Job
from pgmstudio.gui.writing import report_export
from pgmstudio.model.errors import PGMError


def save_table(panel: Panel, noun: str, job: Callable[..., None], *arguments: Any) -> None:
    """`job` takes the question, the path and the memory budget first."""
    document, workspace = panel.document, panel.workspace

    def done(path: Path, result: PGMError | None) -> None:
        workspace.failed.emit(str(result)) if result else report_export(workspace, path)

    name = f"{Path(document.name).stem} {noun}"
    if path := ask_for_path(panel, f"Export the {noun}", workspace.folder(), name, "Tables", list(EXTENSIONS)):
        question = document.proposed.question, path, workspace.settings.memory
        workspace.long_jobs.submit(Job("Exporting", job, (*question, *arguments), partial(done, path)))
