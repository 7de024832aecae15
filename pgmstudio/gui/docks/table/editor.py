"""The table dock: the numbers of the selected node or link, and the commands that change them."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from pgmstudio.gui import clipboard
from pgmstudio.gui.dialogs.prompts import ask_for_text
from pgmstudio.gui.docks.pages import side_by_side
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.table import transfer
from pgmstudio.gui.docks.table.formulas import FormulaEditor
from pgmstudio.gui.docks.table.grid import Frame
from pgmstudio.gui.docks.table.parameter import ParameterEditor
from pgmstudio.gui.docks.table.state_diagram import StateDiagram
from pgmstudio.gui.docks.table.subject import SubjectBar
from pgmstudio.gui.docks.table.view import HEADINGS_SHARE, THINNEST_BAND, TableView
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, boxed, column, label, menu_text, on_trigger, row, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits, specs
from pgmstudio.model.arrays import Flags, Indices
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.formula import Constant, Written
from pgmstudio.model.distributions.linear import Gaussian, Linear
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.edits.tables import Initial, Owner
from pgmstudio.model.errors import InvalidModel, PGMError
from pgmstudio.model.ordering import monotonicity

SCOPE = "Applies to the selected rows, or to all that are shown if at most one cell is selected."
INTERPOLATION = "Fill the placeholder rows, or the selected ones, from the typed ones: at least a best and a worst"
HEADER_MARGINS, DIRECTLY = 20, Qt.FindChildOption.FindDirectChildrenOnly


class TableEditor(Panel):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._filters: dict[str, str] = {}
        self.view = TableView()
        self.grid = self.view.grid
        self.title = ElidedLabel("heading")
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
        self.bar = SubjectBar(workspace, self.catch_up)
        self.formulas, self.parameter = FormulaEditor(workspace, lambda: self.bar.step), ParameterEditor(workspace)
        self.diagram = StateDiagram(workspace)
        self._tables = side_by_side((self.view, 6), (self.diagram, 5))
        header = row(self.title, self.bar, *self.buttons.values(), spacing=2)
        header.setContentsMargins(10, 2, 4, 2)
        self._sheet = boxed(column(header, self._tables, self.formulas, self.parameter, spacing=0))
        self._remark = label(role="muted")
        self._create = QPushButton("Give it a table")
        self._empty = boxed(column(None, row(None, self._remark, None), row(None, self._create, None), None, spacing=8))
        self.setLayout(column(self._sheet, self._empty))
        self.setFocusProxy(self.view)
        self._create.clicked.connect(lambda: self.document.edit("Add table", lambda m: self._with_new_tables(m)))
        self.view.typing.connect(self._preview)
        self.view.typed.connect(self._type)
        self.view.typing_ended.connect(self._end_typing)
        self.view.corner.moved.connect(self.move_parent)
        self.view.corner.clicked.connect(lambda level, at: self._parent_menu(level, self._menu()).popup(at))
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._show_cell_menu)
        workspace.settling.connect(self.view.finish_typing)

    def _with_new_tables(self, model: Model) -> Model:
        variable = model.variables[self.document.node or ""]
        spec = specs.table() if variable.states else specs.amounts() if variable.role == "utility" else specs.gaussian()
        for step in (step for step in variable.forms if variable.distribution_at(step) is None):
            model = edits.set_distribution(model, variable.name, spec, step)
        return model

    @property
    def _owner(self) -> Owner:
        return self.grid.frame.owner if self.bar.step is None else Initial(self.grid.frame.name, self.bar.step)

    def refresh(self, document: Document) -> None:
        name, subject = document.node, self.bar.choose(document)
        variables, table, frame = subject.variables, subject.distribution, Frame()
        if isinstance(table, Rows):
            self._filters = self._filters if subject.owner == self.grid.frame.owner else {}
            frame = Frame.of(variables, subject.owner, False, self._filters, self.bar.takes_sd)
            has_room = len(frame.parents) * THINNEST_BAND <= HEADINGS_SHARE * (self.height() - 30)
            self.buttons["transpose"].setEnabled(has_room)
            is_vector = isinstance(table, Gaussian) and table.outputs > 1  # its one line is far wider than a screen
            is_turned = has_room and self.workspace.settings.flag("transposed", False) != is_vector
            frame = replace(frame, transposed=is_turned, is_derived=subject.is_derived)
            self.buttons["filter"].setEnabled(bool(frame.parents))
        shown = (
            f"   {len(frame.rows):,} of {len(table.rows):,} rows" if frame.filters and isinstance(table, Rows) else ""
        )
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
        self.view.viewport().update()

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
            self.view.setCurrentIndex(self.grid.cell(number, 0))

    def _edit(self, title: str, change: Callable[[Model, Owner], Model]) -> None:
        self.view.finish_typing()
        if self.grid.frame.owner and not self.grid.frame.is_derived:
            self.document.edit(title, lambda model: change(model, self._owner))

    def _selected(self) -> Flags:
        """The selected cells, or else the first."""
        mask = self.grid.mask(self.view.selectionModel().selection())
        mask[0, 0] |= not mask.any()
        return mask

    def _rows(self) -> Indices:
        selected = self._selected()
        return self.grid.frame.rows[selected.any(axis=1)] if selected.sum() > 1 else self.grid.frame.rows

    def _with_cells(self, model: Model, rows: ArrayLike, columns: ArrayLike, values: ArrayLike) -> Model:
        frame = self.grid.frame
        if frame.takes_sd:
            is_sd, typed = np.asarray(columns) == len(frame.states) - 1, np.asarray(values, dtype=float)
            if (is_sd & (typed < 0)).any():
                raise InvalidModel("A standard deviation cannot be negative.")
            values = np.where(is_sd, np.minimum(abs(typed), 1e100) ** 2, typed)
        return edits.set_cells(model, self._owner, rows, columns, values)

    def _with_cell(self, model: Model, row: int, state: int, text: str) -> Model:
        return self._with_cells(model, [row], [state], self.grid.frame.parse(text)) if text.strip() else model

    def _preview(self, row: int, state: int, text: str) -> None:
        try:
            self.document.preview(self._with_cell(self.document.committed, row, state, text))
        except PGMError:
            self.document.preview(None)  # perhaps a number that is half typed

    def _end_typing(self) -> None:
        if document := self.workspace.current:
            document.edit("", lambda model: model)  # drops the preview, and any complaint about it

    def _type(self, row: int, state: int, text: str) -> None:
        self.document.edit("Edit table", lambda model: self._with_cell(model, row, state, text))

    def accept(self) -> None:
        self._edit("Accept placeholders", lambda model, name: edits.accept_rows(model, name, self._rows()))

    def normalise(self) -> None:
        self._edit("Normalise", lambda model, name: edits.normalise_rows(model, name, self._rows()))

    def make_uniform(self) -> None:
        self._edit("Uniform", lambda model, name: edits.make_uniform(model, name, self._rows()))

    def make_random(self) -> None:
        self._edit("Random", lambda model, name: edits.make_random(model, name, self._rows()))

    def interpolate(self) -> None:
        rows = self._rows() if 1 < self._selected().sum() < self._selected().size else None
        self._edit("Interpolate", lambda model, name: edits.interpolate_rows(model, name, rows))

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

    def fill(self) -> None:
        if text := ask_for_text(self, "Fill", "The number for all selected cells, such as 0.25, 25% or 1/4:"):
            self._fill("Fill", text)

    def delete(self) -> None:
        self._fill("Clear cells", "0")

    def _fill(self, title: str, text: str) -> None:
        def change(model: Model, _: Owner) -> Model:
            lines, states = np.nonzero(self._selected())
            return self._with_cells(model, self.grid.frame.rows[lines], states, self.grid.frame.parse(text))

        self._edit(title, change)

    def select_all(self) -> None:
        self.view.selectAll()

    def copy(self, with_headings: bool = False) -> None:
        if self.grid.frame.name:
            selected = self._selected()
            selected |= with_headings and selected.sum() == 1
            clipboard.put_cells(transfer.copied(self.grid, selected, with_headings))

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self) -> None:
        self._edit(
            "Paste", lambda m, _: self._with_cells(m, *transfer.pasted(self.grid, self._selected(), clipboard.text()))
        )

    def transpose(self) -> None:
        self.view.finish_typing()
        self.workspace.settings.set("transposed", not self.workspace.settings.flag("transposed", False))
        self.catch_up()

    def move_parent(self, start: int, end: int) -> None:
        parents = [parent for parent, _ in self.grid.frame.parents]
        parents.insert(end, parents.pop(start))
        name = self.grid.frame.name
        parents += [parent for parent in self.document.model.variables[name].keys if parent not in parents]
        if self.grid.frame.kind is not NoisyMax and not self.grid.frame.scope:
            self._edit("Reorder parents", lambda model, _: edits.reorder_parents(model, name, parents))

    def _filter(self, filters: dict[str, str]) -> None:
        self.view.finish_typing()
        self._filters = filters
        self.catch_up()

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        return menu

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
        menu, button = self._menu(), self.buttons["filter"]
        for level, (parent, _) in enumerate(self.grid.frame.parents):
            self._parent_menu(level, menu.addMenu(menu_text(parent)))
        on_trigger(menu.addAction("Show all rows"), partial(self._filter, {})).setEnabled(bool(self.grid.frame.filters))
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    def _show_cell_menu(self, at: QPoint) -> None:
        menu = self._menu()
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
