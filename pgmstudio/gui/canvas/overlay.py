"""What the canvas draws over the diagram: the selection, what is under the pointer, and first steps."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPen

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.layers import as_array
from pgmstudio.figure.links import link_tags
from pgmstudio.figure.regions import corners
from pgmstudio.figure.shapes import Outline, state_bounds
from pgmstudio.figure.shown import Shown
from pgmstudio.gui import theme as themes
from pgmstudio.gui.canvas.camera import rect, rects
from pgmstudio.gui.canvas.diagram_painter import paint_arrow, paint_rings
from pgmstudio.gui.canvas.group_painter import paint_button, paint_lit_groups
from pgmstudio.gui.canvas.hits import Hit
from pgmstudio.gui.canvas.pens import CENTRE, NO_BRUSH, draw_text, pen, translucent
from pgmstudio.gui.canvas.region_painter import paint_link_tags, paint_lit
from pgmstudio.model.arrays import Floats
from pgmstudio.model.looks import Arrow, Point, Selection, head_count

MANY_RINGS = 60


def paint_highlights(painter: QPainter, outlines: list[Outline], stroke: QPen, tint: float = 0) -> None:
    """A ring round each; where there are many, a plain tinted box, which is far quicker."""
    if len(outlines) <= MANY_RINGS:
        paint_rings(painter, outlines, stroke, 3, translucent(stroke.color(), tint) if tint else None)
        return
    _paint_boxes(painter, as_array((outline.bounds for outline in outlines), 4), stroke)


def _paint_boxes(painter: QPainter, bounds: Floats, stroke: QPen) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(pen(stroke.color(), 0))
    painter.setBrush(translucent(stroke.color(), 0.25))
    painter.drawRects(rects(bounds))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def paint_selection(painter: QPainter, diagram: Diagram, selection: Selection, names: list[str], zoom: float) -> None:
    accent, chosen = themes.current().accent, set(selection.nodes)
    names, stroke = list(filter(chosen.__contains__, names)), pen(accent, 2 / min(1, zoom))
    outlines = [diagram.notes[note] for note in selection.notes]
    if len(names) > MANY_RINGS:
        _paint_boxes(painter, diagram.nodes.bounds[diagram.nodes.rows_of(names)], stroke)
    else:
        outlines += map(diagram.nodes.__getitem__, names)
    paint_highlights(painter, outlines, stroke)
    paint_lit_groups(painter, diagram, selection.groups, accent, zoom)
    paint_lit(painter, diagram, selection.regions, themes.current(), zoom, 0)
    for region in selection.regions:
        for corner in corners(diagram.regions[region].bounds):
            _paint_handle(painter, corner, zoom)
    for arrow in selection.arrows:
        paint_arrow(painter, diagram.arrows[arrow], accent, 2.4 / min(1, zoom), heads=head_count(arrow))
    for middle in _repaint_tags(painter, diagram, selection.arrows):
        _paint_handle(painter, middle, zoom)


def _repaint_tags(painter: QPainter, diagram: Diagram, arrows: Iterable[Arrow]) -> set[Point]:
    """Over the highlights of these arrows. Returns the middles of those that have no tag."""
    middles, theme = {diagram.arrows[arrow].at(0.5) for arrow in arrows}, themes.current()
    tags = [tag for tag in link_tags(diagram) if tag.centre in middles] if middles else []
    paint_link_tags(painter, diagram, theme, theme.canvas, tags)
    return middles - {tag.centre for tag in tags}


def paint_hover(painter: QPainter, diagram: Shown, hit: Hit, pointer: Point, zoom: float) -> None:
    accent = themes.current().accent
    if hit.arrow is not None:
        paint_arrow(painter, diagram.arrows[hit.arrow], accent, 1.6 / min(1, zoom), heads=head_count(hit.arrow))
        _repaint_tags(painter, diagram, [hit.arrow])
    if hit.region is not None and not hit.is_inside:
        paint_lit(painter, diagram, [hit.region], themes.current(), zoom * 1.5, 0)
    if hit.bundle is not None:
        paint_arrow(painter, diagram.bundles[hit.bundle], accent, 2 / min(1, zoom), heads=head_count(hit.bundle))
    if hit.group is not None and hit.on_button:
        (outline,) = diagram.items(hit.selection).values()
        paint_button(painter, outline.bounds, hit.group in diagram.boxes, accent, themes.current())
    if hit.ghost is not None:
        paint_rings(painter, [diagram.ghosts[hit.ghost]], pen(translucent(accent, 0.25), 8 / zoom), 3 / zoom)
    if hit.node is None or hit.on_button:
        return
    outline, variable = diagram.nodes[hit.node], diagram.model.variables[hit.node]
    if hit.on_rim:
        paint_rings(painter, [outline], pen(translucent(accent, 0.25), 8 / zoom), 3 / zoom)
        _paint_handle(painter, outline.edge_towards(pointer), zoom)
    elif hit.state:
        painter.setPen(pen(accent, 1.2))
        painter.setBrush(NO_BRUSH)
        painter.drawRoundedRect(rect(state_bounds(outline, len(variable.states), variable.position(hit.state))), 4, 4)
    elif outline.height * zoom > 30:  # shows that arrows start at the rim
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            _paint_handle(painter, outline.edge_towards((outline.x + dx, outline.y + dy)), zoom * 1.3)


def _paint_handle(painter: QPainter, at: Point, zoom: float) -> None:
    painter.setPen(pen(themes.current().accent, 1.6 / zoom))
    painter.setBrush(themes.current().card)
    painter.drawEllipse(QPointF(*at), 4.5 / zoom, 4.5 / zoom)


def paint_first_steps(painter: QPainter, area: QRectF, has_data: bool) -> None:
    theme = themes.current()
    first, then = (
        ("Drag columns here to make nodes", "Or make them all at once in the Data dock.")
        if has_data
        else ("Double-click anywhere to add a node", "Then drag from its rim to draw an arrow.")
    )
    draw_text(painter, area.translated(0, -16), first, 17, theme.muted, CENTRE, bold=True)
    draw_text(painter, area.translated(0, 14), then, 13, theme.muted, CENTRE)
