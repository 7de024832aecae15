"""The shapes of one model, kept in step with it by looking at what changed."""

from collections.abc import Hashable
from typing import Generic, TypeVar

import numpy as np

from pgmstudio.figure.detours import detours
from pgmstudio.figure.groups import group_frames
from pgmstudio.figure.marks import box
from pgmstudio.figure.regions import Frame, frames_of
from pgmstudio.figure.shapes import (
    Bounds,
    Curve,
    Outline,
    Size,
    curve_between,
    enclosing,
    free_turn,
    grown,
    holds,
    loop,
    node_size,
    note_outline,
    parameter_label_width,
)
from pgmstudio.figure.slices import Ghost, ghost_outlines, ghost_shifts
from pgmstudio.model.core import Model
from pgmstudio.model.grouping import Hiding, Member
from pgmstudio.model.looks import TIME, TWO_HEADED_BEND, Arrow, Lagged, Point, Selection, TwoHeaded, lag_of

Key = TypeVar("Key", bound=Hashable)
Shape = TypeVar("Shape", Outline, Curve)
Item = Member | tuple[str]
"""A node, a note, or the name of a group in a tuple."""

LAGGED_BEND = 0.2
"""Keeps a lagged arrow off one within the slice."""
PARAMETER_LABEL = 18
ROUTED_ARROWS = 30


class Layer(Generic[Key, Shape]):
    """Shapes in drawing order, with their bounds in one array for finding those in a region."""

    def __init__(self, shapes: dict[Key, Shape]) -> None:
        self.shapes: dict[Key, Shape] = shapes
        self.keys = list(shapes)
        self._rows = {key: row for row, key in enumerate(shapes)}
        self.bounds = np.array([shape.bounds for shape in shapes.values()]).reshape(-1, 4)

    def __getitem__(self, key: Key) -> Shape:
        return self.shapes[key]

    def __setitem__(self, key: Key, shape: Shape) -> None:
        self.shapes[key], self.bounds[self._rows[key]] = shape, shape.bounds

    def update(self, shapes: dict[Key, Shape]) -> None:
        """Of keys that it has."""
        if shapes:
            self.bounds[[self._rows[key] for key in shapes]] = [shape.bounds for shape in shapes.values()]
            self.shapes.update(shapes)

    def __contains__(self, key: object) -> bool:
        return key in self.shapes

    def only(self, keys: list[Key]) -> "Layer[Key, Shape]":
        part: Layer[Key, Shape] = Layer({})
        part.shapes, part.keys = {key: self.shapes[key] for key in keys}, keys
        part._rows, part.bounds = {key: row for row, key in enumerate(keys)}, self.bounds[[self._rows[k] for k in keys]]
        return part

    def own_key(self, key: Key) -> Key:
        """The one among `keys` that equals this. A two-headed arrow's bend is measured from its own first end."""
        return self.keys[self._rows[key]]

    def rows_touching(self, region: Bounds) -> list[int]:
        left, top, right, bottom = self.bounds.T
        hits = (left <= region[2]) & (right >= region[0]) & (top <= region[3]) & (bottom >= region[1])
        rows: list[int] = np.flatnonzero(hits).tolist()
        return rows

    def touching(self, region: Bounds) -> list[Key]:
        return [self.keys[row] for row in self.rows_touching(region)]

    def at(self, point: Point, reach: float) -> Key | None:
        """The topmost shape that the point is inside of, or else the nearest within reach."""
        near = self.touching((point[0] - reach, point[1] - reach, point[0] + reach, point[1] + reach))
        distances = {key: max(0, self.shapes[key].distance(point)) for key in reversed(near)}
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest is not None and distances[nearest] <= reach else None


def _outline_in(model: Model, name: str, size: Size) -> Outline:
    looks, variable = model.looks, model.variables[name]
    is_round = looks.view == "notation" or variable.is_parameter
    return Outline(*looks.positions.get(name, (0, 0)), *size, is_round, variable.role)


def node_outlines(model: Model) -> dict[str, Outline]:
    """As a `Diagram` has them, without the cost of its arrows."""
    return {name: _outline_in(model, name, node_size(v, model.looks.view)) for name, v in model.variables.items()}


