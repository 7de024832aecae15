"""The middle of the window: a tab with a canvas for each document, and the gallery."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from pgmstudio.gui.canvas.view import Canvas
from pgmstudio.gui.document import Document
from pgmstudio.gui.gallery import Gallery
from pgmstudio.gui.storage import Storage
from pgmstudio.gui.view_bar import ViewBar
from pgmstudio.gui.widgets import boxed, column, configure, menu_text, row, set_role, tool_button, tooltip
from pgmstudio.gui.workspace import Workspace


class Tabs(QWidget):
    canvas_added = Signal(object)

    def __init__(self, workspace: Workspace, storage: Storage) -> None:
        super().__init__()
        self._workspace, self._storage = workspace, storage
        self._canvases: dict[str, Canvas] = {}
        self.gallery = Gallery(workspace, storage)
        self.bar = configure(QTabBar(movable=True, expanding=False), focusPolicy=Qt.FocusPolicy.NoFocus)
        self._home = tool_button("view-grid-outline", "Examples and recent files", lambda: workspace.switch_to(None))
        self._home.setCheckable(True)
        self._strip = boxed(row(self._home, self.bar, tool_button("plus", "New project", storage.new), None, spacing=0))
        self.view_bar = ViewBar(workspace)
        self.view_bar.hide()
        self.stack = QStackedWidget()
        self.stack.addWidget(self.gallery)
        self._column = column(self._strip, self.view_bar, self.stack, spacing=0)
        self.setLayout(self._column)
        self.bar.tabBarClicked.connect(self._choose)
        self._home.clicked.connect(self._follow)
        workspace.added.connect(self._add)
        workspace.removed.connect(self._remove)
        workspace.switched.connect(self._follow)
        workspace.status_changed.connect(self._retitle)
        self._follow()

    @property
    def canvas(self) -> Canvas | None:
        return self._canvases[self._workspace.current.key] if self._workspace.current else None

    def add_below(self, widget: QWidget) -> None:
        self._column.addWidget(widget)
        self._column.setStretchFactor(self.stack, 1)

    def take_focus(self) -> None:
        (self.stack.currentWidget() or self.gallery).setFocus()

    def step(self, by: int) -> None:
        if self.bar.count():
            self._choose((self.bar.currentIndex() + by) % self.bar.count())

    def _choose(self, index: int) -> None:
        if index >= 0:
            self._workspace.switch_to(self._canvas_at(index).document)

    def _canvas_at(self, index: int) -> Canvas:
        return self._canvases[self.bar.tabData(index)]

    def _index(self, document: Document) -> int:
        return next(index for index in range(self.bar.count()) if self.bar.tabData(index) == document.key)

    def _add(self, document: Document) -> None:
        canvas = self._canvases[document.key] = Canvas(self._workspace, document)
        self.stack.addWidget(canvas)
        index = self.bar.addTab("")
        self.bar.setTabData(index, document.key)
        close = tool_button("close", "Close this project", lambda: self._storage.close(document))
        close.setFixedSize(20, 20)
        self.bar.setTabButton(index, QTabBar.ButtonPosition.RightSide, close)
        self.canvas_added.emit(canvas)

    def _remove(self, document: Document) -> None:
        self.bar.removeTab(self._index(document))
        canvas = self._canvases.pop(document.key)
        self.stack.removeWidget(canvas)
        canvas.deleteLater()
        self._follow()

    def _follow(self) -> None:
        canvas = self.canvas
        self._strip.setVisible(self.bar.count() > 0)
        self._home.setChecked(canvas is None)
        set_role(self.bar, "projects" if canvas else "idle")
        self.stack.setCurrentWidget(canvas or self.gallery)
        self.take_focus()
        if canvas is not None:
            self.bar.setCurrentIndex(self._index(canvas.document))
        self._retitle()

    def _retitle(self) -> None:
        for index in range(self.bar.count()):
            document = self._canvas_at(index).document
            text = menu_text(document.name) + (" •" if document.is_modified else "")
            if text != self.bar.tabText(index):
                self.bar.setTabText(index, text)
                self.bar.setTabToolTip(index, tooltip(str(document.path or document.imported_from or "")))
