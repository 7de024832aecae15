"""Scoring a file: every row gets the targets' probabilities, or a reason."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from pgmstudio.formats.disk import remove_unfinished
from pgmstudio.formats.files import stem
from pgmstudio.formats.result_files import EXTENSIONS
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.gui import learning_jobs, theme
from pgmstudio.gui.attached import Attached
from pgmstudio.gui.dialogs.prompts import ask_for_path
from pgmstudio.gui.docks.data.opening import ask_for_table
from pgmstudio.gui.docks.node_field import NodeField
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Role, RowList, text_data
from pgmstudio.gui.docks.task import Task
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import column, label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.learning.prediction import Scoring
from pgmstudio.model.errors import FileError, InvalidQuery, counted

PLACEHOLDER = (
    "Choose what to predict, then a file. The result is a new file with a line for every row: "
    "its probabilities, or the reason why it has none."
)
REASON_WIDTH = 510


def _text(value: Cell) -> str:
    return ("" if math.isnan(value) else f"{value:.6g}") if isinstance(value, float) else str(value)


class Predict(Task[Scoring]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Score a file…")
        self._outputs: dict[str, Path] = {}
        self._output = Path()
        self.targets = NodeField(workspace, "The targets", "Targets…")
        self.targets.setMinimumWidth(130)
        self.only_faults = QCheckBox("Only rows not scored")
        self.list, self.notes = RowList("Predictions", ("",), PLACEHOLDER), label(role="muted", wrap=True)
        self.list.free_columns()
        self.notes.setContentsMargins(10, 2, 10, 4)
        top = controls(self.button, self.targets, self.remark, self.only_faults)
        self.setLayout(column(top, self.list, self.notes, spacing=0))
        self.only_faults.toggled.connect(self.catch_up)

    def basis(self, document: Document) -> tuple[object, ...]:
        return document.proposed.variables, document.proposed.learning.bindings

    def start(self, document: Document) -> None:
        if not (targets := self.targets.names or list(document.selection.nodes)):
            raise InvalidQuery("Choose the targets first: the nodes that are to be predicted.")
        self.targets.set_names(targets)
        if (path := ask_for_table(self.workspace, self, "The file to score")) is None:
            return
        name = f"{stem(path)} predictions"
        if output := ask_for_path(self, "Save the predictions", path.parent, name, "Tables", list(EXTENSIONS)):
            is_open = document.data is not None and document.data.path == path.resolve()
            data = document.data if document.data is not None and is_open else Attached(path)
            if output.resolve() in (path.resolve(), document.data and document.data.path):
                raise FileError("The output is the data itself. Choose another name, so that nothing is lost.")
            arguments = document.proposed, data.restamped(), targets, output, self.workspace.settings.memory
            self._output = output
            self.submit("Scoring", learning_jobs.predict, *arguments, cancelled=partial(remove_unfinished, output))

    def finish(self, document: Document, result: Scoring) -> None:
        self._outputs[document.key] = self._output

    def show_result(self, document: Document, result: Scoring | None) -> None:
        search = document.proposed.learning.search
        self.targets.set_names(self.targets.names or ([search.target] if search and search.target else []))
        self.only_faults.setVisible(result is not None and bool(result.faults))
        self.notes.setVisible(result is not None)
        self.list.horizontalHeader().setVisible(result is not None)
        if result is None:
            self.list.show_rows(0, lambda *_: None, ("",))  # the old columns would leave a scroll bar
            return
        is_faults, unscored = self.only_faults.isChecked() and bool(result.faults), result.rows - result.scored
        if is_faults:
            self._show_rows(("Row", "Reason"), [list[Cell](fault) for fault in result.faults], 0)
        else:
            self._show_rows(result.titles, result.preview, result.carried)
        self.say(f"Scored {result.scored:,} of {counted(result.rows, 'row')}", "warning" if unscored else "")
        count = self.list.rows.rowCount()
        shown = f" The first {count:,} rows are shown." * (count < (unscored if is_faults else result.rows))
        self.notes.setText(" ".join([f"Exported {self._outputs[document.key].name}.{shown}", *result.notes])[:600])

    def _show_rows(self, titles: Sequence[str], rows: Sequence[Sequence[Cell]], carried: int) -> None:
        """The answers come before the carried data, and a row's reason stands where its answers would."""
        reason = len(titles) - 1
        answers = range(1 + carried, reason) or [reason]
        order = [0, *answers, *range(1, 1 + carried)]

        def cell(position: int, part: int, role: int) -> object:
            is_reason = part == 1 and bool(rows[position][reason])
            if role == Role.ForegroundRole:
                return theme.current().danger if is_reason else None
            return text_data(_text(rows[position][reason if is_reason else order[part]]), role)

        self.list.show_rows(len(rows), cell, [titles[part] for part in order])
        self.list.clearSpans()
        failed = [position for position, each in enumerate(rows) if each[reason]]
        for position in failed if len(answers) > 1 else ():
            self.list.setSpan(position, 1, 1, len(answers))
        for place, part in enumerate(order):
            least = REASON_WIDTH // len(answers) if failed and part in answers else 0
            fitted = min(260, max(76, self.fontMetrics().horizontalAdvance(titles[part]) + 24))
            self.list.setColumnWidth(place, max(least, fitted))
