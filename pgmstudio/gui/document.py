"""An open project: its model and history, the selection, and the latest answer. All edits go through here."""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from itertools import count
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from pgmstudio.engine.service import Answer, Beliefs
from pgmstudio.gui.history import History
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError, listed
from pgmstudio.model.findings import Evidence
from pgmstudio.model.looks import Selection
from pgmstudio.model.variables import carried_names

_SERIAL = count()
DIM_AFTER_MS = 120
"""Bars that dimmed for every quick answer would flicker."""


class Document(QObject):
    changed = Signal()
    """The model is another one."""
    content_changed = Signal()
    """More than its looks changed."""
    selection_changed = Signal()
    answer_changed = Signal()
    status_changed = Signal()
    """The name, the undo steps or the unsaved mark may have changed."""
    refused = Signal(str)
    noticed = Signal(str)

    def __init__(self, model: Model, name: str, path: Path | None = None, fingerprint: str | None = None) -> None:
        super().__init__()
        self.key = f"{next(_SERIAL):06}"
        """Unique in this run, and in the order of opening."""
        self.model = model
        """What is shown: the last step's model, or a preview during a gesture."""
        self.history = History(model)
        self.name, self.path, self.fingerprint = name, path, fingerprint
        self.imported_from: Path | None = None
        self.saved: Model | None = model
        self.selection = Selection()
        self.answer = Answer()
        self.answered: Model | None = None
        self.earlier: tuple[Evidence, Beliefs] | None = None
        """The evidence before its last change, and the posteriors then."""
        self.dimmed = False
        self._dimmer = QTimer(self, singleShot=True, interval=DIM_AFTER_MS)
        self._dimmer.timeout.connect(self._dim)

    @property
    def committed(self) -> Model:
        return self.history.model

    @property
    def is_modified(self) -> bool:
        return self.committed is not self.saved

    @property
    def is_answered(self) -> bool:
        return self.answered is not None and _same_question(self.answered, self.model)

    @property
    def question(self) -> Model:
        """Only what answers depend on, so that a change of looks asks a worker nothing new."""
        return Model(self.model.variables, self.model.evidence)

    @property
    def node(self) -> str | None:
        """The selected node, if there is exactly one."""
        return self.selection.nodes[0] if len(self.selection.nodes) == 1 else None

    def edit(self, title: str, change: Callable[[Model], Model], gesture: object = None) -> bool:
        """Make one undo step. If the change is refused, say why and leave everything as it was."""
        tied = [name for members in self.committed.variables.ties.values() for name in members]
        try:
            self.history.push(title, change(self.committed), gesture)
        except PGMError as error:
            self.preview(None)
            self.refused.emit(str(error))
            return False
        self._show_committed()
        now = self.committed.variables
        if title != "Untie" and (loose := [name for name in tied if name in now and now[name].tie is None]):
            self.noticed.emit(f"This change unties {listed(loose)} from the shared distribution.")
        return True

    def preview(self, model: Model | None) -> None:
        """Show a model that is no step yet; None goes back to the last step."""
        old, self.model = self.model, model or self.committed
        if old is self.model:
            return
        selection = self.selection
        nodes = tuple(carried_names(selection.nodes, old.variables, self.model.variables))
        self.selection = self._existing(replace(selection, nodes=nodes))
        if not self.is_answered and not self._dimmer.isActive():
            self._dimmer.start()
        self.changed.emit()
        if any(
            getattr(old, part.name) is not getattr(self.model, part.name)
            for part in fields(Model)
            if part.name != "looks"
        ):
            self.content_changed.emit()
        if selection != self.selection:
            self.selection_changed.emit()

    def undo(self) -> None:
        self.history.undo()
        self._show_committed()

    def redo(self) -> None:
        self.history.redo()
        self._show_committed()

    def select(self, selection: Selection) -> None:
        if (selection := self._existing(selection)) != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def mark_saved(self, path: Path, fingerprint: str | None) -> None:
        self.name, self.path, self.fingerprint, self.saved = path.name, path, fingerprint, self.committed
        self.status_changed.emit()

    def set_answer(self, model: Model, answer: Answer) -> None:
        if self.answered is None or self.answered.variables is not model.variables:
            self.earlier = None
        elif self.answered.evidence != model.evidence:
            self.earlier = self.answered.evidence, self.answer.posteriors
        self.answered, self.answer = model, answer
        if self.is_answered:
            self._dimmer.stop()
            self.dimmed = False
        self.answer_changed.emit()

    def belief(self, name: str, beliefs: Mapping[str, Floats] | None = None) -> Floats | None:
        """The latest posterior, or another of the answer's marginals. It may be stale, but is for the same states."""
        beliefs = self.answer.posteriors if beliefs is None else beliefs
        if self.answered is None or name not in beliefs or name not in self.model.variables:
            return None
        return beliefs[name] if self.answered.variables[name].states == self.model.variables[name].states else None

    @property
    def priors(self) -> Mapping[str, Floats]:
        """For edits that average over a node: the priors, or the means, that are known to be current."""
        if self.answered is None or self.answered.variables is not self.committed.variables:
            return {}
        priors = self.answer.priors
        return {**priors, **{name: np.array(summary.mean) for name, summary in priors.summaries.items()}}

    def _show_committed(self) -> None:
        self.preview(None)
        self.status_changed.emit()

    def _dim(self) -> None:
        self.dimmed = not self.is_answered
        self.answer_changed.emit()

    def _existing(self, selection: Selection) -> Selection:
        variables, notes = self.model.variables, self.model.looks.notes
        return Selection(
            tuple(name for name in selection.nodes if name in variables),
            tuple(filter(variables.has_arrow, selection.arrows)),
            tuple(note for note in selection.notes if note in notes),
        )


def _same_question(a: Model, b: Model) -> bool:
    return a.variables is b.variables and a.evidence is b.evidence
