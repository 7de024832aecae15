"""File > Export figure: the options beside a live preview. They are remembered."""

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialogButtonBox, QFormLayout, QSpinBox, QWidget

from pgmstudio.figure.marks import Drawing
from pgmstudio.figure.svg import size_of
from pgmstudio.formats import files
from pgmstudio.gui import clipboard, figure_jobs, picture, theme
from pgmstudio.gui.dialogs.base import Dialog
from pgmstudio.gui.dialogs.figure_preview import Preview
from pgmstudio.gui.dialogs.prompts import ask_for_path
from pgmstudio.gui.document import Document
from pgmstudio.gui.figures import KINDS, LARGEST_DPI, USUAL_DPI, Contents, Output, file_contents, losses_of
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.presentation import MOST_COPIES, USUAL_COPIES, full_size
from pgmstudio.gui.widgets import boxed, column, label, row, set_role
from pgmstudio.gui.workspace import Workspace
from pgmstudio.gui.writing import write_in_worker
from pgmstudio.model.errors import PGMError


def _choice(titles: dict[str, str], chosen: str) -> QComboBox:
    box = QComboBox()
    for value, title in titles.items():
        box.addItem(title, value)
    box.setCurrentIndex(max(0, box.findData(chosen)))
    return box


class ExportFigure(Dialog):
    """What it shows starts as on the canvas; how it is written starts as last time."""

    def __init__(self, parent: QWidget, workspace: Workspace, document: Document) -> None:
        super().__init__(parent, "Export figure")
        self._workspace, self._document, self._trails = workspace, document, picture.trails_of(workspace.emphasis)
        self.drawing: Drawing | None = None
        self._pixels: QImage | None = None
        self._inquiry = Inquiry(self, workspace.analyses, self._receive)
        self._build(document)
        for box in (self.view, self.unfolding):
            box.currentIndexChanged.connect(self._ask)
        for signal in (
            self.copies.valueChanged,
            self.selected.toggled,
            self.trails.toggled,
            self.legend.toggled,
            self.notes.toggled,
        ):
            signal.connect(self._ask)
        for signal in (self.kind.currentIndexChanged, self.dpi.valueChanged, self.transparent.toggled):
            signal.connect(self._describe)
        self.finished.connect(self._finish)
        self._ask()

    def _build(self, document: Document) -> None:
        settings, project, looks = self._workspace.settings, document.project, document.project.looks
        self.kind = _choice(
            {ending: f"{title} ({ending})" for ending, title in KINDS.items()}, settings.text("figure/kind")
        )
        self.view = _choice({"notation": "Notation", "bars": "Bars"}, looks.view)
        slices = {"slices": "Two slices"} if project.variables.in_time else {}
        self.unfolding = _choice({"compact": "Compact", **slices, "unrolled": "Unrolled"}, looks.unfolding)
        copies = looks.copies if document.is_unrolled else min(full_size(project) or 3, USUAL_COPIES)
        self.copies = QSpinBox(minimum=1, maximum=MOST_COPIES, value=copies)
        dpi = settings.text("figure/dpi")
        self.dpi = QSpinBox(minimum=1, maximum=LARGEST_DPI, singleStep=50, suffix=" dpi")
        self.dpi.setValue(min(int(dpi), LARGEST_DPI) if dpi.isdecimal() else USUAL_DPI)
        self.selected, self.trails = QCheckBox("Only the selection"), QCheckBox("Trails and highlights")
        self.legend, self.transparent = QCheckBox("Legend"), QCheckBox("Transparent background")
        self.notes, self.standalone = QCheckBox("Notes"), QCheckBox("A whole LaTeX document")
        self.standalone.setToolTip("Otherwise just the picture, to \\input into your own.")
        self._flags = {
            "trails": self.trails,
            "notes": self.notes,
            "legend": self.legend,
            "transparent": self.transparent,
            "standalone": self.standalone,
        }
        for key, check in self._flags.items():
            check.setChecked(settings.flag(f"figure/{key}", key in ("trails", "notes", "standalone")))
        self.selected.setEnabled(bool(document.selection))
        self.selected.setChecked(picture.is_about_selection(document, self._workspace.emphasis))
        self._form = QFormLayout(verticalSpacing=theme.SPACE, horizontalSpacing=12)
        for title, field in (("&View", self.view), ("&Repetition", self.unfolding), ("Cop&ies", self.copies)):
            self._form.addRow(title, field)
        for check in (self.selected, self.trails, self.notes, self.legend):
            self._form.addRow(check)
        self._form.addRow(label())
        self._form.addRow("&Format", self.kind)
        self._form.addRow("Re&solution", self.dpi)
        self._form.addRow(self.transparent)
        self._form.addRow(self.standalone)
        self._form.setRowVisible(self.unfolding, project.variables.repeats)
        self._form.setRowVisible(self.trails, self._trails is not None)
        self._form.setRowVisible(self.notes, bool(looks.notes))
        self._arrange()

    def _arrange(self) -> None:
        self.preview, self.message, buttons = Preview(), label("", "muted", wrap=True), QDialogButtonBox()
        self.copy = buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.export = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        options = boxed(column(self._form, None))
        options.setMinimumWidth(230)
        foot = row(self.message, buttons, spacing=16)
        foot.setStretch(0, 1)
        self.setLayout(column(row(self.preview, options, spacing=16), foot, margin=16, spacing=12))
        self.export.setDefault(True)
        self.copy.clicked.connect(self._copy)
        buttons.accepted.connect(self._export)
        buttons.rejected.connect(self.reject)

    @property
    def output(self) -> Output:
        ending = self.kind.currentData()
        return Output(
            ending, self.dpi.value(), self.transparent.isChecked() or ending == ".tex", self.standalone.isChecked()
        )

    def _ask(self) -> None:
        document, unfolding, copies = self._document, self.unfolding.currentData(), self.copies.value()
        is_unrolled = unfolding == "unrolled"
        has_same_nodes = is_unrolled == document.is_unrolled and (
            not is_unrolled or copies == document.project.looks.copies
        )
        self._form.setRowVisible(self.copies, is_unrolled)
        self.trails.setEnabled(self._trails is not None and has_same_nodes)
        contents = Contents(
            self.view.currentData(),
            unfolding,
            copies,
            document.selection if self.selected.isChecked() else None,
            self._trails if self.trails.isEnabled() and self.trails.isChecked() else None,
            self.legend.isChecked(),
            self.notes.isChecked(),
            document.focus,
            document.filtered,
        )
        is_known = has_same_nodes and document.is_answered and document.answer.error is None
        beliefs = document.answer.posteriors if is_known else None
        drawn = picture.as_drawn(document, document.proposed, contents)
        self._inquiry.ask(figure_jobs.previewed, *drawn, beliefs, self._workspace.settings.memory)
        self._describe()

    def _receive(self, result: tuple[Drawing, QImage | None] | PGMError) -> None:
        if isinstance(result, PGMError):
            self._say(str(result), "muted" if isinstance(result, Working) else "error")
        if not isinstance(result, Working):
            self.drawing, self._pixels = (None, None) if isinstance(result, PGMError) else result
            self._describe()

    def _describe(self) -> None:
        output, drawing = self.output, self.drawing
        is_tikz, is_ready = output.ending == ".tex", drawing is not None and not self._inquiry.is_pending
        for field, is_shown in (
            (self.dpi, output.ending == ".png"),
            (self.transparent, not is_tikz),
            (self.standalone, is_tikz),
        ):
            self._form.setRowVisible(field, is_shown)
        self.preview.show_drawing(drawing, self._pixels, output.transparent and not is_tikz)
        self.copy.setToolTip("Copy the TikZ code" if is_tikz else "Copy as a picture, in PNG and SVG")
        if drawing is not None and is_ready:
            try:
                losses = losses_of(drawing, output)
                self._say(losses[0] if losses else _size_text(drawing, output), "warning" if losses else "muted")
            except PGMError as error:
                self._say(str(error), "error")
                is_ready = False
        self.copy.setEnabled(is_ready)
        self.export.setEnabled(is_ready)

    def _say(self, text: str, role: str) -> None:
        self.message.setText(text)
        set_role(self.message, role)

    def _copy(self) -> None:
        assert self.drawing is not None
        output = self.output
        if output.ending == ".tex":
            clipboard.put_text(file_contents(self.drawing, output).decode())
            self._workspace.hinted.emit("Copied the figure.")
        else:
            figure_jobs.copy(self._workspace, "Copied the figure.", self.drawing, output.dpi, output.transparent)
        self.accept()

    def _export(self) -> None:
        document, output = self._document, self.output
        name = files.stem(document.path) if document.path else document.name
        path = ask_for_path(
            self, "Export figure", self._workspace.folder(), name, KINDS[output.ending], [output.ending]
        )
        if path is None or self.drawing is None:
            return
        write_in_worker(self._workspace, path, figure_jobs.write, path, self.drawing, output)
        self.accept()

    def _finish(self) -> None:
        self._inquiry.close()
        flags = {key: check.isChecked() for key, check in self._flags.items()}
        for key, value in {"kind": self.kind.currentData(), "dpi": str(self.dpi.value()), **flags}.items():
            self._workspace.settings.set(f"figure/{key}", value)


def _size_text(drawing: Drawing, output: Output) -> str:
    if output.ending == ".tex":
        return "LaTeX will set the labels in your document’s typeface."
    size = " × ".join(f"{side / picture.UNITS_PER_INCH * 2.54:.1f}" for side in size_of(drawing)) + " cm"
    if output.ending != ".png":
        return f"{size}, and sharp at any size"
    pixels = picture.pixel_size(drawing, output.dpi)
    return f"{size}, {pixels.width():,} × {pixels.height():,} pixels"
