"""The distribution of the total utility under the best policies."""

import numpy as np

from pgmstudio.engine.decisions.advice import Advice, Risk, format_utility, risk_of
from pgmstudio.gui.charts import Charts, Plot, Series
from pgmstudio.gui.docks.decisions.page import Page, estimate_text
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.widgets import column
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model


class Outcomes(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Outcome")
        self.chart = Charts("Distribution of the total utility")
        self.setLayout(
            column(
                controls(self.remark, self.retry, self.copy), side_by_side((self.chart, 4), (self.list, 3)), spacing=0
            )
        )

    def ask(self, model: Model, advice: Advice) -> None:
        self.inquiry.ask(risk_of, model, self.workspace.settings.memory)

    def show_result(self, result: Risk | None) -> None:
        self.chart.setVisible(result is not None)
        if result is None:
            return
        has_quantiles = "Probability" not in result.sheet.headings
        self.list.show_sheet(result.sheet, sampled=() if result.is_exact else (0,) if has_quantiles else (1, 2))
        sd = format_utility(result.sd) if result.is_exact else estimate_text(result.sd)
        figures = f"mean {format_utility(result.mean)}, sd {sd}"
        self.say(f"Under the best policies: {figures}.{'' if result.is_exact else ' The distribution is sampled.'}")
        mean = Series("dashes", np.full(2, result.mean), np.array([0, result.masses.max()]), "muted")
        self.chart.show_plots([Plot("Probability of each total; the mean is dashed", [mean, *_shape(result)])])


def _shape(risk: Risk) -> list[Series]:
    if not risk.is_discrete:
        return [Series("bars", risk.edges, risk.masses)]
    stems = [Series("line", np.full(2, x), np.array([0, y])) for x, y in zip(risk.edges, risk.masses, strict=True)]
    return [*stems, Series("marks", risk.edges, risk.masses)]
