"""Where plates and the time region are drawn, and what their corners say."""

from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from pgmstudio.figure.shapes import Bounds, enclosing, grown, holds
from pgmstudio.figure.text import text_width
from pgmstudio.figure.typeset import Formula, typeset
from pgmstudio.model.core import Model
from pgmstudio.model.errors import counted
from pgmstudio.model.looks import TIME, Point
from pgmstudio.model.repetition import plate_size

PADDING, NESTING, STAGGER = 14, 10, 8
CAPTION_HEIGHT, CAPTION_SIZE, CAPTION_MARGIN = 20, 13, 8
SMALLEST = 60


class Frame(NamedTuple):
    bounds: Bounds
    caption: Formula | str
    caption_bounds: Bounds


def caption_of(model: Model, region: str) -> Formula | str:
    if region == TIME:
        return "slice t"
    plate, size = model.plates[region], plate_size(model, region)
    if plate.label or size is None:
        symbol = plate.label or str(plate.size)
        is_short = bool(plate.label) or len(region) == 1 or region == symbol
        is_maths = len(symbol.strip()) == 1 or not set("\\_^$").isdisjoint(symbol)
        return (is_maths and typeset(symbol, 17)) or symbol if is_short else f"{region} ({symbol})"
    return (len(region) == 1 and region.isalpha() and typeset(f"{region} = {size}", 17)) or f"{region} ({size:,})"


def describe_region(model: Model, region: str) -> str:
    nodes = counted(len(model.members(region)), "node")
    return f"Time region, with {nodes}" if region == TIME else f"Plate {region}, with {nodes}"


def frames_of(
    model: Model, extents: Mapping[str, Bounds], pinned: Mapping[str, Bounds], hidden: Container[str] = ()
) -> dict[str, Frame]:
    """The outermost first. Each holds its nodes' `extents` and the regions nested in it, unless it is `pinned`."""
    members = {region: set(model.members(region)) for region in model.regions if region not in hidden}
    drawn = model.looks.regions

    def area(region: str) -> float:
        left, top, right, bottom = drawn.get(region, (0, 0, 0, 0))
        return (right - left) * (bottom - top)

    frames: dict[str, Frame] = {}
    for region in sorted(members, key=lambda each: (len(members[each]), area(each), each == TIME)):
        own, caption = members[region], caption_of(model, region)
        inner = [other for other in frames if members[other] and members[other] <= own]
        crossed = [other for other in frames if members[other] & own and other not in inner]
        boxes = [grown(extents[name], PADDING + STAGGER * len(crossed)) for name in own]
        needed = enclosing([*boxes, *(grown(frames[other].bounds, NESTING) for other in inner)])
        width = (text_width(caption, CAPTION_SIZE) if isinstance(caption, str) else caption.width) + 2 * CAPTION_MARGIN
        if needed is not None:
            needed = _with_caption_room(needed, width, region == TIME)
            if region != TIME:  # its caption must clear the edge of a plate that it crosses
                edges = (
                    frames[other].bounds[3]
                    for other in crossed
                    if abs(frames[other].bounds[3] - needed[3]) < CAPTION_HEIGHT
                )
                needed = *needed[:3], max([needed[3], *(edge + CAPTION_HEIGHT + 4 for edge in edges)])
        bounds = pinned.get(region) or enclosing(filter(None, [needed, drawn.get(region)]))
        bounds = bounds or (0, 0, 2 * SMALLEST, 2 * SMALLEST)
        frames[region] = Frame(bounds, caption, _caption_place(bounds, width, region, (frames[o] for o in crossed)))
        for other in crossed:  # its corner may be this one's now
            earlier, title, (start, _, end, _) = frames[other]
            if other != TIME and start != earlier[0]:
                frames[other] = Frame(earlier, title, _caption_place(earlier, end - start, other, [frames[region]]))
    return dict(reversed(frames.items()))


def _with_caption_room(bounds: Bounds, width: float, is_time: bool) -> Bounds:
    left, top, right, bottom = bounds
    extra, spare = CAPTION_HEIGHT - PADDING / 2, max(0, width - (right - left)) / 2
    return left - spare, top - extra * is_time, right + spare, bottom + extra * (not is_time)


def _caption_place(bounds: Bounds, width: float, region: str, crossed: Iterable[Frame]) -> Bounds:
    """Time is titled at the top. A plate is at the bottom right, unless that corner is another's."""
    left, top, right, bottom = bounds
    if region == TIME:
        return left, top + 2, right, top + 2 + CAPTION_HEIGHT
    is_taken = any(holds(grown(other.bounds, 2 * STAGGER), (right, bottom)) for other in crossed)
    start = left if is_taken else right - width
    return start, bottom - CAPTION_HEIGHT - 3, start + width, bottom - 3


def regions_at(frames: Mapping[str, Frame], point: Point) -> frozenset[str]:
    return frozenset(region for region, frame in frames.items() if holds(frame.bounds, point))


def corners(bounds: Bounds) -> list[Point]:
    """Each is opposite to the one two places on."""
    left, top, right, bottom = bounds
    return [(left, top), (right, top), (right, bottom), (left, bottom)]
