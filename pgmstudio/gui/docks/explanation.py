"""The Explanation dock: the most probable states taken together, and the runners-up."""

from PySide6.QtWidgets import QSpinBox

from pgmstudio.gui import sampling_jobs
from pgmstudio.gui.docks.node_field import NodeField
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Panel, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.inquiry import Inquiry
from pgmstudio.gui.sampling_jobs import Ranked
from pgmstudio.gui.widgets import ElidedLabel, column, configure, label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import NoExactAnswer, PGMError
from pgmstudio.model.numbers import format_log_probability


class Explanation(Panel):
    covers_whole = True
    follows = ("content_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._found: list[Ranked] = []
        self._inquiry = Inquiry(self, workspace.analyses, self._receive)
        self.targets = NodeField(workspace, "Nodes to explain", "all nodes")
        self.count = configure(
            QSpinBox(minimum=1, maximum=1000, value=3), accessibleName="How many", keyboardTracking=False
        )
        self.list = RowList("Explanations", ("States", "P(states | evidence)", "P(states, evidence)"))
        self.list.rows.numeric = (1, 2)
        self.list.fix_column(1, 150)
        self.list.fix_column(2, 150)
        self.remark = ElidedLabel("muted")
        top = controls(label("The"), self.count, label("most probable combinations of"), self.targets, self.remark)
        self.setLayout(column(top, self.list, spacing=0))
        self.setFocusProxy(self.list)
        self.targets.changed.connect(self.catch_up)
        self.count.valueChanged.connect(lambda _: self.catch_up())
        self.list.selectionModel().currentChanged.connect(lambda *_: self._point_out())

    def refresh(self, document: Document) -> None:
        if not document.model.variables:
            self._inquiry.settle(PGMError("The most probable states appear here when there are nodes."))
            return
        question = document.question, self.count.value(), self.targets.names
        self._inquiry.ask(sampling_jobs.explanations, *question, self.workspace.settings.memory)
        self._point_out()

    def _receive(self, result: tuple[list[Ranked], str] | PGMError) -> None:
        self._found, remark = ([], "") if isinstance(result, PGMError) or self.workspace.current is None else result
        self.remark.setText(remark)
        self.list.placeholder = str(result) if isinstance(result, PGMError) else ""
        if isinstance(result, NoExactAnswer):
            self.list.placeholder += " Choose other nodes above, or discretise that one."
        self.list.show_texts([self._texts(position) for position in range(len(self._found))])
        self._point_out()

    def _texts(self, position: int) -> tuple[str, str, str]:
        """A runner-up is told by how it differs from the best."""
        ranked, best = self._found[position], self._found[0].assignment
        states = ", ".join(f"{n} = {s}" for n, s in ranked.assignment.items() if not position or s != best[n])
        text = f"{position + 1}.  {'The same as 1, but ' * bool(position)}{states or 'Nothing is left to explain'}"
        return text, format_log_probability(ranked.log_posterior), format_log_probability(ranked.log_probability)

    def _point_out(self) -> None:
        position = max(0, self.list.currentIndex().row())
        if position >= len(self._found):
            self.emphasise(None)
            return
        best, states = self._found[0].assignment, self._found[position].assignment
        self.emphasise(Emphasis(tags={n: (s, Tone.PLAIN if s == best[n] else Tone.EXTRA) for n, s in states.items()}))
