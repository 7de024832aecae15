"""The table dock: the selected node's probabilities, and the commands that change them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton

from pgmstudio.gui import clipboard
from pgmstudio.gui.dialogs.prompts import ask_for_text
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.table import transfer
from pgmstudio.gui.docks.table.grid import Frame
from pgmstudio.gui.docks.table.view import HEADINGS_SHARE, THINNEST_BAND, TableView
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, boxed, column, label, menu_text, on_trigger, row, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.arrays import Flags, Indices
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.numbers import parse_number

SCOPE = "Applies to the selected rows, or to all that are shown if at most one cell is selected."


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
                "check", f"Keep the placeholder numbers, shown in italics. {SCOPE}", self.accept, "Accept"
            ),
            "normalise": tool_button("", f"Scale each row to sum to 1. {SCOPE}", self.normalise, "Normalise"),
            "uniform": tool_button("", f"Make all states equally probable. {SCOPE}", self.make_uniform, "Uniform"),
            "random": tool_button("", f"Draw random probabilities. {SCOPE}", self.make_random, "Random"),
            "fill": tool_button("", "Put one number in all selected cells", self.fill, "Fill…"),
            "filter": tool_button("filter-outline", "Filter and reorder parents", self._show_parents_menu),
            "transpose": tool_button(
                "table-pivot", "Swap rows and columns, if the dock is tall enough for the parents", self.transpose
            ),
        }
        header = row(self.title, *self.buttons.values(), spacing=2)
        header.setContentsMargins(10, 2, 4, 2)
        self._sheet = boxed(column(header, self.view, spacing=0))
        self._remark = label(role="muted")
        self._create = QPushButton("Give it a table")
        self._empty = boxed(column(None, row(None, self._remark, None), row(None, self._create, None), None, spacing=8))
        self.setLayout(column(self._sheet, self._empty))
        self.setFocusProxy(self.view)
        self._create.clicked.connect(
            lambda: self.document.edit("Add table", lambda m: edits.set_table(m, self.document.node or ""))
        )
        self.view.typing.connect(self._preview)
        self.view.typed.connect(self._type)
        self.view.typing_ended.connect(self._end_typing)
        self.view.corner.moved.connect(self.move_parent)
        self.view.corner.clicked.connect(lambda level, at: self._parent_menu(level, self._menu()).popup(at))
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._show_cell_menu)
        workspace.settling.connect(self.view.finish_typing)

    def refresh(self, document: Document) -> None:
        variables, name = document.model.variables, document.node
        table = None if name is None else variables[name].distribution
        frame = Frame()
        if name is not None and table is not None:
            self._filters = self._filters if name == self.grid.frame.name else {}
            has_room = len(variables[name].parents) * THINNEST_BAND <= HEADINGS_SHARE * (self.height() - 30)
            self.buttons["transpose"].setEnabled(has_room)
            frame = Frame.of(
                variables, name, has_room and self.workspace.settings.flag("transposed", False), self._filters
            )
            given = f" | {', '.join(variables[name].parents)}" if frame.parents else ""
            shown = f"   {len(frame.rows):,} of {len(table.rows):,} rows" if frame.filters else ""
            self.title.setText(f"P({name}{given}){shown}")
            self.buttons["accept"].setVisible(table.invented_count > 0)
            self.buttons["filter"].setEnabled(bool(frame.parents))
        self._remark.setText(
            "Select a node to edit its probabilities." if name is None else f"{name} has no numbers yet."
        )
        self._create.setVisible(name is not None)
        self._empty.setVisible(table is None)
        self._sheet.setVisible(table is not None)
        if self.grid.show(variables, frame) and table is not None:
            self.view.fit_headings()
            self.view.setCurrentIndex(self.grid.cell(0, 0))
        self.view.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.catch_up()
        self.view.fit_headings()

    def show_row(self, number: int) -> None:
        if self.grid.frame.states:
            self._filter({})
            self.view.setCurrentIndex(self.grid.cell(number, 0))

    def _edit(self, title: str, change: Callable[[Model, str], Model]) -> None:
        self.view.finish_typing()
        if name := self.grid.frame.name:
            self.document.edit(title, lambda model: change(model, name))

    def _selected(self) -> Flags:
        """The selected cells, or else the first."""
        mask = self.grid.mask(self.view.selectionModel().selection())
        mask[0, 0] |= not mask.any()
        return mask

    def _rows(self) -> Indices:
        selected = self._selected()
        return self.grid.frame.rows[selected.any(axis=1)] if selected.sum() > 1 else self.grid.frame.rows

    def _with_cell(self, model: Model, row: int, state: int, text: str) -> Model:
        return (
            edits.set_cells(model, self.grid.frame.name, [row], [state], parse_number(text)) if text.strip() else model
        )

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

    def fill(self) -> None:
        if text := ask_for_text(self, "Fill", "The number for all selected cells, such as 0.25, 25% or 1/4:"):
            self._fill("Fill", text)

    def delete(self) -> None:
        self._fill("Clear cells", "0")

    def _fill(self, title: str, text: str) -> None:
        def change(model: Model, name: str) -> Model:
            lines, states = np.nonzero(self._selected())
            return edits.set_cells(model, name, self.grid.frame.rows[lines], states, parse_number(text))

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
            "Paste",
            lambda m, name: edits.set_cells(m, name, *transfer.pasted(self.grid, self._selected(), clipboard.text())),
        )

    def transpose(self) -> None:
        self.view.finish_typing()
        self.workspace.settings.set("transposed", not self.grid.frame.transposed)
        self.catch_up()

    def move_parent(self, start: int, end: int) -> None:
        parents = [parent for parent, _ in self.grid.frame.parents]
        parents.insert(end, parents.pop(start))
        self._edit("Reorder parents", lambda model, name: edits.reorder_parents(model, name, parents))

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
