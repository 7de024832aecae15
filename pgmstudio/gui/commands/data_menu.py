"""The Data menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pgmstudio.gui.commands.analyse_menu import pages_of
from pgmstudio.gui.commands.record import Command, Menu, always, has_document, has_nodes
from pgmstudio.gui.docks.data.columns import Columns
from pgmstudio.gui.docks.data.dock import Data
from pgmstudio.gui.docks.data.matching import Match
from pgmstudio.gui.docks.data.opening import choose_data
from pgmstudio.gui.docks.data.rows import Cases
from pgmstudio.gui.docks.independence.against_data import AgainstData
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.learn.dock import Learn
from pgmstudio.gui.docks.learn.parameters import Parameters
from pgmstudio.gui.docks.learn.prediction import Predict
from pgmstudio.gui.docks.learn.rules import Way, closed, forbid_for_selection
from pgmstudio.gui.docks.learn.structure import Structure
from pgmstudio.gui.docks.learn.validation import Validate
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.model import edits
from pgmstudio.model.learning import Rule

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow


def has_data(window: MainWindow) -> bool:
    return has_document(window) and window.document.data is not None


def show_data(window: MainWindow) -> None:
    """A model that is there already is to be matched; an empty canvas needs nodes."""
    window.docks.bring_up(Data).turn_to(Match if window.document.project.variables else Columns)


def _step(name: str, title: str, key: str, by: int) -> Command:
    return Command(name, title, lambda w: w.docks.bring_up(Data, False).turn_to(Cases).step(by), (key,), "", has_data)


def show_learning(window: MainWindow, page: type[Panel] | None = None) -> None:
    """Left to itself, it fits a model that has arrows and learns one that has none."""
    model = window.document.proposed
    if not model.variables and window.document.data is not None:
        window.docks[Data].editor.make_nodes()
    window.docks.bring_up(Learn).turn_to(page or (Parameters if model.arrows else Structure))


def _learn(name: str, title: str, page: type[Panel]) -> Command:
    return Command(name, title, lambda w: show_learning(w, page))


def _has_chosen_nodes(window: MainWindow) -> bool:
    return has_document(window) and bool(window.document.selection.nodes) and not window.document.is_unrolled


def _draw_rule(rule: Rule, title: str) -> Command:
    def run(window: MainWindow) -> None:
        show_learning(window, Structure)
        window.canvas.start_arrow_tool(rule)

    return Command(f"rule-{rule}", title, run, enabled=has_nodes)


def _close(way: Way, title: str) -> Command:
    def run(window: MainWindow) -> None:
        forbid_for_selection(window.document, way)
        window.docks.bring_up(Learn, focus=False).turn_to(Structure)

    def is_closed(window: MainWindow) -> bool:
        return set(closed(window.document.model.learning, way)).issuperset(window.document.selection.nodes)

    return Command(f"forbid-{way}", title, run, enabled=_has_chosen_nodes, checked=is_closed)


def _is_locked(window: MainWindow) -> bool:
    return set(window.document.model.learning.locked).issuperset(window.document.selection.nodes)


def _lock(window: MainWindow) -> None:
    names, wanted = window.document.selection.nodes, not _is_locked(window)
    window.document.edit("Lock" if wanted else "Unlock", lambda model: edits.set_locked(model, names, wanted))


DATA = Menu(
    "&Data",
    [
        Command("open-data", "Open data…", lambda w: choose_data(w.workspace, w), ("Ctrl+Shift+O",), "table", always),
        Command("close-data", "Close data", lambda w: w.document.set_data(None), enabled=has_data),
        None,
        Menu("Show the data", pages_of(Data, "data-")),
        Command(
            "make-nodes", "Make nodes of the columns", lambda w: w.docks[Data].editor.make_nodes(), enabled=has_data
        ),
        _step("next-row", "Next row as evidence", "Ctrl+]", 1),
        _step("previous-row", "Previous row as evidence", "Ctrl+[", -1),
        None,
        _learn("learn", "Learn structure…", Structure),
        _learn("fit-data", "Fit parameters…", Parameters),
        _learn("validate", "Validate…", Validate),
        _learn("predict", "Predict…", Predict),
        Command("check", "Test independences…", lambda w: w.docks.bring_up(Independence).turn_to(AgainstData)),
        Menu(
            "Rules for learning",
            [
                _draw_rule("required", "Require an arrow"),
                _draw_rule("forbidden", "Forbid an arrow"),
                None,
                _close("in", "Forbid arrows in"),
                _close("out", "Forbid arrows out"),
                Command("lock", "Lock", _lock, enabled=_has_chosen_nodes, checked=_is_locked),
            ],
        ),
    ],
)
