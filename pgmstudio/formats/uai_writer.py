"""Writing UAI: BAYES for a Bayesian network, and MARKOV for a model with a random field in it."""

from pgmstudio.formats.exchange.exporting import with_plain_tables
from pgmstudio.formats.losses import left_out
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.errors import FileError, listed

KEPT = ("tables", "distributions", "states", "undirected links", "the evidence")


def write(model: Model) -> tuple[bytes, list[str]]:
    model, losses = with_plain_tables(model, "UAI", holds_fields=True)
    variables, factors = model.variables, []
    for name, variable in variables.items():
        if reason := variables.why_no_numbers(name):
            raise FileError(f"UAI needs numbers for every node, but {reason}.")
        assert isinstance(variable.distribution, Rows)
        factors.append(((*variable.parents, name), variable.distribution))
    factors += variables.potentials.items()
    is_field = any(variable.is_in_field for variable in variables.values())
    number = {name: str(position) for position, name in enumerate(variables)}
    lines = ["MARKOV" if is_field else "BAYES", str(len(variables))]
    lines += [" ".join(str(len(states)) for states in variables.states.values()), str(len(factors))]
    lines += [" ".join([str(len(scope)), *(number[name] for name in scope)]) for scope, _ in factors]
    for _, table in factors:
        lines += ["", str(table.entries), *(" ".join(map(repr, row)) for row in table.rows.tolist())]
    if any(n != f"x{number[n]}" or s != tuple(map(str, range(len(s)))) for n, s in variables.states.items()):
        losses.append("UAI has no names: nodes and states are numbered from 0, in their order.")
    if is_field and model.arrows:
        losses.append("Beside a random field, arrows are written as undirected links.")
    if invented := list(dict.fromkeys(scope[-1] for scope, table in factors if table.invented_count)):
        losses.append(f"The placeholder rows of {listed(invented)} are written as ordinary numbers.")
    return "\n".join([*lines, ""]).encode(), losses + left_out(model, "UAI", KEPT)
