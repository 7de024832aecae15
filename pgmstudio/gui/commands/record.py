"""The record that describes a command, and the usual conditions for one to be available."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

if TYPE_CHECKING:
    from pgmstudio.gui.docks.panel import Panel
    from pgmstudio.gui.main_window import MainWindow

Condition = Callable[["MainWindow"], object]
Standard = QKeySequence.StandardKey


def always(window: MainWindow) -> bool:
    return True


def has_document(window: MainWindow) -> bool:
    return window.workspace.current is not None


def has_nodes(window: MainWindow) -> bool:
    return has_document(window) and bool(window.document.model.variables)


def has_one_node(window: MainWindow) -> bool:
    return has_document(window) and window.document.node is not None


def has_selected(count: int) -> Condition:
    """At least so many nodes and notes."""
    return lambda w: has_document(w) and len(w.document.selection.nodes) + len(w.document.selection.notes) >= count


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    run: Callable[[MainWindow], object]
    keys: tuple[str | Standard, ...] = ()
    icon: str = ""
    enabled: Condition = has_document
    checked: Condition | None = None
    on_canvas: bool = False
    """Its shortcut is a bare key, which must not fire in a dock."""
    also_in: tuple[type[Panel], ...] = ()
    """The docks where it does."""


@dataclass(frozen=True)
class Menu:
    title: str
    items: list[Command | Menu | None]
    """None is a separator."""
