"""What is under the pointer, and what to say about it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.groups import button_bounds
from pgmstudio.figure.regions import corners, describe_region
from pgmstudio.figure.shapes import CARD_HEADER, grown, holds, state_at
from pgmstudio.figure.shown import Shown
from pgmstudio.figure.slices import Ghost
from pgmstudio.formats.results import belief_columns
from pgmstudio.gui.canvas.group_painter import DETAIL_ZOOM, Signs, more_bounds
from pgmstudio.gui.document import Document
from pgmstudio.model.errors import counted, listed
from pgmstudio.model.findings import Observed, describe
from pgmstudio.model.grouping import contents, hiding_of, selection_of, title_of
from pgmstudio.model.looks import Arrow, Point, Selection, arrow_text, lag_of
from pgmstudio.model.misfits import link_fault
from pgmstudio.model.numbers import format_numbers, format_probability

# In pixels on the screen.
RIM_OUTSIDE, RIM_INSIDE, ARROW_REACH, SMALLEST_WITH_PARTS = 9, 4, 5, 18
EDGE_REACH = 5


class Hit(NamedTuple):
    node: str | None = None
    on_rim: bool = False
    state: str | None = None
    """Empty on the body of a continuous node's card."""
    arrow: Arrow | None = None
    note: int | None = None
    ghost: Ghost | None = None
    region: str | None = None
    corner: int | None = None
    is_inside: bool = False
    """On the empty part of a region, and not on its edge or caption."""
    group: str | None = None
    """On its box, or the title of its frame."""
    on_button: bool = False
    """Of a group, or of a node that has neighbours out of focus."""
    bundle: Arrow | None = None
    bundled: tuple[Arrow, ...] = ()

    @property
    def selection(self) -> Selection:
        if self.node is not None:
            return Selection(nodes=(self.node,))
        if self.group is not None:
            return Selection(groups=(self.group,))
        if self.region is not None:
            return Selection(regions=(self.region,))
        return Selection(arrows=(self.arrow,) if self.arrow else (), notes=() if self.note is None else (self.note,))


def hit_test(diagram: Shown, point: Point, zoom: float, with_more: Iterable[str] = ()) -> Hit:
    """The nodes `with_more` have neighbours out of focus."""
    for each in with_more:
        if holds(more_bounds(diagram.nodes[each]), point):
            return Hit(each, on_button=True)
    if (box := diagram.boxes.at(point, 0)) is not None:
        button = grown(button_bounds(diagram.boxes[box].bounds, True), 3)
        return Hit(group=box, on_button=zoom >= DETAIL_ZOOM and holds(button, point))
    if (name := diagram.nodes.at(point, RIM_OUTSIDE / zoom)) is not None:
        outline, states = diagram.nodes[name], diagram.model.variables[name].states
        if min(outline.width, outline.height) * zoom < SMALLEST_WITH_PARTS:
            return Hit(name)
        if outline.distance(point) > -RIM_INSIDE / max(1, zoom):
            return Hit(name, on_rim=True)
        if not states and not outline.is_round and point[1] > outline.bounds[1] + CARD_HEADER:
            return Hit(name, state="")
        position = None if outline.is_round or zoom < 0.3 else state_at(outline, len(states), point)
        return Hit(name, state=None if position is None else states[position])
    for group, frame in reversed(diagram.groups.items()):
        if holds(grown(button_bounds(frame.bounds, False), 3), point):
            return Hit(group=group, on_button=True)
    if (arrow := diagram.arrows.at(point, ARROW_REACH / zoom)) is not None:
        return Hit(arrow=arrow)
    if (ghost := diagram.ghosts.at(point, RIM_OUTSIDE / zoom)) is not None:
        return Hit(ghost=ghost)
    if (note := diagram.notes.at(point, 0)) is not None:
        return Hit(note=note)
    for group, frame in reversed(diagram.groups.items()):
        if holds(frame.caption_bounds, point):
            return Hit(group=group)
    if (bundle := diagram.bundles.at(point, ARROW_REACH / zoom)) is not None:
        return Hit(bundle=bundle, bundled=tuple(diagram.bundled[bundle]))
    return _region_hit(diagram, point, EDGE_REACH / zoom)


def _region_hit(diagram: Diagram, point: Point, reach: float) -> Hit:
    """Corners come before edges, and inner regions before outer ones."""
    frames = list(reversed(diagram.regions.items()))
    for region, frame in frames:
        for corner, at in enumerate(corners(frame.bounds)):
            if math.dist(at, point) <= 1.6 * reach:
                return Hit(region=region, corner=corner)
    for region, (bounds, _, caption) in frames:
        if holds(caption, point) or (holds(grown(bounds, reach), point) and not holds(grown(bounds, -reach), point)):
            return Hit(region=region)
    return next((Hit(region=region, is_inside=True) for region, frame in frames if holds(frame.bounds, point)), Hit())


