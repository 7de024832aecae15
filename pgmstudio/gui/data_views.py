"""What the window is told of a table: small records, whatever the number of rows. No Qt."""

from typing import NamedTuple

from pgmstudio.gui.attached import Attached, Kind
from pgmstudio.model.core import Model
from pgmstudio.model.findings import Measured, Observed
from pgmstudio.model.learning import Bins


class ColumnView(NamedTuple):
    name: str
    node: str
    kind: Kind
    summary: str
    """Its states, or its range."""
    gaps: int
    gap_share: float
    missing: tuple[str, ...]
    """The texts that mean a gap in it."""
    has_numbers: bool
    states: int
    distinct: int
    values: tuple[tuple[str, int], ...]
    """The first states, each with its count."""
    heights: tuple[int, ...]
    """The histogram of a number, over `span`."""
    span: tuple[float, float]
    cuts: tuple[float, ...]
    flag: str
    reason: str
    trouble: str = ""
    is_weight: bool = False

    @property
    def is_cut(self) -> bool:
        return isinstance(self.kind, Bins) and not self.is_weight

    @property
    def is_wanted(self) -> bool:
        """Whether it becomes a node with all the others."""
        return not (self.node or self.flag or self.is_weight)


class Stray(NamedTuple):
    """A value that is no state, or that the user has given a meaning: a state, or a gap if that is empty."""

    text: str
    rows: int
    meaning: str | None = None
    suggestion: str = ""


class NodeView(NamedTuple):
    name: str
    column: str
    is_single: bool
    suggestions: tuple[str, ...] = ()
    problem: str = ""
    gaps: int = 0
    faults: int = 0
    strays: tuple[Stray, ...] = ()


class Survey(NamedTuple):
    table: Attached | None = None
    asked: tuple[Model, Attached] | None = None
    """The first arguments of further jobs on the same table and model."""
    rows: int = 0
    columns: tuple[ColumnView, ...] = ()
    nodes: tuple[NodeView, ...] = ()
    faulty_rows: int = 0
    weight: float | None = None
    """The sum of the rows' weights, if they have any."""
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    is_doubtful: bool = False
    """Whether the reader had to judge what the user can settle."""
    refusal: str = ""


class Block(NamedTuple):
    texts: list[list[str]]
    """By column, then by row."""
    places: list[str]
    faults: dict[tuple[int, int], str]
    """By row and column in the whole table."""


class Case(NamedTuple):
    place: str
    findings: dict[str, Observed | Measured | None]
    faults: list[str]
