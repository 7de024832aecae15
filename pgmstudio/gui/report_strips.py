"""A report's blocks cut into strips, between which a page may end. Lengths are in pixels of 1/96 inch."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QTextLayout, QTextOption
from PySide6.QtSvg import QSvgRenderer

from pgmstudio.figure.report import blocks
from pgmstudio.figure.report.blocks import Bar, Block, Cell, Heading, Number, Paragraph, Picture, Repeat, Table

PADDING, BAR_WIDTH, LEADING = 7, 110, 1.45
_LINES_TOGETHER, _HEADING_LINES, _SMALLEST = 12, 5, 7


class Strip(NamedTuple):
    height: float
    paint: Callable[[QPainter], None] | None = None
    """With the strip's top left corner at the origin. A gap has none, and is dropped at the top of a page."""
    keeps_next: bool = False
    header: "Strip | None" = None
    """What goes above it if it starts a page."""


class Type(NamedTuple):
    size: int
    color: str = blocks.INK
    is_bold: bool = False
    is_italic: bool = False

    @property
    def font(self) -> QFont:
        return _font(self.size, self.is_bold, self.is_italic)

    @property
    def leading(self) -> float:
        return LEADING * self.size

    def width(self, text: str) -> float:
        metrics = QFontMetricsF(self.font)
        return max((metrics.horizontalAdvance(line[:300]) for line in text.splitlines()), default=0)

    def lines(self, text: str, width: float) -> list[str]:
        found = []
        for paragraph in text.expandtabs(4).splitlines() or [""]:
            if len(paragraph) < 300 and self.width(paragraph) <= width:
                found.append(paragraph)
                continue
            layout, option, units = (
                QTextLayout(paragraph, self.font),
                QTextOption(),
                paragraph.encode("utf-16-le", "replace"),
            )
            option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
            layout.setTextOption(option)
            layout.beginLayout()
            while (line := layout.createLine()).isValid():
                line.setLineWidth(width)
                start = 2 * line.textStart()  # Qt counts in UTF-16
                found.append(units[start : start + 2 * line.textLength()].decode("utf-16-le", "replace").rstrip())
            layout.endLayout()
        return found

    def draw(self, painter: QPainter, x: float, top: float, text: str) -> None:
        painter.setFont(self.font)
        painter.setPen(QColor(self.color))
        painter.drawText(QPointF(x, top + 1.08 * self.size), text)


@cache
def _font(size: int, is_bold: bool, is_italic: bool) -> QFont:
    font = QFont()
    font.setPixelSize(size)
    font.setBold(is_bold)
    font.setItalic(is_italic)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that paper is measured like the screen
    return font


def rule(painter: QPainter, y: float, width: float, color: str = blocks.RULE, thickness: float = 0.7) -> None:
    painter.setPen(QPen(QColor(color), thickness))
    painter.drawLine(QLineF(0, y, width, y))


def text_strips(text: str, kind: Type, width: float, keeps_next: bool = False) -> Iterator[Strip]:
    """Neither the first line nor the last stands alone."""
    lines = kind.lines(text, width)
    for at, line in enumerate(lines):
        keeps = keeps_next or (at in (0, len(lines) - 2) and at < len(lines) - 1)
        yield Strip(kind.leading, partial(kind.draw, x=0, top=0, text=line), keeps)


def strips_of(block: Block, width: float, height: float, leads_in: bool) -> Iterator[Strip]:
    """A paragraph that `leads_in` stays with what follows it."""
    match block:
        case Heading(text):
            yield from (Strip(10, None, True), *text_strips(text, Type(14, is_bold=True), width, True))
        case Paragraph(text, tone):
            kinds = {
                "plain": Type(12),
                "muted": Type(11, blocks.MUTED),
                "warning": Type(12, blocks.WARNING, False, True),
            }
            lines = list(text_strips(text, kinds[tone], width))
            yield from (*lines[:-1], lines[-1]._replace(keeps_next=leads_in), Strip(5, None, leads_in))
        case Picture():
            scale = min(1, width / block.width, 0.78 * height / block.height)
            area = QRectF((width - scale * block.width) / 2, 4, scale * block.width, scale * block.height)
            svg = QByteArray(block.svg.encode(errors="replace"))
            yield Strip(area.height() + 14, lambda painter: QSvgRenderer(svg).render(painter, area))
        case Table():
            for part in block.split(blocks.COLUMNS_ACROSS):
                yield from (Strip(3, None, True), *_table(part, width), Strip(10))


