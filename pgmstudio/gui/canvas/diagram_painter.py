"""Drawing arrows, notes and whole diagrams, in diagram units."""

from collections.abc import Iterable

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from pgmstudio.figure import shapes
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.factor_graph import squares
from pgmstudio.figure.shapes import Curve, Outline
from pgmstudio.gui.canvas.camera import rect
from pgmstudio.gui.canvas.node_painter import RADIUS
from pgmstudio.gui.canvas.number_painter import paint_parameter_label
from pgmstudio.gui.canvas.pens import NO_BRUSH, NO_PEN, draw_text, pen
from pgmstudio.gui.theme import Theme, mix
from pgmstudio.model.looks import Arrow, Note, View, head_count


def arrow_color(view: View, theme: Theme) -> QColor:
    return theme.text if view == "notation" else theme.line


def weighted_width(weight: float) -> float:
    return 0.6 + 3.9 * weight


def paint_line(painter: QPainter, curve: Curve, stroke: QPen, end: tuple[float, float] | None = None) -> None:
    painter.setPen(stroke)
    if curve.bent:
        path = QPainterPath(QPointF(*curve.start))
        if curve.lead is None:
            path.quadTo(*curve.control, *(end or curve.end))
        else:
            path.cubicTo(*curve.lead, *curve.control, *(end or curve.end))
        painter.strokePath(path, stroke)
    else:
        painter.drawLine(QLineF(*curve.start, *(end or curve.end)))


def paint_head(painter: QPainter, curve: Curve, color: QColor, length: float = shapes.ARROW_HEAD) -> None:
    painter.setPen(NO_PEN)
    painter.setBrush(color)
    painter.drawPolygon([QPointF(*corner) for corner in curve.head(length)])


def paint_arrow(
    painter: QPainter,
    curve: Curve,
    color: QColor,
    width: float = 1.4,
    style: Qt.PenStyle = Qt.PenStyle.SolidLine,
    heads: int = 1,
) -> None:
    if not heads:
        paint_line(painter, curve, pen(color, width, style))
        return
    length, two_headed = shapes.ARROW_HEAD + 2 * max(0, width - 1.4), heads == 2
    if two_headed:
        paint_head(painter, curve.reversed(), color, length)
    line = curve._replace(start=curve.reversed().head(length)[2]) if two_headed else curve
    paint_line(painter, line, pen(color, width, style), curve.head(length)[2])
    paint_head(painter, curve, color, length)


def paint_unusual_arrow(
    painter: QPainter, arrow: Arrow, curve: Curve, is_cut: bool, color: QColor, theme: Theme
) -> None:
    """Dashed unless it is undirected; and if cut, dimmed and crossed out."""
    style = Qt.PenStyle.DashLine if head_count(arrow) else Qt.PenStyle.SolidLine
    paint_arrow(painter, curve, theme.shade if is_cut else color, 1.4, style, head_count(arrow))
    if is_cut:
        x, y = curve.at(0.5)
        painter.setPen(pen(theme.forced, 1.8))
        painter.drawLines([QLineF(x - 4, y - 4, x + 4, y + 4), QLineF(x - 4, y + 4, x + 4, y - 4)])


def paint_factor_graph(painter: QPainter, diagram: Diagram, color: QColor) -> None:
    found = list(squares(diagram))
    painter.setPen(pen(color, 1.2))
    painter.drawLines([QLineF(*square.centre, *end) for square in found for end in square.ends])
    painter.setBrush(color)
    painter.drawRects([QRectF(x - 5, y - 5, 10, 10) for (x, y), *_ in found])


def paint_parameter_labels(painter: QPainter, diagram: Diagram, theme: Theme) -> None:
    model = diagram.model
    for name in filter(diagram.nodes.__contains__, model.variables.parameters):
        paint_parameter_label(painter, diagram.nodes[name], model.variables[name], model.looks.view, theme)


def paint_note(painter: QPainter, outline: Outline, note: Note, theme: Theme, with_text: bool = True) -> None:
    area = rect(outline.bounds)
    painter.setPen(NO_PEN)
    painter.setBrush(mix(theme.canvas, QColor(note.color or "#eab308"), 0.16))
    painter.drawRoundedRect(area, 6, 6)
    for number, line in enumerate(shapes.note_lines(note) if with_text else ()):
        top = area.y() + shapes.NOTE_PADDING + number * shapes.NOTE_LINE
        line_area = QRectF(area.x() + shapes.NOTE_PADDING, top, area.width() - shapes.NOTE_PADDING, shapes.NOTE_LINE)
        draw_text(painter, line_area, line, shapes.NOTE_SIZE, theme.text)


def paint_rings(
    painter: QPainter, outlines: Iterable[Outline], stroke: QPen, gap: float, fill: QColor | None = None
) -> None:
    """A line round each outline, to point it out."""
    painter.setPen(stroke)
    painter.setBrush(fill or NO_BRUSH)
    for outline in outlines:
        area = rect(outline.bounds).adjusted(-gap, -gap, gap, gap)
        if outline.is_round:
            painter.drawEllipse(area)
        else:
            painter.drawRoundedRect(area, RADIUS + gap, RADIUS + gap)
