"""A figure as its file will look."""

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from pgmstudio.figure.marks import Drawing
from pgmstudio.figure.svg import size_of
from pgmstudio.gui import picture, theme

LARGEST_ZOOM, PADDING, CHECKER = 1.6, 20, 8


class Preview(QWidget):
    """On white, or on a chequerboard where the figure is transparent."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview of the figure")
        self.setMinimumSize(380, 300)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._source: QSvgRenderer | QImage | None = None
        self._drawing: Drawing | None = None
        self._is_transparent = False

    def sizeHint(self) -> QSize:
        return QSize(600, 480)

    def show_drawing(self, drawing: Drawing | None, pixels: QImage | None, is_transparent: bool) -> None:
        """`pixels` stand in for a large figure."""
        if drawing is not self._drawing:
            self._drawing = drawing
            self._source = picture.renderer_of(drawing, True) if drawing and pixels is None else pixels
        self._is_transparent = is_transparent
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.current().border)
            painter.setBrush(theme.current().border)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            if self._drawing is None or self._source is None:
                return
            size, room = QSizeF(*size_of(self._drawing)), self.size() - QSize(2 * PADDING, 2 * PADDING)
            zoom = min(LARGEST_ZOOM, room.width() / size.width(), room.height() / size.height())
            area = QRectF(0, 0, size.width() * zoom, size.height() * zoom)
            area.moveCenter(QRectF(self.rect()).center())
            painter.fillRect(area, _chequerboard() if self._is_transparent else QBrush(Qt.GlobalColor.white))
            if isinstance(self._source, QImage):
                dots = (area.size() * self.devicePixelRatioF()).toSize()
                painter.drawImage(area, self._source.scaled(dots, mode=Qt.TransformationMode.SmoothTransformation))
            else:
                self._source.render(painter, area)


def _chequerboard() -> QBrush:
    tile = QPixmap(2 * CHECKER, 2 * CHECKER)
    tile.fill(Qt.GlobalColor.white)
    with QPainter(tile) as painter:
        for corner in (0, CHECKER):
            painter.fillRect(corner, corner, CHECKER, CHECKER, QColor("#ececec"))
    return QBrush(tile)
