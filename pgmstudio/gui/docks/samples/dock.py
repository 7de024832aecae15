"""The Samples dock: one run, which follows the model and the settings, and its export."""

from pathlib import Path
from typing import ClassVar

from pgmstudio.engine.sampling.estimates import TITLES
from pgmstudio.formats.column_files import EXTENSIONS
from pgmstudio.gui import sampling_jobs
from pgmstudio.gui.dialogs.prompts import ask_for_path
from pgmstudio.gui.docks.pages import Paged, controls
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.samples.steps import Steps
from pgmstudio.gui.docks.samples.views import Estimates, Histograms, Pairs, Rows, RunView
from pgmstudio.gui.document import Document
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.sampling_jobs import Drawn, Request
from pgmstudio.gui.widgets import chooser, label, seed_spinner, set_role, spinner, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.gui.writing import write_in_worker
from pgmstudio.model.errors import PGMError

METHODS = {
    "Automatic": "auto",
    "Rejection": "rejection",
    "Likelihood weighting": "weighting",
    "Gibbs": "gibbs",
    "Loopy propagation": "loopy",
}


class Samples(Paged):
    covers_whole = True
    follows = ("content_changed",)
    pages: ClassVar[dict[str, type[Panel]]] = {
        "Estimates": Estimates,
        "Rows": Rows,
        "Histograms": Histograms,
        "Pair plot": Pairs,
        "Step by step": Steps,
    }

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.drawn: Drawn | None = None
        self._inquiry = Inquiry(self, workspace.analyses, self._receive)
        self.method = chooser("Method", METHODS)
        self.count = spinner("The number of samples", 1, 1_000_000_000, 100_000, suffix=" rows")
        self.seed = seed_spinner()
        self.blank = spinner("The share of cells that an export leaves empty", 0, 100, 0, suffix="% blank cells")
        self.export = tool_button("download-outline", "Export the rows as CSV or xlsx", self._export, "Export…")
        self.summary = label(wrap=True)
        self.summary.setContentsMargins(10, 0, 10, 2)
        self.above.addLayout(controls(self.method, self.count, self.seed, None, self.blank, self.export))
        self.above.addWidget(self.summary)
        for signal in (self.method.currentIndexChanged, self.count.valueChanged, self.seed.valueChanged):
            signal.connect(lambda _: self.catch_up())

    def _request(self) -> Request:
        return Request(self.method.currentData(), self.count.value(), self.seed.value(), self.workspace.settings.memory)

    def refresh(self, document: Document) -> None:
        self._inquiry.ask(sampling_jobs.draw, document.question, self._request())
        for steps in self.findChildren(Steps):
            steps.seed = self.seed.value()
            steps.catch_up()
        self.export.setEnabled(bool(document.model.variables) and self._request().method != "loopy")

    def _receive(self, result: Drawn | PGMError) -> None:
        self.drawn = None if isinstance(result, PGMError) else result
        if isinstance(result, PGMError):
            text = str(result)
        else:
            run, kept = result.diagnostics, len(result.weights)
            detail = run.figures or "approximate, with no bound on the error"
            how = "Drawn from the exact posterior" if run.method == "posterior" else f"By {TITLES[run.method]}"
            text = f"{result.remark} {how}: {detail}.".strip()
            text += f" The plots and the list show the first {kept:,} rows." * (0 < kept < run.samples)
        self.summary.setText(text)
        is_empty = self.workspace.current is None or not self.document.model.variables
        set_role(self.summary, "muted" if self.drawn or is_empty or isinstance(result, Working) else "error")
        for view in self.findChildren(RunView):
            view.show_run(self.drawn)

    def _export(self) -> None:
        workspace, request, name = self.workspace, self._request(), f"{Path(self.document.name).stem} samples"
        if self.drawn is not None and self.drawn.diagnostics.method in METHODS.values():
            request = request._replace(method=self.drawn.diagnostics.method)
        if path := ask_for_path(self, "Export samples", workspace.folder(), name, "Tables", list(EXTENSIONS)):
            arguments = self.document.model, path, request, self.blank.value() / 100
            write_in_worker(workspace, path, sampling_jobs.export, *arguments)
