"""A decision's policy, beside the expected utility of each of its options."""

from pgmstudio.engine.decisions.advice import BEST, BEST_BLIND, Advice, Option, Sheet, policy_sheet
from pgmstudio.gui.choosers import fitted_picker, offer_again
from pgmstudio.gui.docks.decisions.page import ALL_CHOSEN, Page, SheetList
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.widgets import boxed, column, label, row
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError


class Policies(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Policy")
        self.decision = fitted_picker("Decision")
        self._choice = boxed(row(label("Policy for", "heading"), self.decision, spacing=6))
        self.options = SheetList("Options")
        self.options.setToolTip("The expected total utility if an option is taken whatever is seen")
        self.legend = label(role="muted", wrap=True)
        self.legend.setContentsMargins(8, 2, 4, 4)
        self._beside = boxed(column(self.options, self.legend, spacing=0))
        tables = side_by_side((self.list, 7), (self._beside, 2))
        self.setLayout(column(controls(self._choice, self.remark, self.retry, self.copy), tables, spacing=0))
        self.decision.activated.connect(lambda _: self.catch_up())
        workspace.selection_changed.connect(self._follow_selection)

    def _follow_selection(self) -> None:
        if (
            self.is_shown
            and (node := self.document.node)
            and (at := self.decision.findData(self.document.subject(node))) >= 0
        ):
            self.decision.setCurrentIndex(at)
            self.catch_up()

    def ask(self, model: Model, advice: Advice) -> None:
        offer_again(self.decision, [(self.title_of(name), name) for name in advice.order])
        if advice.order:
            self.inquiry.ask(policy_sheet, model, self.decision.currentData(), self.workspace.settings.memory)
        else:
            self.inquiry.settle(PGMError(ALL_CHOSEN))

    def show_result(self, result: tuple[Sheet, list[Option]] | None) -> None:
        self._beside.setVisible(result is not None)
        self._choice.setVisible(result is not None or self.inquiry.is_pending or not self.retry.isHidden())
        if result is None:
            return
        sheet, options = result
        faint = {at for at, row in enumerate(sheet.rows) if not row[-2]}
        nodes = len(sheet.headings) - len(options) - 2
        headings = [*map(self.title_of, sheet.headings[:nodes]), *sheet.headings[nodes:]]
        self.list.show_sheet(sheet._replace(headings=headings), nodes - 1, faint)
        rows: list[list[str | float]] = [[f"{each.name} {each.mark}".strip(), each.value] for each in options]
        self.options.show_sheet(Sheet(["If always", "Total EU"], rows, len(rows)))
        is_blind = any(each.mark == BEST_BLIND for each in options)
        self.say("EU is the expected sum of the utilities that this decision affects.")
        blind = f"{BEST_BLIND} is the best single option; the policy does better."
        self.legend.setText(blind if is_blind else f"{BEST} is best.")
