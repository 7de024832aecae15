"""Drawing a document quickly enough to pan, zoom and drag: less when zoomed out, and nodes from kept images."""

import math
import operator
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from pgmstudio.figure import shapes
from pgmstudio.figure.layers import touches
from pgmstudio.figure.links import unusual_arrows
from pgmstudio.figure.shapes import Bounds, Outline
from pgmstudio.figure.shown import Shown
from pgmstudio.figure.slices import Ghost
from pgmstudio.gui import theme as themes
from pgmstudio.gui.canvas.camera import Camera, rect, rects
from pgmstudio.gui.canvas.diagram_painter import (
    arrow_color,
    paint_arrow,
    paint_factor_graph,
    paint_head,
    paint_line,
    paint_note,
    paint_parameter_labels,
    paint_unusual_arrow,
    weighted_width,
)
from pgmstudio.gui.canvas.emphasis_painter import paint_box_emphasis, paint_tints, paint_under_nodes
from pgmstudio.gui.canvas.faces import Face, answered_face
from pgmstudio.gui.canvas.group_painter import Signs, paint_boxes, paint_bundles, paint_focus, paint_frames
from pgmstudio.gui.canvas.learning_painter import Learnt, paint_doubts, paint_locks
from pgmstudio.gui.canvas.node_painter import fill_color, paint_node
from pgmstudio.gui.canvas.overlay import paint_selection
from pgmstudio.gui.canvas.pens import CENTRE, NO_PEN, draw_text, pen, translucent
from pgmstudio.gui.canvas.region_painter import paint_ghosts, paint_link_tags, paint_regions
from pgmstudio.gui.canvas.tag_painter import paint_tags
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis
from pgmstudio.gui.theme import Theme, mix
from pgmstudio.model.focus import focused
from pgmstudio.model.looks import Arrow, Point, Selection

TEXT_ZOOM = 0.3
HEADS_ZOOM = 0.21
NAMES_ZOOM = 0.18
BARS_ZOOM = 0.12
MANY_NAMES = 120
MANY_ARROWS = 80
"""More than this are drawn one pixel wide, which Qt does many times faster."""
HURRIED_SECONDS, CALM_SECONDS = 0.004, 0.03
"""How long a frame may spend on new node images. Those left over follow in the next frames."""
KEPT_PIXELS = 20_000_000
SPRITE_MARGIN = 6


class Sprite(NamedTuple):
    face: Face
    theme: Theme
    scale: float
    image: QImage


