"""The kinds of node that the window offers, and what choosing one does."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from pgmstudio.model import edits, specs
from pgmstudio.model.core import Model
from pgmstudio.model.distributions import registry
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.families import SIGNATURES
from pgmstudio.model.specs import Spec
from pgmstudio.model.variable import Variable

Change = Callable[[Model, str, int | None], Model]
"""The last argument is the initial slice that it is for, if any."""

SOFTMAX = specs.blank(Softmax)
CHANCE = "Chance node"
UTILITIES = {"Amounts": "Utility by amounts", "Formula": "Utility by formula"}
"""The kinds that a utility can have and stay one."""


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
    text = Formula.blank(model.variables.site(name, step=step)).texts[0]
    return edits.set_distribution(model, name, placeholder_formula(text), step)


def _to_field(model: Model, name: str, step: int | None) -> Model:
    if model.variables[name].links:
        raise InvalidModel(f"An arrow leads into {name}, so it cannot be in a random field.")
    own = model.variables[name].distribution
    return edits.set_distribution(model, name, specs.field(own.rows if isinstance(own, Table) else None))


def _to_chance(model: Model, name: str, step: int | None) -> Model:
    """A utility keeps its numbers. A decision had none."""
    return _to_table(model, name, step) if model.variables[name].distribution is None else model


def _to_utility(kind: str, model: Model, name: str, step: int | None) -> Model:
    model = edits.set_role(model, name, "utility")
    return model if kind_of_numbers(model.variables[name]) == kind else KINDS[kind](model, name, step)


def _to(spec: Callable[[], Spec]) -> Change:
    """The spec is made only when it is chosen, since building the parser of formulas would slow the start."""
    return lambda model, name, step: edits.set_distribution(model, name, spec(), step)


def _choices(*kinds: type[Distribution]) -> Iterator[tuple[str, Change]]:
    """Most kinds start blank. A few look first at what the node has."""
    careful: dict[type, Change] = {Table: _to_table, Formula: _to_formula, Weights: _to_field}
    for kind in kinds:
        if kind is Family:
            yield from ((family.capitalize(), _to(partial(specs.family, family))) for family in SIGNATURES)
        else:
            yield kind.long_title or kind.title, careful.get(kind) or _to(partial(specs.blank, kind))


# The kinds that are named here only take their places early. All others follow as they are registered.
KINDS: dict[str, Change] = {
    **dict(_choices(Table, NoisyMax, Formula, Gaussian, Softmax, Amounts)),
    CHANCE: _to_chance,
    "Decision": lambda model, name, _: edits.set_role(model, name, "decision"),
    **{title: partial(_to_utility, kind) for kind, title in UTILITIES.items()},
    **dict(_choices(Constant, *registry.KINDS)),
}


def kind_of(variable: Variable) -> str:
    """Its key in KINDS; empty for a chance node with no distribution."""
    kind = kind_of_numbers(variable)
    if variable.role == "utility":
        return UTILITIES.get(kind, UTILITIES["Amounts"])
    return "Decision" if variable.role == "decision" else kind


def kind_of_numbers(variable: Variable) -> str:
    """That of its distribution, whatever its role."""
    own = variable.distribution
    return "" if own is None else own.family.capitalize() if isinstance(own, Family) else own.long_title or own.title


def with_kind(model: Model, name: str, kind: str, step: int | None = None) -> Model:
    variable = model.variables.family(name, step)[name]
    if variable.role == "utility" and step is None:
        kind = UTILITIES.get(kind, kind)
    present = kind_of(variable) if step is None else kind_of_numbers(variable)
    if kind == present or (kind == CHANCE and variable.role == "random"):
        return model
    return KINDS[kind](model if step is not None else edits.set_role(model, name, "random"), name, step)


def with_factors_shown(model: Model, shown: bool) -> Model:
    return replace(model, looks=replace(model.looks, shows_factors=shown))
