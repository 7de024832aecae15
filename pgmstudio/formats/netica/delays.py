"""Time: a link may have a delay, and a node a persistence, which is how long each of its values lasts."""

import math
from collections.abc import Mapping
from fractions import Fraction

from pgmstudio.formats.exchange.declared import Node
from pgmstudio.formats.exchange.expressions import NETICA, formula_of
from pgmstudio.formats.exchange.importing import Import
from pgmstudio.formats.exchange.recipes import refused
from pgmstudio.formats.netica.syntax import Block, items
from pgmstudio.model.domains import Continuous, Site
from pgmstudio.model.errors import PGMError, listed
from pgmstudio.model.formulas import evaluation
from pgmstudio.model.links import Link


def read_time(found: Import, pairs: list[tuple[Node, Block]], constants: Mapping[str, float]) -> set[str]:
    """One slice is the longest time that divides them all. Returns the nodes that change more slowly than that."""

    def times(block: Block, key: str) -> list[Fraction]:
        return [_time(each, constants, found, block.fields[key].at) for each in block.items(key)]

    timed = [(node, times(block, "delays"), times(block, "persist")) for node, block in pairs]
    spans = {each for _, delays, persist in timed for each in (*delays, *persist) if each}
    if not spans:
        return set()
    scale = math.lcm(*(each.denominator for each in spans))
    unit = Fraction(math.gcd(*(int(each * scale) for each in spans)), scale)
    if unit != 1:
        found.losses.append(f"One slice stands for {float(unit):g} of the file's units of time.")
    children: dict[str, list[Node]] = {}
    moving, slow = [], set()
    for node, delays, persist in timed:
        if delays and len(delays) != len(node.parents):
            found.fail(f"{node.id} has {len(node.parents)} parents, but {len(delays)} delays.", node.at)
        lags = [int(delay / unit) for delay in delays] or [0] * len(node.parents)
        node.parents = links = [Link(str(parent), lag) for parent, lag in zip(node.parents, lags, strict=True)]
        moving += [node] * any([*delays, *persist]) + [found.node(link.parent, node.at) for link in links if link.lag]
        for link in links:
            children.setdefault(link.parent, []).append(node)
        if persist and persist[0] > unit:
            slow.add(node.id)
            node.recipe = refused(f"each of its values lasts {persist[0] / unit} slices, and ours last one")
    while moving:
        if not (node := moving.pop()).in_time:
            node.in_time = True
            moving += children.get(node.id, [])
    if starts := [node.id for node, delays, _ in timed if any(delays) and node.role != "decision"]:
        found.losses.append(f"The file does not say how {listed(starts)} start. Give their first slices distributions.")
    return slow


def _time(text: str, constants: Mapping[str, float], found: Import, at: int) -> Fraction:
    """Each is a list with an entry for each dimension, of which there is only time."""
    first, *others = items(text) or ["0"]
    if first.upper() == "INFINITY":
        return Fraction(0)  # a value that lasts for ever is static
    try:
        formula = formula_of(first, NETICA, Site("", Continuous(), {}), constants)
        value = float(evaluation.numbers(formula, {}, {})[0, 0])
    except PGMError:
        value = math.nan
    if others or not (value == 0 or 1e-6 <= value <= 1e12):
        found.fail(f"“{text[:40]}” is not a length of time: that is one number or constant, and not negative.", at)
    return Fraction(value).limit_denominator(10**6)
