"""Any joint or conditional query, as a table."""

import numpy as np
from PySide6.QtWidgets import QCheckBox

from pgmstudio.engine.factor import Factor
from pgmstudio.engine.workbench import as_typed, conditional_title
from pgmstudio.formats.factor_text import value_rows
from pgmstudio.graph.questions import distinct
from pgmstudio.gui import analyses, clipboard
from pgmstudio.gui.docks.node_field import NodeField
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.workbench.tables import FactorTable
from pgmstudio.gui.document import Document
from pgmstudio.gui.inquiry import Inquiry
from pgmstudio.gui.widgets import column, configure, label, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.edits.workbench import next_factor, set_factor
from pgmstudio.model.errors import PGMError
from pgmstudio.model.unrolling.excerpt import whole_of


class Query(Panel):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._title, self._asked = "", 0
        self._shown: tuple[Factor, Floats] | None = None
        self.asked, self.given = NodeField(workspace, "Probability of"), NodeField(workspace, "Given", "nothing")
        self.with_evidence = configure(QCheckBox("and the evidence"), checked=True)
        self._buttons = (
            tool_button("content-copy", "Copy the table", self.copy),
            tool_button("plus", "Put these numbers on the Factors page", self._keep),
        )
        self.table = FactorTable("Answer")
        self.inquiry = Inquiry(self, workspace.analyses, self._show)
        fields = (
            label("Probability of", "heading"),
            self.asked,
            label("given", "heading"),
            self.given,
            self.with_evidence,
        )
        self.setLayout(column(controls(*fields, *self._buttons), self.table, spacing=0))
        for signal in (self.asked.changed, self.given.changed, self.with_evidence.toggled):
            signal.connect(self.catch_up)

    def refresh(self, document: Document) -> None:
        given, model = self.given.names, document.model
        asked = self.asked.names_or([name for name in document.selection.nodes[:3] if name not in given])
        try:
            distinct(model, 2, **{"the question": asked, "its condition": given})
        except PGMError as error:
            self.inquiry.settle(error)
            return
        if not asked:
            self.inquiry.settle(PGMError("Choose one or more nodes, or select them on the canvas."))
            return
        question = document.question if self.with_evidence.isChecked() else Model(model.variables)
        title = conditional_title(asked, given + ["evidence"] * bool(whole_of(question).evidence))
        if (title, len(asked)) != (self._title, self._asked):
            self._title, self._asked = title, len(asked)
            self.inquiry.settle(PGMError(""))
        self.inquiry.ask(analyses.joint_table, question, given + asked, self.workspace.settings.memory)

    def _show(self, result: Factor | PGMError) -> None:
        self.table.horizontalHeader().setVisible(not isinstance(result, PGMError))
        if isinstance(result, PGMError):
            self._shown, self.table.placeholder = None, str(result)
            self.table.show_rows(0, lambda *_: None, [""])
        else:
            with np.errstate(invalid="ignore"):  # a condition that cannot hold leaves its rows undefined
                self._shown = (
                    result,
                    result.values / result.values.sum(axis=tuple(range(-self._asked, 0)), keepdims=True),
                )
            self.table.show_values(result.states, self._shown[1], self._title)
        for button in self._buttons:
            button.setEnabled(self._shown is not None and self._shown[1].size <= limits.WORKBENCH_ENTRIES)

    def copy(self) -> None:
        if self._shown is not None and self._buttons[0].isEnabled():
            clipboard.put_table(value_rows(self._shown[0].states, self._shown[1], self._title))

    def _keep(self) -> None:
        if self._shown is not None:
            recipe = as_typed(Factor(self._shown[0].states, np.nan_to_num(self._shown[1])))
            self.document.edit("Add factor", lambda model: set_factor(model, next_factor(model), recipe))
            self.workspace.hinted.emit("The table is on the Factors page.")
