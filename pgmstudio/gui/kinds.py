"""The kinds of node that the window offers, and what choosing one does."""

from collections.abc import Callable
from dataclasses import replace

from pgmstudio.model import edits, specs
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.formula import Family, Formula
from pgmstudio.model.distributions.linear import Softmax
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.families import SIGNATURES
from pgmstudio.model.formulas.syntax import spelt_name, spelt_text
from pgmstudio.model.specs import Spec
from pgmstudio.model.variable import Variable

Change = Callable[[Model, str, int | None], Model]
"""The last argument is the initial slice that it is for, if any."""


def _even_softmax(site: Site) -> Softmax:
    return Softmax.like(Table.uniform(site.row_count, len(site.domain.states)), len(site.inputs))


SOFTMAX = specs.table()._replace(build=_even_softmax)


def placeholder_formula(text: str) -> Spec:
    return specs.formula(text)._replace(build=lambda _: Formula((text,), True))


def _to_table(model: Model, name: str, step: int | None) -> Model:
    """It keeps its numbers where they make a table."""
    family = model.variables.family(name, step)
    own = {link.key for link in model.variables[name].links if link.parent == name}
    for parent in (family[each] for each in family[name].parents if each not in own):
        if not parent.states and not (parent.is_parameter and family[name].states):
            raise InvalidModel(f"{name} cannot have a table, because its parent {parent.name} is continuous.")
    has_table = family[name].states and not model.variables.why_no_numbers(name)
    return edits.convert_to_table(model, name) if has_table else edits.set_table(model, name, step=step)


def _to_formula(model: Model, name: str, step: int | None) -> Model:
    variables = model.variables.family(name, step)
    variable = variables[name]
    if variable.states:
        is_logic = variable.parents and all(len(variables[each].states) == 2 for each in (name, *variable.parents))
        text = " or ".join(map(spelt_name, variable.parents)) if is_logic else spelt_text(variable.states[0])
    else:
        text = " + ".join(map(spelt_name, variable.parents)) or "0"
    return edits.set_distribution(model, name, placeholder_formula(text), step)


def _to_field(model: Model, name: str, step: int | None) -> Model:
    if model.variables[name].links:
        raise InvalidModel(f"An arrow leads into {name}, so it cannot be in a random field.")
    own = model.variables[name].distribution
    return edits.set_distribution(model, name, specs.field(own.rows if isinstance(own, Table) else None))


def _to(spec: Spec) -> Change:
    return lambda model, name, step: edits.set_distribution(model, name, spec, step)


def _to_family(family: str) -> Change:
    """Its formulas are parsed only when it is chosen, since building the parser would slow the start."""
    return lambda model, name, step: edits.set_distribution(model, name, specs.family(family), step)


KINDS: dict[str, Change] = {
    "Table": _to_table,
    "Noisy-OR or MAX": _to(specs.noisy_max()),
    "Formula": _to_formula,
    "Gaussian": _to(specs.gaussian()),
    "Logistic or softmax": _to(SOFTMAX),
    "Amounts": _to(specs.amounts()),
    "Decision": lambda model, name, _: edits.set_role(model, name, "decision"),
    "Utility": lambda model, name, _: edits.set_role(model, name, "utility"),
    "Fixed parameter": _to(specs.parameter()),
    "Random field": _to_field,
    **{family.capitalize(): _to_family(family) for family in SIGNATURES},
}
_TITLES = {"Noisy-MAX": "Noisy-OR or MAX", "Softmax": "Logistic or softmax", "Parameter": "Fixed parameter"}


def kind_of(variable: Variable) -> str:
    """Its key in KINDS; empty if it has no distribution."""
    own = variable.distribution
    if variable.role != "random":
        return variable.role.capitalize()
    return (
        "" if own is None else own.family.capitalize() if isinstance(own, Family) else _TITLES.get(own.title, own.title)
    )


def with_kind(model: Model, name: str, kind: str, step: int | None = None) -> Model:
    if kind_of(model.variables.family(name, step)[name]) == kind:
        return model
    return KINDS[kind](model if step is not None else edits.set_role(model, name, "random"), name, step)


def with_factors_shown(model: Model, shown: bool) -> Model:
    return replace(model, looks=replace(model.looks, shows_factors=shown))
