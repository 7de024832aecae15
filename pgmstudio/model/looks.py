"""How a model is drawn. Nothing here affects a number."""

from dataclasses import dataclass, field
from typing import Literal, Self

from pgmstudio.model.frozen import FrozenMap

Point = tuple[float, float]
Arrow = tuple[str, str]
Bounds = tuple[float, float, float, float]
"""Left, top, right, bottom."""
View = Literal["bars", "notation"]
Unfolding = Literal["compact", "slices", "unrolled"]

TIME = ""
"""A region is a plate, known by its name, or the time region, known by this name that no plate can have."""

TWO_HEADED_BEND = -0.18
"""A two-headed arrow has this much bend to begin with, which keeps it off a plain one between the same nodes."""


class Unordered(tuple[str, str]):
    """A connection without a direction. It equals its reverse, and never another kind of connection."""

    __slots__ = ()

    def __new__(cls, a: str, b: str) -> Self:
        return tuple.__new__(cls, (a, b))

    def __getnewargs__(self) -> tuple[str, str]:
        return self[0], self[1]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and isinstance(other, Unordered) and set(self) == set(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(frozenset(self))


class TwoHeaded(Unordered):
    """It stands for a hidden common cause."""

    __slots__ = ()


class Undirected(Unordered):
    """Between two nodes that share a potential."""

    __slots__ = ()


class Lagged(tuple[str, str]):
    """An arrow from an earlier slice."""

    lag: int

    def __new__(cls, tail: str, head: str, lag: int) -> Self:
        arrow = tuple.__new__(cls, (tail, head))
        arrow.lag = lag
        return arrow

    def __getnewargs__(self) -> tuple[str, str, int]:
        return self[0], self[1], self.lag

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lagged) and (*self, self.lag) == (*other, other.lag)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((*self, self.lag))


def lag_of(arrow: Arrow) -> int:
    return arrow.lag if isinstance(arrow, Lagged) else 0


def with_ends(arrow: Arrow, tail: str, head: str) -> Arrow:
    """The same kind of connection between other nodes."""
    if isinstance(arrow, Lagged):
        return Lagged(tail, head, arrow.lag)
    return type(arrow)(tail, head) if isinstance(arrow, Unordered) else (tail, head)


def head_count(arrow: Arrow) -> int:
    return 0 if isinstance(arrow, Undirected) else 2 if isinstance(arrow, TwoHeaded) else 1


def arrow_text(arrow: Arrow) -> str:
    tail = f"{arrow[0]}[t-{arrow.lag}]" if isinstance(arrow, Lagged) else arrow[0]
    return f"{tail} {'—→↔'[head_count(arrow)]} {arrow[1]}"


@dataclass(frozen=True, slots=True)
class Note:
    """Free text on the canvas, centred on its position."""

    text: str
    position: Point
    color: str | None = None


@dataclass(frozen=True, slots=True)
class Group:
    inside: str = ""
    """The group that it lies in, if any."""
    label: str = ""
    notes: str = ""
    collapsed: bool = False


@dataclass(frozen=True)
class Looks:
    view: View = "bars"
    spread: float = 1.0
    """How far the positions were stretched to make room in this view; leaving the view takes it back."""
    positions: FrozenMap[str, Point] = field(default_factory=FrozenMap)
    """The centres of the nodes, y downwards."""
    colors: FrozenMap[str, str] = field(default_factory=FrozenMap)
    bends: FrozenMap[Arrow, float] = field(default_factory=FrozenMap)
    """How far the middle of an arrow lies to the right of the straight line, as a share of its length."""
    notes: FrozenMap[int, Note] = field(default_factory=FrozenMap)
    shows_factors: bool = False
    """Whether it is drawn as a factor graph."""
    regions: FrozenMap[str, Bounds] = field(default_factory=FrozenMap)
    """As they were drawn. Each shows at least large enough for its nodes, and one that is not here just so."""
    unfolding: Unfolding = "compact"
    copies: int = 4
    """The most slices, and instances of a plate, that the unrolled view shows."""
    groups: FrozenMap[str, Group] = field(default_factory=FrozenMap)
    """Each after the one that it lies in."""
    group_of: FrozenMap[str | int, str] = field(default_factory=FrozenMap)
    """The innermost group of a node or a note."""
    pinned_case: str = ""
    """The case whose posteriors are marked on the bars."""


@dataclass(frozen=True)
class Selection:
    """Some parts of a diagram."""

    nodes: tuple[str, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    notes: tuple[int, ...] = ()
    regions: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    """Each stands for all that it holds."""

    @property
    def members(self) -> tuple[str | int, ...]:
        """What a group can hold."""
        return *self.nodes, *self.notes

    def __len__(self) -> int:
        return len(self.nodes) + len(self.arrows) + len(self.notes) + len(self.regions) + len(self.groups)

    def __or__(self, other: "Selection") -> "Selection":
        return Selection(
            tuple(dict.fromkeys(self.nodes + other.nodes)),
            tuple(dict.fromkeys(self.arrows + other.arrows)),
            tuple(dict.fromkeys(self.notes + other.notes)),
            tuple(dict.fromkeys(self.regions + other.regions)),
            tuple(dict.fromkeys(self.groups + other.groups)),
        )

    def __sub__(self, other: "Selection") -> "Selection":
        gone = {*other.nodes, *other.arrows, *other.notes}
        return Selection(
            tuple(node for node in self.nodes if node not in gone),
            tuple(arrow for arrow in self.arrows if arrow not in gone),
            tuple(note for note in self.notes if note not in gone),
            tuple(region for region in self.regions if region not in other.regions),
            tuple(group for group in self.groups if group not in other.groups),
        )
