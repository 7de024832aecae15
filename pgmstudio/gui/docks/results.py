"""The results dock: posteriors beside their priors, to read, copy or save."""

import math
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QCheckBox

from pgmstudio.engine.beliefs import Beliefs
from pgmstudio.formats import spreadsheet
from pgmstudio.formats.results import belief_columns, result_rows, row_labels
from pgmstudio.gui import clipboard, theme
from pgmstudio.gui.dialogs.prompts import save_csv
from pgmstudio.gui.docks.bar_delegate import BarDelegate
from pgmstudio.gui.docks.panel import Panel, Role, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, column, row, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.findings import describe
from pgmstudio.model.looks import Selection
from pgmstudio.model.numbers import format_number, format_probability
from pgmstudio.model.variable import Variable

SKETCH = "No node has numbers yet. The Table dock gives them some."


def _number(document: Document, beliefs: Beliefs, name: str, line: int) -> float | None:
    """A continuous node has two lines for each element: its mean and its standard deviation."""
    if (belief := document.belief(name, beliefs)) is not None:
        return float(belief[line])
    summary = beliefs.summaries.get(name)
    is_known = summary is not None and len(summary.mean) == document.model.variables[name].domain.length
    return (summary.mean, summary.sd)[line % 2][line // 2] if summary is not None and is_known else None


def _text(value: float | None, variable: Variable, line: int, errors: list[float] | None) -> str:
    if value is None:
        return "–"
    if errors is None:
        return format_probability(value) if variable.states else format_number(value)
    if variable.states:
        return with_error(value, errors[line])
    return f"≈ {value:.3g}" if line % 2 else with_error(value, errors[line // 2])


def with_error(value: float, error: float) -> str:
    """To the second digit of the standard error."""
    if not 1e-9 < error < 1e9:
        return f"{value:.6g} ± {error:.2g}"
    places = max(0, 1 - math.floor(math.log10(error)))
    return f"{value:.{places}f} ± {error:.{places}f}"


class Results(Panel):
    follows = ("content_changed", "selection_changed", "answer_changed", "focus_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._names: list[str] = []
        self._starts = [0]
        self.selected_only = QCheckBox("Selected nodes only")
        self._remark = ElidedLabel("warning")
        self._copy = tool_button("content-copy", "Copy as text and as a table for a word processor", self.copy, "Copy")
        self._save = tool_button("download-outline", "Export as a CSV file", self.save, "Export…")
        self.list = RowList("Results", ("Node",))
        self.list.setItemDelegate(BarDelegate(self))
        header = row(self.selected_only, self._remark, self._copy, self._save, spacing=theme.SPACE)
        header.setContentsMargins(10, 4, 4, 0)
        self.setLayout(column(header, self.list, spacing=0))
        self.setFocusProxy(self.list)
        self.selected_only.toggled.connect(self.catch_up)
        self.list.clicked.connect(self._go)

    def _chosen(self, document: Document) -> list[str]:
        return list(document.selection.nodes if self.selected_only.isChecked() else document.model.variables)

    def refresh(self, document: Document) -> None:
        model = document.model
        names = self._names = self._chosen(document)
        starts = self._starts = [0, *accumulate(len(row_labels(model.variables[name])) for name in names)]

        columns = belief_columns(document.answer)
        titles = "Node", "State", *columns, "", "Finding"
        posterior, bar = titles.index("Posterior"), titles.index("")

        def cell(position: int, part: int, role: int) -> object:
            if document.model.variables is not model.variables:  # Qt may ask while the dock is behind another
                return None
            if role == Role.ForegroundRole:
                return theme.current().muted if 2 <= part < posterior or document.dimmed else None
            if role != (Role.UserRole if part == bar else Role.DisplayRole):
                return None
            number = bisect_right(starts, position) - 1
            name, state = names[number], position - starts[number]
            variable = model.variables[name]
            if 2 <= part <= bar:
                numbers = [_number(document, each, name, state) for each in columns.values()]
                if part == bar:
                    return numbers if variable.states else None
                return _text(numbers[part - 2], variable, state, columns[titles[part]].errors.get(name))
            if part == 1:
                return row_labels(variable)[state]
            subject, finding = document.subject(name), document.finding(name)
            return "" if state else subject if not part else describe(subject, finding) if finding else ""

        self.list.rows.numeric = range(2, bar)
        self.list.placeholder = (
            "Select some nodes." if model.variables else "Posteriors appear here when there are nodes."
        )
        self.list.show_rows(starts[-1], cell, titles)
        is_sketch = bool(names) and not any(variable.distribution for variable in model.variables.values())
        self._remark.say(*((SKETCH, "muted") if is_sketch else (waiting_remark(document), "warning")))
        self._copy.setEnabled(bool(names))
        self._save.setEnabled(bool(names))

    def _rows(self) -> list[list[spreadsheet.Cell]] | None:
        document = self.document
        if not document.is_answered:
            self.workspace.failed.emit("The results are still being computed. Try again in a moment.")
            return None
        subjects = {name: document.subject(name) for name in self._chosen(document)}
        is_filtered = document.filtered and bool(document.model.variables.in_time)
        return result_rows(document.model, subjects, document.answer, is_filtered)

    def copy(self) -> None:
        if (rows := self._rows()) is not None:
            clipboard.put_table(rows)
            self.workspace.hinted.emit("Copied the results.")

    def save(self) -> None:
        if (rows := self._rows()) is not None:
            save_csv(self, self.workspace, f"{Path(self.document.name).stem} results", rows)

    def _go(self, index: QModelIndex) -> None:
        name = self._names[bisect_right(self._starts, index.row()) - 1]
        if not self.selected_only.isChecked():
            self.workspace.reveal(Selection(nodes=(name,)))


def waiting_remark(document: Document) -> str:
    """Why some results are missing, if any are."""
    answer, model = document.answer, document.answered
    culprit = next(iter(answer.waiting.nodes.values()), answer.waiting.evidence)
    if answer.error is not None:
        return str(answer.error)
    if model is not None and not any(variable.distribution for variable in model.variables.values()):
        return ""  # a sketch is not meant to have results
    return f"Some results wait, because {answer.waiting.reasons[culprit]}." if culprit and model else ""
