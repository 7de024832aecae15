"""The toolbar."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from pgmstudio.gui.commands.registry import Registry
from pgmstudio.gui.widgets import configure, tool_button

ITEMS = (
    "new open save | undo redo | notation bars | layout Align | clear-evidence | dock-independence dock-causal "
    "dock-factorisation dock-workbench ~ zoom-out % zoom-in fit | find commands"
)
WITH_TEXT = {"notation": "Notation", "bars": "Bars", "layout": "Layout"}


class Toolbar(QToolBar):
    def __init__(self, commands: Registry) -> None:
        super().__init__("Toolbar", movable=False, iconSize=QSize(19, 19))
        configure(self, objectName="Toolbar")
        self.toggleViewAction().setVisible(False)
        self.zoom = tool_button("", "Actual size", commands.actions["actual-size"].trigger, "100%")
        self.zoom.setFixedWidth(self.zoom.sizeHint().width() + 4)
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

    def show_zoom(self, zoom: float) -> None:
        self.zoom.setText(f"{zoom:.0%}")
