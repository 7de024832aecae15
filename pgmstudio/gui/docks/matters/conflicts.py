"""How well the findings fit each other."""

from pgmstudio.engine.matters import tables
from pgmstudio.engine.matters.conflict import Conflict, Fit, finding_conflicts
from pgmstudio.engine.matters.tables import Column
from pgmstudio.gui import theme
from pgmstudio.gui.docks.matters import jobs
from pgmstudio.gui.docks.matters.page import Page
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Role
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import column
from pgmstudio.gui.workspace import Workspace

TOO_FEW = "Observe two or more nodes to see whether the findings fit each other."


class Conflicts(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Conflicts", "Looking for conflicts")
        self.prose = Prose("Whether the findings conflict")
        top = controls(self.summary, self.retry, self.copy)
        self.setLayout(column(top, side_by_side((self.list, 3), (self.prose, 2)), spacing=0))

    def pose(self, document: Document) -> None:
        self.ask(jobs.analyse, finding_conflicts, {})

    def present(self) -> None:
        found: Conflict = self.result
        rows = found.rows if len(found.rows) > 1 else []
        flagged = {row.node: Tone.BIASING for row in rows if row.is_flagged}
        tags = {name: ("conflicts", tone) for name, tone in flagged.items()}
        if found.rare_case:
            tags[found.rare_case.node] = f"{found.rare_case.state} would explain it", Tone.EXTRA
        self.list.placeholder = " ".join([TOO_FEW, *found.sentences[1:]])
        summary = "How likely each finding is alone and given the rest, and their conflict in bits." if rows else ""
        self.show_rows(tables.CONFLICT, rows, summary, Emphasis(flagged, tags))

    def rows_changed(self) -> None:
        self.prose.setVisible(bool(self.rows))
        if self.rows:
            verdict, *grounds = self.result.sentences
            color = "danger" if self.result.is_flagged else "text" if self.result.bits > 0 else "good"
            self.prose.say((verdict, color), *grounds)

    def explain(self, row: Fit) -> str:
        return row.sentence

    def decorate(self, row: Fit, column: Column, role: int) -> object:
        return theme.current().danger if role == Role.ForegroundRole and row.is_flagged else None
