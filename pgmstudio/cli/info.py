"""`pgmstudio info`."""

from argparse import ArgumentParser, Namespace

from pgmstudio.cli import common
from pgmstudio.figure.factorisation import as_latex, as_text
from pgmstudio.model.distributions.formula import Family
from pgmstudio.model.errors import counted
from pgmstudio.model.findings import describe
from pgmstudio.model.variable import Variable


def declare(parser: ArgumentParser) -> None:
    """Describe a model: its size, nodes, states and parents."""
    common.add_file(parser)
    parser.add_argument("--factorisation", choices=["text", "latex"], help="print only the joint as a product")
    common.add_json(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    model = common.read_model(options.file)
    if options.factorisation:
        print((as_latex if options.factorisation == "latex" else as_text)(model))
        return
    variables = model.variables
    parameters = variables.parameter_count()
    summary = {"title": model.title, "nodes": len(variables), "arrows": len(model.all_arrows), "parameters": parameters}
    evidence = [describe(name, finding) for name, finding in model.evidence.items()]
    problems = list(filter(None, map(variables.why_no_numbers, variables)))
    if options.json:
        nodes = {name: {"states": v.states, "parents": v.parents, "kind": _kind(v)} for name, v in variables.items()}
        common.print_json({**summary, "variables": nodes, "evidence": evidence, "problems": problems})
        return
    lines = [(f"{key.title()}:", str(value)) for key, value in summary.items() if value != ""]
    common.print_columns(lines + [("Finding:", text) for text in evidence] + [("Problem:", text) for text in problems])
    print()
    rows = ((name, _kind(v), _values(v), ", ".join(v.parents)) for name, v in variables.items())
    common.print_columns([("Node", "Kind", "States", "Parents"), *rows])


def _kind(variable: Variable) -> str:
    distribution = variable.distribution
    if isinstance(distribution, Family):
        return distribution.family
    return "none" if distribution is None else distribution.title.lower()


def _values(variable: Variable) -> str:
    return ", ".join(variable.states) or f"({counted(variable.domain.length, 'number')})"
