"""Keeps the posteriors of the current document's pinned case, which are marked on its bars."""

from contextlib import suppress

from PySide6.QtCore import QObject

from pgmstudio.engine import service
from pgmstudio.engine.beliefs import Beliefs
from pgmstudio.gui.document import Document
from pgmstudio.gui.inquiry import Inquiry
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.edits.cases import apply_case
from pgmstudio.model.edits.regions import with_first_instances
from pgmstudio.model.errors import PGMError
from pgmstudio.model.unrolling import unrolled
from pgmstudio.model.unrolling.excerpt import excerpted


def _question(document: Document) -> Model | None:
    project = document.source
    if project.looks.pinned_case not in project.cases:
        return None
    case = apply_case(project, project.looks.pinned_case)
    if not document.is_unrolled:
        return case.question
    copies = project.looks.copies
    with suppress(PGMError):
        return excerpted(unrolled(with_first_instances(case, copies), copies).model, case, copies).question
    return None


class Pinned(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._asked = workspace, object()
        self._inquiry = Inquiry(self, workspace.analyses, self._receive, "Computing the pinned case")
        for signal in (workspace.changed, workspace.focus_changed, workspace.switched):
            signal.connect(self._ask)

    def _ask(self) -> None:
        document = self._workspace.current
        if document is None:
            return
        question = _question(document)
        if (asked := (document.key, question, document.focus, document.filtered)) != self._asked:
            self._asked = asked
            self._inquiry.settle(Beliefs())  # a mark for other numbers would mislead
            if question is not None:
                self._inquiry.ask(service.beliefs, question, self._workspace.settings.memory, *asked[2:])

    def _receive(self, result: Beliefs | PGMError) -> None:
        document = self._workspace.current
        if document is not None and isinstance(result, Beliefs) and (result or document.pinned):
            document.pinned = result
            document.answer_changed.emit()
