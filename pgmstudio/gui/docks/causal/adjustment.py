"""Causal and biasing paths, the verdict on the present adjustment, and the minimal sets."""

from functools import partial

from PySide6.QtWidgets import QComboBox

from pgmstudio.graph.causal import Effect
from pgmstudio.graph.lazy import Page
from pgmstudio.graph.trails import Trail
from pgmstudio.gui import analyses, theme
from pgmstudio.gui.docks.causal.page import mark_only, marked_study, obstacle
from pgmstudio.gui.docks.lazy_list import LazyList
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone, passage_tags, trail_arrows
from pgmstudio.gui.inquiry import Inquiry
from pgmstudio.gui.widgets import column, configure
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError, braced, listed


def _tone(trail: Trail) -> Tone:
    return Tone.BIASING if not trail.is_causal else Tone.OPEN if trail.is_active else Tone.BLOCKED


class Adjustment(Panel):
    follows = ("content_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._verdict: tuple[str, list[str]] | PGMError = PGMError("")
        self.effect = configure(QComboBox(), accessibleName="Which effect")
        self.effect.addItems(["Total effect", "Direct effect"])
        self.verdict = Prose("Verdict")
        self.inquiry = Inquiry(self, workspace.analyses, self._show_verdict)
        self.paths = LazyList(workspace, "Paths", "No causal path, and no open biasing one.")
        icons = {
            Tone.OPEN: theme.icon("arrow-right-bold", "good"),
            Tone.BIASING: theme.icon("alert", "danger"),
            Tone.BLOCKED: theme.icon("cancel", "muted"),
        }
        self.paths.icon = lambda trail: icons[_tone(trail)]
        self.paths.as_page = self._merge_paths
        self.sets = LazyList(
            workspace, "Minimal sets", "None exists.", lambda nodes: braced(nodes) if nodes else "None is needed"
        )
        self.sets.setToolTip("Minimal adjustment sets. Click one to adjust for it.")
        self.setLayout(
            column(
                side_by_side(
                    (self.paths, 5), (self.verdict, 5), (column(controls(self.effect), self.sets, spacing=0), 3)
                )
            )
        )
        self.effect.currentIndexChanged.connect(self.catch_up)
        self.paths.changed.connect(self._explain)
        self.sets.picked.connect(partial(mark_only, workspace, "adjusted"))

    def refresh(self, document: Document) -> None:
        effect: Effect = "direct" if self.effect.currentIndex() else "total"
        if (study := marked_study(document)) is None:
            self.paths.retitle("Paths")
            self.paths.say("")
            self.sets.say("")
            self.inquiry.settle(PGMError(obstacle(document.model)))
            return
        self.inquiry.ask(analyses.adjustment_verdict, study, effect)
        self.paths.ask(analyses.study_paths, study)
        adjusted = sorted(document.model.marked("adjusted"))
        self.sets.when_empty = f"None exists that has {listed(adjusted, 3)}." if adjusted else "None exists."
        self.sets.ask(analyses.adjustment_page, study, effect)
        self._explain()

    def _merge_paths(self, paths: analyses.Paths) -> Page[Trail]:
        causal, biasing = (f"{len(page.items)}{'' if page.is_complete else '+'}" for page in paths)
        self.paths.retitle(f"Paths: {causal} causal, {biasing} open biasing")
        return Page(paths.causal.items + paths.biasing.items, all(page.is_complete for page in paths))

    def _show_verdict(self, result: tuple[str, list[str]] | PGMError) -> None:
        self._verdict = result
        self._explain()

    def _explain(self) -> None:
        chosen: Trail | None = self.paths.chosen
        if isinstance(self._verdict, PGMError):
            self.verdict.say(str(self._verdict))
        else:
            summary, faults = self._verdict
            path = [(str(chosen), "text"), *chosen.explanation()] if chosen else []
            self.verdict.say((summary, "danger" if faults else "good"), *(path or faults))
        shown = [chosen] if chosen else self.paths.items
        self.emphasise(
            Emphasis({}, passage_tags(chosen) if chosen else {}, trail_arrows((trail, _tone(trail)) for trail in shown))
        )
