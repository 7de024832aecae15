"""The grid in which findings are clicked, typed and pasted."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QAbstractItemView, QHeaderView, QMenu, QTableView, QWidget

from pgmstudio.gui import clipboard, theme
from pgmstudio.gui.docks.panel import Index, Role
from pgmstudio.gui.docks.series.cells import MOST_MEANS, Cells
from pgmstudio.gui.docks.series.pasting import with_pasted
from pgmstudio.gui.docks.series.sheet import (
    Column,
    Sheet,
    require_size,
    typed_finding,
    with_filled,
)
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import configure, menu_text, on_trigger, passing_menu
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.findings import Intervention, Observed
from pgmstudio.model.inputs import require_inputs

MOST_CHOICES, MOST_COPIED, WIDEST = 40, 200_000, 460


class _Typing(QObject):
    """Whoever types while the menu of states is open means the cell."""

    def __init__(self, menu: QMenu, grid: QTableView) -> None:
        super().__init__(menu)
        self._menu, self._grid = menu, grid
        menu.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.text().isalnum()):
            return False
        self._menu.close()
        self._grid.keyPressEvent(event)
        return True


class SeriesGrid(QTableView):
    row_chosen = Signal(int)

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(wordWrap=False)
        configure(
            self, accessibleName=name, tabKeyNavigation=False, contextMenuPolicy=Qt.ContextMenuPolicy.CustomContextMenu
        )
        self._workspace, self._is_following, self._pressed_current = workspace, False, False
        self.cells = Cells(self)
        self._fitted: object = None
        self.setModel(self.cells)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(theme.ROW_HEIGHT - 2)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            # To paint itself, a header asks for the flags of every cell in a selected column. So it sees no selection.
            header.setSelectionModel(QItemSelectionModel(self.cells, header))
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.cells.typed.connect(self._type, Qt.ConnectionType.DirectConnection)
        self.customContextMenuRequested.connect(self.show_menu)
        self.clicked.connect(self._click)
        workspace.settling.connect(lambda: self.state() == QAbstractItemView.State.EditingState and self.setFocus())

    def show_sheet(self, sheet: Sheet, document: Document, paths: Sequence[tuple[Column, Indices]], row: int) -> None:
        current, self._is_following = self.currentIndex(), True
        is_reset = self.cells.show(sheet, document.source, document.tracks, paths)
        self._fitted = None if is_reset else self._fitted
        is_spare = current.row() == sheet.length and row == sheet.length - 1
        if is_reset or (current.row() != row and not is_spare):
            self.setCurrentIndex(self.cells.index(row, max(0, min(current.column(), len(sheet.columns) - 1))))
        self._is_following = False
        self._fit_columns()
        for part in (self.viewport(), self.horizontalHeader().viewport(), self.verticalHeader().viewport()):
            part.update()

    def _fit_columns(self) -> None:
        cells, width = self.cells, self.fontMetrics().horizontalAdvance
        variables = [cells.source.variables[column.node] for column in (*cells.sheet.columns, *dict(cells.paths))]
        titles = [cells.headerData(at, Qt.Orientation.Horizontal) for at in range(len(variables))]
        if (shape := [(title, v.domain) for title, v in zip(titles, variables, strict=True)]) != self._fitted:
            self._fitted = shape
            for at, (title, variable) in enumerate(zip(titles, variables, strict=True)):
                longest = max(variable.states[: 1 if len(variable.states) == 2 else MOST_CHOICES], key=len, default="")
                sample = (
                    f"{longest}  0.0000"
                    if variable.states
                    else "-0.0000 ± 0.00" + ",  -0.000 ± 0.00" * min(MOST_MEANS, variable.domain.length - 1)
                )
                sample = "-0.00000" if variable.is_parameter else sample
                self.setColumnWidth(at, min(WIDEST, max(width(title) + 20, width(f"≈{sample}") + 10)))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self._is_following:
            self.row_chosen.emit(min(current.row(), self.cells.sheet.length - 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        is_plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        self._pressed_current = is_plain and index == self.currentIndex() and bool(self._states(index))
        super().mousePressEvent(event)

    def _click(self, index: QModelIndex) -> None:
        if self._pressed_current:
            self.show_menu(self.visualRect(index).bottomLeft())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._states(self.currentIndex()):
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self._states(self.currentIndex()):
            self.show_menu(self.visualRect(self.currentIndex()).bottomLeft())
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes on to the next row."""
        super().closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)
        row, column = self.currentIndex().row(), self.currentIndex().column()
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            self.setCurrentIndex(self.cells.index(min(row + 1, self.cells.rowCount() - 1), column))

    def _states(self, index: QModelIndex) -> tuple[str, ...]:
        columns = self.cells.sheet.columns
        return (
            self.cells.source.variables[columns[index.column()].node].states
            if 0 <= index.column() < len(columns)
            else ()
        )

    def _block(self) -> tuple[range, range]:
        """The selected rows and columns, or else the current cell."""
        parts, current = self.selectionModel().selection().toList(), self.currentIndex()
        top, left = (parts[0].top(), parts[0].left()) if parts else (max(0, current.row()), max(0, current.column()))
        bottom, right = (parts[-1].bottom(), parts[-1].right()) if parts else (top, left)
        return range(top, max(top + 1, min(bottom + 1, self.cells.sheet.length))), range(left, right + 1)

    def _fill(self, title: str, rows: range, columns: Sequence[Column], value: object) -> None:
        def change(model: Model) -> Model:
            require_size(self.cells.sheet)
            for column in columns:
                typed = typed_finding(model.variables[column.node], value) if isinstance(value, str) else value
                model = with_filled(model, column, rows, typed)
            return model

        self._edit(title, change)

    def _edit(self, title: str, change: Callable[[Model], Model]) -> None:
        if (document := self._workspace.current) is not None:
            document.edit_project(title, lambda model: require_inputs(model, change(model)))

    def _type(self, row: int, column: int, text: str) -> None:
        self._fill("Change finding", range(row, row + 1), [self.cells.sheet.columns[column]], text)
        self.row_chosen.emit(min(row, self.cells.sheet.length - 1))

    def delete(self) -> None:
        rows, columns = self._block()
        self._fill("Retract findings", rows, self.cells.sheet.columns[columns.start : columns.stop], None)

    def select_all(self) -> None:
        self.selectAll()

    def copy(self) -> None:
        """Findings only, so that it can be pasted back. Export has the posteriors."""
        (rows, chosen), cells = self._block(), self.cells
        if len(rows) * len(chosen) > MOST_COPIED:
            self._workspace.failed.emit(f"That is more than {MOST_COPIED:,} cells. Export the table instead.")
            return
        role = [Role.EditRole if column < len(cells.sheet.columns) else Role.DisplayRole for column in chosen]
        clipboard.put_cells(
            [[cells.index(row, c).data(r) or "" for c, r in zip(chosen, role, strict=True)] for row in rows]
        )

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self) -> None:
        (rows, columns), sheet, text = self._block(), self.cells.sheet, clipboard.text()
        self._edit("Paste", lambda model: with_pasted(model, sheet, rows, columns.start, text))

    def show_menu(self, at: QPoint) -> None:
        menu, (rows, _), index = passing_menu(self), self._block(), self.currentIndex()
        columns, states = (
            self.cells.sheet.columns[index.column() : index.column() + 1],
            self._states(index)[:MOST_CHOICES],
        )
        for state in states:
            on_trigger(menu.addAction(menu_text(state)), partial(self._fill, "Observe", rows, columns, Observed(state)))
        on_trigger(menu.addAction("Gap"), self.delete)
        forcing = menu.addMenu("Intervene") if states else menu
        for state in states:
            on_trigger(
                forcing.addAction(menu_text(state)),
                partial(self._fill, "Intervene", rows, columns, Intervention(state)),
            )
        menu.addSeparator()
        on_trigger(menu.addAction("Copy"), self.copy)
        on_trigger(menu.addAction("Paste"), self.paste)
        _Typing(menu, self)
        menu.popup(self.viewport().mapToGlobal(at))
