"""`pgmstudio decide`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from pgmstudio.cli import common, findings
from pgmstudio.engine.decisions.advice import BEST, SHARES, options_of
from pgmstudio.engine.decisions.information import Prospect, information_values, reading_table, unvalued, worth
from pgmstudio.engine.decisions.outcome import Outcome
from pgmstudio.engine.decisions.policy import Policy, cell_text
from pgmstudio.engine.decisions.solution import Solution, solve
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.findings import describe_all
from pgmstudio.model.numbers import parse_number
from pgmstudio.model.progress import Progress


def declare(parser: ArgumentParser) -> None:
    """Print the best policies of an influence diagram, and their expected utility."""
    common.add_file(parser)
    parser.add_argument("--outcome", action="store_true", help="add the distribution of the total utility")
    group = parser.add_argument_group("value of information")
    group.add_argument(
        "--information", metavar="NAME", nargs="*", action="extend", help="of seeing these nodes (default: each)"
    )
    group.add_argument("--before", metavar="DECISION", help="when it is seen (default: as early as it can be)")
    group.add_argument("--accuracy", metavar="P", help="see a test that is right so often, such as 0.9 or 90%%")
    findings.add_question(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    model = common.read_model(options.file)
    if options.information is None and (options.before or options.accuracy):
        raise InvalidQuery("--before and --accuracy go with --information.")
    with common.progress("Solving") as report:
        model, evidence = findings.question_of(model, options)
        solution = solve(model, evidence, steps=options.steps, memory=options.memory, progress=report)
        dict(solution.options)
        outcome = solution.outcome if options.outcome else None
        prospects = None if options.information is None else _prospects(solution, options, report)
    (_print_json if options.json else _print_text)(solution, outcome, prospects)


def _prospects(solution: Solution, options: Namespace, report: Progress) -> list[Prospect]:
    model, accuracy = solution.diagram.model, None if options.accuracy is None else parse_number(options.accuracy)
    if not options.information:
        return information_values(solution, options.before, accuracy, report) + unvalued(solution.model)
    names = common.node_names(model, options.information)
    found = (worth(solution, name, options.before, reading_table(model, name, accuracy, None)) for name in names)
    return [Prospect(each.node, each.decision, each.value, "") for each in found]


def _print_json(solution: Solution, outcome: Outcome | None, prospects: list[Prospect] | None) -> None:
    result: dict[str, object] = {
        "expected_utility": solution.expected_utility,
        "order": solution.order,
        "options": dict(solution.options),
        "policies": {name: _policy_record(policy) for name, policy in solution.policies.items()},
        "notes": solution.notes,
    }
    if outcome is not None:
        shape = (
            {"values": outcome.values, "probabilities": outcome.probabilities}
            if outcome.is_discrete
            else {"quantiles": {str(share): outcome.quantile(share) for share in SHARES}}
        )
        result["outcome"] = {"mean": outcome.mean, "sd": outcome.sd, "exact": outcome.exact, **shape}
    if prospects is not None:
        result["information"] = [each._asdict() for each in prospects]
    common.print_json(result)


def _policy_record(policy: Policy) -> dict[str, object]:
    rows = [
        {
            "given": dict(zip(policy.parents, row.situation, strict=True)),
            "best": row.best,
            "values": dict(zip(policy.options, row.values, strict=True)),
            "probability": row.probability,
        }
        for row in policy
    ]
    return {"parents": policy.parents, "rows": rows}


def _print_text(solution: Solution, outcome: Outcome | None, prospects: list[Prospect] | None) -> None:
    if evidence := solution.diagram.evidence:
        print(f"Given {describe_all(evidence)}")
    print(f"Expected utility: {cell_text(solution.expected_utility)}", *solution.notes, sep="\n")
    for name, policy in solution.policies.items():
        if policy.parents:
            _print_table(f"Policy for {name}", [policy.headings, *policy.records(policy.possible)])
        rows = [[each.name, each.value, "best" * (each.mark == BEST)] for each in options_of(solution, name)]
        _print_table(f"Expected utility of each option of {name}{', whatever is seen' * bool(policy.parents)}", rows)
    if outcome is not None:
        title = f"Total utility: mean {outcome.mean:.6g}, sd {outcome.sd:.6g}{'' if outcome.exact else ' (sampled)'}"
        if outcome.is_discrete:
            _print_table(title, [("Value", "Probability"), *zip(outcome.values, outcome.probabilities, strict=True)])
        else:
            _print_table(title, [("Value", "This or less"), *((outcome.quantile(share), share) for share in SHARES)])
    if prospects is not None:
        cells = ([each.node, each.decision, "" if each.value is None else each.value, each.note] for each in prospects)
        heading = ("Node", "Before", "Worth", "") if prospects else ("No chance node is left to find out about.",)
        _print_table("Value of information", [heading, *cells])


def _print_table(title: str, rows: Sequence[Sequence[object]]) -> None:
    print(f"\n{title}")
    common.print_columns([["", *map(cell_text, row)] for row in rows])
