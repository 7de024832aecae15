"""What a press and a drag do. A gesture previews as it goes, and makes at most one undo step at its end."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter

from pgmstudio.figure.arrange import snap
from pgmstudio.figure.neighbourhood import Neighbourhood
from pgmstudio.figure.opening import with_members_added
from pgmstudio.figure.shapes import Bounds, grown, holds, sideways, turn_towards
from pgmstudio.gui import theme
from pgmstudio.gui.canvas.camera import rect
from pgmstudio.gui.canvas.hits import Hit
from pgmstudio.gui.canvas.membership import drop_places, wanted_regions, with_regions_as_drawn, with_wanted_regions
from pgmstudio.gui.canvas.pens import pen, translucent
from pgmstudio.gui.canvas.region_painter import paint_lit
from pgmstudio.gui.lens import HOLDS_STILL
from pgmstudio.gui.presentation import READ_ONLY
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.findings import Intervention, Observed
from pgmstudio.model.grouping import title_of, with_contents
from pgmstudio.model.looks import Arrow, Point, Selection, lag_of

if TYPE_CHECKING:
    from pgmstudio.gui.canvas.view import Canvas

Keys = Qt.KeyboardModifier
INTERVENING = (Keys.AltModifier, Keys.ControlModifier | Keys.ShiftModifier)
"""Some desktops take an Alt-click for moving the window."""
ADDING = Keys.ShiftModifier | Keys.ControlModifier
DRAG_PIXELS, SNAP_PIXELS = 4, 6


class Gesture:
    hint = ""
    cursor = Qt.CursorShape.ArrowCursor
    scrolls = True
    """Whether the canvas scrolls when the drag reaches its edge."""

    def __init__(self, canvas: Canvas, position: QPointF) -> None:
        self.canvas, self.document, self.diagram = canvas, canvas.document, canvas.diagram
        self.began_on, self.pressed_at = canvas.document.proposed, position
        self.start = self.point = canvas.camera.to_diagram(position)
        self.has_moved = False

    def move(self, position: QPointF, keys: Keys) -> None:
        self.has_moved = self.has_moved or (position - self.pressed_at).manhattanLength() >= DRAG_PIXELS
        self.point = self.canvas.camera.to_diagram(position)
        if self.has_moved:
            self.drag(position, keys)

    def drag(self, position: QPointF, keys: Keys) -> None:
        """The pointer has moved, and this is no click."""

    def release(self) -> None:
        """The button is up, and the gesture is no longer the canvas's."""

    def paint(self, painter: QPainter) -> None:
        """Draw over the diagram, in its units."""

    def _commit_preview(self, title: str) -> None:
        shown = self.document.model
        self.document.edit(title, lambda _: shown)


class Pan(Gesture):
    cursor = Qt.CursorShape.ClosedHandCursor
    scrolls = False

    def drag(self, position: QPointF, keys: Keys) -> None:
        camera = self.canvas.camera
        self.canvas.look(camera.panned(position - camera.to_screen(self.start)))


class Push(Gesture):
    """On a group's button, or on the sign that a node has neighbours out of focus."""

    scrolls = False

    def __init__(self, canvas: Canvas, position: QPointF, hit: Hit) -> None:
        super().__init__(canvas, position)
        self._hit = hit

    def release(self) -> None:
        document, hit = self.document, self._hit
        if self.canvas.hit_at(self.canvas.camera.to_screen(self.point)) != hit:
            return
        if hit.group is not None:
            self.canvas.toggle_group(hit.group)
        elif hit.node is not None and document.lens is not None:
            node, steps = document.lens.neighbourhood
            document.look_round(document.lens.wider if hit.node == node else Neighbourhood(hit.node, steps))
            document.select(hit.selection)


