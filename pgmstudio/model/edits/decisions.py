"""Edits of influence diagrams."""

from collections.abc import Sequence
from itertools import pairwise

from pgmstudio.model.core import Model
from pgmstudio.model.edits.arrows import add_arrow
from pgmstudio.model.errors import InvalidModel


def order_decisions(model: Model, order: Sequence[str]) -> Model:
    """With an arrow from each of these decisions to the next, so that they are taken in this order."""
    if others := [name for name in order if model.variables[name].role != "decision"]:
        raise InvalidModel(f"{others[0]} is not a decision.")
    for first, second in pairwise(order):
        if first not in model.variables[second].parents:
            model = add_arrow(model, first, second)
    return model
