"""`pgmstudio query`."""

from argparse import ArgumentParser, Namespace
from itertools import product

from pgmstudio.cli import common
from pgmstudio.engine.inference import infer, joint
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.findings import Evidence, describe, describe_all
from pgmstudio.model.numbers import format_log_probability, format_probability


def declare(parser: ArgumentParser) -> None:
    """Print posteriors and P(evidence)."""
    common.add_file(parser)
    parser.add_argument("-t", "--target", metavar="NAME", action="append", help="a node to answer (default: all)")
    parser.add_argument("--joint", action="store_true", help="print the joint distribution of the targets")
    parser.add_argument("--memory", metavar="SIZE", help="the memory budget, such as 2GB (default: half of all)")
    common.add_json(parser)
    common.add_findings(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    model = common.read_model(options.file)
    evidence = common.findings_of(model, options)
    if options.joint:
        _print_joint(model, evidence, options)
        return
    with common.progress("Computing"):
        posterior = infer(model, evidence, targets=options.target, memory=options.memory)
    log_evidence = posterior.log_evidence if posterior.waiting.evidence is None else None
    if options.json:
        common.print_json(
            {
                "posteriors": {name: marginal.to_dict() for name, marginal in posterior.items()},
                "evidence": [describe(name, finding) for name, finding in evidence.items()],
                "log_evidence": log_evidence,
                "exact": posterior.exact,
            }
        )
        return
    if evidence:
        print(f"Evidence: {describe_all(evidence)}")
        print(
            "P(evidence) is not known\n"
            if log_evidence is None
            else f"P(evidence) = {format_log_probability(log_evidence)}\n"
        )
    common.print_columns(
        [
            ("" if position else name, state, format_probability(probability))
            for name, marginal in posterior.items()
            for position, (state, probability) in enumerate(marginal.to_dict().items())
        ]
    )


def _print_joint(model: Model, evidence: Evidence, options: Namespace) -> None:
    if not options.target:
        raise InvalidQuery("--joint needs the nodes, each after -t.")
    with common.progress("Computing"):
        table = joint(model, options.target, evidence, memory=options.memory)
    rows = list(zip(product(*table.states.values()), table.values.ravel().tolist(), strict=True))
    if options.json:
        common.print_json(
            {"variables": table.variables, "joint": [{"states": key, "probability": p} for key, p in rows]}
        )
    else:
        common.print_columns([(*table.variables, ""), *((*key, format_probability(p)) for key, p in rows)])
