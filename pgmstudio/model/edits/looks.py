"""Edits that change the picture and no number."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.grouping import with_contents
from pgmstudio.model.looks import Arrow, Bounds, Note, Point, Selection

COLOR_PATTERN = "^#[0-9a-fA-F]{6}$"
LARGEST_BEND = 2.0


def with_looks(model: Model, **changes: Any) -> Model:
    return replace(model, looks=replace(model.looks, **changes))


def tidy(point: Point) -> Point:
    """Within bounds, and short in a file."""
    x, y = point
    if x % 1 == 0 == y % 1 and abs(x) <= limits.COORDINATE >= abs(y):  # nearly all, and far quicker
        return float(x) + 0.0, float(y) + 0.0
    return _tidy(float(x)), _tidy(float(y))


def _tidy(value: float) -> float:
    if not abs(value) <= limits.COORDINATE:
        value = max(-limits.COORDINATE, min(limits.COORDINATE, value))
    return (value if value % 1 == 0 else round(value, 2)) + 0.0  # rounding is slow


def tidy_bounds(bounds: Bounds) -> Bounds:
    return *tidy(bounds[:2]), *tidy(bounds[2:])


def place(model: Model, centres: Mapping[str, Point] | Mapping[str | int, Point]) -> Model:
    """Put nodes (by name) and notes (by number) at these centres."""
    looks = model.looks
    nodes = {model.variables[key].name: tidy(at) for key, at in centres.items() if isinstance(key, str)}
    notes = {k: replace(looks.notes[k], position=tidy(at)) for k, at in centres.items() if isinstance(k, int)}
    return with_looks(model, positions=looks.positions.updated(nodes), notes=looks.notes.updated(notes))


def centres_of(model: Model, selection: Selection) -> dict[str | int, Point]:
    looks = model.looks
    centres: dict[str | int, Point] = {n: looks.positions[n] for n in selection.nodes if n in looks.positions}
    return centres | {note: looks.notes[note].position for note in selection.notes}


def move(model: Model, selection: Selection, dx: float, dy: float) -> Model:
    """A region carries its nodes, and the regions that have no others. A group carries all that it holds."""
    selection = with_contents(model.looks, selection)
    if selection.regions:
        carried = {name for region in selection.regions for name in model.members(region)}
        boxes = {
            region: tidy_bounds((left + dx, top + dy, right + dx, bottom + dy))
            for region, (left, top, right, bottom) in model.looks.regions.items()
            if region in selection.regions or (model.members(region) and carried.issuperset(model.members(region)))
        }
        model, selection = (
            with_looks(model, regions=model.looks.regions.updated(boxes)),
            selection | Selection(tuple(carried)),
        )
    return place(model, {key: (x + dx, y + dy) for key, (x, y) in centres_of(model, selection).items()})


def set_color(model: Model, selection: Selection, color: str | None) -> Model:
    """Colour nodes and notes with `#rrggbb`; None is the default colour."""
    if color is not None and not re.fullmatch(COLOR_PATTERN, color):
        raise InvalidModel(f"“{color}” is not a colour of the form #rrggbb.")
    looks, names = model.looks, [model.variables[name].name for name in selection.nodes]
    colors = looks.colors.updated(dict.fromkeys(names, color)) if color else looks.colors.without(names)
    notes = looks.notes.updated({key: replace(looks.notes[key], color=color) for key in selection.notes})
    return with_looks(model, colors=colors, notes=notes)


def bend_arrow(model: Model, arrow: Arrow, bend: float) -> Model:
    if not model.variables.has_arrow(arrow):
        raise InvalidModel(f"There is no arrow from {arrow[0]} to {arrow[1]}.")
    bend, bends = round(max(-LARGEST_BEND, min(LARGEST_BEND, float(bend))), 3), model.looks.bends
    return with_looks(model, bends=bends.updated({arrow: bend}) if bend else bends.without([arrow]))


def next_note(model: Model) -> int:
    """The number that the next note will get."""
    return max(model.looks.notes, default=0) + 1


def add_note(model: Model, text: str, position: Point, color: str | None = None) -> Model:
    note = Note(text, tidy(position), color)
    return with_looks(model, notes=model.looks.notes.updated({next_note(model): note}))


def set_note_text(model: Model, note: int, text: str) -> Model:
    """A note left without text goes away."""
    notes = model.looks.notes
    changed = notes.updated({note: replace(notes[note], text=text)}) if text.strip() else notes.without([note])
    return with_looks(model, notes=changed, group_of=model.looks.group_of.without(notes.keys() - changed.keys()))


def with_regions_fitted(model: Model, regions: Iterable[str] | None = None) -> Model:
    """These regions, or all, shrink to their nodes. One that has none stays as it was drawn."""
    chosen = model.looks.regions if regions is None else regions
    return with_looks(model, regions=model.looks.regions.without(filter(model.members, chosen)))
