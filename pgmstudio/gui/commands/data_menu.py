"""The Data menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pgmstudio.gui.commands.analyse_menu import pages_of
from pgmstudio.gui.commands.record import Command, Menu, always, has_document
from pgmstudio.gui.docks.data.columns import Columns
from pgmstudio.gui.docks.data.dock import Data
from pgmstudio.gui.docks.data.matching import Match
from pgmstudio.gui.docks.data.opening import choose_data
from pgmstudio.gui.docks.data.rows import Cases

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow


def has_data(window: MainWindow) -> bool:
    return has_document(window) and window.document.data is not None


def show_data(window: MainWindow) -> None:
    """A model that is there already is to be matched; an empty canvas needs nodes."""
    window.docks.bring_up(Data).turn_to(Match if window.document.project.variables else Columns)


def _step(name: str, title: str, key: str, by: int) -> Command:
    return Command(name, title, lambda w: w.docks.bring_up(Data, False).turn_to(Cases).step(by), (key,), "", has_data)


DATA = Menu(
    "&Data",
    [
        Command("open-data", "Open data…", lambda w: choose_data(w.workspace, w), ("Ctrl+Shift+O",), "table", always),
        Command("close-data", "Close data", lambda w: w.document.set_data(None), enabled=has_data),
        None,
        Menu("Data", pages_of(Data, "data-")),
        Command(
            "make-nodes", "Make nodes of the columns", lambda w: w.docks[Data].editor.make_nodes(), enabled=has_data
        ),
        _step("next-row", "Next row as evidence", "Ctrl+]", 1),
        _step("previous-row", "Previous row as evidence", "Ctrl+[", -1),
    ],
)
