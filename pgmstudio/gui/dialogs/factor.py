"""Typing a factor: name its variables, then fill in a value for each combination."""

import math
import re
from collections.abc import Callable
from itertools import product

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from pgmstudio.engine.factor import Factor, require_factor
from pgmstudio.engine.workbench import as_typed
from pgmstudio.gui import theme
from pgmstudio.gui.dialogs.base import Dialog, ok_or_cancel
from pgmstudio.gui.widgets import column, configure, label, set_role, step_on_enter
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidModel, PGMError
from pgmstudio.model.numbers import parse_number
from pgmstudio.model.workbench import Typed

HELP = "A node brings its states, and any other name has 0 and 1. For other states, type B(low, high)."
MOST_ROWS = 4096


def parse_scope(text: str, model: Model) -> dict[str, tuple[str, ...]]:
    states: dict[str, tuple[str, ...]] = {}
    for part in filter(None, map(str.strip, re.findall(r"(?:\([^()]*\)|[^,])+", text))):
        own = None if part in model.variables else re.fullmatch(r"(.+?)\s*\((.*)\)", part)
        name = own[1] if own else part
        if name in states:
            raise InvalidModel(f"{name} is named twice.")
        states[name] = (
            tuple(filter(None, map(str.strip, own[2].split(","))))
            if own
            else model.variables.states.get(name, ("0", "1"))
        )
    limits.require(math.prod(require_factor(states)), MOST_ROWS, "A typed factor", "rows")
    return states


class FactorDialog(Dialog):
    def __init__(self, parent: QWidget, model: Model, old: Factor | None, done: Callable[[Typed], None]) -> None:
        """With `old`, only its values can be changed."""
        super().__init__(parent, "Factor")
        self._model, self._done = model, done
        self._states: dict[str, tuple[str, ...]] = {}
        self.scope = configure(QLineEdit(placeholderText="Variables, such as A, B"), accessibleName="Variables")
        self._remark = label(HELP, "muted", wrap=True)
        self.table = configure(QTableWidget(), accessibleName="Values", tabKeyNavigation=False)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(theme.ROW_HEIGHT)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.table.setProperty("role", "list")
        buttons = ok_or_cancel(self)
        self.setLayout(column(self.scope, self._remark, self.table, buttons, margin=16, spacing=theme.SPACE))
        self.resize(440, 440)
        step_on_enter(self.table)
        self.scope.textEdited.connect(self._rescope)
        if old is not None:
            self.scope.hide()
            self._remark.setText("")
            self._fill(dict(old.states), old.values.ravel().tolist())

    def _complain(self, error: PGMError | None) -> None:
        self._remark.setText(str(error or HELP))
        set_role(self._remark, "error" if error else "muted")

    def _rescope(self) -> None:
        try:
            states = parse_scope(self.scope.text(), self._model)
            self._complain(None)
        except PGMError as error:
            states = {}
            self._complain(error)
        size = math.prod(map(len, states.values())) if states else 0
        typed = [item.text() for item in self._value_items()]
        self._fill(states, typed if len(typed) == size else ["1"] * size)

    def _fill(self, states: dict[str, tuple[str, ...]], values: list[str] | list[float]) -> None:
        self._states = states
        self.table.setRowCount(len(values))
        self.table.setColumnCount(len(states) + 1)
        self.table.setHorizontalHeaderLabels([*states, "Value"])
        for line, (key, value) in enumerate(zip(product(*states.values()), values, strict=False)):
            for part, text in enumerate((*key, str(value).removesuffix(".0"))):
                self.table.setItem(line, part, item := QTableWidgetItem(text))
                if part < len(key):
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
                    item.setForeground(theme.current().muted)
        self.table.setCurrentCell(0, len(states))

    def _value_items(self) -> list[QTableWidgetItem]:
        return [item for line in range(self.table.rowCount()) if (item := self.table.item(line, len(self._states)))]

    def accept(self) -> None:
        self.setFocus()  # a cell that is still being edited hands in its text
        try:
            if not self._states:
                raise InvalidModel("Name at least one variable.")
            recipe = as_typed(Factor(self._states, [parse_number(item.text()) for item in self._value_items()]))
        except PGMError as error:
            self._complain(error)
            return
        super().accept()
        self._done(recipe)
