"""A file written by a worker, with progress and Cancel in the status bar."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pgmstudio.formats.disk import remove_unfinished
from pgmstudio.gui.workers import Cancelled, Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError


def report_failure(workspace: Workspace, error: PGMError) -> None:
    (workspace.hinted if isinstance(error, Cancelled) else workspace.failed).emit(str(error))


def report_export(workspace: Workspace, path: Path, losses: Sequence[str] = ()) -> None:
    """A project is saved; every other file is exported."""
    workspace.note_export(path)
    if losses:
        workspace.noticed.emit("\n".join([f"Exported {path.name}.", *losses]))
    else:
        workspace.hinted.emit(f"Exported {path}")


def write_in_worker(
    workspace: Workspace, path: Path, write: Callable[..., list[str] | None], *arguments: object
) -> None:
    """`write` may return sentences on what the file lacks."""

    def done(result: list[str] | PGMError | None) -> None:
        if isinstance(result, PGMError):
            remove_unfinished(path)
            report_failure(workspace, result)
        else:
            report_export(workspace, path, result or ())

    workspace.long_jobs.submit(Job(f"Writing {path.name}", write, arguments, done))
