"""A map of the whole diagram in the canvas's corner, shown while part of it is out of view."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from pgmstudio.gui import theme as themes
from pgmstudio.gui.canvas.camera import Camera, rects
from pgmstudio.gui.canvas.pens import NO_BRUSH, NO_PEN, pen, translucent

if TYPE_CHECKING:
    from pgmstudio.gui.canvas.viewport import Viewport


class Overview(QWidget):
    def __init__(self, canvas: Viewport) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._camera = Camera()
        self._map: tuple[themes.Theme, QPixmap] | None = None
        self.setFixedSize(168, 104)
        self.setAccessibleName("Overview map")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()
        self._redraw = QTimer(self, singleShot=True, interval=150)
        self._redraw.timeout.connect(self._forget_map)
        canvas.document.changed.connect(self._redraw.start)
        canvas.document.lens_changed.connect(self._redraw.start)

    def follow_camera(self) -> None:
        canvas = self._canvas
        bounds, (left, top, right, bottom) = canvas.diagram.bounds(), canvas.visible()
        overflows = bounds is not None and (
            bounds[0] < left or bounds[1] < top or bounds[2] > right or bounds[3] > bottom
        )
        self.move(canvas.width() - self.width() - 10, canvas.height() - self.height() - 10)
        self.setVisible(overflows and canvas.workspace.settings.flag("overview", True))
        self.update()

    def _forget_map(self) -> None:
        self._map = None
        self.follow_camera()

    def _draw_map(self, theme: themes.Theme) -> QPixmap:
        diagram, ratio = self._canvas.diagram, self.devicePixelRatioF()
        self._camera = Camera.fitting(diagram.bounds() or (0, 0, 1, 1), self.size(), 8)
        pixmap = QPixmap(self.size() * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(theme.panel)
        with QPainter(pixmap) as painter:
            corners = diagram.nodes.bounds * self._camera.zoom + (self._camera.x, self._camera.y) * 2
            corners[:, 2:] = np.maximum(corners[:, 2:], corners[:, :2] + 1)
            painter.setPen(NO_PEN)
            for color, part in (
                (theme.shade, corners),
                (theme.accent, corners[diagram.nodes.rows_of(diagram.model.evidence)]),
            ):
                painter.setBrush(color)
                painter.drawRects(rects(part))
            for outline in diagram.boxes.shapes.values():
                painter.fillRect(self._camera.screen_rect(outline.bounds), theme.line)
        return pixmap

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = themes.current()
        if self._map is None or self._map[0] is not theme:
            self._map = theme, self._draw_map(theme)
        frame = QRectF(self.rect()).adjusted(0, 0, -1, -1)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._map[1])
            painter.setPen(pen(theme.border))
            painter.setBrush(NO_BRUSH)
            painter.drawRect(frame)
            painter.setPen(pen(theme.accent))
            painter.setBrush(translucent(theme.accent, 0.1))
            painter.drawRect(self._camera.screen_rect(self._canvas.visible()).intersected(frame))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        canvas = self._canvas
        canvas.look(Camera.centred(self._camera.to_diagram(event.position()), canvas.size(), canvas.camera.zoom))

    mouseMoveEvent = mouseDoubleClickEvent = mousePressEvent
