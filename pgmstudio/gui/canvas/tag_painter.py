"""The tags on nodes: causal marks, and what a dock has to say."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.shapes import ARROW_HEAD, Bounds, Outline, curve_between
from pgmstudio.figure.tag_places import MOST_LINES, tag_places
from pgmstudio.gui import theme
from pgmstudio.gui.canvas.pens import CENTRE, NO_PEN, draw_text, font
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.model.grouping import selection_of

TAGS_ZOOM = 0.25
SIZE, HEIGHT, PADDING = 10, 16, 12
LONGEST_NAME = 16
MARK_COLORS = {"exposure": "good", "outcome": "accent", "adjusted": "text", "unmeasured": "muted"}


class Tag(NamedTuple):
    owner: Outline
    text: str
    color: QColor
    is_mark: bool = False


def paint_tags(painter: QPainter, diagram: Diagram, emphasis: Emphasis, visible: Bounds, zoom: float) -> None:
    for tag, place in placed_tags(diagram, emphasis, visible, zoom):
        scale = place.height / HEIGHT
        area = QRectF(-place.width / scale / 2, -HEIGHT / 2, place.width / scale, HEIGHT)
        painter.save()
        painter.translate(*place.centre)
        painter.scale(scale, scale)
        painter.setPen(NO_PEN)
        painter.setBrush(tag.color)
        painter.drawRoundedRect(area, HEIGHT / 2, HEIGHT / 2)
        draw_text(painter, area, tag.text, SIZE, theme.current().on_accent, CENTRE, bold=True)
        painter.restore()


def placed_tags(diagram: Diagram, emphasis: Emphasis, visible: Bounds, zoom: float) -> list[tuple[Tag, Outline]]:
    """Tags shrink more slowly than nodes, to stay legible."""
    if zoom < TAGS_ZOOM or not (emphasis.tags or diagram.model.marks):
        return []
    tags, scale, nodes = list(_tags(diagram, emphasis, visible)), 1 / min(1, zoom / 0.8), diagram.nodes
    widths = (round(font(SIZE, True)[1].horizontalAdvance(tag.text)) + PADDING for tag in tags)
    wishes = [(t.owner, (scale * width, scale * HEIGHT), t.is_mark) for t, width in zip(tags, widths, strict=True)]
    lines = [
        curve_between(nodes[line.start], nodes[line.end], line.bend)
        for line in emphasis.lines[:MOST_LINES]
        if line.start in nodes and line.end in nodes
    ]
    head = 1.3 * ARROW_HEAD * scale  # that of an emphasised arrow
    return list(zip(tags, tag_places(diagram, wishes, head, lines), strict=True))


def _tags(diagram: Diagram, emphasis: Emphasis, visible: Bounds) -> Iterator[Tag]:
    names, marks = diagram.nodes.touching(visible), diagram.model.marks
    for name in filter(marks.__contains__, names):
        yield Tag(diagram.nodes[name], marks[name], getattr(theme.current(), MARK_COLORS[marks[name]]), True)
    for name in filter(emphasis.tags.__contains__, names):
        text, tone = emphasis.tags[name]
        yield Tag(diagram.nodes[name], text, tone.color)
    for group in diagram.boxes.touching(visible) if emphasis.tags else ():
        if tag := box_tag(selection_of(diagram.hiding.boxes[group]).nodes, emphasis):
            yield Tag(diagram.boxes[group], tag[0], tag[1].color)


def box_tag(nodes: Iterable[str], emphasis: Emphasis) -> tuple[str, Tone] | None:
    """It names the hidden node that it belongs to."""
    if not (tagged := [name for name in nodes if name in emphasis.tags]):
        return None
    name = max(tagged, key=lambda each: emphasis.shades.get(each, 0))
    text, tone = emphasis.tags[name]
    title = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
    return f"{title}: {text}" + f", and {len(tagged) - 1:,} more" * (len(tagged) > 1), tone
