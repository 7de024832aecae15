"""The table dock: the numbers of the selected node or link, with its buttons and menus."""

import math
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from pgmstudio.gui.docks.pages import side_by_side
from pgmstudio.gui.docks.table.editing import TableEditing
from pgmstudio.gui.docks.table.formulas import FormulaEditor
from pgmstudio.gui.docks.table.grid import Frame
from pgmstudio.gui.docks.table.parameter import ParameterEditor
from pgmstudio.gui.docks.table.state_diagram import StateDiagram
from pgmstudio.gui.docks.table.view import HEADINGS_SHARE, THINNEST_BAND
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import (
    ElidedLabel,
    boxed,
    centred,
    column,
    configure,
    label,
    menu_text,
    on_trigger,
    passing_menu,
    row,
    tool_button,
)
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits, specs
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.formula import Written
from pgmstudio.model.distributions.linear import Linear
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import PGMError
from pgmstudio.model.ordering import monotonicity

SCOPE = "Applies to the selected rows, or to all that are shown if at most one cell is selected."
INTERPOLATION = "Fill the placeholder rows, or the selected ones, from the typed ones: at least a best and a worst"
WIDEST_SHARE = 0.68
"""Of the dock, for a table beside its state diagram."""
HEADER_MARGINS, DIRECTLY = 20, Qt.FindChildOption.FindDirectChildrenOnly


