"""Automatic layout with plates or a time region: a few orders are tried, and each is spaced by a linear program."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from statistics import fmean

import numpy as np

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.intrusions import intrusion_count
from pgmstudio.figure.orders import Rows, across, in_bands, rows_of
from pgmstudio.figure.shapes import enclosing
from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import place, with_looks, with_regions_fitted
from pgmstudio.model.edits.regions import place_region, regions_of
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import TIME

COLUMN_GAP, ROW_GAP, FRAME_GAP = 44, 46, 18
COMPARED_NODES, STARTS, SWEEPS, REFITS = 40, 6, 4, 6


def framed_layout(model: Model) -> Model:
    """Notes stay where they are, and arrows come out straight."""
    model = with_looks(with_regions_fitted(model), bends=FrozenMap(), spread=1.0)
    problem = _Problem(place(model, dict.fromkeys(model.variables, (0.0, 0.0))))
    orders = list(dict.fromkeys(problem.orders()))
    trials = [(dict(rows), list(order)) for rows, order in orders]
    rows, order = (
        trials[0] if len(trials) == 1 else min(trials, key=lambda each: _ugliness(problem.fitted(each[0], each[1], 2)))
    )
    best = problem.fitted(rows, order)
    if intrusion_count(best):
        banded = problem.fitted(*in_bands(model, rows, {name: at for at, name in enumerate(order)}))
        best = min(best, banded, key=intrusion_count)
    return best.model


def with_empty_regions_aside(model: Model, regions: list[str]) -> Model:
    """In a column on the right."""
    diagram = Diagram(model)
    frames = (frame.bounds for region, frame in diagram.regions.items() if region not in regions)
    _, y, x, _ = enclosing([*map(diagram.extent, model.variables), *frames]) or (0, 0, 0, 0)
    for region in regions:
        left, top, right, bottom = diagram.regions[region].bounds
        model = place_region(model, region, (x + COLUMN_GAP, y, x + COLUMN_GAP + right - left, y + bottom - top))
        y += bottom - top + FRAME_GAP
    return model


class _Problem:
    def __init__(self, model: Model) -> None:
        self.model, self.diagram = model, Diagram(model)
        self.extents = {name: self.diagram.extent(name) for name in model.variables}
        self.members = {region: own for region in model.regions if (own := model.members(region))}
        self.empty = [region for region in model.regions if region not in self.members]
        self.pairs = list(dict.fromkeys((a, b) for a, b in model.all_arrows if a != b))
        self.neighbours: dict[str, list[str]] = defaultdict(list)
        for a, b in self.pairs:
            self.neighbours[a].append(b)
            self.neighbours[b].append(a)

    def orders(self) -> Iterator[tuple[tuple[tuple[str, int], ...], tuple[str, ...]]]:
        """From several starts, each node is drawn towards its neighbours."""
        variables, rng, neighbours = self.model.variables, random.Random(0), self.neighbours
        cells, is_small = {name: regions_of(v) for name, v in variables.items()}, len(variables) <= COMPARED_NODES
        layerings = [tuple(rows_of(self.model, sideways).items()) for sideways in (False, True)[: 1 + is_small]]
        for start in range(STARTS if is_small else 1):
            order = across(cells, {name: rng.random() if start else at for at, name in enumerate(variables)})
            for sweep in range(SWEEPS if is_small else 4 * SWEEPS):
                if is_small and not sweep:
                    yield from ((rows, tuple(order)) for rows in layerings)
                at = {name: position for position, name in enumerate(order)}
                order = across(cells, {name: fmean(at[each] for each in (name, *neighbours[name])) for name in at})
            yield from ((rows, tuple(order)) for rows in layerings)

    def fitted(self, rows: Rows, order: list[str], rounds: int = REFITS) -> Diagram:
        """How far each frame reaches past its nodes is measured on one round's picture, and allowed for in the next."""
        reach = {region: np.zeros(4) for region in self.members}
        for turn in range(rounds):
            xs, ys = self._columns(rows, order, reach), self._heights(rows, reach)
            model = place(
                self.model, {name: (round(x), round(ys[rows[name]])) for name, x in zip(order, xs, strict=True)}
            )
            diagram, is_enough = Diagram(with_empty_regions_aside(model, self.empty) if self.empty else model), True
            for region, own in self.members.items():
                ghosts = diagram.ghost_frames().values() if region == TIME else ()
                outer, inner = enclosing([diagram.regions[region].bounds, *ghosts]), enclosing(map(diagram.extent, own))
                measured = np.abs(np.subtract(outer or 0, inner or 0))
                is_enough &= bool((measured <= reach[region] + FRAME_GAP / 3).all())
                reach[region] = np.maximum(measured, reach[region]) if turn else measured
            if is_enough:
                break
        return diagram

    def _heights(self, rows: Rows, reach: dict[str, np.ndarray]) -> list[float]:
        count = max(rows.values()) + 1
        above, below, opening, closing = np.zeros((4, count))
        for name, row in rows.items():
            above[row], below[row] = max(above[row], -self.extents[name][1]), max(below[row], self.extents[name][3])
        for region, own in self.members.items():
            first, last = min(rows[name] for name in own), max(rows[name] for name in own)
            opening[first], closing[last] = max(opening[first], reach[region][1]), max(closing[last], reach[region][3])
        gaps = np.maximum(ROW_GAP, closing[:-1] + FRAME_GAP + opening[1:])
        return [0.0, *np.cumsum(below[:-1] + gaps + above[1:]).tolist()]

    def _separations(
        self, rows: Rows, order: list[str], reach: dict[str, np.ndarray]
    ) -> Iterator[tuple[int, int, float]]:
        """Each says that one unknown lies so far left of another. After the nodes come each frame's two sides."""
        at, half = {name: position for position, name in enumerate(order)}, [self.extents[name][2] for name in order]
        lines: dict[int, list[int]] = defaultdict(list)
        for name in order:
            lines[rows[name]].append(at[name])
        yield from ((a, b, half[a] + COLUMN_GAP + half[b]) for line in lines.values() for a, b in pairwise(line))
        spans = []
        for number, (region, own) in enumerate(self.members.items()):
            left, places, levels = len(order) + 2 * number, [at[name] for name in own], [rows[name] for name in own]
            spans.append((first := min(places), last := max(places), min(levels), max(levels), left))
            for node in places:
                yield left, node, reach[region][0] + half[node]
                yield node, left + 1, half[node] + reach[region][2]
            for line in (lines[row] for row in range(min(levels), max(levels) + 1)):
                yield from ((node, left, half[node] + FRAME_GAP) for node in [n for n in line if n < first][-1:])
                yield from ((left + 1, node, FRAME_GAP + half[node]) for node in [n for n in line if n > last][:1])
        for a, b in combinations(sorted(spans), 2):
            if a[1] < b[0] and a[2] <= b[3] and b[2] <= a[3]:
                yield a[4] + 1, b[4], FRAME_GAP

    def _pulls(self, rows: Rows) -> Iterator[tuple[str, str, float, float]]:
        """Two nodes, how far apart across they may be for nothing, and what more costs."""
        variables, neighbours = self.model.variables, self.neighbours
        for a, b in self.pairs:
            weight = 1 + (regions_of(variables[a]) == regions_of(variables[b]))
            is_leaf = rows[a] != rows[b] and min(len(neighbours[a]), len(neighbours[b])) == 1
            yield a, b, 0, weight * (1 + 3 * is_leaf)
            yield a, b, 2 * self.extents[b][2] + COLUMN_GAP, weight  # a long slant costs more than two short ones
        for a, b in combinations(variables, 2) if len(variables) <= COMPARED_NODES else ():
            if rows[a] != rows[b] and len(set(neighbours[a]) & set(neighbours[b])) > 1:  # the diagonal of a diamond
                yield a, b, 0, 2

    def _columns(self, rows: Rows, order: list[str], reach: dict[str, np.ndarray]) -> list[float]:
        """Arrows as upright as can be, above all inside a region; then narrow frames, and all close together."""
        from scipy.optimize import linprog
        from scipy.sparse import coo_array

        at = {name: position for position, name in enumerate(order)}
        first = len(order) + 2 * len(self.members)
        costs = [0.01] * len(order) + [-0.3, 0.3] * len(self.members)
        entries: list[tuple[int, int, int]] = []
        limits: list[float] = []

        def at_most(limit: float, *terms: tuple[int, int]) -> None:
            entries.extend((len(limits), unknown, sign) for unknown, sign in terms)
            limits.append(limit)

        for left, right, distance in self._separations(rows, order, reach):
            at_most(-distance, (left, 1), (right, -1))
        for a, b, free, weight in self._pulls(rows):
            for sign in (1, -1):
                at_most(free, (at[a], sign), (at[b], -sign), (len(costs), -1))
            costs.append(weight)
        if not entries:
            return [0.0] * len(order)
        lines, unknowns, signs = np.transpose(entries)
        matrix = coo_array((signs.astype(float), (lines, unknowns)), shape=(len(limits), len(costs)))
        bounds = [(None if len(order) <= each < first else 0, None) for each in range(len(costs))]
        solution = linprog(costs, A_ub=matrix, b_ub=limits, bounds=bounds).x  # type: ignore[call-overload]
        assert solution is not None  # every separation follows `order`, so they cannot conflict
        return [float(x) for x in solution[: len(order)]]


