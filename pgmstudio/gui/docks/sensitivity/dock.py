"""The Sensitivity dock: how a posterior depends on the numbers in the tables."""

from typing import ClassVar

from pgmstudio.gui.docks.pages import Paged
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.sensitivity.curve import CurvePage
from pgmstudio.gui.docks.sensitivity.page import Page
from pgmstudio.gui.docks.sensitivity.target import TargetBar
from pgmstudio.gui.docks.sensitivity.tornado import Tornado
from pgmstudio.gui.docks.sensitivity.tuning import Tuning
from pgmstudio.gui.workspace import Workspace


class Sensitivity(Paged):
    covers_whole = True
    pages: ClassVar[dict[str, type[Panel]]] = {"Tornado": Tornado, "Curve": CurvePage, "Tuning": Tuning}

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.target = TargetBar(workspace)
        self.above.addWidget(self.target)
        for page in self.findChildren(Page):
            page.target = self.target
            self.target.changed.connect(page.catch_up)
        (tornado,), (curve,) = self.findChildren(Tornado), self.findChildren(CurvePage)
        tornado.picked.connect(curve.pick)
        tornado.led_by.connect(curve.suggest)
        tornado.curve_requested.connect(lambda: self.turn_to(CurvePage))
