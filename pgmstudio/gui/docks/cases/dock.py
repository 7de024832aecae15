"""The Cases dock: saved findings side by side, as a table and a chart."""

from dataclasses import replace

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from pgmstudio.engine.case_comparison import CaseComparison
from pgmstudio.engine.cases import usual_targets
from pgmstudio.formats.case_files import export_cases
from pgmstudio.formats.case_results import comparison_rows, findings_text
from pgmstudio.gui import clipboard
from pgmstudio.gui.dialogs.prompts import ask_for_text
from pgmstudio.gui.docks.case_bar import ask_to_save_case, is_applied, pin_legend, save_under, toggle_pin
from pgmstudio.gui.docks.cases import jobs, transfer
from pgmstudio.gui.docks.cases.chart import CaseChart
from pgmstudio.gui.docks.cases.table import CaseList
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.target_field import TargetField
from pgmstudio.gui.document import Document
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.widgets import (
    ElidedLabel,
    column,
    configure,
    label,
    on_trigger,
    passing_menu,
    tool_button,
    with_menu,
)
from pgmstudio.gui.workers import Cancelled
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.errors import PGMError

COPIED_NUMBERS = 20_000


class CaseTable(Panel):
    follows = ("content_changed", "status_changed", "focus_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.comparison: CaseComparison | None = None
        self._trouble: PGMError | None = None
        self._asked: tuple[object, ...] = ()
        self._inquiry = Inquiry(self, workspace.analyses, self._receive, "Comparing the cases")
        self.targets = configure(TargetField(workspace, "The nodes to compare", "Choose…"), minimumWidth=130)
        self.list, self.chart, self.remark = CaseList(), CaseChart(), ElidedLabel("muted")
        self.save = tool_button(
            "folder-plus-outline",
            "Save the present findings as a case",
            lambda: ask_to_save_case(self, self.document),
            "Save…",
        )
        self.apply = tool_button("play-outline", "Apply this case", self._apply, "Apply")
        self.pin = configure(
            tool_button("pin-outline", "Mark this case on the bars, and show differences from it", self._pin, "Pin"),
            checkable=True,
        )
        self.renew = tool_button("folder-sync-outline", "Update this case with the present findings…", self._update)
        self.rename = tool_button("pencil-outline", "Rename this case…", self._rename)
        self.remove = tool_button("trash-can-outline", "Delete this case", self.delete)
        self.stop = tool_button("", "Cancel or resume the comparison", self._stop_or_resume, "Cancel")
        self.copier = tool_button("content-copy", "Copy the comparison", self.copy)
        self.load = tool_button(
            "upload-outline", "Import cases from a table", lambda: transfer.ask_and_import(self), "Import…"
        )
        self.export = with_menu(
            tool_button("download-outline", "Export to a table", None, "Export"), menu := QMenu(self)
        )
        self.export_results = on_trigger(menu.addAction("The comparison…"), self._export_results)
        self.export_cases = on_trigger(menu.addAction("The cases themselves…"), self._export_cases)
        self._per_case = self.apply, self.pin, self.renew, self.rename, self.remove
        top = controls(
            label("Targets", "heading"),
            self.targets,
            self.save,
            *self._per_case,
            None,
            self.stop,
            self.copier,
            self.load,
            self.export,
        )
        self.remark.setContentsMargins(10, 2, 10, 4)
        self.setLayout(column(top, side_by_side((self.list, 2), (self.chart, 1)), self.remark, spacing=0))
        self.setFocusProxy(self.list)
        self.targets.changed.connect(self.catch_up)
        self.list.selectionModel().currentChanged.connect(self._show_current)
        self.list.horizontalHeader().sectionClicked.connect(lambda part: self.list.choose(self.list.current, part))
        self.list.doubleClicked.connect(self._apply)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._open_menu)

    def _targets(self, document: Document) -> list[str]:
        """A node that repeats is its instance in focus."""
        names = self.targets.names or usual_targets(document.committed)
        return [document.subject(name) for name in names if name in document.model.variables]

    def refresh(self, document: Document) -> None:
        model = document.proposed
        question = replace(edits.clear_evidence(model.question), cases=model.cases)
        asked = (
            document.key,
            list(model.cases),
            question,
            self._targets(document),
            document.filtered,
            self.workspace.settings.memory,
        )
        if asked != self._asked:
            self.comparison = self.comparison if asked[:1] == self._asked[:1] else None
            self._asked, self._trouble = asked, None
            if model.cases:
                self._inquiry.ask(jobs.compare, *asked[2:])
            else:
                self._inquiry.settle(None)
        self._show()

    def _receive(self, result: CaseComparison | PGMError | None) -> None:
        self._trouble = result if isinstance(result, PGMError) else None
        if not isinstance(result, Working):
            self.comparison = None if isinstance(result, PGMError) else result
        if self.workspace.current is not None:
            self._show()

    def _show(self) -> None:
        model = self.document.proposed
        if self.comparison is not None:
            pinned = model.looks.pinned_case
            self.comparison = replace(self.comparison, reference=pinned if pinned in self.comparison.cases else "")
        self.list.show_cases(model, self.comparison, isinstance(self._trouble, Working))
        self.chart.setVisible(self.comparison is not None)
        self.stop.setVisible(isinstance(self._trouble, Working | Cancelled))
        self.stop.setText("Resume" if isinstance(self._trouble, Cancelled) else "Cancel")
        for control in (self.copier, self.export_results):
            control.setEnabled(self.comparison is not None and not self._inquiry.is_pending)
        self.export.setEnabled(bool(model.cases))
        self._show_current()

    def _show_current(self) -> None:
        model, name, found = self.document.proposed, self.list.current, self.comparison
        name = name if name in model.cases else ""
        for button in self._per_case:
            button.setEnabled(bool(name) and not (button in (self.apply, self.renew) and is_applied(model, name)))
        self.pin.setChecked(bool(name) and name == model.looks.pinned_case)
        self.chart.show_measure(found, None if found is None else self.list.measure_in(found), name)
        reason = found.cases[name].reason if found is not None and name in found.cases else ""
        sentences = [f"{name}: {findings_text(model.cases[name])[:400]}."] if name else []
        if pinned := model.looks.pinned_case:
            sentences.append(f"{pin_legend(pinned)} Differences from it are in brackets.")
        text = str(self._trouble or "") or (f"{name}: {reason}" if reason else "  ".join(sentences))
        is_fault = not isinstance(self._trouble, Working | Cancelled) and bool(self._trouble or reason)
        self.remark.say(text, "error" if is_fault else "muted")

    def _stop_or_resume(self) -> None:
        if self._inquiry.is_pending:
            self._inquiry.settle(Cancelled("Cancelled."))
        else:
            self._asked = ()
            self._inquiry.settle(None)
            self.catch_up()

    def _open_menu(self, point: QPoint) -> None:
        if self.list.current:
            menu = passing_menu(self)
            titles = "Apply", "Unpin" if self.pin.isChecked() else "Pin", "Update…", "Rename…", "Delete"
            for button, title in zip(self._per_case, titles, strict=True):
                on_trigger(menu.addAction(button.icon(), title), button.click).setEnabled(button.isEnabled())
            menu.popup(self.list.viewport().mapToGlobal(point))

    def _apply(self) -> None:
        if (name := self.list.current) and not is_applied(self.document.proposed, name):
            self.document.edit_project("Apply case", lambda model: edits.apply_case(model, name))

    def _pin(self) -> None:
        toggle_pin(self.document, self.list.current)

    def _update(self) -> None:
        save_under(self, self.document, self.list.current)

    def _rename(self) -> None:
        old = self.list.current
        if new := ask_for_text(self, "Rename case", "A new name for the case:", old):
            self.document.edit_project("Rename case", lambda model: edits.rename_case(model, old, new.strip()))

    def delete(self) -> None:
        if name := self.list.current:
            self.document.edit_project("Remove case", lambda model: edits.remove_case(model, name))

    def copy(self) -> None:
        if (found := self.comparison) is None or self._inquiry.is_pending:
            return
        if len(found.cases) * len(found.measures) > COPIED_NUMBERS:
            self.workspace.failed.emit("The comparison is too large to copy. Export it, or choose fewer targets.")
        else:
            clipboard.put_table(comparison_rows(found))
            self.workspace.hinted.emit("Copied the comparison.")

    def _export_results(self) -> None:
        transfer.ask_and_export(self, "comparison", jobs.write_comparison, self.comparison)

    def _export_cases(self) -> None:
        transfer.ask_and_export(self, "cases", export_cases, self.document.proposed)
