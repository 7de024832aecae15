"""What the pages share: a standing question, a list of its answer's rows, and a sentence above it."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QModelIndex

from pgmstudio.engine.matters import tables
from pgmstudio.engine.matters.tables import Column
from pgmstudio.gui import clipboard, theme
from pgmstudio.gui.docks.asking import AskingPage
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Role, RowList
from pgmstudio.gui.docks.target_field import TargetField
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis
from pgmstudio.gui.inquiry import Working
from pgmstudio.gui.widgets import ElidedLabel, Part, column, tool_button, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError

BAR = Column("", lambda _: "")
MOST_TAGGED, MEASURED_ROWS = 100, 50
NO_TARGET = "Choose the node that you want to know about: pick it above, or select it in the diagram."


class Page(AskingPage):
    def __init__(self, workspace: Workspace, name: str, activity: str, listing: RowList | None = None) -> None:
        super().__init__(workspace, activity, "refresh")
        self.result: Any = None
        self.columns: Sequence[Column] = ()
        self.rows: Sequence[Any] = ()
        self._emphasis: Emphasis | None = None
        self._is_stale = False
        self._document_key = self._remark = ""
        self.list = RowList(name) if listing is None else listing
        self.summary = ElidedLabel("muted")
        self.copy = tool_button("content-copy", "Copy as a table", self._copy, "Copy")
        self.setFocusProxy(self.list)
        self.list.clicked.connect(self.activate)
        self.list.clicked.connect(lambda index: workspace.hinted.emit(self.explain(self.rows[index.row()])))

    def lay_out(self, choices: Sequence[Part], *below: Part) -> None:
        self.summary.setContentsMargins(10, 0, 10, 4)
        top = controls(*choices, None, self.retry, self.copy)
        self.setLayout(column(top, self.summary, self.list, *below, spacing=0))

    def refresh(self, document: Document) -> None:
        if document.key != self._document_key:
            self._document_key = document.key
            self.forget()
        self.pose(document)
        self.emphasise(self._emphasis)

    def pose(self, document: Document) -> None:
        """Ask, or settle the inquiry with what the user must do first."""
        raise NotImplementedError

    def present(self) -> None:
        """Call `show_rows` for the result."""
        raise NotImplementedError

    def ask(self, job: Callable[..., tuple[Any, str]], *arguments: Any) -> None:
        self.inquiry.ask(job, self.document.question, self.workspace.settings.memory, *arguments)

    def receive(self, result: Any) -> None:
        """While a slow answer is on its way, the last one stays in the list, dimmed."""
        self._is_stale = isinstance(result, Working)
        if self._is_stale and self.rows:
            self.show_rows(self.columns, self.rows, str(result), None)
        elif isinstance(result, PGMError) or self.workspace.current is None:
            self.result, self.list.placeholder = None, str(result) if isinstance(result, PGMError) else ""
            self.show_rows(self.columns, (), "", None)
        else:
            self.result, self._remark = result
            self.present()

    def present_again(self) -> None:
        if self.result is not None and not self._is_stale:
            self.present()

    def show_rows(
        self, columns: Sequence[Column], rows: Sequence[Any], summary: str, emphasis: Emphasis | None
    ) -> None:
        def cell(position: int, part: int, role: int) -> object:
            if role == Role.ForegroundRole and self._is_stale:
                return theme.current().muted
            if role == Role.DisplayRole:
                return columns[part].text(rows[position])
            if role == Role.ToolTipRole:
                return tooltip(self.explain(rows[position]) or columns[part].text(rows[position]))
            return self.decorate(rows[position], columns[part], role)

        self.columns, self.rows, self._emphasis = columns, rows, emphasis
        self.list.rows.numeric = [part for part, each in enumerate(columns) if each.spell]
        self.list.show_rows(len(rows), cell, [each.title for each in columns] or [""])
        self.list.horizontalHeader().setVisible(bool(rows))
        self._fit_columns()
        summary = f"{self._remark} {summary}".strip() if summary and not self._is_stale else summary
        self.summary.say(summary)
        self.copy.setEnabled(bool(rows) and not self._is_stale)
        self.emphasise(emphasis)
        self.rows_changed()

    def _fit_columns(self) -> None:
        """Names and the bar share the room that figures leave, unless there are remarks, which need it."""
        self.list.horizontalHeader().setSectionResizeMode(self.list.horizontalHeader().ResizeMode.Stretch)
        has_remarks = bool(self.columns) and self.columns[-1] in (tables.INFORMATION[-1], tables.STRENGTH[-1])
        for part, each in enumerate(self.columns):
            if each.spell or each is tables.VERDICT or (has_remarks and each is not self.columns[-1]):
                spare = "0.00e-00" * (len(self.rows) > MEASURED_ROWS or each is BAR)
                texts = each.title, *map(each.text, self.rows[:MEASURED_ROWS]), spare
                self.list.fix_column(part, min(150, max(40, *map(self.fontMetrics().horizontalAdvance, texts))) + 22)

    def rows_changed(self) -> None:
        """Bring what is beside the list up to date."""

    def explain(self, row: Any) -> str:
        """A row in words."""
        return ""

    def decorate(self, row: Any, column: Column, role: int) -> object:
        """A cell's data beside its text."""
        return None

    def activate(self, index: QModelIndex) -> None:
        self.reveal_node(self.rows[index.row()].node)

    def _copy(self) -> None:
        clipboard.put_table(tables.cells([each for each in self.columns if each is not BAR], self.rows))
        self.workspace.hinted.emit("Copied the table.")


class TargetPage(Page):
    """Until a target is chosen, the first node that is selected and not observed becomes it."""

    def __init__(self, workspace: Workspace, name: str, activity: str, listing: RowList | None = None) -> None:
        super().__init__(workspace, name, activity, listing)
        self.target = TargetField(workspace, "Target", is_single=True)
        self.target.setMinimumWidth(150)
        self.target.changed.connect(self.catch_up)
        workspace.selection_changed.connect(self._follow_selection)

    def _follow_selection(self) -> None:
        if self.is_shown and not self.target.names:
            self.catch_up()

    def pose(self, document: Document) -> None:
        model = document.model
        offered = [name for name in (document.node, *model.marked("outcome")) if name and name not in model.evidence]
        if self.target.names:
            self.pose_about(self.target.names[0])
        elif offered:
            self.target.chosen.emit(offered[:1])
        else:
            self.inquiry.settle(PGMError(NO_TARGET))

    def pose_about(self, target: str) -> None:
        raise NotImplementedError


def with_bar(columns: Sequence[Column], after: int, rows: Sequence[Any]) -> list[Column]:
    """The last column is of remarks, and is left out if there are none."""
    *figures, remarks = columns
    return [*figures[: after + 1], BAR, *figures[after + 1 :], *[remarks] * any(map(remarks.value, rows))]
