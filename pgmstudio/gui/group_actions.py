"""What the canvas, the menus and the docks do to groups. Each is one undo step."""

from dataclasses import replace
from functools import reduce

from pgmstudio.figure.opening import with_collapsed, with_members_added, with_members_released
from pgmstudio.gui.document import Document
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.grouping import collapsed_groups, contents, selection_of, straddled_region, title_of, with_contents
from pgmstudio.model.looks import Selection


def collapse(document: Document, groups: list[str], collapsed: bool = True) -> bool:
    def change(model: Model) -> Model:
        return _taken_back(document, edits.set_collapsed(model, groups, collapsed)) or with_collapsed(
            model, groups, collapsed
        )

    document.look_round(None)
    return document.edit(f"{'Collapse' if collapsed else 'Open'} group{'s' * (len(groups) > 1)}", change)


def _taken_back(document: Document, wanted: Model) -> Model | None:
    """If groups have only opened and collapsed since they were like this, the room made since is given back."""
    for step in reversed(document.history.done):
        before, after = step.before.looks, step.after.looks
        is_switch = before.groups != after.groups and before.groups.keys() == after.groups.keys()
        if step.before.variables is not step.after.variables or not (is_switch or before is after):
            break
        if before.group_of != wanted.looks.group_of:
            break
        if is_switch and before.groups == wanted.looks.groups:
            return replace(wanted, looks=before)
    return None


def toggle(document: Document, group: str) -> None:
    if collapse(document, [group], group not in collapsed_groups(document.model)):
        document.select(Selection(groups=(group,)))


def collapse_all(document: Document) -> None:
    """Those that can be. If none can, the first says why."""
    held = contents(document.model.looks)
    able = [group for group, members in held.items() if straddled_region(document.model, members) is None]
    if collapse(document, able or list(held)) and (left := len(held) - len(able)):
        document.noticed.emit(
            f"{left:,} of the groups stayed open: a box cannot cross a plate’s edge or lie in the time region."
        )


def rename(document: Document, group: str, title: str, gesture: object = None) -> bool:
    if group not in document.model.looks.groups:  # ungrouped while its name was being typed
        return True
    title = title.strip()
    is_same = title in ("", title_of(document.model.looks, group))
    is_done = is_same or document.edit("Rename", lambda model: edits.rename_group(model, group, title), gesture)
    document.select(Selection(groups=(title if is_done and not is_same else group,)))
    return is_done


def ungroup(document: Document, groups: list[str]) -> None:
    freed = with_contents(document.model.looks, Selection(groups=tuple(groups)))
    if document.edit("Ungroup", lambda model: reduce(edits.ungroup, groups, with_collapsed(model, groups, False))):
        document.select(selection_of(freed.members))


def add_selection(document: Document, group: str) -> None:
    document.look_round(None)
    document.edit("Add to group", lambda model: with_members_added(model, group, document.selection))


def release_selection(document: Document) -> None:
    document.edit("Remove from group", lambda model: with_members_released(model, document.selection))
