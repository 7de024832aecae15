"""A pop-up list that narrows as one types: the command palette, Find, and choosing a node by keyboard."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from pgmstudio.gui import theme
from pgmstudio.gui.widgets import column, configure, end_hover, label

MOST_SHOWN = 200


class Entry(NamedTuple):
    title: str
    detail: str
    run: Callable[[], object] | None
    """None shows the entry greyed."""
    toggle: Callable[[], object] | None = None
    """If given, the entry has a box to tick, which leaves the list open."""
    is_ticked: bool = False


class Picker(QFrame):
    def __init__(self, window: QWidget, prompt: str, entries: Sequence[Entry], below: QWidget | None = None) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "popup")
        self._entries = entries
        self._shown: list[Entry] = []
        self._ticked = {entry.title for entry in entries if entry.is_ticked}
        self.search = configure(QLineEdit(placeholderText=prompt), accessibleName=prompt)
        self.list = configure(
            QTreeWidget(columnCount=2), headerHidden=True, rootIsDecorated=False, uniformRowHeights=True
        )
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.nothing = label("Nothing matches." if entries else "There is nothing to choose yet.", "muted")
        configure(self.nothing, alignment=Qt.AlignmentFlag.AlignCenter, sizePolicy=self.list.sizePolicy())
        self.setLayout(column(self.search, self.list, self.nothing, margin=theme.SPACE))
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._choose)
        self.search.installEventFilter(self)
        self.list.itemClicked.connect(self._click)
        self._narrow("")
        self.resize(560, 400)
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 80)))
        if below is not None:
            end_hover(below)
            has_details = any(entry.detail or len(entry.title) > 30 for entry in entries)
            width = min(560, max(300, self.fontMetrics().horizontalAdvance(prompt) + 50, 380 * has_details))
            self.resize(width, 52 + theme.ROW_HEIGHT * min(10, max(3, len(entries))))
            corner, screen = below.mapToGlobal(below.rect().bottomLeft()), self.screen().availableGeometry()
            y = (
                corner.y()
                if corner.y() + self.height() <= screen.bottom()
                else corner.y() - below.height() - self.height()
            )
            self.move(min(corner.x(), screen.right() - self.width()), y)
        self.show()
        self.search.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        moves = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() == Qt.Key.Key_Return and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._toggle(self.list.currentIndex().row())
            return True
        return event.key() in moves and (QApplication.sendEvent(self.list, event) or True)

    def _click(self, item: QTreeWidgetItem) -> None:
        position = self.list.indexOfTopLevelItem(item)
        entry = self._shown[position]
        if entry.toggle and (item.checkState(0) == Qt.CheckState.Checked) != (entry.title in self._ticked):
            self._toggle(position)
        else:
            self._choose()

    def _toggle(self, position: int) -> None:
        if (item := self.list.topLevelItem(position)) and (toggle := self._shown[position].toggle):
            self._ticked ^= {self._shown[position].title}
            self._show_tick(item)
            self.search.selectAll()
            toggle()

    def _show_tick(self, item: QTreeWidgetItem) -> None:
        item.setCheckState(0, Qt.CheckState.Checked if item.text(0) in self._ticked else Qt.CheckState.Unchecked)

    def _narrow(self, text: str) -> None:
        wanted = text.strip().casefold()

        def rank(entry: Entry) -> tuple[bool, ...]:
            title = entry.title.casefold()
            starts_a_word = re.search(rf"\b{re.escape(wanted)}", title)
            return (
                entry.run is None,
                title != wanted,
                not title.startswith(wanted),
                not starts_a_word,
                wanted not in title,
            )

        words = wanted.split()
        found = [e for e in self._entries if all(word in f"{e.title} {e.detail}".casefold() for word in words)]
        self._shown = sorted(found, key=rank)[:MOST_SHOWN]
        self.list.clear()
        for entry in self._shown:
            item = QTreeWidgetItem(self.list, [entry.title, entry.detail])
            item.setSizeHint(0, QSize(0, theme.ROW_HEIGHT))
            item.setForeground(1, theme.current().muted)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setDisabled(entry.run is None)
            item.setFirstColumnSpanned(not entry.detail)
            if entry.toggle:
                self._show_tick(item)
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self.list.setVisible(bool(found))
        self.nothing.setVisible(not found)

    def _choose(self) -> None:
        position = self.list.currentIndex().row()
        if position >= 0 and (run := self._shown[position].run) is not None:
            self.close()
            run()
