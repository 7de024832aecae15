"""A list whose column of costs can be typed into."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractItemModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QLineEdit, QStyleOptionViewItem, QWidget

from pgmstudio.engine.matters.tables import COST
from pgmstudio.gui.docks.bar_delegate import BarDelegate
from pgmstudio.gui.docks.panel import RIGHT, Index, RowList, Rows
from pgmstudio.gui.widgets import configure
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.edits.nodes import set_cost
from pgmstudio.model.numbers import format_number, parse_real
from pgmstudio.model.repetition import node_of


class _CostRows(Rows):
    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self.titles[index.column()] == COST.title else flags


class _CostEditor(QLineEdit):
    node = ""
    """It keeps to this node, though the rows be ranked anew beneath it."""


class _CostDelegate(BarDelegate):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor, document = _CostEditor(parent), self._workspace.current
        editor.node = index.sibling(index.row(), 0).data()
        variable = document.model.variables.get(editor.node) if document else None
        text = "" if variable is None or variable.cost is None else format_number(variable.cost, 15)
        return configure(editor, accessibleName=f"Cost of observing {editor.node}", alignment=RIGHT, text=text)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """It got its text when it was made."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, _CostEditor)
        if editor.isModified() and self._workspace.current is not None:
            editor.setModified(False)
            self._workspace.current.edit_project("Set cost", _costing(editor.node, editor.text().strip()))


def _costing(name: str, text: str) -> Callable[[Model], Model]:
    """In the unrolled view, all instances of a node share its cost."""
    return lambda project: set_cost(project, node_of(project.variables, name), parse_real(text) if text else None)


class CostList(RowList):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(name)
        self.rows = _CostRows(self, ("",))
        self.setModel(self.rows)
        self.setItemDelegate(_CostDelegate(self, workspace))
        self.setEditTriggers(self.EditTrigger.AnyKeyPressed | self.EditTrigger.EditKeyPressed)
        workspace.settling.connect(self._hand_in)

    def _hand_in(self) -> None:
        if (editor := self.indexWidget(self.currentIndex())) is not None:
            self.commitData(editor)
            self.closeEditor(editor, self.itemDelegate().EndEditHint.NoHint)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The Enter that ends an edit arrives here too, and must not start another."""
        if self.state() != self.State.EditingState or event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes on to the cost below, as in the table editor."""
        super().closeEditor(editor, hint)
        if hint == hint.SubmitModelCache and (below := self.currentIndex().row() + 1) < self.rows.rowCount():
            self.setCurrentIndex(self.currentIndex().siblingAtRow(below))
