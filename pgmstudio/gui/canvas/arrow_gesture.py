"""Drawing an arrow from a node's rim. What is not allowed is greyed, with the reason in place."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from pgmstudio.figure.layout import with_detour
from pgmstudio.figure.shapes import Outline, curve_between, loop
from pgmstudio.graph.dag import Dag
from pgmstudio.gui import theme as themes
from pgmstudio.gui.canvas.diagram_painter import paint_arrow, paint_rings
from pgmstudio.gui.canvas.gestures import Gesture, Keys
from pgmstudio.gui.canvas.pens import CENTRE, NO_PEN, draw_text, font, pen, translucent
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.links import Link
from pgmstudio.model.looks import Selection, Undirected

if TYPE_CHECKING:
    from pgmstudio.gui.canvas.view import Canvas

NEW_CHILD_DISTANCE = 30
"""Nearer to its source than this, a drag that ends on nothing was a slip."""
LOOP_DISTANCE = 16


def connect(model: Model, source: str, target: str, heads: int, lag: int = 0) -> Model:
    if heads == 0:
        return edits.add_potential(model, (source, target))
    return edits.add_arrow(model, source, target, lag) if heads == 1 else edits.add_two_headed(model, source, target)


class DrawArrow(Gesture):
    hint = "Let go on a node for an arrow, or on empty space for a new child  ·  Escape cancels"
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, canvas: Canvas, position: QPointF, source: str, heads: int | None, lag: int = 0) -> None:
        """Unless `heads` says, it is an arrow, or between nodes of a random field a link. A ghost gives a `lag`."""
        super().__init__(canvas, position)
        self.source, self._chosen_heads = source, heads
        self._ghost_lag = self.lag = lag
        self._tail = self.diagram.ghosts[source, lag] if lag else self.diagram.nodes[source]
        self._has_left = False
        self.target: str | None = None
        self.refusal: PGMError | None = None
        variables = self.document.model.variables
        dag = Dag.within_slices(variables)
        partners = variables[source].confounded_with
        self._barred = partners if heads == 2 else (dag.with_ancestors([source]) | set(dag.children[source])) - {source}
        if heads == 0 or self.document.model.variables[source].is_in_field:
            self._barred = frozenset()

    @property
    def _heads(self) -> int:
        variables = self.document.model.variables
        in_field = all(variables[name].is_in_field for name in (self.source, self.target or self.source))
        return int(not in_field) if self._chosen_heads is None else self._chosen_heads

    def drag(self, position: QPointF, keys: Keys) -> None:
        target, in_time = self.diagram.nodes.at(self.point, 6 / self.canvas.camera.zoom), self._in_time
        self._has_left = self._has_left or self._tail.distance(self.point) > LOOP_DISTANCE
        is_loop = target == self.source and in_time and self._has_left
        lag = self._ghost_lag or int(in_time and (is_loop or bool(keys & Keys.ControlModifier)))
        if ((target := None if target == self.source and not is_loop else target), lag) != (self.target, self.lag):
            self.target, self.lag, self.refusal = target, lag, None
            try:
                if target is not None:
                    connect(self.document.model, self.source, target, self._heads, lag)
            except PGMError as error:
                self.refusal = error

    @property
    def _in_time(self) -> bool:
        return self.document.model.variables[self.source].in_time and self._heads == 1

    @property
    def _makes_child(self) -> bool:
        is_far = self._tail.distance(self.point) > NEW_CHILD_DISTANCE
        return self.target is None and is_far and self._heads == 1 and not self.lag and not self._is_on_box

    @property
    def _is_on_box(self) -> bool:
        return self.diagram.boxes.at(self.point, 0) is not None

    def release(self) -> None:
        source, target = self.source, self.target
        if not self.has_moved:
            self.document.select(Selection(nodes=(source,)))
        elif self.refusal is not None:
            self.canvas.workspace.hinted.emit(str(self.refusal))
        elif target is not None:
            heads = self._heads

            def change(model: Model) -> Model:
                model = connect(model, source, target, heads, self.lag)
                return with_detour(model, self.diagram, (source, target)) if heads == 1 and not self.lag else model

            if self.document.edit("Add arrow" if heads else "Add link", change):
                arrow = Undirected(source, target) if not heads else Link(source, self.lag).arrow(target)
                variables = self.document.model.variables
                needs_a_way = heads == 1 and variables[source].plates - variables[target].plates
                self.document.select(Selection(arrows=(arrow,)) if needs_a_way or not heads else Selection((target,)))
        elif self._makes_child:
            self.canvas.editor.add_node(self.point, parent=source)

    def _is_barred(self, name: str) -> bool:
        variable = self.document.model.variables[name]
        return not variable.in_time or bool(variable.link(self.source, self.lag)) if self.lag else name in self._barred

    def paint(self, painter: QPainter) -> None:
        if not self.has_moved:
            return
        theme, nodes = themes.current(), self.diagram.nodes
        cycle: tuple[str, ...] = getattr(self.refusal, "nodes", ())
        veiled = [
            nodes[name] for name in nodes.touching(self.canvas.visible()) if self._is_barred(name) and name not in cycle
        ]
        paint_rings(painter, veiled, pen(theme.canvas, 0, NO_PEN), 2, translucent(theme.canvas, 0.7))
        color = theme.danger if self.refusal else theme.accent
        for arrow in filter(self.diagram.arrows.__contains__, pairwise(cycle)):
            paint_arrow(painter, self.diagram.arrows[arrow], color, 3)
        end = Outline(*self.point, 1, 1) if self.target is None else nodes[self.target]
        paint_rings(painter, [nodes[name] for name in cycle or [self.target or ""] if name in nodes], pen(color, 2), 3)
        style = Qt.PenStyle.DashLine if self.refusal else Qt.PenStyle.SolidLine
        curve = loop(end, 0) if end is self._tail else curve_between(self._tail, end, 0.25 if cycle else 0)
        paint_arrow(painter, curve, color, 2, style, self._heads)
        if self.refusal:
            has_way_out = self._in_time and not self.lag and self.document.model.variables[self.target or ""].in_time
            paint_remark(painter, self, f"{self.refusal}{' Hold Ctrl for a lag.' * has_way_out}", color)
        elif self._is_on_box:
            paint_remark(painter, self, "Open the group to reach its nodes", theme.muted)
        elif self._makes_child or self.lag:
            paint_remark(painter, self, f"From slice t − {self.lag}" if self.lag else "New child", color)


def paint_remark(painter: QPainter, gesture: Gesture, text: str, color: QColor) -> None:
    canvas, at = gesture.canvas, gesture.canvas.camera.to_screen(gesture.point)
    width = min(font(12, True)[1].horizontalAdvance(text) + 20, canvas.width() - 16)
    area = QRectF(
        max(8, min(at.x() + 14, canvas.width() - width - 8)), min(at.y() + 16, canvas.height() - 32), width, 24
    )
    painter.resetTransform()
    painter.setPen(NO_PEN)
    painter.setBrush(color)
    painter.drawRoundedRect(area, 6, 6)
    draw_text(painter, area, text, 12, themes.current().on_accent, CENTRE, bold=True)
