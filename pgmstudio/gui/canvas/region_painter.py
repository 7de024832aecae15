"""Drawing plates, the time region, the ghosts of earlier slices, and the tags on arrows."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from pgmstudio.figure import regions
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.links import Tag, link_tags
from pgmstudio.figure.shapes import Bounds, curve_between
from pgmstudio.figure.slices import Ghost, ghost_variable
from pgmstudio.gui.canvas.camera import rect
from pgmstudio.gui.canvas.faces import Face
from pgmstudio.gui.canvas.node_painter import paint_node
from pgmstudio.gui.canvas.pens import CENTRE, LEFT, NO_BRUSH, NO_PEN, draw_formula, draw_text, font, pen, translucent
from pgmstudio.gui.theme import Theme
from pgmstudio.model.looks import TIME

RADIUS, GHOST_OPACITY, TAG_SIZE = 10, 0.42, 10


def paint_regions(painter: QPainter, diagram: Diagram, theme: Theme, time_title: str = "") -> None:
    is_notation = diagram.model.looks.view == "notation"
    for lag, bounds in diagram.ghost_frames().items():
        _paint_box(painter, bounds, translucent(theme.line, 0.5), None, Qt.PenStyle.DashLine)
        title = QRectF(
            bounds[0] + regions.CAPTION_MARGIN, bounds[1] + 2, bounds[2] - bounds[0] - 12, regions.CAPTION_HEIGHT
        )
        draw_text(painter, title, f"slice t − {lag}", regions.CAPTION_SIZE, theme.muted)
    for region, (bounds, caption, place) in diagram.regions.items():
        is_time, ink = region == TIME, theme.text if is_notation else theme.muted
        fill = None if is_notation else translucent(theme.accent if is_time else theme.line, 0.06)
        style = Qt.PenStyle.DashLine if is_time else Qt.PenStyle.SolidLine
        _paint_box(painter, bounds, theme.text if is_notation else theme.line, fill, style)
        area = rect(place).adjusted(regions.CAPTION_MARGIN - 2, 0, 2 - regions.CAPTION_MARGIN, 0)
        if isinstance(caption, str):
            text = time_title if is_time and time_title else caption
            draw_text(painter, area.adjusted(2, 0, 0, 0), text, regions.CAPTION_SIZE, ink, LEFT if is_time else CENTRE)
        else:
            draw_formula(painter, area, caption, ink)


def _paint_box(painter: QPainter, bounds: Bounds, color: QColor, fill: QColor | None, style: Qt.PenStyle) -> None:
    painter.setPen(pen(color, 1.1, style))
    painter.setBrush(fill or NO_BRUSH)
    painter.drawRoundedRect(rect(bounds), RADIUS, RADIUS)


def paint_lit(
    painter: QPainter, diagram: Diagram, lit: Collection[str], theme: Theme, zoom: float, tint: float
) -> None:
    painter.setPen(pen(theme.accent, 2 / min(1, zoom)))
    painter.setBrush(translucent(theme.accent, tint))
    for region in lit:
        if region in diagram.regions:
            painter.drawRoundedRect(rect(diagram.regions[region].bounds), RADIUS, RADIUS)


def paint_ghosts(
    painter: QPainter,
    diagram: Diagram,
    theme: Theme,
    arrow: Callable[..., None],
    belief: Callable[[Ghost], list[float] | None] = lambda _: None,
) -> None:
    """`arrow` paints a curve."""
    model, ghosts = diagram.model, diagram.ghosts
    painter.setOpacity(GHOST_OPACITY)
    for (name, lag), outline in ghosts.shapes.items():
        for link in model.variables[name].links:
            if not link.lag and (link.parent, lag) in ghosts:
                arrow(curve_between(ghosts[link.parent, lag], outline, model.looks.bends.get((link.parent, name), 0)))
    for (name, lag), outline in ghosts.shapes.items():
        variable = replace(ghost_variable(model.variables[name], lag), links=(), initial=())
        face = Face(variable, model.looks.view, model.looks.colors.get(name), None, belief((name, lag)), is_ghost=True)
        painter.setOpacity(GHOST_OPACITY)
        paint_node(painter, outline, face, theme)
    painter.setOpacity(1)


def paint_link_tags(
    painter: QPainter, diagram: Diagram, theme: Theme, background: QColor, only: Iterable[Tag] | None = None
) -> None:
    for (x, y), text, is_fault in link_tags(diagram) if only is None else only:
        width, color = (
            max(16, font(TAG_SIZE, True)[1].horizontalAdvance(text) + 10),
            theme.warning if is_fault else theme.muted,
        )
        area = QRectF(0, 0, width, 16)
        area.moveCenter(QPointF(x, y))
        painter.setPen(pen(color, 0.8) if diagram.model.looks.view == "bars" or is_fault else NO_PEN)
        painter.setBrush(background)
        painter.drawRoundedRect(area, 8, 8)
        draw_text(painter, area, text, TAG_SIZE, color if is_fault else theme.text, CENTRE, bold=True)
