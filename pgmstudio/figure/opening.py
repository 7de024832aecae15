"""Opening and collapsing groups and changing their members, with room made so that nothing is covered."""

from collections.abc import Iterable

import numpy as np

from pgmstudio.figure.diagram import Diagram, Item
from pgmstudio.figure.group_spacing import GAP, arranged, clear_of_frames
from pgmstudio.figure.groups import group_centres
from pgmstudio.figure.intrusions import intrusion_count
from pgmstudio.figure.marks import box
from pgmstudio.figure.shapes import Outline, holds
from pgmstudio.figure.shown import Shown
from pgmstudio.figure.spacing import untangled
from pgmstudio.model.core import Model
from pgmstudio.model.edits.groups import leave_group, move_to_group, set_collapsed
from pgmstudio.model.edits.looks import move, with_regions_fitted
from pgmstudio.model.grouping import collapsed_groups, groups_round, hiding_of, lineage
from pgmstudio.model.looks import Point, Selection


def with_collapsed(model: Model, groups: Iterable[str], collapsed: bool) -> Model:
    groups = list(groups)
    return _with_room_round(model, set_collapsed(model, groups, collapsed), groups) if groups else model


def closed_round(model: Model, selection: Selection) -> list[str]:
    """The collapsed groups that hide any of the selection."""
    looks, collapsed = model.looks, collapsed_groups(model)
    if not collapsed:
        return []
    members = (*selection.members, *(name for arrow in selection.arrows for name in arrow))
    members += tuple(model.members(region)[0] for region in hiding_of(model).regions.intersection(selection.regions))
    outer = {group for member in members for group in groups_round(looks, member)}
    outer.update(group for name in selection.groups if name in looks.groups for group in lineage(looks, name)[:-1])
    return [group for group in collapsed if group in outer]


def _with_room_round(before: Model, model: Model, groups: Iterable[str]) -> Model:
    """Their neighbours step aside, and so do those of the groups round them."""
    changed = {(each,) for group in groups if group in model.looks.groups for each in lineage(model.looks, group)}

    def parted(_: str, items: dict[Item, Outline]) -> dict[Item, Point]:
        own = [item for item in items if item in changed]
        if not own or not (centres := clear_of_frames(items, changed)):
            return {}
        dx, dy = np.mean([np.subtract(items[item].centre, centres[item]) for item in own], axis=0).round().tolist()
        return {item: (x + dx, y + dy) for item, (x, y) in centres.items()}

    roomy = arranged(model, parted, only_round_groups=True)
    if not model.regions:
        return roomy
    roomy = roomy if roomy.looks == model.looks else with_regions_fitted(roomy)
    return untangled(roomy) if intrusion_count(Shown(roomy)) > intrusion_count(Shown(before)) else roomy


def with_members_added(model: Model, group: str, selection: Selection) -> Model:
    """What lies outside its frame is brought below its other members. A box stays where it is."""
    joined, whole = move_to_group(model, group, selection), Diagram(model)
    frame, newcomers = whole.groups.get(group), Shown(model).bounds(selection)
    if frame is None or newcomers is None or joined.looks == model.looks:
        return joined
    is_box, target, own = group in collapsed_groups(model), box(frame.bounds), box(newcomers)
    if is_box or not holds(frame.bounds, own.centre):
        below = frame.bounds[3] + GAP + own.height / 2
        joined = move(joined, selection, round(target.x - own.x), round(below - own.y))
    if is_box:
        (x, y), (now_x, now_y) = group_centres(model.looks)[group], group_centres(joined.looks)[group]
        joined = move(set_collapsed(joined, group), Selection(groups=(group,)), x - now_x, y - now_y)
    return _with_room_round(model, joined, [group])


def with_members_released(model: Model, selection: Selection) -> Model:
    looks = model.looks
    homes = {looks.group_of.get(member, "") for member in selection.members}
    homes.update(looks.groups[group].inside for group in selection.groups)
    return _with_room_round(model, leave_group(model, selection), homes)
