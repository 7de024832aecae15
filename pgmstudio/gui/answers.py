"""Keeps the current document answered: one question at a time, and always the newest."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from pgmstudio.engine import service
from pgmstudio.engine.service import Answer, Update
from pgmstudio.gui.document import Document
from pgmstudio.gui.workers import Cancelled, Job, Worker
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.variables import Variables

PATIENCE_MS = 1500
"""How long a superseded question may run on. Stopping it loses the worker's plans."""


class Answers(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.worker = Worker(self)
        self._sent: tuple[int, Variables] | None = None
        self._impatience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._impatience.timeout.connect(self.worker.cancel)
        workspace.content_changed.connect(self._ask)
        workspace.switched.connect(self._ask)

    def recompute(self) -> None:
        for document in self._workspace.documents:
            document.set_answer(Model(), Answer())
        self._ask()

    def _ask(self) -> None:
        document = self._workspace.current
        if document is None or document.is_answered:
            return
        if self.worker.jobs:
            if not self._impatience.isActive():
                self._impatience.start()
            return
        model, generation = document.model, self.worker.generation
        held = self._sent[1] if self._sent and self._sent[0] == generation else None
        self._sent = generation, model.variables
        arguments = Update.between(held, model.variables), model.evidence, self._workspace.settings.memory
        self.worker.submit(Job("Computing", service.answer, arguments, partial(self._receive, document, model)))

    def _receive(self, document: Document, model: Model, result: Answer | PGMError) -> None:
        self._impatience.stop()
        if isinstance(result, Cancelled):
            result = Cancelled("The computation was cancelled. Model > Recompute starts it again.")
        current = model.variables is document.model.variables and model.evidence is document.model.evidence
        if current:
            document.set_answer(model, result if isinstance(result, Answer) else Answer(error=result))
        self._ask()
