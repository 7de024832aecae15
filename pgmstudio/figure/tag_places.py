"""Where the canvas puts a tag: against its node, and clear of names, arrowheads and other tags."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.layers import as_array, touches
from pgmstudio.figure.shapes import Bounds, Curve, Outline, Size, enclosing, grown
from pgmstudio.model.arrays import Floats
from pgmstudio.model.looks import Point, head_count

OVERLAP = 2
LINE, DISTANT, SHAPE, HEAD = 1, 40, 200, 1000
"""The cost of covering a point of a line, of standing off the node, and of covering a shape or an arrowhead."""
MOST_TAGS, MOST_LINES, LINE_POINTS = 120, 200, 32
"""More tags than this in view take their first choice, and more lines are not avoided."""
_SIDES = (0, 1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1), (0, -1)

Wish = tuple[Outline, Size, bool]
"""A node, the size of its tag, and whether above is better than below."""


def tag_places(diagram: Diagram, wishes: Sequence[Wish], head: float, lines: Sequence[Curve] = ()) -> list[Outline]:
    """`head` is the length of an arrowhead. `lines` are drawn beside the diagram's own arrows."""
    if not 0 < len(wishes) <= MOST_TAGS:
        return [_beside(wish, _SIDES[0], 0) for wish in wishes]
    reaches = [grown(outline.bounds, size[0] + head) for outline, size, _ in wishes]
    boxes, costs = _obstacles(diagram, enclosing(reaches) or reaches[0], head, lines)
    placed: list[Outline] = []
    for wish, reach in zip(wishes, reaches, strict=True):
        choices = [_beside(wish, side, gap) for gap in (0, head + OVERLAP) for side in _SIDES]
        near = touches(boxes, reach) & (boxes != wish[0].bounds).any(axis=1)
        own, others = as_array((each.bounds for each in choices), 4)[:, None], boxes[near]
        covered = (own[..., :2] < others[:, 2:]).all(axis=2) & (own[..., 2:] > others[:, :2]).all(axis=2)
        placed.append(best := choices[int((covered @ costs[near] + np.repeat([0, DISTANT], len(_SIDES))).argmin())])
        boxes, costs = np.vstack([boxes, best.bounds]), np.append(costs, SHAPE)
    return placed


def _beside(wish: Wish, side: Point, gap: float) -> Outline:
    node, (width, height), is_above = wish
    dx, dy = side[0], -side[1] if is_above else side[1]
    x, y = node.edge_towards((node.x + dx * node.width, node.y + dy * node.height))
    out = gap - OVERLAP - (0.2 * height if dx and dy else 0)  # a tag's corners are round
    return Outline(x + dx * (width / 2 + out), y + dy * (height / 2 + out), width, height)


def _obstacles(diagram: Diagram, region: Bounds, head: float, lines: Sequence[Curve]) -> tuple[Floats, Floats]:
    arrows = diagram.arrows.touching(region)
    curves = [*(diagram.arrows[arrow] for arrow in arrows), *lines]
    pointed = [*curves, *(diagram.arrows[arrow].reversed() for arrow in arrows if head_count(arrow) == 2)]
    labels = [diagram.extent(name) for name in diagram.model.variables.parameters if name in diagram.nodes]
    labels = [(*each[:3], (each[1] + each[3]) / 2) for each in labels]  # the half above the dot
    labels += (frame.caption_bounds for frame in diagram.regions.values())
    parts = [
        (_heads(pointed, head), HEAD),
        *((each, SHAPE) for each in (diagram.nodes.bounds, diagram.boxes.bounds, as_array(labels, 4))),
        *((_points(curve), LINE) for curve in (curves if len(curves) <= MOST_LINES else ())),
    ]
    costs = np.repeat([float(cost) for _, cost in parts], [len(boxes) for boxes, _ in parts])
    return np.concatenate([boxes for boxes, _ in parts]), costs


def _heads(curves: list[Curve], length: float) -> Floats:
    ends, controls = as_array((curve.end for curve in curves), 2), as_array((curve.control for curve in curves), 2)
    back = (controls - ends) * length / np.maximum(np.hypot(*(controls - ends).T), 1e-9)[:, None]
    barb = 0.4 * back[:, ::-1] * (1, -1)
    corners = np.stack([ends, ends + back + barb, ends + back - barb])
    return np.hstack([corners.min(axis=0), corners.max(axis=0)])


@lru_cache(2 * MOST_LINES)
def _points(curve: Curve) -> Floats:
    return as_array((curve.at(step / LINE_POINTS) * 2 for step in range(LINE_POINTS + 1)), 4)
