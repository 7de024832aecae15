"""Drawing one node in full: a card with bars, or a textbook circle."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from pgmstudio.figure import shapes
from pgmstudio.figure.shapes import Outline
from pgmstudio.gui.canvas.camera import rect
from pgmstudio.gui.canvas.faces import Face
from pgmstudio.gui.canvas.number_painter import paint_density
from pgmstudio.gui.canvas.pens import CENTRE, LEFT, NO_BRUSH, NO_PEN, RIGHT, draw_formula, draw_text, pen
from pgmstudio.gui.theme import Theme, mix
from pgmstudio.model.findings import (
    Excluded,
    FixedProbability,
    Intervention,
    Likelihood,
    Measured,
    Observed,
    Shaded,
    is_forced,
)
from pgmstudio.model.numbers import format_percent
from pgmstudio.model.series import Series
from pgmstudio.model.variable import Role

RADIUS = 8
_SIGNS = {Excluded: "≠", Likelihood: "λ", FixedProbability: "="}


def fill_color(face: Face, theme: Theme) -> QColor:
    """Of a circle, or of a card's header."""
    base = theme.card
    if shapes.is_shaded(face.finding):
        base = theme.shade if face.view == "notation" else theme.tint
    return mix(base, QColor(face.color), 0.3) if face.color else base


def paint_node(painter: QPainter, outline: Outline, face: Face, theme: Theme) -> None:
    area, line = rect(outline.bounds), Qt.PenStyle.DashLine if face.is_unmeasured else Qt.PenStyle.SolidLine
    if face.variable.is_parameter:
        painter.setPen(NO_PEN)
        painter.setBrush(QColor(face.color) if face.color else theme.text)
        painter.drawEllipse(area.adjusted(4, 4, -4, -4))
        return
    if outline.is_round:
        painter.setPen(pen(theme.danger, 2.5) if face.in_conflict else pen(theme.text, 1.4, line))
        painter.setBrush(fill_color(face, theme))
        if outline.role == "random":
            painter.drawEllipse(area)
        else:
            painter.drawPolygon([QPointF(*corner) for corner in outline.corners])
        _paint_title(painter, area.adjusted(3, 6, -3, -6), face, theme)
        if not _is_plainly_seen(face) or face.in_conflict or face.variable.is_draft:
            corner = QPointF(outline.x + 0.355 * outline.width, outline.y - 0.355 * outline.height)
            _paint_badge(painter, corner, face, theme)
        return
    header = QRectF(area.x(), area.y(), area.width(), shapes.CARD_HEADER)
    painter.setPen(NO_PEN)
    painter.setBrush(QColor(0, 0, 0, 14))
    painter.drawRoundedRect(area.adjusted(-0.5, 1, 0.5, 2.5), RADIUS + 1, RADIUS + 1)
    painter.setBrush(theme.card)
    painter.drawRoundedRect(area, RADIUS, RADIUS)
    if (fill := fill_color(face, theme)) is not theme.card:
        painter.setBrush(fill)
        painter.drawRoundedRect(header, RADIUS, RADIUS)
        painter.fillRect(header.adjusted(0, RADIUS + 2, 0, 0), fill)
    border = theme.danger if face.in_conflict else _finding_color(face, theme) if face.finding else theme.shade
    pixel = 1 / painter.transform().m11()
    painter.setPen(pen(border, max(1, pixel) * (2 if face.in_conflict else 1), line))
    painter.setBrush(NO_BRUSH)
    painter.drawRoundedRect(area, RADIUS, RADIUS)
    if outline.role != "random":
        _paint_role(painter, QPointF(area.x() + 17, header.center().y() + 1), outline.role, theme)
    _paint_title(painter, header.adjusted(11 if outline.role == "random" else 29, 2, -26, 0), face, theme)
    _paint_badge(painter, QPointF(area.right() - 15, header.center().y() + 1), face, theme)
    opacity = painter.opacity()
    painter.setOpacity(opacity * (0.4 if face.dimmed else 1))
    count = len(face.variable.states)
    (paint_density if not count else _paint_rows if count <= shapes.MOST_ROWS else _paint_columns)(
        painter, outline, face, theme
    )
    painter.setOpacity(opacity)


def _paint_role(painter: QPainter, centre: QPointF, role: Role, theme: Theme) -> None:
    """Its textbook symbol, small."""
    width = 34 if role == "decision" else 46
    painter.setPen(NO_PEN)
    painter.setBrush(theme.forced if role == "decision" else theme.good)
    painter.drawPolygon([centre + QPointF(*corner) / 3 for corner in Outline(0, 0, width, 34, True, role).corners])


def _is_plainly_seen(face: Face) -> bool:
    return isinstance(face.finding, Observed | Measured | Shaded | Series) and not is_forced(face.finding)


def _finding_color(face: Face, theme: Theme) -> QColor:
    return theme.forced if is_forced(face.finding) else theme.accent


def _paint_title(painter: QPainter, area: QRectF, face: Face, theme: Theme) -> None:
    title, on_card = shapes.caption(face.variable, face.view), face.view == "bars"
    if not isinstance(title, str):
        draw_formula(painter, area, title, theme.text, LEFT if on_card else CENTRE)
    elif on_card:
        draw_text(painter, area, title, shapes.TITLE_SIZE, theme.text, bold=True)
    else:
        draw_text(painter, area, title, shapes.CIRCLE_TEXT_SIZE, theme.text, CENTRE)


