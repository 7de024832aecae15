"""The commands for groups, and for the focus on a neighbourhood."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pgmstudio.figure.neighbourhood import Neighbourhood
from pgmstudio.gui import group_actions
from pgmstudio.gui.commands.record import Command, Condition, Menu, has_document, has_one_node
from pgmstudio.gui.dialogs.picker import Entry, Picker
from pgmstudio.gui.lens import Lens
from pgmstudio.model import edits
from pgmstudio.model.grouping import collapsed_groups, lineage, title_of
from pgmstudio.model.looks import Selection

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow


def has_parts(count: int) -> Condition:
    """At least so many nodes, notes and groups are selected."""
    return lambda w: has_document(w) and len(w.document.selection.members) + len(w.document.selection.groups) >= count


def _group(window: MainWindow) -> None:
    document, gesture = window.document, object()
    name, selection = edits.unused_name("Group 1", document.model.looks.groups), document.selection
    if document.edit("Group", lambda model: edits.group_selection(model, name, selection), gesture):
        window.canvas.editor.rename_group(name, gesture)


def _meant(window: MainWindow) -> list[str]:
    """The selected groups, or else those that the selected nodes and notes lie in."""
    if not has_document(window):
        return []
    selection, group_of = window.document.selection, window.document.model.looks.group_of
    return list(selection.groups or dict.fromkeys(filter(None, map(group_of.get, selection.members))))


def _boxes(window: MainWindow) -> list[str]:
    selected = window.document.selection.groups if has_document(window) else ()
    return list(filter(collapsed_groups(window.document.model).__contains__, selected)) if selected else []


def _frames(window: MainWindow) -> list[str]:
    boxes = _boxes(window)
    return [group for group in _meant(window) if group not in boxes]


def _open(window: MainWindow) -> None:
    if group_actions.collapse(window.document, _boxes(window), False):
        window.canvas.reveal(window.document.selection)


def _collapse(window: MainWindow) -> None:
    if group_actions.collapse(window.document, groups := _frames(window)):
        window.document.select(Selection(groups=tuple(groups)))


def _has_groups(collapsed: bool) -> Condition:
    return lambda w: has_document(w) and any(g.collapsed == collapsed for g in w.document.model.looks.groups.values())


def _open_all(window: MainWindow) -> None:
    group_actions.collapse(window.document, list(window.document.model.looks.groups), False)
    window.canvas.fit()


def _collapse_all(window: MainWindow) -> None:
    group_actions.collapse_all(window.document)
    window.canvas.fit()


def _add(window: MainWindow) -> None:
    document, looks = window.document, window.document.model.looks
    entries = [
        Entry(
            title_of(looks, group),
            " / ".join(title_of(looks, outer) for outer in lineage(looks, group)[:-1]),
            partial(group_actions.add_selection, document, group),
        )
        for group in looks.groups
        if set(document.selection.groups).isdisjoint(lineage(looks, group))
    ]
    Picker(window, "Add to which group?", entries)


def _is_inside(window: MainWindow) -> bool:
    looks, selection = window.document.model.looks, window.document.selection
    return any(map(looks.group_of.get, selection.members)) or any(looks.groups[g].inside for g in selection.groups)


GROUPS = Menu(
    "Groups",
    [
        Command("group", "Group", _group, ("Ctrl+G",), "group", has_parts(1)),
        Command(
            "ungroup",
            "Ungroup",
            lambda w: group_actions.ungroup(w.document, _meant(w)),
            ("Ctrl+Shift+G",),
            "ungroup",
            _meant,
        ),
        Command(
            "rename-group",
            "Rename group",
            lambda w: w.canvas.editor.rename_group(w.document.selection.groups[0]),
            (),
            "pencil-outline",
            lambda w: has_document(w) and len(w.document.selection) == len(w.document.selection.groups) == 1,
        ),
        Command(
            "add-to-group", "Add to group…", _add, enabled=lambda w: has_parts(1)(w) and w.document.model.looks.groups
        ),
        Command(
            "leave-group",
            "Remove from group",
            lambda w: group_actions.release_selection(w.document),
            enabled=lambda w: has_document(w) and _is_inside(w),
        ),
        None,
        Command(
            "open-group",
            "Open group",
            _open,
            ("Return", "Enter"),
            "plus-box-outline",
            _boxes,
            on_canvas=True,
        ),
        Command(
            "collapse-group",
            "Collapse group",
            _collapse,
            ("Shift+Return",),
            "minus-box-outline",
            _frames,
            on_canvas=True,
        ),
        Command("open-groups", "Open all groups", _open_all, enabled=_has_groups(True)),
        Command("collapse-groups", "Collapse all groups", _collapse_all, enabled=_has_groups(False)),
    ],
)


def _reach(name: str, title: str, keys: tuple[str, ...], choose: Callable[[Lens], Neighbourhood | None]) -> Command:
    def wanted(window: MainWindow) -> Neighbourhood | None:
        return choose(window.document.lens) if has_document(window) and window.document.lens else None

    return Command(name, title, lambda w: w.document.look_round(wanted(w)), keys, enabled=wanted, on_canvas=True)


def _focus(name: str, title: str, key: str, steps: int, icon: str = "") -> Command:
    def run(window: MainWindow) -> None:
        window.document.look_round(Neighbourhood(window.node, steps))
        window.canvas.setFocus()

    return Command(name, title, run, (key,), icon, has_one_node, on_canvas=True)


FOCUS = Menu(
    "Focus",
    [
        _focus("focus", "Focus on neighbours", "Shift+F", 1, "image-filter-center-focus"),
        _focus("focus-blanket", "Focus on Markov blanket", "Shift+M", 0),
        _reach("widen-focus", "Widen the focus", ("+", "="), lambda lens: lens.wider),
        _reach("narrow-focus", "Narrow the focus", ("-",), lambda lens: lens.narrower),
        Command(
            "leave-focus",
            "Leave the focus",
            lambda w: w.document.look_round(None),
            enabled=lambda w: has_document(w) and w.document.lens,
        ),
    ],
)
