"""What a figure shows: the part of a diagram that is selected, and what is pointed out on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pgmstudio.figure import shapes
from pgmstudio.figure.cards import Reading
from pgmstudio.figure.marks import Style
from pgmstudio.figure.regions import frames_of
from pgmstudio.figure.shapes import Bounds, grown
from pgmstudio.figure.shown import Shown
from pgmstudio.model.core import Model
from pgmstudio.model.looks import Arrow, Selection

DOT = 9
NAME_SIZE, TAG_SIZE = 16, 13


@dataclass(frozen=True)
class Trails:
    """What is pointed out on a diagram. Names that it lacks are passed over."""

    rings: Mapping[str, Style] = field(default_factory=dict)
    tags: Mapping[str, tuple[str, Style]] = field(default_factory=dict)
    arrows: Mapping[Arrow, Style] = field(default_factory=dict)
    lines: Sequence[tuple[str, str, Style, bool, float]] = ()
    """Links that are not the model's: their ends, style, whether they have a head, and their bend."""
    fades_arrows: bool = False


def names_in(model: Model, selection: Selection) -> set[str]:
    members = (name for region in selection.regions for name in model.members(region))
    return {*selection.nodes, *members, *(name for arrow in selection.arrows for name in arrow)}


class _Printed(Shown):
    """On the canvas a parameter is large enough to grab. In print it is a small dot, which its arrows reach."""

    dot = DOT

    def extent(self, name: str) -> Bounds:
        is_dot = self.model.variables[name].is_parameter and name in self.nodes
        return grown(super().extent(name), (shapes.DOT - DOT) / 4 * is_dot)


class Subject:
    def __init__(
        self, model: Model, selection: Selection, trails: Trails, readings: Mapping[tuple[str, int], Reading]
    ) -> None:
        self.model, self.trails, self.readings, self.notes = model, trails, readings, selection.notes
        self.diagram, self.on_cards = _Printed(model), model.looks.view == "bars"
        self.names = names_in(model, selection)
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


def shape_name(name: str, lag: int) -> str:
    """By which links find a node, or its ghost."""
    return f"{name}\0{lag}" if lag else name