def _ugliness(diagram: Diagram) -> float:
    """Falsehoods first; then arrows that cross nodes, each other or frames not theirs; then length and slant."""
    model, arrows = diagram.model, [arrow for arrow in diagram.arrows.keys if arrow[0] != arrow[1]]
    left, top, right, bottom = diagram.bounds() or (0, 0, 0, 0)
    total = 1000 * intrusion_count(diagram) + (right - left + bottom - top) / 400
    if not arrows:
        return total
    starts, ends = (np.array([complex(*diagram.nodes[arrow[end]].centre) for arrow in arrows]) for end in (0, 1))
    ways, points = ends - starts, starts + np.linspace(0, 1, 40)[:, None] * (ends - starts)

    def passing(bounds: tuple[float, ...], own: set[str]) -> int:
        inside = (
            (points.real > bounds[0])
            & (points.real < bounds[2])
            & (points.imag > bounds[1])
            & (points.imag < bounds[3])
        )
        return sum(own.isdisjoint(arrows[at]) for at in np.flatnonzero(inside.any(axis=0)))

    sides = [((each[None] - starts[:, None]) * ways[:, None].conj()).imag for each in (starts, ends)]
    straddles = sides[0] * sides[1] < -1
    total += 1.5 * (straddles & straddles.T).sum() + 4 * sum(
        passing(diagram.extent(name), {name}) for name in model.variables
    )
    total += 2 * sum(passing(frame.bounds, set(model.members(region))) for region, frame in diagram.regions.items())
    return float(total + np.abs(ways).sum() / 100 + 0.3 * (ways.real * ways.imag != 0).sum())
