"""Reversing an arrow by Bayes' rule, which keeps the joint distribution."""

import math
from dataclasses import replace

import numpy as np

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.arrows import check_arrow, remove_arrow
from pgmstudio.model.edits.looks import bend_arrow
from pgmstudio.model.edits.tables import remove_table
from pgmstudio.model.errors import CycleError, InvalidModel
from pgmstudio.model.table import Indices, Table
from pgmstudio.model.variable import Link, Variables


def reverse_arrow(model: Model, parent: str, child: str) -> Model:
    """Each of the two nodes gains the other's parents."""
    variables = model.variables
    above, below = variables[parent], variables[child]
    bare = remove_arrow(remove_table(remove_table(model, parent), child), parent, child)
    try:
        check_arrow(bare, child, parent)
    except CycleError as error:
        detour = " → ".join(error.nodes)
        raise CycleError(
            f"Reversing this arrow would make a cycle with {detour}. Reverse along that first.", error.nodes
        ) from None
    if above.confounded_with or below.confounded_with:
        raise InvalidModel("An arrow cannot be reversed where a hidden cause acts. Make that cause a node first.")
    shared = [name for name in dict.fromkeys(below.parents + above.parents) if name != parent]
    new_above = new_below = None
    if above.distribution is not None or below.distribution is not None:
        new_above, new_below = _by_bayes_rule(variables, parent, child, shared)
    reversed_model = bare.with_variables(
        replace(above, links=tuple(map(Link, [*shared, child])), distribution=new_above),
        replace(below, links=tuple(map(Link, shared)), distribution=new_below),
    )
    return bend_arrow(reversed_model, (child, parent), -model.looks.bends.get((parent, child), 0))


def _by_bayes_rule(variables: Variables, parent: str, child: str, shared: list[str]) -> tuple[Table, Table]:
    for name in (parent, child):
        if not variables[name].has_numbers:
            raise InvalidModel(f"The arrow cannot be reversed, because {variables.why_no_numbers(name)}.")
    prior, likelihood = variables[parent].distribution, variables[child].distribution
    assert prior is not None and likelihood is not None
    sizes = {name: len(variables[name].states) for name in (*shared, parent)}
    entries = math.prod(sizes.values()) * len(variables[child].states)
    limits.require_table(parent, entries)
    limits.require_model(len(variables), variables.table_entries() + entries)

    def rows_of(name: str) -> Indices:
        """For each combination of the shared parents' states, and each state of the parent, a row of a table."""
        grid = np.arange(math.prod(sizes.values()))
        rows, members = np.zeros_like(grid), list(sizes)
        for member in variables[name].parents:
            stride = math.prod(sizes[later] for later in members[members.index(member) + 1 :])
            rows = rows * sizes[member] + grid // stride % sizes[member]
        return rows.reshape(-1, sizes[parent])

    prior_rows, likelihood_rows = rows_of(parent)[:, 0], rows_of(child)
    joint = (prior.normalised[prior_rows][:, :, None] * likelihood.normalised[likelihood_rows]).swapaxes(1, 2)
    invented = prior.invented[prior_rows] | likelihood.invented[likelihood_rows].any(axis=1)
    posterior = Table.conditional(joint.reshape(-1, sizes[parent]), invented.repeat(joint.shape[1]))
    return posterior, Table(joint.sum(axis=2), invented)
