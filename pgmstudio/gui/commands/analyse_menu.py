"""The Analyse menu: the reasoning docks, causal marks, and edits that keep the distribution."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pgmstudio.gui.canvas.stock import vacant_spot
from pgmstudio.gui.commands.record import Command, Menu, has_document, has_nodes
from pgmstudio.gui.dialogs.shape import ShapeDialog
from pgmstudio.gui.docks.cases.dock import CaseTable
from pgmstudio.gui.docks.causal.dock import Causal
from pgmstudio.gui.docks.compare import Compare
from pgmstudio.gui.docks.decisions.dock import Decisions
from pgmstudio.gui.docks.distribution import Distribution
from pgmstudio.gui.docks.explanation import Explanation
from pgmstudio.gui.docks.factorisation.dock import Factorisation
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.independence.graphs import reverse_selected
from pgmstudio.gui.docks.matters.dock import Matters
from pgmstudio.gui.docks.pages import Paged
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.samples.dock import Samples
from pgmstudio.gui.docks.sensitivity.dock import Sensitivity
from pgmstudio.gui.docks.workbench.dock import Workbench
from pgmstudio.model import edits
from pgmstudio.model.core import Mark
from pgmstudio.model.looks import head_count

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow


def pages_of(dock: type[Paged], prefix: str = "") -> list[Command | Menu | None]:
    def command(title: str, page: type[Panel]) -> Command:
        return Command(f"page-{prefix}{title.lower()}", title, lambda w: w.docks.bring_up(dock).turn_to(page))

    return [command(title, page) for title, page in dock.pages.items()]


def _mark(mark: Mark, key: str) -> Command:
    def is_marked(window: MainWindow) -> bool:
        return all(window.document.model.marks.get(name) == mark for name in window.document.selection.nodes)

    def run(window: MainWindow) -> None:
        names, wanted = window.document.selection.nodes, None if is_marked(window) else mark
        window.document.edit(f"Mark {mark}", lambda model: edits.set_mark(model, names, wanted))
        window.docks.bring_up(Causal, focus=False)

    return Command(
        f"mark-{mark}",
        mark.title(),
        run,
        (key,),
        "",
        lambda w: has_document(w) and w.document.selection.nodes,
        is_marked,
        on_canvas=True,
    )


def _has_one_arrow(window: MainWindow, two_headed: bool) -> bool:
    arrows = window.document.selection.arrows if has_document(window) else ()
    return len(arrows) == 1 and head_count(arrows[0]) == 1 + two_headed


def _reveal_cause(window: MainWindow) -> None:
    arrow = window.document.selection.arrows[0]
    spot = vacant_spot(window.canvas, window.canvas.diagram.arrows[arrow].control)
    window.document.edit("Make the cause a node", lambda model: edits.reveal_hidden_cause(model, *arrow, spot))


ANALYSE = Menu(
    "A&nalyse",
    [
        Menu("Distribution", pages_of(Distribution)),
        Menu("Samples", pages_of(Samples)),
        Command("explanation", "Most probable explanation", lambda w: w.docks.bring_up(Explanation)),
        None,
        Command("cases", "Compare cases", lambda w: w.docks.bring_up(CaseTable)),
        Menu("What matters", pages_of(Matters, "matters-")),
        Menu("Sensitivity to the numbers", pages_of(Sensitivity, "sensitivity-")),
        Menu("Decisions", pages_of(Decisions, "decisions-")),
        None,
        Menu("Independence", pages_of(Independence)),
        Menu("Causal", pages_of(Causal)),
        Menu("Workbench", pages_of(Workbench)),
        Command("compare", "Compare with another version", lambda w: w.docks.bring_up(Compare)),
        Command("factorisation", "Factorisation and parameters", lambda w: w.docks.bring_up(Factorisation)),
        Command(
            "copy-latex",
            "Copy factorisation as LaTeX",
            lambda w: w.docks[Factorisation].copy_latex(),
            enabled=has_nodes,
        ),
        None,
        Menu("Mark", [_mark("exposure", "X"), _mark("outcome", "O"), _mark("adjusted", "J"), _mark("unmeasured", "U")]),
        Command(
            "reverse",
            "Reverse arrow",
            lambda w: reverse_selected(w.document),
            ("R",),
            "swap-horizontal",
            lambda w: _has_one_arrow(w, False),
            on_canvas=True,
        ),
        Command(
            "reveal-cause", "Make the hidden cause a node", _reveal_cause, enabled=lambda w: _has_one_arrow(w, True)
        ),
        None,
        Command(
            "insert-shape", "Insert textbook shape…", lambda w: ShapeDialog(w, w.workspace).open(), (), "shape-outline"
        ),
    ],
)
