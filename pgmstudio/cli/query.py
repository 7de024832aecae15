"""`pgmstudio query`."""

from argparse import ArgumentParser, Namespace
from itertools import product

from pgmstudio.cli import common, posteriors
from pgmstudio.engine.explanation import k_most_probable
from pgmstudio.engine.inference import METHODS, infer, joint
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.findings import Evidence, describe, describe_all
from pgmstudio.model.numbers import format_log_probability, format_probability


def declare(parser: ArgumentParser) -> None:
    """Print posteriors and P(evidence), or the most probable states."""
    common.add_file(parser)
    parser.add_argument("-t", "--target", metavar="NAME", action="append", help="a node to answer (default: all)")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--joint", action="store_true", help="print the joint distribution of the targets")
    instead.add_argument(
        "--most-probable", metavar="K", type=common.count, nargs="?", const=1, help="print the K best explanations"
    )
    parser.add_argument("--method", choices=METHODS, default="auto", help="auto samples what has no exact answer")
    parser.add_argument("-n", "--samples", metavar="N", type=common.count, help="how many to draw, if any are")
    parser.add_argument("--seed", metavar="S", type=common.count, default=0, help="of those samples (default: 0)")
    common.add_memory(parser)
    common.add_json(parser)
    common.add_findings(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    model = common.read_model(options.file)
    evidence = common.findings_of(model, options)
    if options.joint or options.most_probable is not None:
        if options.method not in ("auto", "exact"):
            raise InvalidQuery(f"--joint and --most-probable are always exact, so --method cannot be {options.method}.")
        (_print_joint if options.joint else _print_explanations)(model, evidence, options)
        return
    with common.progress("Computing") as report:
        posterior = infer(
            model,
            evidence,
            targets=options.target,
            method=options.method,
            samples=options.samples,
            seed=options.seed,
            memory=options.memory,
            progress=report,
        )
        totals = posteriors.totals(model, posterior)
    if options.json:
        posteriors.print_as_json(posterior, evidence, totals)
    else:
        posteriors.print_as_text(model, posterior, evidence, totals)


def _print_explanations(model: Model, evidence: Evidence, options: Namespace) -> None:
    if not model.variables.states:
        raise InvalidQuery("An explanation is a choice of states, and this model has no discrete node.")
    with common.progress("Computing"):
        found = k_most_probable(model, options.most_probable, evidence, targets=options.target, memory=options.memory)
        records = [
            {"states": each.assignment, "posterior": each.posterior, "log_probability": each.log_probability}
            for each in found
        ]
    if options.json:
        common.print_json({"explanations": records, "evidence": [describe(*each) for each in evidence.items()]})
        return
    if evidence:
        print(f"Evidence: {describe_all(evidence)}\n")
    common.print_columns(
        [
            ("Rank", *(str(rank + 1) for rank in range(len(found)))),
            ("P(states | evidence)", *(format_log_probability(each.log_posterior) for each in found)),
            *((name, *(each.assignment[name] for each in found)) for name in found[0].assignment),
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
