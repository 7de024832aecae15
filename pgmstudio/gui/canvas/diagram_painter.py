"""Drawing arrows, notes and whole diagrams, in diagram units."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from pgmstudio.figure import shapes
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.shapes import Curve, Outline
from pgmstudio.gui.canvas.camera import rect
from pgmstudio.gui.canvas.faces import Face
from pgmstudio.gui.canvas.node_painter import RADIUS, paint_node
from pgmstudio.gui.canvas.pens import NO_BRUSH, NO_PEN, draw_text, pen
from pgmstudio.gui.theme import Theme, mix
from pgmstudio.model.looks import Note, View


def arrow_color(view: View, theme: Theme) -> QColor:
    return theme.text if view == "notation" else theme.line


def paint_line(painter: QPainter, curve: Curve, stroke: QPen, end: tuple[float, float] | None = None) -> None:
    painter.setPen(stroke)
    if curve.bent:
        path = QPainterPath(QPointF(*curve.start))
        path.quadTo(*curve.control, *(end or curve.end))
        painter.strokePath(path, stroke)
    else:
        painter.drawLine(QLineF(*curve.start, *(end or curve.end)))


def paint_head(painter: QPainter, curve: Curve, color: QColor, length: float = shapes.ARROW_HEAD) -> None:
    painter.setPen(NO_PEN)
    painter.setBrush(color)
    painter.drawPolygon([QPointF(*corner) for corner in curve.head(length)])


def paint_arrow(
    painter: QPainter, curve: Curve, color: QColor, width: float = 1.4, style: Qt.PenStyle = Qt.PenStyle.SolidLine
) -> None:
    length = shapes.ARROW_HEAD + 2 * max(0, width - 1.4)
    paint_line(painter, curve, pen(color, width, style), curve.head(length)[2])
    paint_head(painter, curve, color, length)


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


def paint_diagram(painter: QPainter, diagram: Diagram, face: Callable[[str], Face], theme: Theme) -> None:
    """Everything in full, for a picture or a page."""
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
    looks = diagram.model.looks
    for key, outline in diagram.notes.shapes.items():
        paint_note(painter, outline, looks.notes[key], theme)
    for curve in diagram.arrows.shapes.values():
        paint_arrow(painter, curve, arrow_color(looks.view, theme))
    for name, outline in diagram.nodes.shapes.items():
        paint_node(painter, outline, face(name), theme)
