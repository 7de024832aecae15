"""A figure's nodes and collapsed groups, with their rings and tags."""

import math
from collections.abc import Iterator
from dataclasses import replace

from pgmstudio.figure import shapes, styles
from pgmstudio.figure.cards import Reading, card_contents
from pgmstudio.figure.drawing.subject import NAME_SIZE, TAG_SIZE, Subject, shape_name
from pgmstudio.figure.groups import count_text, sheets
from pgmstudio.figure.lettering import Words, maths, plain
from pgmstudio.figure.marks import BLACK, GREY, SHADE, WHITE, Label, Mark, Polygon, Shape, Style, box, mixed
from pgmstudio.figure.placing import beside
from pgmstudio.figure.shapes import Outline
from pgmstudio.figure.slices import ghost_variable
from pgmstudio.model.errors import counted
from pgmstudio.model.findings import Excluded, FixedProbability, Likelihood, is_forced
from pgmstudio.model.grouping import title_of

MATHS_SIZE = 22
_SOFT_FINDINGS: dict[type, str] = {Excluded: "not all states", Likelihood: "likelihood", FixedProbability: "fixed"}


def node_marks(subject: Subject, name: str, lag: int) -> Iterator[Mark]:
    model, outline = subject.model, subject.outlines[name, lag]
    variable = model.variables[name]
    color, reading = model.looks.colors.get(name), subject.readings.get((name, lag), Reading(model.evidence.get(name)))
    if variable.is_parameter:
        yield Shape(styles.PARAMETER, outline, shape_name(name, lag), fill=color or (GREY if lag else None))
        return
    is_seen, title = shapes.is_shaded(reading.finding), node_title(subject, name, lag)
    fill = mixed(WHITE, SHADE, is_seen * (0.6 if lag or subject.on_cards else 1))
    fill, is_unmeasured = mixed(fill, color, 0.3) if color else fill, model.marks.get(name) == "unmeasured"
    unseen = styles.UNMEASURED if is_unmeasured else styles.LATENT
    style = styles.GHOST if lag else styles.OBSERVED if is_seen else unseen
    if subject.on_cards:
        card = styles.CARD._replace(name=f"{style.name} card", stroke=style.stroke, dash=style.dash)
        yield Shape(card if style.dash or lag else styles.CARD, outline, shape_name(name, lag))
        yield from card_contents(outline, title, fill, variable, reading)
    else:
        width, height = title.extent
        reach = math.hypot(
            width / (outline.width - 6), (height if title.is_maths else 0.7 * height) / (outline.height - 6)
        )
        label = Label(title.scaled(1 / (reach or 1)), outline.centre, color=GREY if lag else BLACK)
        if variable.role == "utility":  # the links find it by a shape that does not show
            yield Polygon(style._replace(name=f"utility {fill[1:]}", fill=fill), outline.corners)
            style, fill = styles.UNSEEN, ""
        outline = replace(outline, is_round=variable.role == "random")
        yield Shape(style, outline, shape_name(name, lag), label, None if fill == style.fill else fill or None)


def node_title(subject: Subject, name: str, lag: int) -> Words:
    variable, view = subject.model.variables[name], subject.model.looks.view
    if latex := shapes.latex_of(variable, view):
        variable = replace(variable, label=latex, label_is_latex=True)
        latex = (ghost_variable(variable, lag) if lag else variable).label
    words = maths(latex, 17 if subject.on_cards else MATHS_SIZE) if latex else None
    if variable.is_parameter and isinstance(text := shapes.parameter_label(variable, view), str):
        words = plain(text, NAME_SIZE - subject.on_cards)
    return (words or plain(variable.label or name, NAME_SIZE - subject.on_cards)).within(280)


def boxes(subject: Subject) -> Iterator[Mark]:
    for group, outline in subject.diagram.boxes.shapes.items():
        held = subject.diagram.hiding.boxes[group]
        if subject.names.isdisjoint(held) and set(subject.notes).isdisjoint(held):
            continue
        nodes, (*behind, front) = [name for name in held if isinstance(name, str)], map(box, sheets(outline))
        found = sum(name in subject.model.evidence for name in nodes)
        remark = ", ".join([count_text(held), *[counted(found, "finding")] * bool(found)])
        if ring := next(filter(None, map(subject.trails.rings.get, nodes)), None):
            yield _ring_mark(ring, outline, True)
        yield Shape(styles.UNSEEN, outline, subject.diagram.end(nodes[0]) if nodes else "")
        yield from (*(Shape(styles.SHEET, sheet) for sheet in behind), Shape(styles.BOX, front))
        title, room = plain(title_of(subject.model.looks, group), NAME_SIZE - 1), front.width - 12
        yield Label(title.within(room), (front.x, front.y - 9))
        yield Label(plain(remark, TAG_SIZE).within(room), (front.x, front.y + 11), color=GREY)


def node_tags(subject: Subject) -> Iterator[list[Label]]:
    """The places that each remark on a node may take."""
    model, diagram = subject.model, subject.diagram
    for name in filter(subject.names.__contains__, diagram.nodes.keys):
        finding = subject.readings.get((name, 0), Reading(model.evidence.get(name))).finding
        said = "do" if is_forced(finding) else _SOFT_FINDINGS.get(type(finding))
        if text := ", ".join(filter(None, [model.marks.get(name), said])):
            yield beside(diagram.nodes[name], plain(text, TAG_SIZE))
        if name in subject.trails.tags:
            text, style = subject.trails.tags[name]
            yield beside(_ring(diagram.nodes[name]), plain(text, TAG_SIZE), style.stroke or BLACK)


def rings(subject: Subject) -> Iterator[Mark]:
    for name, style in subject.trails.rings.items():
        if (name, 0) in subject.outlines:
            yield _ring_mark(style, subject.diagram.nodes[name], subject.on_cards)


def _ring_mark(style: Style, outline: Outline, is_card: bool) -> Shape:
    fill = mixed(WHITE, style.stroke or BLACK, 0.16)
    return Shape(Style(f"{style.name} ring", style.stroke, fill, 1.3, style.dash, 10 * is_card), _ring(outline))


def _ring(node: Outline) -> Outline:
    return replace(node, width=node.width + 10, height=node.height + 10)
