"""An unrolled network laid out: the time region's picture once for each slice, and plates in layers."""

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.layout import automatic_layout, facing_layout, routed
from pgmstudio.figure.shapes import enclosing, node_size
from pgmstudio.model.core import Model, require_model, topological_order
from pgmstudio.model.edits.looks import place, with_looks
from pgmstudio.model.edits.parts import everything
from pgmstudio.model.focus import outer_first
from pgmstudio.model.inputs import require_input_data
from pgmstudio.model.looks import TIME, Point, Unfolding
from pgmstudio.model.repetition import steps_of
from pgmstudio.model.unrolling import Unrolled, unroll_plates, unroll_time
from pgmstudio.model.unrolling.cases import with_cases
from pgmstudio.model.unrolling.copies import require_room
from pgmstudio.model.unrolling.time import slice_names

SLICE_GAP = 56
LAID_OUT_NODES = 3000


def unroll(model: Model, steps: int | None = None) -> Model:
    """An ordinary network, with nodes such as Rain[0] and Answer[2,3]. Tables stay tied; evidence and cases come along.

    `steps` defaults to the project's setting, or the longest evidence. Findings past it are left out.
    """
    require_model(model)
    require_input_data(model)
    return with_cases(laid_out(model, steps_of(model) if steps is None else steps))


def laid_out(model: Model, steps: int) -> Unrolled:
    require_room(model, steps)
    flat = unroll_plates(model)
    whole = unroll_time(flat, steps)
    if whole.model is model or len(flat.model.variables) > LAID_OUT_NODES:
        return whole
    is_placed = flat.model.looks.positions.keys() >= flat.model.variables.keys()
    pattern = flat.model if is_placed else _layered(model, flat)
    if not model.variables.in_time:
        return whole._replace(model=pattern)
    return whole._replace(model=routed(_tiled(pattern, flat, whole, steps)))


def _layered(model: Model, flat: Unrolled) -> Model:
    if flat.model.regions or not (crossing := _crossing(model)):
        return automatic_layout(flat.model)
    below = {copy for name in crossing for copy in flat.members[name]}
    return facing_layout(flat.model, below, (_by_outer_plate(flat, name) for name in flat.members))


def _by_outer_plate(flat: Unrolled, name: str) -> list[str]:
    """A node's copies, with those of one instance of the outer plate together."""
    plates = flat.source.plates.in_order(flat.source.variables[name].plates)
    axes = [plates.index(plate) for plate in outer_first(flat.source, plates)]
    return sorted(flat.members[name], key=lambda copy: [flat.origins[copy].coordinates[axis] for axis in axes])


def _crossing(model: Model) -> set[str]:
    """The nodes that feed the main plate from another, and what feeds only them."""
    variables = model.variables
    deepest = max(variables.values(), key=lambda variable: (len(variable.plates), len(variable.links))).plates
    main = next(iter(outer_first(model, deepest)), None)
    found: set[str] = set()
    for name in reversed(topological_order(variables)):
        plates, children = variables[name].plates, variables.children[name]
        feeds_main = plates and any(child in found or main in variables[child].plates for child in children)
        if main not in plates and children and (feeds_main or found.issuperset(children)):
            found.add(name)
    return found


def _tiled(pattern: Model, flat: Unrolled, whole: Unrolled, steps: int) -> Model:
    """What is beside the time region stays beside it, and what is above or below moves to its middle."""
    diagram, in_time = Diagram(pattern), pattern.variables.in_time
    left, _, right, _ = enclosing(diagram.nodes[name].bounds for name in in_time) or (0, 0, 0, 0)
    names = {name: slice_names(flat, name, steps) for name in in_time}
    last = (node_size(whole.model.variables[names[name][-1]], pattern.looks.view)[0] for name in in_time)
    growth = max(width - diagram.nodes[name].width for name, width in zip(in_time, last, strict=True))
    pitch = right - left + SLICE_GAP + max(0, growth)  # a number makes a name longer

    def static(at: Point) -> Point:
        return at[0] + (0 if at[0] < left else 1 if at[0] > right else 0.5) * (steps - 1) * pitch, at[1]

    centres: dict[str | int, Point] = {}
    for name, (x, y) in pattern.looks.positions.items():
        if pattern.variables[name].in_time:
            centres.update({copy: (x + step * pitch, y) for step, copy in enumerate(names[name])})
        else:
            centres[name] = static((x, y))
    notes = pattern.looks.notes
    centres.update({key: static(note.position) for key, note in notes.items()})
    return place(with_looks(whole.model, notes=notes, spread=pattern.looks.spread), centres)


def with_unfolding(model: Model, unfolding: Unfolding) -> Model:
    """What lies left of the time region makes way for the ghosts of earlier slices, and comes back afterwards."""
    changed = with_looks(model, unfolding=unfolding)
    before, after = Diagram(model), Diagram(changed)
    edges = [
        min([frame[0] for frame in (*d.ghost_frames().values(), d.regions[TIME].bounds)])
        for d in (before, after)
        if TIME in d.regions
    ]
    if not edges or bool(before.ghost_shifts) == bool(after.ghost_shifts):
        return changed
    outlines = before.outlines(everything(model))
    left = {key: o for key, o in outlines.items() if o.x < edges[0] and key not in model.variables.in_time}
    return place(changed, {key: (o.x + edges[1] - edges[0], o.y) for key, o in left.items()})