class RubberBand(Gesture):
    hint = "Hold Shift to add to the selection"

    def __init__(self, canvas: Canvas, position: QPointF, keys: Keys, clicked: Selection) -> None:
        """Without a drag, it selects the region that was `clicked` in."""
        super().__init__(canvas, position)
        self._kept = self.document.selection if keys & ADDING else Selection()
        self._found = clicked

    def _region(self) -> Bounds:
        xs, ys = zip(self.start, self.point, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def drag(self, position: QPointF, keys: Keys) -> None:
        self._found = self.diagram.within(self._region())
        self.canvas.provisional_selection = self._kept | self._found  # the docks follow only at the end

    def release(self) -> None:
        self.document.select(self._kept | self._found)

    def paint(self, painter: QPainter) -> None:
        if self.has_moved:
            painter.setPen(pen(theme.current().accent, 0))
            painter.setBrush(translucent(theme.current().accent, 0.08))
            painter.drawRect(rect(self._region()))


class Move(Gesture):
    """On a node, a note, a region or a group. Without a drag it is a click, which selects or sets a finding."""

    hint = "Hold Alt to move without snapping  ·  Escape cancels"

    def __init__(self, canvas: Canvas, position: QPointF, keys: Keys, hit: Hit) -> None:
        super().__init__(canvas, position)
        self._hit, self._keys = hit, keys
        self._was_selected = not hit.selection - self.document.selection
        keeps_others = self._was_selected or keys & ADDING
        self._moving = self.document.selection | hit.selection if keeps_others else hit.selection
        model = self.document.committed
        nodes = set(with_contents(model.looks, self._moving).nodes)
        whole = (region for region in model.regions if len(own := model.members(region)) > 1 and nodes.issuperset(own))
        self._carried = self._moving | Selection(regions=tuple(whole))
        self._nodes = nodes.union(*map(model.members, self._carried.regions))
        boxes = (group for group, held in self.diagram.hiding.boxes.items() if not self._nodes.isdisjoint(held))
        self._carried |= Selection(groups=tuple(boxes))
        self._places = drop_places(self.diagram, self._moving, self.start)
        self._target: str | None = None
        self._base = with_regions_as_drawn(model, self.diagram)
        self._bounds = self.diagram.bounds(
            Selection(tuple(self._nodes), (), self._moving.notes, (), self._carried.groups)
        )
        self._guides: list[tuple[Point, Point]] = []
        self._wanted: dict[str, frozenset[str]] = {}
        canvas.provisional_selection = self._moving

    def drag(self, position: QPointF, keys: Keys) -> None:
        canvas, nodes = self.canvas, self.diagram.nodes
        if self.document.is_unrolled or self.document.lens is not None:
            canvas.workspace.hinted.emit(refusal := READ_ONLY if self.document.is_unrolled else HOLDS_STILL)
            self.hint = refusal
            return
        self._target = next((group for group, at in reversed(self._places.items()) if holds(at, self.point)), None)
        self.hint = f"Let go to add to {title_of(self._base.looks, self._target)}" if self._target else Move.hint
        offset, self._guides = (self.point[0] - self.start[0], self.point[1] - self.start[1]), []
        if self._bounds and canvas.workspace.settings.flag("snap", True) and not keys & Keys.AltModifier:
            rows = [row for row in nodes.rows_touching(canvas.visible()) if nodes.keys[row] not in self._nodes]
            boxes = self.diagram.boxes
            still = [row for row, group in enumerate(boxes.keys) if group not in self._carried.groups]
            others = np.concatenate([nodes.bounds[rows], boxes.bounds[still]])
            offset, self._guides = snap(self._bounds, offset, others, SNAP_PIXELS / canvas.camera.zoom)
        moved = edits.move(self._base, self._carried, *offset)
        if drawn := dict(moved.looks.regions.without(self.diagram.hiding.regions)):
            shifted = [region for region, box in drawn.items() if box != self._base.looks.regions[region]]
            self.diagram.pinned, self._wanted = drawn, wanted_regions(moved, drawn, self._nodes, shifted)
        self.document.preview(moved)

    def release(self) -> None:
        document, name, state = self.document, self._hit.node, self._hit.state
        is_forced = any(self._keys & keys == keys for keys in INTERVENING)
        if self.has_moved:
            document.edit("Add to group" if self._target else "Move", self._dropped)
            document.select(self._moving)
        elif name is None or state is None or (self._keys & Keys.ControlModifier and not is_forced):
            toggled = document.selection - self._hit.selection if self._was_selected else self._moving
            document.select(toggled if self._keys & ADDING else self._hit.selection)
        elif not state:
            self.canvas.editor.observe(name, is_forced)
        else:
            if self._keys & Keys.ShiftModifier and not is_forced:
                document.edit("Exclude", lambda model: edits.toggle_excluded(model, document.subject(name), state))
            else:
                document.toggle(name, Intervention(state) if is_forced else Observed(state))
            document.select(self._hit.selection)

    def _dropped(self, model: Model) -> Model:
        if self._target not in self.diagram.boxes:
            model = with_wanted_regions(self.document.model, self._wanted)
        return with_members_added(model, self._target, self._moving) if self._target else model

    @property
    def lit(self) -> set[str]:
        """The regions that the nodes would lie in."""
        return {region for name in self._nodes for region in self._wanted.get(name, ())} - set(self._carried.regions)

    def paint(self, painter: QPainter) -> None:
        paint_lit(painter, self.diagram, self.lit, theme.current(), self.canvas.camera.zoom, 0.08)
        if self._target is not None:
            painter.setPen(pen(theme.current().accent, 2 / min(1, self.canvas.camera.zoom), Qt.PenStyle.DashLine))
            painter.setBrush(translucent(theme.current().accent, 0.08))
            painter.drawRoundedRect(rect(grown(self._places[self._target], 3)), 10, 10)
        painter.setPen(pen(theme.current().forced, 0, Qt.PenStyle.DashLine))
        painter.drawLines([QLineF(*start, *end) for start, end in self._guides])


class Bend(Gesture):
    hint = "Drag back to the straight line to straighten  ·  Escape cancels"

    def __init__(self, canvas: Canvas, position: QPointF, keys: Keys, arrow: Arrow) -> None:
        super().__init__(canvas, position)
        self._arrow = arrow
        own, selection = Selection(arrows=(arrow,)), self.document.selection
        self.document.select(
            (selection - own if arrow in selection.arrows else selection | own) if keys & ADDING else own
        )

    def drag(self, position: QPointF, keys: Keys) -> None:
        tail, head = (self.diagram.nodes[name] for name in self._arrow)
        model = self.document.committed
        if self.document.is_unrolled or self.document.lens or (lag_of(self._arrow) and self.diagram.ghost_shifts):
            return
        if tail is head:
            self.document.preview(edits.bend_arrow(model, self._arrow, round(4 * turn_towards(head, self.point)) / 4))
            return
        bend = (
            model.looks.bends.get(self._arrow, 0) + sideways(tail, head, self.point) - sideways(tail, head, self.start)
        )
        pixels = abs(bend) * QLineF(*tail.centre, *head.centre).length() * self.canvas.camera.zoom
        self.document.preview(edits.bend_arrow(model, self._arrow, bend if pixels > SNAP_PIXELS else 0))

    def release(self) -> None:
        self._commit_preview("Bend arrow")
