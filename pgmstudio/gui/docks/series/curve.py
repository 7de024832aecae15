"""The Instances dock's page for regression: the data, the mean curve and its band, under the parameters' sliders."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QSizePolicy

from pgmstudio.gui import plate_jobs
from pgmstudio.gui.charts import Charts, Plot, Series
from pgmstudio.gui.docks.pages import side_by_side
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.table.slider import ParameterSlider
from pgmstudio.gui.document import Document
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.widgets import column, configure, label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.domains import Continuous
from pgmstudio.model.errors import InvalidQuery, PGMError
from pgmstudio.model.focus import focused, instance_title, outer_first
from pgmstudio.model.numbers import format_number
from pgmstudio.model.repetition import instances_of
from pgmstudio.model.walks import closure

MOST_SLIDERS, MOST_CURVES = 6, 100


def curves_of(model: Model) -> list[tuple[str, str]]:
    """Each random number in a plate, with each number upstream that has data."""
    variables = model.variables
    numbers = [n for n in variables.in_plates if variables[n].domain == Continuous() and not variables[n].in_time]
    return [
        (name, along)
        for along in numbers
        if along in model.evidence
        for name in sorted(
            closure(variables.children, [along]).intersection(numbers), key=lambda n: (n not in model.evidence, n)
        )
        if name != along and not variables[name].is_parameter and variables[along].plates <= variables[name].plates
    ][:MOST_CURVES]


class CurvePage(Panel):
    follows = ("content_changed", "focus_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._inquiry, self._title = Inquiry(self, workspace.analyses, self._receive), ""
        self._curves: list[tuple[str, str]] = []
        self.fit: plate_jobs.Fit | None = None
        self.choice, self.chart = configure(QComboBox(), accessibleName="Curve"), Charts("Curve")
        self.remark, grid = label("", "muted", True), QGridLayout()
        self.sliders: list[tuple[QLabel, ParameterSlider]] = [
            (label(), ParameterSlider(workspace)) for _ in range(MOST_SLIDERS)
        ]
        for line, parts in enumerate(self.sliders):
            for place, widget in enumerate(parts):
                grid.addWidget(widget, line, place)
        grid.setColumnMinimumWidth(0, 124)
        self.remark.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.setLayout(
            column(side_by_side((column(self.choice, grid, self.remark, margin=10, spacing=8), 2), (self.chart, 3)))
        )
        self.choice.activated.connect(lambda _: self.catch_up())

    def refresh(self, document: Document) -> None:
        model = document.source
        if (curves := curves_of(model)) != self._curves:
            self._curves = curves
            self.choice.clear()
            self.choice.addItems([f"{name} against {along}" for name, along in curves])
        self.choice.setVisible(len(curves) > 1)
        name, along = curves[self.choice.currentIndex()] if curves else ("", "")
        self._show_sliders(model, name)
        if not curves or (found := focused(model, document.focus, name)) is None:
            self._inquiry.settle(InvalidQuery("A curve needs a number in a plate that depends on an input with data."))
            return
        plates = outer_first(model, model.variables[name].plates)
        outer = instances_of(model, plates[:-1])
        position = int(instances_of(model, plates).owners(outer)[found.place])
        self._title = f"{name} against {along}" + (
            f", in {instance_title(model, outer, position)}" if plates[1:] else ""
        )
        subject = f"{name}[{','.join(map(str, found.instance.coordinates))}]" if plates[1:] else name
        self._inquiry.ask(plate_jobs.fit, model.question, subject, along)

    def _show_sliders(self, model: Model, name: str) -> None:
        variables = model.variables
        upstream = closure({n: v.parents for n, v in variables.items()}, [name] if name else [])
        in_sizes = " ".join(variables[each].length_formula for each in upstream)
        names = [n for n in variables.parameters if not variables[n].repeats and (n in upstream or n in in_sizes)]
        for line, (title, slider) in enumerate(self.sliders):
            for widget in (title, slider):
                widget.setVisible(line < len(names))
            if line < len(names) and isinstance(own := variables[names[line]].distribution, Constant):
                title.setText(f"{names[line][:12]} = {format_number(own.value, 3)}")
                slider.show_parameter(model, names[line])

    def _receive(self, result: plate_jobs.Fit | PGMError) -> None:
        self.chart.setVisible(bool(self._curves))
        self.remark.setAlignment(Qt.AlignmentFlag.AlignTop if self._curves else Qt.AlignmentFlag.AlignCenter)
        if isinstance(result, PGMError):
            self.remark.setText(str(result))
            if not isinstance(result, Working):
                self.fit = None
                self.chart.show_plots([])
            return
        self.fit, (x, mean, sd, predictive_sd, is_exact) = result, result.curve
        bands = [
            Series("area", np.r_[x, x[::-1]], np.r_[mean - 2 * each, (mean + 2 * each)[::-1]])
            for each in (predictive_sd, sd)
        ]
        spare = 0.6 * np.ptp(result.y) if len(result.y) > 1 else 0
        limits = (result.y.min() - spare, result.y.max() + spare) if spare else None
        series = [*bands, Series("line", x, mean), Series("marks", result.x, result.y, "text")]
        self.chart.show_plots([Plot(self._title, series, y_range=limits)])
        how = "Exact" if is_exact else "From posterior draws"
        self.remark.setText(f"{how}. The bands are ± 2 sd of the mean curve, and of a new observation.")
