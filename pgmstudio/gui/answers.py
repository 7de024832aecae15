"""Keeps the current document answered: one question at a time, and always the newest."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from pgmstudio.engine import service
from pgmstudio.engine.service import Answer, Update
from pgmstudio.gui.answered import same_question
from pgmstudio.gui.document import Document
from pgmstudio.gui.workers import Cancelled, Job, Worker
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.focus import Focus
from pgmstudio.model.variables import Variables

PATIENCE_MS = 1500
"""How long a superseded question may run on. Stopping it loses the worker's plans."""


class Answers(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.worker = Worker(self)
        self._sent: tuple[int, Variables] | None = None
        self._kept: tuple[int, Answer] | None = None
        """The answer that the worker can still give for another focus."""
        self._running: Callable[[Document], bool] | None = None
        """Whether the running job is still of use to a document."""
        self._impatience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._impatience.timeout.connect(self.worker.cancel)
        workspace.content_changed.connect(self._ask)
        workspace.focus_changed.connect(self._ask)
        workspace.switched.connect(self._ask)

    def recompute(self) -> None:
        for document in self._workspace.documents:
            document.set_answer(Model(), Answer())
        self._ask()

    def _ask(self) -> None:
        document = self._workspace.current
        if document is None or document.is_answered:
            return
        model, generation, asked = document.model, self.worker.generation, (document.focus, document.filtered)
        is_same = document.answered is not None and same_question(document.answered, model)
        only_focus = is_same and document.answered_for[1] == document.filtered
        if self.worker.jobs:
            if not self._impatience.isActive() and not (self._running and self._running(document)):
                self._impatience.start()
            return
        receive = partial(self._receive, document, model, asked)
        self._running = lambda now: same_question(now.model, model) and now.filtered == asked[1]
        if only_focus and not document.answer.tracks:
            document.set_answer(model, document.answer, asked)
        elif only_focus and self._kept is not None and self._kept[0] == generation and self._kept[1] is document.answer:
            self.worker.submit(Job("Computing", service.refocused, asked[:1], partial(receive, document.answer)))
        else:
            held = self._sent[1] if self._sent and self._sent[0] == generation else None
            self._sent, self._kept = (generation, model.variables), None
            question = replace(model.question, variables=Variables())
            arguments = Update.between(held, model.variables), question, self._workspace.settings.memory, *asked
            self.worker.submit(Job("Computing", service.answer, arguments, partial(receive, None)))

    def _receive(
        self,
        document: Document,
        model: Model,
        asked: tuple[Focus, bool],
        whole: Answer | None,
        result: Answer | PGMError,
    ) -> None:
        self._impatience.stop()
        if isinstance(result, Cancelled):
            result = Cancelled("The computation was cancelled. Model > Recompute starts it again.")
        if same_question(model, document.model) and asked[1] == document.filtered:
            answer = result if isinstance(result, Answer) else Answer(error=result)
            answer = answer if whole is None else replace(answer, tracks=whole.tracks, chains=whole.chains)
            self._kept = self.worker.generation, answer
            document.set_answer(model, answer, asked)
        self._ask()
