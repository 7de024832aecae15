"""Which regions and groups nodes belong to follows where they lie once something is dropped."""

from collections.abc import Iterable, Mapping

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.groups import group_centres
from pgmstudio.figure.shapes import Bounds, holds
from pgmstudio.model.core import Model
from pgmstudio.model.edits import move_to_group
from pgmstudio.model.edits.regions import place_region, regions_of, set_regions
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.grouping import groups_round, hiding_of, title_of, with_contents
from pgmstudio.model.looks import Point, Selection


def with_regions_as_drawn(model: Model, diagram: Diagram) -> Model:
    """Each region keeps the size that it shows at, even if nodes then leave it."""
    for region, frame in diagram.regions.items():
        model = place_region(model, region, frame.bounds)
    return model


def wanted_regions(
    model: Model, boxes: Mapping[str, Bounds], nodes: Iterable[str], moved_regions: Iterable[str] = ()
) -> dict[str, frozenset[str]]:
    """These nodes are judged by every region, and all others by the regions that moved. A box is judged as one."""

    def holders(at: Point, among: Iterable[str]) -> frozenset[str]:
        return frozenset(region for region in among if holds(boxes[region], at))

    hiding, moved = hiding_of(model), set(moved_regions)
    centres = group_centres(model.looks) if hiding.boxes else {}
    positions = {n: centres[hiding.box_of[n]] if n in hiding.box_of else at for n, at in model.looks.positions.items()}
    wanted = (
        {n: regions_of(model.variables[n]) - moved | holders(at, moved) for n, at in positions.items()} if moved else {}
    )
    return wanted | {n: holders(positions[n], boxes) | (regions_of(model.variables[n]) & hiding.regions) for n in nodes}


def with_wanted_regions(model: Model, wanted: Mapping[str, frozenset[str]]) -> Model:
    """A drag never changes the numbers of nodes that cannot be seen."""
    for name, group in hiding_of(model).box_of.items():
        if isinstance(name, str) and name in wanted and wanted[name] != regions_of(model.variables[name]):
            title = title_of(model.looks, group)
            raise InvalidModel(f"Open the group {title} to move its nodes into or out of a plate or the time region.")
    return set_regions(model, wanted)


def drop_places(diagram: Diagram, moving: Selection, start: Point) -> dict[str, Bounds]:
    """The frames and boxes that would take it in, the outermost first: not those that it is in, or starts on."""
    looks = diagram.model.looks
    own = {group for member in with_contents(looks, moving).members for group in groups_round(looks, member)}
    places = {name: frame.bounds for name, frame in diagram.groups.items()}
    places |= {name: box.bounds for name, box in diagram.boxes.shapes.items()}
    return {} if moving.regions else {n: at for n, at in places.items() if n not in own and not holds(at, start)}


def settled(model: Model, diagram: Diagram, nodes: Iterable[str]) -> Model:
    """With new nodes in the regions and the open group where they lie."""
    for name in (nodes := list(nodes)):
        if frames := [g for g, frame in diagram.groups.items() if holds(frame.bounds, model.looks.positions[name])]:
            model = move_to_group(model, frames[-1], Selection((name,)))
    boxes = {region: frame.bounds for region, frame in diagram.regions.items()}
    return set_regions(model, wanted_regions(model, boxes, nodes)) if boxes else model
