"""The shape of a project file. Both the validation and the published JSON Schema come from these types."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from pgmstudio.model import limits
from pgmstudio.model.core import Mark
from pgmstudio.model.edits.looks import COLOR_PATTERN, LARGEST_BEND
from pgmstudio.model.learning import Learning
from pgmstudio.model.links import Aggregate
from pgmstudio.model.looks import Unfolding
from pgmstudio.model.timeline import FIRST_SEQUENCE
from pgmstudio.model.variable import Role
from pgmstudio.model.workbench import Verb

VERSION = 1

Coordinate = Annotated[float, Meta(ge=-limits.COORDINATE, le=limits.COORDINATE)]
Color = Annotated[str, Meta(pattern=COLOR_PATTERN)]
Weight = Annotated[float, Meta(ge=0)]
Invented = bool | list[Annotated[int, Meta(ge=0)]]
Position = Annotated[int, Meta(ge=0, le=2**62)]
Bounds = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
End = float | Literal["-inf", "inf"]


class Record(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An unknown field is refused: a misspelt one would otherwise change the model without a word."""


class Kind(Record, tag_field="kind", tag=str.lower):
    pass


class Support(Record):
    """The data rows behind each fitted row, with null for one changed since. Intervals rest on the sample sizes in
    `basis`, which defaults to the counts, and on the cells' standard `errors`."""

    counts: list[Weight | None]
    basis: list[Weight | None] | None = None
    errors: list[list[Weight | None]] | None = None


class Table(Kind):
    """A row for each combination of the parents' states, the last parent changing fastest."""

    rows: list[list[Weight]]
    invented: Invented = False
    support: Support | None = None


class Field(Kind):
    """A node of a random field. Its one row has its own weight for each state."""

    rows: list[list[Weight]]
    invented: Invented = False


class NoisyMax(Kind, tag="noisy-max"):
    """A row for each state of each parent, then the leak. `ranking` has the states' positions, strongest first."""

    rows: list[list[Weight]]
    invented: Invented = False
    ranking: list[int] | None = None
    support: Support | None = None


class Gaussian(Kind):
    """In each row, a bias and the weights for each element; then the variance, or the covariance matrix."""

    rows: list[list[float]]
    invented: Invented = False
    support: Support | None = None


class Amounts(Kind):
    """In each row, a certain number and a weight for each continuous parent."""

    rows: list[list[float]]
    invented: Invented = False


class Softmax(Kind):
    """In each row, a bias and the weights for each state."""

    rows: list[list[float | Literal["-inf"]]]
    invented: Invented = False
    support: Support | None = None


class Formula(Kind):
    text: str
    invented: bool = False


class Family(Kind):
    """A named family, with a formula for each argument."""

    family: str
    arguments: dict[str, str]
    invented: bool = False


class Parameter(Kind):
    """A fixed number, and the ends of its slider."""

    value: float
    low: float
    high: float


Distribution = Table | Field | NoisyMax | Gaussian | Amounts | Softmax | Formula | Family | Parameter


class Potential(Record):
    """Weights over other nodes and this one, laid out like a table with the others as parents."""

    others: list[str]
    rows: list[list[Weight]]
    invented: Invented = False


WithRows = Table | Field | NoisyMax | Gaussian | Amounts | Softmax | Potential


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
    schema = msgspec.json.decode(msgspec.json.encode(msgspec.json.schema(Project)))  # with lists for tuples
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
