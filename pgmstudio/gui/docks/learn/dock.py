"""The Learn dock's pages."""

from typing import ClassVar

from pgmstudio.gui.docks.learn.parameters import Parameters
from pgmstudio.gui.docks.learn.prediction import Predict
from pgmstudio.gui.docks.learn.structure import Structure
from pgmstudio.gui.docks.learn.validation import Validate
from pgmstudio.gui.docks.pages import Paged
from pgmstudio.gui.docks.panel import Panel


class Learn(Paged):
    pages: ClassVar[dict[str, type[Panel]]] = {
        "Structure": Structure,
        "Fit": Parameters,
        "Validate": Validate,
        "Predict": Predict,
    }
