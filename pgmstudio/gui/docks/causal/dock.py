"""The causal dock: the four marks above its pages."""

from functools import partial
from typing import ClassVar

from pgmstudio.gui.docks.causal.adjustment import Adjustment
from pgmstudio.gui.docks.causal.effect import SeeingAndDoing
from pgmstudio.gui.docks.causal.instruments import Instruments
from pgmstudio.gui.docks.causal.page import mark_only
from pgmstudio.gui.docks.node_field import NodeButton
from pgmstudio.gui.docks.pages import Paged, controls
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import MARKS


class Causal(Paged):
    follows = ("content_changed",)
    pages: ClassVar[dict[str, type[Panel]]] = {
        "Adjustment": Adjustment,
        "Instruments": Instruments,
        "See and do": SeeingAndDoing,
    }

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.fields = {mark: NodeButton(workspace, mark.title(), "none") for mark in MARKS}
        for mark, field in self.fields.items():
            field.chosen.connect(partial(mark_only, workspace, mark))
        self.above.addLayout(
            controls(*(part for mark, field in self.fields.items() for part in (label(mark.title(), "heading"), field)))
        )

    def refresh(self, document: Document) -> None:
        for mark, field in self.fields.items():
            field.show_names(document.model.marked(mark))