def _paint_badge(painter: QPainter, centre: QPointF, face: Face, theme: Theme) -> None:
    """The one thing most worth knowing, by shape as well as by colour. A sketch's circles stay bare."""
    area = QRectF(centre.x() - 8, centre.y() - 8, 16, 16)
    painter.setPen(NO_PEN)
    if face.in_conflict or face.variable.is_draft:
        painter.setBrush(theme.danger)
        painter.drawPolygon(QPolygonF([centre + QPointF(*corner) for corner in ((0, -8), (8.5, 7), (-8.5, 7))]))
        draw_text(painter, area.translated(0, 1.5), "!", 10, theme.on_accent, CENTRE, bold=True)
    elif face.finding is not None and (face.view == "bars" or not _is_plainly_seen(face)):
        painter.setBrush(_finding_color(face, theme))
        painter.drawEllipse(area)
        if sign := "do" if is_forced(face.finding) else _SIGNS.get(type(face.finding)):
            draw_text(painter, area, sign, 12 if len(sign) == 1 else 9, theme.on_accent, CENTRE, bold=True)
        else:
            tick = QPainterPath(centre + QPointF(-3.8, 0.2))
            tick.lineTo(centre + QPointF(-1.2, 2.9))
            tick.lineTo(centre + QPointF(3.9, -2.9))
            painter.strokePath(tick, pen(theme.on_accent, 1.8))
    elif face.view == "bars" and not face.is_ghost and face.variable.invented_count:
        painter.setPen(pen(theme.warning, 1.1))
        painter.setBrush(NO_BRUSH)
        painter.drawEllipse(area.adjusted(1, 1, -1, -1))
        draw_text(painter, area, "?", 10, theme.warning, CENTRE, bold=True)


def _chosen_state(face: Face) -> str | None:
    return face.finding.state if isinstance(face.finding, Observed | Intervention) else None


def _paint_rows(painter: QPainter, outline: Outline, face: Face, theme: Theme) -> None:
    states, chosen = face.variable.states, _chosen_state(face)
    excluded = face.finding.states if isinstance(face.finding, Excluded) else ()
    for position, state in enumerate(states):
        area = rect(shapes.state_bounds(outline, len(states), position))
        probability = None if face.posterior is None else face.posterior[position]
        painter.setPen(NO_PEN)
        painter.setBrush(_finding_color(face, theme) if state == chosen else theme.track)
        painter.drawRoundedRect(area, 4, 4)
        if probability and state != chosen:
            painter.setBrush(theme.bar)
            painter.drawRoundedRect(
                QRectF(area.x(), area.y(), max(1.5, probability * area.width()), area.height()), 4, 4
            )
        ink = theme.on_accent if state == chosen else theme.muted if probability == 0 else theme.text
        for belief, edge, way, color in (
            (face.prior, area.bottom(), -4, theme.muted),
            (face.seen, area.top(), 4, theme.forced),
        ):
            if belief is not None:
                x = area.x() + 2 + belief[position] * (area.width() - 4)
                painter.setBrush(theme.on_accent if state == chosen else color)
                painter.drawPolygon([QPointF(x, edge + way), QPointF(x + 3, edge), QPointF(x - 3, edge)])
        if face.pinned is not None:
            x = area.x() + face.pinned[position] * (area.width() - 2)
            painter.fillRect(QRectF(x, area.y() - 1, 2, area.height() + 2), theme.warning)
        words = area.adjusted(6, 0, -6, 0)
        value = "–" if probability is None else "≈" * face.is_sampled + format_percent(probability)
        option = face.options[position] if face.options else None
        is_best = bool(option and option.mark)
        taken = draw_text(painter, words, option.text if option else value, shapes.STATE_SIZE, ink, RIGHT, bold=is_best)
        width = draw_text(
            painter,
            words.adjusted(0, 0, -round(taken) - 4, 0),
            face.variable.discrete.titles[position],
            shapes.STATE_SIZE,
            ink,
        )
        if state in excluded:
            painter.drawLine(QLineF(words.x() - 1, area.center().y() + 1, words.x() + width + 1, area.center().y() + 1))


def _paint_columns(painter: QPainter, outline: Outline, face: Face, theme: Theme) -> None:
    """Many states: a column each, and the most probable one named below."""
    states = face.variable.states
    whole = rect(shapes.state_bounds(outline, 1, 0))
    whole.setHeight(shapes.COLUMNS_HEIGHT)
    painter.fillRect(whole, theme.track)
    words = QRectF(whole.x() + 6, whole.bottom() + 1, whole.width() - 12, shapes.CARD_ROW)
    if face.posterior is None:
        draw_text(painter, words, f"{len(states)} states", shapes.STATE_SIZE, theme.muted)
        return
    top, step = max(face.posterior), whole.width() / len(states)
    tallest = max(face.posterior + (face.prior or []) + (face.pinned or [])) / (whole.height() - 3)
    color = _finding_color(face, theme) if _chosen_state(face) else mix(theme.bar, theme.accent, 0.35)
    for position, probability in enumerate(face.posterior):
        x, width = whole.x() + position * step, max(step - 1, 0.75 * step)
        if probability:
            height = max(1, probability / tallest)
            painter.fillRect(QRectF(x, whole.bottom() - height, width, height), color)
        for belief, ink, thickness in ((face.prior, theme.muted, 1), (face.pinned, theme.warning, 2)):
            if belief is not None:
                painter.fillRect(QRectF(x, whole.bottom() - belief[position] / tallest - 1, width, thickness), ink)
    name, value = states[face.posterior.index(top)], "≈" * face.is_sampled + format_percent(top)
    name, value = next(((each.name, each.text) for each in face.options or () if each.mark), (name, value))
    taken = draw_text(painter, words, value, shapes.STATE_SIZE, theme.text, RIGHT)
    draw_text(painter, words.adjusted(0, 0, -round(taken) - 4, 0), name, shapes.STATE_SIZE, theme.text)
