"""What the pages share: a question that waits for a solution, and a table that can be copied."""

from collections.abc import Collection
from typing import Any

from PySide6.QtGui import QFont, QFontMetrics

from pgmstudio.engine.decisions.advice import Advice, Sheet
from pgmstudio.engine.decisions.policy import cell_text
from pgmstudio.gui import clipboard, theme
from pgmstudio.gui.docks.asking import AskingPage
from pgmstudio.gui.docks.panel import CELL_PADDING, Role, RowList, text_data
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.unrolling.excerpt import whole_of

MEASURED_ROWS = 40
EMPTY = "Add a Decision and a Utility from the palette. Draw an arrow into the decision from whatever is known by then."
ALL_CHOSEN = "Every decision is made. Click a chosen option again to open that decision."


def estimate_text(value: float) -> str:
    """Further digits of a sampled number are noise."""
    return f"≈ {cell_text(float(f'{value:.3g}'))}"


class SheetList(RowList):
    def __init__(self, name: str) -> None:
        super().__init__(name, (name,))
        self.sheet: Sheet | None = None
        self.free_columns()

    def show_sheet(
        self, sheet: Sheet, bold: int | None = None, faint: Collection[int] = (), sampled: Collection[int] = ()
    ) -> None:
        """With one column in bold, some rows faint, and some columns marked as estimates."""
        self.sheet, strong = sheet, QFont(self.font())
        strong.setWeight(QFont.Weight.DemiBold)

        def text(row: list[str | float], part: int) -> str:
            return estimate_text(float(row[part])) if part in sampled else cell_text(row[part])

        def cell(position: int, part: int, role: int) -> object:
            if role in (Role.DisplayRole, Role.ToolTipRole):
                return text_data(text(sheet.rows[position], part), role)
            if role == Role.ForegroundRole and position in faint:
                return theme.current().muted
            return strong if role == Role.FontRole and part == bold else None

        self.rows.numeric = [at for at, each in enumerate(sheet.rows[0] if sheet.rows else ()) if type(each) is float]
        self.horizontalHeader().show()
        self.show_rows(len(sheet.rows), cell, sheet.headings)
        for part, heading in enumerate(sheet.headings):
            texts = {heading, *(text(row, part) for row in sheet.rows[:MEASURED_ROWS])}
            measure = QFontMetrics(strong if part == bold else self.font()).horizontalAdvance
            self.setColumnWidth(part, min(240, max(map(measure, texts)) + CELL_PADDING))

    def say(self, text: str) -> None:
        self.sheet, self.placeholder = None, text
        self.horizontalHeader().hide()
        self.show_texts([])


class Page(AskingPage):
    follows = ("content_changed", "answer_changed")

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name, "refresh")
        self.list, self.remark = SheetList(name), ElidedLabel("muted")
        self.copy = tool_button("content-copy", "Copy the table", self._copy, "Copy")
        self.setFocusProxy(self.list)

    def refresh(self, document: Document) -> None:
        if not document.is_answered:
            return
        beliefs = document.answer.posteriors
        if beliefs.advice is None:
            self.inquiry.settle(document.answer.error or beliefs.unsolved or PGMError(EMPTY))
        else:
            self.ask(whole_of(document.question), beliefs.advice)

    def title_of(self, name: str) -> str:
        """What a node's card calls it, unless that is a formula."""
        variable = self.document.model.variables.get(name)
        return variable.label if variable is not None and variable.label and not variable.latex else name

    def ask(self, model: Model, advice: Advice) -> None:
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        """None clears the page."""
        raise NotImplementedError

    def say(self, text: str) -> None:
        sheet = self.list.sheet
        if sheet is not None and sheet.length > len(sheet.rows):
            text = f"The first {len(sheet.rows):,} of {sheet.length:,} rows. {text}"
        self.remark.say(text)

    def receive(self, result: Any) -> None:
        if is_error := isinstance(result, PGMError):
            self.list.say(str(result))
            self.say("")
        self.show_result(None if is_error else result)
        self.copy.setEnabled(not is_error)

    def _copy(self) -> None:
        if (sheet := self.list.sheet) is not None:
            clipboard.put_table([sheet.headings, *([c if c == c else "" for c in row] for row in sheet.rows)])
            self.workspace.hinted.emit("Copied the table.")
