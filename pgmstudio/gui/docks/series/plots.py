"""Lanes over one shared axis, which zooms and pans, with a cursor."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from pgmstudio.figure.text import text_width
from pgmstudio.gui import theme
from pgmstudio.gui.canvas.pens import CENTRE, RIGHT, draw_text, pen, translucent
from pgmstudio.gui.charts import round_ticks
from pgmstudio.gui.docks.series.lane_painter import TITLE, paint_lane
from pgmstudio.gui.docks.series.lanes import Lane
from pgmstudio.gui.widgets import configure, row

LEFT, AXIS, SPARE, LOWEST_LANE, FEWEST_ROWS = 52, 18, 14, 62, 4
HINT = "Click or drag for the cursor  ·  Scroll to zoom  ·  Shift-scroll or middle-drag to pan  ·  Double-click for all"


class Plots(QWidget):
    row_chosen = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        configure(self, accessibleName=name, toolTip=HINT, focusPolicy=Qt.FocusPolicy.StrongFocus, minimumWidth=200)
        self.lanes: Sequence[Lane] = ()
        self.count, self.cursor_row, self.predicted_from = 0, 0, 0
        self.start, self.span = 0.0, 1.0
        self.placeholder, self.is_dimmed = "", False
        self.is_ordered = True
        """Whether neighbouring rows belong together, so that a line may join them."""
        self.row_title: Callable[[int], str] = "{:,}".format
        self._grabbed: float | None = None
        self._scroller = QScrollBar(Qt.Orientation.Vertical)
        self._scroller.valueChanged.connect(lambda _: self.update())
        self.setLayout(row(None, self._scroller))

    def show_lanes(self, lanes: Sequence[Lane], count: int) -> None:
        shows_all = self.span >= self.count
        self.lanes, self.count = lanes, count
        self.setAccessibleDescription(", ".join(lane.title for lane in lanes))
        self.look(self.start, count if shows_all else self.span)

    def show_cursor(self, position: int) -> None:
        is_new, self.cursor_row = position != self.cursor_row, position
        is_lost = is_new and not self.start - 1 < position < self.start + self.span
        self.look(position - self.span / 2 if is_lost else self.start, self.span)

    def look(self, start: float, span: float) -> None:
        self.span = max(min(FEWEST_ROWS, self.count), min(span, self.count), 1)
        self.start = max(0, min(start, self.count - self.span))
        self.update()

    @property
    def _width(self) -> int:
        return max(1, self.width() - LEFT - SPARE)

    def row_at(self, x: float) -> float:
        return self.start + (x - LEFT) / self._width * self.span

    def x_of(self, position: float) -> float:
        return LEFT + (position - self.start) / self.span * self._width

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, room = theme.current(), self.height() - AXIS
        shown = max(1, min(len(self.lanes), room // LOWEST_LANE))
        self._scroller.setRange(0, max(0, len(self.lanes) - shown))
        self._scroller.setPageStep(shown)
        self._scroller.setVisible(len(self.lanes) > shown)
        with QPainter(self) as painter:
            if not self.lanes or not self.count or room < 40:
                painter.setPen(colors.muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), flags, self.placeholder)
                return
            edges = np.floor(np.linspace(self.start, self.start + self.span, self._width + 1) + 1e-9).astype(np.intp)
            painter.setOpacity(0.4 if self.is_dimmed else 1)
            for place, lane in enumerate(self.lanes[self._scroller.value() :][:shown]):
                paint_lane(
                    painter,
                    QRect(LEFT, place * (room // shown), self._width, room // shown),
                    lane,
                    edges,
                    self.is_ordered,
                )
            painter.setOpacity(1)
            self._paint_axis(painter, room, room // shown)

    def _paint_axis(self, painter: QPainter, bottom: int, lane_height: int) -> None:
        colors, right = theme.current(), LEFT + self._width
        tops, height = range(TITLE, bottom - TITLE, lane_height), lane_height - TITLE - 4  # lines spare the titles
        if 0 < self.predicted_from < self.count and (x := self.x_of(self.predicted_from)) < right:
            painter.setPen(pen(colors.text, 1, Qt.PenStyle.DashLine))
            painter.drawLines([QLineF(x, top, x, top + height) for top in tops if x >= LEFT])
            draw_text(painter, QRectF(right - 70, 1, 70, 15), "prediction", 10, colors.muted, RIGHT)
        ticks = round_ticks(
            self.start - 0.5,
            self.start + self.span - 0.5,
            min(self.span, self._width / 45 if self.span < 20 else self._width / 70),
        )
        room = min(120, self._width / max(1, len(ticks)))
        for value, _ in ticks:
            if value == int(value) and 0 <= value < self.count:
                area = QRectF(self.x_of(value + 0.5) - room / 2, bottom, room, AXIS - 2)
                title = self.row_title(int(value))
                overhang = area.center().x() + min(room, text_width(title, 10)) / 2 - self.width() + 2
                area.translate(-max(0, overhang), 0)
                draw_text(painter, area, title, 10, colors.muted, CENTRE)
        if LEFT <= (x := self.x_of(self.cursor_row + 0.5)) <= right:
            for top in tops:
                painter.fillRect(QRectF(x - 2, top, 4, height), translucent(colors.panel, 0.6))
                painter.fillRect(QRectF(x - 0.75, top, 1.5, height), colors.text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = None if event.button() == Qt.MouseButton.LeftButton else self.row_at(event.position().x())
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = self.row_at(event.position().x())
        if self._grabbed is not None:
            self.look(self.start + self._grabbed - position, self.span)
        elif self.lanes:
            self.row_chosen.emit(max(int(self.start), min(math.floor(position), math.ceil(self.start + self.span) - 1)))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.look(0, self.count)

    def zoom(self, factor: float, about: float) -> None:
        span = max(min(FEWEST_ROWS, self.count), self.span / factor)
        self.look(about - (about - self.start) * span / self.span, span)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.look(self.start - (turn.x() or turn.y()) / 1200 * self.span, self.span)
        else:
            self.zoom(1.4 ** (turn.y() / 120), self.row_at(event.position().x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key()):
            self.row_chosen.emit(max(0, min(self.count - 1, self.cursor_row + step * max(1, int(self.span / 100)))))
        elif event.text() in ("+", "=", "-"):
            self.zoom(0.5 if event.text() == "-" else 2, self.cursor_row + 0.5)
        else:
            super().keyPressEvent(event)
