"""Plates and the time region: making them, sizing them, and which nodes lie in them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.evidence import with_each_evidence
from pgmstudio.model.edits.instances import nodes_with_data, pickers_of, with_instances_carried
from pgmstudio.model.edits.looks import tidy_bounds, with_looks
from pgmstudio.model.edits.relinking import relinked
from pgmstudio.model.errors import InvalidModel, listed
from pgmstudio.model.findings import Finding, Shaded, is_certain, is_forced
from pgmstudio.model.links import Link
from pgmstudio.model.looks import TIME, Bounds
from pgmstudio.model.plates import Cells, Plate
from pgmstudio.model.repetition import find_instance, plate_size
from pgmstudio.model.series import Series
from pgmstudio.model.timeline import Findings
from pgmstudio.model.variable import Variable


def regions_of(variable: Variable) -> frozenset[str]:
    return variable.plates | {TIME} if variable.in_time else variable.plates


def set_regions(model: Model, regions: Mapping[str, Collection[str]]) -> Model:
    """Put each of these nodes in just these plates, and in time if TIME is among them.

    Lags, indices and aggregates that no longer apply go, and so do the findings on a node that moves.
    """
    before, moved = model.variables, {}
    for name, wanted in regions.items():
        if frozenset(wanted) != regions_of(before[name]):
            plates = frozenset(plate for plate in wanted if plate != TIME and model.plates[plate])
            limits.require(len(plates), limits.PLATES_PER_NODE, name, "plates")
            moved[name] = replace(before[name], in_time=TIME in wanted, plates=plates)
    if not moved:
        return model
    after, changed = before | moved, dict(moved)
    for name in {*moved, *(child for each in moved for child in before.children[each])}:
        links = [_allowed(link, after[link.parent], after[name]) for link in after[name].links]
        if tuple(links) != before[name].links:
            changed[name] = relinked(before, after[name], [link for link in links if link is not None])

    def left(name: str, finding: Finding) -> Finding | None:
        is_seen = isinstance(finding, Series) or (is_certain(before[name], finding) and not is_forced(finding))
        stays_shaded = is_seen and bool(moved[name].plates) and not before[name].is_parameter
        return Shaded() if stays_shaded or isinstance(finding, Shaded) else None

    def carried(evidence: Findings) -> Findings:
        pairs = ((name, left(name, each) if name in moved else each) for name, each in evidence.items())
        return Findings({name: finding for name, finding in pairs if finding is not None})

    marks = model.marks.without(n for n in model.marks if (found := find_instance(before, n)) and found.node in moved)
    regrouped = with_each_evidence(replace(model.with_variables(*changed.values()), marks=marks), carried)
    model = with_instances_carried(model, regrouped)  # a parameter that repeats can size no plate
    return with_looks(
        model, bends=model.looks.bends.without(a for a in model.looks.bends if not model.variables.has_arrow(a))
    )


def _allowed(link: Link, parent: Variable, child: Variable) -> Link | None:
    if link.lag and not (parent.in_time and child.in_time):
        return None
    spare = parent.plates - child.plates
    return replace(
        link,
        first_only=link.first_only and child.in_time and not parent.in_time,
        index=link.index if len(link.index) == len(spare) else (),
        aggregate=link.aggregate if spare else None,
    )


def set_membership(model: Model, region: str, names: str | Iterable[str], inside: bool = True) -> Model:
    """Put nodes in a plate, or take them out."""
    own = {name: regions_of(model.variables[name]) for name in model.variables.checked(names)}
    return set_regions(model, {name: each | {region} if inside else each - {region} for name, each in own.items()})


def set_in_time(model: Model, names: str | Iterable[str], in_time: bool = True) -> Model:
    return set_membership(model, TIME, names, in_time)


def place_region(model: Model, region: str, bounds: Bounds) -> Model:
    """It does not change which nodes are in it."""
    if region != TIME:
        model.plates[region]
    return with_looks(model, regions=model.looks.regions.updated({region: tidy_bounds(bounds)}))


def add_plate(
    model: Model, name: str, size: int | str | None = None, nodes: Iterable[str] = (), *, index: str | None = None
) -> Model:
    """`size` is a number, a formula of fixed parameters, or a symbol; left out, it is the name."""
    _check_name(model, name)
    plate = Plate(index or _free_letter(model, name), name if size is None else size)
    return set_membership(replace(model, plates=model.plates.updated({name: plate})), name, nodes)


def _check_name(model: Model, name: str) -> None:
    if not name.strip() or name in model.plates:
        raise InvalidModel(f"There already is a plate called “{name}”." if name.strip() else "A plate needs a name.")


def _free_letter(model: Model, name: str) -> str:
    taken = {"t", *(plate.index for plate in model.plates.values())}
    return next(
        (letter for letter in f"{name.strip()[0].lower()}nmijkdlpqrs" if letter.isalpha() and letter not in taken), "n"
    )


def describe_plate(
    model: Model,
    name: str,
    *,
    size: int | str | None = None,
    index: str | None = None,
    label: str | None = None,
    instances: Sequence[str] | None = None,
) -> Model:
    """Set whichever of these is given. Findings stay with their instances."""
    old = model.plates[name]
    size = old.size if size is None else int(size) if isinstance(size, str) and size.strip().isdecimal() else size
    names = old.instances[:size] if isinstance(size, int) and size <= len(old.instances) else ()
    names = names if instances is None else tuple(instances)
    new = Plate(old.index if index is None else index, size, old.label if label is None else label, names)
    changed = replace(model, plates=model.plates.updated({name: new}))
    if plate_size(changed, name) is None and (bound := nodes_with_data(model, name)):
        raise InvalidModel(
            f"{listed(bound)} have data, so the size of {name} must be a number. Its label can be a symbol."
        )
    return with_instances_carried(model, changed)


def set_combinations(model: Model, plates: Sequence[str], coordinates: ArrayLike) -> Model:
    """Of these plates' instances, only the combinations in the rows of `coordinates` exist."""
    if len({name for name in plates if model.plates[name]}) < max(2, len(plates)):
        raise InvalidModel("Combinations are of two or more different plates.")
    others = tuple(each for each in model.cells if set(each.plates) != set(plates))
    if ((cells := Cells(plates, coordinates)).coordinates < 0).any():
        raise InvalidModel("Instances are counted from 0.")
    return with_instances_carried(model, replace(model, cells=(*others, cells)))


