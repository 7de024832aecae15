"""The slightest bend that takes an arrow round the shapes in its way."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pgmstudio.figure.shapes import Outline, curve_between
from pgmstudio.model.arrays import Floats
from pgmstudio.model.looks import Arrow

_T = np.linspace(0, 1, 60)
_WEIGHTS = np.array([(1 - _T) ** 2, 2 * _T * (1 - _T), _T**2])
_STAGES = [[0.0], *([sign * step / 25 for step in steps for sign in (1, -1)] for steps in ((1, 2, 3), range(4, 11)))]
"""The wider bends are tried only where they could still be better."""
CLEARANCE, OWN_ENDS, BEND_COST = 6, 2, 3
Ends = tuple[Outline, Outline]


def detours(arrows: Mapping[Arrow, Ends], boxes: Floats) -> dict[Arrow, float]:
    """`boxes` are the bounds of all shapes, the arrows' own ends among them."""
    ends, boxes = list(arrows.values()), boxes + np.array([-1, -1, 1, 1]) * CLEARANCE
    best, costs = np.zeros(len(arrows)), np.full(len(arrows), np.inf)
    for bends in map(np.array, _STAGES):
        if not len(tried := np.flatnonzero(costs > OWN_ENDS + BEND_COST * bends[0])):
            break
        curves = [curve_between(*ends[each], bend)[:3] for each in tried.tolist() for bend in bends.tolist()]
        found = _crossed(np.array(curves), boxes).reshape(len(tried), -1) + BEND_COST * abs(bends)
        is_better = found.min(axis=1) < costs[tried]
        best[tried[is_better]] = bends[found.argmin(axis=1)[is_better]]
        costs[tried] = np.minimum(costs[tried], found.min(axis=1))
    return dict(zip(arrows, best.tolist(), strict=True))


def _crossed(curves: Floats, boxes: Floats) -> NDArray[np.int64]:
    """How many boxes each curve enters. Each is a bit, so that a point meets 64 of them at a time."""
    x, y = np.einsum("cpa,pt->atc", curves, _WEIGHTS, order="C")
    near = boxes[(boxes[:, :2] < (x.max(), y.max())).all(axis=1) & (boxes[:, 2:] > (x.min(), y.min())).all(axis=1)]
    (across, columns), (down, rows) = _spans(near[:, 0], near[:, 2], x), _spans(near[:, 1], near[:, 3], y)
    counts = np.zeros(len(curves), np.int64)
    for wide, tall in zip(across, down, strict=True):
        counts += np.bitwise_count(np.bitwise_or.reduce(wide.take(columns) & tall.take(rows)))
    return counts


def _spans(low: Floats, high: Floats, points: Floats) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """The bits of the boxes that span each stretch between two edges, and the stretch of each point."""
    edges = np.concatenate([low, high])
    order = edges.argsort()
    word, bit = np.divmod(np.tile(np.arange(len(low)), 2)[order], 64)
    toggles = np.zeros((len(low) // 64 + 1, len(edges) + 1), np.uint64)
    toggles[word, np.arange(len(edges)) + 1] = np.uint64(1) << bit.astype(np.uint64)
    stretches = edges[order].searchsorted(points.T).T  # along a curve, neighbours are found sooner
    return np.bitwise_xor.accumulate(toggles, axis=1), np.ascontiguousarray(stretches)
