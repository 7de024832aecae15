"""The part of a document that holds what is asked and the latest answer, which may be to an earlier question."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, QTimer, Signal

from pgmstudio.engine.beliefs import Beliefs
from pgmstudio.engine.service import Answer
from pgmstudio.engine.tracks import Track
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.findings import Evidence
from pgmstudio.model.focus import Focus

DIM_AFTER_MS = 120
"""Bars that dimmed for every quick answer would flicker."""


class Answered(QObject):
    answer_changed = Signal()
    focus_changed = Signal()
    """Another slice or instance is looked at, or it is asked for filtered numbers."""
    model: Model

    def __init__(self) -> None:
        super().__init__()
        self.focus = Focus()
        self.filtered = False
        self.answer = Answer()
        self.answered: Model | None = None
        self.answered_for = self.focus, self.filtered
        self.earlier: tuple[Evidence, Beliefs] | None = None
        """The evidence before its last change, and the posteriors then."""
        self.pinned = Beliefs()
        """The posteriors of the pinned case."""
        self.dimmed = False
        self._dimmer = QTimer(self, singleShot=True, interval=DIM_AFTER_MS)
        self._dimmer.timeout.connect(self._dim)

    @property
    def is_answered(self) -> bool:
        is_asked = self.answered is not None and same_question(self.answered, self.model)
        return is_asked and self.answered_for == (self.focus, self.filtered)

    @property
    def question(self) -> Model:
        """Only what answers depend on, so that a change of looks asks a worker nothing new."""
        return self.model.question

    def set_filtered(self, filtered: bool) -> None:
        self.filtered = filtered
        self._dimmer.start()
        self.focus_changed.emit()

    def set_answer(self, model: Model, answer: Answer, asked: tuple[Focus, bool] | None = None) -> None:
        self.answered_for = asked or (self.focus, self.filtered)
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
        now, then = self.model.variables.get(name), self.answered and self.answered.variables.get(name)
        return beliefs[name] if name in beliefs and now and then and now.states == then.states else None

    @property
    def tracks(self) -> Mapping[str, Track]:
        """The latest. They may be stale, but are for the same states."""
        now, then = self.model.variables, self.answered.variables if self.answered else {}
        return {
            n: t for n, t in self.answer.tracks.items() if n in now and n in then and now[n].domain == then[n].domain
        }

    def _dim(self) -> None:
        self.dimmed = not self.is_answered
        self.answer_changed.emit()

    def _dim_if_slow(self) -> None:
        if not self.is_answered and not self._dimmer.isActive():
            self._dimmer.start()


def same_question(a: Model, b: Model) -> bool:
    is_as_large = (a.time.steps, a.plates, a.cells) == (b.time.steps, b.plates, b.cells)
    return a.variables is b.variables and a.evidence is b.evidence and is_as_large
