"""Drawing what is continuous: the density on a card, and the label of a fixed parameter."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from pgmstudio.engine.decisions.advice import format_utility
from pgmstudio.engine.summaries import Summary
from pgmstudio.figure import shapes
from pgmstudio.figure.cards import SHOWN_ELEMENTS, density_axis, density_points, without_noise
from pgmstudio.figure.shapes import Outline
from pgmstudio.gui.canvas.camera import rect
from pgmstudio.gui.canvas.faces import Face
from pgmstudio.gui.canvas.pens import CENTRE, NO_PEN, RIGHT, draw_formula, draw_text, pen
from pgmstudio.gui.theme import Theme
from pgmstudio.model.findings import Measured
from pgmstudio.model.looks import View
from pgmstudio.model.numbers import format_numbers
from pgmstudio.model.variable import Variable


def paint_parameter_label(painter: QPainter, outline: Outline, variable: Variable, view: View, theme: Theme) -> None:
    title, area = shapes.parameter_label(variable, view), QRectF(outline.x - 80, outline.bounds[1] - 20, 160, 20)
    if isinstance(title, str):
        draw_text(painter, area, title, shapes.TITLE_SIZE, theme.text, CENTRE)
    else:
        draw_formula(painter, area, title, theme.text)


def paint_density(painter: QPainter, outline: Outline, face: Face, theme: Theme) -> None:
    plot = rect(shapes.state_bounds(outline, 1, 0))
    plot.setHeight(shapes.COLUMNS_HEIGHT)
    line = QRectF(plot.x(), plot.bottom() + 2, plot.width(), shapes.CARD_ROW - 3)
    summary, finding, about = face.summary, face.finding, "≈ " * face.is_sampled
    painter.fillRect(plot, theme.track)
    if summary is not None and len(summary.mean) > 1:
        for element, (mean, sd) in enumerate(zip(summary.mean[:SHOWN_ELEMENTS], summary.sd, strict=False)):
            words = QRectF(plot.x() + 6, plot.y() + 14 * element, plot.width() - 12, 14)
            draw_text(painter, words, f"[{element}]", 10, theme.muted)
            draw_text(painter, words, f"{about}{mean:.4g}   sd {sd:.3g}", 10, theme.text, RIGHT)
    elif summary is not None:
        _paint_curves(painter, plot, summary, face.prior_summary, theme)
    words = line.adjusted(6, 0, -6, 0)
    if isinstance(finding, Measured):
        painter.setPen(NO_PEN)
        painter.setBrush(theme.forced if finding.is_forced else theme.accent)
        painter.drawRoundedRect(line, 4, 4)
        draw_text(painter, words, f"= {format_numbers(finding.value)}", shapes.STATE_SIZE, theme.on_accent, CENTRE)
    elif summary is None or len(summary.mean) > 1:
        text = "–" if summary is None else f"{len(summary.mean)} elements"
        draw_text(painter, words, text, shapes.STATE_SIZE, theme.muted, CENTRE)
    else:
        taken = draw_text(painter, words, f"sd {summary.sd[0]:.3g}", shapes.STATE_SIZE, theme.muted, RIGHT)
        mean = without_noise(summary.mean[0], summary.sd[0])
        text = (about or "mean ") + (format_utility(mean) if face.variable.role == "utility" else f"{mean:.4g}")
        draw_text(painter, words.adjusted(0, 0, -taken - 4, 0), text, shapes.STATE_SIZE, theme.text)


def _paint_curves(painter: QPainter, plot: QRectF, posterior: Summary, prior: Summary | None, theme: Theme) -> None:
    """The prior is a faint line on the same axes. A certain value is a spike."""
    shaped = [each for each in (prior, posterior) if each is not None and each.edges]
    low, high, (first, last) = density_axis(shaped, posterior.mean[0])
    width, area = high - low, plot.adjusted(3, 4, -3, -12)

    def across(x: float) -> float:
        return area.x() + area.width() * ((x - low) / width if width else 0.5)

    top = max((height for each in shaped for _, height in density_points(each)), default=0) or 1
    for each in shaped:
        points = [
            QPointF(across(x), area.bottom() - area.height() * height / top) for x, height in density_points(each)
        ]
        if each is posterior:
            painter.setPen(NO_PEN)
            painter.setBrush(theme.bar)
            painter.drawPolygon(
                [QPointF(points[0].x(), area.bottom()), *points, QPointF(points[-1].x(), area.bottom())]
            )
        painter.setPen(pen(theme.accent if each is posterior else theme.line, 1))
        painter.drawPolyline(points)
    if not posterior.sd[0]:
        painter.fillRect(QRectF(across(posterior.mean[0]) - 1, area.y(), 2, area.height()), theme.accent)
    if width:
        axis = QRectF(area.x(), area.bottom(), area.width(), 12)
        draw_text(painter, axis, first, 9, theme.muted)
        draw_text(painter, axis, last, 9, theme.muted, RIGHT)
