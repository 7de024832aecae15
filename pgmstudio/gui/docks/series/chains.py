"""The Instances dock's page on how MCMC ran: R-hat, effective sizes, traces and densities."""

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QSizePolicy, QSpinBox

from pgmstudio.engine.mcmc.tally import Chains
from pgmstudio.gui.charts import Charts, Plot, Series
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Panel, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import column, configure, label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.arrays import Floats
from pgmstudio.model.looks import Selection

COLORS, BINS, MOST_POINTS = ("accent", "warning", "good", "forced"), 30, 300
NO_CHAINS = "Nothing was sampled by MCMC. Chains appear here for a model that has no exact answer."


def _plots(title: str, draws: Floats) -> list[Plot]:
    """`draws` has a row for each chain."""
    kept = np.arange(0, draws.shape[1], max(1, draws.shape[1] // MOST_POINTS))
    edges = np.histogram_bin_edges(draws, BINS)
    middles, colors = (edges[1:] + edges[:-1]) / 2, COLORS * len(draws)
    traces = [
        Series("faint", kept.astype(np.float64), chain[kept], color)
        for chain, color in zip(draws, colors, strict=False)
    ]
    heights = (np.histogram(chain, edges, density=True)[0] for chain in draws)
    densities = [Series("line", middles, each, color) for each, color in zip(heights, colors, strict=False)]
    return [Plot(f"Trace of {title}", traces), Plot("Density, by chain", densities)]


class ChainsPage(Panel):
    follows = ("answer_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._names: list[str] = []
        self.list = RowList("Convergence", ("Node", "R-hat", "Eff. size", "Sampler"))
        self.list.rows.numeric = (1, 2)
        self.list.wrap_rows()
        for part, width in ((0, 90), (1, 58), (2, 68)):
            self.list.fix_column(part, width)
        self.remark, self.charts = label(role="muted", wrap=True), Charts("Traces")
        self.remark.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.place, self.element = (
            configure(QSpinBox(prefix=f"{title} "), accessibleName=title) for title in ("Instance", "Element")
        )
        body = side_by_side((self.list, 1), (self.charts, 1))
        self.setLayout(column(controls(self.remark, self.place, self.element), body, spacing=0))
        self.list.clicked.connect(self._choose)
        for box in (self.place, self.element):
            box.valueChanged.connect(lambda _: self.catch_up())

    def _choose(self, index: QModelIndex) -> None:
        self.document.select(Selection((self._names[index.row()],)))

    def refresh(self, document: Document) -> None:
        answer = document.answer
        chains: dict[str, Chains] = {n: each for n, each in answer.chains.items() if n in document.model.variables}
        self._names, found_by = list(chains), answer.diagnostics
        marks = {name: " – not mixed" * (name in answer.waiting.nodes) for name in chains}
        self.list.show_texts(
            [(n + marks[n], f"{c.r_hat:.3f}", f"{c.effective_size:,.0f}", c.step) for n, c in chains.items()]
        )
        self.list.placeholder = NO_CHAINS if document.is_answered else "Working…"
        self.remark.setText(text := f"{found_by.figures}. {found_by.reason}" if chains else "")
        self.remark.setVisible(bool(text))
        self.charts.setVisible(bool(chains))
        name = document.node if document.node in chains else next(iter(chains), None)
        draws = np.empty((0, 0, 0, 0)) if name is None else chains[name].draws
        for box, count in ((self.place, draws.shape[2]), (self.element, draws.shape[3])):
            box.setVisible(count > 1)
            box.blockSignals(True)
            box.setMaximum(max(0, count - 1))
            box.blockSignals(False)
        shown = draws[:, :, self.place.value(), self.element.value()].astype(np.float64) if draws.size else None
        self.charts.show_plots([] if shown is None or not np.isfinite(shown).all() else _plots(name or "", shown))
