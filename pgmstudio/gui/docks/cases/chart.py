"""One measure under each case, as bars from zero, with a line at the pinned case."""

import math

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from pgmstudio.engine.case_comparison import CaseComparison
from pgmstudio.formats.case_results import measure_title
from pgmstudio.gui import theme
from pgmstudio.gui.canvas.pens import CENTRE, RIGHT, draw_text, pen
from pgmstudio.gui.charts import round_ticks
from pgmstudio.model.numbers import format_number, format_percent

_TOP, _BOTTOM, _TALLEST, _LOWEST, _VALUE_WIDTH = 28, 20, 30, 16, 58


class CaseChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.values = "", dict[str, float]()
        self._errors, self._texts = dict[str, float](), dict[str, str]()
        self._is_probability, self._pinned, self._current = True, "", ""
        self.setAccessibleName("Chart of the cases")
        self.setMinimumSize(200, 90)

    def show_measure(self, comparison: CaseComparison | None, at: int | None, current: str = "") -> None:
        """`at` is a position among the measures, or None for the expected utility."""
        self.title, self.values, self._errors, self._texts, self._current = "", {}, {}, {}, current
        if comparison is not None:
            measure = None if at is None else comparison.measures[at]
            self.title = "Expected utility" if measure is None else measure_title(measure)
            self._is_probability, self._pinned = bool(measure and measure.is_probability), comparison.reference
            spelt = format_percent if self._is_probability else lambda value: format_number(value, 4)
            for name, outcome in comparison.cases.items():
                value = outcome.expected_utility if at is None else float(outcome.values[at])
                self.values[name] = value = math.nan if value is None else value
                self._errors[name] = math.nan if at is None else float(outcome.errors[at])
                if math.isfinite(value):
                    self._texts[name] = "≈ " * (at is not None and not outcome.is_exact[at]) + spelt(value)
        self.setAccessibleDescription(self.title)
        self.update()

    def _in_view(self) -> list[str]:
        """As many as fit, the current one among them."""
        names, room = list(self.values), max(1, (self.height() - _TOP - _BOTTOM) // _LOWEST)
        start = names.index(self._current) // room * room if self._current in self.values else 0
        return names[max(0, min(start, len(names) - room)) :][:room]

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.values:
            return
        colors, names = theme.current(), self._in_view()
        known = [value for value in self.values.values() if math.isfinite(value)]
        low, high = min([0, *known]), max([0, *known])
        high = 1 if low == high or (self._is_probability and high > 0.2) else high
        left = min(0.3 * self.width(), max(map(self.fontMetrics().horizontalAdvance, names)) + 8) + 14
        step = min(_TALLEST, (self.height() - _TOP - _BOTTOM) / len(names))
        area = QRectF(left, _TOP, self.width() - left - _VALUE_WIDTH - 8, step * len(names))

        def x(value: float) -> float:
            return area.x() + min(1, max(0, (value - low) / (high - low))) * area.width()

        with QPainter(self) as painter:
            part = f" ({len(names)} of {len(self.values):,})" * (len(names) < len(self.values))
            draw_text(painter, QRectF(10, 4, self.width() - 20, 20), self.title + part, 12, colors.text)
            for value, text in round_ticks(low, high, area.width() / 56):
                painter.setPen(pen(colors.border if value == 0 else colors.track))
                painter.drawLine(QLineF(x(value), area.top(), x(value), area.bottom()))
                draw_text(painter, QRectF(x(value) - 28, area.bottom() + 1, 56, 16), text, 10, colors.muted, CENTRE)
            for position, name in enumerate(names):
                top, value, error = area.top() + position * step, self.values[name], self._errors[name]
                draw_text(painter, QRectF(6, top, left - 14, step), name, 11, colors.text, RIGHT)
                if name not in self._texts:
                    draw_text(painter, QRectF(left + 4, top, area.width(), step), "no answer", 11, colors.muted)
                    continue
                bar = QRectF(x(min(0, value)), top + 0.2 * step, max(bool(value), abs(x(value) - x(0))), 0.6 * step)
                painter.fillRect(bar, colors.accent if name == self._current else colors.bar)
                if math.isfinite(error):
                    painter.setPen(pen(colors.text, 1.5))
                    painter.drawLine(
                        QLineF(x(value - 2 * error), bar.center().y(), x(value + 2 * error), bar.center().y())
                    )
                draw_text(
                    painter, QRectF(area.right(), top, _VALUE_WIDTH, step), self._texts[name], 11, colors.text, RIGHT
                )
            if self._pinned in self._texts:
                painter.setPen(pen(colors.warning, 2, Qt.PenStyle.SolidLine))
                painter.drawLine(QLineF(at := x(self.values[self._pinned]), area.top(), at, area.bottom()))
