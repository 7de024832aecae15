"""What the factor workbench holds: recipes for factors, which follow the model's tables as they change."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

Verb = Literal["multiply", "marginalise", "maximise", "reduce", "normalise"]


@dataclass(frozen=True)
class NodeTable:
    node: str


@dataclass(frozen=True)
class Typed:
    variables: tuple[str, ...]
    states: tuple[tuple[str, ...], ...]
    values: tuple[float, ...]
    """The last variable changes fastest."""


@dataclass(frozen=True)
class Operation:
    verb: Verb
    inputs: tuple[int, ...]
    """The numbers of earlier recipes."""
    variable: str | None = None
    state: str | None = None


Recipe = NodeTable | Typed | Operation


def renamed(
    recipe: Recipe, node: Callable[[str], str], state: Callable[[str, str], str] = lambda _, name: name
) -> Recipe:
    """With other names for its variables, and for the states of each (which is named as before)."""
    match recipe:
        case NodeTable(name):
            return NodeTable(node(name))
        case Typed(variables, states, values):
            restated = (tuple(state(v, name) for name in names) for v, names in zip(variables, states, strict=True))
            return Typed(tuple(map(node, variables)), tuple(restated), values)
    if recipe.variable is None:
        return recipe
    return replace(recipe, variable=node(recipe.variable), state=recipe.state and state(recipe.variable, recipe.state))
