"""A dock with several pages, listed down its side."""

from collections.abc import Mapping
from typing import ClassVar, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QSplitter,
    QStackedWidget,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from pgmstudio.gui import theme
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.widgets import Part, boxed, column, configure, row, tool_button, with_menu
from pgmstudio.gui.workspace import Workspace

P = TypeVar("P", bound=Panel)


class Paged(Panel):
    pages: ClassVar[dict[str, type[Panel]]]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.contents = configure(QListWidget(), accessibleName="Pages")
        self.contents.setProperty("role", "contents")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for title in self.pages:
            QListWidgetItem(title, self.contents).setSizeHint(QSize(0, theme.ROW_HEIGHT))
        self.contents.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, self.pages)) + 30)
        self._stack = QStackedWidget()
        for kind in self.pages.values():
            self._stack.addWidget(kind(workspace))
        self.contents.setCurrentRow(0)
        self.contents.currentRowChanged.connect(self._stack.setCurrentIndex)
        self.above = column()
        self.setLayout(row(self.contents, column(self.above, self._stack, spacing=0), spacing=0))
        self.setFocusProxy(self.contents)

    def turn_to(self, kind: type[P]) -> P:
        self.contents.setCurrentRow(list(self.pages.values()).index(kind))
        page = self._stack.currentWidget()
        assert isinstance(page, kind)
        return page


def controls(*parts: Part) -> QHBoxLayout:
    """A row of controls at the top of a page."""
    made = row(*parts, spacing=6)
    made.setContentsMargins(10, theme.SPACE // 2, 6, theme.SPACE // 2)
    return made


def options(fields: Mapping[str, QWidget]) -> QToolButton:
    """Settings that are seldom changed, by title, behind one button."""
    button, form = tool_button("", "Settings that seldom need a change", text="Options"), QFormLayout()
    for title, field in fields.items():
        form.addRow(title, field)
    action, menu = QWidgetAction(button), QMenu(button)
    action.setDefaultWidget(boxed(form))
    menu.addAction(action)
    return with_menu(button, menu)


def side_by_side(*parts: tuple[QWidget | QLayout, int]) -> QSplitter:
    """Each part comes with its share of the width."""
    splitter = configure(QSplitter(), childrenCollapsible=False, handleWidth=1)
    splitter.setSizePolicy(splitter.sizePolicy().Policy.Expanding, splitter.sizePolicy().Policy.Expanding)
    for position, (part, share) in enumerate(parts):
        splitter.addWidget(part if isinstance(part, QWidget) else boxed(part))
        splitter.setStretchFactor(position, share)
    splitter.setSizes([1000 * share for _, share in parts])
    return splitter
