"""The shapes of one model, kept in step with it by looking at what changed."""

from dataclasses import replace

import numpy as np

from pgmstudio.figure.detours import detours
from pgmstudio.figure.groups import group_frames
from pgmstudio.figure.layers import Layer, as_array
from pgmstudio.figure.marks import box
from pgmstudio.figure.regions import Frame, frames_of
from pgmstudio.figure.shapes import (
    DOT,
    Bounds,
    Curve,
    Outline,
    curve_between,
    enclosing,
    grown,
    holds,
    note_outline,
    parameter_label_width,
)
from pgmstudio.figure.skeleton import Skeleton, curve_of
from pgmstudio.figure.slices import Ghost, ghost_outlines, ghost_shifts
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.grouping import Hiding, Member
from pgmstudio.model.looks import TIME, Arrow, Selection, lag_of

Item = Member | tuple[str]
"""A node, a note, or the name of a group in a tuple."""

PARAMETER_LABEL = 18
ROUTED_ARROWS = 30


def _hull(*parts: Floats) -> Bounds | None:
    boxes = np.concatenate(parts)
    return (*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()) if len(boxes) else None


class Diagram:
    """With every group open. `Shown` is the one that hides."""

    dot: float = DOT
    """The width of a fixed parameter."""

    def __init__(self, model: Model | None = None, has_arrows: bool = True) -> None:
        """Only frames in time depend on the arrows."""
        self.model, self._has_arrows = Model(), has_arrows
        self.skeleton = Skeleton(self.model)
        self.nodes, self.arrows = self.skeleton.nodes, self.skeleton.arrows
        self.notes: Layer[int, Outline] = Layer({})
        self.regions: dict[str, Frame] = {}
        self.groups: dict[str, Frame] = {}
        self.hiding = Hiding()
        self.boxes: Layer[str, Outline] = Layer({})
        self.pinned: dict[str, Bounds] = {}
        """Regions that hold still whatever their nodes do, during a drag."""
        self.ghosts: Layer[Ghost, Outline] = Layer({})
        self.ghost_shifts: dict[int, float] = {}
        self._from_ghosts: list[Arrow] = []
        """The arrows that start at a ghost or have to pass the ghosts."""
        if model is not None:
            self.follow(model)

    def follow(self, model: Model) -> None:
        old, self.model = self.model, model
        self._follow_nodes(old, model)
        if model.regions or self.regions:
            self.follow_regions()
        if model.looks.groups or self.groups:
            self.groups = group_frames(
                model.looks,
                lambda k: self.extent(k) if isinstance(k, str) else self.standing_for(k).bounds,
                self.hiding,
            )

    def standing_for(self, member: Member) -> Outline:
        return self.nodes[member] if isinstance(member, str) else self.notes[member]

    def follow_regions(self) -> None:
        model = self.model
        variables, nodes = model.variables, self.nodes
        extents = {name: self.extent(name) for name in {*variables.in_time, *variables.in_plates}}
        lagged = [link.arrow(name) for name in variables.in_time for link in variables[name].links if link.lag]
        lagged, self.ghosts = list(filter(self.arrows.__contains__, lagged)), Layer({})
        for arrow in filter(self.arrows.__contains__, self._from_ghosts):
            self.arrows[arrow] = self._curve(arrow)
        for arrow in lagged if model.looks.unfolding != "slices" else ():
            self.arrows[arrow] = self._curve(arrow)
            if variables[arrow[1]].plates <= variables[arrow[0]].plates:  # no plate reaches out for an arrow
                room = grown(self.arrows[arrow].at(0.5) * 2, 6)
                extents[arrow[1]] = enclosing([extents[arrow[1]], room]) or room
        self.regions = frames_of(model, extents, self.pinned, self.hiding.regions)
        self.ghost_shifts = ghost_shifts(model, self.regions[TIME].bounds) if TIME in self.regions else {}
        self.ghosts = Layer(ghost_outlines(model, nodes.shapes, self.ghost_shifts) if self.ghost_shifts else {})
        outer = [(p, name) for name in variables.in_time for p in variables[name].parents if not variables[p].in_time]
        boxes = np.concatenate([self.nodes.bounds, self.ghosts.bounds, self.boxes.bounds])
        self._from_ghosts = [*lagged, *filter(self.arrows.__contains__, outer)] if self.ghost_shifts else []
        ends = {
            arrow: (self.ghosts.given.get((arrow[0], lag_of(arrow))) or self.nodes[arrow[0]], self.nodes[arrow[1]])
            for arrow in self._from_ghosts
        }
        found = detours(ends, boxes) if len(ends) <= ROUTED_ARROWS else {}
        for arrow, (tail, head) in ends.items():
            bend = 0 if lag_of(arrow) else model.looks.bends.get(arrow, 0)
            self.arrows[arrow] = curve_between(tail, head, bend or found.get(arrow, 0))

    def extent(self, name: str) -> Bounds:
        """A node's bounds, with a parameter's label."""
        left, top, right, bottom = self.nodes.bounds[self.nodes.rows[name]].tolist()
        variable = self.model.variables[name]
        if not variable.is_parameter:
            return left, top, right, bottom
        spare = max(0, parameter_label_width(variable, self.model.looks.view) - (right - left)) / 2
        return left - spare, top - PARAMETER_LABEL, right + spare, bottom

    def _follow_nodes(self, old: Model, model: Model) -> None:
        looks, variables = model.looks, model.variables
        if looks.notes is not old.looks.notes:
            same = {key for key, note in looks.notes.items() if note is old.looks.notes.get(key)}
            self.notes = Layer({k: self.notes[k] if k in same else note_outline(n) for k, n in looks.notes.items()})
        if variables is not old.variables or looks is not old.looks:
            self.skeleton = Skeleton(model, self.skeleton, self._has_arrows, self.dot)
        self.nodes, self.arrows = self.skeleton.nodes, self.skeleton.arrows

    def _curve(self, arrow: Arrow) -> Curve:
        return curve_of(self.model, self.nodes, arrow)

    def spokes(self) -> Floats:
        """For each arrow, the centres of its two nodes."""
        whole = self.skeleton
        ends = whole.ends if self.arrows is whole.arrows else whole.ends[whole.arrows.rows_of(self.arrows.keys)]
        return whole.centres[ends].reshape(-1, 4)

    def outlines(self, selection: Selection) -> dict[str | int, Outline]:
        nodes: dict[str | int, Outline] = {name: self.nodes[name] for name in selection.nodes if name in self.nodes}
        return nodes | {note: self.notes[note] for note in selection.notes if note in self.notes}

    def items(self, selection: Selection) -> dict[Item, Outline]:
        """The outlines, and the boxes and frames of groups too."""
        selection = self.hiding.seen(selection)
        found: dict[Item, Outline] = dict(self.outlines(selection).items())
        for group in selection.groups:
            if group in self.boxes or group in self.groups:
                found[group,] = self.boxes[group] if group in self.boxes else box(self.groups[group].bounds)
        return found

    def bounds(self, selection: Selection | None = None) -> Bounds | None:
        """Of the selection, or of everything; None if that is nothing."""
        if selection is not None:
            ends = Selection(tuple(name for arrow in selection.arrows for name in arrow))
            seen = self.hiding.seen(selection | ends if ends else selection)
            others = [outline.bounds for outline in self.items(replace(seen, nodes=())).values()]
            others += (self.regions[region].bounds for region in selection.regions if region in self.regions)
            return _hull(self.nodes.bounds[self.nodes.rows_of(seen.nodes)], as_array(others, 4))
        bent = [*self.model.looks.bends, *self.model.variables.two_headed]
        apexes = [self.arrows[arrow].at(0.5) * 2 for arrow in bent if arrow in self.arrows]
        others = [
            *apexes,
            *(frame.bounds for frame in (*self.regions.values(), *self.groups.values())),
            *self.ghost_frames().values(),
        ]
        others += map(self.extent, self.model.variables.parameters)
        return _hull(self.nodes.bounds, self.notes.bounds, self.boxes.bounds, as_array(others, 4))

    def ghost_frames(self) -> dict[int, Bounds]:
        left, top, right, bottom = self.regions[TIME].bounds if self.ghost_shifts else (0, 0, 0, 0)
        return {lag: (left + shift, top, right + shift, bottom) for lag, shift in self.ghost_shifts.items()}

    def within(self, region: Bounds) -> Selection:
        """The nodes, notes and boxes that a rubber band touches, or else the arrows whose middle it holds."""
        found = Selection(tuple(self.nodes.touching(region)), (), tuple(self.notes.touching(region)))
        inside = (key for key, (own, *_) in self.regions.items() if holds(region, own[:2]) and holds(region, own[2:]))
        found |= Selection(regions=tuple(inside), groups=tuple(self.boxes.touching(region)))
        if found:
            return found
        middles = {arrow: self.arrows[arrow].at(0.5) for arrow in self.arrows.touching(region)}
        left, top, right, bottom = region
        return Selection(arrows=tuple(a for a, (x, y) in middles.items() if left <= x <= right and top <= y <= bottom))
