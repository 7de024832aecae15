"""The Columns page: what each column holds, and making nodes of them."""

import json
from collections.abc import Sequence

from PySide6.QtCore import QItemSelectionModel, QMimeData, QPoint, QRectF, Qt
from PySide6.QtGui import QDrag, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QPushButton, QStyledItemDelegate, QStyleOptionViewItem

from pgmstudio.gui import theme
from pgmstudio.gui.canvas.stock import COLUMNS_MIME_TYPE
from pgmstudio.gui.data_views import ColumnView
from pgmstudio.gui.docks.data.column_editor import ColumnEditor
from pgmstudio.gui.docks.data.histogram import paint_bars
from pgmstudio.gui.docks.data.page import DataPage
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Index, Role, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, column, set_role, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import counted
from pgmstudio.model.learning import Bins
from pgmstudio.model.numbers import format_percent

NAME, TYPE, VALUES, BLANK, BARS = range(5)


def type_text(view: ColumnView) -> str:
    if view.is_weight:
        return "Weights"
    if view.flag and not view.node:
        return view.flag[0].upper() + view.flag[1:]
    if isinstance(view.kind, Bins):
        return counted(view.states, "bin")
    return "Number" if view.kind == "number" else counted(view.states, "state")


class _Bars(QStyledItemDelegate):
    views: Sequence[ColumnView] = ()
    """Those that the list has rows for. The page's survey may be newer."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        paint_bars(painter, QRectF(option.rect).adjusted(10, 4, -6, -4), self.views[index.row()])


class ColumnList(RowList):
    """Dragging takes the selected columns along, instead of selecting more."""

    def __init__(self) -> None:
        super().__init__("Columns", ("Column", "Type", "Values", "Missing", ""))
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setDragEnabled(True)
        self._pressed_at: QPoint | None = None

    @property
    def chosen(self) -> list[int]:
        """The current one first."""
        selection = self.selectionModel().selection()
        parts = map(selection.at, range(selection.count()))
        rows = {row for part in parts for row in range(part.top(), part.bottom() + 1)}
        current = self.currentIndex().row()
        return sorted(rows, key=lambda row: (row != current, row))

    def dragged(self) -> QMimeData:
        data, names = QMimeData(), [self.rows.index(row, NAME).data() for row in sorted(self.chosen)]
        data.setData(COLUMNS_MIME_TYPE, json.dumps(names).encode())
        return data

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        self._pressed_at = at if self.indexAt(at).isValid() else None
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or not event.buttons() & Qt.MouseButton.LeftButton or not self.chosen:
            return
        if (event.position().toPoint() - self._pressed_at).manhattanLength() >= QApplication.startDragDistance():
            self._pressed_at, drag = None, QDrag(self)
            drag.setMimeData(self.dragged())
            drag.setPixmap(theme.icon("table-column", "accent").pixmap(36))
            drag.setHotSpot(QPoint(18, 18))
            drag.exec(Qt.DropAction.CopyAction)


class Columns(DataPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.list, self.side = ColumnList(), ColumnEditor(self)
        self._bars = _Bars(self)
        self.list.setItemDelegateForColumn(BARS, self._bars)
        for part, width in ((TYPE, 76), (BLANK, 64), (BARS, 60)):
            self.list.fix_column(part, width)
        self.list.rows.numeric = (BLANK,)
        self.make_all, self.make_chosen = QPushButton(), QPushButton("Only the selected")
        self.make_all.setToolTip("A node for every column that is not flagged and has none yet")
        self.make_chosen.setToolTip("Make nodes of the selected columns, flagged or not")
        self.make_all.clicked.connect(lambda: self.editor.make_nodes())
        self.make_chosen.clicked.connect(self._make_chosen)
        self.learn, self._tip = QPushButton("Learn from the data →"), ElidedLabel("muted")
        self.learn.setProperty("primary", True)
        self.learn.clicked.connect(workspace.learning_requested)
        left = column(self.list, controls(self.make_all, self.learn, self.make_chosen, self._tip), spacing=0)
        self.setLayout(column(side_by_side((left, 13), (self.side, 7))))
        self.list.selectionModel().selectionChanged.connect(self._follow_selection)
        self.list.doubleClicked.connect(self._make_chosen)
        self.setFocusProxy(self.list)

    @property
    def chosen(self) -> Sequence[ColumnView]:
        return [self.survey.columns[row] for row in self.list.chosen if row < len(self.survey.columns)]

    def refresh(self, document: Document) -> None:
        views = self._bars.views = self.survey.columns
        self.list.placeholder = self.remark
        self.list.show_rows(len(views), lambda row, part, role: _cell(views[row], part, role))
        if views and not self.list.chosen:
            first = next((row for row, view in enumerate(views) if not view.flag), 0)
            flags = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows
            self.list.selectionModel().setCurrentIndex(self.list.rows.index(first, 0), flags)
        count = sum(view.is_wanted for view in views)
        self.make_all.setText(f"Make {counted(count, 'node')}")
        self.make_all.setVisible(bool(count))
        self.learn.setVisible(not count and any(view.node for view in views))
        self.make_all.setProperty("primary", not document.project.variables)
        set_role(self.make_all, "" if document.project.variables else "first")  # so that the style is read again
        self._tip.setText("or drag columns to the canvas" * bool(count))
        self._follow_selection()

    def _follow_selection(self) -> None:
        chosen = self.chosen
        self.side.setVisible(bool(self.survey.columns))
        self.side.show_columns(chosen)
        self.make_chosen.setVisible(any(not view.node and not view.is_weight for view in chosen))
        self.make_chosen.setText("Make nodes of the selected" if self.make_all.isHidden() else "Only the selected")

    def _make_chosen(self) -> None:
        self.editor.make_nodes([self.survey.columns[row].name for row in sorted(self.list.chosen)])


def _cell(view: ColumnView, part: int, role: int) -> object:
    is_flagged = bool(view.flag) and not view.node and not view.is_weight
    if role == Role.DisplayRole:
        share = format_percent(view.gap_share) if view.gaps else ""
        return (view.name, type_text(view), view.reason if is_flagged else view.summary, share, "")[part]
    if role in (Role.ToolTipRole, Role.AccessibleDescriptionRole):
        state = view.trouble or (f"It is the node {view.node}." if view.node else view.reason)
        texts = f"{view.name}\n{state}".strip(), view.reason, view.summary, counted(view.gaps, "cell"), view.summary
        return tooltip(texts[part]) if role == Role.ToolTipRole else texts[part]
    if role == Role.DecorationRole and part == NAME:
        if view.trouble:
            return theme.quick_icon("alert", "danger")
        if view.is_weight:
            return theme.quick_icon("weight", "accent")
        if view.node:
            return theme.quick_icon("check-circle", "accent")
        return theme.quick_icon(*(("flag-outline", "warning") if is_flagged else ("circle-outline", "muted")))
    if role == Role.ForegroundRole and part != NAME:
        return theme.current().warning if is_flagged and part == TYPE else theme.current().muted
    return None
