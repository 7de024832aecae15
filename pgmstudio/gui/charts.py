"""Small plots in the window's colours: bars, lines, bands and dots on one pair of axes."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from pgmstudio.gui import theme
from pgmstudio.gui.canvas.pens import CENTRE, NO_PEN, RIGHT, draw_text, pen, translucent
from pgmstudio.model.arrays import Floats

Ticks = Sequence[tuple[float, str]]


class Series(NamedTuple):
    """For bars, `x` has the edges. For an area, the points go round it."""

    style: Literal["bars", "line", "faint", "dashes", "area", "dots", "marks"]
    x: Floats
    y: Floats
    color: str = "accent"


class Plot(NamedTuple):
    title: str
    series: Sequence[Series]
    x_ticks: Ticks = ()
    y_ticks: Ticks = ()
    y_range: tuple[float, float] | None = None
    """Left out, it holds everything."""


def round_ticks(low: float, high: float, most: float) -> Ticks:
    rough = (high - low) / max(2, most)
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return [(n * step, f"{n * step:.6g}") for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _range(parts: list[Floats]) -> tuple[float, float]:
    values = np.concatenate(parts)
    low, high = float(values.min()), float(values.max())
    margin = 0.03 * (high - low) if high - low > 1e-12 * abs(high) else 0.5 * abs(high) or 0.5
    return low - margin * (low != 0 or high == 0), high + margin


def _paint_plot(painter: QPainter, whole: QRectF, plot: Plot) -> None:
    colors, area = theme.current(), whole.adjusted(46, 22, -10, -20)
    draw_text(painter, QRectF(whole.x() + 10, whole.y() + 2, whole.width() - 20, 18), plot.title, 12, colors.text)
    series = [each for each in plot.series if len(each.x) and np.isfinite(each.x).all() and np.isfinite(each.y).all()]
    if not series or area.isEmpty():
        return
    left, right = _range([each.x for each in series])
    bottom, top = plot.y_range or _range([np.append(each.y, 0) if each.style == "bars" else each.y for each in series])

    def at(x: float, y: float) -> QPointF:
        return QPointF(
            area.x() + (x - left) / (right - left) * area.width(),
            area.bottom() - (y - bottom) / (top - bottom) * area.height(),
        )

    for value, text in plot.y_ticks or round_ticks(bottom, top, area.height() / 24):
        y = at(left, value).y()
        painter.setPen(pen(theme.mix(colors.panel, colors.border, 0.5)))
        painter.drawLine(QLineF(area.left(), y, area.right(), y))
        draw_text(painter, QRectF(whole.x(), y - 8, 42, 16), text, 10, colors.muted, RIGHT)
    ticks = plot.x_ticks or round_ticks(left, right, area.width() / 50)
    for value, text in ticks:
        room = area.width() / len(ticks)
        draw_text(
            painter, QRectF(at(value, 0).x() - room / 2, area.bottom() + 2, room, 16), text, 10, colors.muted, CENTRE
        )
    painter.setClipRect(area.adjusted(-3, -3, 3, 3))
    for each in series:
        color, xs, ys = getattr(colors, each.color), each.x.tolist(), each.y.tolist()
        points = [at(x, y) for x, y in zip(xs, ys, strict=False)]
        if each.style == "bars":
            gap = -1 if area.width() > 5 * len(points) else 0.7
            for corner, end in zip(points, xs[1:], strict=True):
                painter.fillRect(
                    QRectF(corner, at(end, 0)).adjusted(0, 0, gap, 0), theme.mix(colors.panel, color, 0.45)
                )
        elif each.style == "area":
            painter.setPen(NO_PEN)
            painter.setBrush(translucent(color, 0.18))
            painter.drawPolygon(points)
        elif each.style == "dots":
            painter.setPen(pen(translucent(color, 0.35), 2.5))
            painter.drawPoints(points)
        elif each.style == "marks":
            painter.setPen(NO_PEN)
            painter.setBrush(translucent(color, 0.8))
            for point in points:
                painter.drawEllipse(point, *[2.6 if len(points) < 200 else 1.3] * 2)
        elif each.style == "faint":
            painter.setPen(pen(translucent(color, 0.45), 1))
            painter.drawPolyline(points)
        else:
            painter.setPen(pen(color, 1.5, Qt.PenStyle.DashLine if each.style == "dashes" else Qt.PenStyle.SolidLine))
            painter.drawPolyline(points)
    painter.setClipping(False)


class Charts(QWidget):
    """Plots in rows of `across`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.plots: Sequence[Plot] = ()
        self._across = 1
        self.setAccessibleName(name)
        self.setMinimumSize(160, 90)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_plots(self, plots: Sequence[Plot], across: int = 0) -> None:
        self.plots, self._across = plots, across or len(plots) or 1
        self.setAccessibleDescription("; ".join(plot.title for plot in plots))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = self.width() / self._across, self.height() / max(1, math.ceil(len(self.plots) / self._across))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for position, plot in enumerate(self.plots):
                down, across = divmod(position, self._across)
                _paint_plot(painter, QRectF(across * width, down * height, width, height), plot)
