"""Painting a tornado's bars in a column of a list. The half for a lowered entry is hollow, for a raised one solid."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from pgmstudio.engine.sensitivity.records import Bar
from pgmstudio.gui import theme
from pgmstudio.gui.canvas.pens import LEFT, RIGHT, draw_text, font, pen
from pgmstudio.gui.docks.panel import Index

LEGEND = "□ entry lowered   ■ entry raised"
TEXT_SIZE, GAP, THICKNESS = 11, 5, 13


class BarPainter(QStyledItemDelegate):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._bars: Sequence[Bar] = ()
        self._least = self._span = self._margin = 0.0

    def show_bars(self, bars: Sequence[Bar]) -> None:
        ends = [end for bar in bars for end in (bar.low, bar.high, bar.watched.posterior)] or [0]
        self._bars, self._least, self._span = bars, min(ends), max(ends) - min(ends) or 1
        widths = (font(TEXT_SIZE)[1].horizontalAdvance(bars[0].watched.format(end)) for end in ends if bars)
        self._margin = max(widths, default=0) + 2 * GAP + 2

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        bar, colors, cell = self._bars[index.row()], theme.current(), QRectF(option.rect)
        margin = self._margin if cell.width() > 2.5 * self._margin else GAP
        inset = max(0, cell.height() - THICKNESS) / 2
        area = cell.adjusted(margin, inset, -margin, -inset)
        middle, low, high = (
            area.x() + area.width() * (each - self._least) / self._span
            for each in (bar.watched.posterior, bar.low, bar.high)
        )
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(colors.accent))
        halves = [(low, colors.panel), (high, colors.accent)]
        for end, fill in sorted(halves, key=lambda half: -abs(half[0] - middle)):  # both may lie on one side
            painter.setBrush(fill)
            painter.drawRect(QRectF(min(end, middle), area.y(), abs(end - middle), area.height()))
        painter.setPen(pen(colors.line))
        painter.drawLine(QLineF(middle, cell.top(), middle, cell.bottom()))
        left, right = min(low, high, middle) - margin, max(low, high, middle) + GAP
        for number, x, side in zip(sorted((bar.low, bar.high)), (left, right), (RIGHT, LEFT), strict=True):
            if margin > GAP:
                room = QRectF(x, cell.y(), margin - GAP, cell.height())
                draw_text(painter, room, bar.watched.format(number), TEXT_SIZE, colors.muted, side)
        painter.restore()
