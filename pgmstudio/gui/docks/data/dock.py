"""The Data dock: it keeps one survey of the attached table against the model, which its pages show."""

from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from pgmstudio.gui import data_jobs, theme
from pgmstudio.gui.data_reading import as_read
from pgmstudio.gui.data_views import Survey
from pgmstudio.gui.docks.data.columns import Columns
from pgmstudio.gui.docks.data.editing import Editor
from pgmstudio.gui.docks.data.matching import Match
from pgmstudio.gui.docks.data.opening import choose_data, name_table
from pgmstudio.gui.docks.data.page import DataPage
from pgmstudio.gui.docks.data.reading import Reading
from pgmstudio.gui.docks.data.rows import Cases
from pgmstudio.gui.docks.pages import Paged, controls
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.widgets import ElidedLabel, boxed, column, label, row, set_role, tool_button, tooltip
from pgmstudio.gui.workers import Cancelled
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError, counted
from pgmstudio.model.numbers import format_number

INVITATION = (
    "Drop a CSV file, a workbook or Netica cases on the window,\nto make nodes of its columns or to fit this model."
)
SHOWN_NOTES = 240


class Data(Paged):
    follows = ("content_changed", "data_changed")
    pages: ClassVar[dict[str, type[Panel]]] = {"Columns": Columns, "Match": Match, "Rows": Cases}

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.survey = Survey()
        self._read = Model(), Model()
        self._owner = ""
        """The key of the document that the survey is of."""
        self._inquiry = Inquiry(self, workspace.tables, self._receive, "Reading data", is_patient=True)
        self.editor = Editor(self, workspace)
        self.editor.drained.connect(self._undo_refused_choice)
        self._pages = self.findChildren(DataPage)
        for page in self._pages:
            page.editor = self.editor
        self.file = tool_button("table", "Open another table", lambda: choose_data(workspace, self), " ")
        self.summary, self.notes, self.reading = ElidedLabel("muted"), label(wrap=True), Reading(workspace)
        self.notes.setContentsMargins(12, 0, 10, 4)
        self.options = tool_button("tune-variant", "Sheet, headings and decimal mark")
        self.options.setCheckable(True)
        self.options.toggled.connect(self.reading.setVisible)
        self.reading.hide()
        self.learn = tool_button(
            "", "Learn arrows and numbers from this table", workspace.learning_requested.emit, "Learn →"
        )
        self.close_data = tool_button("close", "Close this table", lambda: self.document.set_data(None))
        line = controls(self.file, self.summary, self.learn, self.options, self.close_data)
        line.setContentsMargins(4, 2, 4, 2)
        self._strip = boxed(column(line, self.reading, self.notes, spacing=0), "strip")
        self.open, words = QPushButton("Open data…"), label(INVITATION, "muted")
        self.open.setProperty("primary", True)
        self.open.clicked.connect(lambda: choose_data(workspace, self))
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._invitation = boxed(column(None, words, row(None, self.open, None), None, spacing=theme.SPACE))
        self.above.addWidget(self._strip)
        self.above.addWidget(self._invitation)
        workspace.switched.connect(self._forget)
        workspace.attached.connect(self._try_again)

    def _forget(self) -> None:
        """Even while hidden: an answer for another project must not come in."""
        if self.workspace.current is None or self.workspace.current.key != self._owner:
            self._inquiry.settle(Survey())

    def _try_again(self) -> None:
        if self.survey.refusal:
            self._inquiry.settle(Survey())
            self.catch_up()

    def refresh(self, document: Document) -> None:
        data = document.data
        self._invitation.setVisible(data is None)
        for part in (self._strip, self._stack, self.contents):
            part.setVisible(data is not None)
        if data is None or document.key != self._owner or self.survey.table not in (None, data.bare):
            self._owner = document.key
            self._inquiry.settle(Survey(sheets=self.survey.sheets if data else ()))
        if data is not None:
            name_table(self.file, data.path)
            self._inquiry.ask(data_jobs.survey, self._as_read(document.proposed), data)

    def _as_read(self, project: Model) -> Model:
        if project.variables is not self._read[0].variables or project.learning is not self._read[0].learning:
            self._read = project, as_read(project)
        return self._read[1]

    def _undo_refused_choice(self) -> None:
        if not self._inquiry.is_pending:
            for page in self._pages:
                page.catch_up()

    def _receive(self, result: Survey | PGMError) -> None:
        if isinstance(result, Working):
            return
        if isinstance(result, PGMError):
            is_stopped = isinstance(result, Cancelled)
            result = Survey(
                refusal="Reading was cancelled. Open the file again to read it." if is_stopped else str(result)
            )
        is_new, survey = result.table != self.survey.table or bool(result.refusal), result
        self.survey = survey
        self.summary.setText(_summary(survey))
        notes = survey.refusal or " ".join(survey.notes)
        self.notes.setText(notes if len(notes) <= SHOWN_NOTES or survey.refusal else notes[:SHOWN_NOTES] + "…")
        self.notes.setToolTip(tooltip(notes))
        self.notes.setVisible(bool(notes))
        set_role(self.notes, "error" if survey.refusal else "muted")
        self.learn.setEnabled(bool(survey.rows))
        if (document := self.workspace.current) is not None and (data := document.data) is not None:
            self.reading.show_settings(data, survey)
            if is_new and (survey.table or survey.refusal):
                is_set = (data.sheet, data.header, data.decimal) != (None, None, None)
                self.options.setChecked(survey.is_doubtful or bool(survey.refusal) or is_set)
        for page in self._pages:
            page.show_survey(
                survey, "" if survey.table else "The table could not be read." if survey.refusal else "Reading…"
            )


def _summary(survey: Survey) -> str:
    if survey.table is None:
        return ""
    parts = [counted(survey.rows, "row"), counted(len(survey.columns), "column")]
    if survey.weight is not None:
        parts.append(f"weights total {format_number(survey.weight)}")
    if survey.nodes:
        parts.append(
            f"{sum(bool(view.column) for view in survey.nodes):,} of {counted(len(survey.nodes), 'node')} matched"
        )
    return "  ·  ".join(parts + [counted(survey.faulty_rows, "faulty row")] * bool(survey.faulty_rows))
