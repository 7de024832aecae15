"""The toolbar."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from pgmstudio.gui.commands.registry import Registry
from pgmstudio.gui.widgets import configure, tool_button

ITEMS = (
    "new open save | undo redo | notation bars | layout Align | clear-evidence | dock-independence dock-causal "
    "dock-samples dock-explanation dock-distribution dock-factorisation dock-workbench ~ zoom-out % zoom-in fit | "
    "find commands"
)
SPACING, MARGINS = 2, 16
WITH_TEXT = {"notation": "Notation", "bars": "Bars", "layout": "Layout"}


class Toolbar(QToolBar):
    def __init__(self, commands: Registry) -> None:
        super().__init__("Toolbar", movable=False, iconSize=QSize(19, 19))
        configure(self, objectName="Toolbar")
        self.toggleViewAction().setVisible(False)
        self.zoom = tool_button("", "Actual size", commands.actions["actual-size"].trigger, "100%")
        self.zoom.setFixedWidth(self.zoom.sizeHint().width() + 4)
        self._dock_buttons: list[QToolButton] = []
        for item in ITEMS.split():
            if item == "|":
                self.addSeparator()
            elif item == "%":
                self.addWidget(self.zoom)
            elif item == "~":
                spacer = QWidget()
                spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
                self.addWidget(spacer)
            elif item == "Align":
                button = tool_button("align-horizontal-left", "Align and distribute")
                button.setMenu(commands.menus[item])
                button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
                self.addWidget(button)
            else:
                self.addAction(action := commands.actions[item])
                if (item in WITH_TEXT or item.startswith("dock-")) and isinstance(
                    made := self.widgetForAction(action), QToolButton
                ):
                    action.setIconText(WITH_TEXT.get(item, action.text()))
                    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
                    self._dock_buttons += [made] * item.startswith("dock-")

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The docks' buttons give up their words, the last first, until all fit."""
        widgets = list(filter(None, map(self.widgetForAction, self.actions())))
        for button in self._dock_buttons:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for button in reversed(self._dock_buttons):
            if sum(max(0, each.sizeHint().width()) + SPACING for each in widgets) + MARGINS > self.width():
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def show_zoom(self, zoom: float) -> None:
        self.zoom.setText(f"{zoom:.0%}")
