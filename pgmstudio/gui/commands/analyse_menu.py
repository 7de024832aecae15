"""The Analyse menu: every page of the analyses, in the toolbar's groups, and causal marks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pgmstudio.gui.commands.record import Command, Menu, has_document
from pgmstudio.gui.docks.cases.dock import CaseTable
from pgmstudio.gui.docks.causal.dock import Causal
from pgmstudio.gui.docks.compare import Compare
from pgmstudio.gui.docks.decisions.dock import Decisions
from pgmstudio.gui.docks.distribution import Distribution
from pgmstudio.gui.docks.explanation import Explanation
from pgmstudio.gui.docks.factorisation.dock import Factorisation
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.independence.graphs import GRAPHS, RelatedGraphs
from pgmstudio.gui.docks.matters.dock import Matters
from pgmstudio.gui.docks.outline import Outline
from pgmstudio.gui.docks.pages import Paged
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.samples.dock import Samples
from pgmstudio.gui.docks.sensitivity.dock import Sensitivity
from pgmstudio.gui.docks.workbench.dock import Workbench
from pgmstudio.model import edits
from pgmstudio.model.core import Mark

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow

MARKS: dict[Mark, str] = {"exposure": "X", "outcome": "O", "adjusted": "J", "unmeasured": "U"}


def pages_of(dock: type[Paged], prefix: str = "") -> list[Command | Menu | None]:
    def command(title: str, page: type[Panel]) -> Command:
        return Command(f"page-{prefix}{title.lower()}", title, lambda w: w.docks.bring_up(dock).turn_to(page))

    return [command(title, page) for title, page in dock.pages.items()]


def _related_graph(title: str) -> Command:
    def run(window: MainWindow) -> None:
        window.docks.bring_up(Independence).turn_to(RelatedGraphs).kind.setCurrentText(title)

    return Command(title.lower().replace(" ", "-"), title, run)


def _mark(mark: Mark, key: str) -> Command:
    def is_marked(window: MainWindow) -> bool:
        return all(window.document.model.marks.get(name) == mark for name in window.document.selection.nodes)

    def run(window: MainWindow) -> None:
        names, wanted = window.document.selection.nodes, None if is_marked(window) else mark
        window.document.edit(f"Mark {mark}", lambda model: edits.set_mark(model, names, wanted))
        window.docks.bring_up(Causal, focus=False)

    return Command(
        f"mark-{mark}",
        f"Mark as {mark}",
        run,
        (key,),
        "",
        lambda w: has_document(w) and w.document.selection.nodes,
        is_marked,
        on_canvas=True,
        also_in=(Outline, Causal),
    )


ANALYSE = Menu(
    "A&nalyse",
    [
        Menu("Distribution", pages_of(Distribution)),
        Command("explanation", "Most probable explanation", lambda w: w.docks.bring_up(Explanation)),
        Menu("Samples", pages_of(Samples)),
        Command("cases", "Compare cases", lambda w: w.docks.bring_up(CaseTable)),
        None,
        Menu("Independence", [*pages_of(Independence), None, *map(_related_graph, GRAPHS)]),
        Menu("Causal", [*pages_of(Causal), None, Menu("Mark", [_mark(*each) for each in MARKS.items()])]),
        Command("factorisation", "Factorisation", lambda w: w.docks.bring_up(Factorisation)),
        Menu("Workbench", pages_of(Workbench)),
        Command("compare", "Compare with another version", lambda w: w.docks.bring_up(Compare)),
        None,
        Menu("Decisions", pages_of(Decisions, "decisions-")),
        Menu("What matters", pages_of(Matters, "matters-")),
        Menu("Sensitivity", pages_of(Sensitivity, "sensitivity-")),
    ],
)
