"""A slider for a fixed parameter. One drag is one undo step."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.formulas.syntax import names_in

STEPS, WIDE_RATIO = 200, 100


def _is_count(model: Model, name: str) -> bool:
    sizes = [plate.size for plate in model.plates.values() if isinstance(plate.size, str)]
    lengths = [variable.length_formula for variable in model.variables.values() if variable.length_formula]
    return any(term.word == name for text in (*sizes, *lengths) for term in names_in(text))


class ParameterSlider(QSlider):
    """It moves in whole numbers if a size depends on it, and by ratios if its ends are positive and far apart."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._workspace, self._name, self._gesture = workspace, "", object()
        self._values: list[float] = []
        self.sliderPressed.connect(lambda: setattr(self, "_gesture", object()))
        self.valueChanged.connect(self._slide)

    def show_parameter(self, model: Model, name: str) -> None:
        own = model.variables[name].distribution
        assert isinstance(own, Constant)
        low, high, shares = own.low, own.high, [step / STEPS for step in range(STEPS + 1)]
        if _is_count(model, name) and 1 <= math.floor(high) - math.ceil(low) <= STEPS:
            values = list(map(float, range(math.ceil(low), math.floor(high) + 1)))
        elif low > 0 and high / low >= WIDE_RATIO:
            values = [float(f"{low * (high / low) ** share:.3g}") for share in shares]
        else:
            values = [float(f"{low * (1 - share) + high * share:.12g}") for share in shares]
        self._name, self._values = name, [min(high, max(low, value)) for value in values]
        self.setAccessibleName(name)
        self.blockSignals(True)
        self.setMaximum(len(values) - 1)
        self.setPageStep(max(1, len(values) // 20))
        self.setValue(min(range(len(values)), key=lambda step: abs(values[step] - own.value)))
        self.blockSignals(False)

    def _slide(self, step: int) -> None:
        if (document := self._workspace.current) is not None:
            document.edit(
                "Move slider", lambda m: edits.set_parameter(m, self._name, self._values[step]), self._gesture
            )
