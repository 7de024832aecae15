"""A report as a PDF, with vector figures, numbered pages, and a table's headings again on each page."""

from collections.abc import Iterator

from PySide6.QtCore import QBuffer, QMarginsF, Qt
from PySide6.QtGui import QFontMetricsF, QPageLayout, QPageSize, QPainter, QPdfWriter

from pgmstudio.figure.report.blocks import ACCENT, MUTED, Paragraph, Picture, Report, Table
from pgmstudio.gui.picture import UNITS_PER_INCH, ensure_application
from pgmstudio.gui.report_strips import Strip, Type, rule, strips_of, text_strips
from pgmstudio.model.progress import Progress

MARGIN = 60


def _strips(report: Report, width: float, height: float) -> Iterator[Strip]:
    yield from text_strips(report.title, Type(26, is_bold=True), width)
    yield from text_strips(report.subtitle, Type(11, MUTED), width)
    for section in report.sections:
        yield from (Strip(20), *text_strips(section.title, Type(17, is_bold=True), width, True))
        yield Strip(10, lambda painter: rule(painter, 2, width, ACCENT, 1.5), True)
        for at, block in enumerate(section.blocks):
            ahead = (each for each in section.blocks[at + 1 : at + 4] if not isinstance(each, Paragraph))
            leads_in = isinstance(next(ahead, None), Table | Picture)
            yield from strips_of(block, width, height, leads_in)


def paginated(strips: list[Strip], height: float) -> list[list[Strip]]:
    """Strips that belong together go to the next page together, unless they fill most of one."""
    ahead = [strip.height for strip in strips]
    for at in reversed(range(len(strips) - 1)):
        ahead[at] += ahead[at + 1] * strips[at].keeps_next
    pages, used, is_held = [list[Strip]()], 0.0, False
    for strip, together in zip(strips, ahead, strict=True):
        needed = strip.height if is_held else together if together <= 0.9 * height else max(strip.height, height / 6)
        if used + needed > height and pages[-1] and (strip.paint or strip.keeps_next):
            pages.append([strip.header] if strip.header else [])
            used = sum(each.height for each in pages[-1])
        is_held = strip.keeps_next
        if strip.paint is not None or pages[-1]:
            pages[-1].append(strip)
            used += strip.height
    return [page for page in pages if any(strip.paint and strip.height for strip in page)]


def to_pdf(report: Report, paper: str, progress: Progress) -> bytes:
    ensure_application()
    buffer, size = QBuffer(), QPageSize(getattr(QPageSize.PageSizeId, paper))
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, whole = QPdfWriter(buffer), size.sizePixels(UNITS_PER_INCH)
    writer.setPageLayout(QPageLayout(size, QPageLayout.Orientation.Portrait, QMarginsF()))
    writer.setResolution(UNITS_PER_INCH)
    writer.setTitle(report.title)
    writer.setCreator("PGM Studio")
    width, height, small = whole.width() - 2 * MARGIN, whole.height() - 2 * MARGIN - 10, Type(10, MUTED)
    pages = paginated(list(_strips(report, width, height)), height)
    title = QFontMetricsF(small.font).elidedText(
        " ".join(report.title.split()), Qt.TextElideMode.ElideRight, 0.7 * width
    )
    with QPainter(writer) as painter:
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            top = float(MARGIN)
            for strip in page:
                if strip.paint is not None:
                    painter.resetTransform()
                    painter.translate(MARGIN, top)
                    strip.paint(painter)
                top += strip.height
            painter.resetTransform()
            count, foot = f"Page {number} of {len(pages)}", whole.height() - MARGIN + 10
            small.draw(painter, MARGIN, foot, title)
            small.draw(painter, MARGIN + width - small.width(count), foot, count)
            progress(number / len(pages))
    return bytes(buffer.data().data())
