"""What to observe next."""

import math

from PySide6.QtCore import QModelIndex

from pgmstudio.engine.matters import tables
from pgmstudio.engine.matters.information import Informant, Ranking
from pgmstudio.engine.matters.tables import Column, format_figure
from pgmstudio.gui import theme
from pgmstudio.gui.docks.matters import jobs
from pgmstudio.gui.docks.matters.costs import CostList
from pgmstudio.gui.docks.matters.page import BAR, MOST_TAGGED, TargetPage, with_bar
from pgmstudio.gui.docks.node_field import NodeField
from pgmstudio.gui.docks.panel import Role
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import chooser, label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.numbers import format_percent

NO_COSTS = "Click in the Cost column to say what observing each node costs."


class ObserveNext(TargetPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Nodes to observe", "Ranking", CostList(workspace, "Nodes to observe"))
        self._lengths: dict[str, float] = {}
        self.among = NodeField(workspace, "Nodes that can be observed", "all nodes")
        self.among.setMinimumWidth(100)
        self.order = chooser("Ranking", {"by bits": False, "by bits per cost": True})
        self.lay_out((label("Target", "heading"), self.target, label("Rank"), self.among, self.order))
        self.among.changed.connect(self.catch_up)
        self.order.currentIndexChanged.connect(lambda _: self.present_again())

    def pose_about(self, target: str) -> None:
        self.ask(jobs.rank, target, self.among.names or None)

    def present(self) -> None:
        ranking: Ranking = self.result
        by_cost = self.order.currentData() and any(row.cost is not None for row in ranking)
        rows = ranking.by_cost() if by_cost else ranking
        figures = {row.node: figure for row in rows if (figure := row.bits_per_cost if by_cost else row.bits)}
        most = max(filter(math.isfinite, figures.values()), default=1)
        self._lengths = {name: min(1, figure / most) for name, figure in figures.items()}
        shades, unit = dict(list(self._lengths.items())[:MOST_TAGGED]), "per cost" if by_cost else "bits"
        tags = {name: (f"{format_figure(figures[name])} {unit}", Tone.NOTABLE) for name in shades}
        emphasis = Emphasis(
            {ranking.target: Tone.EXTRA}, tags | {ranking.target: ("target", Tone.EXTRA)}, shades=shades
        )
        summary = ranking.summary
        if self.order.currentData() and rows:
            best = f"{rows[0].node} tells the most for its cost." if figures else ""
            summary += f" {best if by_cost else NO_COSTS}"
        self.list.placeholder = "No other node is left to observe."
        self.show_rows(with_bar(tables.INFORMATION, 4 if by_cost else 2, rows), rows, summary, emphasis)

    def explain(self, row: Informant) -> str:
        if row.bits is None or self.result is None:
            return tables.INFORMATION[-1].text(row)
        if not row.bits:
            return f"{row.node} would tell nothing about {self.result.target} now."
        amount = f"{format_figure(row.bits)} bits" if row.share is None else format_percent(row.share)
        return f"On average, observing {row.node} removes {amount} of the uncertainty about {self.result.target}."

    def decorate(self, row: Informant, column: Column, role: int) -> object:
        if role == Role.ForegroundRole and (not row.bits or (column is tables.COST and row.cost is None)):
            return theme.current().muted
        is_bar = role == Role.UserRole and column is BAR and row.bits is not None
        return (None, self._lengths.get(row.node, 0)) if is_bar else None

    def activate(self, index: QModelIndex) -> None:
        if self.columns[index.column()] is tables.COST:
            self.list.edit(index)
        else:
            super().activate(index)
