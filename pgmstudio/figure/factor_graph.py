"""Where the squares of a factor graph go: one for each potential, and one for each node's own distribution."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from pgmstudio.figure.diagram import Diagram
from pgmstudio.model.looks import Point

LONE_OFFSET = 16


class Square(NamedTuple):
    centre: Point
    ends: list[Point]
    """On the outlines of the factor's nodes."""
    scope: tuple[str, ...]


def squares(diagram: Diagram) -> Iterator[Square]:
    variables, hidden = diagram.model.variables, diagram.hiding.box_of
    families = [
        (*(parent for parent in v.parents if parent != name), name)
        for name, v in variables.items()
        if not v.is_parameter
    ]
    for scope in (*families, *variables.potentials):
        if hidden:  # a box counts once, and hides the factors that lie wholly inside it
            scope = tuple({(hidden[n],) if n in hidden else n: n for n in reversed(scope)}.values())[::-1]
            if len(scope) == 1 and scope[0] in hidden:
                continue
        *others, last = outlines = list(map(diagram.standing_for, scope))
        if others:
            middle = fmean(o.x for o in others), fmean(o.y for o in others)
            near = others[0].edge_towards(last.centre) if len(others) == 1 else middle
            x, y = map(fmean, zip(near, last.edge_towards(middle), strict=True))
        else:
            corner = last.edge_towards((last.x - last.width, last.y - last.height))
            x, y = corner[0] - LONE_OFFSET, corner[1] - LONE_OFFSET
        yield Square((x, y), [outline.edge_towards((x, y)) for outline in outlines], tuple(scope))
