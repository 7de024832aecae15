"""The Distribution dock: all about one numeric node, and the joint mean and covariance of several."""

from typing import ClassVar

import numpy as np
from PySide6.QtWidgets import QLineEdit, QSpinBox

from pgmstudio.engine.inference import Moments, moments
from pgmstudio.engine.summaries import Profile
from pgmstudio.gui import clipboard, sampling_jobs
from pgmstudio.gui.charts import Charts, Plot, Series
from pgmstudio.gui.docks.pages import Paged, controls, side_by_side
from pgmstudio.gui.docks.panel import Panel, Role, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.widgets import ElidedLabel, column, configure, label, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import InvalidQuery, PGMError
from pgmstudio.model.numbers import format_number, format_probability, parse_real
from pgmstudio.model.unrolling.excerpt import whole_of


def _subject(document: Document) -> str | None:
    """The first numeric node of the selection, or with nothing selected of the model."""
    variables, selected = document.model.variables, document.selection.nodes
    names = selected or (name for name in variables if not variables[name].is_parameter)
    return next((name for name in names if variables[name].domain.is_numeric), None)


class OneNode(Panel):
    follows = ("content_changed", "selection_changed", "focus_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._inquiry = Inquiry(self, workspace.analyses, self._receive)
        self._percents: list[float] = []
        self._threshold: float | None = None
        self._title = ElidedLabel("heading")
        self.element = configure(QSpinBox(prefix="element "), accessibleName="Element")
        self.percentiles = configure(QLineEdit("5 50 95"), accessibleName="Percentiles", maximumWidth=130)
        self.threshold = configure(QLineEdit(placeholderText="a value"), accessibleName="Threshold", maximumWidth=80)
        self.list, self.chart = RowList("Summary", ("", "")), Charts("Distribution")
        self.list.rows.numeric = (1,)
        self.list.fix_column(1, 96)
        top = controls(
            self._title, self.element, label("Percentiles"), self.percentiles, label("  Chance above"), self.threshold
        )
        self.setLayout(column(top, side_by_side((self.list, 1), (self.chart, 2)), spacing=0))
        for signal in (self.element.valueChanged, self.percentiles.textChanged, self.threshold.textChanged):
            signal.connect(lambda _: self.catch_up())

    def refresh(self, document: Document) -> None:
        model, name = document.model, _subject(document)
        length = model.variables[name].domain.length if name else 0
        self._title.setText(document.subject(name) if name else "")
        self.element.setVisible(length > 1)
        self.element.setMaximum(max(0, length - 1))
        try:
            if name is None:
                raise InvalidQuery("Select a node that is continuous, or whose states have numbers.")
            words = self.percentiles.text().replace(";", " ").replace("%", " ").split()
            self._percents = [parse_real(word.rstrip(",")) for word in words]
            if not all(0 < each < 100 for each in self._percents):
                raise InvalidQuery("A percentile lies between 0 and 100.")
            self._threshold = parse_real(self.threshold.text()) if self.threshold.text().strip() else None
        except PGMError as error:
            self._inquiry.settle(error)
            return
        question = (
            document.subject(name),
            self.element.value(),
            [each / 100 for each in self._percents],
            self._threshold,
        )
        self._inquiry.ask(sampling_jobs.profile, document.question, *question, self.workspace.settings.memory)

    def _receive(self, result: Profile | PGMError) -> None:
        self.chart.setVisible(isinstance(result, Profile | Working))
        if isinstance(result, PGMError):
            self.list.placeholder = str(result)
            self.list.show_texts([])
            self.chart.show_plots([])
            return
        numbers = {"Mean": result.mean, "Standard deviation": result.sd, "Variance": result.sd**2}
        numbers |= {f"Percentile {p:g}": x for p, x in zip(self._percents, result.percentiles, strict=True)}
        about, digits = ("", 6) if result.error is None else ("≈ ", 4)
        rows = [(title, about + format_number(x, digits)) for title, x in numbers.items()]
        if result.exceeds is not None:
            rows.insert(0, (f"P(X > {self._threshold:g})", about + format_probability(result.exceeds)))
        self.list.show_texts(rows + ([] if result.error is None else [("Standard error", f"{result.error:.2g}")]))
        edges, x = result.edges, self._threshold
        cut = (
            [Series("dashes", np.array([x, x]), np.array([0, 1.0]), "text")]
            if x is not None and edges[0] <= x <= edges[-1]
            else []
        )
        curve = Series("line", np.repeat(edges, 2)[1:], np.repeat(result.cumulative, 2)[:-1])
        self.chart.show_plots(
            [
                Plot("Density", [Series("bars", edges, result.masses / np.diff(edges))]),
                Plot("Cumulative", [curve, *cut]),
            ]
        )


class Joint(Panel):
    follows = ("content_changed", "selection_changed", "focus_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._inquiry = Inquiry(self, workspace.analyses, self._receive)
        self._rows: list[list[str | float]] = []
        self._remark = ElidedLabel("muted")
        self.list = RowList("Mean and covariance", ("Node",))
        self.list.horizontalHeader().setMinimumSectionSize(90)
        self._copy = tool_button("content-copy", "Copy as a table", self.copy, "Copy")
        self.setLayout(column(controls(self._remark, self._copy), self.list, spacing=0))

    def refresh(self, document: Document) -> None:
        names = [document.subject(name) for name in document.selection.nodes]
        self._inquiry.ask(moments, whole_of(document.question), list(names) if len(names) > 1 else None)

    def copy(self) -> None:
        if self._rows:
            clipboard.put_table(self._rows)

    def _receive(self, result: Moments | PGMError) -> None:
        self._copy.setEnabled(isinstance(result, Moments))
        self.list.horizontalHeader().setVisible(isinstance(result, Moments))
        if isinstance(result, PGMError):
            self.list.placeholder, self._rows = str(result), []
            self._remark.setText("")
            self.list.show_rows(0, lambda *_: None, ("Node",))
            return
        titles, run = ["Node", "Mean", *result.names], result.diagnostics.figures
        numbers = np.c_[result.mean, result.covariance].tolist()
        rows = self._rows = [[*titles], *([name, *line] for name, line in zip(result.names, numbers, strict=True))]

        def cell(position: int, part: int, role: int) -> object:
            value = rows[position + 1][part]
            return (
                None
                if role != Role.DisplayRole
                else value
                if isinstance(value, str)
                else format_number(value, 3 if run else 6)
            )

        self._remark.setText(
            f"Means and covariances, {f'from {run}' if run else 'exact'}. Select several nodes to see only those."
        )
        self.list.rows.numeric = range(1, len(titles))
        self.list.show_rows(len(numbers), cell, titles)


class Distribution(Paged):
    pages: ClassVar[dict[str, type[Panel]]] = {"Summary": OneNode, "Covariance": Joint}
