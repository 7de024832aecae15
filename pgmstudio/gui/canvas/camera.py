"""Which part of the diagram the canvas shows."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QTransform

from pgmstudio.figure.shapes import Bounds
from pgmstudio.model.arrays import Floats
from pgmstudio.model.looks import Point

SMALLEST_ZOOM, LARGEST_ZOOM = 0.005, 4.0


def rect(bounds: Bounds) -> QRectF:
    return QRectF(bounds[0], bounds[1], bounds[2] - bounds[0], bounds[3] - bounds[1])


def rects(bounds: Floats) -> list[QRectF]:
    left, top, right, bottom = bounds.T
    return list(map(QRectF, left.tolist(), top.tolist(), (right - left).tolist(), (bottom - top).tolist()))


@dataclass(frozen=True)
class Camera:
    """A diagram point p is at p * zoom + (x, y) on the screen."""

    zoom: float = 1.0
    x: float = 0.0
    y: float = 0.0

    @classmethod
    def centred(cls, point: Point, size: QSize, zoom: float) -> "Camera":
        return cls(zoom, size.width() / 2 - point[0] * zoom, size.height() / 2 - point[1] * zoom)

    @classmethod
    def fitting(cls, bounds: Bounds, size: QSize, margin: float, largest: float = 1.0) -> "Camera":
        area = rect(bounds)
        zoom = min((size.width() - 2 * margin) / area.width(), (size.height() - 2 * margin) / area.height())
        return cls.centred((area.center().x(), area.center().y()), size, max(1e-6, min(largest, zoom)))

    @property
    def transform(self) -> QTransform:
        return QTransform(self.zoom, 0, 0, self.zoom, self.x, self.y)

    def to_diagram(self, point: QPointF) -> Point:
        return (point.x() - self.x) / self.zoom, (point.y() - self.y) / self.zoom

    def to_screen(self, point: Point) -> QPointF:
        return QPointF(point[0] * self.zoom + self.x, point[1] * self.zoom + self.y)

    def screen_rect(self, bounds: Bounds) -> QRectF:
        return self.transform.mapRect(rect(bounds))

    def visible(self, size: QSize, margin: float = 0) -> Bounds:
        far = QPointF(size.width() + margin, size.height() + margin)
        return (*self.to_diagram(QPointF(-margin, -margin)), *self.to_diagram(far))

    def panned(self, by: QPointF) -> "Camera":
        return Camera(self.zoom, self.x + by.x(), self.y + by.y())

    def zoomed(self, factor: float, about: QPointF) -> "Camera":
        """The point under `about` stays there."""
        zoom, (x, y) = (
            max(min(SMALLEST_ZOOM, self.zoom), min(LARGEST_ZOOM, self.zoom * factor)),
            self.to_diagram(about),
        )
        return Camera(zoom, about.x() - x * zoom, about.y() - y * zoom)
