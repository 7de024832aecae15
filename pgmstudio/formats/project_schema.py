"""The shape of a project file. Both the validation and the published JSON Schema come from these types."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from pgmstudio.model import limits
from pgmstudio.model.core import Mark
from pgmstudio.model.edits.looks import COLOR_PATTERN, LARGEST_BEND
from pgmstudio.model.workbench import Verb

VERSION = 1

Coordinate = Annotated[float, Meta(ge=-limits.COORDINATE, le=limits.COORDINATE)]
Color = Annotated[str, Meta(pattern=COLOR_PATTERN)]
Weight = Annotated[float, Meta(ge=0)]


class Record(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An unknown field is refused: a misspelt one would otherwise change the model without a word."""


class Kind(Record, tag_field="kind", tag=str.lower):
    pass


class Table(Kind):
    """A row for each combination of the parents' states, the last parent changing fastest."""

    rows: list[list[Weight]]
    invented: bool | list[Annotated[int, Meta(ge=0)]] = False


class Variable(Record):
    """A node. Without a distribution it is part of a sketch."""

    name: str
    states: list[str]
    parents: list[str] = []
    label: str = ""
    label_is_latex: bool = True
    notes: str = ""
    properties: list[str] = []
    distribution: Table | None = None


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


Finding = Observed | Intervention | Excluded | Likelihood | Fixed


class Bend(Record):
    """How far an arrow's middle lies to the right of the straight line, as a share of its length."""

    parent: str
    child: str
    bend: Annotated[float, Meta(ge=-LARGEST_BEND, le=LARGEST_BEND)]
    two_headed: bool = False


class Note(Record):
    id: int
    text: str
    position: tuple[Coordinate, Coordinate]
    color: Color | None = None


class Looks(Record):
    """The picture. Positions are centres, with y downwards."""

    view: Literal["bars", "notation"] = "bars"
    spread: Annotated[float, Meta(ge=1, le=100)] = 1.0
    positions: dict[str, tuple[Coordinate, Coordinate]] = {}
    colors: dict[str, Color] = {}
    bends: list[Bend] = []
    notes: list[Note] = []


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
    variables: list[Variable]
    two_headed_arrows: list[tuple[str, str]] = []
    evidence: dict[str, Finding] = {}
    marks: dict[str, Mark] = {}
    workbench: list[Recipe] = []
    looks: Looks = msgspec.field(default_factory=Looks)


class Header(Struct):
    """What every version of the format has, read first so that a newer file is recognised as such."""

    format: str = ""
    version: int = VERSION


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Project)}