class Scene:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.diagram = Shown(document.drawn)
        self.learnt = Learnt.of(document.model)
        self._unusual = unusual_arrows(document.drawn)
        self._faces: dict[str, Face] = {}
        self._signs: dict[str, Signs] = {}
        self._sprites: dict[str, Sprite] = {}

    def follow(self) -> None:
        old, new, hiding = self.diagram.model, self.document.drawn, self.diagram.hiding
        self.diagram.follow(new)
        if hiding is not self.diagram.hiding:
            self._signs.clear()
        if old.learning is not new.learning or old.variables is not new.variables:
            self.learnt = Learnt.of(new)
        if old.variables is not new.variables or old.evidence is not new.evidence:
            self._unusual = unusual_arrows(new)
        before, after = ((m.variables, m.evidence, m.marks, m.looks.colors) for m in (old, new))
        if old.looks.view != new.looks.view or not all(map(operator.is_, before, after)):
            self.forget_faces()

    def forget_faces(self) -> None:
        self._faces.clear()
        self._signs.clear()

    def signs(self, group: str) -> Signs:
        if group not in self._signs:
            self._signs[group] = Signs.of(self.document, self.diagram.hiding.boxes[group])
        return self._signs[group]

    def face(self, name: str) -> Face:
        if name not in self._faces:
            self._faces[name] = answered_face(self.document, name)
        return self._faces[name]

    def paint(
        self, painter: QPainter, camera: Camera, size: QSize, selection: Selection, emphasis: Emphasis, hurried: bool
    ) -> bool:
        """Returns whether everything is drawn as well as it can be."""
        theme, visible, diagram = themes.current(), camera.visible(size, SPRITE_MARGIN), self.diagram
        painter.setTransform(camera.transform)
        paint_frames(painter, diagram, theme)
        paint_regions(painter, diagram, theme, self._time_title())
        for key in diagram.notes.touching(visible):
            paint_note(painter, diagram.notes[key], diagram.model.looks.notes[key], theme, camera.zoom >= TEXT_ZOOM)
        self._paint_arrows(painter, visible, camera.zoom, emphasis, theme)
        color = arrow_color(diagram.model.looks.view, theme)
        paint_ghosts(painter, diagram, theme, lambda curve: paint_arrow(painter, curve, color), self._ghost_belief)
        if camera.zoom >= TEXT_ZOOM:
            paint_link_tags(painter, diagram, theme, theme.canvas)
        paint_under_nodes(painter, diagram, emphasis, camera.zoom)
        names = diagram.nodes.touching(visible)
        is_complete, rough = True, names
        if camera.zoom >= TEXT_ZOOM:
            is_complete, rough = self._paint_sprites(
                painter, names, camera, HURRIED_SECONDS if hurried else CALM_SECONDS
            )
        painter.setTransform(camera.transform)
        self._paint_rough(painter, rough, camera.zoom, theme)
        paint_parameter_labels(painter, diagram, theme)
        paint_boxes(painter, diagram, visible, self.signs, theme, camera.zoom)
        if camera.zoom >= TEXT_ZOOM:
            paint_doubts(painter, diagram, self.learnt.unsettled, theme)
            paint_locks(painter, diagram, names, theme)
        paint_tints(painter, diagram, emphasis, names, camera.zoom)
        paint_box_emphasis(painter, diagram, emphasis, visible, camera.zoom)
        paint_selection(painter, diagram, selection, names, camera.zoom)
        paint_tags(painter, diagram, emphasis, visible, camera.zoom)
        if (lens := self.document.lens) is not None:
            paint_focus(painter, diagram, lens.neighbourhood.node, lens.beyond, theme)
        return is_complete

    def _time_title(self) -> str:
        document = self.document
        if document.model.looks.view != "bars" or not document.model.variables.in_time:
            return ""
        return f"slice t = {document.step:,}" + ", filtered" * document.answered_for[1]

    def _ghost_belief(self, ghost: Ghost) -> list[float] | None:
        (name, lag), document = ghost, self.document
        track, found = document.answer.tracks.get(name), focused(document.model, document.focus, name)
        if track is None or found is None or document.belief(name) is None or document.model.looks.view != "bars":
            return None
        place = found.place - lag * found.stride
        return track.values[place].tolist() if 0 <= place < len(track.values) else None

    def _paint_arrows(self, painter: QPainter, visible: Bounds, zoom: float, emphasis: Emphasis, theme: Theme) -> None:
        layer, color = self.diagram.arrows, arrow_color(self.diagram.model.looks.view, theme)
        color = mix(color, theme.canvas, 0.7) if emphasis.fades_arrows else color
        if self.diagram.model.looks.shows_factors:
            paint_factor_graph(painter, self.diagram, color)
            return
        unusual, shown = self._unusual, touches(layer.bounds, visible)
        weights = emphasis.weights or self.learnt.strengths
        paint_bundles(painter, self.diagram, visible, unusual, emphasis, weights, color, zoom)

        def taken(arrows: Iterable[Arrow]) -> list[Arrow]:
            """Those of these that are in view and still to be drawn."""
            rows = layer.rows_of(arrows)
            shown[rows := rows[shown[rows]]] = False
            return [layer.keys[row] for row in rows.tolist()]

        taken(emphasis.arrows)
        for arrow in taken(unusual):
            paint_unusual_arrow(painter, arrow, layer[arrow], unusual[arrow], color, theme)
        for arrow in taken(weights):
            paint_arrow(painter, layer[arrow], color, weighted_width(weights[arrow]))
        thin = pen(translucent(color, min(1, 0.35 + zoom)), 0)
        if zoom < HEADS_ZOOM:  # from centre to centre, since the nodes cover the ends
            for arrow in taken(layer.given):
                paint_line(painter, layer[arrow], thin)
            painter.setPen(thin)
            painter.drawLines(list(map(QLineF, *self.diagram.spokes()[shown].T.tolist())))
            return
        curves = [layer[layer.keys[row]] for row in np.flatnonzero(shown).tolist()]
        if len(curves) <= MANY_ARROWS and zoom >= 0.7:
            for curve in curves:
                paint_arrow(painter, curve, color)
            return
        painter.setPen(thin)
        painter.drawLines([_line(curve.start, curve.end) for curve in curves if not curve.bent])
        left, top, right, bottom = visible
        for curve in curves:
            if curve.bent:
                paint_line(painter, curve, thin)
            if left < curve.end[0] < right and top < curve.end[1] < bottom:
                paint_head(painter, curve, color, max(shapes.ARROW_HEAD, 5 / zoom))

    def _paint_sprites(
        self, painter: QPainter, names: list[str], camera: Camera, seconds: float
    ) -> tuple[bool, list[str]]:
        """Returns whether all images were current, and the nodes for which there was none."""
        theme, ratio = themes.current(), painter.device().devicePixelRatioF()
        scale, spent, is_complete, rough = camera.zoom * ratio, 0.0, True, []
        painter.resetTransform()
        painter.scale(1 / ratio, 1 / ratio)
        for name in names:
            outline, face, sprite = self.diagram.nodes[name], self.face(name), self._sprites.get(name)
            if sprite is not None and (sprite.theme is not theme or sprite.face != face):
                sprite = None
            if sprite is None or sprite.scale != scale:
                if spent < seconds:
                    started = time.perf_counter()
                    sprite = self._sprites[name] = Sprite(face, theme, scale, _render(outline, face, theme, scale))
                    spent += time.perf_counter() - started
                else:
                    is_complete = False
            if sprite is None:
                rough.append(name)
                continue
            image, stretch = sprite.image, scale / sprite.scale
            width, height = image.width() * stretch, image.height() * stretch
            x, y = (outline.x * scale + camera.x * ratio - width / 2, outline.y * scale + camera.y * ratio - height / 2)
            painter.drawImage(QRectF(round(x), round(y), width, height), image)
        if spent and sum(s.image.width() * s.image.height() for s in self._sprites.values()) > KEPT_PIXELS:
            self._sprites = {name: self._sprites[name] for name in names if name in self._sprites}
        return is_complete, rough

    def _paint_rough(self, painter: QPainter, names: list[str], zoom: float, theme: Theme) -> None:
        """Without text, in a few calls."""
        model, outlines = self.diagram.model, self.diagram.nodes
        is_round, special = model.looks.view == "notation", model.evidence.keys() | model.looks.colors.keys()
        plain = (theme.card if zoom >= BARS_ZOOM else mix(theme.card, theme.bar, 0.6)).rgb()
        groups: dict[int, list[str]] = defaultdict(list, {plain: [name for name in names if name not in special]})
        for name in filter(special.__contains__, names):
            is_seen = name in model.evidence and not is_round
            color = (mix(theme.card, theme.accent, 0.5) if is_seen else fill_color(self.face(name), theme)).rgb()
            groups[color].append(name)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, is_round and zoom >= BARS_ZOOM)
        painter.setPen(pen(theme.line, 0))
        for color, alike in groups.items():
            areas = rects(outlines.bounds[outlines.rows_of(alike)])
            painter.setBrush(QColor(color))
            if is_round and zoom >= BARS_ZOOM:
                for area in areas:
                    painter.drawEllipse(area)
            else:
                painter.drawRects(areas)
        if not is_round and zoom >= BARS_ZOOM:
            painter.setPen(NO_PEN)
            painter.setBrush(theme.bar)
            painter.drawRects([bar for name in names for bar in _bars(outlines[name], self.face(name))])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if zoom >= NAMES_ZOOM and len(names) <= MANY_NAMES:
            self._paint_names(painter, names, theme)

    def _paint_names(self, painter: QPainter, names: list[str], theme: Theme) -> None:
        """At one legible size, as much of each as fits."""
        transform = painter.transform()
        painter.resetTransform()
        for name in names:
            area = transform.mapRect(rect(self.diagram.nodes[name].bounds))
            line = QRectF(round(area.x()) + 1, area.y(), 4 * (area.width() // 4), min(area.height(), 12))
            draw_text(painter, line, name, 8, theme.text, CENTRE)
        painter.setTransform(transform)


@lru_cache(maxsize=8192)
def _line(start: Point, end: Point) -> QLineF:
    return QLineF(*start, *end)


def _bars(outline: Outline, face: Face) -> list[QRectF]:
    if face.posterior is None or len(face.posterior) > shapes.MOST_ROWS:
        return []
    left, top, right, bottom = shapes.state_bounds(outline, len(face.posterior), 0)
    return [
        QRectF(left, top + position * shapes.CARD_ROW, probability * (right - left), bottom - top)
        for position, probability in enumerate(face.posterior)
        if probability > 0.02
    ]


def _render(outline: Outline, face: Face, theme: Theme, scale: float) -> QImage:
    width, height = (math.ceil((side + 2 * SPRITE_MARGIN) * scale) for side in (outline.width, outline.height))
    image = QImage(width + 1, height + 1, QImage.Format.Format_ARGB32_Premultiplied)  # odd sizes keep lines crisp
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.translate(QPointF(image.width() / 2, image.height() / 2))
        painter.scale(scale, scale)
        paint_node(painter, replace(outline, x=0, y=0), face, theme)
    return image
