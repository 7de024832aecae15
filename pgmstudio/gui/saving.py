"""Writing a project to its file. A large one is written on a thread, and counts as saved only when that has ended."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, Signal

from pgmstudio.formats import files
from pgmstudio.formats.disk import fingerprint, remove_unfinished
from pgmstudio.gui.document import Document
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.series import Series

QUICK_NODES, QUICK_NUMBERS = 1500, 100_000


def is_quick_to_write(model: Model) -> bool:
    if len(model.variables) > QUICK_NODES:
        return False
    findings = (each for held in (model.evidence, *model.time.sequences.values()) for each in held.values())
    data = sum(len(each) for each in findings if isinstance(each, Series))
    return model.variables.table_entries() + data <= QUICK_NUMBERS


def _write(project: Model, path: Path) -> str | None:
    remove_unfinished(path)
    files.write_file(project, path)
    return fingerprint(path)


class _Save(NamedTuple):
    document: Document
    project: Model
    path: Path
    stamp: Future[str | None]


class Saver(QObject):
    """Not a worker process, which Cancel and quitting would kill."""

    _written = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._thread = workspace, ThreadPoolExecutor(1)
        self._running: _Save | None = None
        self._written.connect(self._finish_if_written, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def save(self, document: Document, path: Path, wait: bool) -> bool:
        """Returns whether the file is known to be written."""
        self.finish()
        document.apply_proposal()  # what is saved is what is seen
        stamp = self._thread.submit(_write, document.project, path)
        self._running = _Save(document, document.project, path, stamp)
        if wait or is_quick_to_write(document.project):
            return self.finish()
        self._workspace.hinted.emit(f"Saving {path}…")
        stamp.add_done_callback(lambda _: self._written.emit())
        return False

    def finish(self) -> bool:
        """Wait for the save under way, if there is one. Returns whether that succeeded."""
        if self._running is None:
            return True
        (document, project, path, stamp), self._running = self._running, None
        try:
            document.mark_saved(path.resolve(), stamp.result(), project)
        except PGMError as error:
            self._workspace.hinted.emit("")
            self._workspace.failed.emit(str(error))
            return False
        self._workspace.settings.remember(path.resolve())
        self._workspace.hinted.emit(f"Saved {path}")
        return True

    def close(self) -> None:
        self.finish()
        self._thread.shutdown()

    def _finish_if_written(self) -> None:
        if self._running is not None and self._running.stamp.done():
            self.finish()
