"""File > Export report: which sections, for which targets, and in which format."""

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from pgmstudio.figure.report.contents import NEED_TARGET, SECTIONS, lacks
from pgmstudio.formats import files
from pgmstudio.gui import theme
from pgmstudio.gui.dialogs.base import Dialog
from pgmstudio.gui.dialogs.prompts import ask_for_path
from pgmstudio.gui.docks.node_field import NodeButton
from pgmstudio.gui.document import Document
from pgmstudio.gui.reports import KINDS, PAPERS, Choices, make_report
from pgmstudio.gui.widgets import chooser, column, configure, label, row
from pgmstudio.gui.workspace import Workspace
from pgmstudio.gui.writing import write_in_worker


class ExportReport(Dialog):
    """The sections and the format start as last time."""

    def __init__(self, parent: QWidget, workspace: Workspace, document: Document, targets: list[str]) -> None:
        super().__init__(parent, "Export report")
        self._workspace, self._document, self._empty = workspace, document, lacks(document.proposed)
        self._name, settings = files.stem(document.path) if document.path else document.name, workspace.settings
        self.title = QLineEdit(document.project.title or self._name)
        self.targets = NodeButton(workspace, "The nodes that the cases and the analyses are about")
        self.targets.setMaximumWidth(10_000)
        self.targets.show_names(targets or document.committed.marked("outcome") or document.selection.nodes[:5])
        self.sections = {key: QCheckBox(title) for key, title in SECTIONS.items()}
        self._wanted = {key: settings.flag(f"report/{key}", True) for key in SECTIONS}
        self.kind = chooser("Format", {f"{title} ({ending})": ending for ending, title in KINDS.items()})
        self.paper = chooser("Paper", dict(zip(PAPERS, PAPERS, strict=True)))
        is_imperial = QLocale.system().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
        for box, key, usual in ((self.kind, "kind", ".html"), (self.paper, "paper", PAPERS[is_imperial])):
            box.setCurrentIndex(max(0, box.findData(settings.text(f"report/{key}", usual))))
        self.hint, buttons = label("", "muted", wrap=True), QDialogButtonBox()
        self.export = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        form = QFormLayout(verticalSpacing=theme.SPACE, horizontalSpacing=12)
        form.addRow("&Title", self.title)
        form.addRow("T&argets", self.targets)
        for position, check in enumerate(self.sections.values()):
            form.addRow("" if position else "Sections", check)
        form.addRow("Format", row(self.kind, self.paper))
        self.setLayout(column(form, self.hint, buttons, margin=16, spacing=12))
        self.setMinimumWidth(420)
        self.export.setDefault(True)
        for key, check in self.sections.items():
            check.clicked.connect(lambda is_on, key=key: self._tick(key, is_on))
        self.targets.chosen.connect(self._aim)
        self.kind.currentIndexChanged.connect(self._show)
        buttons.accepted.connect(self._export)
        buttons.rejected.connect(self.reject)
        self._show()

    def _tick(self, key: str, is_on: bool) -> None:
        self._wanted[key] = is_on
        self._show()

    def _aim(self, names: list[str]) -> None:
        self.targets.show_names(names)
        self._show()

    def _show(self) -> None:
        aimless = {} if self.targets.shown else dict.fromkeys(NEED_TARGET, "Choose a target first.")
        reasons = (
            aimless
            | self._empty
            | ({"diagram": "A workbook has no pictures."} if self.kind.currentData() == ".xlsx" else {})
        )
        for key, check in self.sections.items():
            configure(
                check,
                enabled=key not in reasons,
                checked=self._wanted[key] and key not in reasons,
                toolTip=reasons.get(key, ""),
            )
        self.hint.setText(
            "Choose a target to add the analyses." if aimless else "The report uses the present findings."
        )
        self.paper.setVisible(self.kind.currentData() == ".pdf")
        self.export.setEnabled(any(check.isChecked() for check in self.sections.values()))

    def _export(self) -> None:
        workspace, document, ending = self._workspace, self._document, self.kind.currentData()
        path = ask_for_path(self, "Export report", workspace.folder(), f"{self._name} report", KINDS[ending], [ending])
        if path is None:
            return
        for key, value in {**self._wanted, "kind": ending, "paper": self.paper.currentData()}.items():
            workspace.settings.set(f"report/{key}", value)
        sections = [key for key, check in self.sections.items() if check.isChecked()]
        targets = [document.subject(name) for name in self.targets.shown]
        choices = Choices(
            sections, targets, self.title.text(), None, self.paper.currentData(), workspace.settings.memory
        )
        write_in_worker(workspace, path, make_report, document.proposed, path, choices)
        self.accept()
