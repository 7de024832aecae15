"""The workbench dock's pages."""

from typing import ClassVar

from pgmstudio.gui.docks.pages import Paged
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.workbench.elimination import EliminationSteps
from pgmstudio.gui.docks.workbench.factors import Factors
from pgmstudio.gui.docks.workbench.junction import JunctionTree
from pgmstudio.gui.docks.workbench.query import Query


class Workbench(Paged):
    pages: ClassVar[dict[str, type[Panel]]] = {
        "Factors": Factors,
        "Query": Query,
        "Elimination": EliminationSteps,
        "Junction tree": JunctionTree,
    }
