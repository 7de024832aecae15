"""Tied distributions: several nodes share one, and an edit to its numbers moves them all."""

from collections.abc import Iterable
from dataclasses import replace

from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.edits.instances import with_instances_carried
from pgmstudio.model.edits.nodes import unused_name
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables


def _shape(variables: Variables, name: str) -> object:
    variable = variables[name]
    domains = variable.domain, *variables.site(name).parents.values()
    sizes = [(len(domain.states), domain.length) for domain in domains]
    return variable.is_in_field, variable.is_parameter, sizes


def _adopting(variable: Variable, source: Variable) -> Variable:
    names = {a.key: b.key for a, b in zip(source.links_at(None), variable.links_at(None), strict=True)}
    return replace(variable, distribution=source.distribution and source.distribution.with_names(names), tie=source.tie)


def share(model: Model, name: str, distribution: Distribution | None, step: int | None = None) -> Model:
    """Give a node, and those tied with it, a distribution that fits. That of an initial slice is never tied."""
    variables = model.variables
    if step is not None:
        return model.with_variables(variables[name].with_form(step, distribution))
    for other in variables.tied_with(name):
        if _shape(variables, other) != _shape(variables, name):  # a formula stays tied as states and parents change
            model = untie(model, other)
    return _adopted(model, replace(variables[name], distribution=distribution), model.variables.tied_with(name))


def _adopted(model: Model, source: Variable, others: Iterable[str]) -> Model:
    changed = model.with_variables(source, *(_adopting(model.variables[other], source) for other in others))
    return with_instances_carried(model, changed) if model.variables[source.name].is_parameter else changed


def tie(model: Model, names: Iterable[str]) -> Model:
    """All take the distribution of the first. They need as many states, and parents that match in order."""
    variables = model.variables
    first, *others = variables.checked(names) or [""]
    if not others or variables[first].distribution is None:
        raise InvalidModel("Tying needs two or more nodes, the first with a distribution.")

    for other in others:
        if variables[other].role != variables[first].role or _shape(variables, other) != _shape(variables, first):
            raise InvalidModel(
                f"{other} cannot share the distribution of {first}: their states or their parents' differ in number."
            )
    source = replace(variables[first], tie=variables[first].tie or unused_name("tie 1", variables.ties))
    return _adopted(model, source, others)


def untie(model: Model, name: str) -> Model:
    """The node keeps a copy."""
    return model.with_variables(replace(model.variables[name], tie=None))
