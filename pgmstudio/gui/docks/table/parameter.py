"""The editor of a fixed parameter. The bars follow the slider, and one drag is one undo step."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSlider

from pgmstudio.gui.docks.fields import ProjectUndo
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import column, configure, label, row
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits, specs
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.formula import Constant
from pgmstudio.model.numbers import format_number, parse_real

STEPS = 200


class ParameterEditor(Panel):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._name, self._constant, self._gesture = "", Constant(), object()
        self.value, self.low, self.high = self._fields = [
            configure(QLineEdit(), accessibleName=title, toolTip=title, maximumWidth=90)
            for title in ("Value", "The slider’s low end", "The slider’s high end")
        ]
        self.slider = configure(QSlider(Qt.Orientation.Horizontal), accessibleName="Value", maximum=STEPS)
        controls = row(
            label("Value"),
            self.value,
            label("   From", "muted"),
            self.low,
            self.slider,
            label("to", "muted"),
            self.high,
            spacing=8,
        )
        self.setLayout(
            column(
                controls,
                label("Use its name in a formula, or draw an arrow from it.", "muted"),
                None,
                margin=10,
                spacing=8,
            )
        )
        self.setFocusProxy(self.value)
        for field in self._fields:
            ProjectUndo(field)
        self.slider.sliderPressed.connect(self._start_gesture)
        self.slider.valueChanged.connect(self._slide)
        for signal in (workspace.settling, *(field.editingFinished for field in self._fields)):
            signal.connect(self._type)

    def refresh(self, document: Document) -> None:
        constant = document.model.variables[document.node].distribution if document.node else None
        if isinstance(constant, Constant):
            self._name, self._constant = document.node or "", constant
            for field, number in zip(self._fields, (constant.value, constant.low, constant.high), strict=True):
                field.setText(format_number(number, 15))
            self.slider.blockSignals(True)
            self.slider.setValue(
                round(STEPS * min(1, max(0, (constant.value - constant.low) / (constant.high - constant.low))))
            )
            self.slider.blockSignals(False)

    def _start_gesture(self) -> None:
        self._gesture = object()

    def _slide(self, step: int) -> None:
        low, high = self._constant.low, self._constant.high
        value = min(high, max(low, float(f"{(low * (STEPS - step) + high * step) / STEPS:.12g}")))
        self.document.edit("Move slider", lambda model: edits.set_parameter(model, self._name, value), self._gesture)

    def _type(self) -> None:
        def change(model: Model) -> Model:
            value, low, high = map(parse_real, texts)
            model = edits.set_distribution(model, self._name, specs.parameter(value, low, high))
            return edits.set_parameter(model, self._name, value)

        if self.workspace.current is not None and any(field.isModified() for field in self._fields):
            texts = [field.text() for field in self._fields]
            for field in self._fields:
                field.setModified(False)
            self.document.edit("Set parameter", change)
            self.catch_up()
