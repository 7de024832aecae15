"""`pgmstudio info`."""

from argparse import ArgumentParser, Namespace

from pgmstudio.cli import common
from pgmstudio.figure.factorisation import as_latex, as_text
from pgmstudio.model.findings import describe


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
    problems = [variables.why_no_numbers(name) for name, variable in variables.items() if not variable.has_numbers]
    if options.json:
        nodes = {name: {"states": v.states, "parents": v.parents} for name, v in variables.items()}
        common.print_json({**summary, "variables": nodes, "evidence": evidence, "problems": problems})
        return
    lines = [(f"{key.title()}:", str(value)) for key, value in summary.items() if value != ""]
    common.print_columns(lines + [("Finding:", text) for text in evidence] + [("Problem:", text) for text in problems])
    print()
    common.print_columns(
        [("Node", "States", "Parents"), *((n, ", ".join(v.states), ", ".join(v.parents)) for n, v in variables.items())]
    )
