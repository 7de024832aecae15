"""The inspector's list of a node's states, with their posteriors."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QSize, Qt, QTimer
from PySide6.QtGui import QDropEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from pgmstudio.gui import theme
from pgmstudio.gui.docks.panel import RIGHT, Index
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, column, configure, row, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.findings import Excluded, Intervention, Observed, Weighted, describe
from pgmstudio.model.numbers import format_probability
from pgmstudio.model.series import Series

MARK, NAME, POSTERIOR = range(3)


class _NameDelegate(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        return QLineEdit(parent) if index.column() == NAME else None  # type: ignore[return-value]


class _Tree(QTreeWidget):
    def __init__(self, owner: "StateList") -> None:
        super().__init__(columnCount=3)
        configure(self, headerHidden=True, rootIsDecorated=False, uniformRowHeights=True)
        self._owner = owner
        self.setAccessibleName("States")
        self.setItemDelegate(_NameDelegate(self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(20)
        self.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(MARK, 28)
        self.setColumnWidth(POSTERIOR, self.fontMetrics().horizontalAdvance("0.000123456") + 20)

    def dropEvent(self, event: QDropEvent) -> None:
        """The edit moves the states; Qt must not move the items too."""
        target = self.indexAt(event.position().toPoint())
        below = target.isValid() and event.position().y() > self.visualRect(target).center().y()
        before = target.row() + below if target.isValid() else self.topLevelItemCount()
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.accept()
        self.setState(QAbstractItemView.State.NoState)
        QTimer.singleShot(0, self, lambda: self._owner.move_to(before))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        position = self.currentIndex().row()
        if event.key() == Qt.Key.Key_Space and position >= 0:
            self._owner.toggle(position)
        elif event.key() in (Qt.Key.Key_F2, Qt.Key.Key_Return) and position >= 0:
            if self.state() != QAbstractItemView.State.EditingState:
                self.edit(self.model().index(position, NAME))
        else:
            super().keyPressEvent(event)


class StateList(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._name = ""
        self._states: tuple[str, ...] = ()
        self._icons: dict[type | None, QIcon] = {
            Observed: theme.icon("check-circle", "accent"),
            Intervention: theme.icon("hammer", "forced"),
            Excluded: theme.icon("cancel", "accent"),
            None: theme.icon("circle-outline", "line"),
        }
        self.tree = _Tree(self)
        self.buttons = {
            "add": tool_button("plus", "Add a state", self.add),
            "remove": tool_button("minus", "Remove the selected states", self.delete),
            "up": tool_button("arrow-up", "Move the selected states up", lambda: self.move_to(self._rows()[0] - 1)),
            "down": tool_button(
                "arrow-down", "Move the selected states down", lambda: self.move_to(self._rows()[-1] + 2)
            ),
            "merge": tool_button("call-merge", "Merge the selected states into one", self.merge),
        }
        self._heading = ElidedLabel("heading")
        self.setLayout(column(row(self._heading, *self.buttons.values(), spacing=0), self.tree, spacing=0))
        self.tree.itemChanged.connect(self._rename)
        self.tree.clicked.connect(self._click)
        self.tree.itemSelectionChanged.connect(self._enable_buttons)
        workspace.settling.connect(self._commit_editor)

    def show_node(self, document: Document, name: str) -> None:
        subject = document.subject(name)
        self._heading.setText("States" if subject == name else subject)
        states, finding = document.model.variables[name].states, document.finding(name)
        self.tree.blockSignals(True)
        if (name, len(states)) != (self._name, len(self._states)):
            self.tree.clear()
            for _ in states:
                item = QTreeWidgetItem(self.tree)
                item.setFlags((item.flags() | Qt.ItemFlag.ItemIsEditable) & ~Qt.ItemFlag.ItemIsDropEnabled)
                item.setSizeHint(MARK, QSize(0, theme.ROW_HEIGHT))
                item.setTextAlignment(POSTERIOR, RIGHT)
                item.setToolTip(MARK, "Observe this state, or retract it")
            self.tree.setFixedHeight(theme.ROW_HEIGHT * min(len(states), 8) + 2)
        self._name, self._states = name, states
        belief = None if document.dimmed else document.belief(name)
        shown = "≈ {:.3g}".format if name in document.answer.posteriors.errors else format_probability
        marked = finding.states if isinstance(finding, Excluded) else (getattr(finding, "state", None),)
        for position, state in enumerate(states):
            item = self._item(position)
            item.setIcon(MARK, self._icons[type(finding) if state in marked else None])
            item.setText(NAME, state)
            item.setText(POSTERIOR, "–" if belief is None else shown(belief[position]))
        self.tree.blockSignals(False)
        self._enable_buttons()

    def toggle(self, position: int) -> None:
        if (document := self._workspace.current) is not None:
            document.toggle(self._name, Observed(self._states[position]))

    def add(self) -> None:
        self._commit_editor()
        state = edits.unused_name(f"state {len(self._states) + 1}", self._states)
        if self._edit("Add state", lambda model: edits.add_state(model, self._name, state)):
            self._select([state])
            self.tree.editItem(self._item(len(self._states) - 1), NAME)

    def delete(self) -> None:
        def change(model: Model) -> Model:
            for position in self._rows():
                model = edits.remove_state(model, self._name, self._states[position])
            return model

        self._edit("Remove state", change)

    def merge(self) -> None:
        chosen, document = [self._states[position] for position in self._rows()], self._workspace.current
        merged, prior = (
            edits.unused_name(" or ".join(chosen), self._states),
            document.priors.get(self._name) if document else None,
        )
        finding = document.model.evidence.get(self._name) if document else None
        if self._edit("Merge states", lambda model: edits.merge_states(model, self._name, chosen, merged, prior)):
            self._select([merged])
            if document and finding is not None and not isinstance(finding, Weighted | Series):
                now = document.model.evidence.get(self._name)
                if now != finding:
                    fate = f"is now {describe(self._name, now)}" if now else "no longer applies, and is retracted"
                    self._workspace.noticed.emit(f"The finding {describe(self._name, finding)} {fate}.")

    def move_to(self, before: int) -> None:
        """Put the selected states before the state that is now at this position."""
        chosen = [self._states[position] for position in self._rows()]
        ahead, behind = (
            [s for s in part if s not in chosen] for part in (self._states[:before], self._states[before:])
        )
        if self._edit("Reorder states", lambda model: edits.reorder_states(model, self._name, ahead + chosen + behind)):
            self._select(chosen)

    def _edit(self, title: str, change: Callable[[Model], Model]) -> bool:
        return self._workspace.current is not None and self._workspace.current.edit(title, change)

    def _item(self, position: int) -> QTreeWidgetItem:
        item = self.tree.topLevelItem(position)
        assert item is not None
        return item

    def _rows(self) -> list[int]:
        return sorted(index.row() for index in self.tree.selectionModel().selectedRows())

    def _select(self, states: list[str]) -> None:
        self.tree.setCurrentItem(self._item(self._states.index(states[0])), NAME)
        for position, state in enumerate(self._states):
            self._item(position).setSelected(state in states)

    def _commit_editor(self) -> None:
        if self.tree.state() == QAbstractItemView.State.EditingState:
            self.tree.setFocus()

    def _click(self, index: QModelIndex) -> None:
        if index.column() == MARK:
            self.toggle(index.row())

    def _rename(self, item: QTreeWidgetItem) -> None:
        old, new = self._states[self.tree.indexOfTopLevelItem(item)], item.text(NAME).strip()
        if new == old or not self._edit("Rename state", lambda model: edits.rename_state(model, self._name, old, new)):
            item.setText(NAME, old)

    def _enable_buttons(self) -> None:
        rows, count = self._rows(), len(self._states)
        self.buttons["remove"].setEnabled(0 < len(rows) < count)
        self.buttons["up"].setEnabled(bool(rows) and rows[0] > 0)
        self.buttons["down"].setEnabled(bool(rows) and rows[-1] < count - 1)
        self.buttons["merge"].setEnabled(len(rows) > 1)
