"""The titled frame round an open group, and the box that stands for a collapsed one."""

import math
from collections.abc import Callable, Iterable

from pgmstudio.figure.regions import CAPTION_HEIGHT, CAPTION_MARGIN, CAPTION_SIZE, PADDING, Frame
from pgmstudio.figure.shapes import TITLE_SIZE, Bounds, Outline, enclosing, grown
from pgmstudio.figure.text import text_width
from pgmstudio.model.errors import counted
from pgmstudio.model.grouping import Hiding, Member, selection_of, title_of
from pgmstudio.model.looks import Looks, Point

BOX_HEIGHT, NARROWEST_BOX, WIDEST_BOX = 60, 152, 280
BUTTON, STACK = 16, 4
"""The side of the button that opens or collapses, and how far each sheet behind a box shows."""


def frame_round(looks: Looks, group: str, inner: Bounds) -> Frame:
    title, (left, top, right, bottom) = title_of(looks, group), grown(inner, PADDING)
    right = max(right, left + min(text_width(title, CAPTION_SIZE) * 1.04, 300) + 3 * CAPTION_MARGIN + BUTTON)
    top -= CAPTION_HEIGHT - PADDING / 2
    return Frame((left, top, right, bottom), title, (left, top + 2, right, top + 2 + CAPTION_HEIGHT))


def group_frames(looks: Looks, extent: Callable[[Member], Bounds], hiding: Hiding) -> dict[str, Frame]:
    """The outermost first. A group that holds nothing has no frame, and neither has a box or what it hides."""
    boxes: dict[str, list[Bounds]] = {}
    for member, group in looks.group_of.items():
        if member not in hiding.box_of:
            boxes.setdefault(group, []).append(extent(member))
    frames = {}
    for name, record in reversed(looks.groups.items()):
        if name in hiding.boxes:
            boxes.setdefault(record.inside, []).append(extent(hiding.boxes[name][0]))
        elif inner := enclosing(boxes.get(name, ())):
            frames[name] = frame_round(looks, name, inner)
            boxes.setdefault(record.inside, []).append(frames[name].bounds)
    return dict(reversed(frames.items()))


def group_centres(looks: Looks) -> dict[str, Point]:
    """The middle of what each holds directly. A box has no place of its own, so it moves with its members."""
    points: dict[str, list[Point]] = {}
    for member, group in looks.group_of.items():
        at = looks.positions.get(member, (0, 0)) if isinstance(member, str) else looks.notes[member].position
        points.setdefault(group, []).append(at)
    centres = {}
    for name, record in reversed(looks.groups.items()):
        if name in points:
            centres[name] = middle(points[name])
            points.setdefault(record.inside, []).append(centres[name])
    return centres


def middle(points: Iterable[Point]) -> Point:
    xs, ys = zip(*points, strict=True)
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


def box_outline(looks: Looks, group: str, centre: Point) -> Outline:
    width = 8 * math.ceil((text_width(title_of(looks, group), TITLE_SIZE) * 1.04 + BUTTON + 40) / 8)
    return Outline(*centre, min(max(NARROWEST_BOX, width), WIDEST_BOX), BOX_HEIGHT)


def button_bounds(bounds: Bounds, is_box: bool) -> Bounds:
    """In the top right corner of a box or a frame."""
    right, top = bounds[2] - (6 + 2 * STACK * is_box), bounds[1] + (5 + 3 * is_box)
    return right - BUTTON, top, right, top + BUTTON


def sheets(box: Outline) -> list[Bounds]:
    """A box is drawn as a stack of three, the lowest first."""
    left, top, right, bottom = box.bounds
    return [(left + STACK * n, top + STACK * n, right - STACK * (2 - n), bottom - STACK * (2 - n)) for n in (2, 1, 0)]


def count_text(members: Iterable[Member]) -> str:
    held = selection_of(members)
    return counted(len(held.nodes), "node") if held.nodes else counted(len(held.notes), "note")
