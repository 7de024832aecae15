"""From a diagram to the marks of a figure. Every kind of file is written from these."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pgmstudio.figure import shapes, styles
from pgmstudio.figure.cards import Reading, card_contents
from pgmstudio.figure.factor_graph import squares
from pgmstudio.figure.groups import count_text, sheets
from pgmstudio.figure.legend import legend
from pgmstudio.figure.lettering import Words, maths, plain
from pgmstudio.figure.links import link_tags, unusual_arrows
from pgmstudio.figure.marks import (
    BLACK,
    GREY,
    LEFT,
    SHADE,
    WHITE,
    Drawing,
    Label,
    Link,
    Mark,
    Polygon,
    Shape,
    Style,
    box,
    mixed,
    straight,
)
from pgmstudio.figure.opening import with_collapsed
from pgmstudio.figure.placing import Room, beside, in_corners
from pgmstudio.figure.regions import CAPTION_HEIGHT, CAPTION_MARGIN, frames_of
from pgmstudio.figure.shapes import Bounds, Outline, curve_between, grown
from pgmstudio.figure.shown import Shown
from pgmstudio.figure.slices import ghost_variable
from pgmstudio.model.core import Model
from pgmstudio.model.edits.parts import everything
from pgmstudio.model.errors import counted
from pgmstudio.model.findings import Excluded, FixedProbability, Likelihood, is_forced
from pgmstudio.model.grouping import collapsed_groups, contents, title_of, with_contents
from pgmstudio.model.looks import TIME, Arrow, Selection, head_count, lag_of
from pgmstudio.model.variable import Variable

DOT, SQUARE = 9, 10
MATHS_SIZE, NAME_SIZE, CAPTION_SIZE, TAG_SIZE = 22, 16, 15, 13
_SOFT_FINDINGS: dict[type, str] = {Excluded: "not all states", Likelihood: "likelihood", FixedProbability: "fixed"}


@dataclass(frozen=True)
class Trails:
    """What is pointed out on a diagram. Names that it lacks are passed over."""

    rings: Mapping[str, Style] = field(default_factory=dict)
    tags: Mapping[str, tuple[str, Style]] = field(default_factory=dict)
    arrows: Mapping[Arrow, Style] = field(default_factory=dict)
    lines: Sequence[tuple[str, str, Style, bool, float]] = ()
    """Links that are not the model's: their ends, style, whether they have a head, and their bend."""
    fades_arrows: bool = False


def draw(
    model: Model,
    selection: Selection | None = None,
    trails: Trails | None = None,
    readings: Mapping[tuple[str, int], Reading] | None = None,
    with_legend: bool = False,
    step: int | None = None,
) -> Drawing:
    """`readings` fill the cards, by node and lag, and are of the slice `step`. A box that is partly selected opens."""
    selection = everything(model) if selection is None else with_contents(model.looks, selection)
    chosen = _names(model, selection)
    cut = [
        g
        for g, held in collapsed_groups(model).items()
        if {n in chosen for n in held if n in model.variables} == {True, False}
    ]
    marks = _Figure(with_collapsed(model, cut, False), selection, trails or Trails(), readings or {}).marks(step)
    return Drawing.cropped([*marks, *legend(marks)] if with_legend else marks, model.title)


def _names(model: Model, selection: Selection) -> set[str]:
    members = (name for region in selection.regions for name in model.members(region))
    return {*selection.nodes, *members, *(name for arrow in selection.arrows for name in arrow)}


class _Printed(Shown):
    """On the canvas a parameter is large enough to grab. In print it is a small dot, which its arrows reach."""

    dot = DOT

    def extent(self, name: str) -> Bounds:
        is_dot = self.model.variables[name].is_parameter and name in self.nodes
        return grown(super().extent(name), (shapes.DOT - DOT) / 4 * is_dot)


