"""The row above all pages, in which the target is chosen."""

from PySide6.QtCore import Signal

from pgmstudio.engine.sensitivity.aims import TOTAL, is_total
from pgmstudio.engine.settling import UNDER_POLICIES
from pgmstudio.gui.choosers import fitted_picker, offer
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.sensitivity.jobs import Question
from pgmstudio.gui.docks.target_field import TargetField
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, configure, label, tool_button, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery

PURPOSE = "The numbers in the tables are varied; the evidence stays as it is."
EXPECTED = "expected value"


class TargetBar(Panel):
    """Until a target is chosen, it is the total utility if there is one, or else the first node that is selected."""

    follows = ("content_changed", "selection_changed", "answer_changed")
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._states: dict[str, str | None] = {}
        self.node = configure(TargetField(workspace, "Target", is_single=True), minimumWidth=130, maximumWidth=190)
        self.state = configure(fitted_picker("State of the target"), maximumWidth=150)
        self.remark = ElidedLabel("muted")
        self.total = tool_button("", "Take the expected total utility as the target", self._choose_total, TOTAL)
        self.total.setCheckable(True)
        self.setLayout(controls(label("Target", "heading"), self.total, self.node, self.state, self.remark))
        self.node.changed.connect(self._choose_node)
        self.state.activated.connect(self._choose_state)
        workspace.removed.connect(lambda document: self._states.pop(document.key, None))

    def refresh(self, document: Document) -> None:
        has_total = is_total(document.model.variables, TOTAL)
        self.total.setVisible(has_total)
        self.total.setChecked(has_total and not self.node.names)
        if not has_total and not self.node.names and document.node and document.node not in document.model.evidence:
            self.node.chosen.emit([document.node])
        options = self._options(document)
        self.state.setVisible(bool(options))
        offer(self.state, [(EXPECTED if each is None else each, each) for each in options], self._state(document))
        advice = document.answer.posteriors.advice
        self.remark.setText(UNDER_POLICIES if advice and advice.order else PURPOSE)
        self.remark.setToolTip(tooltip(f"{PURPOSE} For the effect of findings, see What matters."))

    def question(self, project: Model) -> Question:
        """About a version of the current project."""
        if not (names := self.node.names or [TOTAL] * is_total(project.variables, TOTAL)):
            raise InvalidQuery("Choose a target, to see which probabilities in the tables its posterior depends on.")
        state, memory = self._state(self.document), self.workspace.settings.memory
        return Question(project.question, project.looks.copies, names[0], state, memory)

    def _options(self, document: Document) -> list[str | None]:
        domains = [document.model.variables[name].domain for name in self.node.names]
        return [*[None] * domains[0].is_numeric, *domains[0].states] if domains else []

    def _state(self, document: Document) -> str | None:
        options, chosen = self._options(document), self._states.get(document.key)
        return chosen if chosen in options else next(iter(options), None)

    def _choose_total(self) -> None:
        self.node.chosen.emit([])

    def _choose_node(self) -> None:
        self._states.pop(self.document.key, None)
        self.catch_up()
        self.changed.emit()

    def _choose_state(self) -> None:
        self._states[self.document.key] = self.state.currentData()
        self.changed.emit()
