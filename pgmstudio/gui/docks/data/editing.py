"""Edits that need the rows. They run in the worker, one after the other, each on the result of the one before."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from pgmstudio.gui import data_edits
from pgmstudio.gui.attached import Choice
from pgmstudio.gui.data_views import ColumnView
from pgmstudio.gui.document import Document
from pgmstudio.gui.workers import Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.gui.writing import report_failure
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError, listed
from pgmstudio.model.looks import Point, Selection


class _Edit(NamedTuple):
    document: Document
    title: str
    job: Callable[..., Model]
    """It takes the project and the attached table first."""
    arguments: tuple[Any, ...]
    then: Callable[[Model, Model], object]
    undos: int


class Editor(QObject):
    drained = Signal()
    """No edit is left, though the last may have been refused."""

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._queue: deque[_Edit] = deque()

    @property
    def is_busy(self) -> bool:
        return bool(self._queue)

    def make_nodes(self, columns: Sequence[str] | None = None, at: Point | None = None) -> None:
        """None means all that are not flagged."""

        def show(before: Model, after: Model) -> None:
            new = tuple(name for name in after.variables if name not in before.variables)
            if not new:
                self._workspace.hinted.emit("No new node was made: those columns are nodes already, or are flagged.")
            elif at is None:
                self._workspace.fit_requested.emit()
            else:
                self._workspace.reveal(Selection(new))

        self._run("Make nodes", data_edits.with_nodes, (None if columns is None else tuple(columns), at), show)

    def choose(self, title: str, choices: Sequence[tuple[ColumnView, Choice]]) -> None:
        """For nodes it is one step of the project; for other columns it is kept until they are nodes."""
        if (document := self._workspace.current) is None or document.data is None:
            return
        document.set_data(document.data.choosing({view.name: choice for view, choice in choices if not view.node}))
        if changes := {view.node: choice for view, choice in choices if view.node}:
            self._run(title, data_edits.with_choices, (changes,), self._tell_losses)

    def take_states(self, nodes: Sequence[str]) -> None:
        self._run("Take states from the data", data_edits.with_own_states, (tuple(nodes),), self._tell_losses)

    def _tell_losses(self, before: Model, after: Model) -> None:
        had = [name for name, variable in before.variables.items() if variable.distribution is not None]
        if lost := [name for name in had if after.variables[name].distribution is None]:
            self._workspace.explained.emit(
                f"The numbers of {listed(lost, 4)} were for other states. Fit the model again, or undo."
            )

    def _run(
        self, title: str, job: Callable[..., Model], arguments: tuple[Any, ...], then: Callable[[Model, Model], object]
    ) -> None:
        if self._workspace.current is not None:
            document = self._workspace.current
            self._queue.append(_Edit(document, title, job, arguments, then, document.history.undos))
            if len(self._queue) == 1:
                self._send()

    def _send(self) -> None:
        while self._queue and self._queue[0].document.data is None:
            self._queue.popleft()
        if not self._queue:
            self.drained.emit()
            return
        edit = self._queue[0]
        before = edit.document.proposed
        arguments = before, edit.document.data, *edit.arguments
        self._workspace.tables.submit(Job("Reading data", edit.job, arguments, lambda new: self._done(before, new)))

    def _done(self, before: Model, result: Model | PGMError) -> None:
        workspace, edit = self._workspace, self._queue[0]
        if isinstance(result, PGMError):
            report_failure(workspace, result)
        elif edit.document.is_undone_since(edit.undos):
            workspace.hinted.emit(f"“{edit.title}” was dropped, because a step was undone meanwhile.")
        elif edit.document.proposed is not before:  # the user has edited meanwhile, so it is done again on that
            self._send()
            return
        elif edit.document.edit_project(edit.title, lambda _: result) and edit.document is workspace.current:
            edit.then(before, result)
        self._queue.popleft()
        self._send()
