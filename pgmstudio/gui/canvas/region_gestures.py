"""Making a plate or the time region, and resizing one by a corner."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from pgmstudio.figure.regions import SMALLEST, corners
from pgmstudio.figure.shapes import Bounds, node_size
from pgmstudio.gui import theme
from pgmstudio.gui.canvas.gestures import Gesture, Keys
from pgmstudio.gui.canvas.membership import wanted_regions, with_wanted_regions
from pgmstudio.gui.canvas.overlay import paint_highlights
from pgmstudio.gui.canvas.pens import pen
from pgmstudio.gui.lens import HOLDS_STILL
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import with_regions_fitted
from pgmstudio.model.edits.regions import place_region
from pgmstudio.model.grouping import with_contents
from pgmstudio.model.looks import TIME, Point, Selection
from pgmstudio.model.variable import Variable

if TYPE_CHECKING:
    from pgmstudio.gui.canvas.view import Canvas

USUAL_SIZE = 3


def _with_region(model: Model, is_time: bool) -> tuple[Model, str]:
    if is_time:
        return model, TIME
    name = next((letter for letter in "NMKDJ" if letter not in model.plates), edits.unused_name("Plate", model.plates))
    return edits.add_plate(model, name), name


def _finish(canvas: Canvas, title: str, made: Callable[[], Model], region: str) -> None:
    gesture = object()
    if canvas.document.edit(title, lambda _: made(), gesture):
        canvas.workspace.reveal(Selection(regions=(region,)))
        if region != TIME:
            canvas.editor.rename_plate(region, gesture)


def drop_region(canvas: Canvas, at: Point, is_time: bool) -> None:
    """It takes in the nodes that it lands on."""
    if canvas.document.lens is not None:
        canvas.workspace.hinted.emit(HOLDS_STILL)
        return
    if is_time and TIME in canvas.document.model.regions:
        canvas.workspace.reveal(Selection(regions=(TIME,)))
        canvas.workspace.hinted.emit("A model has one time region. Drag nodes into it, or drag its corners.")
        return
    model, region = _with_region(canvas.document.committed, is_time)
    width, height = node_size(Variable("Some name"), model.looks.view)
    across, down = width / 2 + 80, height + 60
    bounds = round(at[0] - across), round(at[1] - down), round(at[0] + across), round(at[1] + down)
    made = partial(
        with_wanted_regions, place_region(model, region, bounds), wanted_regions(model, {region: bounds}, (), [region])
    )
    _finish(canvas, "Add time region" if is_time else "Add plate", made, region)


def surround_selection(canvas: Canvas, is_time: bool) -> None:
    """With nothing selected, it is an empty one."""
    selection, model = canvas.document.selection, canvas.document.committed
    nodes = [
        *with_contents(model.looks, selection).nodes,
        *(name for region in selection.regions for name in model.members(region)),
    ]
    if not nodes:
        drop_region(canvas, canvas.centre(), is_time)
        return
    model, region = _with_region(model, is_time)
    model = with_regions_fitted(edits.set_membership(model, region, nodes), [region])
    _finish(canvas, "Repeat in time" if is_time else "Add plate", lambda: model, region)


class Resize(Gesture):
    hint = "The nodes whose centres are inside will belong to it  ·  Escape cancels"

    def __init__(self, canvas: Canvas, position: QPointF, region: str, corner: int) -> None:
        super().__init__(canvas, position)
        points = corners(self.diagram.regions[region].bounds)
        self._region, self._corner, self._anchor = region, points[corner], points[corner - 2]
        self._wanted: dict[str, frozenset[str]] = {}
        self.cursor = Qt.CursorShape.SizeBDiagCursor if corner % 2 else Qt.CursorShape.SizeFDiagCursor
        self.document.select(Selection(regions=(region,)))

    def _bounds(self) -> Bounds:
        ends = []
        for fixed, corner, start, now in zip(self._anchor, self._corner, self.start, self.point, strict=True):
            moved = round(corner + now - start)
            ends.append(
                (fixed, max(moved, fixed + SMALLEST)) if corner > fixed else (min(moved, fixed - SMALLEST), fixed)
            )
        return ends[0][0], ends[1][0], ends[0][1], ends[1][1]

    def drag(self, position: QPointF, keys: Keys) -> None:
        if self.document.lens is not None:
            self.hint = HOLDS_STILL
            return
        model, bounds = self.document.committed, self._bounds()
        self.diagram.pinned = {self._region: bounds}
        self._wanted = wanted_regions(model, self.diagram.pinned, (), [self._region])
        self.document.preview(place_region(model, self._region, bounds))

    def release(self) -> None:
        if self.has_moved:
            shown = self.document.model
            self.document.edit("Resize", lambda _: with_wanted_regions(shown, self._wanted))

    def paint(self, painter: QPainter) -> None:
        inside = [
            self.diagram.nodes[name]
            for name, regions in self._wanted.items()
            if self._region in regions and name in self.diagram.nodes
        ]
        paint_highlights(painter, inside, pen(theme.current().accent, 1.5, Qt.PenStyle.DashLine))
