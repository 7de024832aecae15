"""The table's headings: the node's states along one side, its parents' along the other, their names in the corner."""

from bisect import bisect_right
from itertools import accumulate

from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from pgmstudio.gui import theme
from pgmstudio.gui.docks.table.grid import Grid

PADDING = 8


def _draw(painter: QPainter, area: QRect, text: str, color: QColor, bold: bool = False, right: bool = False) -> None:
    font = painter.font()
    font.setWeight(font.Weight.DemiBold if bold else font.Weight.Normal)
    painter.setFont(font)
    painter.setPen(color)
    margin = min(PADDING, area.width() // 8)
    inner = area.adjusted(margin, 0, -margin, 0)
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, inner.width())
    painter.drawText(inner, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


class Bands:
    """The strip that each parent gets: side by side, or stacked when the table is transposed."""

    def __init__(self, sizes: list[int], transposed: bool) -> None:
        self.edges, self.transposed = [0, *accumulate(sizes)], transposed

    def split(self, area: QRect) -> list[QRect]:
        spans = [(start, end - start) for start, end in zip(self.edges, self.edges[1:], strict=False)]
        if self.transposed:
            return [QRect(area.x(), area.y() + start, area.width(), size) for start, size in spans]
        return [QRect(area.x() + start, area.y(), size, area.height()) for start, size in spans]

    def at(self, point: QPointF) -> int:
        return min(
            max(bisect_right(self.edges, point.y() if self.transposed else point.x()) - 1, 0), len(self.edges) - 2
        )


class Heading(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, view: QTableView, grid: Grid) -> None:
        super().__init__(orientation, view)
        self._grid = grid
        self.bands = Bands([], False)
        self.thickness = theme.ROW_HEIGHT
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        return QSize(self.thickness, self.thickness)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        frame, colors = self._grid.frame, theme.current()
        is_across = self.orientation() == Qt.Orientation.Horizontal
        painter.fillRect(rect, colors.border)
        painter.fillRect(rect.adjusted(0, 0, -1, -1), colors.window)
        if is_across != frame.transposed:
            is_state = section < len(frame.states)
            _draw(painter, rect, frame.titles[section], colors.text if is_state else colors.muted, is_state, is_across)
        elif not frame.parents:
            _draw(painter, rect, "Probability" if frame.has_sums else "Value", colors.muted, right=is_across)
        else:
            # A state that is the same as in the line before recedes, so that the groups stand out.
            own, before = (frame.row_states(int(frame.rows[at])) for at in (section, section - 1))
            for level, area in enumerate(self.bands.split(rect)):
                repeats = section > 0 and own[: level + 1] == before[: level + 1]
                _draw(painter, area, own[level], colors.muted if repeats else colors.text, right=is_across)


class Corner(QWidget):
    """The parents' names. Drag one to reorder them; click one to filter by its state."""

    moved = Signal(int, int)
    clicked = Signal(int, QPoint)

    def __init__(self, view: QTableView, grid: Grid) -> None:
        super().__init__(view, toolTip="Drag a parent to reorder. Click it to filter by its state.")
        self._grid = grid
        self.bands = Bands([], False)
        self._drag: tuple[int, int] | None = None
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, colors = self._grid.frame, theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colors.border)
            painter.fillRect(self.rect().adjusted(0, 0, -1, -1), colors.window)
            for level, ((parent, _), area) in enumerate(
                zip(frame.parents, self.bands.split(self.rect()), strict=False)
            ):
                if self._drag and level == self._drag[0]:
                    painter.fillRect(area, colors.tint)
                filtered = parent in frame.filters
                _draw(
                    painter,
                    area,
                    f"{parent} =" if filtered else parent,
                    colors.accent if filtered else colors.text,
                    True,
                )
            if self._drag and self._drag[0] != self._drag[1]:
                edge = max(0, self.bands.edges[self._drag[1] + (self._drag[1] > self._drag[0])] - 3)
                line = QRect(0, edge, self.width(), 3) if frame.transposed else QRect(edge, 0, 3, self.height())
                painter.fillRect(line, colors.accent)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._grid.frame.parents:
            self._drag = (self.bands.at(event.position()),) * 2
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = self._drag[0], self.bands.at(event.position())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        self.update()
        if drag and drag[0] != drag[1]:
            self.moved.emit(*drag)
        elif drag:
            self.clicked.emit(drag[0], self.mapToGlobal(self.bands.split(self.rect())[drag[0]].bottomLeft()))
