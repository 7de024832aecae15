"""Automatic layout: parents above their children, with few crossings."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Literal

import numpy as np

from pgmstudio.figure.boxed_layout import boxed_layout
from pgmstudio.figure.detours import detours
from pgmstudio.figure.diagram import Diagram, Item
from pgmstudio.figure.framed_layout import with_empty_regions_aside
from pgmstudio.figure.group_spacing import arranged
from pgmstudio.figure.intrusions import intrusion_count
from pgmstudio.figure.packing import Block, packed
from pgmstudio.figure.shapes import Outline, note_outline
from pgmstudio.figure.shown import Shown
from pgmstudio.figure.skeleton import node_outlines
from pgmstudio.figure.spacing import GAP, separated, switch_view, with_groups_apart_in_regions
from pgmstudio.model.core import Model
from pgmstudio.model.edits import bend_arrow, place
from pgmstudio.model.edits.looks import with_looks, with_regions_fitted
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.grouping import groups_round
from pgmstudio.model.looks import Arrow, Point, lag_of

COLUMN_GAP, ROW_GAP = 28, 48
NOTATION_AIRINESS = 1.4
"""Circles need more room across than cards, or their arrows would crowd."""
SCREEN_SHAPE, SCREEN_WIDTH = 2.2, 800
FAN_SLOPE = 0.25
FOLDED_WIDTH = 2400
ROUTED_ARROWS = 400
SHORTENED_ARROWS = 5000
"""With more, rows are not chosen for the shortest arrows, since the time for that grows with the square."""


def with_positions(model: Model) -> Model:
    """A model from another program or from code, made fit to show: laid out, or stretched to fit our nodes."""
    if len(set(model.looks.positions.values())) <= len(model.variables) / 2:
        return automatic_layout(model)
    outlines = node_outlines(model)
    centre = np.mean(list(model.looks.positions.values()), axis=0).tolist()
    new = {name: (centre[0], centre[1]) for name in outlines if name not in model.looks.positions}
    return switch_view(place(model, new), model.looks.view, GAP / 2)


def automatic_layout(model: Model) -> Model:
    if not model.variables:
        return model
    if model.variables.repeats:
        grouped = [_grouped_layout(with_regions_fitted(model))] if model.looks.groups else []
        is_true = grouped and not intrusion_count(Shown(grouped[0]))
        start = grouped[0] if grouped and len(model.looks.positions) < len(model.variables) else model
        model = grouped[0] if is_true else with_groups_apart_in_regions(boxed_layout(start))
    else:
        outlines = node_outlines(model)
        model = _grouped_layout(model) if model.looks.groups else place(model, _centres(model, model.arrows, outlines))
        model = with_empty_regions_aside(model, model.regions) if model.regions else model
    centres: dict[str | int, Point] = {}
    if loose := model.looks.notes.without(k for k in model.looks.group_of if isinstance(k, int)):  # in a column
        rest = with_looks(model, notes=model.looks.notes.without(loose), bends=FrozenMap())
        left, top, _, _ = Shown(rest).bounds() or (0, 0, 0, 0)
        for key, note in loose.items():
            outline = note_outline(note)
            centres[key] = left - outline.width / 2 - 2 * COLUMN_GAP, top + outline.height / 2
            top += outline.height + COLUMN_GAP
    return routed(with_looks(place(model, centres), spread=1.0))


def facing_layout(model: Model, below: Collection[str], alike: Iterable[list[str]]) -> Model:
    """These nodes lie under their children, so that two fans of arrows meet in the middle and do not cross.

    The nodes of each list in `alike` run from left to right.
    """
    arrows = [(arrow[1], arrow[0]) if arrow[0] in below else arrow for arrow in model.arrows]
    centres = _centres(model, arrows, node_outlines(model))
    for names in alike:
        centres.update(zip(names, sorted(centres[name] for name in names), strict=True))
    fan = [arrow for arrow in model.arrows if arrow[0] in below]
    drop = round(FAN_SLOPE * max((abs(centres[arrow[0]][0] - centres[arrow[1]][0]) for arrow in fan), default=0))
    model = routed(place(model, {name: (x, y + drop * (name in below)) for name, (x, y) in centres.items()}))
    return with_looks(model, bends=model.looks.bends.without(fan), spread=1.0)


def screen_layout(model: Model) -> Model:
    """Downwards, or from left to right if that shows larger on a screen. With frames or notes, always downwards."""
    if model.regions or model.looks.groups or model.looks.notes or not model.variables:
        return automatic_layout(model)
    outlines = node_outlines(model)

    def size(trial: Model) -> float:
        left, top, right, bottom = Diagram(trial).bounds() or (0, 0, 0, 0)
        return max(right - left, (bottom - top) * SCREEN_SHAPE, SCREEN_WIDTH)

    trials = (place(model, _centres(model, model.arrows, outlines, is_across)) for is_across in (False, True))
    return routed(with_looks(min(trials, key=size), spread=1.0))


def _grouped_layout(model: Model) -> Model:
    """Each group is laid out by itself, and then counts as one node with the arrows of all its members."""
    looks = model.looks
    arrows: dict[str, dict[frozenset[Item], tuple[Item, Item]]] = defaultdict(dict)

    def path(name: str) -> list[Item]:
        return [*((group,) for group in groups_round(looks, name)), name]

    for arrow in model.arrows:
        level = ""
        for tail, head in zip(path(arrow[0]), path(arrow[1]), strict=False):
            if tail != head:
                arrows[level].setdefault(frozenset((tail, head)), (tail, head))
                break
            level = tail[0] if isinstance(tail, tuple) else level

    def layered(group: str, items: dict[Item, Outline]) -> dict[Item, Point]:
        keys = {item: repr(item) for item in items if group or not isinstance(item, int)}
        pairs = [(keys[tail], keys[head]) for tail, head in arrows[group].values()]
        centres = _centres(model, pairs, {key: items[item] for item, key in keys.items()}) if keys else {}
        return {item: centres[key] for item, key in keys.items()}

    return arranged(model, layered)


def _centres(model: Model, arrows: list[Arrow], outlines: Block, is_across: bool = False) -> dict[str, Point]:
    if is_across:
        blocks = [_turned(block) for block in _layered_blocks(arrows, _turned(outlines))]
    else:
        blocks = _layered_blocks(arrows, outlines)
    placed = {name for block in blocks for name in block}
    blocks += [{name: outline} for name, outline in outlines.items() if name not in placed]
    nodes = packed(blocks, ROW_GAP)
    airiness = NOTATION_AIRINESS if model.looks.view == "notation" else 1
    parted = {name: outline.centre for name, outline in nodes.items()} | separated(nodes)
    wider, taller = (1, airiness) if is_across else (airiness, 1)
    return {name: (parted[name][0] * wider, parted[name][1] * taller) for name in outlines}


def _turned(block: Block) -> Block:
    return {name: replace(o, x=o.y, y=o.x, width=o.height, height=o.width) for name, o in block.items()}


def routed(model: Model) -> Model:
    """With every arrow straight, or bent just enough to miss the nodes in its way."""
    straight = with_looks(model, bends=FrozenMap())
    if len(model.arrows) > ROUTED_ARROWS and not model.looks.groups:  # with groups, few of them may show
        return straight
    return with_looks(model, bends=FrozenMap(_detours(Shown(straight))))


def with_detour(model: Model, diagram: Diagram, arrow: Arrow) -> Model:
    """A new arrow that would run behind a node of this diagram goes round it."""
    if not model.variables.has_arrow(arrow) or not all(end in diagram.nodes for end in arrow):
        return model
    ends = diagram.nodes[arrow[0]], diagram.nodes[arrow[1]]
    bend = detours({arrow: ends}, diagram.nodes.bounds)[arrow]
    return bend_arrow(model, arrow, bend) if bend else model


def _layered_blocks(arrows: list[Arrow], outlines: Block) -> list[Block]:
    """A block for each connected part."""
    from fast_sugiyama import from_edges

    names = list(outlines)
    number = {name: position for position, name in enumerate(names)}
    pitch = float(np.median([outline.width for outline in outlines.values()])) + COLUMN_GAP
    edges = [(number[parent], number[child]) for parent, child in arrows]
    blocks = []
    ranking: Literal["up", "minimize"] = "up" if len(edges) > SHORTENED_ARROWS else "minimize"
    parts = from_edges(edges, vertex_spacing=100, dummy_vertices=False, ranking_type=ranking) if edges else ()
    for positions, width, _, _ in parts:
        rows: dict[float, list[tuple[float, str]]] = defaultdict(list)
        nodes, xs = np.array([(int(node), x) for node, (x, _) in positions]).T
        way = -1 if (nodes - nodes.mean()) @ xs < 0 else 1  # so that instances tend to count from the left
        for node, (x, y) in positions:
            rows[-y].append((way * x * pitch / 100, names[int(node)]))
        blocks.append(_block([sorted(row) for _, row in sorted(rows.items())], width * pitch / 100, outlines))
    return blocks


def _block(rows: list[list[tuple[float, str]]], width: float, outlines: Block) -> Block:
    """A very wide network is narrowed, and its long rows are folded into several staggered lines."""
    area = sum((outlines[n].width + COLUMN_GAP) * (outlines[n].height + ROW_GAP) for row in rows for _, n in row)
    page = max(FOLDED_WIDTH, 2.2 * math.sqrt(area))
    squeeze = min(1, page / width)
    block, top = {}, 0.0
    for row in rows:
        folds = math.ceil(sum(outlines[name].width + COLUMN_GAP for _, name in row) / page)
        for line in (row[start::folds] for start in range(folds)):
            members = [outlines[name] for _, name in line]
            height = max(outline.height for outline in members)
            for (_, name), x in zip(line, _spaced([x * squeeze for x, _ in line], members), strict=True):
                block[name] = replace(outlines[name], x=round(x), y=round(top + height / 2))
            top += height + ROW_GAP
        top += min(page * (1 - squeeze) / 40, 3 * ROW_GAP)  # or arrows between rows would run almost flat
    return block


def _spaced(wanted: list[float], row: list[Outline]) -> list[float]:
    """The nearest positions, in this order, at which a row's nodes are apart."""
    widths = np.array([outline.width for outline in row]) + COLUMN_GAP
    tight = np.cumsum(widths) - widths / 2
    slack = np.array(wanted) - tight
    pushed_right, pushed_left = np.maximum.accumulate(slack), np.minimum.accumulate(slack[::-1])[::-1]
    return list(map(float, tight + (pushed_right + pushed_left) / 2))


def _detours(diagram: Diagram) -> dict[Arrow, float]:
    """The slightest bends that take arrows round the nodes in their way."""
    if len(diagram.arrows.keys) > ROUTED_ARROWS:
        return {}
    nodes, arrows = (
        diagram.nodes,
        [arrow for arrow in diagram.model.arrows if not lag_of(arrow) and arrow in diagram.arrows],
    )
    obstacles = np.concatenate([nodes.bounds, diagram.boxes.bounds])
    bends = detours({arrow: (nodes[arrow[0]], nodes[arrow[1]]) for arrow in arrows}, obstacles)
    return {arrow: bend for arrow, bend in bends.items() if bend}
