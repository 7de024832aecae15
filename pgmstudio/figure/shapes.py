"""The geometry of nodes, arrows and notes, in diagram units with y downwards."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pgmstudio.figure.text import text_width, wrap
from pgmstudio.figure.typeset import Formula, implied_latex, typeset
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.domains import Discrete
from pgmstudio.model.findings import Finding, Intervention, Measured, Observed, Shaded
from pgmstudio.model.looks import Bounds as Bounds
from pgmstudio.model.looks import Note, Point, View
from pgmstudio.model.numbers import format_number
from pgmstudio.model.series import Series
from pgmstudio.model.variable import Role, Variable

Size = tuple[float, float]

TITLE_SIZE, STATE_SIZE, NOTE_SIZE, CIRCLE_TEXT_SIZE = 13, 12, 13, 14
CARD_HEADER, CARD_ROW, CARD_PADDING = 30, 22, 6
MOST_ROWS = 16
"""A card with more states than this shows them as columns, with a caption below."""
COLUMNS_HEIGHT = 56
CIRCLE, DOT = 54, 22
_FORMULA_SIZES = {"bars": 16, "notation": 22}
_TO_ZEROS = str.maketrans("123456789", "0" * 9)
NOTE_WIDTH, NOTE_LINE, NOTE_PADDING, NOTE_LINES = 250, 18, 10, 60
ARROW_HEAD, HEXAGON_TIP = 10, 13
LOOP, LOOP_STEP = 52, 40


def enclosing(boxes: Iterable[Bounds]) -> Bounds | None:
    sides = list(zip(*boxes, strict=True))
    return (min(sides[0]), min(sides[1]), max(sides[2]), max(sides[3])) if sides else None


def grown(bounds: Bounds, by: float) -> Bounds:
    return bounds[0] - by, bounds[1] - by, bounds[2] + by, bounds[3] + by


def holds(bounds: Bounds, point: Point) -> bool:
    return bounds[0] <= point[0] <= bounds[2] and bounds[1] <= point[1] <= bounds[3]


def meet(a: Bounds, b: Bounds) -> bool:
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


@dataclass(frozen=True, slots=True)
class Outline:
    x: float
    y: float
    width: float
    height: float
    is_round: bool = False
    """As a textbook symbol is, and a card is not."""
    role: Role = "random"
    """The symbol of a decision is a box instead, and that of a utility a hexagon."""

    @property
    def centre(self) -> Point:
        return self.x, self.y

    @property
    def bounds(self) -> Bounds:
        return (self.x - self.width / 2, self.y - self.height / 2, self.x + self.width / 2, self.y + self.height / 2)

    def edge_towards(self, point: Point) -> Point:
        """Where the ray from the centre through a point meets the outline."""
        dx, dy = point[0] - self.x, point[1] - self.y
        across, down = 2 * abs(dx) / self.width, 2 * abs(dy) / self.height
        reach = math.hypot(across, down) if self.is_round and self.role == "random" else max(across, down)
        if self.is_round and self.role == "utility":
            reach = max(down, across + down * 2 * HEXAGON_TIP / self.width)
        return (self.x + dx / reach, self.y + dy / reach) if reach else (self.x + self.width / 2, self.y)

    @property
    def corners(self) -> list[Point]:
        """Of a box or a hexagon."""
        (left, top, right, bottom), tip = self.bounds, HEXAGON_TIP * (self.role == "utility")
        return [
            (left + tip, top),
            (right - tip, top),
            (right, self.y),
            (right - tip, bottom),
            (left + tip, bottom),
            (left, self.y),
        ]

    def distance(self, point: Point) -> float:
        """From the outline; negative inside."""
        if self.is_round:
            return math.dist(point, self.centre) - math.dist(self.edge_towards(point), self.centre)
        return max(abs(point[0] - self.x) - self.width / 2, abs(point[1] - self.y) - self.height / 2)


class Curve(NamedTuple):
    """A quadratic Bézier curve from one outline to another."""

    start: Point
    control: Point
    end: Point
    bent: bool
    lead: Point | None = None
    """A loop is cubic, with this control point before the other."""

    def at(self, t: float) -> Point:
        if self.lead is not None:
            (x0, y0), (x1, y1) = (
                Curve(*each, True).at(t)
                for each in ((self.start, self.lead, self.control), (self.lead, self.control, self.end))
            )
            return x0 + t * (x1 - x0), y0 + t * (y1 - y0)
        a, b, c = (1 - t) ** 2, 2 * t * (1 - t), t * t
        (x0, y0), (x1, y1), (x2, y2) = self[:3]
        return a * x0 + b * x1 + c * x2, a * y0 + b * y1 + c * y2

    @property
    def bounds(self) -> Bounds:
        (x0, y0), (x1, y1), (x2, y2), bent, lead = self
        if bent:
            x3, y3 = lead or self.end
            left, right, top, bottom = (
                min(x0, x1, x2, x3),
                max(x0, x1, x2, x3),
                min(y0, y1, y2, y3),
                max(y0, y1, y2, y3),
            )
        else:  # nearly all arrows of a large diagram, for which those four calls add up
            left, right = (x0, x2) if x0 < x2 else (x2, x0)
            top, bottom = (y0, y2) if y0 < y2 else (y2, y0)
        return left - ARROW_HEAD, top - ARROW_HEAD, right + ARROW_HEAD, bottom + ARROW_HEAD

    def reversed(self) -> "Curve":
        return Curve(self.end, self.lead or self.control, self.start, self.bent, self.lead and self.control)

    def head(self, length: float = ARROW_HEAD) -> tuple[Point, Point, Point, Point]:
        """The tip, a barb, the notch where the line should stop, and the other barb."""
        (x, y), span = self.end, math.dist(self.control, self.end) or 1
        dx, dy = length * (x - self.control[0]) / span, length * (y - self.control[1]) / span
        left, right = (x - dx + 0.4 * dy, y - dy - 0.4 * dx), (x - dx - 0.4 * dy, y - dy + 0.4 * dx)
        return self.end, left, (x - 0.8 * dx, y - 0.8 * dy), right

    def distance(self, point: Point) -> float:
        corners = [self.at(step / 24) for step in range(25)] if self.bent else [self.start, self.end]
        return min(_segment_distance(point, a, b) for a, b in pairwise(corners))


def _segment_distance(point: Point, a: Point, b: Point) -> float:
    dx, dy = b[0] - a[0], b[1] - a[1]
    along = min(1, max(0, ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy or 1)))
    return math.dist(point, (a[0] + along * dx, a[1] + along * dy))


def curve_between(tail: Outline, head: Outline, bend: float = 0) -> Curve:
    if not bend:
        start, end = tail.edge_towards(head.centre), head.edge_towards(tail.centre)
        return Curve(start, ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2), end, False)
    dx, dy = head.x - tail.x, head.y - tail.y
    control = tail.x + dx / 2 - 2 * bend * dy, tail.y + dy / 2 + 2 * bend * dx
    return Curve(tail.edge_towards(control), control, head.edge_towards(control), True)


def loop(node: Outline, turn: float, rank: int = 0) -> Curve:
    """From a node to itself: on its left, or `turn` quarter turns on. Each `rank` lies outside the one before."""
    dx, dy = -math.cos(turn * math.pi / 2), -math.sin(turn * math.pi / 2)
    x, y = node.edge_towards((node.x + dx, node.y + dy))
    reach, foot = LOOP + rank * LOOP_STEP, 12 + 7 * rank
    start, end = (node.edge_towards((x - side * foot * dy, y + side * foot * dx)) for side in (1, -1))
    lead, control = ((x + reach * (dx - side * 0.75 * dy), y + reach * (dy + side * 0.75 * dx)) for side in (1, -1))
    return Curve(start, control, end, True, lead)


def turn_towards(node: Outline, point: Point) -> float:
    """The `turn` of a loop that points this way."""
    return math.atan2(node.y - point[1], node.x - point[0]) / (math.pi / 2)


def free_turn(node: Outline, others: list[Outline]) -> int:
    """The first of left, above, right and below where no arrow to these leaves the node."""
    taken = [turn_towards(node, (other.x, other.y)) for other in others]
    return next((side for side in (0, 1, 2, -1) if all(abs((t - side + 2) % 4 - 2) > 0.4 for t in taken)), 0)


def sideways(tail: Outline, head: Outline, point: Point) -> float:
    """How far a point is to the right of the line between two centres, as a share of its length."""
    dx, dy = head.x - tail.x, head.y - tail.y
    return ((point[1] - tail.y) * dx - (point[0] - tail.x) * dy) / (dx * dx + dy * dy or 1)


def is_shaded(finding: Finding | None) -> bool:
    return isinstance(finding, Observed | Intervention | Measured | Shaded | Series)


def latex_of(variable: Variable, view: View) -> str:
    """Its label if that is mathematics. In notation, a name such as x1 or theta is mathematics too."""
    return variable.latex if variable.label or view == "bars" else implied_latex(variable.name)


def caption(variable: Variable, view: View) -> Formula | str:
    """What stands for a node: its label or else its name, typeset if it is mathematics."""
    latex = latex_of(variable, view)
    return (latex and typeset(latex, _FORMULA_SIZES[view])) or variable.label or variable.name


def parameter_label(variable: Variable, view: View) -> Formula | str:
    """With bars, it shows the value too, unless that differs from one instance to the next."""
    title = caption(variable, view)
    if view != "bars" or not isinstance(variable.distribution, Constant) or variable.repeats:
        return title
    return f"{title if isinstance(title, str) else variable.name} = {format_number(variable.distribution.value, 4)}"


def parameter_label_width(variable: Variable, view: View) -> float:
    title = parameter_label(variable, view)
    return min(160, text_width(title, TITLE_SIZE) if isinstance(title, str) else title.width)


def node_size(variable: Variable, view: View) -> Size:
    return variable.sizes.get(view) or variable.sizes.setdefault(view, _measured(variable, view))


def _measured(variable: Variable, view: View) -> Size:
    if variable.is_parameter:
        return DOT, DOT
    if view == "bars":
        titles = domain.titles if isinstance(domain := variable.domain, Discrete) else ()
        return _card_size(variable.label or variable.name, variable.latex, titles, variable.role)
    return (
        _symbol_size(variable.label, variable.latex)
        if variable.label
        else _named_symbol_size(_widest_alike(variable.name))
    )


def _widest_alike(text: str) -> str:
    """A numbered one with zeros, the widest digits, so that x1000 to x9999 are typeset once between them."""
    return alike if (alike := text.translate(_TO_ZEROS)).count("0") > 1 else text


def _formula(latex: str, view: View) -> Formula | None:
    return typeset(_widest_alike(latex), _FORMULA_SIZES[view]) or typeset(latex, _FORMULA_SIZES[view])


@lru_cache(1024)
def _named_symbol_size(name: str) -> Size:
    if (latex := implied_latex(name)) and len(name) <= 4:
        return CIRCLE, CIRCLE  # it fits, and typesetting all of a large network to find that out would be slow
    return _symbol_size(name, latex)


def _symbol_size(text: str, latex: str) -> Size:
    formula = _formula(latex, "notation") if latex else None
    width, height = formula[1:3] if formula else (text_width(text, CIRCLE_TEXT_SIZE), 0.0)
    if math.hypot(width, height) <= CIRCLE - 4:
        return CIRCLE, CIRCLE
    return min(max(CIRCLE, 2 * round(0.54 * width + 12)), 280), min(max(CIRCLE, 2 * round(0.7 * height)), 120)


def _card_size(text: str, latex: str, states: tuple[str, ...], role: Role) -> Size:
    formula = _formula(latex, "bars") if latex else None
    widest = (formula.width if formula else text_width(text, TITLE_SIZE) * 1.04) + 42 + 18 * (role != "random")
    width, height = _least_card(states)
    return min(max(width, 8 * math.ceil(widest / 8)), 264), height


@lru_cache(1024)
def _least_card(states: tuple[str, ...]) -> Size:
    """A density takes the room of columns."""
    if not 0 < len(states) <= MOST_ROWS:
        return 200 if states else 160, CARD_HEADER + COLUMNS_HEIGHT + CARD_ROW + CARD_PADDING + 2
    widest = max(text_width(state, STATE_SIZE) for state in states) + 92
    return max(144, 8 * math.ceil(widest / 8)), CARD_HEADER + len(states) * CARD_ROW + CARD_PADDING + 2


def state_bounds(card: Outline, count: int, position: int) -> Bounds:
    """The part of a card that shows one state."""
    left, top, right, _ = card.bounds
    left, right, top = left + CARD_PADDING, right - CARD_PADDING, top + CARD_HEADER + 4
    if count <= MOST_ROWS:
        return left, top + position * CARD_ROW, right, top + (position + 1) * CARD_ROW - 2
    step = (right - left) / count
    return left + position * step, top, left + (position + 1) * step, top + COLUMNS_HEIGHT


def state_at(card: Outline, count: int, point: Point) -> int | None:
    left, top, _, _ = state_bounds(card, count, 0)
    _, _, right, bottom = state_bounds(card, count, count - 1)
    if not (left <= point[0] < right and top <= point[1] < bottom):
        return None
    return int((point[1] - top) / CARD_ROW if count <= MOST_ROWS else (point[0] - left) / (right - left) * count)


def note_lines(note: Note) -> list[str]:
    lines = wrap(note.text[: NOTE_LINES * 200], NOTE_SIZE, NOTE_WIDTH)
    return lines if len(lines) <= NOTE_LINES else [*lines[: NOTE_LINES - 1], "…"]


def note_outline(note: Note) -> Outline:
    lines = note_lines(note)
    width = max(40, *(text_width(line, NOTE_SIZE) for line in lines))
    return Outline(*note.position, math.ceil(width) + 2 * NOTE_PADDING, len(lines) * NOTE_LINE + 2 * NOTE_PADDING)
