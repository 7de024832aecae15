"""The Timeline dock: findings slice by slice, several sequences, and what follows from them."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from weakref import WeakSet, ref

import numpy as np
from PySide6.QtCore import QMargins, QStringListModel
from PySide6.QtWidgets import QCheckBox, QComboBox, QMenu, QSpinBox

from pgmstudio.formats.data import TABLE_FILTER
from pgmstudio.formats.sequences.choice import Choice
from pgmstudio.gui import series_jobs
from pgmstudio.gui.dialogs.columns import ask_for_sequence_columns
from pgmstudio.gui.dialogs.prompts import ask_for_file, ask_for_text
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.series.panel import SeriesPanel
from pgmstudio.gui.docks.series.saving import save_table
from pgmstudio.gui.docks.series.sheet import Column, Sheet
from pgmstudio.gui.document import Document
from pgmstudio.gui.inquiry import Inquiry
from pgmstudio.gui.widgets import ElidedLabel, column, configure, on_trigger, set_role, tool_button, tooltip, with_menu
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits, limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import ImpossibleEvidence, PGMError
from pgmstudio.model.focus import focused, title_in_plate
from pgmstudio.model.numbers import format_log_probability
from pgmstudio.model.repetition import evidence_steps, steps_of
from pgmstudio.model.series import Series

MODES = {"Smoothed": "Each slice given all findings", "Filtered": "Each slice given the findings up to it"}


def time_sheet(model: Model, document: Document) -> Sheet:
    """A node that is in plates too shows its instance in focus."""
    columns = []
    for name in model.variables.in_time:
        if found := focused(model, document.focus, name):
            plates = zip(
                model.plates.in_order(model.variables[name].plates), found.instance.coordinates[1:], strict=True
            )
            inner = "".join(f", {title_in_plate(model, plate, at)}" for plate, at in plates)
            columns.append(
                Column(name, f"{name}[t{inner}]" if inner else name, found.place % found.stride, found.stride)
            )
    return Sheet(columns, steps_of(model) if columns else 0, "{:,}".format, bool(columns))


def _observed_until(model: Model, sheet: Sheet) -> int:
    ends = [0]
    for name, _, _, stride, _ in sheet.columns:
        if isinstance(series := model.evidence.get(name), Series) and not model.variables[name].is_parameter:
            seen = series.is_known & ~series.forced
            last = max([len(seen) - 1 - int(seen[::-1].argmax()) if seen.any() else -1, *series.soft])
            ends.append(last // stride + 1)
    return max(ends)


class Timeline(SeriesPanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "slice")
        self._inquiry = Inquiry(self, workspace.analyses, self._receive)
        self._best: series_jobs.Likeliest | PGMError | None = None
        self._with_likeliest: WeakSet[Document] = WeakSet()
        self._asked_about: Callable[[], Document | None] = lambda: None
        self._names = QStringListModel(self)
        self.sequence = configure(QComboBox(), accessibleName="Sequence", model=self._names, minimumContentsLength=7)
        self.sequence.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.steps = configure(QSpinBox(suffix=" slices"), accessibleName="Slices", keyboardTracking=False)
        configure(self.steps, toolTip="Slices past the last finding are predictions", maximumWidth=104)
        self.mode = configure(
            QComboBox(), accessibleName="Smoothed or filtered", toolTip=". ".join(map(": ".join, MODES.items()))
        )
        self.mode.addItems(list(MODES))
        self.likeliest = configure(
            QCheckBox("Likeliest"), toolTip="The most likely sequence of states, taken as a whole"
        )
        self.summary = configure(ElidedLabel(), contentsMargins=QMargins(8, 0, 0, 0))
        self.more = tool_button("dots-horizontal", "Add, rename, remove or simulate a sequence")
        with_menu(self.more, self._menu())
        self.load_button = tool_button(
            "upload-outline", "Load sequences from a spreadsheet or CSV file", self.load, "Load…"
        )
        self.export_button = tool_button(
            "download-outline", "Export the posteriors of every slice", self.export, "Export…"
        )
        self._controls = (
            self.sequence,
            self.more,
            self.steps,
            self.mode,
            self.likeliest,
            self.summary,
            self.load_button,
            self.export_button,
        )
        self.setLayout(column(controls(*self._controls), self.body, spacing=0))
        self.sequence.textActivated.connect(
            lambda name: self._edit("Switch sequence", partial(edits.switch_sequence, name=name))
        )
        self.steps.valueChanged.connect(
            lambda steps: self._edit("Change slices", partial(edits.set_steps, steps=steps))
        )
        self.mode.activated.connect(lambda at: self.document.set_filtered(at == 1))
        self.likeliest.clicked.connect(self._want_likeliest)

    def _want_likeliest(self, is_wanted: bool) -> None:
        (self._with_likeliest.add if is_wanted else self._with_likeliest.discard)(self.document)
        self.catch_up()

    def _menu(self) -> QMenu:
        def add(model: Model) -> Model:
            return edits.add_sequence(model, edits.unused_name("Sequence 1", model.time.sequences))

        menu = QMenu(self)
        on_trigger(menu.addAction("New sequence"), lambda: self._edit("Add sequence", add))
        on_trigger(menu.addAction("Simulate a sequence"), self.simulate)
        on_trigger(menu.addAction("Rename…"), self._rename)
        on_trigger(menu.addAction("Remove"), lambda: self._edit("Remove sequence", edits.remove_sequence))
        return menu

    def _edit(self, title: str, change: Callable[[Model], Model]) -> None:
        self.workspace.settling.emit()
        self.document.edit_project(title, change)

    def _rename(self) -> None:
        if name := ask_for_text(self, "Rename", "The name of this sequence:", self.document.project.time.sequence):
            self._edit("Rename sequence", partial(edits.rename_sequence, name=name.strip()))

    def choose_row(self, row: int) -> None:
        self.document.set_step(row)

    def refresh(self, document: Document) -> None:
        model = document.source
        sheet = time_sheet(model, document)
        for control in self._controls:
            control.setEnabled(bool(sheet.columns))
        if list(model.time.sequences) != self._names.stringList():
            self._names.setStringList(list(model.time.sequences))
        self.sequence.setCurrentText(model.time.sequence)
        self.mode.setCurrentIndex(document.filtered)
        self.steps.blockSignals(True)
        self.steps.setRange(max(1, evidence_steps(model)), limits.STEPS)
        if self.steps.value() != sheet.length:
            self.steps.setValue(sheet.length)
        self.steps.setSuffix(" slice" if self.steps.value() == 1 else " slices")
        self.steps.blockSignals(False)
        if document is not self._asked_about():
            self._asked_about = ref(document)
            self._inquiry.settle(None)
        self.likeliest.setChecked(document in self._with_likeliest)
        if self.likeliest.isChecked() and sheet.columns:
            self._inquiry.ask(series_jobs.likeliest, model.question, self.workspace.settings.memory)
        self._show(document, sheet)

    def _receive(self, result: series_jobs.Likeliest | PGMError | None) -> None:
        self._best = result
        if self.is_shown:
            self._show(self.document, time_sheet(self.document.source, self.document))

    def _show(self, document: Document, sheet: Sheet) -> None:
        model, best = document.source, self._best if self.likeliest.isChecked() else None
        found = best.paths if isinstance(best, series_jobs.Likeliest) else {}
        paths = [
            (each, path)
            for each in sheet.columns
            if (path := found.get(each.node)) is not None
            and len(path) == sheet.length * each.stride
            and (not self._inquiry.is_pending or np.max(path) < len(model.variables[each.node].states))
            and not (isinstance(seen := model.evidence.get(each.node), Series) and seen.count > len(path) / 2)
        ]
        self.plots.predicted_from = _observed_until(model, sheet)
        self.show_sheet(document, sheet, document.step, paths)
        if not sheet.columns:
            self.plots.placeholder = "Drag Time from the palette, and put nodes in it."
        text, role = self._summary(document, best) if sheet.columns else ("", "")
        self.summary.setText(text)
        self.summary.setToolTip(tooltip(f"{text}\n{document.answer.diagnostics.reason}".strip()))
        set_role(self.summary, role)

    @staticmethod
    def _summary(document: Document, best: series_jobs.Likeliest | PGMError | None) -> tuple[str, str]:
        answer = document.answer
        if document.dimmed or document.is_unrolled:
            return "", ""
        if isinstance(answer.error, ImpossibleEvidence):
            return str(answer.error), "error"
        parts = [] if answer.diagnostics.is_exact else [f"≈ {answer.diagnostics.method}"]
        if (total := answer.log_evidence) is not None:
            sign, digits = "=" if answer.diagnostics.has_exact_totals else "≈", 4 if abs(total) < 1000 else 2
            parts.append(f"Log-likelihood {sign} {total:z,.{digits}f}")
        if isinstance(best, PGMError):
            return "  ·  ".join([*parts, f"Likeliest: {best}"]), "warning"
        if best is not None and best.paths and math.isfinite(best.log_probability):
            parts.append(f"P(likeliest) = {format_log_probability(best.log_probability)}")
        return "  ·  ".join(parts), "" if answer.diagnostics.is_exact else "warning"

    def load(self, path: Path | None = None) -> None:
        if chosen := path or ask_for_file(self, "Load sequences", self.workspace.folder(), TABLE_FILTER):
            self._load(chosen)

    def _load(self, path: Path, choice: Choice | None = None) -> None:
        def ask(error: PGMError) -> None:
            if not isinstance(error, series_jobs.ColumnsWanted):
                self.workspace.failed.emit(str(error))
            elif chosen := ask_for_sequence_columns(self, self.document.project, path.name, *error.args):
                self._load(path, chosen)

        self.run_edit("Load data", series_jobs.loaded_sequences, path, choice, refused=ask)

    def simulate(self) -> None:
        self.run_edit("Simulate", series_jobs.simulated, len(self.document.project.time.sequences))

    def export(self) -> None:
        save_table(self, "timeline", series_jobs.export_timeline, self.document.filtered, self.likeliest.isChecked())
