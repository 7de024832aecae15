"""Drawing an arrow from a node's rim. What is not allowed is greyed, with the reason in place."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from pgmstudio.figure.shapes import Outline, curve_between
from pgmstudio.graph.dag import Dag
from pgmstudio.gui import theme as themes
from pgmstudio.gui.canvas.diagram_painter import paint_arrow, paint_rings
from pgmstudio.gui.canvas.gestures import Gesture, Keys
from pgmstudio.gui.canvas.pens import CENTRE, NO_PEN, draw_text, font, pen, translucent
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.looks import Selection, Undirected

if TYPE_CHECKING:
    from pgmstudio.gui.canvas.view import Canvas

NEW_CHILD_DISTANCE = 30
"""Nearer to its source than this, a drag that ends on nothing was a slip."""


def connect(model: Model, source: str, target: str, heads: int) -> Model:
    if heads == 0:
        return edits.add_potential(model, (source, target))
    return (edits.add_arrow if heads == 1 else edits.add_two_headed)(model, source, target)


class DrawArrow(Gesture):
    hint = "Let go on a node for an arrow, or on empty space for a new child  ·  Escape cancels"
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, canvas: Canvas, position: QPointF, source: str, heads: int | None) -> None:
        """Unless `heads` says, it is an arrow, or between nodes of a random field a link."""
        super().__init__(canvas, position)
        self.source, self._chosen_heads = source, heads
        self.target: str | None = None
        self.refusal: PGMError | None = None
        dag = Dag.of(self.document.model.variables)
        partners = self.document.model.variables[source].confounded_with
        self._barred = partners if heads == 2 else (dag.with_ancestors([source]) | set(dag.children[source])) - {source}
        if heads == 0 or self.document.model.variables[source].is_in_field:
            self._barred = frozenset()

    @property
    def _heads(self) -> int:
        variables = self.document.model.variables
        in_field = all(variables[name].is_in_field for name in (self.source, self.target or self.source))
        return int(not in_field) if self._chosen_heads is None else self._chosen_heads

    def drag(self, position: QPointF, keys: Keys) -> None:
        target = self.diagram.nodes.at(self.point, 6 / self.canvas.camera.zoom)
        if (target := None if target == self.source else target) != self.target:
            self.target, self.refusal = target, None
            try:
                if target is not None:
                    connect(self.document.model, self.source, target, self._heads)
            except PGMError as error:
                self.refusal = error

    @property
    def _makes_child(self) -> bool:
        is_far = self.diagram.nodes[self.source].distance(self.point) > NEW_CHILD_DISTANCE
        return self.target is None and is_far and self._heads == 1

    def release(self) -> None:
        source, target = self.source, self.target
        if not self.has_moved:
            self.document.select(Selection(nodes=(source,)))
        elif self.refusal is not None:
            self.canvas.workspace.hinted.emit(str(self.refusal))
        elif target is not None:
            heads = self._heads
            if self.document.edit(
                "Add arrow" if heads else "Add link", lambda model: connect(model, source, target, heads)
            ):
                self.document.select(
                    Selection(nodes=(target,)) if heads else Selection(arrows=(Undirected(source, target),))
                )
        elif self._makes_child:
            self.canvas.editor.add_node(self.point, parent=source)

    def paint(self, painter: QPainter) -> None:
        if not self.has_moved:
            return
        theme, nodes = themes.current(), self.diagram.nodes
        cycle: tuple[str, ...] = getattr(self.refusal, "nodes", ())
        veiled = [
            nodes[name] for name in nodes.touching(self.canvas.visible()) if name in self._barred and name not in cycle
        ]
        paint_rings(painter, veiled, pen(theme.canvas, 0, NO_PEN), 2, translucent(theme.canvas, 0.7))
        color = theme.danger if self.refusal else theme.accent
        for arrow in pairwise(cycle):
            paint_arrow(painter, self.diagram.arrows[arrow], color, 3)
        end = Outline(*self.point, 1, 1) if self.target is None else nodes[self.target]
        paint_rings(painter, [nodes[name] for name in cycle or filter(None, [self.target])], pen(color, 2), 3)
        style = Qt.PenStyle.DashLine if self.refusal else Qt.PenStyle.SolidLine
        paint_arrow(painter, curve_between(nodes[self.source], end, 0.25 if cycle else 0), color, 2, style, self._heads)
        if self.refusal or self._makes_child:
            self._paint_remark(painter, str(self.refusal or "New child"), color)

    def _paint_remark(self, painter: QPainter, text: str, color: QColor) -> None:
        canvas, at = self.canvas, self.canvas.camera.to_screen(self.point)
        width = min(font(12, True)[1].horizontalAdvance(text) + 20, canvas.width() - 16)
        area = QRectF(
            max(8, min(at.x() + 14, canvas.width() - width - 8)), min(at.y() + 16, canvas.height() - 32), width, 24
        )
        painter.resetTransform()
        painter.setPen(NO_PEN)
        painter.setBrush(color)
        painter.drawRoundedRect(area, 6, 6)
        draw_text(painter, area, text, 12, themes.current().on_accent, CENTRE, bold=True)
