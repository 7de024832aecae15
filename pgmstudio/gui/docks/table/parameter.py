"""The editor of a fixed parameter. The bars follow the slider, and one drag is one undo step."""

from PySide6.QtWidgets import QLineEdit

from pgmstudio.gui.docks.fields import ProjectUndo
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.table.slider import ParameterSlider
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import column, configure, label, row
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits, specs
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.numbers import format_number, parse_real

INPUT_HELP = "It repeats, so it is an input: the Timeline or Instances dock has its data. This value is for any gaps."


class ParameterEditor(Panel):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._name = ""
        self.value, self.low, self.high = self._fields = [
            configure(QLineEdit(), accessibleName=title, toolTip=title, maximumWidth=90)
            for title in ("Value", "The slider’s low end", "The slider’s high end")
        ]
        self.slider = ParameterSlider(workspace)
        controls = row(
            label("Value", "heading"),
            self.value,
            label("   Slide from", "muted"),
            self.low,
            self.slider,
            label("to", "muted"),
            self.high,
            spacing=8,
        )
        self._remark = label(role="muted")
        self.setLayout(column(controls, self._remark, None, margin=10, spacing=8))
        self.setFocusProxy(self.value)
        for field in self._fields:
            ProjectUndo(field)
        for signal in (workspace.settling, *(field.editingFinished for field in self._fields)):
            signal.connect(self._type)

    def refresh(self, document: Document) -> None:
        constant = document.model.variables[document.node].distribution if document.node else None
        if isinstance(constant, Constant):
            self._name = document.node or ""
            for field, number in zip(self._fields, (constant.value, constant.low, constant.high), strict=True):
                field.setText(format_number(number, 15))
            self.slider.show_parameter(document.model, self._name)
            is_input = document.model.variables[self._name].repeats
            self._remark.setText(INPUT_HELP if is_input else "Use its name in a formula, or draw an arrow from it.")

    def _type(self) -> None:
        def change(model: Model) -> Model:
            value, low, high = map(parse_real, texts)
            old = model.variables[self._name].distribution
            kept = old.value if isinstance(old, Constant) else value  # so that sizes follow from it to the new one
            model = edits.set_distribution(model, self._name, specs.parameter(kept, low, high))
            return edits.set_parameter(model, self._name, value)

        if self.workspace.current is not None and any(field.isModified() for field in self._fields):
            texts = [field.text() for field in self._fields]
            for field in self._fields:
                field.setModified(False)
            self.document.edit("Set parameter", change)
            self.catch_up()
