"""Controls for choosing nodes, and for putting them in order."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListWidget,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QWidget,
)

from pgmstudio.gui.dialogs.picker import Entry, Picker
from pgmstudio.gui.widgets import column, configure, label, row, tool_button, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.variables import Variables, carried_names


class NodeButton(QPushButton):
    """Shows a set of nodes, and opens a list to change it."""

    chosen = Signal(object)

    def __init__(self, workspace: Workspace, title: str, when_empty: str = "Choose…", is_single: bool = False) -> None:
        super().__init__()
        self._is_single = is_single
        self.workspace, self._title, self._when_empty = workspace, title, when_empty
        self.shown: list[str] = []
        self.setAccessibleName(title)
        self.setProperty("role", "field")
        self.setAutoDefault(False)  # or Enter in a dialog would open the list
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMaximumWidth(260)
        self.clicked.connect(self._open)

    def show_names(self, names: Sequence[str]) -> None:
        self.shown = list(names)
        self.setToolTip(tooltip(", ".join(names[:50])))
        self.setAccessibleDescription(", ".join(names[:50]))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(", ".join(self.shown[:50])) + 18
        return self.minimumSizeHint().expandedTo(QSize(width, 0))

    def minimumSizeHint(self) -> QSize:
        return QSize(70, self.fontMetrics().height() + 10)

    def paintEvent(self, event: QPaintEvent) -> None:
        option, area = QStyleOptionButton(), self.rect().adjusted(8, 0, -6, 0)
        self.initStyleOption(option)
        text = self.fontMetrics().elidedText(
            ", ".join(self.shown[:50]) or self._when_empty, Qt.TextElideMode.ElideRight, area.width()
        )
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButtonBevel, option, painter, self)
            painter.setPen(self.palette().text().color() if self.shown else self.palette().placeholderText().color())
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)

    def _toggle(self, name: str) -> None:
        self.chosen.emit(
            [other for other in self.shown if other != name] if name in self.shown else [*self.shown, name]
        )

    def _open(self) -> None:
        if (document := self.workspace.current) is None:
            return
        selected = list(document.selection.nodes)
        entries = [
            Entry(name, "", partial(self.chosen.emit, [name]), partial(self._toggle, name), name in self.shown)
            for name in document.model.variables
        ]
        if self._is_single:
            Picker(self.window(), self._title, [entry._replace(toggle=None) for entry in entries], self)
            return
        extras = [Entry("The selection", ", ".join(selected[:5]), partial(self.chosen.emit, selected))] * bool(selected)
        extras += [Entry("Nothing", "", partial(self.chosen.emit, []))] * bool(self.shown)
        Picker(self.window(), f"{self._title}: pick one, or tick several (Ctrl+Enter)", extras + entries, self)


class Remembered:
    """Some names for each document, which follow a renaming and drop what is removed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._kept: dict[str, tuple[Variables, list[str]]] = {}
        workspace.removed.connect(lambda document: self._kept.pop(document.key, None))

    def set(self, names: Sequence[str]) -> None:
        if document := self._workspace.current:
            self._kept[document.key] = document.model.variables, list(names)

    def get(self) -> list[str]:
        if (document := self._workspace.current) is None:
            return []
        now = document.model.variables
        then, names = self._kept.get(document.key, (now, []))
        if then is not now:
            self.set(names := carried_names(names, then, now))
        return names


class NodeField(NodeButton):
    """A NodeButton that keeps its own choice."""

    changed = Signal()

    def __init__(self, workspace: Workspace, title: str, when_empty: str = "Choose…", is_single: bool = False) -> None:
        super().__init__(workspace, title, when_empty, is_single)
        self._kept = Remembered(workspace)
        self.chosen.connect(self._choose)

    @property
    def names(self) -> list[str]:
        self.show_names(self._kept.get())
        return self.shown

    def names_or(self, stand_ins: Sequence[str]) -> list[str]:
        """These show and count until the user chooses."""
        self.show_names(self._kept.get() or stand_ins)
        return self.shown

    def set_names(self, names: Sequence[str]) -> None:
        self._kept.set(names)
        self.show_names(names)

    def _choose(self, names: list[str]) -> None:
        self.set_names(names)
        self.changed.emit()


class OrderList(QWidget):
    """Names to put in order, by dragging or with two buttons."""

    reordered = Signal(object)

    def __init__(self, title: str, *extra: QWidget) -> None:
        super().__init__()
        self.list = configure(QListWidget(), accessibleName=title, uniformItemSizes=True)
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.up, self.down = (
            tool_button("arrow-up", "Earlier", partial(self._move, -1)),
            tool_button("arrow-down", "Later", partial(self._move, 1)),
        )
        header = row(label(title, "heading"), None, *extra, self.up, self.down, spacing=0)
        header.setContentsMargins(10, 2, 2, 0)
        self.setLayout(column(header, self.list, spacing=0))
        self.list.model().rowsMoved.connect(lambda: self.reordered.emit(self.names))

    @property
    def names(self) -> list[str]:
        return [self.list.item(position).text() for position in range(self.list.count())]

    def show_names(self, names: Sequence[str]) -> None:
        if list(names) != self.names:
            current = self.list.currentItem().text() if self.list.currentRow() >= 0 else None
            self.list.clear()
            self.list.addItems(list(names))
            if current is not None and current in names:
                self.list.setCurrentRow(names.index(current))

    def _move(self, by: int) -> None:
        names, position = self.names, self.list.currentRow()
        if position >= 0 and 0 <= position + by < len(names):
            names.insert(position + by, names.pop(position))
            self.show_names(names)
            self.reordered.emit(names)
