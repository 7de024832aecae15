"""What lies in which group, and what the collapsed ones hide."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pgmstudio.model.core import Model
from pgmstudio.model.looks import TIME, Looks, Selection

Member = str | int
"""The name of a node, or the number of a note."""


def title_of(looks: Looks, group: str) -> str:
    return looks.groups[group].label or group


def lineage(looks: Looks, group: str) -> list[str]:
    """The group and those round it, the outermost first. The empty name is no group."""
    found = []
    while group:
        found.append(group)
        group = looks.groups[group].inside
    return found[::-1]


def groups_round(looks: Looks, member: Member) -> list[str]:
    return lineage(looks, looks.group_of.get(member, ""))


def contents(looks: Looks) -> dict[str, list[Member]]:
    """Of each group, with those of the groups inside it."""
    found: dict[str, list[Member]] = {name: [] for name in looks.groups}
    for member, group in looks.group_of.items():
        found[group].append(member)
    for name, record in reversed(looks.groups.items()):
        if record.inside:
            found[record.inside] += found[name]
    return found


def selection_of(members: Iterable[Member]) -> Selection:
    members = list(members)
    return Selection(
        tuple(m for m in members if isinstance(m, str)), (), tuple(m for m in members if isinstance(m, int))
    )


def with_contents(looks: Looks, selection: Selection) -> Selection:
    """With the nodes and notes of the selected groups."""
    if not selection.groups:
        return selection
    held = contents(looks)
    return selection | selection_of(member for group in selection.groups for member in held[group])


def straddled_region(model: Model, members: Iterable[Member]) -> str | None:
    """A region that one box for these nodes could neither lie in nor hide. Only plates can hold a box."""
    nodes = set(selection_of(members).nodes) if model.variables.repeats else set()
    for region in model.regions if nodes else ():
        own = set(model.members(region))
        if not (nodes.isdisjoint(own) or own <= nodes or (nodes <= own and region != TIME)):
            return region
    return None


@dataclass(frozen=True)
class Hiding:
    boxes: dict[str, list[Member]] = field(default_factory=dict)
    """The groups that show as a box, each with all that it holds."""
    box_of: dict[Member, str] = field(default_factory=dict)
    groups: dict[str, str] = field(default_factory=dict)
    """Those inside a box, each with that box."""
    regions: frozenset[str] = frozenset()

    def seen(self, selection: Selection) -> Selection:
        """A box stands for whatever is selected inside it."""
        if not self.boxes:
            return selection
        members, box_of = selection.members, self.box_of
        groups = [*(self.groups.get(g, g) for g in selection.groups), *(box_of[m] for m in members if m in box_of)]
        return selection_of(member for member in members if member not in box_of) | Selection(
            arrows=tuple(arrow for arrow in selection.arrows if box_of.keys().isdisjoint(arrow)),
            regions=tuple(region for region in selection.regions if region not in self.regions),
            groups=tuple(groups),
        )


def collapsed_groups(model: Model) -> dict[str, list[Member]]:
    """With their contents. One that has come to straddle a region counts as open, since its box would mislead."""
    names = [name for name, group in model.looks.groups.items() if group.collapsed]
    held = contents(model.looks) if names else {}
    return {name: held[name] for name in names if held[name] and straddled_region(model, held[name]) is None}


def hiding_of(model: Model) -> Hiding:
    if not (collapsed := collapsed_groups(model)):
        return Hiding()
    inner: dict[str, str] = {}
    for name, group in model.looks.groups.items():
        if group.inside in inner or group.inside in collapsed:
            inner[name] = inner.get(group.inside, group.inside)
    boxes = {name: members for name, members in collapsed.items() if name not in inner}
    box_of = {member: name for name, members in boxes.items() for member in members}
    regions = set()
    for region in model.regions:
        own = model.members(region)
        box, *others = {box_of.get(name) for name in own} or {None}
        if box and not others and (region == TIME or len(own) < len(selection_of(boxes[box]).nodes)):
            regions.add(region)
    return Hiding(boxes, box_of, inner, frozenset(regions))
