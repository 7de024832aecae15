"""The Rows page: the cells, and each row in turn as the evidence on the canvas."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QHeaderView, QSpinBox, QTableView

from pgmstudio.gui import data_edits, data_jobs, theme
from pgmstudio.gui.choosers import offer, picker
from pgmstudio.gui.data_views import Case
from pgmstudio.gui.docks.data.blocks import Blocks
from pgmstudio.gui.docks.data.page import DataPage
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.widgets import ElidedLabel, column, configure, tool_button
from pgmstudio.gui.workers import Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError, counted
from pgmstudio.model.findings import Evidence, Measured, Observed
from pgmstudio.model.numbers import format_number, format_numbers, format_percent

FITTED_COLUMNS = 200


class Cases(DataPage):
    follows = ("content_changed", "answer_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.case: Case | None = None
        self._entered: Evidence | None = None
        """The evidence that the case made. Once that is changed or undone, the canvas no longer shows the row."""
        self._run = object()
        self._owed = 0
        """A step that was asked for before the table was read."""
        self._inquiry = Inquiry(self, workspace.tables, self._enter, "Reading data", is_patient=True)
        self.cells = Blocks(self, workspace.tables)
        self.grid = configure(QTableView(wordWrap=False), accessibleName="Rows", tabKeyNavigation=False)
        self.grid.setProperty("role", "list")
        configure(self.grid, model=self.cells, cornerButtonEnabled=False)
        self.grid.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.grid.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.grid.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        configure(self.grid.horizontalHeader(), sectionsClickable=False, highlightSections=False)
        configure(self.grid.verticalHeader(), defaultSectionSize=theme.ROW_HEIGHT, highlightSections=False)
        self.grid.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.previous = tool_button("chevron-up", "Previous row", lambda: self.step(-1))
        self.next = tool_button("chevron-down", "Next row", lambda: self.step(1))
        self.number = configure(QSpinBox(prefix="Row "), specialValueText="Go to row", accessibleName="Row")
        configure(self.number, keyboardTracking=False, groupSeparatorShown=True)
        self.is_evidence = configure(QCheckBox("As evidence"), checked=True)
        self.is_evidence.setToolTip("Enter the chosen row as the evidence on the canvas")
        self.target = picker("The node to withhold", 15)
        self.target.setToolTip("Leave this node out of the evidence, to compare the model’s answer with its true value")
        self.next_fault = tool_button("", "Go to the next row with a cell that cannot be used", self._find_fault, " ")
        self.next_fault.setIcon(theme.icon("alert", "danger"))
        self.next_fault.setToolButtonStyle(self.next_fault.toolButtonStyle().ToolButtonTextBesideIcon)
        self.verdict = ElidedLabel("muted")
        self.verdict.setContentsMargins(10, 4, 10, 4)
        bar = controls(self.number, self.previous, self.next, self.is_evidence, self.target, None, self.next_fault)
        self.setLayout(column(bar, self.grid, self.verdict, spacing=0))
        self.cells.arrived.connect(self.grid.viewport().update)
        self.cells.modelReset.connect(self._start_over)
        self.grid.selectionModel().selectionChanged.connect(self._follow_row)
        self.grid.clicked.connect(self._follow_row)
        self.number.valueChanged.connect(lambda number: self.go_to(number - 1))
        self.is_evidence.toggled.connect(self._follow_row)
        self.target.activated.connect(self._follow_row)
        self.setFocusProxy(self.grid)

    @property
    def row(self) -> int:
        return self.grid.currentIndex().row() if self.grid.selectionModel().hasSelection() else -1

    def step(self, by: int) -> None:
        self._owed = 0 if self.survey.rows else by
        self.go_to(max(0, min(self.row + by, self.survey.rows - 1)))

    def go_to(self, row: int, part: int | None = None) -> None:
        part = max(0, self.grid.columnAt(0)) if part is None else part
        if (index := self.cells.index(row, part)).isValid():
            self.grid.setCurrentIndex(index)

    def refresh(self, document: Document) -> None:
        survey = self.survey
        if survey is not self.cells.survey and self.case is not None and self.case.faults:
            self.case = None  # they may have been put right
        if survey is not self.cells.survey:
            self.cells.show_survey(survey)
            self._widen_for_faults()
        names = [view.name for view in survey.nodes if view.column and view.is_single]
        chosen = self.target.currentData() if self.target.currentData() in names else ""
        offer(self.target, [("Withhold nothing", ""), *((f"Withhold {name}", name) for name in names)], chosen)
        for widget in (self.is_evidence, self.target):
            widget.setEnabled(bool(names))
        self.next_fault.setText(counted(survey.faulty_rows, "faulty row"))
        self.next_fault.setVisible(bool(survey.faulty_rows))
        self._show_verdict(document)
        if self._owed and survey.rows:
            self.step(self._owed)

    def _start_over(self) -> None:
        self.case = None
        self._inquiry.settle(None)
        with QSignalBlocker(self.number):
            configure(self.number, maximum=self.survey.rows, value=0)
        measure = self.fontMetrics().horizontalAdvance
        self.grid.verticalHeader().setFixedWidth(measure(f"{self.survey.rows:,}") + 24)
        for at, view in enumerate(self.survey.columns[:FITTED_COLUMNS]):
            texts = [view.name, *(text for text, _ in view.values[:8]), "0" * 8 * bool(view.heights)]
            self.grid.setColumnWidth(at, max(56, min(220, max(measure(text[:40]) for text in texts) + 24)))

    def _widen_for_faults(self) -> None:
        """A cell that is not understood needs room for its text and a sign."""
        strays, measure = {view.column: view.strays for view in self.survey.nodes}, self.fontMetrics().horizontalAdvance
        for at, view in enumerate(self.survey.columns[:FITTED_COLUMNS]):
            for stray in strays.get(view.name, ())[:8]:
                self.grid.setColumnWidth(at, max(self.grid.columnWidth(at), min(220, measure(stray.text[:40]) + 48)))

    def _follow_row(self) -> None:
        if self.row >= 0 and self.survey.asked is not None:
            with QSignalBlocker(self.number):
                self.number.setValue(self.row + 1)
            self._inquiry.settle(None)  # the same row may be wanted again, after an undo
            self._inquiry.ask(data_jobs.case, *self.survey.asked, self.row)

    def _enter(self, case: Case | PGMError | None) -> None:
        if case is None or isinstance(case, Working) or not self.is_shown:
            return
        if isinstance(case, PGMError):
            self.workspace.hinted.emit(str(case))
            return
        document, self.case, self._entered = self.document, case, None
        if self.is_evidence.isChecked() and case.findings:
            findings = {name: each for name, each in case.findings.items() if name != self.target.currentData()}
            if document.edit_project("Enter a row", lambda now: data_edits.with_case(now, findings), self._run):
                self._entered = document.project.evidence
        self._show_verdict(document)

    def _find_fault(self) -> None:
        survey = self.survey

        def go(found: tuple[int, int] | PGMError | None) -> None:
            if isinstance(found, tuple) and survey.table == self.survey.table:
                self.go_to(*found)

        if survey.asked is not None:
            self.workspace.tables.submit(Job("Reading data", data_jobs.next_fault, (*survey.asked, self.row), go))

    def _show_verdict(self, document: Document) -> None:
        case, target = self.case, self.target.currentData()
        is_entered = case is not None and self._entered == document.project.evidence
        words, emphasis = self.remark or "Click a row, or step through them, to enter it as evidence.", None
        if not self.remark and not self.target.isEnabled():
            words = "Once its columns are nodes outside time and plates, a row can be entered as evidence."
        if case is not None and is_entered:
            known = [name for name, finding in case.findings.items() if finding is not None and name != target]
            words = f"{case.place.capitalize()} of the file: {counted(len(known), 'finding')}."
            if target in case.findings and target in document.model.variables:
                truth, comparison = _compared(document, target, case.findings[target])
                words += f" {target} is {truth}{comparison}."
                emphasis = Emphasis({target: Tone.PLAIN}, {target: (f"in this row: {truth}", Tone.PLAIN)})
        if case is not None and case.faults:
            words = " ".join([f"{case.place.capitalize()} of the file.", *case.faults])
        self.verdict.say(words, "error" if case and case.faults else "" if is_entered else "muted")
        self.emphasise(emphasis)


def _compared(document: Document, name: str, truth: Observed | Measured | None) -> tuple[str, str]:
    """The true value, and what the model says of it once it has answered."""
    if truth is None:
        return "missing", ""
    if isinstance(truth, Measured):
        summary = document.answer.posteriors.summaries.get(name) if document.is_answered else None
        is_known = summary is not None and len(truth.value) == 1
        mean = f"; the model expects {format_number(summary.mean[0], 4)}" if summary and is_known else ""
        return format_numbers(truth.value, 6), mean
    states, belief = document.model.variables[name].states, document.belief(name) if document.is_answered else None
    if belief is None or truth.state not in states:
        return truth.state, ""
    return truth.state, f", to which the model gives {format_percent(float(belief[states.index(truth.state)]))}"
