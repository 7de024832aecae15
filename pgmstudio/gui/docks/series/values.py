"""The Instances dock's first page: the findings and posteriors of every instance, and binding a table to them."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QComboBox

from pgmstudio.formats.data import TABLE_FILTER, DataTable, read_table, table_from_text
from pgmstudio.formats.plate_data import Binding, bound, suggested_binding
from pgmstudio.gui import clipboard, series_jobs
from pgmstudio.gui.dialogs.columns import ask_for_binding
from pgmstudio.gui.dialogs.prompts import ask_for_file
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.series.panel import SeriesPanel
from pgmstudio.gui.docks.series.saving import save_table
from pgmstudio.gui.docks.series.sheet import Column, Order, Sheet
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, column, configure, set_role, tool_button, tooltip
from pgmstudio.gui.workers import Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.gui.writing import report_failure
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.focus import focused, instance_title, outer_first
from pgmstudio.model.inputs import blanks_warning
from pgmstudio.model.plates import Instances
from pgmstudio.model.repetition import instances_of

MOST_HEADING_WIDTH = 170


def plate_sets(model: Model) -> list[tuple[str, ...]]:
    """Those that some node is in, the ones with the most findings first."""
    variables = model.variables
    ordered = sorted(variables.in_plates, key=lambda name: (name not in model.evidence, -len(variables[name].plates)))
    return list(dict.fromkeys(outer_first(model, variables[name].plates) for name in ordered))


def _row_title(model: Model, instances: Instances, order: Order | None, row: int) -> str:
    return instance_title(model, instances, int(order.positions[row]) if order else row)


class Values(SeriesPanel):
    follows = (*SeriesPanel.follows, "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "instance")
        self._sets: list[tuple[str, ...]] = []
        self._instances: Instances | None = None
        self._followed: object = None
        self._order: Order | None = None
        self._ordered: object = None
        self.plates = configure(QComboBox(), accessibleName="Plates", maximumWidth=200)
        self.plates.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.summary = ElidedLabel()
        self.load_button = tool_button(
            "upload-outline", "Bind a spreadsheet or CSV file to the plates", self.load, "Load…"
        )
        self.paste_button = tool_button(
            "content-paste", "Bind a copied table with its headings", self.paste_table, "Paste"
        )
        self.export_button = tool_button(
            "download-outline", "Export the posteriors of every instance", self.export, "Export…"
        )
        buttons = self.load_button, self.paste_button, self.export_button
        self.setLayout(column(controls(self.plates, self.summary, *buttons), self.body, spacing=0))
        self.grid.verticalHeader().setMaximumWidth(MOST_HEADING_WIDTH)
        self.plates.activated.connect(lambda _: self.catch_up())

    def _chosen_plates(self, document: Document) -> tuple[str, ...]:
        """They follow the selection, until others are chosen."""
        model, sets = document.source, plate_sets(document.source)
        old = outer_first(model, self._sets[self.plates.currentIndex()]) if self._sets else ()
        if set(sets) != set(self._sets):
            self._sets = sets
            self.plates.clear()
            self.plates.addItems([" × ".join(each) for each in sets])
            self.plates.setCurrentIndex(sets.index(old) if old in sets else 0)
        if document.selection != self._followed:
            self._followed, name = document.selection, document.node or ""
            wanted = outer_first(
                model, model.variables[name].plates if name in model.variables else document.selection.regions
            )
            if wanted in self._sets:
                self.plates.setCurrentIndex(self._sets.index(wanted))
        return self._sets[self.plates.currentIndex()] if self._sets else ()

    def _order_of(self, model: Model, instances: Instances, plates: tuple[str, ...]) -> Order | None:
        """Outer plates change slowest. None if the instances are kept in that order."""
        if (key := (plates, instances.plates, instances.shape, model.cells)) != self._ordered:
            self._ordered, self._order = key, None
            if plates != instances.plates:
                self._order = Order(np.lexsort([instances.coordinates[plate] for plate in reversed(plates)]))
        return self._order

    def refresh(self, document: Document) -> None:
        model, plates, sheet, row = document.source, self._chosen_plates(document), Sheet(), 0
        placeholder, self._instances = "Put a plate round some nodes.", None
        names = [name for name in model.variables.in_plates if model.variables[name].plates == set(plates)]
        try:
            instances = self._instances = instances_of(model, plates) if plates else None
        except PGMError as error:
            instances, placeholder = None, f"{error} Or load a table, which gives it one."
            if len(plates) == 1:
                sheet = Sheet([Column(name, name) for name in names], can_grow=True, unsized=plates[0])
                placeholder = f"{error} Or paste a column or load a table, which gives it one."
        if instances is not None and len(instances):
            columns, order = [], self._order_of(model, instances, plates)
            for name in names:
                if found := focused(model, document.focus, name):
                    position = found.place % found.stride
                    row = int(order.rows[position]) if order else position
                    title = f"{name}, t = {document.step}" if model.variables[name].in_time else name
                    columns.append(Column(name, title, found.place - position, order=order))
            sheet = Sheet(columns, len(instances), partial(_row_title, model, instances, order))
        self.plots.is_ordered = False
        self.show_sheet(document, sheet, row)
        if not sheet.length:
            self.plots.placeholder = placeholder
        found_by = document.answer.diagnostics
        how = found_by.method if found_by.is_exact else f"approximate, by {found_by.method}"
        text = f"{how[:1].upper()}{how[1:]}." if document.tracks else ""
        warning = blanks_warning(model)
        text = f"{warning} {text}".strip()
        self.summary.setText(text)
        self.summary.setToolTip(tooltip(f"{text} {found_by.reason} {found_by.figures}".strip()))
        set_role(self.summary, "muted" if found_by.is_exact and not warning else "warning")
        self.plates.setVisible(bool(plates))
        for control in (self.load_button, self.paste_button, self.export_button):
            control.setEnabled(bool(plates))

    def choose_row(self, row: int) -> None:
        if self._instances is not None:
            at = self._order.positions[row] if self._order else row
            self.document.set_focus({plate: int(column[at]) for plate, column in self._instances.coordinates.items()})

    def load(self, path: Path | None = None, plate: str | None = None) -> None:
        if chosen := path or ask_for_file(self, "Bind a table", self.workspace.folder(), TABLE_FILTER):
            self.workspace.long_jobs.submit(
                Job("Reading", read_table, (chosen,), partial(self._bind, self.document, plate))
            )

    def paste_table(self, plate: str | None = None) -> None:
        job = Job(
            "Reading",
            partial(table_from_text, header=True),
            (clipboard.text(),),
            partial(self._bind, self.document, plate),
        )
        self.workspace.long_jobs.submit(job)

    def _bind(
        self,
        document: Document,
        plate: str | None,
        table: DataTable | PGMError,
        last: Binding | None = None,
        reason: str = "",
    ) -> None:
        """If the binding is refused, the dialog comes back with the reason."""
        if isinstance(table, PGMError):
            report_failure(self.workspace, table)
        elif document is self.workspace.current:
            try:
                last = last or suggested_binding(
                    document.project, table, plate if plate in document.project.plates else None
                )
            except PGMError as error:
                last, reason = Binding({}, {}), str(error)
            if binding := ask_for_binding(self, document.project, table, last, reason):
                again = partial(self._bind, document, plate, table, binding)
                self.run_edit("Bind data", bound, table, binding, refused=lambda error: again(str(error)))

    def export(self) -> None:
        save_table(self, "instances", series_jobs.export_instances, self.document.filtered)
