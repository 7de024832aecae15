"""The evidence dock: every finding, P(evidence), and which findings conflict."""

from PySide6.QtCore import QModelIndex

from pgmstudio.formats.results import evidence_title
from pgmstudio.gui import theme
from pgmstudio.gui.dialogs.finding import ask_for_finding
from pgmstudio.gui.docks.case_bar import CaseBar, ask_to_save_case
from pgmstudio.gui.docks.panel import Panel, Role, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, column, label, row, tool_button, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.errors import ImpossibleEvidence
from pgmstudio.model.findings import (
    Excluded,
    FixedProbability,
    Intervention,
    Likelihood,
    Measured,
    Observed,
    Shaded,
    describe,
    is_forced,
)
from pgmstudio.model.looks import Selection
from pgmstudio.model.numbers import format_log_probability
from pgmstudio.model.series import Series
from pgmstudio.model.unrolling.undrawn import may_hide_findings

FINDING, EDIT, RETRACT = range(3)


def evidence_summary(document: Document, is_brief: bool = False) -> str:
    answer = document.answer
    if document.dimmed or document.answered is None:
        return "P(evidence) = …"
    if isinstance(answer.error, ImpossibleEvidence):
        return "Impossible evidence"
    if answer.log_evidence is None:
        return "P(evidence) is not known"
    sign = "=" if answer.diagnostics.has_exact_totals else "≈"
    title = evidence_title(document.answered).removesuffix(" of the evidence" * is_brief)
    text = f"{title} {sign} {format_log_probability(answer.log_evidence)}"
    if answer.log_partition is not None and document.answered.variables.potentials:
        text += f"   Z {sign} {format_log_probability(answer.log_partition)}"
    return text


class Evidence(Panel):
    follows = ("content_changed", "selection_changed", "answer_changed", "status_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._names: list[str] = []
        self._icons = {
            Observed: theme.icon("check-circle", "accent"),
            Measured: theme.icon("check-circle", "accent"),
            Shaded: theme.icon("circle", "shade"),
            Series: theme.icon("table-check", "accent"),
            Excluded: theme.icon("cancel", "accent"),
            Likelihood: theme.icon("lambda", "accent"),
            FixedProbability: theme.icon("equal", "accent"),
            Intervention: theme.icon("hammer", "forced"),
        }
        self._conflict_icon = theme.icon("alert", "danger")
        self._buttons = {EDIT: theme.icon("pencil-outline", "muted"), RETRACT: theme.icon("close", "muted")}
        self.probability, self.cases = ElidedLabel(), CaseBar(workspace)
        self.conflict = label(role="error", wrap=True)
        self.conflict.setContentsMargins(10, 0, 10, 6)
        self.add = tool_button("plus", "Enter a finding on the selected node", lambda: self._edit(self.document.node))
        self.clear = tool_button(
            "eraser", "Clear all evidence", lambda: self.document.edit_project("Clear evidence", edits.clear_evidence)
        )
        self.keep = tool_button(
            "folder-plus-outline", "Save the findings as a case", lambda: ask_to_save_case(self, self.document)
        )
        self.list = RowList("Findings", ("", "", ""))
        self.list.fix_column(EDIT, 32)
        self.list.fix_column(RETRACT, 32)
        header = row(self.probability, self.add, self.keep, self.clear, spacing=0)
        header.setContentsMargins(10, 4, 4, 4)
        self.setLayout(column(header, self.cases, self.conflict, self.list, spacing=0))
        self.setFocusProxy(self.list)
        self.list.clicked.connect(self._choose)

    def refresh(self, document: Document) -> None:
        evidence, error = document.model.evidence, document.answer.error
        self.list.placeholder = (
            "The findings are on nodes that are not drawn."
            if may_hide_findings(document.model)
            else "Click a state on the canvas to observe it."
        )
        conflict = error.nodes if isinstance(error, ImpossibleEvidence) else ()
        names = self._names = sorted(evidence, key=lambda name: name not in conflict)

        def cell(position: int, part: int, role: int) -> object:
            name = names[position]
            text = (describe(name, evidence[name]), "Edit", "Retract")[part]
            if role == Role.DecorationRole:
                own = (
                    self._conflict_icon
                    if name in conflict
                    else self._icons[Intervention if is_forced(evidence[name]) else type(evidence[name])]
                )
                return self._buttons.get(part, own)
            if role == Role.ToolTipRole:
                return tooltip(text)
            return text if role == Role.AccessibleTextRole or (role == Role.DisplayRole and part == FINDING) else None

        self.list.show_rows(len(names), cell)
        self.cases.show_cases(document)
        self.probability.setText(evidence_summary(document, is_brief=True))
        self.conflict.setText(str(error) if conflict else "")
        self.conflict.setVisible(bool(conflict))
        self.add.setEnabled(document.node is not None)
        self.clear.setEnabled(bool(evidence))

    def delete(self) -> None:
        if (position := self.list.currentIndex().row()) >= 0:
            self._choose(self.list.rows.index(position, RETRACT))

    def _choose(self, index: QModelIndex) -> None:
        name = self._names[index.row()]
        if index.column() == RETRACT:
            self.document.edit("Retract finding", lambda model: edits.set_finding(model, name, None))
        elif index.column() == EDIT:
            self._edit(name)
        else:
            self.workspace.reveal(Selection(nodes=(name,)))

    def _edit(self, name: str | None) -> None:
        if name is not None:
            ask_for_finding(self, self.document, name)