def hint(document: Document, hit: Hit) -> str:
    """For the status bar: what can be done here."""
    if hit.group is not None:
        verb = "open" if hit.group in hiding_of(document.model).boxes else "collapse"
        return f"Click to {verb}" if hit.on_button else f"Drag to move  ·  Double-click to {verb}  ·  F2 renames"
    if hit.on_button:
        return "Click to move the focus here"
    if hit.bundle is not None:
        return "Open the group to edit these arrows"
    if document.lens is not None and hit.state is None and not hit.on_rim:
        return "+ widens the focus  ·  − narrows it  ·  Shift+F moves it to the selected node  ·  Escape leaves it"
    if hit.ghost is not None:
        return "Drag to a node of the present slice for a lagged arrow"
    if hit.region is not None and not hit.is_inside:
        return (
            "Drag to resize" if hit.corner is not None else "Drag to move it with its nodes  ·  Drag a corner to resize"
        )
    if hit.on_rim and hit.node is not None and document.model.variables[hit.node].in_time:
        return "Drag to another node for an arrow  ·  With Ctrl, or out and back to this node: to the next slice"
    if hit.on_rim:
        return (
            "Drag to another node for an arrow, or to empty space for a new child  ·  With Shift: a hidden common cause"
        )
    if hit.state == "":
        return "Click to type an observed value  ·  Alt-click to intervene"
    if hit.node is not None and hit.state is not None:
        verb = "retract" if document.finding(hit.node) == Observed(hit.state) else "observe"
        return f"Click to {verb}  ·  Shift-click to exclude  ·  Alt- or Ctrl+Shift-click to intervene"
    if hit.node is not None:
        return "Drag to move  ·  Double-click to rename  ·  Keys 1 to 9 observe a state of the selected node"
    if hit.arrow is not None:
        return "Drag to bend  ·  Double-click to straighten"
    if hit.note is not None:
        return "Drag to move  ·  Double-click to edit"
    return "Double-click for a node  ·  Drag to select  ·  Scroll to zoom  ·  Space-drag or middle-drag to pan"


def _describe_group(document: Document, group: str) -> str:
    looks = document.model.looks
    members = contents(looks)[group]
    signs, nodes = Signs.of(document, members), selection_of(members).nodes
    found = [name for name in nodes if name in document.model.evidence]
    lines = [
        f"{title_of(looks, group)}, with {signs.size}",
        listed(nodes) if nodes else "",
        f"Findings on {listed(found)}" if found else "",
        f"Problems in {counted(signs.faults, 'node')}" * bool(signs.faults),
        f"Placeholder numbers in {counted(signs.placeholders, 'node')}" * bool(signs.placeholders),
        looks.groups[group].notes[:600],
    ]
    return "\n".join(filter(None, lines))


def description(document: Document, hit: Hit) -> str:
    """For the tooltip, as plain text."""
    if hit.group is not None:
        return _describe_group(document, hit.group)
    if hit.bundle is not None:
        return listed([arrow_text(arrow) for arrow in hit.bundled])
    if hit.node is not None and hit.on_button and document.lens is not None:
        return f"{hit.node} has {counted(document.lens.beyond[hit.node], 'neighbour')} outside the focus."
    if hit.arrow is not None:
        variables, child = document.model.variables, hit.arrow[1]
        link = variables[child].link(hit.arrow[0], lag_of(hit.arrow))
        fault = link and link_fault(variables, link, child)
        remarks = [f"{fault}. Select the arrow to choose."] if fault else []
        for found in (each for each in document.model.learning.found if (each.parent, each.child) == hit.arrow):
            remarks += ["The data cannot settle its direction."] * (not found.is_settled)
            remarks += [] if found.strength is None else [f"{found.strength:.0%} of the resamples join these nodes."]
        return "\n".join([arrow_text(hit.arrow), *remarks])
    if hit.node is None or hit.on_rim:
        return "" if hit.region is None or hit.is_inside else describe_region(document.model, hit.region)
    model, name = document.model, hit.node
    variable, lines = model.variables[name], [subject := document.subject(name)]
    if hit.state:
        lines = [f"{subject} = {hit.state}"]
        for title, beliefs in belief_columns(document.answer).items():
            if (belief := document.belief(name, beliefs)) is not None and document.is_answered:
                lines.append(f"{title}: {format_probability(belief[variable.position(hit.state)])}")
        if document.is_answered and (errors := document.answer.posteriors.errors.get(name)):
            lines.append(f"Sampled, with standard error {errors[variable.position(hit.state)]:.2g}")
    else:
        if document.is_answered and (summary := document.answer.posteriors.summaries.get(name)):
            lines += [
                f"Mean: {format_numbers(summary.mean[:8], 6)}",
                f"Standard deviation: {format_numbers(summary.sd[:8], 6)}",
            ]
        lines += [variable.notes[:600]] if variable.notes else []
        lines += [f"Finding: {describe(name, model.evidence[name])}"] if name in model.evidence else []
        lines += ["Locked: learning leaves it alone."] * (name in model.learning.locked)
        if variable.invented_count:
            lines.append("Its table has placeholder numbers: edit or accept them.")
    if document.is_answered and (culprit := document.answer.waiting.nodes.get(name)):
        lines.append(f"Waiting, because {document.answer.waiting.reasons[culprit]}.")
    return "\n".join(lines)
