"""Fonts, pens and text drawing that the painters share."""

from functools import lru_cache

from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen
from PySide6.QtSvg import QSvgRenderer

from pgmstudio.figure.typeset import Formula

NO_PEN = Qt.PenStyle.NoPen
NO_BRUSH = Qt.BrushStyle.NoBrush
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


@lru_cache(maxsize=64)
def font(size: int, bold: bool = False, italic: bool = False) -> tuple[QFont, QFontMetricsF]:
    made = QFont()
    made.setPixelSize(size)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setItalic(italic)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that text scales with the diagram
    return made, QFontMetricsF(made)


def pen(color: QColor, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(color, width, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)


def translucent(color: QColor, alpha: float) -> QColor:
    faint = QColor(color)
    faint.setAlphaF(alpha)
    return faint


@lru_cache(maxsize=16384)
def _fitted(text: str, size: int, bold: bool, width: float) -> tuple[str, float]:
    metrics = font(size, bold)[1]
    text = metrics.elidedText(" ".join(text[:300].splitlines()), Qt.TextElideMode.ElideRight, width)
    return text, metrics.horizontalAdvance(text)


def draw_text(
    painter: QPainter, area: QRectF, text: str, size: int, color: QColor, align: float = LEFT, bold: bool = False
) -> float:
    """One line, elided to fit. Returns its width."""
    text, width = _fitted(text, size, bold, area.width())
    painter.setFont(font(size, bold)[0])
    painter.setPen(color)
    painter.drawText(QPointF(area.x() + align * (area.width() - width), area.center().y() + 0.36 * size), text)
    return width


@lru_cache(maxsize=512)
def _renderer(svg: str, color: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(svg.replace('"black"', f'"{color}"').encode()))


def draw_formula(painter: QPainter, area: QRectF, formula: Formula, color: QColor, align: float = CENTRE) -> None:
    """Shrunk to fit if need be."""
    scale = min(1, area.width() / formula.width, area.height() / formula.height)
    width, height = formula.width * scale, formula.height * scale
    target = QRectF(area.x() + align * (area.width() - width), area.center().y() - height / 2, width, height)
    _renderer(formula.svg, color.name()).render(painter, target)
