"""A model's nodes and arrows as layers, worked out in arrays. What did not change is kept from the model before."""

from functools import partial
from itertools import chain

import numpy as np

from pgmstudio.figure.crowding import Crowd
from pgmstudio.figure.layers import Layer, as_array, rows_by_key
from pgmstudio.figure.shapes import ARROW_HEAD, DOT, Curve, Outline, curve_between, free_turn, loop, node_size
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.core import Model
from pgmstudio.model.looks import TWO_HEADED_BEND, Arrow, Lagged, TwoHeaded

LAGGED_BEND = 0.2
"""Keeps a lagged arrow off one within the slice."""


def outline_of(model: Model, name: str, dot: float = DOT) -> Outline:
    looks, variable = model.looks, model.variables[name]
    is_round = looks.view == "notation" or variable.is_parameter
    size = (dot, dot) if variable.is_parameter else node_size(variable, looks.view)
    return Outline(*looks.positions.get(name, (0, 0)), *size, is_round, variable.role)


def node_outlines(model: Model) -> dict[str, Outline]:
    return {name: outline_of(model, name) for name in model.variables}


def curve_of(model: Model, nodes: Layer[str, Outline], arrow: Arrow) -> Curve:
    variables, tail, head, bend = model.variables, nodes[arrow[0]], nodes[arrow[1]], model.looks.bends.get(arrow, 0)
    if not isinstance(arrow, Lagged):
        return curve_between(tail, head, bend + TWO_HEADED_BEND * isinstance(arrow, TwoHeaded))
    rank = sum(link.parent == arrow[0] and 0 < link.lag < arrow.lag for link in variables[arrow[1]].links)
    if arrow[0] != arrow[1]:
        return curve_between(tail, head, bend + LAGGED_BEND * (1 + rank))
    others = {*variables[arrow[1]].parents, *variables.children[arrow[1]]} - {arrow[1]}
    return loop(head, bend or free_turn(head, [nodes[name] for name in others if name in nodes]), rank)


class Skeleton:
    def __init__(
        self, model: Model, earlier: "Skeleton | None" = None, has_arrows: bool = True, dot: float = DOT
    ) -> None:
        """`dot` is the width of a fixed parameter."""
        self.model, variables, looks = model, model.variables, model.looks
        same = earlier if earlier is not None and earlier.model.variables is variables else None
        alike = same if same is not None and same.model.looks.view == looks.view else None
        self._rows: dict[str, int] = same._rows if same else rows_by_key(variables)
        self.sizes: Floats = (
            alike.sizes if alike else as_array([node_size(each, looks.view) for each in variables.values()], 2)
        )
        self.sizes[[self._rows[name] for name in variables.parameters]] = dot
        self.centres = as_array([looks.positions.get(name, (0, 0)) for name in variables], 2)
        bounds = np.hstack([self.centres - self.sizes / 2, self.centres + self.sizes / 2])
        self.nodes: Layer[str, Outline] = Layer.on_demand(
            list(variables), bounds, partial(outline_of, model, dot=dot), self._rows
        )
        arrows = same.arrows.keys if same else model.all_arrows if has_arrows else []
        self.ends: Indices = (
            same.ends if same else np.fromiter(map(self._rows.get, chain.from_iterable(arrows)), np.intp).reshape(-1, 2)
        )
        """The rows of each arrow's two nodes."""
        tails, heads = bounds[self.ends[:, 0]], bounds[self.ends[:, 1]]
        spans = np.hstack([np.minimum(tails, heads)[:, :2] - ARROW_HEAD, np.maximum(tails, heads)[:, 2:] + ARROW_HEAD])
        make = partial(curve_of, model, self.nodes)
        self.arrows: Layer[Arrow, Curve] = Layer.on_demand(arrows, spans, make, same.arrows.rows if same else None)
        if alike is not None:
            moved = (self.centres != alike.centres).any(axis=1)
            self.nodes.take_over(alike.nodes, moved)
            self.arrows.take_over(alike.arrows, moved[self.ends].any(axis=1))
        lagged = (link.arrow(name) for name in variables.in_time for link in variables[name].links if link.lag)
        for row in self.arrows.rows_of([*looks.bends, *variables.two_headed, *lagged]).tolist():
            self.arrows[arrows[row]] = make(arrows[row])  # a bent one may leave the span of its nodes

    @property
    def crowd(self) -> Crowd:
        is_round = np.full(len(self.sizes), self.model.looks.view == "notation")
        is_round[self.nodes.rows_of(self.model.variables.parameters)] = True
        return Crowd(self.centres, self.sizes, is_round)
