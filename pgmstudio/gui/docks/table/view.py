"""The grid of cells: drawing them, and typing into them."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractItemModel, QItemSelectionModel, QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QAbstractItemView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from pgmstudio.gui import theme
from pgmstudio.gui.canvas.pens import draw_text, pen, translucent
from pgmstudio.gui.docks.panel import RIGHT, Index
from pgmstudio.gui.docks.table.grid import COUNT, Grid, cell_text
from pgmstudio.gui.docks.table.headers import PADDING, Bands, Corner, Heading
from pgmstudio.gui.widgets import configure
from pgmstudio.model.arrays import SUM_TOLERANCE
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.table import ProbabilityRows
from pgmstudio.model.errors import PGMError

Hint = QAbstractItemDelegate.EndEditHint
HEADINGS_SHARE, THINNEST_BAND, MOST_MEASURED = 0.65, 14, 400
_CTRL_OR_SHIFT = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
INTERVAL = " 0.012 to 0.34"
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def _sum_text(total: float) -> str:
    return f"{total:.7g} ≠ 1" if abs(total - 1) > SUM_TOLERANCE else "1"


class _Cells(QStyledItemDelegate):
    def __init__(self, view: "TableView") -> None:
        super().__init__(view)
        self._view, self._grid = view, view.grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colors, table, area = theme.current(), self._grid.table, option.rect
        if self._grid.is_blank(index):
            painter.fillRect(area, colors.window)
            return
        shown, state = self._grid.place(index)
        row = shown // self._grid.frame.elements
        font, color, has_sums = option.font, colors.text, isinstance(table, ProbabilityRows)
        total = table.sums[row] if isinstance(table, ProbabilityRows) else 1
        is_draft = abs(total - 1) > SUM_TOLERANCE if has_sums else row in table.draft_rows
        if is_draft:
            painter.fillRect(area, translucent(colors.danger, 0.08))
        if self._grid.is_sum(state):
            text, color = _sum_text(total), colors.danger if is_draft else colors.muted
        elif state >= len(self._grid.frame.states):
            text = self._grid.count(shown)
            color = colors.warning if table.counts is not None and not table.counts[row] else colors.muted
        else:
            value = self._grid.numbers(shown)[state]
            text = cell_text(value)
            if option.state & QStyle.StateFlag.State_Selected:
                painter.fillRect(area, translucent(colors.accent, 0.12))
            bar = QRectF(area.x(), area.y() + 4, (min(1, value) if has_sums else 0) * area.width(), area.height() - 8)
            painter.fillRect(bar, translucent(colors.line if table.invented[row] else colors.accent, 0.14))
            if self._view.shows_intervals and (interval := self._grid.interval(shown, state)):
                inner = QRectF(area).adjusted(PADDING, 0, -painter.fontMetrics().horizontalAdvance(text) - PADDING, 0)
                draw_text(painter, inner, interval, 10, colors.muted)
            if table.invented[row]:
                font.setItalic(True)
                color = colors.warning
            if option.state & QStyle.StateFlag.State_HasFocus:
                painter.setPen(pen(colors.accent, 2))
                painter.drawRect(QRectF(area).adjusted(1, 1, -1, -1))
        painter.setFont(font)
        painter.setPen(color)
        painter.drawText(area.adjusted(0, 0, -PADDING, 0), RIGHT, text)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor, place = QLineEdit(parent, alignment=RIGHT), self._grid.place(index)
        editor.textEdited.connect(lambda text: self._view.typing.emit(*place, text))
        return editor

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QLineEdit) and editor.isModified():
            self._view.typed.emit(*self._grid.place(index), editor.text())


class TableView(QTableView):
    typing = Signal(int, int, str)
    typed = Signal(int, int, str)
    typing_ended = Signal()

    def __init__(self) -> None:
        super().__init__()
        configure(self, accessibleName="Probability table")
        self.grid = Grid(self)
        self.is_narrowed, self.shows_intervals, self._fitted_width = False, True, 0
        self.least_width = 0
        """At which all its columns show."""
        self.headings = (
            Heading(Qt.Orientation.Horizontal, self, self.grid),
            Heading(Qt.Orientation.Vertical, self, self.grid),
        )
        self.corner = Corner(self, self.grid)
        self.setHorizontalHeader(self.headings[0])
        self.setVerticalHeader(self.headings[1])
        self.setModel(self.grid)
        self.setItemDelegate(_Cells(self))
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.headings[1].setDefaultSectionSize(theme.ROW_HEIGHT)
        self.setMinimumHeight(3 * theme.ROW_HEIGHT)

    def fit_headings(self) -> None:
        """Each as wide as its text, but leaving room for the numbers however many parents there are."""
        frame, metrics = self.grid.frame, self.fontMetrics()

        def width(*texts: str) -> int:
            return min(200, round(1.08 * metrics.horizontalAdvance(max(texts, key=len, default=""))) + 2 * PADDING + 8)

        wanted = [
            theme.ROW_HEIGHT - 2 if frame.transposed else width(f"{parent} =", *states)
            for parent, states in frame.parents
        ]
        room = HEADINGS_SHARE * (self.height() if frame.transposed else self.width())
        scale = min(1, room / (sum(wanted) or 1))
        bands = Bands([max(THINNEST_BAND, round(size * scale)) for size in wanted], frame.transposed)
        top, side = self.headings
        if frame.transposed:
            top.thickness = bands.edges[-1] or theme.ROW_HEIGHT
            side.thickness = width(*frame.titles, *(f"{parent} =" for parent, _ in frame.parents))
        else:
            top.thickness, side.thickness = theme.ROW_HEIGHT, bands.edges[-1] or width("Probability")
        titles = [state for _, states in frame.parents for state in states] if frame.transposed else frame.states
        top.setDefaultSectionSize(width("0.000123456" + INTERVAL * frame.is_fitted, *titles))
        for section in () if frame.transposed else range(len(frame.states), len(frame.titles)):
            top.resizeSection(section, width(COUNT if frame.is_fitted else "0.000123456"))
        self._narrow(self.width() - side.thickness - self.verticalScrollBar().sizeHint().width(), width)
        top.bands = side.bands = self.corner.bands = bands
        self.updateGeometries()
        self.corner.setGeometry(0, 0, side.thickness, top.thickness)
        self.corner.raise_()
        self.corner.update()

    def _narrow(self, room: int, width: Callable[..., int]) -> None:
        """Where a small table is too wide, its columns give up what their texts do not need, so that the sums show.

        A fitted table that fits only without its intervals leaves them to the tooltips.
        """
        grid, frame, top = self.grid, self.grid.frame, self.headings[0]
        is_small = 0 < len(frame.rows) * len(frame.states) <= MOST_MEASURED
        self.is_narrowed = is_small and top.length() > room and not frame.transposed
        self.least_width, self.shows_intervals = self.width() - room + top.length(), True
        if not self.is_narrowed:
            return
        numbers = grid.numbers(frame.rows)
        texts = [list(map(cell_text, column)) for column in numbers.T.tolist()]
        texts += [list(map(grid.count, frame.rows.tolist()))] if frame.is_fitted else []
        texts += [[_sum_text(total) for total in numbers.sum(axis=1).tolist()]] * frame.has_sums
        needed = [width(title, *column) - PADDING // 2 for title, column in zip(frame.titles, texts, strict=True)]
        self.least_width = self.width() - room + sum(needed)
        interval = self.fontMetrics().horizontalAdvance(INTERVAL) * frame.is_fitted
        self.shows_intervals = not sum(needed) <= room < sum(needed) + interval * len(frame.states)
        if self.shows_intervals:
            needed = [size + interval * (at < len(frame.states)) for at, size in enumerate(needed)]
        spare = max(0, room - sum(needed)) // len(needed)
        for section, size in enumerate(needed):
            top.resizeSection(section, size + spare)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.width() != self._fitted_width:  # the headings resize the viewport, which comes here too
            self._fitted_width = self.width()
            self.fit_headings()

    def finish_typing(self) -> None:
        if self.state() == QAbstractItemView.State.EditingState and (editor := self.indexWidget(self.currentIndex())):
            self.commitData(editor)
            self.closeEditor(editor, Hint.NoHint)

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        """Enter goes on to the same state in the next line, so that a whole column can be typed."""
        entered = hint == Hint.SubmitModelCache
        if (
            isinstance(editor, QLineEdit)
            and hint not in (Hint.NoHint, Hint.RevertModelCache)
            and not self._is_number(editor.text())
        ):
            editor.selectAll()
            return
        is_refused = isinstance(editor, QLineEdit) and hint == Hint.NoHint and not self._is_number(editor.text())
        super().closeEditor(editor, hint)
        if not is_refused:
            self.typing_ended.emit()
        if entered:
            self._step()

    def _step(self) -> None:
        frame, current = self.grid.frame, self.currentIndex()
        line, state = frame.oriented(current.row(), current.column())
        if len(frame.rows) == 1 and (len(frame.states) > 2 or not frame.has_sums):
            state = min(state + 1, len(frame.states) - 1)
        later = range(line + 1, len(frame.rows))
        if isinstance(table := self.grid.table, NoisyMax):  # one types the strengths and the leak
            line = next((each for each in later if not table.is_absence(int(frame.rows[each]))), line)
        else:
            line = next((each for each in later if not self.grid.is_blank(self.grid.cell(each, state))), line)
        self.setCurrentIndex(self.grid.cell(line, state))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _ENTER:
            before = self.currentIndex()
            super().keyPressEvent(event)
            is_jump = event.modifiers() & _CTRL_OR_SHIFT == Qt.KeyboardModifier.ControlModifier
            if is_jump and self.currentIndex() != before:
                # Qt would leave the selection behind, and a paste would land there.
                self.selectionModel().select(self.currentIndex(), QItemSelectionModel.SelectionFlag.ClearAndSelect)
        elif self.state() != QAbstractItemView.State.EditingState and self.currentIndex() != QModelIndex():
            self.edit(self.currentIndex())

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab goes from cell to cell, but leaves at the table's end instead of starting over."""
        action = self.CursorAction.MoveNext if next else self.CursorAction.MovePrevious
        here, there = self.currentIndex(), self.moveCursor(action, Qt.KeyboardModifier.NoModifier)
        start, end = (here, there) if next else (there, here)
        self.setTabKeyNavigation((start.row(), start.column()) < (end.row(), end.column()))
        return super().focusNextPrevChild(next)

    def _is_number(self, text: str) -> bool:
        try:
            self.grid.frame.parse(text)
        except PGMError:
            return not text.strip()
        return True
