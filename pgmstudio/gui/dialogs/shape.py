"""Inserting a textbook shape, with its number of parameters in view."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QFormLayout, QSpinBox, QWidget

from pgmstudio.figure.parameter_counts import format_count
from pgmstudio.gui.dialogs.base import Dialog, ok_or_cancel
from pgmstudio.gui.widgets import column, label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.edits.parts import Clipping
from pgmstudio.model.textbook import MOST_NODES, SHAPES, textbook_shape

FORMULAS: dict[str, tuple[str, Callable[[int, int], int]]] = {
    "independent": ("M(K − 1)", lambda m, k: m * (k - 1)),
    "chain": ("K − 1 + (M − 1)K(K − 1)", lambda m, k: k - 1 + (m - 1) * k * (k - 1)),
    "fully connected": ("Kᴹ − 1", lambda m, k: k**m - 1),
}


class ShapeDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Insert textbook shape")
        self.setMinimumWidth(380)
        self._workspace = workspace
        self.shape = QComboBox()
        self.shape.addItems([shape.capitalize() for shape in SHAPES])
        self.shape.setCurrentIndex(1)
        self.nodes, self.states = (
            QSpinBox(minimum=1, maximum=MOST_NODES, value=4),
            QSpinBox(minimum=2, maximum=100, value=2),
        )
        self.count = label()
        form = QFormLayout()
        for title, field in (
            ("Shape", self.shape),
            ("Nodes, M", self.nodes),
            ("States, K", self.states),
            ("Parameters", self.count),
        ):
            form.addRow(title, field)
        buttons = ok_or_cancel(self)
        self.setLayout(column(form, buttons, margin=16, spacing=16))
        for signal in (self.shape.currentIndexChanged, self.nodes.valueChanged, self.states.valueChanged):
            signal.connect(self._count)
        self.accepted.connect(self._insert)
        self._count()

    def _count(self) -> None:
        formula, count = FORMULAS[SHAPES[self.shape.currentIndex()]]
        self.count.setText(f"{formula} = {format_count(count(self.nodes.value(), self.states.value()))}")

    def _insert(self) -> None:
        if document := self._workspace.current:
            spacing = 210 if document.model.looks.view == "bars" else 110
            part = textbook_shape(SHAPES[self.shape.currentIndex()], self.nodes.value(), self.states.value(), spacing)
            self._workspace.insert_requested.emit(Clipping(part), "Insert shape")
