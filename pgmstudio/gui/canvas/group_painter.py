"""Drawing groups: frames, boxes and the arrows that end on them; and the signs of neighbours out of focus."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from pgmstudio.figure import regions
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.groups import BUTTON, button_bounds, count_text, sheets
from pgmstudio.figure.shapes import STATE_SIZE, TITLE_SIZE, Bounds, Outline
from pgmstudio.figure.shown import Shown
from pgmstudio.gui.canvas.camera import rect
from pgmstudio.gui.canvas.diagram_painter import paint_arrow, paint_rings, weighted_width
from pgmstudio.gui.canvas.node_painter import RADIUS
from pgmstudio.gui.canvas.pens import CENTRE, NO_PEN, RIGHT, draw_text, font, pen, translucent
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis
from pgmstudio.gui.theme import Theme, mix
from pgmstudio.model.grouping import Member, selection_of, title_of
from pgmstudio.model.looks import Arrow, Selection, head_count

DETAIL_ZOOM, LEGIBLE_PIXELS = 0.55, 9
MANY_BUNDLES = 80
MORE_WIDTH, MORE_HEIGHT = 34, 18


class Signs(NamedTuple):
    """What a box says of its contents."""

    size: str
    findings: int
    faults: int
    placeholders: int

    @classmethod
    def of(cls, document: Document, members: list[Member]) -> "Signs":
        model, nodes = document.model, selection_of(members).nodes
        variables, answer = model.variables, document.answer
        blamed = {*getattr(answer.error, "nodes", ()), *variables.misfits}
        unfinished = [variables[name] for name in nodes if not variables[name].is_finished]
        if any(variable.distribution for variable in variables.values()):  # a sketch is whole without numbers
            blamed.update(each.name for each in unfinished if each.distribution is None and each.role != "decision")
        blamed.update(each.name for each in unfinished if each.is_draft)
        return cls(
            count_text(members),
            len(model.evidence.keys() & nodes),
            len(blamed.intersection(nodes)),
            sum(bool(each.invented_count) for each in unfinished),
        )


def paint_frames(painter: QPainter, diagram: Diagram, theme: Theme) -> None:
    for bounds, title, place in diagram.groups.values():
        painter.setPen(pen(theme.shade, 1.1))
        painter.setBrush(translucent(theme.line, 0.05))
        painter.drawRoundedRect(rect(bounds), RADIUS + 2, RADIUS + 2)
        area = rect(place).adjusted(regions.CAPTION_MARGIN, 0, -BUTTON - 8, 0)
        draw_text(painter, area, str(title), regions.CAPTION_SIZE, theme.muted, bold=True)
        paint_button(painter, bounds, False, theme.muted, theme)


def paint_button(painter: QPainter, bounds: Bounds, is_box: bool, color: QColor, theme: Theme) -> None:
    """A plus opens, and a minus collapses."""
    area = rect(button_bounds(bounds, is_box))
    x, y = area.center().x(), area.center().y()
    painter.setPen(pen(mix(color, theme.card, 0.5)))
    painter.setBrush(theme.card)
    painter.drawRoundedRect(area, 4, 4)
    painter.setPen(pen(color, 1.5))
    painter.drawLines([QLineF(x - 4, y, x + 4, y), *[QLineF(x, y - 4, x, y + 4)] * is_box])


def paint_bundles(
    painter: QPainter,
    diagram: Shown,
    visible: Bounds,
    unusual: Mapping[Arrow, bool],
    emphasis: Emphasis,
    weights: Mapping[Arrow, float],
    color: QColor,
    zoom: float,
) -> None:
    """Thicker where they stand for more arrows, or, while arrows have weights, as thick as their strongest."""
    shown = diagram.bundles.touching(visible)
    for bundle in shown:
        arrows, heads = diagram.bundled[bundle], head_count(bundle)
        tone = next(filter(None, map(emphasis.arrows.get, arrows)), None)
        is_dashed = heads and all(arrow in unusual for arrow in arrows)
        style = tone.line if tone else Qt.PenStyle.DashLine if is_dashed else Qt.PenStyle.SolidLine
        width = min(3, 0.9 + 0.5 * len(arrows)) if len(shown) <= MANY_BUNDLES else 0
        if strengths := [weights[arrow] for arrow in arrows if arrow in weights]:
            width = weighted_width(max(strengths))
        ink = tone.color if tone else color if width else translucent(color, min(1, 0.35 + zoom))
        paint_arrow(painter, diagram.bundles[bundle], ink, 2.6 / min(1, zoom) if tone else width, style, heads)


def paint_boxes(
    painter: QPainter,
    diagram: Diagram,
    visible: Bounds,
    signs: Callable[[str], Signs],
    theme: Theme,
    zoom: float,
) -> None:
    looks = diagram.model.looks
    for group in diagram.boxes.touching(visible):
        outline, own = diagram.boxes[group], signs(group)
        plain = theme.text if looks.view == "notation" else theme.line
        painter.setPen(pen(theme.danger if own.faults else theme.accent if own.findings else plain, max(1, 1 / zoom)))
        *behind, front = map(rect, sheets(outline))
        painter.setBrush(theme.card)
        for sheet in behind if zoom >= DETAIL_ZOOM / 2 else ():
            painter.drawRoundedRect(sheet, RADIUS, RADIUS)
        front = front if zoom >= DETAIL_ZOOM / 2 else rect(outline.bounds)
        painter.setBrush(theme.tint if own.findings else theme.track)
        painter.drawRoundedRect(front, RADIUS, RADIUS)
        if zoom >= DETAIL_ZOOM:
            top = QRectF(front.x() + 11, front.y() + 4, front.width() - BUTTON - 20, 24)
            draw_text(painter, top, title_of(looks, group), TITLE_SIZE, theme.text, bold=True)
            paint_button(painter, outline.bounds, True, theme.muted, theme)
            _paint_signs(
                painter, QRectF(top.x(), top.bottom(), front.width() - 18, 20), own, looks.view == "bars", theme
            )
        elif (size := round(LEGIBLE_PIXELS / zoom)) <= 1.1 * front.height():
            title = "! " * bool(own.faults) + "✓ " * bool(own.findings) + title_of(looks, group)
            draw_text(painter, front.adjusted(4, 0, -4, 0), title, size, theme.text, CENTRE, bold=True)


def _paint_signs(painter: QPainter, area: QRectF, signs: Signs, on_bars: bool, theme: Theme) -> None:
    """From the right, each a sign and a count."""
    doubts = ("!", signs.faults, theme.danger) if signs.faults else ("?", signs.placeholders * on_bars, theme.warning)
    for sign, count, color in (doubts, ("✓", signs.findings, theme.accent)):
        if count:
            width = font(10, True)[1].horizontalAdvance(text := f"{sign} {count:,}") + 10
            pill = QRectF(area.right() - width, area.center().y() - 8, width, 16)
            painter.setPen(NO_PEN)
            painter.setBrush(color)
            painter.drawRoundedRect(pill, 8, 8)
            draw_text(painter, pill.adjusted(0, 0, -4, 0), text, 10, theme.on_accent, RIGHT, bold=True)
            area.setRight(pill.left() - 3)
    draw_text(painter, area, signs.size, STATE_SIZE, theme.muted)


def paint_lit_groups(painter: QPainter, diagram: Diagram, groups: Iterable[str], color: QColor, zoom: float) -> None:
    paint_rings(painter, diagram.items(Selection(groups=tuple(groups))).values(), pen(color, 2 / min(1, zoom)), 3)


def more_bounds(node: Outline) -> Bounds:
    """Of the sign that a node has more neighbours."""
    x, y = node.edge_towards((node.x + node.width, node.y + node.height))
    return Outline(x + 4, y + 4, MORE_WIDTH, MORE_HEIGHT).bounds


def paint_focus(painter: QPainter, diagram: Diagram, centre: str, beyond: Mapping[str, int], theme: Theme) -> None:
    paint_rings(painter, [diagram.nodes[centre]], pen(translucent(theme.accent, 0.22), 7), 8)
    for name, count in beyond.items():
        painter.setPen(pen(theme.line))
        painter.setBrush(theme.card)
        painter.drawRoundedRect(area := rect(more_bounds(diagram.nodes[name])), 9, 9)
        draw_text(painter, area, f"+{count}", 11, theme.text, CENTRE, bold=True)
