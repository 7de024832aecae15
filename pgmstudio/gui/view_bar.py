"""The strip above a diagram with time or plates: compact, two slices or unrolled, and the slider that goes with it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from pgmstudio.figure.unfolding import unroll, with_unfolding
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.presentation import MOST_COPIES, full_size, with_unrolled_view
from pgmstudio.gui.widgets import ElidedLabel, configure, label, row, tool_button
from pgmstudio.gui.workers import Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError, counted
from pgmstudio.model.focus import instances_in_focus
from pgmstudio.model.looks import TIME, Unfolding
from pgmstudio.model.repetition import steps_of
from pgmstudio.model.unrolling.cases import unrolling_losses
from pgmstudio.model.unrolling.excerpt import Excerpt

TITLES: dict[Unfolding, tuple[str, str]] = {
    "compact": ("Compact", "Each node once, with lags on the arrows"),
    "slices": ("Two slices", "With the slice before as a ghost. Draw from a ghost for a lagged arrow."),
    "unrolled": ("Unrolled", "Every slice and instance as a node of its own"),
}


def unfold(document: Document, unfolding: Unfolding) -> None:
    def change(project: Model) -> Model:
        if unfolding == project.looks.unfolding and (unfolding == "unrolled") == document.is_unrolled:
            return project
        if unfolding == "unrolled":
            return with_unrolled_view(with_unfolding(project, "compact"))
        return with_unfolding(project, unfolding)

    document.edit_project(f"Show {TITLES[unfolding][0].lower()}", change)


def unroll_to_new_project(workspace: Workspace, document: Document, *, is_whole: bool = False) -> None:
    """From the unrolled view it has the slices that are shown, unless it `is_whole`."""

    def add(result: Model | PGMError) -> None:
        if isinstance(result, PGMError):
            workspace.failed.emit(str(result))
        else:
            workspace.add(made := Document(result, f"{document.name.removesuffix('.pgms')} unrolled"))
            made.saved = None
            made.status_changed.emit()
            if losses := unrolling_losses(model, steps or steps_of(model)):
                workspace.noticed.emit("\n".join(losses))

    steps = document.project.looks.copies if document.is_unrolled and not is_whole else None
    model = document.proposed
    workspace.long_jobs.submit(Job("Unrolling", unroll, (model, steps), add))


class ViewBar(Panel):
    follows = ("changed", "focus_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setProperty("role", "strip")
        self._drag = object()
        self.buttons = {}
        for key, (title, tip) in TITLES.items():
            self.buttons[key] = configure(tool_button("", tip, None, title), checkable=True)
            self.buttons[key].clicked.connect(lambda _=False, key=key: self._choose(key))
        self.slider = configure(QSlider(Qt.Orientation.Horizontal), minimumWidth=90, maximumWidth=220, pageStep=1)
        self._value, self._remark = label(), ElidedLabel("muted")
        self.unroll = tool_button(
            "open-in-new",
            "Make an ordinary network of it, with tables tied",
            lambda: unroll_to_new_project(workspace, self.document),
            "Unroll to a new project",
        )
        layout = row(*self.buttons.values(), label(" "), self.slider, self._value, self._remark, self.unroll, spacing=4)
        layout.setContentsMargins(6, 2, 4, 2)
        self.setLayout(layout)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderReleased.connect(lambda: setattr(self, "_drag", object()))

    def catch_up(self) -> None:
        document = self.workspace.current
        self.setVisible(document is not None and bool(document.project.regions))
        super().catch_up()

    def refresh(self, document: Document) -> None:
        project = document.project
        in_time, copies = bool(project.variables.in_time), project.looks.copies
        shown = (
            "unrolled"
            if document.is_unrolled
            else "slices"
            if in_time and project.looks.unfolding == "slices"
            else "compact"
        )
        for key, button in self.buttons.items():
            button.setChecked(key == shown)
        self.buttons["slices"].setVisible(TIME in project.regions)
        self.setEnabled(project.variables.repeats)
        self.slider.blockSignals(True)
        if document.is_unrolled:
            self.slider.setRange(1, MOST_COPIES if in_time else min(MOST_COPIES, full_size(project) or MOST_COPIES))
            self.slider.setValue(copies)
            self._value.setText(counted(copies, "slice") if in_time else f"Up to {copies} of each")
        elif in_time:
            self.slider.setRange(0, steps_of(project) - 1)
            self.slider.setValue(step := document.step)
            self._value.setText(f"t = {step:,}")
        self.slider.blockSignals(False)
        self.slider.setAccessibleName("Copies shown" if document.is_unrolled else "Time cursor")
        for widget in (self.slider, self._value):
            widget.setVisible(in_time or document.is_unrolled)
        self._remark.say(_left_out(document) if document.is_unrolled else _in_focus(document))

    def _choose(self, unfolding: Unfolding) -> None:
        self.workspace.settling.emit()
        unfold(self.document, unfolding)
        self.catch_up()

    def _slide(self, value: int) -> None:
        document = self.document
        if not document.is_unrolled:
            document.set_step(value)
        elif not document.edit_project("Unroll", lambda project: with_unrolled_view(project, value), self._drag):
            self.catch_up()


def _in_focus(document: Document) -> str:
    """Which instances the bars are for."""
    parts = instances_in_focus(document.project, document.focus) if document.project.looks.view == "bars" else []
    return f"  Showing  {',  '.join(parts)}" if parts else ""


def _left_out(document: Document) -> str:
    project, shown = document.project, document.committed
    if full_size(project) is None:
        return "The numbers are for plates of the size that is drawn."
    if not isinstance(shown, Excerpt):
        return ""
    if project.variables.in_time and (steps := steps_of(shown.whole)) < project.looks.copies:
        return f"The project ends after {counted(steps, 'slice')}, so later ones have no numbers."
    return "Numbers count what is not drawn."
