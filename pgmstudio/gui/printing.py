"""Printing. A worker composes the figure, and paints it if it goes to a file. A printer's options cannot be sent."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from pgmstudio.figure.marks import Drawing
from pgmstudio.figure.svg import size_of
from pgmstudio.formats.disk import write_atomically
from pgmstudio.gui import picture
from pgmstudio.gui.document import Document
from pgmstudio.gui.figures import figure_of
from pgmstudio.gui.workers import Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.gui.writing import report_failure, write_in_worker
from pgmstudio.model.errors import PGMError

if TYPE_CHECKING:
    from PySide6.QtPrintSupport import QPrinter

POINT = QPageLayout.Unit.Point


def ask_and_print(parent: QWidget, workspace: Workspace, document: Document) -> None:
    def done(result: Drawing | PGMError) -> None:
        if isinstance(result, PGMError):
            report_failure(workspace, result)
        elif document in workspace.documents:
            _print(parent, workspace, document.name, result)

    subject = picture.shown_subject(document, workspace.emphasis, True)
    workspace.analyses.submit(Job("Drawing the picture", figure_of, subject, done))


def _print(parent: QWidget, workspace: Workspace, name: str, drawing: Drawing) -> None:
    from PySide6.QtPrintSupport import QPrintDialog, QPrinter

    printer, (width, height) = QPrinter(QPrinter.PrinterMode.HighResolution), size_of(drawing)
    printer.setDocName(name)
    if width > height:
        printer.setPageOrientation(QPageLayout.Orientation.Landscape)
    if not QPrintDialog(printer, parent).exec():
        return
    is_pdf = printer.outputFormat() == QPrinter.OutputFormat.PdfFormat and printer.outputFileName()
    if is_pdf and printer.colorMode() == QPrinter.ColorMode.Color:
        path, layout = Path(printer.outputFileName()), printer.pageLayout()
        page, edge = layout.fullRect(POINT), layout.margins(POINT)
        margins = edge.left(), edge.top(), edge.right(), edge.bottom()
        write_in_worker(workspace, path, _write_page, path, name, drawing, (page.width(), page.height()), margins)
    else:
        _print_in_steps(parent, printer, drawing)


def _print_in_steps(parent: QWidget, printer: "QPrinter", drawing: Drawing) -> None:
    """Neither a worker nor a thread would do: Qt keeps Python's lock while it paints."""
    progress = QProgressDialog("Printing…", "Cancel", 0, len(drawing.marks), parent)

    def goes_on(done: int) -> bool:
        progress.setValue(done)
        QApplication.processEvents()
        if progress.wasCanceled():
            printer.abort()
        return not progress.wasCanceled()

    progress.open()
    try:
        picture.print_to(printer, drawing, goes_on)
    finally:
        progress.hide()
        progress.deleteLater()


def _write_page(path: Path, name: str, drawing: Drawing, size: tuple[float, ...], margins: tuple[float, ...]) -> None:
    picture.ensure_application()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    page = QPageSize(QSizeF(*size), QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    writer.setPageLayout(QPageLayout(page, QPageLayout.Orientation.Portrait, QMarginsF(*margins)))
    writer.setTitle(name)
    picture.print_to(writer, drawing)
    write_atomically(path, bytes(buffer.data().data()))
