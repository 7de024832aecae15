"""Turns the commands' records into Qt's actions and menus."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu

from pgmstudio.gui import theme
from pgmstudio.gui.commands.record import Command, Menu
from pgmstudio.gui.dialogs.picker import Entry
from pgmstudio.gui.widgets import on_trigger
from pgmstudio.model.errors import PGMError

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow


ROLES = {"about": QAction.MenuRole.AboutRole, "quit": QAction.MenuRole.QuitRole}
"""macOS moves these to the application menu. Left to itself, it would guess from titles."""


class Registry:
    def __init__(self, window: MainWindow, menus: list[Menu]) -> None:
        self._window = window
        self.commands: dict[str, Command] = {}
        self.actions: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        self._places: dict[str, str] = {}
        for menu in menus:
            window.menuBar().addMenu(self._menu(menu))

    def _menu(self, record: Menu, above: str = "") -> QMenu:
        title = record.title.replace("&", "")
        place = f"{above} › {title}" if above else title
        menu = self.menus[title] = QMenu(record.title, self._window)
        for item in record.items:
            if item is None:
                menu.addSeparator()
            elif isinstance(item, Menu):
                menu.addMenu(self._menu(item, place))
            else:
                self._places[item.id] = place
                menu.addAction(self._action(item))
        return menu

    def _action(self, command: Command) -> QAction:
        action = QAction(command.title, self._window, checkable=command.checked is not None)
        action.setMenuRole(ROLES.get(command.id, QAction.MenuRole.NoRole))
        self.commands[command.id], self.actions[command.id] = command, action
        keys = [
            k
            for key in command.keys
            for k in ([_sequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key))
        ]
        action.setShortcuts(list({key.toString(): key for key in keys}.values()))
        if shortcut := _shortcut(action):
            action.setToolTip(f"{command.title.rstrip('…')} ({shortcut})")
        if command.icon:
            action.setIcon(theme.icon(command.icon))
            action.setIconVisibleInMenu(command.checked is None)
        if command.on_canvas:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            for widget in (self._window.tabs.stack, *(self._window.docks.frames[dock] for dock in command.also_in)):
                widget.addAction(action)
        return on_trigger(action, partial(self.run, command.id))

    def run(self, name: str) -> None:
        window, command = self._window, self.commands[name]
        window.workspace.settling.emit()
        try:
            if command.enabled(window):
                command.run(window)
        except PGMError as error:
            window.workspace.failed.emit(str(error))
        self.refresh()

    def refresh(self) -> None:
        window = self._window
        for name, command in self.commands.items():
            enabled = bool(command.enabled(window))
            self.actions[name].setEnabled(enabled)
            if command.checked is not None:
                self.actions[name].setChecked(enabled and bool(command.checked(window)))
        history = window.workspace.current and window.workspace.current.history
        for name, steps in (("undo", history and history.done), ("redo", history and history.undone)):
            self.actions[name].setText(f"{name.title()} {steps[-1].title.lower()}" if steps else name.title())

    def entries(self) -> list[Entry]:
        """For the command palette."""
        return [
            Entry(
                action.text(),
                f"{self._places[name]}   {_shortcut(action)}".strip(),
                action.trigger if action.isEnabled() else None,
            )
            for name, action in self.actions.items()
        ]


def _shortcut(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def _sequence(keys: str) -> QKeySequence:
    """On a Mac, Option with a digit types signs such as [, and Command+Tab is the system's. Meta is its Control key."""
    if QGuiApplication.platformName() == "cocoa":
        keys = re.sub(r"^Alt(?=\+\d$)|^Ctrl(?=.*\+Tab$)", "Meta", keys)
    return QKeySequence(keys)
