"""Searching a curve that has no short formula for the nearest point at which it takes a value."""

import math
from collections.abc import Callable

import numpy as np

from pgmstudio.model.arrays import Floats

STRIDES = np.r_[2.0 ** np.arange(-10, -4), np.linspace(0, 1, 17)[1:]]
"""Shares of the way to either end. A curve that passes the value and returns within one stride is missed."""


def log_odds(old: Floats, new: Floats) -> Floats:
    """By how much they change."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.log(new) - np.log1p(-new) - np.log(old) + np.log1p(-old))


def nearest_root(curve: Callable[[float], float], value: float, now: float, wanted: float, by: str) -> float:
    """`now` is the curve at `value`. NaN if it does not get there."""
    roots = [root for end in (0, 1) if (root := _first_root(curve, value, end, now, wanted)) is not None]
    if len(roots) < 2:
        return roots[0] if roots else math.nan
    found = np.array(roots)
    return float(found[abs(found - value if by == "absolute" else log_odds(np.array(value), found)).argmin()])


def _first_root(curve: Callable[[float], float], start: float, end: float, now: float, wanted: float) -> float | None:
    from scipy.optimize import brentq

    before = start
    for point in (end + (1 - STRIDES) * (start - end)).tolist() if start != end else ():
        if (curve(point) - wanted) * math.copysign(1, now - wanted) <= 0:
            return float(brentq(lambda x: curve(x) - wanted, before, point, xtol=1e-300, rtol=1e-13, disp=False))
        before = point
    return None
