"""Aligning, distributing and snapping."""

from typing import Literal, NamedTuple

import numpy as np

from pgmstudio.figure.diagram import Diagram, Item
from pgmstudio.figure.shapes import Bounds, Outline
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.edits import move, place
from pgmstudio.model.edits.looks import with_regions_fitted
from pgmstudio.model.grouping import groups_round, lineage
from pgmstudio.model.looks import Point, Selection

Axis = Literal[0, 1]
"""0 is across, 1 is down."""


def _extent(outline: Outline, axis: Axis) -> float:
    return outline.height if axis else outline.width


def _with(point: Point, axis: Axis, value: float) -> Point:
    return (point[0], value) if axis else (value, point[1])


def _outermost(diagram: Diagram, selection: Selection) -> dict[Item, Outline]:
    """What lies in a selected group only moves with it."""
    looks, groups = diagram.model.looks, set(selection.groups)
    return {
        item: outline
        for item, outline in diagram.items(selection).items()
        if groups.isdisjoint(lineage(looks, item[0])[:-1] if isinstance(item, tuple) else groups_round(looks, item))
    }


def _placed(model: Model, outlines: dict[Item, Outline], centres: dict[Item, Point]) -> Model:
    """The regions round these nodes are fitted to them anew."""
    before = model.looks.positions
    for item, (x, y) in centres.items():
        if isinstance(item, tuple):
            model = move(model, Selection(groups=item), x - outlines[item].x, y - outlines[item].y)
    model = place(model, {item: at for item, at in centres.items() if not isinstance(item, tuple)})
    arranged = {name for name, at in model.looks.positions.items() if name in centres or at != before.get(name)}
    touched = [region for region in model.looks.regions if not arranged.isdisjoint(model.members(region))]
    return with_regions_fitted(model, touched) if touched else model


def align(diagram: Diagram, selection: Selection, axis: Axis, side: float) -> Model:
    """`side` is 0 for left or top edges, 0.5 for centres, and 1 for right or bottom edges."""
    outlines = _outermost(diagram, selection)
    low = min(outline.bounds[axis] for outline in outlines.values())
    line = low + side * (max(outline.bounds[axis + 2] for outline in outlines.values()) - low)
    centres = {key: _with(o.centre, axis, line + (0.5 - side) * _extent(o, axis)) for key, o in outlines.items()}
    return _placed(diagram.model, outlines, centres)


def distribute(diagram: Diagram, selection: Selection, axis: Axis) -> Model:
    """Make the gaps equal, leaving the outermost two where they are."""
    ordered = sorted(_outermost(diagram, selection).items(), key=lambda item: item[1].centre[axis])
    edge, end = ordered[0][1].bounds[axis], ordered[-1][1].bounds[axis + 2]
    gap = (end - edge - sum(_extent(outline, axis) for _, outline in ordered)) / max(1, len(ordered) - 1)
    centres = {}
    for key, outline in ordered:
        centres[key] = _with(outline.centre, axis, edge + _extent(outline, axis) / 2)
        edge += _extent(outline, axis) + gap
    return _placed(diagram.model, dict(ordered), centres)


class Snapped(NamedTuple):
    offset: Point
    guides: list[tuple[Point, Point]]


def snap(moving: Bounds, offset: Point, boxes: Floats, reach: float) -> Snapped:
    """Adjust a move so that the centre or an edge lines up with that of another shape, if one is within reach."""
    if not len(boxes):
        return Snapped(offset, [])
    box, shift = np.add(moving, offset * 2), list(offset)
    matches = []
    for axis in (0, 1):
        theirs = np.stack([(boxes[:, axis] + boxes[:, axis + 2]) / 2, boxes[:, axis], boxes[:, axis + 2]])
        gaps = theirs - np.array([(box[axis] + box[axis + 2]) / 2, box[axis], box[axis + 2]])[:, None]
        for kind in range(3):  # centres first, since they make arrows straight
            if abs(gap := float(gaps[kind, (nearest := abs(gaps[kind]).argmin())])) <= reach:
                shift[axis] += gap
                matches.append((axis, float(theirs[kind, nearest]), boxes[abs(gaps[kind] - gap) < 0.01]))
                break
    box, guides = np.add(moving, shift * 2), []
    for axis, line, partners in matches:
        along = np.vstack([partners, box])[:, [1 - axis, 3 - axis]]
        low, high = float(along.min()) - 12, float(along.max()) + 12
        guides.append(((low, line), (high, line)) if axis else ((line, low), (line, high)))
    return Snapped((shift[0], shift[1]), guides)
