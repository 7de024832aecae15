"""What all docks share: following the current document, and lists that cost only what is in view."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from pgmstudio.gui import tab_order, theme
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis
from pgmstudio.gui.widgets import configure, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.looks import Selection

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
MEASURED_ROWS, CELL_PADDING, MOST_WRAPPED = 16, 18, 50


class Panel(QWidget):
    follows: ClassVar[tuple[str, ...]] = ()
    """The workspace's signals after which `refresh` is called. A hidden panel catches up when it shows."""
    covers_whole: ClassVar[bool] = False
    """Whether it puts every question to the whole of an excerpt, and none to the drawn graph."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.is_held: Callable[[Document], bool] = lambda _: False
        """Whether a gate keeps it from this document. The gate may hear of a change later than the panel does."""
        tab_order.install()
        self.setProperty("role", "panel")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        for name in ("switched", *self.follows):
            getattr(workspace, name).connect(self.catch_up)

    @property
    def document(self) -> Document:
        assert self.workspace.current is not None  # docks show only beside a document
        return self.workspace.current

    @property
    def is_shown(self) -> bool:
        """Qt calls a dock visible even while another's tab is in front, so the dock's frame notes that."""
        if (document := self.workspace.current) is None or not self.isVisible():
            return False
        widget: QWidget | None = self
        while widget is not None:
            if widget.property("behind") or (isinstance(widget, Panel) and widget.is_held(document)):
                return False
            widget = widget.parentWidget()
        return True

    def catch_up(self) -> None:
        if self.is_shown:
            self.refresh(self.document)
        else:
            self.emphasise(None)

    def refresh(self, document: Document) -> None:
        """Show the document as it is now."""

    def emphasise(self, emphasis: Emphasis | None) -> None:
        """Point something out on the canvas for as long as this panel shows."""
        self.workspace.emphasise(self, emphasis if emphasis is not None and self.is_shown else None)

    def reveal_node(self, name: str) -> None:
        """An answer may name a node that is not drawn."""
        if name in self.document.model.variables:
            self.workspace.reveal(Selection((name,)))

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()

    def hideEvent(self, event: QHideEvent) -> None:
        self.emphasise(None)


Cell = Callable[[int, int, int], object]
"""From a row, a column and a role to Qt's data for them."""


def text_data(text: str, role: int) -> str | None:
    """Qt's data for a cell that has its own text as its tooltip."""
    return text if role == Role.DisplayRole else tooltip(text) if role == Role.ToolTipRole else None


class Rows(QAbstractTableModel):
    def __init__(self, parent: QObject, titles: Sequence[str]) -> None:
        super().__init__(parent)
        self.titles = titles
        self.numeric: Sequence[int] = ()
        self._count = 0
        self._cell: Cell = lambda *_: None

    def replace(self, count: int, cell: Cell, titles: Sequence[str] | None = None) -> None:
        if count == self._count and (titles is None or list(titles) == list(self.titles)):
            self._cell = cell
        else:
            self.beginResetModel()
            self._count, self._cell, self.titles = count, cell, titles or self.titles
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.titles)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return RIGHT if index.column() in self.numeric else None
        return self._cell(index.row(), index.column(), role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return RIGHT if section in self.numeric else Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        return self.titles[section] if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None


class RowList(QTableView):
    """Rows whose cells come from a function. When there are none, it says what to do."""

    def __init__(self, name: str, titles: Sequence[str] = ("",), placeholder: str = "") -> None:
        super().__init__(showGrid=False, wordWrap=False)
        configure(self, accessibleName=name, tabKeyNavigation=False)
        self.setProperty("role", "list")
        self.placeholder = placeholder
        self._wraps = False
        self.rows = Rows(self, titles)
        self.setModel(self.rows)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(theme.ROW_HEIGHT)
        self.horizontalHeader().setVisible(any(titles))
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setMinimumHeight(2 * theme.ROW_HEIGHT)
        self._least_widths: dict[int, int] = {}
        self.verticalScrollBar().valueChanged.connect(self._widen_numbers)
        self.horizontalHeader().sectionResized.connect(self._rewrap)

    def show_rows(self, count: int, cell: Cell, titles: Sequence[str] | None = None) -> None:
        self.rows.replace(count, cell, titles)
        self._widen_numbers()
        self._rewrap()
        self.viewport().update()

    def _widen_numbers(self) -> None:
        """A number with its digits cut off misleads, so a fixed column grows to hold those in view."""
        first = max(0, self.rowAt(0))
        in_view = range(first, min(first + MEASURED_ROWS, self.rows.rowCount()))
        for part, least in self._least_widths.items():
            if part in self.rows.numeric and part < self.rows.columnCount():
                texts = (self.rows.index(line, part).data() or "" for line in in_view)
                widest = max((self.fontMetrics().horizontalAdvance(str(text)) for text in texts), default=0)
                self.setColumnWidth(part, max(least, min(2 * least, widest + CELL_PADDING)))

    def wrap_rows(self, wraps: bool = True) -> None:
        """Long texts take more lines, for as long as the list is short."""
        self._wraps = wraps
        self.setWordWrap(wraps)
        self._rewrap()

    def _rewrap(self) -> None:
        if self._wraps:
            self.setWordWrap(is_short := self.rows.rowCount() <= MOST_WRAPPED)
            for line in range(self.rows.rowCount() if is_short else 0):
                self.setRowHeight(line, max(theme.ROW_HEIGHT, self.sizeHintForRow(line) + 4))

    def show_texts(self, rows: Sequence[Sequence[str]]) -> None:
        self.show_rows(len(rows), lambda position, part, role: text_data(rows[position][part], role))

    def retitle(self, *titles: str) -> None:
        self.rows.titles = titles
        self.rows.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(titles) - 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.clicked.emit(self.currentIndex())  # Qt's `activated` would come twice for a click on some desktops
        else:
            super().keyPressEvent(event)

    def free_columns(self) -> None:
        """They can be dragged to any width, and the last takes what is left."""
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.horizontalHeader().setStretchLastSection(True)

    def fix_column(self, column: int, width: int) -> None:
        self.horizontalHeader().setMinimumSectionSize(20)
        self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
        self.setColumnWidth(column, width)
        self._least_widths[column] = width

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.current().muted)
                area = self.viewport().rect().adjusted(16, 0, -16, 0)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.placeholder)
