"""A tornado chart as SVG: how far a target moves as each entry goes over its range."""

from collections.abc import Sequence
from html import escape

from pgmstudio.engine.sensitivity.records import Bar
from pgmstudio.figure.lettering import one_line
from pgmstudio.figure.report.blocks import ACCENT, INK, LIGHT, MUTED, Picture
from pgmstudio.figure.text import wrap

_WIDTH, _LEFT, _RIGHT, _TOP, _ROW, _SIZE = 680, 360, 620, 26, 30, 11


def _text(x: float, y: float, words: str, anchor: str, color: str = INK) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{color}">{escape(words)}</text>'


def _box(start: float, end: float, top: float, height: float, color: str) -> str:
    left, width = min(start, end), abs(end - start)
    return f'<rect x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height}" fill="{color}"/>'


def tornado(bars: Sequence[Bar]) -> Picture:
    watched, bottom = bars[0].watched, _TOP + _ROW * len(bars)
    ends = [watched.posterior, *(end for bar in bars for end in (bar.low, bar.high))]
    least, span = min(ends), max(ends) - min(ends) or 1

    def x(value: float) -> float:
        return _LEFT + (value - least) / span * (_RIGHT - _LEFT)

    now = x(watched.posterior)
    parts = [_text(now, _TOP - 10, f"now {watched.format(watched.posterior)}", "middle")]
    for position, bar in enumerate(bars):
        middle, lines = _TOP + _ROW * (position + 0.5), wrap(one_line(bar.text), _SIZE, _LEFT - 66)
        lines = lines if len(lines) <= 2 else [lines[0], lines[1][:-1] + "…"]
        parts += [
            _text(_LEFT - 66, middle + 4 + 13 * at - 6.5 * (len(lines) - 1), line, "end")
            for at, line in enumerate(lines)
        ]
        parts += [_box(now, x(bar.low), middle - 8, 16, LIGHT), _box(now, x(bar.high), middle - 8, 16, ACCENT)]
        low, high = sorted((bar.low, bar.high))
        parts.append(_text(min(x(low), now) - 5, middle + 4, watched.format(low), "end", MUTED))
        parts.append(_text(max(x(high), now) + 5, middle + 4, watched.format(high), "start", MUTED))
    parts.append(_box(now - 0.5, now + 0.5, _TOP - 4, bottom - _TOP + 6, INK))
    for left, color, words in ((_LEFT, LIGHT, "entry lowered"), (_LEFT + 140, ACCENT, "entry raised")):
        parts += [_box(left, left + 12, bottom + 10, 12, color), _text(left + 18, bottom + 20, words, "start", MUTED)]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{bottom + 28}" '
        f'viewBox="0 0 {_WIDTH} {bottom + 28}" font-family="sans-serif" font-size="{_SIZE}">{"".join(parts)}</svg>'
    )
    return Picture(svg, _WIDTH, bottom + 28, f"Tornado chart of {watched.text}")