class TableEditor(TableEditing):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._filters: dict[str, str] = {}
        self.title = configure(ElidedLabel("heading"), minimumHeight=28)  # as high as beside its buttons
        self.buttons = {
            "accept": tool_button(
                "", f"Keep the placeholder numbers, shown in italics. {SCOPE}", self.accept, "Accept"
            ),
            "normalise": tool_button("sigma", f"Scale each row to sum to 1. {SCOPE}", self.normalise, "Normalise"),
            "uniform": tool_button("equal", f"Make all states equally probable. {SCOPE}", self.make_uniform, "Uniform"),
            "random": tool_button("dice-5-outline", f"Draw random probabilities. {SCOPE}", self.make_random, "Random"),
            "fill": tool_button("format-color-fill", "Put one number in all selected cells", self.fill, "Fill…"),
            "interpolate": tool_button("vector-line", INTERPOLATION, self.interpolate, "Interpolate"),
            "monotone": tool_button("trending-up", "Check that each parent pushes one way", self.check_monotone),
            "filter": tool_button("filter-outline", "Filter and reorder parents", self._show_parents_menu),
            "transpose": tool_button(
                "table-pivot", "Swap rows and columns, if the dock is tall enough for the parents", self.transpose
            ),
        }
        self.formulas, self.parameter = FormulaEditor(workspace, lambda: self.bar.step), ParameterEditor(workspace)
        self.diagram = StateDiagram(workspace)
        self._tables = side_by_side((self.view, 6), (self.diagram, 5))
        header = row(self.title, self.bar, *self.buttons.values(), spacing=2)
        header.setContentsMargins(10, 2, 4, 2)
        self._sheet = boxed(column(header, self._tables, self.formulas, self.parameter, spacing=0))
        self._remark = label(role="muted")
        self._create = QPushButton("Give it a table")
        self._empty = centred(self._remark, self._create)
        self.setLayout(column(self._sheet, self._empty))
        self.setFocusProxy(self.view)
        self._create.clicked.connect(lambda: self.document.edit("Add table", lambda m: self._with_new_tables(m)))
        self.view.corner.clicked.connect(lambda level, at: self._parent_menu(level, passing_menu(self)).popup(at))
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._show_cell_menu)

    def _with_new_tables(self, model: Model) -> Model:
        variable = model.variables[self.document.node or ""]
        spec = specs.table() if variable.states else specs.amounts() if variable.role == "utility" else specs.gaussian()
        for step in (step for step in variable.forms if variable.distribution_at(step) is None):
            model = edits.set_distribution(model, variable.name, spec, step)
        return model

    def refresh(self, document: Document) -> None:
        name, subject = document.node, self.bar.choose(document)
        variables, table, frame = subject.variables, subject.distribution, Frame()
        if isinstance(table, Rows):
            self._filters = self._filters if subject.owner == self.grid.frame.owner else {}
            frame = Frame.of(variables, subject.owner, False, self._filters, self.bar.takes_sd)
            has_room = len(frame.parents) * THINNEST_BAND <= HEADINGS_SHARE * (self.height() - 30)
            self.buttons["transpose"].setEnabled(has_room)
            is_turned = has_room and self.workspace.settings.flag("transposed", False)
            frame = replace(frame, transposed=is_turned, is_derived=subject.is_derived)
            self.buttons["filter"].setEnabled(bool(frame.parents))
        count = len(table.rows) * frame.elements if isinstance(table, Rows) else 0
        shown = f"   {len(frame.rows):,} of {count:,} rows" if frame.filters else ""
        self.title.setText(subject.title + shown)
        self._offer_buttons(frame, table is not None and table.invented_count > 0)
        parts = (
            (self._tables, isinstance(table, Rows)),
            (self.formulas, isinstance(table, Written)),
            (self.parameter, isinstance(table, Constant)),
        )
        for part, is_wanted in parts:
            part.setVisible(is_wanted)
            if is_wanted:
                self.setFocusProxy(self.view if part is self._tables else part)
        self.formulas.catch_up()
        self.diagram.setVisible(has_diagram := not self.bar.as_diagram.isHidden() and self.bar.as_diagram.isChecked())
        if has_diagram and name is not None:
            self.diagram.show_chain(document, name)
        is_decision = name is not None and document.model.variables[name].role == "decision"
        lack = "is a decision: click an option on its card to choose it." if is_decision else "has no numbers yet."
        self._remark.setText("Select a node to edit its probabilities." if name is None else f"{name} {lack}")
        self._create.setVisible(name is not None and not is_decision)
        self._empty.setVisible(table is None)
        self._sheet.setVisible(table is not None)
        if self.grid.show(variables, frame) and frame.states:
            self.view.fit_headings()
            self.view.setCurrentIndex(self.grid.cell(0, 0))
        elif self.view.is_narrowed:
            self.view.fit_headings()
        if has_diagram:
            self._make_room_for_sums()
        self.view.viewport().update()

    def _make_room_for_sums(self) -> None:
        whole = self._tables.width()
        if (wanted := min(self.view.least_width, round(WIDEST_SHARE * whole))) > self.view.width():
            self._tables.setSizes([wanted, whole - wanted])

    def _offer_buttons(self, frame: Frame, has_placeholders: bool) -> None:
        is_open, has_weights = bool(frame.states) and not frame.is_derived, not issubclass(frame.kind, Linear)
        offered = {"accept": is_open and has_placeholders, "normalise": is_open and frame.has_sums, "fill": is_open}
        offered |= dict.fromkeys(("uniform", "random"), is_open and has_weights)
        offered["interpolate"] = is_open and frame.kind is Table and math.prod(len(s) for _, s in frame.parents) > 2
        offered["monotone"] = frame.kind is Table and bool(frame.states and frame.parents) and self.bar.step is None
        for key, button in self.buttons.items():
            button.setVisible(offered.get(key, bool(frame.states)))
        self._fit_header()

    def _fit_header(self) -> None:
        """Buttons swap their words for icons, the last first, until the title has room."""
        worded, style = [each for each in self.buttons.values() if each.text()], Qt.ToolButtonStyle
        for button in worded:
            button.setToolButtonStyle(style.ToolButtonTextOnly)
        parts = [*self.bar.findChildren(QWidget, options=DIRECTLY), *self.buttons.values()]
        room = self.width() - min(self.title.sizeHint().width(), self.width() // 2) - HEADER_MARGINS
        for button in reversed(worded[1:]):
            widths = (min(part.sizeHint().width(), part.maximumWidth()) for part in parts if not part.isHidden())
            if sum(width + 3 for width in widths) > room:
                button.setToolButtonStyle(style.ToolButtonIconOnly)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.catch_up()
        self.view.fit_headings()

    def show_row(self, number: int, step: int | None = None) -> None:
        self.bar.forms.setCurrentIndex(0 if step is None else step + 1)
        self.catch_up()
        if self.grid.frame.states:
            self._filter({})
            self.view.setCurrentIndex(self.grid.cell(number * self.grid.frame.elements, 0))

    def check_monotone(self) -> None:
        """And go to the worst exception."""
        self.view.finish_typing()
        try:
            trends = monotonicity(self.document.model, self.grid.frame.name)
        except PGMError as error:
            self.workspace.failed.emit(str(error))
            return
        faulty = [trend for trend in trends if not trend.is_monotone]
        verdict = "The table is not monotone." if faulty else "The table is monotone."
        self.workspace.noticed.emit(" ".join([verdict, *map(str, faulty or trends)]))
        if faulty:
            self.show_row(faulty[0].exceptions[0][1])

    def transpose(self) -> None:
        self.view.finish_typing()
        self.workspace.settings.set("transposed", not self.workspace.settings.flag("transposed", False))
        self.catch_up()

    def _filter(self, filters: dict[str, str]) -> None:
        self.view.finish_typing()
        self._filters = filters
        self.catch_up()

    def _parent_menu(self, level: int, menu: QMenu) -> QMenu:
        frame = self.grid.frame
        parent, states = frame.parents[level]
        others = {name: state for name, state in frame.filters.items() if name != parent}
        for state in (None, *states):
            action = menu.addAction("All states" if state is None else menu_text(f"Only {state}"))
            action.setCheckable(True)
            action.setChecked(frame.filters.get(parent) == state)
            on_trigger(action, partial(self._filter, others if state is None else others | {parent: state}))
        menu.addSeparator()
        for title, end in (("Move earlier", level - 1), ("Move later", level + 1)):
            on_trigger(menu.addAction(title), partial(self.move_parent, level, end)).setEnabled(
                0 <= end < len(frame.parents)
            )
        return menu

    def _show_parents_menu(self) -> None:
        menu, button = passing_menu(self), self.buttons["filter"]
        for level, (parent, _) in enumerate(self.grid.frame.parents):
            self._parent_menu(level, menu.addMenu(menu_text(parent)))
        on_trigger(menu.addAction("Show all rows"), partial(self._filter, {})).setEnabled(bool(self.grid.frame.filters))
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    def _show_cell_menu(self, at: QPoint) -> None:
        menu = passing_menu(self)
        for title, run in (
            ("Copy", self.copy),
            ("Copy with headings", partial(self.copy, True)),
            ("Paste", self.paste),
        ):
            on_trigger(menu.addAction(title), run)
        menu.addSeparator()
        for button in self.buttons.values():
            if button.text() and button.isVisible():
                on_trigger(menu.addAction(button.text()), button.click)
        menu.popup(self.view.viewport().mapToGlobal(at))
