"""A dock's standing question to a worker: only the newest one is answered."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer

from pgmstudio.gui.answered import DIM_AFTER_MS
from pgmstudio.gui.workers import Job, Worker
from pgmstudio.model.errors import PGMError

PATIENCE_MS = 1000


class Working(PGMError):
    """Stands in for an answer that takes a while."""


class Inquiry(QObject):
    def __init__(
        self,
        parent: QObject,
        worker: Worker,
        receive: Callable[[Any], None],
        title: str = "Analysing",
        *,
        is_patient: bool = False,
    ) -> None:
        """`receive` gets the result, or a PGMError. Unless it is patient, it kills a slow job that is out of date."""
        super().__init__(parent)
        self._worker, self._receive, self._title, self._is_patient = worker, receive, title, is_patient
        self._key: object = None
        self._wanted: Job | None = None
        self._sent: Job | None = None
        self._slow = QTimer(self, singleShot=True, interval=DIM_AFTER_MS)
        self._slow.timeout.connect(lambda: self._receive(Working("Working…")))
        self._impatience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._impatience.timeout.connect(self._give_up)

    @property
    def is_pending(self) -> bool:
        return self._wanted is not None

    def ask(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Asking the same again costs nothing."""
        if (function, arguments) != self._key:
            self._key, self._wanted = (function, arguments), Job(self._title, function, arguments, self._done)
            if not self._slow.isActive():
                self._slow.start()
            self._send()

    def settle(self, result: Any) -> None:
        """Give an answer that needed no worker, and drop the question that is out."""
        self._key = self._wanted = None
        self._slow.stop()
        self._send()
        self._receive(result)

    def close(self) -> None:
        """Before its parent is deleted, so that no answer comes afterwards."""
        self._wanted = None
        self._slow.stop()
        if self._sent is not None:
            self._worker.withdraw(self._sent)

    def _send(self) -> None:
        if self._sent is None and self._wanted is not None:
            self._sent = self._wanted
            self._worker.submit(self._sent)
        elif self._sent is not None and not self._is_patient and not self._impatience.isActive():
            self._impatience.start()

    def _give_up(self) -> None:
        if self._worker.jobs and self._worker.jobs[0] is self._sent:
            self._worker.cancel()

    def _done(self, result: Any) -> None:
        is_current, self._sent = self._sent is self._wanted, None
        self._impatience.stop()
        if is_current:
            self._wanted = None
            self._slow.stop()
            self._receive(result)
        else:
            self._send()
