"""What the Timeline and Instances docks share: a grid of findings beside plots, and one cursor."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from pgmstudio.gui.docks.pages import side_by_side
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.results import waiting_remark
from pgmstudio.gui.docks.series.grid import SeriesGrid
from pgmstudio.gui.docks.series.lanes import lanes_of
from pgmstudio.gui.docks.series.plots import Plots
from pgmstudio.gui.docks.series.sheet import Column, Sheet
from pgmstudio.gui.document import Document
from pgmstudio.gui.workers import Cancelled, Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError


class SeriesPanel(Panel):
    follows: ClassVar[tuple[str, ...]] = ("content_changed", "answer_changed", "focus_changed")

    def __init__(self, workspace: Workspace, subject: str) -> None:
        super().__init__(workspace)
        self.grid, self.plots = SeriesGrid(workspace, f"Findings by {subject}"), Plots(f"Posteriors by {subject}")
        self.body = side_by_side((self.grid, 10), (self.plots, 11))
        self._plotted: tuple[object, ...] = ()
        self.grid.row_chosen.connect(self.choose_row)
        self.plots.row_chosen.connect(self.choose_row)
        self.setFocusProxy(self.grid)

    def choose_row(self, row: int) -> None:
        raise NotImplementedError

    def show_sheet(
        self, document: Document, sheet: Sheet, row: int, paths: Sequence[tuple[Column, Indices]] = ()
    ) -> None:
        model, tracks = document.source, document.tracks
        self.grid.show_sheet(sheet, document, paths, row)
        self.grid.setVisible(bool(sheet.columns))
        plotted = sheet[:2], id(model.evidence), [id(each) for each in (*tracks.values(), *(path for _, path in paths))]
        if plotted != self._plotted[:3]:
            self._plotted = *plotted, model.evidence, tracks, paths  # kept, so that their identities stay theirs
            self.plots.show_lanes(lanes_of(sheet, model, tracks, paths), sheet.length)
        self.plots.placeholder = waiting_remark(document) if document.is_answered else "Working…"
        if document.is_unrolled:
            self.plots.placeholder = "The plots show beside the compact view."
        self.plots.is_dimmed, self.plots.row_title = document.dimmed, sheet.row_title
        self.plots.show_cursor(row)

    def run_edit(
        self,
        title: str,
        job: Callable[..., tuple[Model, list[str]]],
        *arguments: Any,
        refused: Callable[[PGMError], None] | None = None,
    ) -> None:
        """A long edit in a worker. `job` takes the project first, and returns it with notes for the user."""
        document, workspace, before = self.document, self.workspace, self.document.proposed
        undos = document.history.undos

        def done(result: tuple[Model, list[str]] | PGMError) -> None:
            if isinstance(result, Cancelled):
                workspace.hinted.emit(str(result))
            elif isinstance(result, PGMError):
                refused(result) if refused and document is workspace.current else workspace.failed.emit(str(result))
            elif document.proposed is not before or document.is_undone_since(undos):
                workspace.failed.emit("The project changed meanwhile, so the data was not put in. Try again.")
            elif document.edit_project(title, lambda _: result[0]) and result[1]:
                workspace.noticed.emit(" ".join(result[1]))

        workspace.long_jobs.submit(Job(title, job, (before, *arguments), done))
