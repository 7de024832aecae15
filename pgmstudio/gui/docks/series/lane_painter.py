"""Drawing one lane: stacked probabilities for states, or a mean in a band with the observed values."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from pgmstudio.gui import theme
from pgmstudio.gui.canvas.pens import RIGHT, draw_text, pen, translucent
from pgmstudio.gui.docks.series.lanes import Lane
from pgmstudio.model.arrays import Floats, Indices

TITLE, PATH = 17, 7
HUES = ("#3b82f6", "#f59e0b", "#10b981", "#ec4899", "#8b5cf6", "#14b8a6", "#ef4444", "#84cc16", "#64748b", "#a16207")
"""Neighbours in a stack differ in lightness as well."""


def state_color(position: int, count: int) -> QColor:
    colors = theme.current()
    if count == 2 and position:
        return theme.mix(colors.panel, colors.shade, 0.5)
    return theme.mix(colors.panel, QColor(HUES[position % len(HUES)]), 0.6 if position % 2 else 0.85)


def paint_lane(painter: QPainter, whole: QRect, lane: Lane, edges: Indices, is_ordered: bool) -> None:
    """`edges` has for each pixel across, and one more, the first row that it covers."""
    area, colors = whole.adjusted(0, TITLE, 0, -4), theme.current()
    line = QRectF(whole.x(), whole.y(), whole.width(), TITLE)
    line.setLeft(line.left() + draw_text(painter, line, lane.title, 11, colors.text, bold=True) + 12)
    if not lane.states:
        legend = ["mean ± 2 sd"] * ("band low" in lane.parts) + ["• data"] * ("seen low" in lane.parts)
        draw_text(painter, line, "   ".join(legend), 10, colors.muted)
        _paint_numbers(painter, area, lane, edges, is_ordered)
        return
    for position, state in enumerate(lane.states):
        if line.width() < 40:
            break
        painter.fillRect(QRectF(line.x(), line.center().y() - 4, 8, 8), state_color(position, len(lane.states)))
        line.setLeft(line.left() + 22 + draw_text(painter, line.adjusted(11, 0, 0, 0), state, 10, colors.muted))
    _paint_states(painter, area, lane, edges)


def _paint_states(painter: QPainter, area: QRect, lane: Lane, edges: Indices) -> None:
    """The first state is at the bottom. The most likely sequence is a strip below."""
    palette = np.array([state_color(at, len(lane.states)).rgb() for at in range(len(lane.states))], dtype=np.uint32)
    if "path" in lane.parts:
        area = area.adjusted(0, 0, 0, -PATH - 2)
        path = lane.parts["path"].values
        chosen = path[np.minimum((edges[:-1] + edges[1:]) // 2, len(path) - 1)]
        _paint_pixels(painter, QRect(area.x(), area.bottom() + 3, area.width(), PATH), palette[chosen][None])
    tops = lane.parts["shares"].between(edges).cumsum(axis=1)
    rows = np.rint(tops / tops[:, -1:] * area.height()).astype(np.intp)
    heights = np.diff(rows, axis=1, prepend=0)
    pixels = np.repeat(np.tile(palette, len(rows)), heights.ravel()).reshape(len(rows), area.height())
    _paint_pixels(painter, area, pixels.T[::-1])
    _paint_scale(painter, area, 0, 1)
    painter.setPen(pen(translucent(theme.current().panel, 0.6), 1))
    painter.drawLine(QLineF(area.left(), area.center().y() + 0.5, area.right(), area.center().y() + 0.5))


def _paint_pixels(painter: QPainter, area: QRect, pixels: np.typing.NDArray[np.uint32]) -> None:
    data = np.ascontiguousarray(pixels)
    painter.drawImage(area, QImage(data.data, data.shape[1], data.shape[0], QImage.Format.Format_RGB32))


def _paint_scale(painter: QPainter, area: QRect, low: float, high: float) -> None:
    for value, y in ((high, area.top() - 1), (low, area.bottom() - 11)):
        draw_text(painter, QRectF(0, y, area.left() - 5, 12), f"{value:.3g}", 10, theme.current().muted, RIGHT)


def _paint_numbers(painter: QPainter, area: QRect, lane: Lane, edges: Indices, is_ordered: bool) -> None:
    colors, found = theme.current(), {key: part.between(edges).astype(np.float64) for key, part in lane.parts.items()}
    painter.fillRect(area, theme.mix(colors.panel, colors.track, 0.6))
    finite = np.concatenate([each[np.isfinite(each)] for each in found.values()])
    if not len(finite):
        return
    low, high = float(finite.min()), float(finite.max())
    low, high = (low, high) if high > low else (low - 1, high + 1)
    _paint_scale(painter, area, low, high)
    down = {key: area.bottom() - 2 - (each - low) / (high - low) * (area.height() - 4) for key, each in found.items()}
    across: Floats = np.arange(area.left() + 0.5, area.left() + len(edges) - 1, dtype=np.float64)
    starts = np.flatnonzero(np.diff(edges[:-1], prepend=-1))
    middles = (across[starts] + across[np.r_[starts[1:], len(across)] - 1]) / 2
    is_sparse = 2 * len(starts) <= len(across)
    if "band low" in down:
        _paint_spans(painter, across, down["band low"], down["band high"], theme.mix(colors.panel, colors.accent, 0.25))
        if is_sparse and is_ordered:
            _paint_curve(painter, middles, down["mean low"][starts], colors.accent)
        else:
            _paint_spans(painter, across, down["mean low"] + 0.7, down["mean high"] - 0.7, colors.accent)
    if "seen low" in down and is_sparse:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        dot = pen(colors.text, 3.8)
        dot.setCapStyle(Qt.PenCapStyle.RoundCap)
        painter.setPen(dot)
        painter.drawPoints(
            [QPointF(*at) for at in zip(middles, down["seen low"][starts], strict=True) if np.isfinite(at[1])]
        )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    elif "seen low" in down:
        _paint_spans(painter, across, down["seen low"] + 0.7, down["seen high"] - 0.7, translucent(colors.text, 0.7))


def _paint_spans(painter: QPainter, across: Floats, starts: Floats, ends: Floats, color: QColor) -> None:
    there = np.isfinite(starts) & np.isfinite(ends)
    painter.setPen(pen(color, 1))
    painter.drawLines([QLineF(x, a, x, b) for x, a, b in np.c_[across, starts, ends][there].tolist()])


def _paint_curve(painter: QPainter, across: Floats, down: Floats, color: QColor) -> None:
    points = np.c_[across[:-1], down[:-1], across[1:], down[1:]]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(pen(color, 1.5))
    painter.drawLines([QLineF(*line) for line in points[np.isfinite(points).all(axis=1)].tolist()])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(pen(color, 2.5))
    painter.drawPoints([QPointF(x, y) for x, y in np.c_[across, down][np.isfinite(down)].tolist() if len(down) < 80])
