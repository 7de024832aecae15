"""The diagram as a picture or on paper: cropped, and dark on white whatever the theme."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPageLayout, QPaintDevice, QPainter
from PySide6.QtWidgets import QWidget

from pgmstudio.figure.diagram import Diagram
from pgmstudio.gui.canvas.camera import Camera, rect
from pgmstudio.gui.canvas.diagram_painter import paint_diagram
from pgmstudio.gui.canvas.faces import Face, answered_face
from pgmstudio.gui.document import Document
from pgmstudio.gui.theme import LIGHT
from pgmstudio.model.errors import PGMError

MARGIN = 12
LONGEST_SIDE, MOST_PIXELS = 16_000, 40_000_000


def _contents(document: Document) -> tuple[Diagram, Callable[[str], Face]]:
    if not document.is_answered and document.model.looks.view == "bars":
        raise PGMError("The bars are still being computed. Try again in a moment.")
    return Diagram(document.model), partial(answered_face, document)


def _paint(device: QPaintDevice, size: QSize, diagram: Diagram, face: Callable[[str], Face], scale: float) -> None:
    with QPainter(device) as painter:
        camera = Camera.fitting(diagram.bounds() or (0, 0, 1, 1), size, min(MARGIN * scale, size.height() / 4), scale)
        painter.setTransform(camera.transform)
        paint_diagram(painter, diagram, face, LIGHT)


def image_of(document: Document, scale: float = 2) -> QImage:
    diagram, face = _contents(document)
    area = rect(diagram.bounds() or (0, 0, 1, 1)).adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN).size()
    scale = min(
        scale, LONGEST_SIDE / max(area.width(), area.height()), (MOST_PIXELS / area.width() / area.height()) ** 0.5
    )
    image = QImage((area * scale).toSize().expandedTo(QSize(8, 8)), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    _paint(image, image.size(), diagram, face, scale)
    image.setDotsPerMeterX(round(96 / 0.0254 * scale))  # so that it is pasted at its size on the screen
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def print_to(device: QPaintDevice, document: Document) -> None:
    _paint(device, QSize(device.width(), device.height()), *_contents(document), 1.25 * device.logicalDpiX() / 96)


def ask_and_print(parent: QWidget, document: Document) -> None:
    from PySide6.QtPrintSupport import QPrintDialog, QPrinter

    printer, area = (
        QPrinter(QPrinter.PrinterMode.HighResolution),
        rect(Diagram(document.model).bounds() or (0, 0, 1, 1)),
    )
    printer.setDocName(document.name)
    if area.width() > area.height():
        printer.setPageOrientation(QPageLayout.Orientation.Landscape)
    if QPrintDialog(printer, parent).exec():
        print_to(printer, document)
