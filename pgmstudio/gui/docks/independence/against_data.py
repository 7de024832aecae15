"""Testing the independences that the diagram implies against a table."""

from PySide6.QtCore import QModelIndex

from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.gui import clipboard, learning_jobs, theme
from pgmstudio.gui.docks.data.opening import name_table
from pgmstudio.gui.docks.learn.source import choose_table, data_for
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Role, RowList
from pgmstudio.gui.docks.task import Task
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Line, Tone
from pgmstudio.gui.widgets import chooser, column, label, tool_button, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.learning.structure.testing import Check, Tested

TITLES = "Independence", "Verdict", "Adjusted p", "Effect", "Rows", "Test"
PLACEHOLDER = "Data can contradict a diagram. Test it on a table with a column for each measured node."
MOST_LINES = 60


def _texts(test: Tested) -> list[str]:
    p = test.adjusted_p
    figures = ["", ""] if p is None else ["< 1e-15" if p < 1e-15 else f"{p:.2g}", f"{test.effect:.3f}"]
    return [test.statement, test.verdict, *figures, f"{test.rows:,.0f}", test.test]


class AgainstData(Task[Check]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Test")
        levels = {f"level {level:g}": level for level in (0.05, 0.01, 0.001)}
        self.alpha = chooser("The chance of any false alarm, by Holm's correction", levels)
        self.file = tool_button("table", "Open another table", lambda: choose_table(self), " ")
        self.copy = tool_button("content-copy", "Copy the tests as a table", self._copy)
        self.list, self.notes = RowList("Tests", TITLES, PLACEHOLDER), label(role="muted", wrap=True)
        self.list.rows.numeric = 2, 3, 4
        for part, width in enumerate((104, 84, 56, 56, 84), start=1):
            self.list.fix_column(part, width)
        self.notes.setContentsMargins(10, 2, 10, 4)
        top = controls(self.button, self.file, self.alpha, self.remark, self.copy)
        self.setLayout(column(top, self.list, self.notes, spacing=0))
        self.list.clicked.connect(self._point_out)

    def basis(self, document: Document) -> tuple[object, ...]:
        return document.model.all_arrows, document.model.marked("unmeasured"), document.data

    def start(self, document: Document) -> None:
        if data := data_for(self):
            self.submit("Testing", learning_jobs.check, document.model, data, self.alpha.currentData())

    def show_result(self, document: Document, result: Check | None) -> None:
        tests = result.tests if result else ()
        name_table(self.file, document.data.path if document.data else None, 20)

        def cell(position: int, part: int, role: int) -> object:
            if role == Role.ForegroundRole:
                return theme.current().danger if tests[position].verdict == "contradicted" else None
            text = _texts(tests[position])[part] if role in (Role.DisplayRole, Role.ToolTipRole) else None
            return tooltip(text) if text and role == Role.ToolTipRole else text

        self.list.placeholder = result.summary if result else PLACEHOLDER
        self.list.show_rows(len(tests), cell)
        self.copy.setVisible(bool(tests))
        self.notes.setText(" ".join(result.notes)[:600] if result else "")
        self.notes.setVisible(bool(self.notes.text()))
        wrong = result.contradicted if result else ()
        self.say(result.summary if result else "", "error" if wrong else "")
        pairs = dict.fromkeys((each.x, each.y) for each in wrong)
        self.emphasise(Emphasis(lines=[Line(*pair, Tone.BIASING) for pair in pairs][:MOST_LINES]))

    def _point_out(self, index: QModelIndex) -> None:
        if self.result is not None:
            test = self.result.tests[index.row()]
            tone = Tone.BIASING if test.verdict == "contradicted" else Tone.OPEN
            tags = dict.fromkeys(test.given, ("given", Tone.BLOCKED))
            self.emphasise(Emphasis({test.x: tone, test.y: tone}, tags, lines=[Line(test.x, test.y, tone)]))

    def _copy(self) -> None:
        if self.result is not None:
            clipboard.put_table([list[Cell](row) for row in (TITLES, *map(_texts, self.result.tests))])