class _Figure:
    def __init__(
        self, model: Model, selection: Selection, trails: Trails, readings: Mapping[tuple[str, int], Reading]
    ) -> None:
        self.model, self.trails, self.readings, self.notes = model, trails, readings, selection.notes
        self.diagram, self.on_cards = _Printed(model), model.looks.view == "bars"
        self.names = _names(model, selection)
        self.regions = {r for r in self.diagram.regions if r in selection.regions or self.names & set(model.members(r))}
        if cut := [region for region in self.regions if not self.names.issuperset(model.members(region))]:
            self._shrink(cut)
        outlines = {
            **{(name, 0): each for name, each in self.diagram.nodes.shapes.items()},
            **self.diagram.ghosts.shapes,
        }
        self.outlines = {key: outline for key, outline in outlines.items() if key[0] in self.names}

    def _shrink(self, regions: list[str]) -> None:
        """To the nodes that are shown."""
        model, diagram = self.model, self.diagram
        looks = replace(model.looks, regions=model.looks.regions.without(regions))
        part = replace(model, variables=model.variables.without(model.variables.keys() - self.names), looks=looks)
        frames = frames_of(part, {name: diagram.extent(name) for name in self.names}, {}, diagram.hiding.regions)
        diagram.pinned = {region: frames[region].bounds for region in regions}
        diagram.follow_regions()

    def marks(self, step: int | None) -> list[Mark]:
        frames = list(self._frames(step))
        marks: list[Mark] = [*(shape for shape, _ in frames), *self._notes(), *self._rings()]
        marks += self._factors() if self.model.looks.shows_factors else [*self._arrows(), *self._bundles()]
        marks += self._boxes()
        marks += [*self._lines(), *(mark for key in self.outlines for mark in self._node(*key))]
        dots = (key for key in self.outlines if self.model.variables[key[0]].is_parameter)
        choices = [
            *(corners for _, corners in frames),
            *(beside(self.outlines[key], self._title(*key)) for key in dots),
            *self._tags(),
        ]
        return [*marks, *map(Room(marks).take, choices)] if choices else marks

    def _frames(self, step: int | None) -> Iterator[tuple[Shape, list[Label]]]:
        """Each with the places that its caption may take."""

        def slice_title(lag: int) -> Words:
            latex = f"t - {lag}" if lag else "t" if step is None or not self.on_cards else f"t = {step}"
            return Words(rf"\text{{slice }}{latex}", CAPTION_SIZE, True)

        for lag, bounds in self.diagram.ghost_frames().items() if TIME in self.regions else ():
            words = slice_title(lag).within(bounds[2] - bounds[0] - 2 * CAPTION_MARGIN)
            yield Shape(styles.GHOST_SLICE, box(bounds)), in_corners(bounds, words, True, GREY)
        held = contents(self.model.looks)
        for group, (bounds, title, _) in self.diagram.groups.items():
            if {*self.names, *self.notes}.issuperset(held[group]):
                words = plain(str(title), CAPTION_SIZE).within(bounds[2] - bounds[0] - 2 * CAPTION_MARGIN)
                yield Shape(styles.GROUP, box(bounds)), in_corners(bounds, words, True, GREY)
        for region, (bounds, caption, _) in self.diagram.regions.items():
            if region in self.regions:
                words = plain(caption, CAPTION_SIZE) if isinstance(caption, str) else Words(caption.latex, 18, True)
                words = slice_title(0) if region == TIME else words
                words = words.within(bounds[2] - bounds[0] - 2 * CAPTION_MARGIN, CAPTION_HEIGHT)
                style = styles.SLICE if region == TIME else styles.PLATE
                places = in_corners(bounds, words, region == TIME, BLACK)
                others = [self.diagram.regions[other].bounds for other in self.regions]
                places.sort(key=lambda place: sum(shapes.holds(other, place.at) for other in others))  # whose is it?
                yield Shape(style, box(bounds)), places

    def _notes(self) -> Iterator[Mark]:
        for key in filter(self.diagram.notes.__contains__, self.notes):
            note, outline = self.model.looks.notes[key], self.diagram.notes[key]
            if note.color:
                yield Shape(styles.NOTE, outline, fill=mixed(WHITE, note.color, 0.16))
            left, top, _, _ = grown(outline.bounds, -shapes.NOTE_PADDING)
            for number, line in enumerate(shapes.note_lines(note)):
                if line.strip():
                    words = plain(line, 14).within(outline.width - shapes.NOTE_PADDING)
                    yield Label(words, (left, top + (number + 0.5) * shapes.NOTE_LINE), LEFT)

    def _arrows(self) -> Iterator[Mark]:
        diagram, unusual = self.diagram, unusual_arrows(self.model)
        for arrow, curve in diagram.arrows.shapes.items():
            if not self.names.issuperset(arrow):
                continue
            (tail, head), heads = arrow, head_count(arrow)
            style = self._style([arrow], unusual)
            yield Link(style, curve, heads, (_id(tail, lag_of(arrow) * bool(diagram.ghost_shifts)), head))
            for lag in diagram.ghost_shifts if not lag_of(arrow) else ():
                if (tail, lag) in diagram.ghosts and (head, lag) in diagram.ghosts:
                    shift = diagram.ghost_shifts[lag]
                    start, control, end = ((x + shift, y) for x, y in curve[:3])
                    earlier = curve._replace(start=start, control=control, end=end)
                    yield Link(styles.GHOST_ARROW, earlier, heads, (_id(tail, lag), _id(head, lag)))

    def _style(self, arrows: list[Arrow], unusual: Mapping[Arrow, bool]) -> Style:
        """Of one line for these arrows, which are of one kind."""
        usual = styles.INFORMATION if all(arrow in unusual for arrow in arrows) else styles.ARROW
        style = (styles.UNDIRECTED, usual, styles.CONFOUNDING)[head_count(arrows[0])]
        style = styles.FADED if self.trails.fades_arrows else styles.CUT if all(map(unusual.get, arrows)) else style
        return next(filter(None, map(self.trails.arrows.get, arrows)), style)

    def _bundles(self) -> Iterator[Mark]:
        unusual = unusual_arrows(self.model)
        for bundle, arrows in self.diagram.bundled.items():
            if self.names.issuperset(arrows[0]):
                yield Link(
                    self._style(arrows, unusual),
                    self.diagram.bundles[bundle],
                    head_count(bundle),
                    (bundle[0], bundle[1]),
                )

    def _boxes(self) -> Iterator[Mark]:
        for group, outline in self.diagram.boxes.shapes.items():
            held = self.diagram.hiding.boxes[group]
            if self.names.isdisjoint(held) and set(self.notes).isdisjoint(held):
                continue
            nodes, (*behind, front) = [name for name in held if isinstance(name, str)], map(box, sheets(outline))
            found = sum(name in self.model.evidence for name in nodes)
            remark = ", ".join([count_text(held), *[counted(found, "finding")] * bool(found)])
            if ring := next(filter(None, map(self.trails.rings.get, nodes)), None):
                yield _ring_mark(ring, outline, True)
            yield Shape(styles.UNSEEN, outline, self.diagram.end(nodes[0]) if nodes else "")
            yield from (*(Shape(styles.SHEET, sheet) for sheet in behind), Shape(styles.BOX, front))
            title, room = plain(title_of(self.model.looks, group), NAME_SIZE - 1), front.width - 12
            yield Label(title.within(room), (front.x, front.y - 9))
            yield Label(plain(remark, TAG_SIZE).within(room), (front.x, front.y + 11), color=GREY)

    def _factors(self) -> Iterator[Mark]:
        for number, (centre, ends, scope) in enumerate(squares(self.diagram), start=1):
            if self.names.issuperset(scope):
                own = f"\0factor {number}"
                for name, end in zip(scope, ends, strict=True):
                    yield Link(styles.SPOKE, straight(centre, end), 0, (own, self.diagram.end(name)))
                yield Shape(styles.FACTOR, Outline(*centre, SQUARE, SQUARE), own)

    def _lines(self) -> Iterator[Mark]:
        nodes = self.diagram.nodes
        for start, end, style, has_head, bend in self.trails.lines:
            if (start, 0) in self.outlines and (end, 0) in self.outlines:
                yield Link(style, curve_between(nodes[start], nodes[end], bend), int(has_head), (start, end))

    def _rings(self) -> Iterator[Mark]:
        for name, style in self.trails.rings.items():
            if (name, 0) in self.outlines:
                yield _ring_mark(style, self.diagram.nodes[name], self.on_cards)

    def _title(self, name: str, lag: int) -> Words:
        variable, view = self.model.variables[name], self.model.looks.view
        if latex := shapes.latex_of(variable, view):
            variable = replace(variable, label=latex, label_is_latex=True)
            latex = (ghost_variable(variable, lag) if lag else variable).label
        words = maths(latex, 17 if self.on_cards else MATHS_SIZE) if latex else None
        if variable.is_parameter and isinstance(text := shapes.parameter_label(variable, view), str):
            words = plain(text, NAME_SIZE - self.on_cards)
        return (words or plain(variable.label or name, NAME_SIZE - self.on_cards)).within(280)

    def _node(self, name: str, lag: int) -> Iterator[Mark]:
        model, outline = self.model, self.outlines[name, lag]
        variable: Variable = model.variables[name]
        color, reading = model.looks.colors.get(name), self.readings.get((name, lag), Reading(model.evidence.get(name)))
        if variable.is_parameter:
            yield Shape(styles.PARAMETER, outline, _id(name, lag), fill=color or (GREY if lag else None))
            return
        is_seen, title = shapes.is_shaded(reading.finding), self._title(name, lag)
        fill = mixed(WHITE, SHADE, is_seen * (0.6 if lag or self.on_cards else 1))
        fill, is_unmeasured = mixed(fill, color, 0.3) if color else fill, model.marks.get(name) == "unmeasured"
        style = (
            styles.GHOST
            if lag
            else styles.OBSERVED
            if is_seen
            else styles.UNMEASURED
            if is_unmeasured
            else styles.LATENT
        )
        if self.on_cards:
            card = styles.CARD._replace(name=f"{style.name} card", stroke=style.stroke, dash=style.dash)
            yield Shape(card if style.dash or lag else styles.CARD, outline, _id(name, lag))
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
            yield Shape(style, outline, _id(name, lag), label, None if fill == style.fill else fill or None)

    def _tags(self) -> Iterator[list[Label]]:
        """The places that each remark on an arrow or a node may take."""
        model, diagram = self.model, self.diagram
        shown = {curve.at(0.5): curve for arrow, curve in diagram.arrows.shapes.items() if self.names.issuperset(arrow)}
        for centre, text, _ in link_tags(diagram):
            if centre in shown and (text := text.removesuffix("?").strip()):  # a broken rule is the editor's business
                lag = maths(text.replace("−", "-"), 15) if text[2:].isdecimal() and text[1] == "−" else None
                is_loop = shown[centre].lead is not None
                around = box(Link(styles.ARROW, shown[centre]).bounds) if is_loop else Outline(*centre, 1, 1)
                yield beside(around, lag or plain(text, TAG_SIZE))
        for name in filter(self.names.__contains__, diagram.nodes.keys):
            finding = self.readings.get((name, 0), Reading(model.evidence.get(name))).finding
            said = "do" if is_forced(finding) else _SOFT_FINDINGS.get(type(finding))
            if text := ", ".join(filter(None, [model.marks.get(name), said])):
                yield beside(diagram.nodes[name], plain(text, TAG_SIZE))
            if name in self.trails.tags:
                text, style = self.trails.tags[name]
                yield beside(_ring(diagram.nodes[name]), plain(text, TAG_SIZE), style.stroke or BLACK)


def _id(name: str, lag: int) -> str:
    return f"{name}\0{lag}" if lag else name


def _ring_mark(style: Style, outline: Outline, is_card: bool) -> Shape:
    fill = mixed(WHITE, style.stroke or BLACK, 0.16)
    return Shape(Style(f"{style.name} ring", style.stroke, fill, 1.3, style.dash, 10 * is_card), _ring(outline))


def _ring(node: Outline) -> Outline:
    return replace(node, width=node.width + 10, height=node.height + 10)
