"""A page that runs a long job when asked, and keeps each project's latest result."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtWidgets import QPushButton

from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel
from pgmstudio.gui.workers import Cancelled, Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.gui.writing import report_failure
from pgmstudio.model.errors import PGMError

R = TypeVar("R")
OUTDATED = "The model or the data has changed since this was computed."


class _Kept(NamedTuple):
    result: Any
    basis: tuple[object, ...]


class Task(Panel, Generic[R]):
    follows = ("content_changed", "data_changed")

    def __init__(self, workspace: Workspace, verb: str) -> None:
        super().__init__(workspace)
        self._verb = verb
        self._job: Job | None = None
        self._kept: dict[str, _Kept] = {}
        self.button, self.remark = QPushButton(verb), ElidedLabel("muted")
        self.button.setProperty("primary", True)
        self.button.setMinimumWidth(76)
        self.button.clicked.connect(self._press)
        workspace.removed.connect(lambda document: self._kept.pop(document.key, None))

    def start(self, document: Document) -> None:
        """Submit the job, or raise a PGMError that says what is missing."""

    def finish(self, document: Document, result: R) -> None:
        """Do with a new result what is more than showing it."""

    def show_result(self, document: Document, result: R | None) -> None:
        raise NotImplementedError

    def basis(self, document: Document) -> tuple[object, ...]:
        """What a result is true of."""
        return document.proposed.variables, document.proposed.learning, document.data

    @property
    def is_running(self) -> bool:
        return self._job is not None

    @property
    def result(self) -> R | None:
        kept = self._kept.get(self.document.key)
        return None if kept is None else kept.result

    def submit(
        self,
        title: str,
        function: Callable[..., R],
        *arguments: Any,
        watch: Callable[[Any], None] | None = None,
        cancelled: Callable[[], None] | None = None,
    ) -> None:
        document, basis = self.document, self.basis(self.document)

        def done(result: R | PGMError) -> None:
            self._job = None
            self.button.setText(self._verb)
            if isinstance(result, Cancelled) and cancelled is not None:
                cancelled()
            if isinstance(result, PGMError):
                report_failure(self.workspace, result)
            elif document in self.workspace.documents:
                was_current = self._is_current(basis, document)
                self.finish(document, result)
                self._kept[document.key] = _Kept(result, self.basis(document) if was_current else basis)
            self.catch_up()

        self._job = Job(title, function, arguments, done, watch)
        self.button.setText("Cancel")
        self.workspace.long_jobs.submit(self._job)
        self.catch_up()

    def refresh(self, document: Document) -> None:
        kept = self._kept.get(document.key)
        self.say("")
        self.show_result(document, self.result)
        if kept is not None and not self.is_running and not self._is_current(kept.basis, document):
            self.say(OUTDATED, "warning")

    def say(self, text: str, role: str = "muted") -> None:
        self.remark.say(text, role)

    def _is_current(self, basis: tuple[object, ...], document: Document) -> bool:
        return all(a is b or a == b for a, b in zip(basis, self.basis(document), strict=True))

    def _press(self) -> None:
        self.workspace.settling.emit()
        if self._job is not None:
            self.workspace.long_jobs.withdraw(self._job)
            return
        try:
            self.start(self.document)
        except PGMError as error:
            self.workspace.failed.emit(str(error))
