"""`pgmstudio info`."""

from argparse import ArgumentParser, Namespace

from pgmstudio.cli import common
from pgmstudio.figure.factorisation import as_latex, as_text
from pgmstudio.figure.parameter_counts import count_summary, parameter_counts
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.errors import counted
from pgmstudio.model.findings import describe
from pgmstudio.model.repetition import faults_of, plate_size, steps_of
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
    faults = faults_of(model)
    problems = list(filter(None, (faults.get(name) or variables.why_no_numbers(name) for name in variables)))
    if variables.in_time:
        summary |= {"steps": steps_of(model), "sequences": len(model.time.sequences)}
    plates = {name: plate_size(model, name) or plate.size for name, plate in model.plates.items()}
    if options.json:
        nodes = {name: _record(model, variable) for name, variable in variables.items()}
        if variables.repeats:
            summary |= {"plates": plates, "unshared_parameters": parameter_counts(model).unshared}
        common.print_json({**summary, "variables": nodes, "evidence": evidence, "problems": problems})
        return
    if variables.repeats:
        summary["parameters"] = count_summary(model)
    lines = [(f"{key.title()}:", str(value)) for key, value in summary.items() if value != ""]
    lines += [("Plate:", f"{name}, of size {size}") for name, size in plates.items()]
    common.print_columns(lines + [("Finding:", text) for text in evidence] + [("Problem:", text) for text in problems])
    print()
    rows = [("Node", "Kind", "States", "Parents", "Repeats in")]
    for name, v in variables.items():
        regions = [*["time"] * v.in_time, *model.plates.in_order(v.plates)]
        parents = (link.key + " (first slice)" * link.first_only for link in v.links)
        rows.append((name, _kind(v), _values(v), ", ".join(parents), ", ".join(regions)))
    common.print_columns([row if variables.repeats else row[:-1] for row in rows])


def _record(model: Model, variable: Variable) -> dict[str, object]:
    record: dict[str, object] = {"states": variable.states, "parents": variable.parents, "kind": _kind(variable)}
    if model.variables.repeats:
        record |= {
            "links": variable.keys,
            "in_time": variable.in_time,
            "plates": model.plates.in_order(variable.plates),
        }
    return record


def _kind(variable: Variable) -> str:
    distribution = variable.distribution
    if isinstance(distribution, Family):
        return distribution.family
    return "none" if distribution is None else distribution.title.lower()


def _values(variable: Variable) -> str:
    return ", ".join(variable.states) or f"({counted(variable.domain.length, 'number')})"
