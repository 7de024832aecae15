"""Keeping nodes clear of each other, and of the frames that they are not in."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, product
from typing import TypeVar

import numpy as np

from pgmstudio.figure.boxed_layout import boxed_layout
from pgmstudio.figure.crowding import Crowd
from pgmstudio.figure.diagram import Diagram, Item
from pgmstudio.figure.framed_layout import with_empty_regions_aside
from pgmstudio.figure.group_spacing import arranged, clear_of_frames
from pgmstudio.figure.groups import box_outline, group_centres
from pgmstudio.figure.intrusions import collisions, intrusion_count, outsiders
from pgmstudio.figure.marks import box
from pgmstudio.figure.shapes import Outline, note_outline
from pgmstudio.figure.shown import Shown
from pgmstudio.figure.skeleton import Skeleton
from pgmstudio.model.core import Model
from pgmstudio.model.edits import place
from pgmstudio.model.edits.looks import with_looks, with_regions_fitted
from pgmstudio.model.edits.parts import everything
from pgmstudio.model.edits.regions import regions_of
from pgmstudio.model.grouping import Member, hiding_of
from pgmstudio.model.looks import Point, View

Key = TypeVar("Key")

GAP = 24
"""Room for an arrowhead."""
WIDEST_SPREAD = 4.0
MOST_STRAYS = 20


class Occupancy:
    """Outlines filed under the squares of a coarse grid."""

    SQUARE = 256

    def __init__(self) -> None:
        self._squares: dict[tuple[int, int], list[Outline]] = defaultdict(list)

    def add(self, outline: Outline) -> None:
        for square in self._squares_of(outline):
            self._squares[square].append(outline)

    def crowding(self, outline: Outline, gap: float) -> Iterator[Outline]:
        """The outlines that are nearer than `gap`, some more than once."""
        for square in self._squares_of(outline):
            yield from (other for other in self._squares.get(square, ()) if room_between(outline, other, gap) < 1)

    def free_spot(self, outline: Outline, start: int = 0) -> tuple[Outline, int]:
        """The outline moved to the first free point of a spiral round its centre, and that point's number."""
        for step in count(start):
            radius, angle = 0.3 * min(outline.width, outline.height) * math.sqrt(step), 2.39996 * step
            x, y = outline.x + round(radius * math.cos(angle)), outline.y + round(radius * math.sin(angle))
            if not any(self.crowding(moved := replace(outline, x=x, y=y), GAP)):
                break
        return moved, step

    def _squares_of(self, outline: Outline) -> Iterator[tuple[int, int]]:
        left, top, right, bottom = outline.bounds
        columns = range(int((left - GAP) // self.SQUARE), int((right + GAP) // self.SQUARE) + 1)
        return product(columns, range(int((top - GAP) // self.SQUARE), int((bottom + GAP) // self.SQUARE) + 1))


def room_between(a: Outline, b: Outline, gap: float) -> float:
    """The distance between two centres, as a share of what they need."""
    across = abs(a.x - b.x) / ((a.width + b.width) / 2 + gap)
    down = abs(a.y - b.y) / ((a.height + b.height) / 2 + gap)
    return math.hypot(across, down) if a.is_round and b.is_round else max(across, down)


def separated(outlines: Mapping[Key, Outline]) -> dict[Key, Point]:
    """New centres for those that overlap an earlier one."""
    if not Crowd.of(outlines.values()).has_overlap(1):
        return {}
    taken, moves = Occupancy(), {}
    searched: dict[Point, int] = {}  # nodes on one spot carry on along one spiral
    for key, outline in outlines.items():
        if any(taken.crowding(outline, 1)):
            spot = outline.centre
            outline, searched[spot] = taken.free_spot(outline, searched.get(spot, 0))
            moves[key] = outline.centre
        taken.add(outline)
    return moves


def free_position(diagram: Diagram, outline: Outline) -> Point:
    """The nearest place where a new shape covers nothing."""
    taken = Occupancy()
    for other in diagram.items(everything(diagram.model)).values():
        taken.add(other)
    return taken.free_spot(outline)[0].centre


def switch_view(model: Model, view: View, least_gap: float = 1) -> Model:
    """Show a view, stretching the diagram evenly until nothing overlaps, which keeps its shape and alignment."""
    looks, fitted = model.looks, with_looks(with_regions_fitted(model), view=view)
    members: list[Member] = [*model.variables, *looks.notes]
    crowd = Skeleton(fitted, has_arrows=False).crowd.joined(Crowd.of(map(note_outline, looks.notes.values())))
    sheets = (sheet.stretched(looks.spread, 1) for sheet in _sheets(model, members, crowd))
    spread = max((_spread_for(sheet, least_gap) for sheet in sheets), default=1.0)

    def stretched(by: float) -> Model:
        wider = crowd.stretched(looks.spread, by)
        moved = place(with_looks(fitted, spread=by), dict(zip(members, wider.centres.tolist(), strict=True)))
        if looks.groups:
            return with_groups_apart(moved)
        if not wider.has_overlap(1):
            return moved
        return place(moved, separated(dict(zip(members, wider.outlines(), strict=True))))

    if not model.regions:
        return stretched(spread)
    empty = [region for region in model.regions if not model.members(region)]

    def faults(trial: Model) -> int:
        return intrusion_count(Shown(with_empty_regions_aside(trial, empty) if empty else trial))

    if faults(changed := stretched(spread)):
        lasting = faults(stretched(max(spread, WIDEST_SPREAD)))
        while faults(changed) > lasting and spread < WIDEST_SPREAD:
            changed = stretched(spread := min(WIDEST_SPREAD, math.ceil(spread * 22) / 20))
    return with_groups_apart_in_regions(untangled(changed))


def _sheets(model: Model, members: list[Member], crowd: Crowd) -> list[Crowd]:
    """What can be seen directly in each group. Groups are parted as wholes, not by stretching."""
    looks, hiding, centres = model.looks, hiding_of(model), group_centres(model.looks)
    if not looks.groups:
        return [crowd]
    rows: dict[str, list[int]] = defaultdict(list)
    for row, member in enumerate(members):
        if member not in hiding.box_of:
            rows[looks.group_of.get(member, "")].append(row)
    for row, group in enumerate(hiding.boxes, start=len(members)):
        rows[looks.groups[group].inside].append(row)
    crowd = crowd.joined(Crowd.of(box_outline(looks, group, centres[group]) for group in hiding.boxes))
    return [crowd.taken(np.array(each)) for each in rows.values()]


def _spread_for(crowd: Crowd, least_gap: float) -> float:
    """The stretch that leaves room for arrows, if any two are nearer than `least_gap`."""
    crowd, spread, overlapping = crowd.one_to_a_spot(), 1.0, False
    for a, b in crowd.near_pairs(GAP):
        room = crowd.room(a, b, GAP)
        # What even the widest spread would not part is moved aside afterwards.
        if (counts := (room < 1) & (room * WIDEST_SPREAD >= 1)).any():
            spread = max(spread, 1 / float(room[counts].min()))
            overlapping = overlapping or bool((crowd.room(a, b, least_gap)[counts] < 1).any())
    return math.ceil(spread * 20) / 20 if overlapping else 1.0


def with_groups_apart(model: Model) -> Model:
    """Nothing overlaps, and each group's frame holds only its members. What a box holds is stretched by itself."""
    hiding = hiding_of(model)

    def parted(group: str, items: dict[Item, Outline]) -> dict[Item, Point]:
        stretched: dict[Item, Point] = {}
        if group in hiding.boxes or group in hiding.groups:
            by = _spread_for(Crowd.of(o for item, o in items.items() if not isinstance(item, tuple)), 1)
            items = {item: replace(o, x=o.x * by, y=o.y * by) for item, o in items.items()}
            stretched = {item: outline.centre for item, outline in items.items()}
        moves = separated({item: outline for item, outline in items.items() if not isinstance(item, tuple)})
        moved = {item: replace(items[item], x=x, y=y) for item, (x, y) in moves.items()}
        return stretched | moves | clear_of_frames(items | moved)

    return arranged(model, parted)


def with_groups_apart_in_regions(model: Model) -> Model:
    """Unless that puts a node into a plate or the time region, which would say something false about the numbers."""
    if not model.looks.groups:
        return model
    return min(with_groups_apart(model), model, key=lambda each: intrusion_count(Shown(each)))


def untangled(model: Model) -> Model:
    """What stretching could not mend: strays are moved out of frames, and if that fails all is laid out afresh."""
    diagram, empty = Shown(model), [region for region in model.regions if not model.members(region)]
    hit = {region for region, _ in outsiders(diagram)}.union(*collisions(diagram))
    if not intrusion_count(diagram):
        return model
    model = with_empty_regions_aside(model, empty) if hit.intersection(empty) else model
    diagram.follow(model)
    for name in sorted({name for _, name in outsiders(diagram)})[:MOST_STRAYS]:
        taken, own = Occupancy(), regions_of(model.variables[name])
        frames = (box(frame.bounds) for region, frame in diagram.regions.items() if region not in own)
        for outline in (*frames, *(o for key, o in diagram.items(everything(model)).items() if key != name)):
            taken.add(outline)
        diagram.follow(model := place(model, {name: taken.free_spot(diagram.nodes[name])[0].centre}))
    if not intrusion_count(diagram):
        return model
    model = boxed_layout(model)
    return place(model, separated(Shown(model).outlines(everything(model))))
