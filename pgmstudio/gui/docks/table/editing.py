"""What changes the numbers in the table dock: typing, the clipboard and the commands."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.gui import clipboard
from pgmstudio.gui.dialogs.prompts import ask_for_text
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.table import transfer
from pgmstudio.gui.docks.table.subject import SubjectBar
from pgmstudio.gui.docks.table.view import TableView
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.arrays import Flags, Indices
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.edits.tables import Initial, Owner
from pgmstudio.model.errors import InvalidModel, PGMError


class TableEditing(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view = TableView()
        self.grid = self.view.grid
        self.bar = SubjectBar(workspace, self.catch_up)
        self.view.typing.connect(self._preview)
        self.view.typed.connect(self._type)
        self.view.typing_ended.connect(self._end_typing)
        self.view.corner.moved.connect(self.move_parent)
        workspace.settling.connect(self.view.finish_typing)

    @property
    def _owner(self) -> Owner:
        return self.grid.frame.owner if self.bar.step is None else Initial(self.grid.frame.name, self.bar.step)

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
        selected, frame = self._selected(), self.grid.frame
        return np.unique((frame.rows[selected.any(axis=1)] if selected.sum() > 1 else frame.rows) // frame.elements)

    def _with_cells(self, model: Model, rows: ArrayLike, columns: ArrayLike, values: ArrayLike) -> Model:
        frame = self.grid.frame
        if frame.takes_sd:
            is_sd, typed = np.asarray(columns) == len(frame.states) - 1, np.asarray(values, dtype=float)
            if (is_sd & (typed < 0)).any():
                raise InvalidModel("A standard deviation cannot be negative.")
            values = np.where(is_sd, np.minimum(abs(typed), 1e100) ** 2, typed)
        return edits.set_cells(model, self._owner, *frame.stored(rows, columns), values)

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

    def move_parent(self, start: int, end: int) -> None:
        parents = [parent for parent, _ in self.grid.frame.parents]
        parents.insert(end, parents.pop(start))
        name = self.grid.frame.name
        if self.grid.frame.elements > 1:
            parents.remove(name)  # the heading of its elements
        parents += [parent for parent in self.document.model.variables[name].keys if parent not in parents]
        if self.grid.frame.kind is not NoisyMax and not self.grid.frame.scope:
            self._edit("Reorder parents", lambda model, _: edits.reorder_parents(model, name, parents))
