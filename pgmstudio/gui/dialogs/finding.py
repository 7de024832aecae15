"""Entering any kind of finding on one node. The bars follow while the dialog is open."""

from contextlib import suppress
from fractions import Fraction

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QDialogButtonBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from pgmstudio.gui import theme
from pgmstudio.gui.dialogs.base import Dialog, ok_or_cancel
from pgmstudio.gui.dialogs.prompts import ask_for_text
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import column, configure, label, set_role, step_on_enter
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, PGMError
from pgmstudio.model.findings import (
    Excluded,
    Finding,
    FixedProbability,
    Intervention,
    Likelihood,
    Measured,
    Observed,
    Weighted,
    is_forced,
    state_weights,
)
from pgmstudio.model.numbers import complement, format_numbers, parse_number

Kind = type[Observed | Excluded | Likelihood | FixedProbability | Intervention]
KINDS: dict[Kind, tuple[str, str]] = {
    Observed: ("Observed", "The node was seen in the ticked state."),
    Excluded: ("Excluded", "The node is in none of the ticked states."),
    Likelihood: ("Likelihood", "How probable is what you saw, under each state? Only the ratios move the bars."),
    FixedProbability: ("Fixed probability", "The node has these probabilities, whatever the other findings."),
    Intervention: ("Intervention", "The node is forced into the ticked state, which says nothing about its causes."),
}


class _NothingTicked(InvalidQuery):
    pass


def _spelt(weight: float) -> str:
    """With no loss, and a third as 1/3."""
    text, fraction = repr(float(weight)).removesuffix(".0"), Fraction(weight).limit_denominator(1000)
    return str(fraction) if len(text) > 12 and float(fraction) == weight else text


def ask_for_finding(parent: QWidget, document: Document, name: str) -> None:
    if document.model.variables[name].states:
        FindingDialog(parent, document, name).open()
        return
    old, name = document.finding(name), document.subject(name)
    shown = format_numbers(old.value, 15) if isinstance(old, Measured) else ""
    text = ask_for_text(parent, f"Finding on {name}", "Its value, or nothing to retract the finding:", shown)
    if text is not None and text != shown:
        finding = (Intervention if is_forced(old) else Observed)(text) if text.strip() else None
        document.edit("Set finding", lambda model: edits.set_finding(model, name, finding))


class FindingDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document, name: str, kind: Kind | None = None) -> None:
        super().__init__(parent, f"Finding on {document.subject(name)}")
        self._document, self._variable = document, document.model.variables[name]
        self._old, self._was_ticked = document.finding(name), False
        self.kinds = configure(QComboBox(), accessibleName="Kind of finding")
        self.kinds.addItems([title for title, _ in KINDS.values()])
        self.kinds.setCurrentIndex(
            [*KINDS].index(kind or next((each for each in KINDS if isinstance(self._old, each)), Observed))
        )
        self._explanation = label(wrap=True, role="muted")
        self.table = configure(
            QTableWidget(len(self._variable.states), 1), accessibleName="States", tabKeyNavigation=False
        )
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setHighlightSections(False)
        self.table.setVerticalHeaderLabels(list(self._variable.states))
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.setShowGrid(False)
        self.table.setProperty("role", "list")
        self.table.itemPressed.connect(self._note_press)
        self.table.itemClicked.connect(self._click)
        self._buttons = ok_or_cancel(self)
        self.setLayout(column(self.kinds, self.table, self._explanation, self._buttons, margin=16, spacing=theme.SPACE))
        self.resize(380, 170 + 30 * min(10, len(self._variable.states)))
        self.kinds.currentIndexChanged.connect(self._fill)
        self.table.itemChanged.connect(self._edited)
        step_on_enter(self.table)
        self._fill()
        self.table.setFocus()

    @property
    def _kind(self) -> Kind:
        return list(KINDS)[self.kinds.currentIndex()]

    def _items(self) -> list[QTableWidgetItem]:
        return [item for position in range(self.table.rowCount()) if (item := self.table.item(position, 0))]

    def _fill(self) -> None:
        kind, count = self._kind, len(self._variable.states)
        if self._old is not None and type(self._old) is kind:
            weights = state_weights(self._variable, self._old)
        elif kind in (Observed, Intervention):
            weights = [1.0] + [0.0] * (count - 1)
        else:
            weights = [1 / count if kind is FixedProbability else 1.0] * count
        self.table.blockSignals(True)
        for position, weight in enumerate(weights):
            item = QTableWidgetItem(_spelt(weight) if issubclass(kind, Weighted) else self._variable.states[position])
            if not issubclass(kind, Weighted):
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                item.setCheckState(
                    Qt.CheckState.Checked if bool(weight) != (kind is Excluded) else Qt.CheckState.Unchecked
                )
            self.table.setItem(position, 0, item)
        self.table.blockSignals(False)
        self.table.verticalHeader().setVisible(issubclass(kind, Weighted))
        self.table.setCurrentCell(0, 0)
        self._preview()

    def _note_press(self, item: QTableWidgetItem) -> None:
        self._was_ticked = item.checkState() == Qt.CheckState.Checked

    def _click(self, item: QTableWidgetItem) -> None:
        """Typing begins at once: Qt's own trigger waits for a double click, and drops the keys typed meanwhile."""
        if issubclass(self._kind, Weighted):
            self.table.editItem(item)
        else:  # on the name as on the box, which Qt has turned by now
            is_off = self._was_ticked and self._kind is Excluded
            item.setCheckState(Qt.CheckState.Unchecked if is_off else Qt.CheckState.Checked)

    def _edited(self, edited: QTableWidgetItem) -> None:
        others = [item for item in self._items() if item.row() != edited.row()]
        self.table.blockSignals(True)
        if self._kind in (Observed, Intervention):
            for item in others:
                item.setCheckState(Qt.CheckState.Unchecked)
        elif self._kind is FixedProbability and len(others) == 1:
            with suppress(PGMError):  # the preview names the mistake
                others[0].setText(repr(complement(min(1, parse_number(edited.text())))))
        self.table.blockSignals(False)
        self._preview()

    def _with_finding(self, model: Model) -> Model:
        kind, items = self._kind, self._items()
        ticked = [self._variable.states[item.row()] for item in items if item.checkState() == Qt.CheckState.Checked]
        finding: Finding
        if issubclass(kind, Weighted):
            finding = kind(parse_number(item.text()) for item in items)
        elif not ticked:
            raise _NothingTicked("Tick a state.")
        else:
            finding = kind(*ticked)
        return edits.set_finding(model, self._document.subject(self._variable.name), finding)

    def _preview(self) -> None:
        model, remark, role = None, KINDS[self._kind][1], "muted"
        try:
            model = self._with_finding(self._document.committed)
        except _NothingTicked:
            pass  # no mistake yet
        except PGMError as error:
            remark, role = str(error), "error"
        self._document.preview(model)
        self._explanation.setText(remark)
        set_role(self._explanation, role)
        self._buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(model is not None)

    def done(self, result: int) -> None:
        self.kinds.setFocus()  # a cell that is still being edited hands in its text
        if result and not self._document.edit("Set finding", self._with_finding):
            return
        self._document.preview(None)
        super().done(result)
