"""Named groups of nodes and notes, which may nest and collapse. They change no number and no position."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import reduce
from typing import Any

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import with_looks, with_regions_fitted
from pgmstudio.model.errors import InvalidModel, suggestion
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.grouping import Member, contents, groups_round, lineage, straddled_region, title_of, with_contents
from pgmstudio.model.looks import TIME, Group, Selection


def add_group(
    model: Model,
    name: str,
    members: Iterable[Member] = (),
    *,
    inside: str = "",
    label: str = "",
    notes: str = "",
    collapsed: bool = False,
) -> Model:
    """`members` are names of nodes and numbers of notes. The group that it is `inside` must be there already."""
    looks, members = model.looks, list(members)
    _require_unused(model, name)
    if inside and inside not in looks.groups:
        raise InvalidModel(f"The group {name} lies in “{inside}”, which is not an earlier group.")
    limits.require(len(lineage(looks, inside)) + 1, limits.NESTING, f"The group {name}", "levels")
    _require_members(model, name, members)
    groups = looks.groups.updated({name: Group(inside, label, notes, collapsed)})
    return with_looks(model, groups=groups, group_of=looks.group_of.updated(dict.fromkeys(members, name)))


def group_selection(model: Model, name: str, selection: Selection) -> Model:
    """The new group lies in the innermost one that holds all of the selection."""
    looks = model.looks
    rounds = [
        *(groups_round(looks, member) for member in selection.members),
        *(lineage(looks, _record(model, group).inside) for group in selection.groups),
    ]
    if not rounds:
        raise InvalidModel("A group needs at least one node or note.")
    shared = [level[0] for level in zip(*rounds, strict=False) if len(set(level)) == 1]
    return move_to_group(add_group(model, name, inside=shared[-1] if shared else ""), name, selection)


def move_to_group(model: Model, name: str, selection: Selection) -> Model:
    """Nodes, notes and groups join this group, or for the empty name none. A group that is all selected stays whole."""
    looks = model.looks
    _require_members(model, name, selection.members)
    for group in (*selection.groups, *filter(None, [name])):
        _record(model, group)
    above = lineage(looks, name)
    if circular := [group for group in selection.groups if group in above]:
        raise InvalidModel(f"The group {title_of(looks, circular[0])} cannot lie inside itself.")
    whole = whole_groups(model, selection) - set(above)
    outermost = {g: replace(looks.groups[g], inside=name) for g in whole if looks.groups[g].inside not in whole}
    loose = [member for member in selection.members if looks.group_of.get(member) not in whole]
    group_of = looks.group_of.updated(dict.fromkeys(loose, name)) if name else looks.group_of.without(loose)
    return without_emptied_groups(model, _with_groups(model, looks.groups.updated(outermost), group_of))


def whole_groups(model: Model, selection: Selection) -> set[str]:
    """The selected groups, those inside them, and those of which every one of several members is selected."""
    looks, all_of_it = model.looks, with_contents(model.looks, selection)
    chosen, whole = set(all_of_it.members), set(selection.groups)
    for name, members in contents(looks).items():
        if looks.groups[name].inside in whole or (len(members) > 1 and chosen.issuperset(members)):
            whole.add(name)
    return whole


def leave_group(model: Model, selection: Selection) -> Model:
    """Each part goes one level out."""
    looks = model.looks

    def outer(group: str) -> str:
        return group and _record(model, group).inside

    groups = {name: replace(_record(model, name), inside=outer(outer(name))) for name in selection.groups}
    homes = {member: outer(looks.group_of.get(member, "")) for member in selection.members}
    return without_emptied_groups(
        model, _with_groups(model, looks.groups.updated(groups), looks.group_of.updated(homes))
    )


def ungroup(model: Model, name: str) -> Model:
    """What it held stays, one level out."""
    return _redirected(model, model.looks.groups.without([name]), {name: _record(model, name).inside})


def rename_group(model: Model, name: str, new_name: str) -> Model:
    """It shows under the new name, so a label that it had goes."""
    if new_name != name:
        _require_unused(model, new_name)
    groups = _changed(model, name, label="").looks.groups
    return _redirected(model, groups.renamed({name: new_name}), {name: new_name})


def describe_group(model: Model, name: str, notes: str) -> Model:
    return _changed(model, name, notes=notes)


def set_collapsed(model: Model, names: str | Iterable[str], collapsed: bool = True) -> Model:
    """The plates round them and in them shrink to their nodes."""
    held, names = contents(model.looks), [names] if isinstance(names, str) else list(names)
    changed = {
        n: replace(group, collapsed=collapsed) for n in names if (group := _record(model, n)).collapsed != collapsed
    }
    for name in names if collapsed else ():
        if (region := straddled_region(model, held[name])) is not None:
            fault = "only part of the time region" if region == TIME else f"part of the plate {region}, and other nodes"
            raise InvalidModel(f"The group {title_of(model.looks, name)} cannot be collapsed: it holds {fault}.")
    members = {member for name in changed for member in held[name]}
    touched = [region for region in model.looks.regions if not members.isdisjoint(model.members(region))]
    return with_looks(with_regions_fitted(model, touched), groups=model.looks.groups.updated(changed))


def without_emptied_groups(before: Model, after: Model) -> Model:
    if not after.looks.groups:
        return after
    then = contents(before.looks)
    return reduce(ungroup, (name for name, now in contents(after.looks).items() if then.get(name) and not now), after)


def _record(model: Model, name: str) -> Group:
    if name not in model.looks.groups:
        raise InvalidModel(f"There is no group called “{name}”.{suggestion(name, model.looks.groups)}")
    return model.looks.groups[name]


def _changed(model: Model, name: str, **changes: Any) -> Model:
    return with_looks(model, groups=model.looks.groups.updated({name: replace(_record(model, name), **changes)}))


def _require_unused(model: Model, name: str) -> None:
    if not name.strip() or name in model.looks.groups:
        raise InvalidModel(f"There already is a group called “{name}”." if name.strip() else "A group needs a name.")


def _require_members(model: Model, name: str, members: Iterable[Member]) -> None:
    if strangers := [each for each in members if each not in model.variables and each not in model.looks.notes]:
        raise InvalidModel(f"The group {name} has “{strangers[0]}”, which is neither a node nor a note.")


def _redirected(model: Model, groups: Mapping[str, Group], homes: Mapping[str, str]) -> Model:
    """What lay in one of the keys of `homes` lies in its value."""
    moved = {name: replace(group, inside=homes.get(group.inside, group.inside)) for name, group in groups.items()}
    return _with_groups(model, moved, {member: homes.get(own, own) for member, own in model.looks.group_of.items()})


def _with_groups(model: Model, groups: Mapping[str, Group], group_of: Mapping[Member, str]) -> Model:
    """Each after the one that it lies in, and otherwise in the order given."""
    loose, ordered = replace(model.looks, groups=FrozenMap(groups)), {}
    for name in groups:
        line = lineage(loose, name)
        limits.require(len(line), limits.NESTING, f"The group {name}", "levels")
        ordered.update({each: groups[each] for each in line})
    return with_looks(model, groups=FrozenMap(ordered), group_of=FrozenMap({m: g for m, g in group_of.items() if g}))
