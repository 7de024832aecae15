"""What is under the pointer, and what to say about it."""

from typing import NamedTuple

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.shapes import CARD_HEADER, state_at
from pgmstudio.formats.results import belief_columns
from pgmstudio.gui.document import Document
from pgmstudio.model.findings import Observed, describe
from pgmstudio.model.looks import Arrow, Point, Selection, arrow_text
from pgmstudio.model.numbers import format_numbers, format_probability

# In pixels on the screen.
RIM_OUTSIDE, RIM_INSIDE, ARROW_REACH, SMALLEST_WITH_PARTS = 9, 4, 5, 18


class Hit(NamedTuple):
    node: str | None = None
    on_rim: bool = False
    state: str | None = None
    """Empty on the body of a continuous node's card."""
    arrow: Arrow | None = None
    note: int | None = None

    @property
    def selection(self) -> Selection:
        if self.node is not None:
            return Selection(nodes=(self.node,))
        return Selection(arrows=(self.arrow,) if self.arrow else (), notes=() if self.note is None else (self.note,))


def hit_test(diagram: Diagram, point: Point, zoom: float) -> Hit:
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
    if (arrow := diagram.arrows.at(point, ARROW_REACH / zoom)) is not None:
        return Hit(arrow=arrow)
    return Hit(note=diagram.notes.at(point, 0))


def hint(document: Document, hit: Hit) -> str:
    """For the status bar: what can be done here."""
    if hit.on_rim:
        return (
            "Drag to another node for an arrow, or to empty space for a new child  ·  With Shift: a hidden common cause"
        )
    if hit.state == "":
        return "Click to type an observed value  ·  Alt-click to intervene"
    if hit.node is not None and hit.state is not None:
        verb = "retract" if document.model.evidence.get(hit.node) == Observed(hit.state) else "observe"
        return f"Click to {verb}  ·  Shift-click to exclude  ·  Alt-click to intervene  ·  Right-click for more"
    if hit.node is not None:
        return "Drag to move  ·  Double-click to rename  ·  Keys 1 to 9 observe a state of the selected node"
    if hit.arrow is not None:
        return "Drag to bend  ·  Double-click to straighten"
    if hit.note is not None:
        return "Drag to move  ·  Double-click to edit"
    return "Double-click for a node  ·  Drag to select  ·  Scroll to zoom  ·  Space-drag or middle-drag to pan"


def description(document: Document, hit: Hit) -> str:
    """For the tooltip, as plain text."""
    if hit.node is None or hit.on_rim:
        return arrow_text(hit.arrow) if hit.arrow else ""
    model, name = document.model, hit.node
    variable, lines = model.variables[name], [name]
    if hit.state:
        lines = [f"{name} = {hit.state}"]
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
        if variable.distribution is not None and variable.distribution.invented_count:
            lines.append("Its table has placeholder numbers: edit or accept them.")
    if document.is_answered and (culprit := document.answer.waiting.nodes.get(name)):
        lines.append(f"Waiting, because {document.answer.waiting.reasons[culprit]}.")
    return "\n".join(lines)
