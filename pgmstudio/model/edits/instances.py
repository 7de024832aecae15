"""Keeping each finding with its instance when a plate changes its size or its order."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.edits.evidence import with_each_evidence
from pgmstudio.model.errors import InvalidModel, MissingNumbers, listed
from pgmstudio.model.plates import Cells, Instances
from pgmstudio.model.repetition import count_from, instances_of, plate_size
from pgmstudio.model.series import Series
from pgmstudio.model.timeline import Findings


def nodes_with_data(model: Model, plate: str) -> list[str]:
    """In the evidence, or in any other sequence or case."""
    sets = model.evidence, *model.time.sequences.values(), *model.cases.values()
    return [name for name in model.members(plate) if any(isinstance(each.get(name), Series) for each in sets)]


def pickers_of(model: Model) -> dict[str, list[str]]:
    """For each plate, the nodes whose states pick one of its instances."""
    found: dict[str, list[str]] = {}
    for variable in model.variables.values() if model.variables.in_plates else ():
        for link in variable.links:
            spare = model.plates.in_order(model.variables[link.parent].plates - variable.plates)
            for plate, picker in zip(spare, link.index, strict=False):
                found.setdefault(plate, []).append(picker.parent)
    return found


def with_instances_carried(before: Model, after: Model) -> Model:
    """After a change that may have resized plates: each finding at its old instance, if that is still there.

    A plate with data keeps its size as a number when the parameter that gave it is gone.
    """
    for name, plate in after.plates.items():
        if plate_size(after, name) is None and (size := plate_size(before, name)) and nodes_with_data(after, name):
            if (count := count_from(str(plate.size), after.variables)) is not None:
                raise InvalidModel(f"The plate {name} has data, so its size cannot be {count}.")
            after = replace(after, plates=after.plates.updated({name: replace(plate, size=size)}))
    if after.cells == before.cells and all(plate_size(after, n) == plate_size(before, n) for n in after.plates):
        return after
    return _with_sources(before, after, lambda new: new.coordinates)


def with_picked_reordered(model: Model, picker: str, order: Sequence[int]) -> Model:
    """The instances that a node's states pick take the states' new order, given as their old positions."""
    for name, pickers in pickers_of(model).items():
        if picker not in pickers:
            continue
        if others := sorted(set(pickers) - {picker}):
            raise InvalidModel(
                f"The states of {picker} pick the instances of {name} in order, as do those of {listed(others)}, "
                "so they cannot be reordered."
            )
        if plate_size(model, name) == len(order):
            model = _reordered(model, name, np.array(order))
    return model


def _reordered(model: Model, name: str, order: Indices) -> Model:
    plate, cells = model.plates[name], list(model.cells)
    for at, each in enumerate(cells):
        if name in each.plates:
            axis = each.plates.index(name)
            coordinates = each.coordinates[each.coordinates[:, axis] < len(order)]
            coordinates[:, axis] = np.argsort(order)[coordinates[:, axis]]
            cells[at] = Cells(each.plates, coordinates)
    names = tuple(plate.instances[at] for at in order) if plate.instances else ()
    after = replace(model, plates=model.plates.updated({name: replace(plate, instances=names)}), cells=tuple(cells))
    return _with_sources(
        model, after, lambda new: {each: order[at] if each == name else at for each, at in new.coordinates.items()}
    )


def _with_sources(before: Model, after: Model, old_coordinates: Callable[[Instances], dict[str, Indices]]) -> Model:
    def carried(name: str, series: Series) -> Series | None:
        try:
            old, new = (instances_of(each, after.variables[name].plates) for each in (before, after))
        except MissingNumbers:
            return None
        sources = old.find(old_coordinates(new))
        steps = np.arange(-(-len(series) // max(1, len(old))))[:, None]
        return series.taken(np.where(sources < 0, -1, steps * len(old) + sources).ravel())

    def change(evidence: Findings) -> Findings:
        pairs = (
            (name, carried(name, each) if isinstance(each, Series) and after.variables[name].plates else each)
            for name, each in evidence.items()
        )
        return Findings({name: each for name, each in pairs if each is not None})

    return with_each_evidence(after, change)
