"""The outcome's distribution when the exposure is seen, beside that when it is set."""

from pgmstudio.engine.effects import Contrast
from pgmstudio.gui import analyses
from pgmstudio.gui.docks.causal.page import obstacle
from pgmstudio.gui.docks.panel import Panel, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.inquiry import Inquiry
from pgmstudio.gui.widgets import column
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError
from pgmstudio.model.numbers import format_probability


class SeeingAndDoing(Panel):
    follows = ("content_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._asked: tuple[str, str, tuple[str, ...]] = "", "", ()
        self.list = RowList("Seeing and doing", ("Outcome", "Exposure", "When observed", "Under do()"))
        self.list.rows.numeric = 2, 3
        self.inquiry = Inquiry(self, workspace.analyses, self._show)
        self.setLayout(column(self.list))

    def refresh(self, document: Document) -> None:
        model = document.model
        exposures, outcomes = model.marked("exposure"), model.marked("outcome")
        if (reason := obstacle(model)) or len(exposures) != 1 or len(outcomes) != 1:
            self.inquiry.settle(PGMError(reason or "This needs one exposure and one outcome."))
            return
        self._asked = exposures[0], outcomes[0], model.variables[outcomes[0]].states
        question = document.question, exposures[0], outcomes[0], self.workspace.settings.memory
        self.inquiry.ask(analyses.contrasts, *question)

    def _show(self, result: list[Contrast] | PGMError) -> None:
        exposure, outcome, states = self._asked
        self.list.placeholder = str(result) if isinstance(result, PGMError) else ""
        self.list.show_texts(
            [
                (
                    f"{outcome} = {state}",
                    f"{exposure} = {contrast.state}",
                    *(
                        "impossible" if belief is None else format_probability(belief[position])
                        for belief in contrast[1:]
                    ),
                )
                for position, state in enumerate(states)
                for contrast in ([] if isinstance(result, PGMError) else result)
            ]
        )