def rename_plate(model: Model, name: str, new_name: str) -> Model:
    """A size and an index letter that came from the name follow it."""
    plate = model.plates[name]
    if new_name == name:
        return model
    _check_name(model, new_name)
    members = (model.variables[each] for each in model.members(name))
    model = model.with_variables(*(replace(v, plates=v.plates - {name} | {new_name}) for v in members))
    others = replace(model, plates=model.plates.without([name]))
    index = _free_letter(others, new_name) if plate.index == _free_letter(others, name) else plate.index
    size = new_name if plate.size == name and plate_size(model, name) is None else plate.size  # a mere symbol
    plates = model.plates.updated({name: replace(plate, size=size, index=index)})
    cells = tuple(Cells([new_name if p == name else p for p in each.plates], each.coordinates) for each in model.cells)
    model = replace(model, plates=plates.renamed({name: new_name}), cells=cells)
    return with_looks(model, regions=model.looks.regions.renamed({name: new_name}))


def remove_region(model: Model, region: str) -> Model:
    """Its nodes stay, and stop repeating in it."""
    model = set_membership(model, region, model.members(region), False)
    kept = (([at for at, plate in enumerate(each.plates) if plate != region], each) for each in model.cells)
    cells = tuple(
        each if len(axes) == len(each.plates) else Cells([each.plates[at] for at in axes], each.coordinates[:, axes])
        for axes, each in kept
        if len(axes) > 1
    )
    model = replace(model, plates=model.plates.without([region]), cells=cells)
    return with_looks(model, regions=model.looks.regions.without([region]))


def with_first_instances(model: Model, most: int) -> Model:
    """With each plate cut down to a size that can be drawn. One that picks by an index needs all its instances."""
    picked = {plate: len(model.variables[pickers[-1]].states) for plate, pickers in pickers_of(model).items()}
    plates = {}
    for name, plate in model.plates.items():
        size = plate_size(model, name)
        shown = (size or picked[name]) if picked.get(name) else min(size or most, most)
        plates[name] = replace(plate, size=shown, instances=plate.instances[:shown])
    return with_instances_carried(model, replace(model, plates=model.plates.updated(plates)))
