"""The one slice, and the one instance of each plate, that a compact diagram shows the numbers of."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pgmstudio.model.core import Model
from pgmstudio.model.errors import MissingNumbers
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import TIME
from pgmstudio.model.plates import Instances
from pgmstudio.model.repetition import Instance, instances_of, plate_size, steps_of

Focus = FrozenMap[str, int]
"""By region; 0 for those left out."""


class Focused(NamedTuple):
    instance: Instance
    place: int
    """In the node's series."""
    stride: int
    """From there to the same instance in the next slice."""


def focused(model: Model, focus: Focus, name: str) -> Focused | None:
    """The nearest instance that exists. None for a node that does not repeat, or whose plate has no size."""
    variable = model.variables[name]
    try:
        instances = instances_of(model, variable.plates)
        step = min(focus.get(TIME, 0), steps_of(model) - 1) if variable.in_time else 0
    except MissingNumbers:
        return None
    if not variable.repeats or not len(instances):
        return None
    wanted = [min(focus.get(plate, 0), size - 1) for plate, size in zip(instances.plates, instances.shape, strict=True)]
    key = position = int(np.ravel_multi_index(wanted, instances.shape)) if wanted else 0
    if not instances.is_dense:
        position = max(0, int(np.searchsorted(instances.keys, key, "right")) - 1)
        wanted = list(map(int, np.unravel_index(instances.keys[position], instances.shape)))
    coordinates = (step, *wanted) if variable.in_time else tuple(wanted)
    return Focused(Instance(name, coordinates), step * len(instances) + position, len(instances))


def outer_first(model: Model, plates: Iterable[str]) -> tuple[str, ...]:
    """As they nest, whichever was drawn first. Of two with the same nodes, one whose instances have names is outer."""
    if len(ordered := model.plates.in_order(plates)) < 2:
        return ordered
    members = {plate: set(model.members(plate)) for plate in ordered}

    def holds(outer: str, inner: str) -> bool:
        is_named = bool(model.plates[outer].instances) and not model.plates[inner].instances
        return members[outer] > members[inner] or (members[outer] == members[inner] and is_named)

    return tuple(sorted(ordered, key=lambda inner: sum(holds(outer, inner) for outer in ordered)))


def title_in_plate(model: Model, plate: str, number: int) -> str:
    return names[number] if (names := model.plates[plate].instances) else f"{number:,}"


def instance_title(model: Model, instances: Instances, position: int) -> str:
    """Its names in each plate, or else its numbers, from the outermost plate in."""
    at = np.unravel_index(position if instances.is_dense else instances.keys[position], instances.shape)
    numbers = dict(zip(instances.plates, map(int, at), strict=True))
    return ", ".join(title_in_plate(model, plate, numbers[plate]) for plate in outer_first(model, numbers))


def instances_in_focus(model: Model, focus: Focus) -> list[str]:
    """For each plate that has a size, which instance the bars are for."""
    sizes = {plate: plate_size(model, plate) for plate in outer_first(model, model.plates)}
    places = {plate: min(focus.get(plate, 0), size - 1) for plate, size in sizes.items() if size}
    return [f"{plate}: {title_in_plate(model, plate, place)}" for plate, place in places.items()]
