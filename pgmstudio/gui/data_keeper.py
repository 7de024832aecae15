"""Keeps each project's table in step with its file, and remembers which table went with a saved project."""

import contextlib
from pathlib import Path

import msgspec
from PySide6.QtCore import QObject, QTimer

from pgmstudio.gui.attached import Attached
from pgmstudio.gui.document import Document
from pgmstudio.gui.workspace import Workspace

POLL_MS = 700
REMEMBERED = 50


class DataKeeper(QObject):
    """It polls, since Qt's watcher loses a file that is saved by being replaced, as spreadsheets do."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._seen: Attached | None = None
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self.look_at_file)
        workspace.added.connect(self._recall)
        for signal in (workspace.switched, workspace.data_changed, workspace.status_changed):
            signal.connect(self._follow)

    def look_at_file(self) -> None:
        """A file that is still being written is left until it has looked the same twice."""
        if (document := self._workspace.current) is not None and document.data is not None:
            earlier, self._seen = self._seen, document.data.restamped()
            if self._seen == earlier:
                document.set_data(self._seen)

    def _follow(self) -> None:
        document = self._workspace.current
        self._timer.start() if document is not None and document.data is not None else self._timer.stop()
        if document is not None and document.path is not None:
            known = self._known()
            if known.pop(str(document.path), None) != document.data:
                known |= {str(document.path): document.data} if document.data else {}
                with contextlib.suppress(UnicodeError):  # a path that is not valid Unicode is not remembered
                    text = msgspec.json.encode(dict(list(known.items())[-REMEMBERED:]), enc_hook=str)
                    self._workspace.settings.set("data", text.decode())

    def _recall(self, document: Document) -> None:
        if document.data is None and (data := self._known().get(str(document.path))) is not None:
            document.set_data(data.restamped())

    def _known(self) -> dict[str, Attached]:
        text = self._workspace.settings.text("data", "{}")
        try:
            return msgspec.json.decode(text, type=dict[str, Attached], dec_hook=lambda _, path: Path(path))
        except msgspec.DecodeError:
            return {}
