"""Scripts for pgmpy and pyAgrum, which get discrete nodes with full tables."""

from pgmstudio.formats.exchange.exporting import with_plain_tables
from pgmstudio.formats.losses import left_out
from pgmstudio.formats.scripts.literals import call, literal
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.errors import FileError
from pgmstudio.model.findings import Observed
from pgmstudio.model.tabulation import tabulate

KEPT = ("tables", "states", "the evidence")


def _tables(model: Model, peer: str) -> tuple[Model, dict[str, Floats], list[str]]:
    model, losses = with_plain_tables(model, f"The script for {peer}")
    if reason := next(filter(None, map(model.variables.why_no_numbers, model.variables)), ""):
        raise FileError(f"{peer} needs every table, but {reason}.")
    losses += left_out(model, f"The script for {peer}", KEPT)
    losses += ["Only plain observations are written as evidence."] * (len(_observed(model)) < len(model.evidence))
    return model, {name: tabulate(model.variables, name) for name in model.variables}, losses


def _observed(model: Model) -> dict[str, str]:
    return {name: finding.state for name, finding in model.evidence.items() if isinstance(finding, Observed)}


def _script(model: Model, peer: str, lines: list[str]) -> bytes:
    head = f'"""A Bayesian network from PGM Studio, for {peer}."""'
    return "\n".join([head, "", *lines, f"evidence = {_observed(model)!r}", ""]).encode()


def write_pgmpy(model: Model) -> tuple[bytes, list[str]]:
    model, tables, losses = _tables(model, "pgmpy")
    variables = model.variables
    lines = [
        "from pgmpy.factors.discrete import TabularCPD",
        "from pgmpy.models import DiscreteBayesianNetwork",
        "",
        f"states = { ({name: list(states) for name, states in variables.states.items()})!r}",
        "model = DiscreteBayesianNetwork()",
        "model.add_nodes_from(states)",
        f"model.add_edges_from({model.arrows!r})",
        "",
        "",
        "def table(name, parents, rows):",
        '    """A row for each combination of the parents\' states, the last parent changing fastest."""',
        "    sizes, names = [len(states[each]) for each in parents], {each: states[each] for each in [name, *parents]}",
        "    columns = list(zip(*rows))",
        "    model.add_cpds(TabularCPD(name, len(columns), columns, parents or None, sizes or None, names))",
        "",
        "",
        *(call("table", repr(name), literal(variables[name].parents), literal(rows)) for name, rows in tables.items()),
    ]
    return _script(model, "pgmpy", lines), losses


def write_pyagrum(model: Model) -> tuple[bytes, list[str]]:
    model, tables, losses = _tables(model, "pyAgrum")
    variables = model.variables
    lines = [
        "import pyagrum as gum",
        "",
        call("model = gum.BayesNet", repr(model.title)),
        *(f"model.add(gum.LabelizedVariable({name!r}, {name!r}, {list(v.states)!r}))" for name, v in variables.items()),
        "",
        "",
        "def table(name, parents, rows):",
        '    """A row for each combination of the parents\' states, the last parent changing fastest."""',
        "    for parent in reversed(parents):  # in pyAgrum, the first one added changes fastest",
        "        model.addArc(parent, name)",
        "    model.cpt(name).fillWith([number for row in rows for number in row])",
        "",
        "",
        *(call("table", repr(name), literal(variables[name].parents), literal(rows)) for name, rows in tables.items()),
    ]
    return _script(model, "pyAgrum", lines), losses
