"""Autosave, and bringing unsaved work back after the program was killed."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from pgmstudio.formats import disk
from pgmstudio.gui.document import Document
from pgmstudio.gui.settings import home
from pgmstudio.gui.spare_copy import Origin, SpareCopy, Work
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError, listed

INTERVAL_MS = 2000


def _work(document: Document) -> Work:
    trial = document.proposal and document.proposal[:2]
    origin = Origin(document.name, document.path, document.fingerprint, document.imported_from, document.data, trial)
    return Work(origin, document.project, document.proposed, document.draft)


def _is_at_risk(document: Document) -> bool:
    return document.is_modified or document.draft is not None


class Recovery(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._folder = home() / "recovery"
        self._writer = ThreadPoolExecutor(1)
        self._copies: dict[str, SpareCopy] = {}
        self._written: dict[str, tuple[Work, Future[None]]] = {}
        self._has_complained = False
        self._timer = QTimer(self, interval=INTERVAL_MS)
        self._timer.timeout.connect(self.autosave)
        self._timer.start()
        workspace.status_changed.connect(self._drop_needless)
        workspace.removed.connect(self._drop_needless)

    def _drop_needless(self) -> None:
        """At once, or a kill would bring back something older than what was saved."""
        for key in self._copies.keys() - {each.key for each in self._workspace.documents if _is_at_risk(each)}:
            self._written.pop(key, None)
            self._writer.submit(self._copies.pop(key).remove)

    def autosave(self) -> None:
        self._drop_needless()
        if not all(writing.done() for _, writing in self._written.values()):
            return
        errors = self._errors()
        if errors and not self._has_complained:
            cause = "Memory ran out." if isinstance(errors[0], MemoryError) else errors[0]
            self._workspace.failed.emit(f"Autosave is not working, so save often. {cause}")
        self._has_complained = bool(errors)
        for document in self._workspace.documents:
            work, last = _work(document), self._written.get(document.key)
            if _is_at_risk(document) and (last is None or last[1].exception() or not work.is_same(last[0])):
                copy = self._copies.setdefault(document.key, SpareCopy.within(self._folder))
                self._written[document.key] = work, self._writer.submit(copy.write, work)

    def _errors(self) -> list[BaseException]:
        """It waits for the writes under way."""
        return [error for _, writing in self._written.values() if (error := writing.exception())]

    def flush(self) -> bool:
        """Autosave now and wait for it. Returns whether all work is safe."""
        self._errors()
        self.autosave()
        self._writer.submit(bool).result()  # removals too
        return not self._errors()

    def restore(self) -> None:
        """Reopen what earlier runs left unsaved."""
        names: list[str] = []
        remarks: list[str] = []
        for copy in map(SpareCopy, sorted(self._folder.glob("*/"))):
            if any(copy.folder == own.folder for own in self._copies.values()) or not copy.claim():
                continue
            if not copy.path.exists():
                copy.remove()
                continue
            try:
                document = _reopened(copy.read(), remarks)
            except (PGMError, OSError, ValueError) as error:
                remarks.append(f"The unsaved work in {copy.set_aside()} cannot be read: {error}")
                continue
            self._workspace.add(document)
            self._copies[document.key] = copy
            names.append(document.name)
        if names:
            remarks.insert(0, f"Recovered the unsaved work on {listed(names)}. Save it to keep it.")
        if remarks:
            self._workspace.noticed.emit("\n".join(remarks))

    def close(self) -> None:
        """At a clean exit, when the user has saved or discarded everything."""
        self._timer.stop()
        self._writer.shutdown()
        while self._copies:
            self._copies.popitem()[1].remove()


def _reopened(work: Work, remarks: list[str]) -> Document:
    origin = work.origin
    if origin.path is None or disk.fingerprint(origin.path) == origin.fingerprint:
        document = Document(work.project, origin.name, origin.path, origin.fingerprint)
    else:
        document = Document(work.project, f"{Path(origin.name).stem} (recovered)")
        remarks.append(f"{origin.name} has changed since, so the work is in a separate project.")
    document.saved, document.imported_from = None, origin.imported_from
    document.data = origin.table and origin.table.restamped()
    if origin.trial is not None:
        document.propose(*origin.trial, work.proposed)
    return document
