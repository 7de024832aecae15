"""The bars view for print: each card plain, with its posterior and nothing that only helps editing."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pgmstudio.engine.decisions.advice import BEST, BEST_BLIND, Option, format_utility
from pgmstudio.engine.summaries import Summary
from pgmstudio.figure import shapes, styles
from pgmstudio.figure.lettering import Words, plain
from pgmstudio.figure.marks import BLACK, CENTRE, GREY, LEFT, RIGHT, WHITE, Label, Mark, Polygon, Shape, Style, box
from pgmstudio.figure.shapes import Bounds, Outline
from pgmstudio.model.domains import Discrete
from pgmstudio.model.findings import Excluded, Finding, Intervention, Measured, Observed
from pgmstudio.model.numbers import format_number, format_numbers, format_percent
from pgmstudio.model.variable import Variable

SIZE, SMALL = 13.5, 10.5
SHOWN_ELEMENTS, STAR = 4, 5.5
STEPS, SLACK = 5, 0.05
"""An axis ends on a round step, of which it has at least so many. A histogram may overhang it by a share of one."""
STARS = {
    BEST: Style("best", fill=BLACK, width=0.7),
    BEST_BLIND: Style("best single", fill=WHITE, width=0.7),
}


class Reading(NamedTuple):
    """What a card says of its node."""

    finding: Finding | None = None
    posterior: list[float] | None = None
    summary: Summary | None = None
    is_sampled: bool = False
    options: list[Option] | None = None


def card_contents(card: Outline, title: Words, fill: str, variable: Variable, reading: Reading) -> Iterator[Mark]:
    left, top, right, _ = card.bounds
    if fill != WHITE:
        yield Shape(styles.HEADER, box((left + 2, top + 2, right - 2, top + shapes.CARD_HEADER)), fill=fill)
    yield Label(
        title.within(card.width - 22, shapes.CARD_HEADER - 6), (left + 11, top + 1 + shapes.CARD_HEADER / 2), LEFT
    )
    if 0 < len(variable.states) <= shapes.MOST_ROWS:
        yield from _rows(card, variable.discrete, reading)
        return
    left, top, right, _ = shapes.state_bounds(card, 1, 0)
    plot = left, top, right, top + shapes.COLUMNS_HEIGHT
    line = left, plot[3] + 2, right, plot[3] + shapes.CARD_ROW - 1
    yield Shape(styles.TRACK, box(plot))
    yield from _columns(plot, line, variable.states, reading) if variable.states else _density(plot, line, reading)


class Axis(NamedTuple):
    low: float
    high: float
    labels: tuple[str, str]


def density_axis(summaries: Sequence[Summary], *values: float) -> Axis:
    """It holds these histograms and values. Those of counts and of a few amounts end where they do."""
    ends = [*(end for each in summaries for end in (each.edges[0], each.edges[-1])), *values]
    low, high = min(ends), max(ends)
    if low == high or not math.isfinite(high - low) or any(map(_is_stepped, summaries)):
        return Axis(low, high, (f"{low + 0.5 * (low % 1 == 0.5):.4g}", f"{high - 0.5 * (high % 1 == 0.5):.4g}"))
    if abs(low + high) < 0.05 * (high - low):  # the ends of a histogram are only roughly its quantiles
        low, high = min(low, -high), max(high, -low)
    unit = 10 ** math.floor(math.log10((high - low) / STEPS))
    step = max(each * unit for each in (1, 2, 5) if each == 1 or each * unit <= (high - low) / STEPS)
    low, high = step * math.floor(low / step + SLACK), step * math.ceil(high / step - SLACK)
    return Axis(low, high, (format_number(low, 7), format_number(high, 7)))


def _is_stepped(summary: Summary) -> bool:
    """As a count is, or a few amounts."""
    return summary.edges[0] % 1 == summary.edges[1] % 1 == 0.5 or 2 * summary.masses.count(0) > len(summary.masses)


def density_points(summary: Summary) -> list[tuple[float, float]]:
    """Values, and the density at each."""
    bins = [(a, b, mass / (b - a or 1)) for (a, b), mass in zip(pairwise(summary.edges), summary.masses, strict=True)]
    if _is_stepped(summary):
        return [(end, height) for *ends, height in bins for end in ends]
    return [((a + b) / 2, height) for a, b, height in bins]


def without_noise(mean: float, sd: float) -> float:
    """Rounding noise is shown as the zero that it is."""
    return 0 if abs(mean) < 1e-12 * sd else mean


def _line(area: Bounds, name: str, value: str, color: str = BLACK, size: float = SIZE) -> Iterator[Mark]:
    left, right, y, number = area[0] + 6, area[2] - 6, (area[1] + area[3]) / 2, plain(value, size)
    if name:
        yield Label(plain(name, size).within(right - left - number.extent[0] - 8), (left, y), LEFT, color)
    if value:
        yield Label(number, (right, y), RIGHT, color)


def _percent(reading: Reading, position: int) -> str:
    return "" if reading.posterior is None else "≈" * reading.is_sampled + format_percent(reading.posterior[position])


def _rows(card: Outline, domain: Discrete, reading: Reading) -> Iterator[Mark]:
    finding, states = reading.finding, domain.states
    for position, state in enumerate(states):
        left, top, right, bottom = area = shapes.state_bounds(card, len(states), position)
        is_chosen = isinstance(finding, Observed | Intervention) and finding.state == state
        yield Shape(styles.CHOSEN if is_chosen else styles.TRACK, box(area))
        if reading.posterior and reading.posterior[position] and not is_chosen:
            yield Shape(
                styles.BAR, box((left, top, left + max(1, reading.posterior[position] * (right - left)), bottom))
            )
        is_excluded = isinstance(finding, Excluded) and state in finding.states
        value = "excluded" if is_excluded else _percent(reading, position)
        title = domain.titles[position]
        if reading.options:
            value = format_utility((option := reading.options[position]).value)
            if option.mark:
                x = right - 9 - plain(value, SIZE).extent[0] - STAR
                yield _star(x, (top + bottom) / 2, option.mark)
                yield from _line((left, top, x + STAR, bottom), title, "")
                title = ""
        yield from _line(area, title, value, WHITE if is_chosen else BLACK)


def _star(x: float, y: float, mark: str) -> Polygon:
    """It is drawn, since not every typeface has one."""
    rays = ((STAR * (0.42 if at % 2 else 1), math.pi * at / 5) for at in range(10))
    return Polygon(STARS[mark], [(x + r * math.sin(angle), y - r * math.cos(angle)) for r, angle in rays])


def _columns(plot: Bounds, line: Bounds, states: tuple[str, ...], reading: Reading) -> Iterator[Mark]:
    """Many states: a column each, and the most probable one named below."""
    if reading.posterior is None:
        yield from _line(line, f"{len(states)} states", "", GREY)
        return
    (left, top, right, bottom), most = plot, max(reading.posterior)
    step, scale = (right - left) / len(states), (bottom - top - 3) / most
    tops = [
        (left + (at + side) * step, bottom - each * scale)
        for at, each in enumerate(reading.posterior)
        for side in (0, 1)
    ]
    yield Polygon(styles.DENSITY, [(left, bottom), *tops, (right, bottom)])
    yield from _line(line, states[best := reading.posterior.index(most)], _percent(reading, best))


def _density(plot: Bounds, line: Bounds, reading: Reading) -> Iterator[Mark]:
    summary, about, (left, top, right, bottom) = reading.summary, "≈ " * reading.is_sampled, plot
    if summary is not None and len(summary.mean) > 1:
        for at, (mean, sd) in enumerate(zip(summary.mean[:SHOWN_ELEMENTS], summary.sd, strict=False)):
            row = left, top + 14 * at, right, top + 14 * (at + 1)
            yield from _line(row, f"[{at}]", f"{about}{without_noise(mean, sd):.4g}, sd {sd:.3g}", size=SMALL)
    elif summary is not None and summary.edges and summary.sd[0]:
        points = density_points(summary)
        (low, high, labels), most = density_axis([summary]), max(height for _, height in points) or 1
        across, base = (right - left - 12) / (high - low or 1), bottom - 13
        curve = [(left + 6 + (x - low) * across, base - height / most * (base - top - 4)) for x, height in points]
        yield Polygon(styles.DENSITY, [(curve[0][0], base), *curve, (curve[-1][0], base)])
        yield from _line((left, base, right, bottom), *labels, GREY, SMALL)
    elif summary is not None:  # a certain value is a spike
        yield Shape(styles.CHOSEN, Outline((left + right) / 2, (top + bottom) / 2 + 2, 2, bottom - top - 4))
    if isinstance(reading.finding, Measured):
        words = plain(f"= {format_numbers(reading.finding.value)}", SIZE).within(right - left - 12)
        yield Shape(styles.CHOSEN, box(line))
        yield Label(words, box(line).centre, CENTRE, WHITE)
    elif summary is not None and len(summary.mean) > 1:
        yield from _line(line, f"{len(summary.mean)} elements", "", GREY)
    elif summary is not None:
        mean, sd = summary.mean[0], summary.sd[0]
        yield from _line(line, f"{about or 'mean '}{without_noise(mean, sd):.4g}", f"sd {sd:.3g}")
