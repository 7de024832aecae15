"""The inspector's controls for what kind of node it is, and what goes with that kind."""

from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from pgmstudio.engine.posterior import Marginal
from pgmstudio.gui.dialogs.numbers import ask_for_state_numbers, ask_to_discretise
from pgmstudio.gui.document import Document
from pgmstudio.gui.kinds import KINDS, kind_of, with_kind
from pgmstudio.gui.widgets import ElidedLabel, boxed, column, configure, label, row, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.errors import listed
from pgmstudio.model.findings import Measured, describe
from pgmstudio.model.numbers import format_numbers

VECTORS = ("normal", "dirichlet")


class KindList(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the inspector must not replace a node's numbers


class KindSection(QWidget):
    """`kinds` and `numbers` are for the inspector to place."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._name = workspace, ""
        self.kinds = configure(
            KindList(), accessibleName="Kind", placeholderText="No numbers", maxVisibleItems=len(KINDS)
        )
        self.kinds.addItems(list(KINDS))
        self.numbers = tool_button(
            "numeric",
            "Give the states numbers or intervals",
            lambda: ask_for_state_numbers(self, workspace, self._name),
        )
        self.length = configure(
            QLineEdit(),
            accessibleName="Elements",
            maximumWidth=84,
            toolTip="A number, or a formula of parameters. A Gaussian starts afresh.",
        )
        self._elements = boxed(row(label("Elements", "heading"), self.length))
        self.discretise = tool_button(
            "content-cut", "Cut it into states", lambda: ask_to_discretise(self, workspace, self._name), "Discretise…"
        )
        self.summary, self._tied = label(), ElidedLabel("muted")
        self.untie = tool_button("link-off", "Give this node its own copy", self._untie, "Untie")
        self._tie = boxed(row(self._tied, self.untie))
        self._continuous = boxed(row(self._elements, self.discretise, None))
        self.setLayout(column(self._tie, self.summary, self._continuous))
        self.kinds.textActivated.connect(self._choose)
        self.length.editingFinished.connect(self._resize)
        workspace.settling.connect(self._resize)

    def show_node(self, document: Document, name: str) -> None:
        variables, variable = document.model.variables, document.model.variables[name]
        self._name, own, length = name, variable.distribution, variable.domain.length
        self.kinds.setCurrentIndex(self.kinds.findText(kind_of(variable)))
        self.numbers.setVisible(bool(variable.states))
        self._continuous.setVisible(length > 0 and not variable.is_parameter)
        self._elements.setVisible(isinstance(own, Gaussian) or (isinstance(own, Family) and own.family in VECTORS))
        if not self.length.isModified():
            self.length.setText(variable.length_formula or str(length))
        self.discretise.setVisible(length == 1 and variable.role != "utility")
        self._tied.setText(f"Tied with {listed(others, 3)}" if (others := variables.tied_with(name)) else "")
        self._tie.setVisible(bool(others))
        self.summary.setText(text := self._summary(document, name))
        self.summary.setVisible(bool(text))
        self.setVisible(bool(text or others or length))

    @staticmethod
    def _summary(document: Document, name: str) -> str:
        variable, beliefs = document.model.variables[name], document.answer.posteriors
        about, digits = ("≈ ", 4) if name in beliefs.errors else ("", 6)
        if variable.states and variable.domain.is_numeric and (belief := document.belief(name)) is not None:
            marginal = Marginal(variable, belief)
            means, variances = [marginal.mean], [marginal.variance]
        elif not variable.states and not variable.is_parameter and (summary := beliefs.summaries.get(name)):
            means, variances = summary.mean, [sd**2 for sd in summary.sd]
        else:
            return ""
        if len(means) > 1:
            return ""  # a vector has the Results dock
        if not variable.states and isinstance(finding := document.finding(name), Measured):
            return describe(document.subject(name), finding)
        lines = {"Mean": means, "Standard deviation": [each**0.5 for each in variances], "Variance": variances}
        return "\n".join(f"{title}: {about}{format_numbers(values, digits)}" for title, values in lines.items())

    def _choose(self, kind: str) -> None:
        if (document := self._workspace.current) is not None:
            self._workspace.settling.emit()
            document.edit("Change kind", lambda model: with_kind(model, self._name, kind))
            self.show_node(document, self._name)

    def _resize(self) -> None:
        document = self._workspace.current
        if self.length.isModified() and document is not None and self._name in document.model.variables:
            self.length.setModified(False)
            document.edit("Change length", lambda model: edits.set_length(model, self._name, self.length.text()))
            self.show_node(document, self._name)

    def _untie(self) -> None:
        if (document := self._workspace.current) is not None:
            document.edit("Untie", lambda model: edits.untie(model, self._name))
