"""The strip over the top of the canvas while it shows only a neighbourhood."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, configure, label, row, tool_button
from pgmstudio.model.errors import counted


class FocusBar(QWidget):
    def __init__(self, canvas: QWidget, document: Document) -> None:
        super().__init__(canvas)
        self._document, self.text, self._reach = document, ElidedLabel(), label()
        self.narrow = tool_button("minus", "Narrow the focus (−)", lambda: self._choose("narrower"))
        self.widen = tool_button("plus", "Widen the focus (+)", lambda: self._choose("wider"))
        self.blanket = tool_button(
            "", "Its parents, its children and their other parents", self._toggle_blanket, "Markov blanket"
        )
        self.blanket.setCheckable(True)
        self.leave = tool_button("close", "Leave the focus (Escape)", lambda: document.look_round(None), "Show all")
        layout = row(
            label("Focus", "heading"),
            self.text,
            self.narrow,
            self._reach,
            self.widen,
            self.blanket,
            self.leave,
            spacing=6,
        )
        layout.setContentsMargins(10, 2, 4, 2)
        configure(self, layout=layout, accessibleName="Focus", cursor=Qt.CursorShape.ArrowCursor)
        self.setProperty("role", "strip")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.hide()

    def follow(self) -> None:
        lens = self._document.lens
        self.setVisible(lens is not None)
        if lens is not None:
            node, steps = lens.neighbourhood
            whole = counted(len(self._document.model.variables), "node")
            self.text.setText(f"{node}  ·  {len(lens.picture.variables):,} of {whole}")
            self._reach.setText(counted(steps, "step") if steps else "blanket")
            self.narrow.setEnabled(lens.narrower is not None)
            self.widen.setEnabled(lens.wider is not None)
            self.blanket.setChecked(not steps)

    def _choose(self, way: str) -> None:
        self._document.look_round(getattr(self._document.lens, way))

    def _toggle_blanket(self) -> None:
        if (lens := self._document.lens) is not None:
            self._document.look_round(lens.neighbourhood._replace(steps=int(not lens.neighbourhood.steps)))
            self.follow()
