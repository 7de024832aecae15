"""What learning adds to a diagram: doubts about directions, strengths and locks."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from pgmstudio.figure.diagram import Diagram
from pgmstudio.gui.canvas.pens import CENTRE, NO_BRUSH, draw_text, pen
from pgmstudio.gui.theme import Theme
from pgmstudio.model.core import Model
from pgmstudio.model.looks import Arrow


class Learnt(NamedTuple):
    unsettled: list[Arrow]
    strengths: dict[Arrow, float]

    @classmethod
    def of(cls, model: Model) -> "Learnt":
        found = {(each.parent, each.child): each for each in model.learning.found}
        kept = {arrow: each for arrow, each in found.items() if model.variables.has_arrow(arrow)}
        return cls(
            [arrow for arrow, each in kept.items() if not each.is_settled],
            {arrow: each.strength for arrow, each in kept.items() if each.strength is not None},
        )


def paint_doubts(painter: QPainter, diagram: Diagram, arrows: Iterable[Arrow], theme: Theme) -> None:
    for arrow in () if diagram.model.looks.shows_factors else arrows:
        if arrow in diagram.arrows:
            x, y = diagram.arrows[arrow].at(0.5)
            painter.setPen(pen(theme.warning, 1.2))
            painter.setBrush(theme.canvas)
            painter.drawEllipse(area := QRectF(x - 7, y - 7, 14, 14))
            draw_text(painter, area, "?", 11, theme.warning, CENTRE, bold=True)


def paint_locks(painter: QPainter, diagram: Diagram, names: Iterable[str], theme: Theme) -> None:
    locked = diagram.model.learning.locked
    for name in set(locked).intersection(names) if locked else ():
        x, y = diagram.nodes[name].bounds[:2]
        painter.setPen(pen(theme.line, 1))
        painter.setBrush(theme.card)
        painter.drawEllipse(QPointF(x, y), 8, 8)
        painter.setPen(pen(theme.muted, 1.2))
        painter.setBrush(NO_BRUSH)
        painter.drawRoundedRect(QRectF(x - 2.2, y - 4.5, 4.4, 7), 2.2, 2.2)
        painter.fillRect(QRectF(x - 3.8, y - 1, 7.6, 5.5), theme.muted)