def _widths(table: Table, kinds: list[type], room: float) -> tuple[int, list[float]]:
    """The largest type in which no number is broken. Columns of text give way, the widest first."""
    for size in range(11, _SMALLEST - 1, -1):
        wanted, least = [], []
        for at, (heading, kind) in enumerate(zip(table.headings, kinds, strict=True)):
            cells = {blocks.text_of(row[at]) for row in table.rows}
            body = BAR_WIDTH if kind is Bar else max(map(Type(size).width, cells), default=0)
            wanted.append(max(body, Type(size, is_bold=True).width(heading)) + 2 * PADDING + 2)
            least.append(
                min(wanted[-1], max(6 * size, min(body / 3, 0.45 * room) if kind is str else body) + 2 * PADDING + 2)
            )
        if sum(least) <= room:
            break
    for cap in range(math.ceil(room), 0, -4):
        widths = [max(low, min(high, cap)) for low, high in zip(least, wanted, strict=True)]
        if sum(widths) <= room:
            return size, widths
    return size, [each * room / sum(least) for each in least]


def _table(table: Table, room: float) -> Iterator[Strip]:
    kinds = table.kinds
    size, widths = _widths(table, kinds, room)

    def row_strips(cells: Sequence[Cell], kind: Type, fill: str, most: int) -> Iterator[Strip]:
        """A row that is too tall for one strip goes on in the next."""
        texts = [
            kind.lines(blocks.text_of(cell), width - 2 * PADDING) for cell, width in zip(cells, widths, strict=True)
        ]
        count = max(map(len, texts))
        for start in range(0, count, most):
            above, below = 3 * (start == 0), 3 * (start + most >= count)
            height = min(most, count - start) * kind.leading + above + below

            def paint(painter: QPainter, start: int = start, height: float = height, above: int = above) -> None:
                if fill:
                    painter.fillRect(QRectF(0, 0, sum(widths), height), QColor(fill))
                if above and not isinstance(cells[0], Repeat):
                    rule(painter, 0, sum(widths))
                left = 0.0
                for cell, lines, width, column in zip(cells, texts, widths, kinds, strict=True):
                    if isinstance(cell, Bar) and above:
                        _bar(
                            painter, cell, QRectF(left + PADDING, above + 0.3 * size, width - 2 * PADDING, 0.85 * size)
                        )
                    for at, line in enumerate(lines[start : start + most]):
                        x = left + (width - PADDING - kind.width(line) if column is Number else PADDING)
                        kind.draw(painter, x, above + at * kind.leading, line)
                    left += width

            yield Strip(height, paint)

    titles = list(row_strips(table.headings, Type(size, is_bold=True), blocks.TRACK, _HEADING_LINES))
    yield from (each._replace(keeps_next=True) for each in titles)
    for at, cells in enumerate(table.rows):
        is_marked, rest = at in table.marked, table.rows[at + 1 : at + 2]
        keeps = bool(rest) and (len(table.rows) < 9 or at in (0, len(table.rows) - 2) or isinstance(rest[0][0], Repeat))
        for strip in row_strips(cells, Type(size, is_italic=is_marked), blocks.MARKED * is_marked, _LINES_TOGETHER):
            yield strip._replace(keeps_next=keeps, header=titles[0])
    yield Strip(0, lambda painter: rule(painter, 0, sum(widths)))


def _bar(painter: QPainter, bar: Bar, area: QRectF) -> None:
    painter.fillRect(area, QColor(blocks.TRACK))
    painter.fillRect(QRectF(area.x(), area.y(), bar.length * area.width(), area.height()), QColor(blocks.ACCENT))
    if bar.tick is not None:
        x = area.x() + bar.tick * area.width()
        painter.fillRect(QRectF(x - 0.75, area.y() - 2, 1.5, area.height() + 4), QColor(blocks.INK))
