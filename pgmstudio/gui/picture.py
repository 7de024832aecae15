"""A figure as pixels, as a PDF or on paper. Qt only paints the figure's SVG."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import takewhile

from PySide6.QtCore import QBuffer, QByteArray, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageLayout, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from pgmstudio.engine.beliefs import Beliefs
from pgmstudio.figure.drawing import Trails
from pgmstudio.figure.marks import GREY, Dash, Drawing, Style
from pgmstudio.figure.pdf import page_size
from pgmstudio.figure.svg import size_of, to_svg
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.figures import Contents, Output, figure_of
from pgmstudio.gui.theme import LIGHT
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError, TooLarge
from pgmstudio.model.grouping import with_contents

UNITS_PER_INCH = 96
LONGEST_SIDE, MOST_PIXELS = 32_000, 200_000_000
COPIED_DPI = 288
MARKS_AT_ONCE = 30
_DASHES: dict[Qt.PenStyle, Dash] = {Qt.PenStyle.DashLine: "dashed", Qt.PenStyle.DotLine: "dotted"}
_MEANINGS = {
    Tone.OPEN: "open path",
    Tone.BLOCKED: "blocked path",
    Tone.BIASING: "biasing path",
    Tone.EXTRA: "added link",
}


@cache
def ensure_application() -> object:
    """Painting text needs one. On Linux it would look for a display, unless told not to."""
    return QApplication.instance() or QApplication(
        ["pgmstudio", *["-platform", "offscreen"] * (sys.platform == "linux")]
    )


def trails_of(emphasis: Emphasis) -> Trails | None:
    """In the light theme's colours."""
    if not (emphasis.tints or emphasis.tags or emphasis.arrows or emphasis.lines):
        return None

    def style(tone: Tone) -> Style:
        color, meaning = getattr(LIGHT, tone.value[0]).name(), _MEANINGS.get(tone, "pointed out")
        return Style(f"{tone.name.lower()} trail", color, None, 2.4, _DASHES.get(tone.line, ""), meaning=meaning)

    return Trails(
        {name: style(tone) for name, tone in emphasis.tints.items()},
        {name: (text, style(tone)) for name, (text, tone) in emphasis.tags.items()},
        {arrow: style(tone) for arrow, tone in emphasis.arrows.items()},
        [(line.start, line.end, style(line.tone), line.has_head, line.bend) for line in emphasis.lines],
        emphasis.fades_arrows,
    )


def is_about_selection(document: Document, emphasis: Emphasis) -> bool:
    """One node is usually selected to see its table, a plate to move it, and several nodes with a dock's trails to
    ask about them."""
    return (len(document.selection.nodes) > 1 or bool(document.selection.groups)) and trails_of(emphasis) is None


def as_shown(document: Document, emphasis: Emphasis | None = None, is_whole: bool = True) -> Drawing:
    return figure_of(*shown_subject(document, emphasis, is_whole))


def shown_subject(document: Document, emphasis: Emphasis | None, is_whole: bool) -> tuple[Model, Contents, Beliefs]:
    """The arguments of `figure_of` for what the canvas shows."""
    if not document.is_answered and document.model.looks.view == "bars":
        raise PGMError("The bars are still being computed. Try again in a moment.")
    contents = Contents(
        selection=None if is_whole else document.selection,
        trails=trails_of(emphasis or Emphasis()),
        focus=document.focus,
    )
    return *as_drawn(document, document.committed, contents), document.answer.posteriors


def as_drawn(document: Document, model: Model, contents: Contents) -> tuple[Model, Contents]:
    """For a figure of what the canvas shows: a selected group means its members, and a focus its neighbourhood."""
    contents = replace(
        contents, selection=contents.selection and with_contents(document.model.looks, contents.selection)
    )
    if document.lens is None or contents.unfolding not in (None, document.project.looks.unfolding):
        return model, contents
    trails = contents.trails or Trails()
    tags = {name: (f"+{count} more", Style("more", GREY)) for name, count in document.lens.beyond.items()}
    return document.lens.picture, replace(contents, trails=replace(trails, tags={**tags, **trails.tags}))


def renderer_of(drawing: Drawing, transparent: bool = False) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(to_svg(drawing, transparent).encode()))


def pixel_size(drawing: Drawing, dpi: float) -> QSize:
    width, height = (max(1, round(side * dpi / UNITS_PER_INCH)) for side in size_of(drawing))
    limits.require(max(width, height), LONGEST_SIDE, f"At {dpi:g} dpi a side of the picture", "pixels")
    limits.require(width * height, MOST_PIXELS, f"At {dpi:g} dpi the picture", "pixels")
    return QSize(width, height)


def image_of(drawing: Drawing, dpi: float = COPIED_DPI, transparent: bool = False) -> QImage:
    image = QImage(
        pixel_size(drawing, dpi),
        QImage.Format.Format_ARGB32_Premultiplied if transparent else QImage.Format.Format_RGB32,
    )
    if image.isNull():
        raise TooLarge("There is not enough memory for this picture. Choose a lower resolution.")
    image.fill(Qt.GlobalColor.transparent if transparent else Qt.GlobalColor.white)
    _paint(image, drawing, QRectF(image.rect()))
    image.setDotsPerMeterX(round(dpi / 0.0254))  # so that it is pasted at its size on the screen
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def _paint(device: QPaintDevice, drawing: Drawing, area: QRectF, transparent: bool = True) -> None:
    with QPainter(device) as painter:
        renderer_of(drawing, transparent).render(painter, area)


def png_of(drawing: Drawing, output: Output) -> bytes:
    return _as_png(image_of(drawing, output.dpi, output.transparent))


def _as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def pdf_of(drawing: Drawing, transparent: bool = False) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, size = QPdfWriter(buffer), QSizeF(*page_size(drawing))
    page = QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    writer.setPageLayout(QPageLayout(page, QPageLayout.Orientation.Portrait, QMarginsF()))
    writer.setTitle(drawing.title)
    writer.setCreator("PGM Studio")
    _paint(writer, drawing, QRectF(0, 0, writer.width(), writer.height()), transparent)
    return bytes(buffer.data().data())


def print_to(device: QPaintDevice, drawing: Drawing, goes_on: Callable[[int], bool] = lambda _: True) -> None:
    """A few marks at a time. `goes_on` is told how many are done, and may stop it."""
    width, height = size_of(drawing)
    scale = min(1.25 * device.logicalDpiX() / UNITS_PER_INCH, device.width() / width, device.height() / height)
    area = QRectF(0, 0, width * scale, height * scale)
    area.moveCenter(QRectF(0, 0, device.width(), device.height()).center())
    with QPainter(device) as painter:
        for done in takewhile(goes_on, range(0, len(drawing.marks), MARKS_AT_ONCE)):
            renderer_of(drawing._replace(marks=drawing.marks[done : done + MARKS_AT_ONCE]), True).render(painter, area)
