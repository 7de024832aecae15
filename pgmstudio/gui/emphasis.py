"""What a dock wants pointed out on the canvas. Each tone has a line of its own as well as a colour."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from pgmstudio.graph.trails import Trail
from pgmstudio.gui import theme
from pgmstudio.model.looks import Arrow


class Tone(Enum):
    PLAIN = "accent", Qt.PenStyle.SolidLine
    OPEN = "good", Qt.PenStyle.SolidLine
    BLOCKED = "muted", Qt.PenStyle.DotLine
    BIASING = "danger", Qt.PenStyle.DashLine
    EXTRA = "forced", Qt.PenStyle.DashLine
    NOTABLE = "warning", Qt.PenStyle.SolidLine

    @property
    def color(self) -> QColor:
        return QColor(getattr(theme.current(), self.value[0]))

    @property
    def line(self) -> Qt.PenStyle:
        return Qt.PenStyle(self.value[1])


RULE_TONES = {"required": Tone.OPEN, "forbidden": Tone.BIASING}


class Line(NamedTuple):
    """A link that is not among the model's arrows."""

    start: str
    end: str
    tone: Tone = Tone.EXTRA
    has_head: bool = False
    bend: float = 0.12


@dataclass(frozen=True)
class Emphasis:
    tints: Mapping[str, Tone] = field(default_factory=dict)
    tags: Mapping[str, tuple[str, Tone]] = field(default_factory=dict)
    arrows: Mapping[Arrow, Tone] = field(default_factory=dict)
    lines: Sequence[Line] = ()
    fades_arrows: bool = False
    """Whether the other arrows recede."""
    weights: Mapping[Arrow, float] = field(default_factory=dict)
    """From 0 to 1, shown as width."""
    shades: Mapping[str, float] = field(default_factory=dict)
    """From 0 to 1, shown as the depth of a tint and the width of its ring."""


def trail_arrows(trails: Iterable[tuple[Trail, Tone]]) -> dict[Arrow, Tone]:
    """Where trails share an arrow, the first one's tone shows."""
    arrows: dict[Arrow, Tone] = {}
    for trail, tone in trails:
        arrows = dict.fromkeys(trail.arrows, tone) | arrows
    return arrows


def passage_tags(trail: Trail) -> dict[str, tuple[str, Tone]]:
    return {
        p.node: (f"{p.kind}: {'open' if p.is_open else 'blocks'}", Tone.OPEN if p.is_open else Tone.BLOCKED)
        for p in trail.passages
    }
