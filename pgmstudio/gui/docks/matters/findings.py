"""How much each finding moves the target."""

from pgmstudio.engine.matters.findings import Impact, Impacts
from pgmstudio.engine.matters.tables import Column, impact_columns
from pgmstudio.gui.choosers import fitted_picker
from pgmstudio.gui.docks.bar_delegate import BarDelegate
from pgmstudio.gui.docks.matters import jobs
from pgmstudio.gui.docks.matters.page import BAR, MOST_TAGGED, TargetPage
from pgmstudio.gui.docks.panel import Role
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import label
from pgmstudio.gui.workspace import Workspace

NO_FINDINGS = "There are no findings yet. Click a state in the diagram to observe it."


class Findings(TargetPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Findings", "Weighing the findings")
        self._offered: tuple[str, list[str]] = "", []
        self._largest = 0.0
        self.state = fitted_picker("State of the target")
        self.state.setMaximumWidth(200)
        self.state.hide()
        self.sentence = label(wrap=True)
        self.sentence.setContentsMargins(10, 4, 10, 6)
        self.sentence.hide()
        self.list.setItemDelegate(BarDelegate(self))
        self.lay_out((label("Target", "heading"), self.target, self.state), self.sentence)
        self.state.activated.connect(lambda _: self.present_again())
        self.list.selectionModel().currentChanged.connect(lambda *_: self._say())

    def pose_about(self, target: str) -> None:
        self.ask(jobs.weigh, target)

    def present(self) -> None:
        impacts: Impacts = self.result
        if (offered := (impacts.target, list(impacts.states or impacts.subjects))) != self._offered:
            self._offered = offered
            self.state.clear()
            self.state.addItems(offered[1])
            self.state.setCurrentIndex(impacts.position())
        columns = impact_columns(impacts, self.state.currentIndex())
        added = columns[2]
        sizes = {row.node: abs(float(added.value(row) or 0)) for row in impacts.rows}
        rows = sorted(impacts.rows, key=lambda row: -sizes[row.node])
        self._largest = max(sizes.values(), default=0) or 1
        tags = {row.node: (added.text(row), Tone.NOTABLE) for row in rows[:MOST_TAGGED] if sizes[row.node]}
        shades = {name: sizes[name] / self._largest for name in tags}
        emphasis = Emphasis(
            {impacts.target: Tone.EXTRA}, {impacts.target: ("target", Tone.EXTRA)} | tags, shades=shades
        )
        self.list.placeholder = NO_FINDINGS
        self.show_rows([*columns[:3], BAR, *columns[3:]], rows, impacts.summary(self.state.currentIndex()), emphasis)

    def explain(self, row: Impact) -> str:
        return "" if self.result is None else str(self.result.sentence(row, self.state.currentIndex()))

    def decorate(self, row: Impact, column: Column, role: int) -> object:
        if role != Role.UserRole or column is not BAR:
            return None
        return None, abs(float(self.columns[2].value(row) or 0)) / self._largest

    def rows_changed(self) -> None:
        self.state.setVisible(self.result is not None and self.state.count() > 1)
        self._say()

    def _say(self) -> None:
        position = max(0, self.list.currentIndex().row())
        self.sentence.setText(self.explain(self.rows[position]) if position < len(self.rows) else "")
        self.sentence.setVisible(bool(self.sentence.text()))
