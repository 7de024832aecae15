"""Keeping each group's frame clear of all that is not in it. A group moves as one, so it keeps its shape."""

from collections.abc import Callable, Container
from dataclasses import replace

import numpy as np

from pgmstudio.figure.diagram import Diagram, Item
from pgmstudio.figure.groups import box_outline, frame_round, group_centres, middle
from pgmstudio.figure.marks import box
from pgmstudio.figure.shapes import Outline, enclosing
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.edits import place
from pgmstudio.model.grouping import Member, collapsed_groups
from pgmstudio.model.looks import Point

Arranger = Callable[[str, dict[Item, Outline]], dict[Item, Point]]
"""New centres for some of what lies directly in a group. The outermost level is the group without a name."""

GAP, NEAREST = 28, 6


def arranged(model: Model, arrange: Arranger, only_round_groups: bool = False) -> Model:
    """From the innermost groups outwards, each arranged as a frame with all that it holds, or as a box.

    With `only_round_groups`, what lies in a group without inner groups is not looked at.
    """
    looks, diagram = model.looks, Diagram(model, has_arrows=False)
    levels: dict[str, dict[Item, Outline]] = {name: {} for name in ("", *looks.groups)}
    sealed = looks.groups.keys() - {group.inside for group in looks.groups.values()} if only_round_groups else set()
    members: list[Member] = [*model.variables, *looks.notes]
    for member in members:
        if (home := looks.group_of.get(member, "")) not in sealed:
            is_labelled = isinstance(member, str) and model.variables[member].is_parameter
            levels[home][member] = box(diagram.extent(str(member))) if is_labelled else diagram.standing_for(member)
    moves: dict[Item, Point] = {}
    collapsed, middles = collapsed_groups(model), group_centres(looks)
    drifts: dict[str, Point] = {}

    def moved_centre(item: Item) -> Point:
        x, y = middles[item[0]] if isinstance(item, tuple) else diagram.standing_for(item).centre
        dx, dy = moves.get(item, (0, 0))
        return x + dx, y + dy

    for group, items in reversed(levels.items()):
        if group in sealed and group in diagram.groups:
            levels[looks.groups[group].inside][group,] = (
                box_outline(looks, group, middles[group]) if group in collapsed else box(diagram.groups[group].bounds)
            )
        centres = arrange(group, items) if items else {}
        moves |= {item: (x - items[item].x, y - items[item].y) for item, (x, y) in centres.items()}
        moved = (replace(o, x=centres[k][0], y=centres[k][1]) if k in centres else o for k, o in items.items())
        if group and (inner := enclosing(outline.bounds for outline in moved)):
            outline = box(frame_round(looks, group, inner).bounds)
            x, y = middle(map(moved_centre, items))
            if group in collapsed:  # whatever happens inside, the box stays where it is
                outline = box_outline(looks, group, middles[group])
                drifts[group] = outline.x - x, outline.y - y
            else:
                middles[group] = x, y
            levels[looks.groups[group].inside][group,] = outline

    def total(item: Item, group: str) -> Point:
        (dx, dy), (x, y) = moves.get(item, (0, 0)), carried[group]
        return x + dx, y + dy

    carried: dict[str, Point] = {"": (0, 0)}
    for name, record in looks.groups.items():
        (x, y), (dx, dy) = total((name,), record.inside), drifts.get(name, (0, 0))
        carried[name] = x + dx, y + dy
    places: dict[Member, Point] = {}
    for member in members if moves or any(map(any, drifts.values())) else ():
        if any(shift := total(member, looks.group_of.get(member, ""))):
            x, y = looks.positions.get(member, (0, 0)) if isinstance(member, str) else looks.notes[member].position
            places[member] = x + shift[0], y + shift[1]
    return place(model, places)


def clear_of_frames(items: dict[Item, Outline], only: Container[Item] | None = None) -> dict[Item, Point]:
    """Room is let in between columns and between rows, so what was left of, above or level with another stays so."""
    frames = [place for place, item in enumerate(items) if isinstance(item, tuple) and (only is None or item in only)]
    centres = np.array([outline.centre for outline in items.values()], dtype=np.float64)
    halves = np.array([(outline.width, outline.height) for outline in items.values()]) / 2
    _, first, which = np.unique(centres, axis=0, return_index=True, return_inverse=True)
    start = (centres.min(axis=0) + centres.max(axis=0)) / 2
    for frame in frames:
        twins = np.flatnonzero(which.ravel() == which.ravel()[frame])
        centres[twins, 0] = centres[first[which.ravel()[frame]], 0] + np.arange(len(twins))
    is_changed = False
    for axis in (0, 1):
        needs = []
        for frame in frames:
            apart, reach = abs(centres - centres[frame]), halves + halves[frame]
            shares = apart / (reach + GAP)
            meets = (apart < reach + NEAREST).all(axis=1) & (apart[:, axis] > 0)
            for other in np.flatnonzero(meets & ((shares[:, 0] >= shares[:, 1]) | bool(axis))).tolist():
                needs.append((frame, other, float(reach[other, axis]) + GAP))
        if needs:
            centres[:, axis], is_changed = _widened(centres[:, axis], needs), True
    centres += np.round(start - (centres.min(axis=0) + centres.max(axis=0)) / 2)
    return dict(zip(items, map(tuple, centres.tolist()), strict=True)) if is_changed else {}


def _widened(places: Floats, needs: list[tuple[int, int, float]]) -> Floats:
    """With each pair at least so far apart, and no distance shorter than before."""
    lines, line_of = np.unique(places, return_inverse=True)
    earlier: dict[int, list[tuple[int, float]]] = {}
    for a, b, distance in needs:
        low, high = sorted((int(line_of[a]), int(line_of[b])))
        earlier.setdefault(high, []).append((low, distance - (lines[high] - lines[low])))
    shifts = np.zeros(len(lines))
    for line in range(1, len(lines)):
        shifts[line] = max([shifts[line - 1], *(shifts[low] + lacking for low, lacking in earlier.get(line, ()))])
    return np.asarray(places + np.ceil(shifts)[line_of])
