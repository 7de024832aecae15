"""The palette: drag something to the canvas, or click it."""

from PySide6.QtCore import QByteArray, QMimeData, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QDrag, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QGridLayout, QSizePolicy, QToolButton

from pgmstudio.gui import theme
from pgmstudio.gui.canvas.stock import MIME_TYPE, STOCK
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.widgets import column, configure, label
from pgmstudio.gui.workspace import Workspace

GROUPS = {
    "Nodes": (
        *("Node", "Three levels", "Noisy-OR", "Logistic", "Gaussian", "Family"),
        *("Formula", "Parameter", "Decision", "Utility"),
    ),
    "Connections": ("Arrow", "Hidden cause", "Link"),
    "Repetition and notes": (),
}
"""The last group takes all the rest."""


class Tile(QToolButton):
    def __init__(self, title: str) -> None:
        super().__init__()
        configure(self, text=title, toolTip=STOCK[title].tip, iconSize=QSize(17, 17))
        self.setIcon(theme.icon(STOCK[title].icon, "accent"))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self._pressed_at = QPoint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Its first click has added one already."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        distance = (event.position().toPoint() - self._pressed_at).manhattanLength()
        if self.isDown() and distance >= QApplication.startDragDistance():
            self.setDown(False)
            drag, data = QDrag(self), QMimeData()
            data.setData(MIME_TYPE, QByteArray(self.text().encode()))
            drag.setMimeData(data)
            drag.setPixmap(self.icon().pixmap(36))
            drag.setHotSpot(QPoint(18, 18))
            drag.exec(Qt.DropAction.CopyAction)


class Palette(Panel):
    chosen = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.tiles: dict[str, Tile] = {}
        grid, widths = configure(QGridLayout(), spacing=0), [0, 0]
        for heading, titles in GROUPS.items():
            caption = label(heading, "caption")
            grid.addWidget(caption, top := grid.rowCount(), 0, 1, 2)
            for position, title in enumerate(titles or [each for each in STOCK if each not in self.tiles]):
                line, side = divmod(position, 2)
                tile = self.tiles[title] = Tile(title)
                tile.clicked.connect(lambda _=False, title=title: self.chosen.emit(title))
                grid.addWidget(tile, top + 1 + line, side)
                widths[side] = max(widths[side], tile.sizeHint().width())
        for side, width in enumerate(widths):
            grid.setColumnStretch(side, width)
        self.setLayout(column(grid, None, margin=theme.SPACE // 2))
        self.setMinimumWidth(sum(widths) + theme.SPACE)
        self.setFocusProxy(next(iter(self.tiles.values())))
