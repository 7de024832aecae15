"""The Instances dock's page for predictive checks: the data beside data sets that the model would give."""

import numpy as np
from PySide6.QtWidgets import QComboBox

from pgmstudio.gui import plate_jobs
from pgmstudio.gui.charts import Charts, Plot, Series
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.series.saving import save_table
from pgmstudio.gui.document import Document
from pgmstudio.gui.inquiry import Inquiry
from pgmstudio.gui.widgets import ElidedLabel, column, configure, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, PGMError, counted
from pgmstudio.model.variable import Variable
from pgmstudio.model.walks import closure


def checked_node(model: Model, selected: str | None) -> str | None:
    """One with data, or else an outcome: the selected node if it is such, and otherwise one that depends on it."""
    variables = model.variables
    random = [name for name in variables.in_plates if not variables[name].is_parameter]
    below = closure(variables.children, [selected] if selected and selected in variables else [])
    seen = [name for name in random if name in model.evidence]
    wanted = seen or [name for name in random if not variables.children[name]] or random
    return min(wanted, key=lambda name: (name != selected, name not in below), default=None)


class PredictivePage(Panel):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._inquiry, self._variable = Inquiry(self, workspace.analyses, self._receive), Variable("None")
        self.check: plate_jobs.Check | None = None
        self.source = configure(QComboBox(), accessibleName="Posterior or prior")
        self.source.addItems(["Posterior predictive", "Prior predictive"])
        self.remark, self.chart = ElidedLabel("muted"), Charts("Predictive check")
        self.export = tool_button("download-outline", "Export replicated data sets", self._export, "Export…")
        self.setLayout(column(controls(self.source, self.remark, self.export), self.chart, spacing=0))
        self.source.activated.connect(lambda _: self.catch_up())

    def refresh(self, document: Document) -> None:
        model = document.source
        name = checked_node(model, document.node)
        self.export.setEnabled(name is not None and not model.variables.in_time)
        if name is None:
            self._inquiry.settle(InvalidQuery("Put a plate round some nodes."))
        elif model.variables.in_time:
            self._inquiry.settle(
                InvalidQuery("This check is for models without time. The Timeline simulates sequences.")
            )
        else:
            self._variable = model.variables[name]
            self._inquiry.ask(plate_jobs.check, model.question, name, self.source.currentIndex() == 1)

    def _export(self) -> None:
        save_table(self, "replicates", plate_jobs.export_replicates, self.source.currentIndex() == 1)

    def _receive(self, result: plate_jobs.Check | PGMError) -> None:
        self.check = None if isinstance(result, PGMError) else result
        if isinstance(result, PGMError):
            self.remark.setText(str(result))
            self.chart.show_plots([])
            return
        (edges, data, replicates), variable = result, self._variable
        middles, jitter = (edges[1:] + edges[:-1]) / 2, np.linspace(-0.3, 0.3, len(replicates) + 2)[1:-1]
        series = [] if data is None else [Series("bars", edges, data)]
        for shift, shares in zip(jitter, replicates, strict=True):
            series.append(
                Series("marks", middles + shift, shares, "warning")
                if variable.states
                else Series("faint", middles, shares, "warning")
            )
        ticks = list(zip(middles.tolist(), variable.states, strict=False))
        title = f"{variable.name}{'[0]' * (variable.domain.length > 1)}: share of the instances"
        self.chart.show_plots([Plot(title, series, ticks)])
        marks = f"{'Dots' if variable.states else 'Lines'}: {counted(len(replicates), 'replicated data set')}."
        self.remark.setText("Bars: the data. " * (data is not None) + marks)
