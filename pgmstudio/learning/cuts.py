"""Where to cut weighted numbers into bins. A bin holds its lower cut point."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pgmstudio.model.arrays import Floats, Indices

_SLACK = 0.01
"""How far a cut may move to reach a rounder number, as a share of a bin."""


class _Split(NamedTuple):
    gain: float
    at: int
    is_worthwhile: bool


def roundest(low: float, high: float, near: float | None = None) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    if low < 0 <= high:
        return 0.0
    middle, first = low / 2 + high / 2 if near is None else near, -math.floor(math.log10(max(abs(low), abs(high))))
    for digits in range(first, first + 17):
        for candidate in (round(middle, digits), round(high, digits)):
            if low < candidate <= high:
                return candidate
    return high


def by_width(values: Floats, count: int) -> list[float]:
    low, high = float(values.min()), float(values.max())
    width = high / count - low / count
    exact = [low + width * at for at in range(1, count)] if width else []
    return sorted({roundest(cut - _SLACK * width, cut + _SLACK * width, cut) for cut in exact})


def by_quantiles(values: Floats, weights: Floats, count: int) -> list[float]:
    """Equal values stay together, and the bins after a heavy one share what is left."""
    distinct, codes = np.unique(values, return_inverse=True)
    below = np.concatenate([[0], np.cumsum(np.bincount(codes, weights))])

    def nearest(start: int, stop: int, parts: int) -> int:
        wanted = below[start] + (below[stop] - below[start]) / parts
        return start + 1 + int(np.argmin(abs(below[start + 1 : stop] - wanted)))

    bounds = [0]
    while len(bounds) < count and bounds[-1] < len(distinct) - 1:
        bounds.append(nearest(bounds[-1], len(distinct), count - len(bounds) + 1))
    bounds.append(len(distinct))
    while len(bounds) <= min(count, len(distinct)):  # a heavy value at the top left bins over
        _, start, stop = max((below[b] - below[a], a, b) for a, b in pairwise(bounds) if b - a > 1)
        bounds = sorted([*bounds, nearest(start, stop, 2)])
    return _rounded(distinct, below, bounds, _SLACK)


def by_target(values: Floats, weights: Floats, classes: Indices, count: int) -> list[float]:
    """Fayyad and Irani (1993), best cut first, up to `count` bins. The first cut is made even if it does not pay."""
    distinct, codes = np.unique(values, return_inverse=True)
    members = [(codes[classes == each], weights[classes == each]) for each in np.unique(classes)]
    below = np.concatenate([[0], np.cumsum(np.bincount(codes, weights))])
    bounds, splits = [0, len(distinct)], dict[tuple[int, int], _Split]()
    while len(bounds) <= count:
        spans = [(a, b) for a, b in pairwise(bounds) if b - a > 1]
        splits = {span: splits.get(span) or _best_split(members, below, *span) for span in spans}
        allowed = [split for split in splits.values() if split.is_worthwhile or len(bounds) == 2]
        if not allowed:
            break
        bounds = sorted([*bounds, max(allowed).at])
    return _rounded(distinct, below, bounds, _SLACK / 10)


def _best_split(members: list[tuple[Indices, Floats]], below: Floats, start: int, stop: int) -> _Split:
    """Entropies are in bits, times the weight of their rows. One class at a time, so memory stays linear."""
    left: Floats = below[start + 1 : stop + 1] - below[start]
    on_left, on_right = _x_log_x(left), _x_log_x(left[-1] - left)
    in_left, in_right = np.zeros(stop - start, dtype=np.intp), np.zeros(stop - start, dtype=np.intp)
    for codes, weights in members:
        is_inside = (start <= codes) & (codes < stop)
        own = np.cumsum(np.bincount(codes[is_inside] - start, weights[is_inside], stop - start), dtype=np.float64)
        on_left, on_right = on_left - _x_log_x(own), on_right - _x_log_x(own[-1] - own)
        in_left, in_right = in_left + (own > 0), in_right + (own < own[-1])
    at, total, kinds = int(np.argmin((on_left + on_right)[:-1])), left[-1], int(in_left[-1])
    gain = on_left[-1] - on_left[at] - on_right[at]
    sides = in_left[at] * on_left[at] / left[at] + in_right[at] * on_right[at] / (total - left[at])
    price = math.log2(max(total - 1, 1)) + math.log2(3**kinds - 2) - kinds * on_left[-1] / total + sides
    return _Split(float(gain), start + 1 + at, bool(kinds > 1 and gain > price))


def _x_log_x(amounts: Floats) -> Floats:
    return np.asarray(amounts * np.log2(np.where(amounts > 0, amounts, 1)))


def _rounded(distinct: Floats, below: Floats, bounds: list[int], slack: float) -> list[float]:
    """`bounds` are the positions at which bins start, and the end; `below` is the weight before each position."""
    cuts = []
    for before, at, after in zip(bounds, bounds[1:], bounds[2:], strict=False):
        leeway = slack * min(below[at] - below[before], below[after] - below[at])
        first = min(at, int(np.searchsorted(below, below[at] - leeway, "left")))
        last = max(at, int(np.searchsorted(below, below[at] + leeway, "right")) - 1)
        low, high = distinct[max(first, before + 1) - 1], distinct[min(last, after - 1)]
        cuts.append(roundest(float(low), float(high), float(distinct[at - 1] / 2 + distinct[at] / 2)))
    return sorted(set(cuts))
