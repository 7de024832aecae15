"""The shelf of factors, and the operations on them."""

from functools import partial

from pgmstudio.engine import workbench
from pgmstudio.engine.workbench import Derived, subscripted
from pgmstudio.formats.factor_text import parse_factor, value_rows
from pgmstudio.gui import clipboard
from pgmstudio.gui.dialogs.factor import FactorDialog
from pgmstudio.gui.dialogs.picker import Entry, Picker
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Panel, RowList
from pgmstudio.gui.docks.workbench.tables import Derivation
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import column, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.edits.workbench import next_factor, remove_factor, set_factor
from pgmstudio.model.errors import PGMError
from pgmstudio.model.workbench import NodeTable, Operation, Recipe, Typed, Verb

TIPS: dict[Verb, str] = {
    "multiply": "Multiply by another factor",
    "marginalise": "Sum a variable out",
    "maximise": "Take the largest value over a variable",
    "reduce": "Keep the entries that agree with a state",
    "normalise": "Scale to sum to 1",
}


class Factors(Panel):
    follows = ("content_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._results: dict[int, Derived | PGMError] = {}
        self._number = 0
        self.buttons = {
            "add": tool_button("plus", "Add a node’s table, or a factor of your own", self._choose_source, "Add")
        }
        self.buttons |= {
            verb: tool_button("", tip, partial(self._choose_operand, verb), verb.title()) for verb, tip in TIPS.items()
        }
        self.buttons["edit"] = tool_button("pencil-outline", "Edit this typed factor", self._edit)
        self.buttons["copy"] = tool_button("content-copy", "Copy this factor", self.copy)
        self.buttons["remove"] = tool_button(
            "trash-can-outline", "Remove this factor, and those made from it", self.delete
        )
        self.shelf = RowList("Factors", placeholder="Press Add, and take a node’s table or type a factor of your own.")
        self.shelf.wrap_rows()
        self.derivation = Derivation()
        first, last = list(self.buttons.values())[:-3], list(self.buttons.values())[-3:]
        self.setLayout(
            column(controls(*first, None, *last), side_by_side((self.shelf, 2), (self.derivation, 5)), spacing=0)
        )
        self.shelf.selectionModel().currentRowChanged.connect(self._choose)

    @property
    def _current(self) -> Derived | None:
        result = self._results.get(self._number)
        return result if isinstance(result, Derived) else None

    def refresh(self, document: Document) -> None:
        model = document.model
        self._results = workbench.evaluate(model)
        self._number = number = self._number if self._number in self._results else max(self._results, default=0)
        self.shelf.show_texts([(self._title(each),) for each in self._results])
        if self._results:
            self.shelf.selectRow(list(self._results).index(number))
        self._show()

    def _title(self, number: int) -> str:
        return (
            f"{subscripted('φ', number)} = "
            f"{workbench.describe(self.document.model, self.document.model.workbench[number])}"
        )

    def _choose(self) -> None:
        position, numbers = self.shelf.currentIndex().row(), list(self._results)
        if 0 <= position < len(numbers) and numbers[position] != self._number:
            self._number = numbers[position]
            self._show()

    def _show(self) -> None:
        current = self._current
        if current is None:
            self.derivation.say(str(self._results.get(self._number, "")))
        else:
            self.derivation.show_result(current)
        self.derivation.setVisible(bool(self._results))
        for name in (*TIPS, "copy"):
            self.buttons[name].setEnabled(
                current is not None and (bool(current.factor.states) or name in ("multiply", "copy"))
            )
        self.buttons["edit"].setEnabled(
            current is not None and isinstance(self.document.model.workbench[self._number], Typed)
        )
        self.buttons["remove"].setEnabled(bool(self._results))
        self.emphasise(Emphasis(dict.fromkeys(current.factor.variables if current else (), Tone.PLAIN)))

    def _put(self, recipe: Recipe, number: int | None = None) -> None:
        self._number = number or next_factor(self.document.model)
        self.document.edit(
            "Edit factor" if number else "Add factor", lambda model: set_factor(model, self._number, recipe)
        )

    def _choose_source(self) -> None:
        model = self.document.model
        own = [
            Entry("Type a new factor…", "", lambda: FactorDialog(self, model, None, self._put).open()),
            Entry("Paste a table", "", self.paste),
        ]
        tables = [
            Entry(workbench.describe(model, NodeTable(name)), "", partial(self._put, NodeTable(name)))
            for name in model.variables
        ]
        Picker(self.window(), "Add a factor", own + tables, self.buttons["add"])

    def _choose_operand(self, verb: Verb) -> None:
        if self._current is None:
            return
        states, own = self._current.factor.states, (self._number,)
        if verb == "multiply":
            choices = {
                self._title(other): Operation(verb, (*own, other))
                for other in sorted(self._results, key=own.__contains__)
            }
        elif verb == "reduce":
            choices = {
                f"{name} = {state}": Operation(verb, own, name, state) for name in states for state in states[name]
            }
        elif verb == "normalise":
            choices = {"As a whole": Operation(verb, own)} | {
                f"Over {name} alone": Operation(verb, own, name) for name in states
            }
        else:
            choices = {name: Operation(verb, own, name) for name in states}
        Picker(
            self.window(),
            TIPS[verb],
            [Entry(title, "", partial(self._put, recipe)) for title, recipe in choices.items()],
            self.buttons[verb],
        )

    def _edit(self) -> None:
        if self._current is not None:
            FactorDialog(
                self, self.document.model, self._current.factor, partial(self._put, number=self._number)
            ).open()

    def paste(self) -> None:
        try:
            self._put(workbench.as_typed(parse_factor(clipboard.text(), self.document.model.variables.states)))
        except PGMError as error:
            self.workspace.failed.emit(str(error))

    def copy(self) -> None:
        if self._current is not None:
            clipboard.put_cells(
                value_rows(self._current.factor.states, self._current.factor.values, self._current.name)
            )

    def delete(self) -> None:
        self.document.edit("Remove factor", lambda model: remove_factor(model, self._number))
