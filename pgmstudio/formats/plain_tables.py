"""A model made fit for a format that knows only discrete nodes and full tables."""

from dataclasses import replace

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import FileError, MissingNumbers, listed
from pgmstudio.model.tabulation import reason_of, tabulate
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables


def with_plain_tables(model: Model, format_name: str) -> tuple[Model, list[str]]:
    """Also a sentence for each change. Sketched nodes and random fields stay as they are."""
    variables = model.variables
    random = {name: variable for name, variable in variables.items() if not variable.is_parameter}
    if continuous := [name for name, variable in random.items() if not variable.states]:
        raise FileError(
            f"{format_name} has no place for continuous nodes. Discretise {listed(continuous)}, or save a project."
        )
    others = [
        name for name, variable in random.items() if not isinstance(variable.distribution, Table | Weights | None)
    ]
    if not others and not variables.parameters:
        return model, []
    sizes = {name: variables.site(name).row_count * len(variables[name].states) for name in others}
    for name, size in sizes.items():
        limits.require_table(name, size)
    limits.require_model(len(random), sum(sizes.values()))

    def plain(variable: Variable) -> Variable:
        return replace(
            variable,
            links=tuple(link for link in variable.links if link.parent in random),
            distribution=_table(variables, variable.name) if variable.name in sizes else variable.distribution,
        )

    sentences = {
        "The distributions of {} are written as plain tables.": others,
        "Fixed parameters are left out, and the tables use their present values: {}.": variables.parameters,
    }
    changed = replace(model, variables=Variables({name: plain(variable) for name, variable in random.items()}))
    return changed, [text.format(listed(names)) for text, names in sentences.items() if names]


def _table(variables: Variables, name: str) -> Table:
    distribution = variables[name].distribution
    assert distribution is not None
    try:
        if flaw := distribution.flaw(variables.site(name)):
            raise MissingNumbers(flaw, [name])
        return Table(tabulate(variables, name), distribution.invented_count > 0)
    except MissingNumbers as error:
        raise FileError(f"{name} cannot be written as a table, because {reason_of(error)}.") from None
