"""Drawing a dock's emphasis. It may lag an edit by a moment, so names that are gone are passed over."""

from PySide6.QtGui import QPainter

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.shapes import Bounds, Outline, curve_between
from pgmstudio.gui.canvas.diagram_painter import paint_arrow, paint_line, paint_rings
from pgmstudio.gui.canvas.overlay import paint_highlights
from pgmstudio.gui.canvas.pens import pen, translucent
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.model.grouping import selection_of
from pgmstudio.model.looks import head_count

MANY_LINES = 150


def paint_under_nodes(painter: QPainter, diagram: Diagram, emphasis: Emphasis, zoom: float) -> None:
    width = 2.6 / min(1, zoom) if len(emphasis.arrows) + len(emphasis.lines) <= MANY_LINES else 0
    for arrow, tone in emphasis.arrows.items():
        if arrow in diagram.arrows:
            paint_arrow(painter, diagram.arrows[arrow], tone.color, width, tone.line, heads=head_count(arrow))
    for start, end, tone, has_head, bend in emphasis.lines:
        if start in diagram.nodes and end in diagram.nodes:
            curve = curve_between(diagram.nodes[start], diagram.nodes[end], bend)
            if has_head:
                paint_arrow(painter, curve, tone.color, 0.8 * width, tone.line)
            else:
                paint_line(painter, curve, pen(tone.color, 0.8 * width, tone.line))


def paint_tints(painter: QPainter, diagram: Diagram, emphasis: Emphasis, names: list[str], zoom: float) -> None:
    for tone in set(emphasis.tints.values()):
        if outlines := [diagram.nodes[name] for name in names if emphasis.tints.get(name) is tone]:
            paint_highlights(painter, outlines, pen(tone.color, 1.5 / min(1, zoom), tone.line), 0.16)
    for name in filter(emphasis.shades.__contains__, names):
        paint_shade(painter, diagram.nodes[name], emphasis.shades[name], zoom)


def paint_shade(painter: QPainter, outline: Outline, shade: float, zoom: float) -> None:
    color = Tone.NOTABLE.color
    ring = pen(translucent(color, 0.3 + 0.7 * shade), (0.8 + 2.2 * shade) / min(1, zoom))
    paint_rings(painter, [outline], ring, 3, translucent(color, 0.03 + 0.25 * shade))


def paint_box_emphasis(painter: QPainter, diagram: Diagram, emphasis: Emphasis, visible: Bounds, zoom: float) -> None:
    """A box has the first tint and the deepest shade of what it hides."""
    for group in diagram.boxes.touching(visible) if emphasis.tints or emphasis.shades else ():
        outline, nodes = diagram.boxes[group], selection_of(diagram.hiding.boxes[group]).nodes
        if tone := next(filter(None, map(emphasis.tints.get, nodes)), None):
            paint_highlights(painter, [outline], pen(tone.color, 1.5 / min(1, zoom), tone.line), 0.16)
        if shades := [emphasis.shades[name] for name in nodes if name in emphasis.shades]:
            paint_shade(painter, outline, max(shades), zoom)
