"""Cross-validation: the measures beside a baseline, the confusion matrix, ROC and calibration."""

import math

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTabWidget

from pgmstudio.gui import clipboard, learning_jobs, theme
from pgmstudio.gui.charts import Charts, Plot, Series
from pgmstudio.gui.docks.learn.source import data_for
from pgmstudio.gui.docks.node_field import NodeField
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Index, Role, RowList
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.docks.task import Task
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import boxed, chooser, column, configure, label, row, seed_spinner, spinner, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.learning.assessment import Validation
from pgmstudio.learning.metrics import Calibration, Measure
from pgmstudio.model.errors import InvalidQuery

TIGHT_ROW = 21
DIAGONAL = Series("dashes", np.array([0.0, 1.0]), np.array([0.0, 1.0]), "line")
PLACEHOLDER = "Choose a target and press Validate. Each fold of the rows is predicted by a model made without it."


def _measure(name: str, measure: Measure) -> tuple[str, str, str]:
    spread = "" if math.isnan(measure.spread) else f" ± {measure.spread:.3f}"
    return name[0].upper() + name[1:], f"{measure.value:.3f}{spread}".replace("inf", "∞"), f"{measure.baseline:.3f}"


def _calibration(title: str, bins: Calibration) -> Plot:
    points = bins.predicted, bins.observed
    return Plot(title, [DIAGONAL, Series("line", *points), Series("marks", *points)], y_range=(0, 1))


class _Shaded(QStyledItemDelegate):
    """Under a style sheet, Qt leaves a cell's own background unpainted."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (color := index.data(Role.BackgroundRole)) is not None:
            painter.fillRect(option.rect, color)
        super().paint(painter, option, index)


class Validate(Task[Validation]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Validate")
        self._learnt: tuple[str, bool] | None = None
        self.target = NodeField(workspace, "The target", "Target…", is_single=True)
        self.target.setMinimumWidth(130)
        self.folds = spinner("With 1, the model is tested as it stands: use a table that it has not seen", 1, 1000, 5)
        self.folds.setMaximumWidth(96)
        self.folds.setSuffix(" folds")
        self.folds.setSpecialValueText("as it stands")
        self.seed, self.relearn = seed_spinner(), QCheckBox("Learn arrows in each fold")
        self.relearn.setToolTip("Arrows that were learnt from all rows would flatter the result")
        self.state = chooser("The state that the curves are for", {})
        self.copy = tool_button(
            "content-copy", "Copy the figures", lambda: clipboard.put_text(str(self.result)), "Copy"
        )
        self.measures = RowList("Measures", ("Measure", "Model", "Baseline"), PLACEHOLDER)
        self.measures.rows.numeric = 1, 2
        self.measures.fix_column(1, 112)
        self.measures.fix_column(2, 72)
        self.confusion, self.plots = RowList("Confusion matrix", ("True",)), Charts("ROC and calibration")
        self.confusion.horizontalHeader().setMinimumSectionSize(56)
        self.confusion.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.confusion.setItemDelegate(_Shaded(self))
        self.notes, self.views = Prose("Notes on the result"), configure(QTabWidget(), documentMode=True)
        self.views.addTab(self.plots, "Curves")
        self.views.addTab(self.confusion, "Confusion matrix")
        corner = row(label("Curves for", "muted"), self.state, spacing=6)
        corner.setContentsMargins(0, 0, 6, 0)
        self.views.setCornerWidget(boxed(corner))
        self.views.tabBar().setAccessibleName("Curves or confusion matrix")
        self.views.tabBar().setProperty("role", "inner")
        top = self.button, self.target, self.folds, self.seed, self.relearn, None, self.copy
        tables = column(self.measures, self.notes, spacing=0)
        for table in (self.measures, self.confusion):
            table.verticalHeader().setMinimumSectionSize(TIGHT_ROW)
            table.verticalHeader().setDefaultSectionSize(TIGHT_ROW)
        self.remark.setContentsMargins(10, 0, 10, 2)
        self.setLayout(column(controls(*top), self.remark, side_by_side((tables, 4), (self.views, 5)), spacing=0))
        self.state.activated.connect(self.catch_up)
        self.folds.valueChanged.connect(self.catch_up)

    def say(self, text: str, role: str = "muted") -> None:
        super().say(text, role)
        self.remark.setVisible(bool(text))

    def start(self, document: Document) -> None:
        if not (names := self.target.names or list(document.selection.nodes[:1])):
            raise InvalidQuery("Choose the target first: the node that is to be predicted.")
        self.target.set_names(names)
        folds = self.folds.value() * (self.folds.value() > 1)
        settings = names[0], folds, self.seed.value(), bool(folds) and self.relearn.isChecked()
        if data := data_for(self):
            self.submit("Validating", learning_jobs.validate, document.proposed, data, *settings)

    def show_result(self, document: Document, result: Validation | None) -> None:
        search = document.proposed.learning.search
        if self._learnt != (document.key, search is not None):
            self._learnt = document.key, search is not None
            self.relearn.setChecked(search is not None)
        self.target.set_names(self.target.names or ([search.target] if search and search.target else []))
        self.relearn.setEnabled(self.folds.value() > 1)
        states = result.states if result else ()
        if states != tuple(map(self.state.itemText, range(self.state.count()))):
            self.state.clear()
            self.state.addItems(states)
        self.views.cornerWidget().setVisible(bool(states))
        self.views.setTabVisible(1, bool(states))
        for output in (self.copy, self.views, self.notes, self.measures.horizontalHeader()):
            output.setVisible(result is not None)
        if result is None:
            self.measures.setMaximumHeight(9999)
            self.measures.show_texts([])
            return
        state, rows = self.state.currentText(), [_measure(*each) for each in result.measures.items()]
        plots = [_calibration("Intervals: held against promised", result.coverage)] if result.coverage else []
        if roc := result.roc.get(state):
            rows.append(("Area under ROC", f"{roc.area:.3f}", "0.500"))
            curve = Series("line", roc.false_positive_rate, roc.true_positive_rate)
            plots.append(Plot("ROC: hits against false alarms", [DIAGONAL, curve], y_range=(0, 1)))
        if states:
            plots.append(_calibration("Calibration: seen against said", result.calibration[state]))
            self._show_confusion(result)
        self.measures.show_texts(rows)
        self.measures.setFixedHeight(len(rows) * TIGHT_ROW + self.measures.horizontalHeader().sizeHint().height() + 2)
        self.plots.show_plots(plots)
        self.notes.say(f"{result.title}.", *result.notes)

    def _show_confusion(self, result: Validation) -> None:
        shares = result.confusion / np.maximum(result.confusion.sum(axis=1, keepdims=True), 1e-300)

        def cell(true: int, part: int, role: int) -> object:
            if role == Role.BackgroundRole and part:
                return theme.mix(theme.current().panel, theme.current().bar, float(shares[true, part - 1]))
            if role != Role.DisplayRole:
                return None
            return f"{result.confusion[true, part - 1]:,.8g}" if part else f"Is {result.states[true]}"

        self.confusion.rows.numeric = range(1, len(result.states) + 1)
        self.confusion.show_rows(len(result.states), cell, ("Predicted:", *result.states))
