"""The part of the canvas that holds the camera, and keeps it on the diagram as that changes."""

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from pgmstudio.figure.shapes import Bounds
from pgmstudio.gui.canvas.camera import Camera
from pgmstudio.gui.canvas.focus_bar import FocusBar
from pgmstudio.gui.canvas.overview import Overview
from pgmstudio.gui.canvas.scene import Scene
from pgmstudio.gui.document import Document
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.looks import Point, Selection

FIT_MARGIN = 24
LEGIBLE_ZOOM = 0.5
SLACK = 30
"""A diagram counts as in view if no more than a frame's edge is cut off."""


class Viewport(QWidget):
    camera_changed = Signal()

    def __init__(self, workspace: Workspace, document: Document) -> None:
        super().__init__()
        self.workspace, self.document = workspace, document
        self.scene = Scene(document)
        self.diagram = self.scene.diagram
        self.camera = Camera()
        self.overview = Overview(self)
        self.focus_bar = FocusBar(self, document)
        self._left: tuple[Camera, bool] | None = None
        """During a focus: the camera before it, and whether that kept fitting."""
        self._keeps_fitting, self._unfolded = bool(document.model.variables), self._unfolding()
        self._top: int | None = None
        self._hurry = QTimer(self, singleShot=True, interval=90)
        self._hurry.timeout.connect(self.update)
        document.changed.connect(self._follow_model)
        document.lens_changed.connect(self._follow_model)

    def visible(self) -> Bounds:
        return self.camera.visible(self.size())

    def shows_all(self, lost_height: int = 0) -> bool:
        bounds, view = self.diagram.bounds(), self.rect().adjusted(-SLACK, -SLACK, SLACK, -lost_height or SLACK)
        return bounds is None or view.contains(self.camera.screen_rect(bounds).toRect())

    def centre(self) -> Point:
        return self.camera.to_diagram(QRectF(self.rect()).center())

    def look(self, camera: Camera) -> None:
        self.camera, self._keeps_fitting = camera, False
        self._hurry.start()
        self.overview.follow_camera()
        self.camera_changed.emit()
        self.update()

    def zoom_by(self, factor: float) -> None:
        self.look(self.camera.zoomed(factor, QRectF(self.rect()).center()))

    def fit(self, selection: Selection | None = None) -> None:
        if bounds := self.diagram.bounds(selection):
            covered = 0 if self.document.lens is None else self.focus_bar.sizeHint().height()
            self.look(Camera.fitting(bounds, self.size() - QSize(0, covered), FIT_MARGIN).panned(QPointF(0, covered)))
            self._keeps_fitting = selection is None

    def reveal(self, selection: Selection) -> None:
        """Move the camera only if the selection cannot be read where it is."""
        if bounds := self.diagram.bounds(selection):
            view, area = QRectF(self.rect()), self.camera.screen_rect(bounds)
            if self.camera.zoom < LEGIBLE_ZOOM * 0.6:
                self.fit(selection)
            elif self._keeps_fitting and (selection.groups or not view.contains(area)):
                self.fit()
            elif not view.contains(area):
                is_small = 2 * area.width() < view.width() and 2 * area.height() < view.height()
                if is_small and view.contains(area.center()):  # a nudge keeps the rest where the user expects it
                    x = max(0, -area.left()) - max(0, area.right() - view.right())
                    y = max(0, -area.top()) - max(0, area.bottom() - view.bottom())
                    self.look(self.camera.panned(QPointF(x, y)))
                else:
                    self.look(Camera.fitting(bounds, self.size(), FIT_MARGIN, self.camera.zoom))

    def _unfolding(self) -> tuple[str, int]:
        return self.document.project.looks.unfolding, self.document.project.looks.copies

    def _follow_model(self) -> None:
        other_view = self.diagram.model.looks.view != self.document.model.looks.view
        spread = self.document.model.looks.spread / self.diagram.model.looks.spread
        was_unfolded, self._unfolded = self._unfolded, self._unfolding()
        places = self.diagram.model.looks.positions
        self.scene.follow()
        self.focus_bar.follow()
        if self.document.lens is not None:
            self._left = self._left or (self.camera, self._keeps_fitting)
            if places is not self.diagram.model.looks.positions:
                self.fit()
        elif self._left is not None:
            self._return_from_focus(was_unfolded != self._unfolded)
        elif was_unfolded != self._unfolded or (other_view and self._keeps_fitting):
            self.fit()
        elif other_view:  # the same nodes stay in the middle
            x, y = self.centre()
            self.look(Camera.centred((x * spread, y * spread), self.size(), self.camera.zoom))
        self.update()

    def _return_from_focus(self, must_fit: bool) -> None:
        assert self._left is not None
        (camera, was_fitting), self._left = self._left, None
        self.look(camera)
        if was_fitting or must_fit:
            self.fit()
        else:
            self.reveal(self.document.selection)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.focus_bar.setGeometry(0, 0, self.width(), self.focus_bar.sizeHint().height())
        top, self._top = self._top, self.mapTo(self.window(), QPoint()).y()
        if self._keeps_fitting:
            self.fit()
        elif top is not None and self.isVisible():  # the diagram holds still when a strip appears above it
            self.camera = self.camera.panned(QPointF(0, top - self._top))
        self.overview.follow_camera()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms; two fingers on a touchpad pan, or zoom with Ctrl."""
        turn, keys = event.angleDelta(), event.modifiers()
        is_touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase or turn.x() != 0
        if keys & Qt.KeyboardModifier.ControlModifier or not (is_touchpad or keys & Qt.KeyboardModifier.ShiftModifier):
            self.look(self.camera.zoomed(1.2 ** (turn.y() / 120), event.position()))
        else:
            by = QPointF(turn) / 2 if event.pixelDelta().isNull() else QPointF(event.pixelDelta())
            self.look(self.camera.panned(by if is_touchpad else QPointF(by.y(), 0)))
