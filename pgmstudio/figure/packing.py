"""The unconnected parts of a diagram, put together so that they show as large as they can in a wide window."""

import math
from dataclasses import replace
from typing import NamedTuple

from pgmstudio.figure.shapes import Outline, Size, enclosing
from pgmstudio.model.looks import Point

PAGE_SHAPE = 1.8
WIDTHS_TRIED = (1, 1.1, 1.2, 1.35, 1.5, 0.9)
"""As shares of the width that the parts would need if they left no gaps."""
Block = dict[str, Outline]


class Packing(NamedTuple):
    page: float
    """The width of the smallest page that holds it."""
    corners: list[Point]


def packed(blocks: list[Block], gap: float) -> Block:
    """The largest first."""
    blocks = sorted(blocks, key=len, reverse=True)
    frames = [enclosing([outline.bounds for outline in block.values()]) or (0, 0, 0, 0) for block in blocks]
    sizes = [(right - left + gap, bottom - top + gap) for left, top, right, bottom in frames]
    area = sum(width * height for width, height in sizes)
    page = max(math.sqrt(area * PAGE_SHAPE), *(max(width, height * PAGE_SHAPE) for width, height in sizes))
    best = min((_shelved(sizes, page * share) for share in WIDTHS_TRIED), key=lambda each: each.page)
    return {
        name: replace(outline, x=outline.x - left + x, y=outline.y - top + y)
        for block, (left, top, _, _), (x, y) in zip(blocks, frames, best.corners, strict=True)
        for name, outline in block.items()
    }


def _shelved(sizes: list[Size], page: float) -> Packing:
    """On shelves. Beside a tall part, short ones stand in columns."""
    corners: list[Point] = []
    left = right = top = below = bottom = widest = 0.0
    for width, height in sizes:
        if below + height > bottom or left + width > page:
            left, below = right, top
        if left and left + width > page:
            left, right, top, below = 0, 0, bottom, bottom
        corners.append((left, below))
        right, below = max(right, left + width), below + height
        bottom, widest = max(bottom, below), max(widest, right)
    return Packing(max(widest, bottom * PAGE_SHAPE), corners)
