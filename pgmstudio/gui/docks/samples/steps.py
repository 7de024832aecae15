"""Ancestral sampling one node at a time, lit on the canvas."""

from pgmstudio.engine.sampling.steps import Draw
from pgmstudio.gui import sampling_jobs
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Panel, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.inquiry import Inquiry
from pgmstudio.gui.widgets import ElidedLabel, column, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError


class Steps(Panel):
    follows = ("content_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.seed = self._number = self._shown = 0
        self._draws: list[Draw] = []
        self._inquiry = Inquiry(self, workspace.analyses, self._receive)
        self.back = tool_button("chevron-left", "Take the last draw back", lambda: self._go(self._shown - 1))
        self.next = tool_button("chevron-right", "Draw the next node", lambda: self._go(self._shown + 1), "Draw")
        self.finish = tool_button("page-last", "Draw all the rest", lambda: self._go(len(self._draws)))
        self.again = tool_button("dice-multiple-outline", "Start another sample", self._start_another, "Another")
        self._remark = ElidedLabel("muted")
        self.list = RowList("Draws", ("Node", "Given", "Drawn from", "Result"))
        self.list.fix_column(0, 130)
        self.list.fix_column(3, 100)
        self.setLayout(
            column(controls(self.back, self.next, self.finish, self.again, self._remark), self.list, spacing=0)
        )

    def refresh(self, document: Document) -> None:
        self._inquiry.ask(
            sampling_jobs.steps, document.question, self.seed, self._number, self.workspace.settings.memory
        )
        self._go(self._shown)

    def _start_another(self) -> None:
        self._number, self._shown = self._number + 1, 0
        self.catch_up()

    def _receive(self, result: list[Draw] | PGMError) -> None:
        drawn = self.document.model.variables if self.workspace.current else {}
        self._draws = [] if isinstance(result, PGMError) else [each for each in result if each.node in drawn]
        self.list.placeholder = str(result) if isinstance(result, PGMError) else "Press Draw: parents are drawn first."
        self._go(self._shown)

    def _go(self, shown: int) -> None:
        self._shown = max(0, min(shown, len(self._draws)))
        if self.workspace.current is None:
            return
        variables = self.document.model.variables
        done = [each for each in self._draws[: self._shown] if each.node in variables]
        self.list.show_texts(done)
        self.list.scrollToBottom()
        self._remark.setText(f"Sample {self._number + 1}. Interventions hold; observations play no part.")
        self.back.setEnabled(bool(done))
        self.again.setEnabled(bool(self._draws))
        for button in (self.next, self.finish):
            button.setEnabled(self._shown < len(self._draws))
        last = [each.node for each in done[-1:]]
        tags = {each.node: (each.value, Tone.PLAIN if each.node in last else Tone.OPEN) for each in done}
        arrows = {(parent, name): Tone.PLAIN for name in last for parent in variables[name].parents}
        self.emphasise(Emphasis(dict.fromkeys(last, Tone.PLAIN), tags, arrows) if done else None)
