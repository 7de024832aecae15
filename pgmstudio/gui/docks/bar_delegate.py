"""A bar in a cell of a list."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from pgmstudio.gui import theme
from pgmstudio.gui.docks.panel import Index, Role


class BarDelegate(QStyledItemDelegate):
    """Draws a probability as a bar, with a tick at another."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if (numbers := index.data(Role.UserRole)) is None:
            return
        colors, area = theme.current(), QRectF(option.rect).adjusted(12, 8, -12, -8)
        tick, *_, length = numbers
        painter.fillRect(area, colors.track)
        if length:
            painter.fillRect(QRectF(area.x(), area.y(), max(1, length * area.width()), area.height()), colors.accent)
        if tick is not None:
            painter.fillRect(
                QRectF(area.x() + tick * (area.width() - 2), area.y() - 3, 2, area.height() + 6), colors.muted
            )
