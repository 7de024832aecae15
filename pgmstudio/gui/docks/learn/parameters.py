"""Fitting the numbers, with the likelihood plotted as it climbs. The result is previewed before it is applied."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit

from pgmstudio.gui import learning_jobs
from pgmstudio.gui.charts import Charts, Plot, Series
from pgmstudio.gui.docks.learn.source import data_for
from pgmstudio.gui.docks.node_field import NodeButton
from pgmstudio.gui.docks.pages import controls, options, side_by_side
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.docks.task import Task
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import chooser, column, configure, label, seed_spinner, spinner
from pgmstudio.gui.workspace import Workspace
from pgmstudio.learning.parameters.fitting import Fit
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.learning import Fitting
from pgmstudio.model.numbers import format_number, parse_real

PRIORS = {"Maximum likelihood": "", "Uniform prior": "uniform", "Current tables as prior": "current"}
INVITATION = (
    "Press Fit to take the numbers from the data. Blanks and hidden nodes are handled by EM, so every row is used.\n"
    "You see the result before it is applied. The Table dock then shows each row's count and 95% intervals."
)
PREVIEW = "These are the fitted numbers. Look at the bars and the tables, then apply them as one step."


class Parameters(Task[Fit]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Fit")
        self._shown: tuple[str, Fitting | None] | None = None
        self._before, self.traces = Model(), list[list[float]]()
        self.prior = chooser("Prior", PRIORS)
        self.weight = configure(QLineEdit("1"), accessibleName="The prior's weight in rows", fixedWidth=56)
        self._weight_titles = label("worth", "muted"), label("rows", "muted")
        self.restarts = spinner("More runs of EM, each from a random start", -1, 999, -1)
        self.restarts.setSpecialValueText("only for hidden nodes")
        self.seed, self.locked = seed_spinner(), NodeButton(workspace, "Locked nodes", "none")
        self.bound = QCheckBox("Use the bound data")
        self.bound.setToolTip("The sequences and the plates' data in this project, instead of the open table")
        self.report, self.plot = Prose("Report of the fit"), Charts("The likelihood at each iteration")
        self._redraw = QTimer(self, singleShot=True, interval=60)
        self._redraw.timeout.connect(lambda: self._plot(self.traces, len(self.traces) - 1))
        weight = self._weight_titles[0], self.weight, self._weight_titles[1]
        more = options({"Restarts": self.restarts, "Randomness": self.seed})
        top = self.button, self.prior, *weight, label("Locked", "heading"), self.locked, more
        self.invitation = configure(label(INVITATION, "muted", True), alignment=Qt.AlignmentFlag.AlignCenter, margin=16)
        self.invitation.setSizePolicy(self.report.sizePolicy())
        left = column(self.invitation, self.report, controls(self.remark), spacing=0)
        self.setLayout(column(controls(*top, self.bound, None), side_by_side((left, 1), (self.plot, 1)), spacing=0))
        self.prior.currentIndexChanged.connect(self._offer_weight)
        self.locked.chosen.connect(self._lock)

    def _offer_weight(self) -> None:
        for part in (self.weight, *self._weight_titles):
            part.setVisible(bool(self.prior.currentData()))

    def _lock(self, names: list[str]) -> None:
        self.document.edit_project(
            "Lock", lambda m: edits.set_locked(edits.set_locked(m, m.learning.locked, False), names)
        )

    def start(self, document: Document) -> None:
        model, towards = document.project, self.prior.currentData()
        weight = parse_real(self.weight.text()) if towards else 0.0
        if weight < 0:
            raise InvalidQuery("The weight of a prior cannot be negative.")
        restarts = None if self.restarts.value() < 0 else self.restarts.value()
        settings = (model.learning.fitting or Fitting()).but(
            prior=weight, towards=towards or "uniform", restarts=restarts, seed=self.seed.value()
        )
        is_bound = model.variables.repeats and (document.data is None or self.bound.isChecked())
        if (data := None if is_bound else data_for(self)) or is_bound:
            self._before, self.traces = model, []
            self.submit("Fitting", learning_jobs.fit, model, data, settings, watch=self._watch)

    def _watch(self, point: tuple[int, float]) -> None:
        self.traces += [[] for _ in range(len(self.traces), point[0] + 1)]
        self.traces[point[0]].append(point[1])
        if not self._redraw.isActive():
            self._redraw.start()

    def finish(self, document: Document, result: Fit) -> None:
        self._redraw.stop()
        now = document.project
        if now.variables is self._before.variables and now.learning is self._before.learning:
            document.propose("Fit", PREVIEW, result.model)
        else:
            self.workspace.failed.emit("The model changed during the fit, so its numbers were not put in. Fit again.")

    def show_result(self, document: Document, result: Fit | None) -> None:
        learning = document.project.learning
        if self._shown != (document.key, learning.fitting):
            self._shown, settings = (document.key, learning.fitting), learning.fitting or Fitting()
            self.prior.setCurrentIndex(self.prior.findData(settings.towards if settings.prior else ""))
            self.weight.setText(format_number(settings.prior or 1))
            self.restarts.setValue(-1 if settings.restarts is None else settings.restarts)
            self.seed.setValue(min(settings.seed, 2**31 - 1))
            self._offer_weight()
        self.locked.show_names(document.proposed.learning.locked)
        self.bound.setVisible(document.project.variables.repeats and document.data is not None)
        self.invitation.setVisible(result is None and not self.is_running)
        self.report.setVisible(self.invitation.isHidden())
        if result is None or self.is_running:
            self.report.say("Fitting…" * self.is_running)
            self._plot(self.traces if self.is_running else [], 0)
        else:
            self.report.say(*((note, "warning") if note in result.warnings else note for note in result.notes))
            self._plot([list(trace) for trace in result.traces], result.best)

    def _plot(self, traces: list[list[float]], best: int) -> None:
        top = max((value for trace in traces for value in trace), default=0)
        lines = [np.array(trace) - top for trace in traces]
        self.plot.setVisible(any(len(line) > 1 for line in lines) or self.is_running)
        series = [
            Series("line" if at == best else "faint", np.arange(len(line), dtype=np.float64), line)
            for at, line in enumerate(lines)
        ]
        self.plot.show_plots([Plot("Log-likelihood minus its best, by iteration", series)])
