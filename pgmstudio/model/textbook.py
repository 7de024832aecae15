"""The textbook shapes of M nodes with K states each."""

from dataclasses import replace
from typing import Literal

from pgmstudio.model import edits, limits
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.variable import Link, Variable

Shape = Literal["independent", "chain", "fully connected"]
SHAPES: tuple[Shape, ...] = ("independent", "chain", "fully connected")
MOST_NODES = 100


def textbook_shape(shape: Shape, nodes: int, states: int, spacing: float = 200) -> Model:
    """In a row, with placeholder tables; or as a sketch, if the tables would be past the limit."""
    if shape not in SHAPES or nodes < 1:
        raise InvalidModel(f"A shape is one of {', '.join(SHAPES)}, and has at least one node.")
    limits.require(nodes, MOST_NODES, "This shape", "nodes")
    reach = {"independent": 0, "chain": 1, "fully connected": nodes}[shape]
    domain, made = Discrete(tuple(str(state + 1) for state in range(states))), []
    for number in range(1, nodes + 1):
        links = tuple(Link(f"x{parent}") for parent in range(max(1, number - reach), number))
        made.append(Variable(f"x{number}", domain, links, label=f"x_{{{number}}}"))
    if sum(states ** (len(variable.links) + 1) for variable in made) <= limits.TABLE_ENTRIES:
        made = [replace(v, distribution=Table.uniform(states ** len(v.links), states)) for v in made]
    model = edits.place(Model.of(made), {v.name: (spacing * position, 0) for position, v in enumerate(made)})
    bends = {(a, b): -0.3 if int(a[1:]) % 2 else 0.3 for a, b in model.arrows if int(b[1:]) - int(a[1:]) > 1}
    return replace(model, looks=replace(model.looks, bends=model.looks.bends.updated(bends)))
