"""Choosing the colour of what is selected."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QApplication, QColorDialog, QHBoxLayout

from pgmstudio.gui import theme
from pgmstudio.gui.widgets import row, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits


def swatch(color: str) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(color))
        painter.drawEllipse(QRectF(6, 6, 52, 52))
    return QIcon(pixmap)


def paint_selection(workspace: Workspace, color: str | None) -> None:
    if document := workspace.current:
        document.edit("Colour", lambda model: edits.set_color(model, document.selection, color))


def choose_color(workspace: Workspace) -> None:
    if (color := QColorDialog.getColor(parent=QApplication.activeWindow())).isValid():
        paint_selection(workspace, color.name())


def swatch_row(workspace: Workspace) -> QHBoxLayout:
    buttons = [tool_button("circle-off-outline", "No colour", partial(paint_selection, workspace, None))]
    for name, color in theme.NODE_COLORS.items():
        buttons.append(tool_button("", name, partial(paint_selection, workspace, color)))
        buttons[-1].setIcon(swatch(color))
    for button in buttons:
        button.setFixedSize(26, 26)
    return row(*buttons, None, spacing=0)
