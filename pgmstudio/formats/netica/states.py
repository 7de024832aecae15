"""A node's states, and its levels: a number for each state, or for a continuous node the thresholds between them."""

import math
import re
from itertools import pairwise

from pgmstudio.formats.exchange.declared import Node
from pgmstudio.formats.exchange.exporting import are_unbroken
from pgmstudio.formats.netica.syntax import Block, Parser
from pgmstudio.model import limits
from pgmstudio.model.domains import Discrete, Interval
from pgmstudio.model.edits.kinds import interval_name


def read_states(node: Node, block: Block, parser: Parser) -> None:
    names, titles, levels = block.items("states"), block.items("statetitles"), parser.list_of(block, "levels")
    is_discrete = block.text("discrete").upper() != "FALSE" or bool(names and not levels)
    spelt = []
    if levels and is_discrete:
        node.values, spelt = levels, [f"{level:.12g}" for level in levels]
    elif levels:
        spans = [(min(ends), max(ends)) for ends in pairwise(levels)]
        spelt = [f"{low:.12g}" if low == high else interval_name((low, high)) for low, high in spans]
        node.intervals = _with_room_for_points(spans)
        if node.intervals != spans and all(map(math.isfinite, levels)):
            node.values = [(low + high) / 2 for low, high in spans]
    if names and not names[-1]:
        names.pop()
    stated = block.text("numstates")
    count = len(names or spelt or titles) or (int(stated) if re.fullmatch("[0-9]{1,18}", stated) else 0)
    limits.require(count, limits.STATES, node.id, "states")
    parser.stand_for(count * len("State0, "), block.at)
    if not count and (is_discrete or levels):
        parser.fail(f"{node.id} has no states: it lists none, and has too few levels.", block.at)
    if count and (is_discrete or levels):
        titles = [*titles, *[""] * count][:count]
        spelt = spelt if len(spelt) == count else [""] * count
        node.states = names or [title or each for title, each in zip(titles, spelt, strict=True)]
        node.state_labels = titles


def _with_room_for_points(spans: list[Interval]) -> list[Interval]:
    """Equal thresholds make a state of one number. Its interval runs to the next float, where its neighbour starts."""
    after = {low: math.nextafter(low, math.inf) for low, high in spans if low == high}
    return [(low, after[low]) if low == high else (after.get(low, low), high) for low, high in spans]


def thresholds(domain: Discrete) -> list[float] | None:
    """None unless the intervals rise or fall without a gap."""
    intervals = list(domain.intervals or ())
    points = {high: low for low, high in intervals if high == math.nextafter(low, math.inf)}
    for order in (1, -1):
        rising = intervals[::order]
        if are_unbroken(rising):
            return [points.get(end, end) for end in (rising[0][0], *(high for _, high in rising))][::order]
    return None


def position_of(word: str, domain: Discrete) -> int | None:
    """Of the state that a name, #index or number stands for."""
    if word in domain.positions:
        return domain.positions[word]
    if re.fullmatch("#[0-9]{1,9}", word):
        return int(word[1:]) if int(word[1:]) < len(domain.states) else None
    try:
        return domain.positions.get(domain.state_of(float(word)) or "")
    except ValueError:
        return None
