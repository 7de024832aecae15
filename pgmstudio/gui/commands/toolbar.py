"""The toolbar. Its middle leads to every analysis, by the question that one has."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from pgmstudio.gui.commands.registry import Registry
from pgmstudio.gui.docks.arrangement import AIMS, DOCKS
from pgmstudio.gui.widgets import configure, on_trigger, tool_button, with_menu

ITEMS = (
    "new open save | undo redo | notation bars | layout Align | clear-evidence | ? ~ zoom-out % zoom-in fit | "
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
        self.aims = {aim: self._aim_button(aim, commands) for aim in AIMS}
        for item in ITEMS.split():
            if item == "|":
                self.addSeparator()
            elif item == "%":
                self.addWidget(self.zoom)
            elif item == "?":
                for button in self.aims.values():
                    self.addWidget(button)
            elif item == "~":
                spacer = QWidget()
                spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
                self.addWidget(spacer)
            elif item == "Align":
                button = tool_button("align-horizontal-left", "Align and distribute")
                self.addWidget(with_menu(button, commands.menus[item]))
            else:
                self.addAction(action := commands.actions[item])
                if item in WITH_TEXT and isinstance(made := self.widgetForAction(action), QToolButton):
                    action.setIconText(WITH_TEXT[item])
                    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def _aim_button(self, aim: str, commands: Registry) -> QToolButton:
        specs, menu = [spec for spec in DOCKS if spec.aim == aim], QMenu(self)
        for spec in specs:
            action = commands.actions[spec.command]
            on_trigger(menu.addAction(action.icon(), f"{spec.title}\t{spec.question}"), action.trigger)
        button = tool_button(AIMS[aim], f"{aim}: {', '.join(spec.title for spec in specs)}", text=aim)
        return with_menu(configure(button, iconSize=self.iconSize()), menu)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The aims give up their words, the last first, until all fit."""
        widgets = list(filter(None, map(self.widgetForAction, self.actions())))
        for button in self.aims.values():
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for button in reversed(self.aims.values()):
            if sum(max(0, each.sizeHint().width()) + SPACING for each in widgets) + MARGINS > self.width():
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def show_zoom(self, zoom: float) -> None:
        self.zoom.setText(f"{zoom:.0%}")
