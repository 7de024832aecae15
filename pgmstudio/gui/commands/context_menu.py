"""The canvas's context menus."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from pgmstudio.gui.canvas.hits import Hit
from pgmstudio.gui.widgets import menu_text, on_trigger, passing_menu
from pgmstudio.model import edits
from pgmstudio.model.findings import Excluded, Intervention, Observed

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow

_CLIPBOARD = ["cut", "copy", "duplicate", "delete"]
ON_NODE = [
    "finding",
    "retract-finding",
    "shade",
    "",
    "rename",
    "edit-table",
    "Kind",
    "add-child",
    "add-arrow",
    "add-plate",
    "add-time",
    "add-prior",
    "Mark",
    "Rules for learning",
    "Colour",
    "",
    "Focus",
    "Groups",
    "",
    *_CLIPBOARD,
]
ON_SEVERAL = [
    "group",
    "Groups",
    "add-plate",
    "add-time",
    "",
    "Several nodes",
    "Align",
    "Mark",
    "Rules for learning",
    "Colour",
    "retract-finding",
    "",
    *_CLIPBOARD,
]
ON_NOTE = ["rename", "Colour", "Groups", "", *_CLIPBOARD]
ON_GROUP = [
    "open-group",
    "collapse-group",
    "rename-group",
    "ungroup",
    "",
    "group",
    "add-to-group",
    "leave-group",
    "",
    *_CLIPBOARD,
]
ON_REGION = ["rename", "bind-data", "add-plate", "", "delete"]
ON_ARROW = ["reverse", "reveal-cause", "", "bend-left", "bend-right", "straighten", "", "delete"]
ON_NOTHING = ["paste", "select-all", "", "layout", "fit", "clear-evidence", "", "copy-picture"]
MOST_STATES = 40


def show_context_menu(window: MainWindow, hit: Hit, at: QPoint) -> None:
    menu, selection, canvas = passing_menu(window), window.document.selection, window.canvas
    if len(selection.members) + len(selection.groups) > 1:
        items = ON_SEVERAL
    elif selection.groups:
        items = ON_GROUP
    elif selection.nodes:
        items = ON_NODE
        if window.document.model.variables[selection.nodes[0]].states:
            _add_findings(window, menu, selection.nodes[0], hit.state)
    elif selection and not hit.is_inside:
        items = ON_NOTE if selection.notes else ON_REGION if selection.regions else ON_ARROW
    else:
        items, point = ON_NOTHING, canvas.camera.to_diagram(canvas.mapFromGlobal(at).toPointF())
        on_trigger(menu.addAction("Add node here"), partial(canvas.editor.add_node, point))
        on_trigger(menu.addAction("Add note here"), partial(canvas.editor.add_note, point))
        menu.addSeparator()
    for item in items:
        if item in window.commands.menus:
            menu.addMenu(window.commands.menus[item])
        elif not item:
            menu.addSeparator()
        elif _applies(window, item):
            menu.addAction(window.commands.actions[item])
    menu.popup(at)


def _applies(window: MainWindow, command: str) -> bool:
    """The menu bar greys the other commands; here they would only be in the way."""
    document = window.document
    if command == "retract-finding":
        return any(document.finding(name) is not None for name in document.selection.nodes)
    return bool(window.commands.commands[command].enabled(window))


def _add_findings(window: MainWindow, menu: QMenu, name: str, pointed_at: str | None) -> None:
    document = window.document
    finding, subject = document.finding(name), document.subject(name)
    for title, kind in (("Observe", Observed), ("Exclude", Excluded), ("Intervene", Intervention)):
        target = menu if pointed_at else menu.addMenu(title)
        for state in [pointed_at] if pointed_at else document.model.variables[name].states[:MOST_STATES]:
            action = target.addAction(menu_text(f"{title}: {state}" if pointed_at else state))
            action.setCheckable(True)
            if kind is Excluded:
                action.setChecked(isinstance(finding, Excluded) and state in finding.states)
                change = partial(edits.toggle_excluded, name=subject, state=state)
            else:
                action.setChecked(finding == kind(state))
                change = partial(edits.toggle_finding, name=subject, finding=kind(state))
            on_trigger(action, partial(document.edit, title, change))
