"""`pgmstudio query`."""

from argparse import ArgumentParser, Namespace
from itertools import product
from pathlib import Path

from pgmstudio.cli import common, findings, posteriors, repeated, sequences
from pgmstudio.engine.explanation import k_most_probable
from pgmstudio.engine.inference import METHODS, joint
from pgmstudio.engine.settling import waits_for_decision
from pgmstudio.formats.column_files import require_writable
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, MissingNumbers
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
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, help="write the table as .csv or .xlsx")
    common.add_memory(parser)
    common.add_json(parser)
    findings.add_findings(parser)
    sequences.add_time(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    model = common.read_model(options.file)
    _check_options(model, options)
    try:
        _run(model, options)
    except MissingNumbers as error:
        if not waits_for_decision(model, error):
            raise
        raise MissingNumbers(f"{error} Choose one with -e, or run `decide` for the best.", error.nodes) from error


def _run(model: Model, options: Namespace) -> None:
    if not model.variables.repeats:
        _run_plain(model, findings.findings_of(model, options), options)
        return
    questions = sequences.posed_sequences(model, options)
    if not options.joint and options.most_probable in (None, 1):
        repeated.run(questions, options)
    elif len(questions) > 1:
        raise InvalidQuery("--joint and several explanations are about one sequence. Choose it with --sequence.")
    else:
        _run_plain(questions.popitem()[1], None, options)


def _check_options(model: Model, options: Namespace) -> None:
    sequences.check_options(model, options)
    is_path = options.most_probable == 1 and model.variables.in_time and options.output is not None
    if options.joint or options.most_probable is not None:
        if options.method not in ("auto", "exact"):
            raise InvalidQuery(f"--joint and --most-probable are always exact, so --method cannot be {options.method}.")
        if options.filtered and not is_path:
            raise InvalidQuery("--joint and --most-probable are given all the evidence, so they cannot be --filtered.")
        if options.output is not None and not is_path:
            raise InvalidQuery("-o writes posteriors, and beside them only the one most likely sequence in time.")
    if options.output is not None:
        require_writable(options.output, "Results")
        common.require_other_file(options.output, options.data)


def _run_plain(model: Model, evidence: Evidence | None, options: Namespace) -> None:
    if options.joint or options.most_probable is not None:
        (_print_joint if options.joint else _print_explanations)(model, evidence, options)
        return
    with common.progress("Computing") as report:
        posterior = posteriors.inferred(model, evidence, options, report)
        totals = posteriors.totals(model, posterior)
    if options.output is not None:
        posteriors.write_long({"": posterior}, options.output)
    if options.json:
        common.print_json(posteriors.as_json(posterior, evidence or {}, totals))
        return
    if lines := posteriors.summary(model, posterior, evidence or {}, totals):
        print(*lines, "", sep="\n")
    if options.output is None:
        posteriors.print_marginals(posterior)


def _print_explanations(model: Model, evidence: Evidence | None, options: Namespace) -> None:
    if not model.variables.states:
        raise InvalidQuery("An explanation is a choice of states, and this model has no discrete node.")
    with common.progress("Computing"):
        found = k_most_probable(model, options.most_probable, evidence, targets=options.target, memory=options.memory)
        records = [
            {"states": each.assignment, "posterior": each.posterior, "log_probability": each.log_probability}
            for each in found
        ]
    evidence = model.evidence if evidence is None else evidence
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


def _print_joint(model: Model, evidence: Evidence | None, options: Namespace) -> None:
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
