"""A column's values as bars: small in the list, and large with cut points that can be dragged."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from pgmstudio.gui import theme
from pgmstudio.gui.canvas.pens import CENTRE, RIGHT, draw_text, pen
from pgmstudio.gui.charts import round_ticks
from pgmstudio.gui.data_views import ColumnView
from pgmstudio.model.errors import counted
from pgmstudio.model.numbers import format_number

LINE, REACH, LABEL_WIDTH, WIDEST_BAR = 18, 6, 40, 12


def bar_color(view: ColumnView) -> QColor:
    colors = theme.current()
    return colors.shade if view.flag and not view.node else theme.mix(colors.panel, colors.accent, 0.55)


def paint_bars(painter: QPainter, area: QRectF, view: ColumnView) -> None:
    heights = view.heights or [count for _, count in view.values[: int(area.width() / 3)]]
    if not any(heights):
        return
    width = area.width() / len(heights) if view.heights else min(WIDEST_BAR, area.width() // len(heights))
    gap, tallest, color = int(width >= 5 or not view.heights), max(heights), bar_color(view)
    for at, count in enumerate(heights):
        left, right = round(area.x() + at * width), round(area.x() + (at + 1) * width)
        height = math.ceil(area.height() * count / tallest)  # a rare value still shows
        painter.fillRect(QRectF(left, area.bottom() - height, right - left - gap, height), color)


class Histogram(QWidget):
    cuts_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.view: ColumnView | None = None
        self.cuts: list[float] = []
        self._held: int | None = None
        self.setAccessibleName("Histogram")
        self.setMouseTracking(True)
        self.setMinimumHeight(3 * LINE)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def show_column(self, view: ColumnView) -> None:
        if view != self.view:
            self.view, self.cuts, self._held = view, list(view.cuts), None
            self.setAccessibleDescription(view.summary)
            self.setToolTip(
                "Drag a cut to move it, or off the plot to remove it. Double-click to add one." * view.is_cut
            )
            self.update()

    @property
    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(4, 16, -4, -16)

    def x_of(self, value: float) -> float:
        assert self.view is not None
        low, high = self.view.span
        return self._area.x() + (value - low) / (high - low) * self._area.width()

    def _value_at(self, x: float) -> float:
        """With no more digits than a pixel is worth."""
        assert self.view is not None
        low, high = self.view.span
        pixel = (high - low) / self._area.width()
        return round(low + (x - self._area.x()) * pixel, -math.ceil(math.log10(pixel)) + 1)

    def _cut_near(self, at: QPointF) -> int | None:
        near = [(abs(self.x_of(cut) - at.x()), position) for position, cut in enumerate(self.cuts)]
        return min(near)[1] if near and min(near)[0] <= REACH else None

    @property
    def _is_cuttable(self) -> bool:
        return self.view is not None and self.view.is_cut and bool(self.view.heights)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._is_cuttable and event.button() == Qt.MouseButton.LeftButton:
            self._held = self._cut_near(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is not None:
            self.cuts[self._held] = self._value_at(event.position().x())
            self.update()
        elif self._is_cuttable and self._cut_near(event.position()) is not None:
            self.setCursor(Qt.CursorShape.SplitHCursor)
        else:
            self.unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held = self._held, None
        if held is not None and self.view is not None and tuple(self.cuts) != self.view.cuts:
            if not self._area.left() < event.position().x() < self._area.right():
                del self.cuts[held]
            self.cuts = self.cuts or list(self.view.cuts)
            self.cuts_chosen.emit(tuple(sorted(set(self.cuts))))
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._is_cuttable:
            self.cuts_chosen.emit(tuple(sorted({*self.cuts, self._value_at(event.position().x())})))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.view is not None:
            with QPainter(self) as painter:
                (self._paint_numbers if self.view.heights else self._paint_values)(painter, self.view)

    def _paint_numbers(self, painter: QPainter, view: ColumnView) -> None:
        colors, area = theme.current(), self._area
        paint_bars(painter, area, view)
        painter.setPen(pen(colors.border))
        painter.drawLine(QLineF(area.bottomLeft(), area.bottomRight()))
        for value, text in round_ticks(*view.span, area.width() / 55):
            draw_text(painter, self._label(self.x_of(value), area.bottom() + 1), text, 10, colors.muted, CENTRE)
        taken = -math.inf
        for cut in sorted(self.cuts):
            if area.left() <= (x := self.x_of(cut)) <= area.right():
                painter.setPen(pen(colors.text, 1, Qt.PenStyle.DashLine))
                painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
                if x - taken >= 0.8 * LABEL_WIDTH:
                    taken = x
                    draw_text(painter, self._label(x, 0), format_number(cut, 4), 10, colors.text, CENTRE)

    def _label(self, x: float, top: float) -> QRectF:
        return QRectF(max(-12, min(x - 30, self.width() - 48)), top, 60, 15)

    def _paint_values(self, painter: QPainter, view: ColumnView) -> None:
        colors, room = theme.current(), self.height() // LINE
        shown = view.values[: room - (view.distinct > min(room, len(view.values)))]
        tallest = max((count for _, count in shown), default=0) or 1
        for at, (text, count) in enumerate(shown):
            line = QRectF(0, at * LINE, self.width(), LINE - 2)
            color = theme.mix(colors.panel, bar_color(view), 0.5)
            painter.fillRect(QRectF(0, line.y(), math.ceil(line.width() * count / tallest), line.height()), color)
            draw_text(painter, line.adjusted(5, 0, -70, 0), " ".join(text.split()), 11, colors.text)
            draw_text(painter, line.adjusted(0, 0, -5, 0), f"{count:,}", 11, colors.text, RIGHT)
        if others := view.distinct - len(shown):
            line = QRectF(5, len(shown) * LINE, self.width(), LINE - 2)
            draw_text(painter, line, f"and {counted(others, 'more value')}", 11, colors.muted)
