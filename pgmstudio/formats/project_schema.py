"""The shape of a project file. Both the validation and the published JSON Schema come from these types."""

# ruff: noqa: RUF012  (msgspec copies an empty default for each record)

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from pgmstudio.model import limits
from pgmstudio.model.core import Mark
from pgmstudio.model.distributions.registry import KINDS
from pgmstudio.model.edits.looks import COLOR_PATTERN, LARGEST_BEND
from pgmstudio.model.learning import Learning
from pgmstudio.model.links import Aggregate
from pgmstudio.model.looks import Unfolding
from pgmstudio.model.records import Invented, Kind, Record, Weight
from pgmstudio.model.timeline import FIRST_SEQUENCE
from pgmstudio.model.variable import Role
from pgmstudio.model.workbench import Verb

VERSION = 1

Coordinate = Annotated[float, Meta(ge=-limits.COORDINATE, le=limits.COORDINATE)]
Color = Annotated[str, Meta(pattern=COLOR_PATTERN)]
Position = Annotated[int, Meta(ge=0, le=2**62)]
Bounds = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
End = float | Literal["-inf", "inf"]

if TYPE_CHECKING:  # a type checker cannot follow a union that is made from a list
    Distribution = Kind
else:
    Distribution = reduce(or_, (kind.record for kind in KINDS))


class Potential(Record):
    """Weights over other nodes and this one, laid out like a table with the others as parents."""

    others: list[str]
    rows: list[list[Weight]]
    invented: Invented = False


class Link(Record):
    """A parent that needs more than its name. `index` has the other parents whose states pick one of its instances."""

    parent: str
    lag: Position = 0
    first_only: bool = False
    index: list["str | Link"] = []
    aggregate: Aggregate | None = None


class Variable(Record):
    """A node. It has states or, if it is continuous, a length. Without a distribution it is part of a sketch."""

    name: str
    role: Role = "random"
    states: list[str] | None = None
    state_labels: list[str] = []
    values: list[float] | None = None
    intervals: list[tuple[End, End]] | None = None
    length: int | None = None
    length_formula: str = ""
    in_time: bool = False
    plates: list[str] = []
    parents: list[str | Link] = []
    label: str = ""
    label_is_latex: bool = True
    notes: str = ""
    properties: list[str] = []
    tie: str | None = None
    initial: list[Distribution | None] = []
    distribution: Distribution | None = None
    potentials: list[Potential] = []
    cost: Annotated[float, Meta(ge=0)] | None = None


class Observed(Kind):
    state: str


class Intervention(Kind):
    state: str


class Excluded(Kind):
    states: list[str]


class Likelihood(Kind):
    weights: list[Weight]


class Fixed(Kind):
    probabilities: list[Weight]


class Measured(Kind):
    """The value of a continuous node, seen or forced."""

    value: list[float]
    forced: bool = False


class Shaded(Kind):
    """Observed, without a value."""


class Packed(Record):
    """A long column of little-endian numbers, row after row."""

    type: Literal["int8", "int16", "int32", "int64", "float64"]
    base64: bytes


class Series(Kind):
    """The findings on a node that repeats. Time changes slowest, and the last plate fastest.

    Listed, a gap is null. Packed, states are their positions, and a gap is -1 or NaN.
    `forced` has the positions of the interventions.
    """

    values: list[str | float | list[float] | None] | Packed
    forced: bool | list[Position] | Packed = False
    soft: dict[int, Excluded | Likelihood] = {}


Finding = Observed | Intervention | Excluded | Likelihood | Fixed | Measured | Shaded | Series


class Time(Record):
    """The project's evidence belongs to `sequence`, whose entry among the `sequences` is therefore empty."""

    steps: int = 5
    sequence: str = FIRST_SEQUENCE
    sequences: dict[str, dict[str, Finding]] = {}


class Plate(Record):
    """A size that is a text is a formula of fixed parameters, or a mere symbol."""

    index: str
    size: int | str
    label: str = ""
    instances: list[str] = []


class Cells(Record):
    """The combinations of these plates' instances that exist."""

    plates: list[str]
    coordinates: list[list[Position]] | Packed


class Bend(Record):
    """How far an arrow's middle lies to the right of the straight line, as a share of its length."""

    parent: str
    child: str
    bend: Annotated[float, Meta(ge=-LARGEST_BEND, le=LARGEST_BEND)]
    two_headed: bool = False
    undirected: bool = False
    lag: Position = 0


class Note(Record):
    id: int
    text: str
    position: tuple[Coordinate, Coordinate]
    color: Color | None = None


class Group(Record):
    """Its members are names of nodes and ids of notes. It comes after the group that it is inside."""

    members: list[str | int] = []
    inside: str = ""
    label: str = ""
    notes: str = ""
    collapsed: bool = False


class Looks(Record):
    """The picture. Positions are centres, with y downwards. A region is its left, top, right and bottom."""

    view: Literal["bars", "notation"] = "bars"
    spread: Annotated[float, Meta(ge=1, le=100)] = 1.0
    positions: dict[str, tuple[Coordinate, Coordinate]] = {}
    colors: dict[str, Color] = {}
    bends: list[Bend] = []
    notes: list[Note] = []
    shows_factors: bool = False
    regions: dict[str, Bounds] = {}
    time_region: Bounds | None = None
    unfolding: Unfolding = "compact"
    copies: Annotated[int, Meta(ge=1, le=limits.NODES)] = 4
    groups: dict[str, Group] = {}
    pinned_case: str = ""


class NodeTable(Kind):
    id: int
    node: str


class Typed(Kind):
    """A factor's values, the last variable changing fastest."""

    id: int
    variables: dict[str, list[str]]
    values: list[float]


class Operation(Kind):
    """A factor made from earlier ones."""

    id: int
    verb: Verb
    inputs: list[int]
    variable: str | None = None
    state: str | None = None


Recipe = NodeTable | Typed | Operation


class Project(Record, kw_only=True):
    """A PGM Studio project."""

    format: Literal["pgmstudio"]
    version: Literal[1]
    title: str = ""
    notes: str = ""
    properties: list[str] = []
    plates: dict[str, Plate] = {}
    variables: list[Variable]
    two_headed_arrows: list[tuple[str, str]] = []
    evidence: dict[str, Finding] = {}
    cases: dict[str, dict[str, Finding]] = {}
    time: Time | None = None
    cells: list[Cells] = []
    marks: dict[str, Mark] = {}
    workbench: list[Recipe] = []
    learning: Learning | None = None
    looks: Looks = msgspec.field(default_factory=Looks)


class Header(Struct):
    """What every version of the format has, read first so that a newer file is recognised as such."""

    format: str = ""
    version: int = VERSION


def json_schema() -> dict[str, Any]:
    text = msgspec.json.encode(msgspec.json.schema(Project))  # with lists for tuples
    schema = msgspec.json.decode(text.replace(b'Record"', b'"'))
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
