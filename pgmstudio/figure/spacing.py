"""Keeping nodes clear of each other, and of the frames that they are not in."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count, product
from typing import TypeVar

from pgmstudio.figure.boxed_layout import boxed_layout
from pgmstudio.figure.diagram import Diagram, Item, node_outlines
from pgmstudio.figure.framed_layout import with_empty_regions_aside
from pgmstudio.figure.group_spacing import arranged, clear_of_frames
from pgmstudio.figure.groups import box_outline, group_centres
from pgmstudio.figure.intrusions import collisions, intrusion_count, outsiders
from pgmstudio.figure.marks import box
from pgmstudio.figure.shapes import Outline, note_outline
from pgmstudio.figure.shown import Shown
from pgmstudio.model.core import Model
from pgmstudio.model.edits import place
from pgmstudio.model.edits.looks import with_looks, with_regions_fitted
from pgmstudio.model.edits.parts import everything
from pgmstudio.model.edits.regions import regions_of
from pgmstudio.model.grouping import hiding_of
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
    outlines: dict[str | int, Outline] = dict(node_outlines(with_looks(model, view=view)).items())
    outlines.update((key, note_outline(note)) for key, note in model.looks.notes.items())
    old = model.looks.spread
    base = {key: o.at(o.x / old, o.y / old) for key, o in outlines.items()}
    hiding, centres = hiding_of(model), group_centres(model.looks)
    sheets: dict[str, list[Outline]] = defaultdict(list)  # groups are parted as wholes, not by stretching
    for key, outline in base.items():
        if key not in hiding.box_of:
            sheets[model.looks.group_of.get(key, "")].append(outline)
    for group in hiding.boxes:
        at = centres[group][0] / old, centres[group][1] / old
        sheets[model.looks.groups[group].inside].append(box_outline(model.looks, group, at))
    spread = max((_spread_for(sheet, least_gap) for sheet in sheets.values()), default=1.0)
    fitted = with_looks(with_regions_fitted(model), view=view)

    def stretched(by: float) -> Model:
        wider = {key: o.at(o.x * by, o.y * by) for key, o in base.items()}
        moved = place(with_looks(fitted, spread=by), {key: o.centre for key, o in wider.items()})
        return with_groups_apart(moved) if model.looks.groups else place(moved, separated(wider))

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


def _spread_for(outlines: Iterable[Outline], least_gap: float) -> float:
    """The stretch that leaves room for arrows, if any two are nearer than `least_gap`."""
    taken, spread, overlapping = Occupancy(), 1.0, False
    for outline in {each.centre: each for each in outlines}.values():
        for other in taken.crowding(outline, GAP):
            # What even the widest spread would not part is moved aside afterwards.
            if (room := room_between(outline, other, GAP)) * WIDEST_SPREAD >= 1:
                spread, overlapping = max(spread, 1 / room), overlapping or room_between(outline, other, least_gap) < 1
        taken.add(outline)
    return math.ceil(spread * 20) / 20 if overlapping else 1.0


def with_groups_apart(model: Model) -> Model:
    """Nothing overlaps, and each group's frame holds only its members. What a box holds is stretched by itself."""
    hiding = hiding_of(model)

    def parted(group: str, items: dict[Item, Outline]) -> dict[Item, Point]:
        stretched: dict[Item, Point] = {}
        if group in hiding.boxes or group in hiding.groups:
            by = _spread_for((outline for item, outline in items.items() if not isinstance(item, tuple)), 1)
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
