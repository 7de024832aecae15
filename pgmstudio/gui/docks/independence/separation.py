"""Whether X and Y are d-separated, trail by trail."""

from PySide6.QtWidgets import QCheckBox, QComboBox

from pgmstudio.graph.dag import Dag
from pgmstudio.graph.influence import Given
from pgmstudio.graph.questions import distinct
from pgmstudio.graph.separators import Nodes
from pgmstudio.graph.trails import Trail
from pgmstudio.gui import analyses, theme
from pgmstudio.gui.docks.lazy_list import LazyList
from pgmstudio.gui.docks.node_field import NodeField
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone, passage_tags, trail_arrows
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.widgets import ElidedLabel, column, configure, label, scale_font, set_role
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError, braced, listed
from pgmstudio.model.unrolling.undrawn import may_hide_findings

BY_EVIDENCE, BY_HAND = range(2)


class Separation(Panel):
    follows = ("content_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.xs, self.ys, self.zs = (
            NodeField(workspace, "X"),
            NodeField(workspace, "Y"),
            NodeField(workspace, "Z", "nothing"),
        )
        self.source = configure(QComboBox(), accessibleName="Where Z comes from")
        self.source.addItems(["the evidence", "chosen nodes"])
        self.active_only = QCheckBox("Active only")
        self.verdict = ElidedLabel()
        scale_font(self.verdict, 1)
        self._inquiry = Inquiry(self, workspace.analyses, self._show_verdict)
        self._condition = ""
        self.trails = LazyList(workspace, "Trails", "No trail to show.")
        icons = {True: theme.icon("check-circle", "good"), False: theme.icon("cancel", "muted")}
        self.trails.icon = lambda trail: icons[trail.is_active]
        self.explanation = Prose("Explanation of the trail")
        self.separators = LazyList(
            workspace,
            "Minimal separators",
            "Nothing separates them.",
            lambda nodes: braced(nodes) if nodes else "The empty set",
        )
        fields = controls(
            label("X", "heading"),
            self.xs,
            label("Y", "heading"),
            self.ys,
            label("given", "heading"),
            self.source,
            self.zs,
        )
        lists = side_by_side((self.trails, 5), (self.explanation, 5), (self.separators, 3))
        self.setLayout(column(fields, controls(self.verdict, self.active_only), lists, spacing=0))
        for signal in (self.xs.changed, self.ys.changed, self.source.currentIndexChanged, self.active_only.toggled):
            signal.connect(self.catch_up)
        self.zs.chosen.connect(self._choose_given)
        self.separators.picked.connect(self._choose_given)
        self.trails.changed.connect(self._show_trails)
        workspace.selection_changed.connect(self._follow_selection)

    def _follow_selection(self) -> None:
        if self.is_shown and self._take_pair():
            self.catch_up()

    def _take_pair(self) -> bool:
        """Whether two nodes are selected, which then are X and Y."""
        if len(pair := self.document.selection.nodes) != 2:
            return False
        self.xs.set_names(pair[:1])
        self.ys.set_names(pair[1:])
        return True

    def _choose_given(self, names: list[str] | Nodes) -> None:
        self.zs.set_names(Dag.of(self.document.model.variables).in_order(names))
        self.source.setCurrentIndex(BY_HAND)
        self.catch_up()

    def refresh(self, document: Document) -> None:
        model, dag = document.model, Dag.of(document.model.variables)
        if not (self.xs.names or self.ys.names):
            self._take_pair()
        given = Given(dag, frozenset(self.zs.names))
        if self.source.currentIndex() == BY_EVIDENCE:
            given = Given.of(model.variables, model.evidence)
            self.zs.set_names(dag.in_order(model.evidence))
        try:
            if not all([self.xs.names, self.ys.names]):
                self._say("Choose X and Y, or select two nodes on the canvas.", "muted")
                return
            if seen := dag.in_order(given.observed.intersection(self.xs.names + self.ys.names)):
                self._say(f"{seen[0]} is given, so it cannot also be X or Y.", "warning")
                return
            xs, ys, _ = distinct(model, 1, X=self.xs.names, Y=self.ys.names, Z=given.observed)
        except PGMError as error:
            self._say(str(error), "error")
            return
        if self.source.currentIndex() == BY_EVIDENCE and may_hide_findings(model):
            self._condition = " given all findings, drawn or not"
            self._inquiry.ask(analyses.whole_separates, document.question, xs, ys)
            self.trails.ask(analyses.whole_trail_page, document.question, xs, ys, self.active_only.isChecked())
        else:
            self._condition = f" given {listed(self.zs.names, 4)}" if self.zs.names else ""
            self._inquiry.settle(given.separates(xs, ys))
            self.trails.ask(analyses.trail_page, given, xs, ys, self.active_only.isChecked())
        self.separators.ask(analyses.separator_page, dag, xs, ys)
        self._show_trails()

    def _show_verdict(self, result: bool | PGMError) -> None:
        if isinstance(result, PGMError):
            self.verdict.say(str(result), "muted" if isinstance(result, Working) else "error")
            return
        subject = f"{', '.join(self.xs.shown)} and {', '.join(self.ys.shown)}"
        outcome = "separated{}: every trail is blocked." if result else "connected{}: a trail is active."
        self.verdict.say(f"{subject} are {outcome.format(self._condition)}", "" if result else "good")

    def _say(self, text: str, role: str) -> None:
        self._inquiry.settle(PGMError(text))
        set_role(self.verdict, role)
        self.trails.say("")
        self.separators.say("")

    def _show_trails(self) -> None:
        chosen: Trail | None = self.trails.chosen
        shown = [chosen] if chosen else sorted(self.trails.items, key=lambda trail: not trail.is_active)
        tags = passage_tags(shown[0]) if shown else {}
        if shown:
            verdict = (f"Active: {shown[0]}", "good") if shown[0].is_active else (f"Blocked: {shown[0]}", "muted")
            self.explanation.say(verdict, *shown[0].explanation())
        else:
            self.explanation.say()
        for letter, field in (("Z", self.zs), ("X", self.xs), ("Y", self.ys)):
            tags = dict.fromkeys(field.shown, (letter, Tone.PLAIN)) | tags
        arrows = trail_arrows((trail, Tone.OPEN if trail.is_active else Tone.BLOCKED) for trail in shown)
        self.emphasise(
            Emphasis(dict.fromkeys(self.xs.shown + self.ys.shown, Tone.PLAIN), tags, arrows, fades_arrows=bool(shown))
        )
