"""Any discrete node's distribution as a plain table."""

import math

import numpy as np

from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Values
from pgmstudio.model.distributions.base import Law
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.formula import Formula, located
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import combinations
from pgmstudio.model.errors import InvalidModel, MissingNumbers
from pgmstudio.model.formulas.syntax import FormulaError
from pgmstudio.model.laws import Categorical
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables


def parameter_values(variables: Variables) -> dict[str, Floats]:
    constants = ((name, variables[name].distribution) for name in variables.parameters)
    return {name: np.array([[each.value]]) for name, each in constants if isinstance(each, Constant)}


def is_computed(variable: Variable) -> bool:
    """Whether its value is a function of its parents: a formula, amounts, or a continuous Gaussian without variance."""
    form = variable.distribution
    return isinstance(form, Formula | Amounts) or (
        isinstance(form, Gaussian) and not (variable.states or form.covariances.any())
    )


def law_of(variables: Variables, name: str, values: Values) -> Law:
    """For a batch of the parents' values. Raises MissingNumbers if it is undefined for any of them."""
    distribution = variables[name].distribution
    assert distribution is not None
    try:
        return distribution.law(variables.site(name), values)
    except InvalidModel as error:
        reason = located(name, error) if isinstance(error, FormulaError) else str(error)
        raise MissingNumbers(f"{name} cannot be computed, because {reason}.", [name]) from None


def reason_of(error: MissingNumbers) -> str:
    """The clause that `law_of` gave."""
    return str(error).removeprefix(f"{error.nodes[0]} cannot be computed, because ").removesuffix(".")


def tabulate(variables: Variables, name: str, known: Values | None = None) -> Floats:
    """A row for each combination of the discrete parents' states. The continuous ones must be parameters or known."""
    variable, site = variables[name], variables.site(name)
    if type(variable.distribution) is Table:
        return variable.distribution.normalised
    values = {**parameter_values(variables), **(known or {})}
    given = values.keys() - {name}
    if unknown := [each for each in (name, *variable.parents) if not variables[each].states and each not in given]:
        raise InvalidModel(f"{name} has no table, because {unknown[0]} is continuous. Discretise that first.")
    sizes = {parent: len(domain.states) for parent, domain in site.parents.items() if domain.states}
    limits.require_table(name, math.prod(sizes.values()) * len(variable.states))
    law = law_of(variables, name, {**values, **combinations(sizes)})
    assert isinstance(law, Categorical)
    return np.broadcast_to(law.probabilities, (site.row_count, len(variable.states)))
