"""How a model is drawn. Nothing here affects a number."""

from dataclasses import dataclass, field
from typing import Literal, Self

from pgmstudio.model.frozen import FrozenMap

Point = tuple[float, float]
Arrow = tuple[str, str]
View = Literal["bars", "notation"]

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


def head_count(arrow: Arrow) -> int:
    return 0 if isinstance(arrow, Undirected) else 2 if isinstance(arrow, TwoHeaded) else 1


def arrow_text(arrow: Arrow) -> str:
    return f" {'—→↔'[head_count(arrow)]} ".join(arrow)


@dataclass(frozen=True, slots=True)
class Note:
    """Free text on the canvas, centred on its position."""

    text: str
    position: Point
    color: str | None = None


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


@dataclass(frozen=True)
class Selection:
    """Some parts of a diagram."""

    nodes: tuple[str, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    notes: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.nodes) + len(self.arrows) + len(self.notes)

    def __or__(self, other: "Selection") -> "Selection":
        return Selection(
            tuple(dict.fromkeys(self.nodes + other.nodes)),
            tuple(dict.fromkeys(self.arrows + other.arrows)),
            tuple(dict.fromkeys(self.notes + other.notes)),
        )

    def __sub__(self, other: "Selection") -> "Selection":
        gone = {*other.nodes, *other.arrows, *other.notes}
        return Selection(
            tuple(node for node in self.nodes if node not in gone),
            tuple(arrow for arrow in self.arrows if arrow not in gone),
            tuple(note for note in self.notes if note not in gone),
        )
