"""A diagram as it is shown: a box for each collapsed group, on which the arrows to its members end."""

import numpy as np

from pgmstudio.figure.detours import detours
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.groups import box_outline, group_centres
from pgmstudio.figure.layers import Layer
from pgmstudio.figure.shapes import Bounds, Curve, Outline, curve_between
from pgmstudio.model.core import Model
from pgmstudio.model.grouping import Member, hiding_of
from pgmstudio.model.looks import TWO_HEADED_BEND, Arrow, TwoHeaded, head_count, with_ends

OPPOSED_BEND = 0.08
"""Keeps apart the arrows that run both ways between two boxes."""
ROUTED_BUNDLES, ROUTED_SHAPES = 40, 200


class Shown(Diagram):
    """Its layers have only what can be seen."""

    def __init__(self, model: Model | None = None, has_arrows: bool = True) -> None:
        super().__init__(None, has_arrows)
        self.bundles: Layer[Arrow, Curve] = Layer({})
        self.bundled: dict[Arrow, list[Arrow]] = {}
        """The arrows that each bundle stands for. Its ends are as `end` gives them."""
        self._all_notes = self.notes
        self._seen_arrows: list[Arrow] = []
        if model is not None:
            self.follow(model)

    def end(self, name: str) -> str:
        """What the arrows of a node end on: its name, or for its box one that no node can have."""
        return f"\0group {self.hiding.box_of[name]}" if name in self.hiding.box_of else name

    def standing_for(self, member: Member) -> Outline:
        box = self.hiding.box_of.get(member)
        return super().standing_for(member) if box is None else self.boxes[box]

    def extent(self, name: str) -> Bounds:
        return self.standing_for(name).bounds if name in self.hiding.box_of else super().extent(name)

    def _follow_nodes(self, old: Model, model: Model) -> None:
        looks = model.looks
        is_same = old.variables is model.variables and old.looks.groups is looks.groups
        if not (is_same and old.looks.group_of is looks.group_of):
            self.hiding = hiding_of(model)
            self._bundle()
        self.notes = self._all_notes
        super()._follow_nodes(old, model)
        self._all_notes = self.notes
        hidden, centres = self.hiding.box_of, group_centres(looks) if self.hiding.boxes else {}
        self.boxes = Layer({name: box_outline(looks, name, centres[name]) for name in self.hiding.boxes})
        if hidden:
            self.nodes = self.nodes.only([name for name in self.nodes.keys if name not in hidden])
            self.notes = self.notes.only([note for note in self.notes.keys if note not in hidden])
            self.arrows = self.arrows.only(self._seen_arrows if self._has_arrows else [])
        self.bundles = Layer(self._bundle_curves())

    def _bundle(self) -> None:
        self.bundled, self._seen_arrows = {}, []
        box_of = self.hiding.box_of
        for arrow in self.model.all_arrows if self.hiding.boxes else ():
            if (box := box_of.get(arrow[0])) != box_of.get(arrow[1]):
                self.bundled.setdefault(with_ends(arrow, *map(self.end, arrow)), []).append(arrow)
            elif box is None:
                self._seen_arrows.append(arrow)

    def _bundle_curves(self) -> dict[Arrow, Curve]:
        curves, obstacles = {}, np.concatenate([self.nodes.bounds, self.boxes.bounds])
        is_routed = len(self.bundled) <= ROUTED_BUNDLES and len(obstacles) <= ROUTED_SHAPES
        ends = {
            bundle: (self.standing_for(first[0]), self.standing_for(first[1]))
            for bundle, (first, *_) in self.bundled.items()
        }
        found = detours(ends, obstacles) if is_routed else {}
        for bundle, (tail, head) in ends.items():
            if isinstance(bundle, TwoHeaded):
                bend = TWO_HEADED_BEND
            elif head_count(bundle) and (bundle[1], bundle[0]) in self.bundled:
                bend = OPPOSED_BEND
            else:
                bend = found.get(bundle, 0)
            curves[bundle] = curve_between(tail, head, bend)
        return curves
