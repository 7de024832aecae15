"""Variable elimination, one step at a time."""

from functools import partial

from pgmstudio.engine.elimination import Elimination, eliminate
from pgmstudio.figure.parameter_counts import format_count
from pgmstudio.graph.influence import Given
from pgmstudio.gui.docks.gate import HIDDEN_FINDINGS
from pgmstudio.gui.docks.node_field import NodeField, OrderList, Remembered
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.workbench.tables import Derivation
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Line, Tone
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.widgets import ElidedLabel, column, label, tool_button, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError
from pgmstudio.model.unrolling.undrawn import may_hide_findings


class EliminationSteps(Panel):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._chosen_order = Remembered(workspace)
        self._result: Elimination | None = None
        self._step = 0
        self.asked = NodeField(workspace, "Posterior of")
        self.back = tool_button("chevron-left", "Previous step", partial(self._go, -1))
        self.forward = tool_button("chevron-right", "Next step", partial(self._go, 1))
        self.position, self.cost, self.formula = label(), ElidedLabel("muted"), ElidedLabel()
        self.suggest = tool_button("auto-fix", "Suggest an order (least weighted fill-in)", lambda: self._reorder([]))
        self.order = OrderList("Order", self.suggest)
        self.derivation = Derivation()
        self.inquiry = Inquiry(self, workspace.analyses, self._receive)
        header = controls(
            label("Posterior of", "heading"), self.asked, self.back, self.position, self.forward, self.cost
        )
        self.asked.setMinimumWidth(130)
        self.setLayout(
            column(
                header,
                side_by_side((self.order, 1), (column(controls(self.formula), self.derivation, spacing=0), 4)),
                spacing=0,
            )
        )
        self.asked.changed.connect(self.catch_up)
        self.order.reordered.connect(self._reorder)
        self.order.list.clicked.connect(lambda index: self._go(index.row() - self._step))

    def _reorder(self, names: list[str]) -> None:
        self._chosen_order.set(names)
        self.catch_up()

    def refresh(self, document: Document) -> None:
        model, asked = document.model, self.asked.names_or(document.selection.nodes[:1])
        if may_hide_findings(model):
            self.inquiry.settle(PGMError(HIDDEN_FINDINGS))
            return
        if not asked:
            self.inquiry.settle(
                PGMError("Choose or select a node. The other unobserved nodes are summed out one by one.")
            )
            return
        fixed = Given.of(model.variables, model.evidence).observed.union(asked)
        order = [name for name in self._chosen_order.get() if name not in fixed]
        self.inquiry.ask(eliminate, document.question, asked, None, order)
        if self._result is not None:
            self._point_out(self._result)

    def _receive(self, result: Elimination | PGMError) -> None:
        self._result = None if isinstance(result, PGMError) else result
        if isinstance(result, PGMError):
            self.derivation.say(str(result))
            if not isinstance(result, Working):
                self.order.show_names([])
            for part in (self.position, self.cost, self.formula):
                part.setText("")
            self.emphasise(None)
        else:
            self.order.show_names(result.order)
            self.cost.setText(
                f"In all {format_count(result.operations)} operations; the largest table has "
                f"{format_count(result.largest)} entries"
            )
        self._go(0)

    def _go(self, by: int) -> None:
        result = self._result
        self.order.setEnabled(result is not None)
        self._step = self._step if result is None else min(max(self._step + by, 0), len(result.steps) - 1)
        self.back.setEnabled(result is not None and self._step > 0)
        self.forward.setEnabled(result is not None and self._step < len(result.steps) - 1)
        if result is None:
            return
        step, product = result.steps[self._step], " ".join(result.steps[self._step].inputs[:30]) or "1"
        self.position.setText(f"Step {self._step + 1} of {len(result.steps)}")
        self.formula.setText(
            f"{step.output} = Σ[{step.variable}] {product}" if step.variable else f"{step.output} ∝ {product}"
        )
        self.formula.setToolTip(
            tooltip(
                f"{self.formula.text()}\n{format_count(step.entries)} entries, "
                f"{format_count(step.operations)} operations"
            )
        )
        if step.result is None:
            self.derivation.say(f"The product has {format_count(step.entries)} entries. {result.remark}")
        else:
            self.derivation.show_result(step.result, depth=2)
        self._point_out(result)

    def _point_out(self, result: Elimination) -> None:
        done, step = result.steps[: self._step], result.steps[self._step]
        tags = {
            each.variable: (f"summed out {n}", Tone.BLOCKED) for n, each in enumerate(done, start=1) if each.variable
        }
        tints = dict.fromkeys(step.scope, Tone.PLAIN)
        if step.variable is not None:
            tags[step.variable], tints[step.variable] = ("summing out", Tone.EXTRA), Tone.EXTRA
        lines = [Line(*link, Tone.BLOCKED) for each in done for link in each.fill] + [Line(*link) for link in step.fill]
        self.emphasise(Emphasis(tints, tags, lines=lines))
