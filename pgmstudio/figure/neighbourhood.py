"""The neighbourhood of a node as a small diagram of its own. It is only for showing, so it has no tables."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from pgmstudio.figure.layout import screen_layout
from pgmstudio.graph.dag import Dag
from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import move
from pgmstudio.model.edits.parts import everything, with_sizes_kept
from pgmstudio.model.looks import Looks
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

MOST_NODES = 150
"""More could not be read, and laying them out would hold up the window."""


class Neighbourhood(NamedTuple):
    node: str
    steps: int = 1
    """Along arrows either way. 0 is the Markov blanket."""


def neighbours(model: Model) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {name: set() for name in model.variables}
    for tail, head in model.all_arrows:
        found[tail].add(head)
        found[head].add(tail)
    return found


def nodes_in(model: Model, neighbourhood: Neighbourhood) -> set[str]:
    (node, steps), variables, beside = neighbourhood, model.variables, neighbours(model)
    found = edge = {variables[node].name}
    if not steps:
        found = found | beside[node] | Dag.of(variables).markov_blanket(node)
    for _ in range(steps):
        edge = {other for name in edge for other in beside[name]} - found
        found = found | edge
    while (
        pickers := {
            picker.parent
            for name in found
            for link in variables[name].links
            if link.parent in found
            for picker in link.index
        }
        - found
    ):  # an arrow such as phi[z] means nothing without z
        found = found | pickers
    return found


def beyond(model: Model, names: Collection[str]) -> dict[str, int]:
    """How many neighbours of each are left out, where any are."""
    beside = neighbours(model)
    return {name: count for name in names if (count := len(beside[name].difference(names)))}


def cut_out(model: Model, names: set[str], centre: str, earlier: Model | None = None) -> Model:
    """Laid out afresh with the `centre` at its own place, unless an `earlier` cut of the same shape has a layout."""

    def cut(variable: Variable) -> Variable:
        return replace(
            variable if variable.is_parameter else variable.with_each_form(lambda *_: None),
            links=tuple(link for link in variable.links if link.parent in names),
            confounded_with=variable.confounded_with & names,
            potentials=tuple(each for each in variable.potentials if names.issuperset(each.others)),
        )

    looks, variables = model.looks, Variables({n: cut(v) for n, v in model.variables.items() if n in names})
    plates = with_sizes_kept(model, names).plates
    part = replace(
        model,
        variables=variables,
        evidence=model.evidence.without(model.variables.keys() - names),
        plates=plates.without(plate for plate in plates if names.isdisjoint(model.members(plate))),
        looks=Looks(looks.view, colors=looks.colors, shows_factors=looks.shows_factors, unfolding=looks.unfolding),
    )
    if earlier is not None and _shape(earlier) == _shape(part):
        return replace(part, looks=replace(part.looks, positions=earlier.looks.positions, bends=earlier.looks.bends))
    part = screen_layout(part)
    (x, y), (now_x, now_y) = looks.positions.get(centre, (0, 0)), part.looks.positions[centre]
    return move(part, everything(part), x - now_x, y - now_y)


def _shape(model: Model) -> object:
    nodes = [(v.name, v.label, v.domain, v.is_parameter, v.in_time, v.plates) for v in model.variables.values()]
    return nodes, model.all_arrows, model.looks.view, model.looks.unfolding
