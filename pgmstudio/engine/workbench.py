"""Factors that remember how they were made, so that each entry can be traced to its sources."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from pgmstudio.engine.factor import Factor
from pgmstudio.model import limits
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, PGMError
from pgmstudio.model.workbench import NodeTable, Operation, Recipe, Typed, Verb

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
MOST_TERMS = 8


def subscripted(letter: str, number: int) -> str:
    return letter + str(number).translate(_SUBSCRIPTS)


def conditional_title(names: tuple[str, ...] | list[str], given: tuple[str, ...] | list[str]) -> str:
    return f"P({', '.join(names)}{' | ' if given else ''}{', '.join(given)})"


@dataclass(frozen=True, eq=False)
class Derived:
    name: str
    factor: Factor
    verb: Verb | None = None
    inputs: tuple[Derived, ...] = ()
    variable: str | None = None
    state: str | None = None

    def sources(self, entry: int) -> list[Indices]:
        """For each input, the flat positions of the entries that went into this one."""
        factor, found = self.factor, []
        cell = np.unravel_index(entry, factor.values.shape) if factor.states else ()
        states = {name: factor.states[name][at] for name, at in zip(factor.states, cell, strict=True)}
        if self.verb == "reduce" and self.variable and self.state:
            states[self.variable] = self.state
        if self.verb == "normalise":
            states = {name: state for name, state in states.items() if self.variable not in (None, name)}
        for source in (each.factor for each in self.inputs):
            index = tuple(names.index(states[v]) if v in states else slice(None) for v, names in source.states.items())
            found.append(np.arange(source.values.size).reshape(source.values.shape)[index].ravel())
        return found

    def arithmetic(self, entry: int) -> str:
        """The sum or product that gives one entry."""
        sources = zip(self.inputs, self.sources(entry), strict=True)
        numbers = np.concatenate([[], *(each.factor.values.ravel()[cells] for each, cells in sources)])
        terms = [f"{number:.6g}" for number in numbers[:MOST_TERMS]] + ["…"] * (len(numbers) > MOST_TERMS)
        value = f"{self.factor.values.flat[entry]:.6g}"
        match self.verb:
            case "multiply" | "marginalise":
                return f"{value} = {(' × ' if self.verb == 'multiply' else ' + ').join(terms or ['1'])}"
            case "maximise":
                return f"{value} = max({', '.join(terms)})"
            case "normalise":
                return f"{value} = {self.inputs[0].factor.values.flat[entry]:.6g} / ({' + '.join(terms)})"
            case "reduce":
                return f"{value} is the entry that agrees with {self.variable} = {self.state}"
        return ""


def derive(
    name: str, verb: Verb, inputs: tuple[Derived, ...], variable: str | None = None, state: str | None = None
) -> Derived:
    named = () if variable is None else (variable,)
    if verb == "multiply":
        sizes = {v: len(states) for each in inputs for v, states in each.factor.states.items()}
        require_small(name, math.prod(sizes.values()))
        factor = math.prod((each.factor for each in inputs), start=Factor({}, 1))
    elif verb == "reduce":
        factor = inputs[0].factor.reduce({variable or "": state or ""})
    else:
        factor = getattr(inputs[0].factor, verb)(*named)
    return Derived(name, factor, verb, inputs, variable, state)


def require_small(name: str, entries: int) -> None:
    limits.require(entries, limits.WORKBENCH_ENTRIES, name, "entries")


def node_table(model: Model, node: str, name: str) -> Derived:
    require_small(name, model.variables.site(node).row_count * len(model.variables[node].states))
    return Derived(name, Factor.of(model, node))


def evaluate(model: Model) -> dict[int, Derived | PGMError]:
    """Each factor on the model's workbench, or why it cannot be made now."""
    results: dict[int, Derived | PGMError] = {}
    for number, recipe in sorted(model.workbench.items()):
        try:
            results[number] = _evaluate(model, subscripted("φ", number), recipe, results)
        except PGMError as error:
            results[number] = error
    return results


def _evaluate(model: Model, name: str, recipe: Recipe, earlier: dict[int, Derived | PGMError]) -> Derived:
    if isinstance(recipe, NodeTable):
        return node_table(model, recipe.node, name)
    if isinstance(recipe, Typed):
        require_small(name, len(recipe.values))
        return Derived(name, Factor(dict(zip(recipe.variables, recipe.states, strict=True)), recipe.values))
    inputs = []
    for number in recipe.inputs:
        if isinstance(source := earlier[number], PGMError):
            raise InvalidQuery(f"It is made from {subscripted('φ', number)}, which has a problem.")
        inputs.append(source)
    return derive(name, recipe.verb, tuple(inputs), recipe.variable, recipe.state)


def as_typed(factor: Factor) -> Typed:
    require_small("This factor", factor.values.size)
    return Typed(factor.variables, tuple(factor.states.values()), tuple(factor.values.ravel().tolist()))


def describe(model: Model, recipe: Recipe) -> str:
    match recipe:
        case NodeTable(node):
            return conditional_title([node], model.variables[node].parents if node in model.variables else ())
        case Operation(verb, inputs, variable, state):
            source = " × ".join(subscripted("φ", number) for number in inputs)
            return {
                "multiply": source,
                "marginalise": f"{source} summed over {variable}",
                "maximise": f"{source} maximised over {variable}",
                "reduce": f"{source} at {variable} = {state}",
                "normalise": f"{source} normalised" + (f" over {variable}" if variable else ""),
            }[verb]
    return f"typed, over {', '.join(recipe.variables)}"
