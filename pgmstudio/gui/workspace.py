"""The open documents. Docks and commands follow the current one through these signals."""

from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from pgmstudio.formats.files import stem
from pgmstudio.gui.attached import Attached
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis
from pgmstudio.gui.settings import Settings
from pgmstudio.gui.workers import Worker
from pgmstudio.model.core import Model
from pgmstudio.model.looks import Selection

_FORWARDED = (
    "changed",
    "content_changed",
    "selection_changed",
    "answer_changed",
    "focus_changed",
    "status_changed",
    "data_changed",
)


class Workspace(QObject):
    added = Signal(object)
    removed = Signal(object)
    switched = Signal()

    changed = Signal()
    content_changed = Signal()
    selection_changed = Signal()
    answer_changed = Signal()
    focus_changed = Signal()
    status_changed = Signal()
    data_changed = Signal()

    settling = Signal()
    """A command is about to run: editors hand in what was typed, and drags end."""
    failed = Signal(str)
    noticed = Signal(str)
    """Something that the user should read, though nothing went wrong."""
    explained = Signal(str)
    """A notice about the step just taken, which the next change to the nodes outdates."""
    hinted = Signal(str)
    """A passing remark for the status bar."""
    reveal_requested = Signal(object)
    row_requested = Signal(int, object)
    """Show this row of the selected node's table: that of an initial slice, or for None the usual one."""
    insert_requested = Signal(object, str)
    """Add this clipping to the diagram, as a step with this title."""
    rule_requested = Signal(str)
    """The next drag on the canvas requires or forbids an arrow."""
    pointed = Signal(object)
    """The name of the node under the pointer, or None."""
    emphasis_changed = Signal()
    fit_requested = Signal()
    learning_requested = Signal()
    columns_dropped = Signal(object, object)
    """Make nodes of these columns at this point."""
    attached = Signal()
    """The user has just opened a table."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.settings = Settings()
        self.documents: list[Document] = []
        self.current: Document | None = None
        self.long_jobs = Worker(self)
        self.analyses = Worker(self)
        self.tables = Worker(self)
        """It keeps the attached table for the Data dock, and so is not killed for a newer question."""
        self._export_folders: WeakKeyDictionary[Document, Path] = WeakKeyDictionary()
        self._emphases: dict[object, Emphasis] = {}

    @property
    def emphasis(self) -> Emphasis:
        """That of the dock which spoke last."""
        return next(reversed(self._emphases.values()), Emphasis())

    def emphasise(self, owner: object, emphasis: Emphasis | None) -> None:
        if self._emphases.pop(owner, None) is not None or emphasis is not None:
            self._emphases.update({} if emphasis is None else {owner: emphasis})
            self.emphasis_changed.emit()

    def add(self, document: Document) -> None:
        self.documents.append(document)
        document.refused.connect(self.failed)
        document.noticed.connect(self.explained)
        self.added.emit(document)
        self.switch_to(document)

    def remove(self, document: Document) -> None:
        position = self.documents.index(document)
        others = self.documents[:position][::-1] + self.documents[position + 1 :]
        if document is self.current:
            self.switch_to(others[0] if others else None)
        self.documents.remove(document)
        self.removed.emit(document)

    def switch_to(self, document: Document | None) -> None:
        if document is self.current:
            return
        self.settling.emit()
        for name in _FORWARDED:
            if self.current is not None:
                getattr(self.current, name).disconnect(getattr(self, name))
            if document is not None:
                getattr(document, name).connect(getattr(self, name))
        self.current = document
        self.switched.emit()

    def attach(self, path: Path) -> None:
        """Give a table to the current project, or to a new one."""
        document = self.current or Document(Model(), stem(path))
        if document.data is None or document.data.path != path.resolve():
            document.set_data(Attached(path.resolve()).restamped())
        if self.current is None:
            self.add(document)
        self.attached.emit()

    def reveal(self, selection: Selection) -> None:
        """Select something and bring it into view."""
        if self.current is not None:
            self.current.uncover(selection)
            self.current.select(selection)
            self.reveal_requested.emit(selection)

    def note_export(self, path: Path) -> None:
        if self.current is not None:
            self._export_folders[self.current] = path.parent

    def folder(self) -> Path:
        """Where a file dialog starts: where the project last exported to, or else beside its files."""
        document = self.current
        if document is not None and document in self._export_folders:
            return self._export_folders[document]
        own = [document.path, document.imported_from, document.data.path if document.data else None] if document else []
        return next((path.parent for path in (*own, *self.settings.recent) if path), Path.home())
