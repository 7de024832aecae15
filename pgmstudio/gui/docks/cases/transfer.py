"""Cases and their comparison to and from files, read and written by a worker."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pgmstudio.formats.case_files import ReadCases, read_cases
from pgmstudio.formats.data import TABLE_FILTER
from pgmstudio.gui.dialogs.prompts import ask_for_file, ask_for_path
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.workers import Job
from pgmstudio.gui.writing import report_failure, write_in_worker
from pgmstudio.model.edits.cases import add_cases
from pgmstudio.model.errors import PGMError, counted


def ask_and_import(panel: Panel) -> None:
    workspace, document = panel.workspace, panel.document
    path = ask_for_file(panel, "Import cases", workspace.folder(), TABLE_FILTER)
    if path is None:
        return
    model, undos = document.proposed, document.history.undos

    def done(result: ReadCases | PGMError) -> None:
        if isinstance(result, PGMError):
            report_failure(workspace, result)
        elif document in workspace.documents:
            now = document.proposed
            is_changed = (now.variables, now.plates, now.cells) != (model.variables, model.plates, model.cells)
            if is_changed or document.is_undone_since(undos):
                workspace.failed.emit(f"The model changed while {path.name} was read. Import it again.")
                return
            document.edit_project("Import cases", lambda model: add_cases(model, result.cases))
            added = document.project.cases.keys() - now.cases.keys()
            renamed, known = len(added - result.cases.keys()), len(result.cases) - len(added)
            notes = [f"{renamed:,} got a number, since the name was taken."] * bool(renamed)
            notes += [f"The project already had {known:,}."] * bool(known) + result.notes
            message = " ".join([f"Imported {counted(len(added), 'case')}.", *notes])
            (workspace.noticed if notes else workspace.hinted).emit(message)

    workspace.long_jobs.submit(Job(f"Reading {path.name}", read_cases, (model, path), done))


def ask_and_export(panel: Panel, what: str, write: Callable[[Any, Path], None], subject: object) -> None:
    name = f"{Path(panel.document.name).stem} {what}"
    if path := ask_for_path(
        panel, f"Export the {what}", panel.workspace.folder(), name, "Tables", [".csv", ".xlsx", ".tsv"]
    ):
        write_in_worker(panel.workspace, path, write, subject, path)