class Diagram:
    """With every group open. `Shown` is the one that hides."""

    def __init__(self, model: Model | None = None, has_arrows: bool = True) -> None:
        """Arrows are most of the work, and only frames in time depend on them."""
        self.model, self._has_arrows = Model(), has_arrows
        self.nodes: Layer[str, Outline] = Layer({})
        self.arrows: Layer[Arrow, Curve] = Layer({})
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
        variables, nodes = model.variables, self.nodes.shapes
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
        self.ghosts = Layer(ghost_outlines(model, nodes, self.ghost_shifts))
        outer = [(p, name) for name in variables.in_time for p in variables[name].parents if not variables[p].in_time]
        boxes = np.concatenate([self.nodes.bounds, self.ghosts.bounds, self.boxes.bounds])
        self._from_ghosts = [*lagged, *filter(self.arrows.__contains__, outer)] if self.ghost_shifts else []
        ends = {
            arrow: (self.ghosts.shapes.get((arrow[0], lag_of(arrow))) or self.nodes[arrow[0]], self.nodes[arrow[1]])
            for arrow in self._from_ghosts
        }
        found = detours(ends, boxes) if len(ends) <= ROUTED_ARROWS else {}
        for arrow, (tail, head) in ends.items():
            bend = 0 if lag_of(arrow) else model.looks.bends.get(arrow, 0)
            self.arrows[arrow] = curve_between(tail, head, bend or found.get(arrow, 0))

    def extent(self, name: str) -> Bounds:
        """A node's bounds, with a parameter's label."""
        left, top, right, bottom = self.nodes[name].bounds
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
        if variables is old.variables and looks is old.looks:
            return
        before, positions = old.variables if looks.view == old.looks.view else {}, old.looks.positions
        edited = [name for name, variable in variables.items() if variable is not before.get(name)]
        moved = [name for name, at in looks.positions.items() if at is not positions.get(name) and name in before]
        if len(looks.positions) < len(variables):
            moved += [
                name for name in variables if name not in looks.positions and name in positions and name in before
            ]
        outlines = {name: self._outline(name, node_size(variables[name], looks.view)) for name in edited}
        for name in moved:
            outlines.setdefault(name, self._outline(name, (self.nodes[name].width, self.nodes[name].height)))
        if len(outlines) == len(variables) or not self._has_arrows:  # no arrow is worth keeping
            self.nodes = Layer({name: outlines.get(name) or self.nodes[name] for name in variables})
            self.arrows = Layer({arrow: self._curve(arrow) for arrow in (model.all_arrows if self._has_arrows else ())})
            return
        stale = {arrow for arrow, _ in looks.bends.items() ^ old.looks.bends.items()}
        for name, outline in outlines.items():
            if outline != self.nodes.shapes.get(name):
                stale.update(link.arrow(name) for link in variables[name].links)
                stale.update((name, child) for child in variables.children[name] if variables[child].link(name))
                stale.update(TwoHeaded(name, other) for other in variables[name].confounded_with)
        stale.update(link for link in variables.undirected if link[0] in outlines or link[1] in outlines)
        same_nodes = variables is old.variables or list(variables) == self.nodes.keys
        same_ties = variables.two_headed == old.variables.two_headed and list(variables.undirected) == list(
            old.variables.undirected
        )
        if same_nodes and same_ties and all(variables[n].links == old.variables[n].links for n in edited):
            self.nodes.update(outlines)
            self.arrows.update({arrow: self._curve(arrow) for arrow in map(self.arrows.own_key, stale)})
        else:
            self.nodes = Layer({name: outlines.get(name) or self.nodes[name] for name in variables})
            kept = self.arrows.shapes.keys() - stale
            self.arrows = Layer({a: self.arrows[a] if a in kept else self._curve(a) for a in model.all_arrows})

    def _outline(self, name: str, size: Size) -> Outline:
        return _outline_in(self.model, name, size)

    def _curve(self, arrow: Arrow) -> Curve:
        tail, head, bend = self.nodes[arrow[0]], self.nodes[arrow[1]], self.model.looks.bends.get(arrow, 0)
        if not isinstance(arrow, Lagged):
            return curve_between(tail, head, bend + TWO_HEADED_BEND * isinstance(arrow, TwoHeaded))
        rank = sum(
            link.parent == arrow[0] and 0 < link.lag < arrow.lag for link in self.model.variables[arrow[1]].links
        )
        if tail is not head:
            return curve_between(tail, head, bend + LAGGED_BEND * (1 + rank))
        variables = self.model.variables
        others = {*variables[arrow[1]].parents, *variables.children[arrow[1]]} - {arrow[1]}
        return loop(head, bend or free_turn(head, [self.nodes[name] for name in others if name in self.nodes]), rank)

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
            frames = (self.regions[region].bounds for region in selection.regions if region in self.regions)
            return enclosing([*(outline.bounds for outline in self.items(selection | ends).values()), *frames])
        bent = [*self.model.looks.bends, *self.model.variables.two_headed]
        apexes = [self.arrows[arrow].at(0.5) * 2 for arrow in bent if arrow in self.arrows]
        others = [
            *apexes,
            *(frame.bounds for frame in (*self.regions.values(), *self.groups.values())),
            *self.ghost_frames().values(),
        ]
        others += map(self.extent, self.model.variables.parameters)
        boxes = np.concatenate([self.nodes.bounds, self.notes.bounds, self.boxes.bounds, np.reshape(others, (-1, 4))])
        return (*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()) if len(boxes) else None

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
