"""Figures painted by a worker, for a file, a preview or the clipboard. Even a small one takes too long otherwise."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QMimeData
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from pgmstudio.figure.marks import Drawing
from pgmstudio.figure.svg import size_of, to_svg
from pgmstudio.formats.disk import write_atomically
from pgmstudio.gui import clipboard, picture
from pgmstudio.gui.figures import Output, figure_of, file_contents
from pgmstudio.gui.workers import Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.gui.writing import report_failure
from pgmstudio.model.errors import PGMError

COPIED_SIDE, COPIED_PIXELS = 16_000, 40_000_000
PREVIEWED_SIDE, SKETCHED_MARKS = 1800, 300
"""A figure with more marks than that is previewed as pixels."""
NOT_READY = "PGM Studio is still drawing the picture. Paste again in a moment."


class _Pixels:
    """Arrives from a worker as a QImage, which is so decoded by the thread that receives it."""

    def __init__(self, png: bytes) -> None:
        self.png = png

    def __reduce__(self) -> tuple[Callable[[bytes], QImage], tuple[bytes]]:
        return _decoded, (self.png,)


def _decoded(png: bytes) -> QImage:
    image = QImage()
    image.loadFromData(png)
    return image


def write(path: Path, drawing: Drawing, output: Output) -> None:
    write_atomically(path, file_contents(drawing, output))


def previewed(*subject: Any) -> tuple[Drawing, object]:
    """From the arguments of `figure_of`: the figure, and a QImage of it if it is too large to paint in the window."""
    drawing = figure_of(*subject)
    if len(drawing.marks) <= SKETCHED_MARKS:
        return drawing, None
    dpi = picture.UNITS_PER_INCH * PREVIEWED_SIDE / max(size_of(drawing))
    return drawing, _Pixels(file_contents(drawing, Output(".png", dpi, transparent=True)))


def copy(
    workspace: Workspace,
    remark: str,
    subject: Drawing | tuple[Any, ...],
    dpi: float = picture.COPIED_DPI,
    transparent: bool = False,
) -> None:
    """A figure, or the arguments of `figure_of`, as pixels and as SVG, for each program to take what it knows."""

    def done(result: tuple[QImage, bytes, bytes] | PGMError) -> None:
        is_wanted = clipboard.text() == NOT_READY  # or something else was copied meanwhile
        if isinstance(result, PGMError):
            report_failure(workspace, result)
            if is_wanted:
                QApplication.clipboard().clear()
        elif is_wanted:
            data, (image, png, svg) = QMimeData(), result
            data.setImageData(image)
            data.setData("image/png", QByteArray(png))
            data.setData("image/svg+xml", QByteArray(svg))
            QApplication.clipboard().setMimeData(data)
            workspace.hinted.emit(remark)

    clipboard.put_text(NOT_READY)
    workspace.analyses.submit(Job("Drawing the picture", _copied, (subject, dpi, transparent), done))


def _copied(subject: Drawing | tuple[Any, ...], dpi: float, transparent: bool) -> tuple[_Pixels, bytes, bytes]:
    """A huge one gets fewer dots to the inch."""
    drawing = subject if isinstance(subject, Drawing) else figure_of(*subject)
    width, height = size_of(drawing)
    finest = picture.UNITS_PER_INCH * min(COPIED_SIDE / max(width, height), (COPIED_PIXELS / width / height) ** 0.5)
    png = file_contents(drawing, Output(".png", min(dpi, finest), transparent))
    return _Pixels(png), png, to_svg(drawing, transparent).encode()
