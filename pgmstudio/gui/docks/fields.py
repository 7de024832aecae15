"""Text fields whose every keystroke reaches the model, as one undo step until the field is left."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from pgmstudio.gui.widgets import text_of
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model


class ProjectUndo(QObject):
    """Keeps a field from taking Undo and Redo, which belong to the project."""

    def __init__(self, field: QWidget) -> None:
        super().__init__(field)
        field.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and (event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo))
        )


class LiveText(QObject):
    def __init__(
        self, workspace: Workspace, field: QLineEdit | QPlainTextEdit, title: str, change: Callable[[Model, str], Model]
    ) -> None:
        super().__init__(field)
        self._workspace, self.field, self._title, self._change = workspace, field, title, change
        self._gesture = object()
        field.setAccessibleName(title)
        field.setAcceptDrops(False)  # a dropped file is for the window to open
        field.installEventFilter(self)
        ProjectUndo(field)
        field.textChanged.connect(self._typed)

    def text(self) -> str:
        return text_of(self.field)

    def show_text(self, text: str) -> None:
        if text != self.text():
            self._gesture = object()
            self.field.blockSignals(True)
            if isinstance(self.field, QLineEdit):
                self.field.setText(text)
                self.field.setCursorPosition(0)
            else:
                self.field.setPlainText(text)
            self.field.blockSignals(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self._gesture = object()
        return False

    def _typed(self) -> None:
        if document := self._workspace.current:
            document.edit(f"Edit {self._title.lower()}", lambda model: self._change(model, self.text()), self._gesture)
