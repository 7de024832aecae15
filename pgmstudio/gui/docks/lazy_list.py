"""A list that may be exponentially long: a worker finds one page of it, and more on request."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtGui import QIcon

from pgmstudio.graph.lazy import Page
from pgmstudio.gui import theme
from pgmstudio.gui.docks.panel import Role, RowList
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.widgets import tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError

FIRST_PAGE = 20


class LazyList(RowList):
    changed = Signal()
    """The items, or the chosen one."""
    picked = Signal(object)

    def __init__(
        self, workspace: Workspace, name: str, when_empty: str, text: Callable[[Any], str] = str, titled: bool = True
    ) -> None:
        super().__init__(name, (name if titled else "",))
        self.items: list[Any] = []
        self.text = text
        self.icon: Callable[[Any], QIcon | None] = lambda _: None
        self.as_page: Callable[[Any], Page[Any]] = lambda result: result
        self.when_empty = when_empty
        self._question: tuple[Any, ...] = ()
        self._count = FIRST_PAGE
        self.inquiry = Inquiry(self, workspace.analyses, self._receive)
        self.clicked.connect(self._click)
        self.selectionModel().selectionChanged.connect(lambda: self.changed.emit())

    @property
    def chosen(self) -> Any:
        rows = self.selectionModel().selectedRows()
        return self.items[rows[0].row()] if rows and rows[0].row() < len(self.items) else None

    def ask(self, function: Callable[..., Any], *arguments: Any) -> None:
        """The function also gets the number of items that are wanted."""
        if (function, *arguments) != self._question:
            self._question, self._count = (function, *arguments), FIRST_PAGE
        self.inquiry.ask(*self._question, self._count)

    def say(self, remark: str) -> None:
        """Show this instead of any items."""
        self.inquiry.settle(PGMError(remark))

    def _receive(self, result: Any) -> None:
        page: Page[Any] = Page([], True) if isinstance(result, PGMError) else self.as_page(result)
        items, is_continued = page.items, page.items[: len(self.items)] == self.items and self._count > FIRST_PAGE
        if isinstance(result, Working) and self._count > FIRST_PAGE:
            return  # what is listed still holds
        self.placeholder = str(result) if isinstance(result, PGMError) else self.when_empty
        position, self.items = self.verticalScrollBar().value(), items

        def cell(number: int, _: int, role: int) -> object:
            if number == len(items):
                more = "Show more…" if len(items) >= self._count else "Search further…"
                return (
                    more
                    if role == Role.DisplayRole
                    else theme.current().accent
                    if role == Role.ForegroundRole
                    else None
                )
            if role == Role.DecorationRole:
                return self.icon(items[number])
            if role == Role.ToolTipRole:
                return tooltip(self.text(items[number]))
            return self.text(items[number]) if role == Role.DisplayRole else None

        self.selectionModel().clear()
        self.show_rows(len(items) + (not page.is_complete), cell)
        self.verticalScrollBar().setValue(position if is_continued else 0)
        self.changed.emit()

    def _click(self, index: QModelIndex) -> None:
        if index.row() < len(self.items):
            self.picked.emit(self.items[index.row()])
        else:
            self._count *= 2
            self.inquiry.ask(*self._question, self._count)
