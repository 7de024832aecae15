"""Drawing an arrow that a search must, or must not, find."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from pgmstudio.figure.shapes import Outline, curve_between
from pgmstudio.gui.canvas.arrow_gesture import paint_remark
from pgmstudio.gui.canvas.diagram_painter import paint_arrow
from pgmstudio.gui.canvas.gestures import Gesture, Keys
from pgmstudio.gui.emphasis import RULE_TONES, Tone
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.learning import Rule

if TYPE_CHECKING:
    from pgmstudio.gui.canvas.view import Canvas

RULE_HINT = "Drag from one node to another  ·  Draw a rule again to remove it  ·  Escape cancels"


class DrawRule(Gesture):
    hint = RULE_HINT
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, canvas: Canvas, position: QPointF, source: str, rule: Rule) -> None:
        super().__init__(canvas, position)
        self._source, self._rule = source, rule
        self._target: str | None = None
        self._refusal = ""

    def _change(self, model: Model) -> Model:
        pair = self._source, self._target or ""
        is_there = pair in getattr(model.learning, self._rule)
        return edits.constrain_arrow(model, *pair, None if is_there else self._rule)

    def drag(self, position: QPointF, keys: Keys) -> None:
        target = self.diagram.nodes.at(self.point, 6 / self.canvas.camera.zoom)
        self._target, self._refusal = None if target == self._source else target, ""
        try:
            if self._target is not None:
                self._change(self.document.committed)
        except PGMError as error:
            self._refusal = str(error)

    def release(self) -> None:
        if self._refusal:
            self.canvas.workspace.hinted.emit(self._refusal)
        elif self._target is not None:
            self.document.edit("Change rule", self._change)

    def paint(self, painter: QPainter) -> None:
        if self.has_moved:
            nodes, tone = self.diagram.nodes, Tone.BLOCKED if self._refusal else RULE_TONES[self._rule]
            end = Outline(*self.point, 1, 1) if self._target is None else nodes[self._target]
            paint_arrow(painter, curve_between(nodes[self._source], end, 0), tone.color, 2, tone.line)
            paint_remark(painter, self, self._refusal or self._rule.title(), tone.color)
