"""`pgmstudio matters`."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from pgmstudio.cli import common, findings
from pgmstudio.engine.matters import tables
from pgmstudio.engine.matters.arrows import MEASURES, arrow_strengths
from pgmstudio.engine.matters.conflict import finding_conflicts
from pgmstudio.engine.matters.findings import finding_impacts
from pgmstudio.engine.matters.information import mutual_information
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.findings import Evidence, describe
from pgmstudio.model.numbers import parse_real

Section = tuple[dict[str, Any], list[str], list[list[str]]]
"""An analysis as JSON, as sentences, and as a table."""


def declare(parser: ArgumentParser) -> None:
    """Rank what to observe next, weigh the findings, or measure the arrows."""
    common.add_file(parser)
    parser.add_argument("-t", "--target", metavar="NAME", help="the node to learn about")
    group = parser.add_argument_group("analyses", "Give any of these. Without one, it is --observe.")
    group.add_argument("--observe", action="store_true", help="rank nodes by mutual information with the target")
    group.add_argument("--findings", action="store_true", help="say how much each finding moves the target")
    group.add_argument("--conflicts", action="store_true", help="say how well the findings fit each other")
    group.add_argument("--arrows", action="store_true", help="list the strength of each arrow")
    parser.add_argument("--among", metavar="NAME", action="append", help="rank only these nodes")
    parser.add_argument("--cost", metavar="NAME=COST", action="append", help="of observing a node (default: as saved)")
    parser.add_argument("--by-cost", action="store_true", help="rank by bits per cost")
    parser.add_argument("--state", metavar="STATE", help="of the target, for --findings")
    parser.add_argument("--measure", choices=MEASURES, help="of strength, for --arrows (default: average)")
    parser.add_argument("--top", metavar="N", type=common.count, help="list only the first N rows")
    findings.add_question(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    chosen = _chosen(options)
    model, evidence = findings.question_of(common.read_model(options.file), options)
    sections = {name: _ANALYSES[name](model, evidence, options) for name in chosen}
    given = [describe(*each) for each in (model.evidence if evidence is None else evidence).items()]
    if options.json:
        common.print_json({"target": options.target, "evidence": given} | {n: each[0] for n, each in sections.items()})
        return
    if given:
        print(f"Evidence: {', '.join(given)}\n")
    for position, (_, sentences, table) in enumerate(sections.values()):
        print(*[""] * bool(position), *sentences, sep="\n")
        if len(table) > 1:
            print()
            filled = [column for column in zip(*table, strict=True) if set(column[1:]) - {"", "–"}]
            common.print_columns(list(zip(*filled, strict=True)))


def _chosen(options: Namespace) -> list[str]:
    chosen = [name for name in _ANALYSES if getattr(options, name)] or ["observe"]
    owners = {"among": "observe", "cost": "observe", "by_cost": "observe", "state": "findings", "measure": "arrows"}
    for option, owner in owners.items():
        if getattr(options, option) and owner not in chosen:
            raise InvalidQuery(f"--{option.replace('_', '-')} goes with --{owner}.")
    if options.target is None and {"observe", "findings"} & set(chosen):
        raise InvalidQuery("Name the target with -t. Only --conflicts and --arrows need none.")
    return chosen


def _costs(words: Sequence[str]) -> dict[str, float]:
    if plain := [word for word in words if "=" not in word]:
        raise InvalidQuery(f"“{plain[0]}” is not of the form NAME=COST.")
    return {name.strip(): parse_real(cost) for name, _, cost in (word.rpartition("=") for word in words)}


def _spelt(record: dict[str, Any]) -> dict[str, Any]:
    """JSON has no infinity."""
    return {key: "inf" if isinstance(value, float) and math.isinf(value) else value for key, value in record.items()}


def _remarked(remark: str, section: Section) -> Section:
    record, sentences, table = section
    return (record | {"remark": remark}, [remark, *sentences], table) if remark else section


def _observe(model: Model, evidence: Evidence | None, options: Namespace) -> Section:
    among, costs = options.among and common.node_names(model, options.among), _costs(options.cost or ())
    with common.progress("Ranking") as report:
        ranking = mutual_information(
            model, options.target, evidence, candidates=among, costs=costs, memory=options.memory, progress=report
        )
    if options.by_cost and all(row.cost is None for row in ranking):
        raise InvalidQuery("--by-cost needs costs, and these nodes have none. Give each with --cost NAME=COST.")
    rows = (ranking.by_cost() if options.by_cost else ranking)[: options.top]
    records = [_spelt(row._asdict() | {"bits_per_cost": row.bits_per_cost}) for row in rows]
    table = tables.texts(tables.INFORMATION, rows)
    return _remarked(ranking.remark, ({"entropy": ranking.entropy, "rows": records}, [ranking.summary], table))


def _findings(model: Model, evidence: Evidence | None, options: Namespace) -> Section:
    with common.progress("Weighing the findings") as report:
        found = finding_impacts(model, options.target, evidence, memory=options.memory, progress=report)
    position, rows = found.position(options.state), found.rows[: options.top]
    record = {"states": found.states, "prior": found.prior, "posterior": found.posterior}
    sentences = [found.summary(position), *(found.sentence(row, position) for row in rows)]
    table = tables.texts(tables.impact_columns(found, position), rows)
    return _remarked(found.remark, (record | {"rows": [row._asdict() for row in rows]}, sentences, table))


def _conflicts(model: Model, evidence: Evidence | None, options: Namespace) -> Section:
    with common.progress("Looking for conflicts") as report:
        found = finding_conflicts(model, evidence, memory=options.memory, progress=report)
    rows = found.rows[: options.top]
    record = {
        "bits": found.bits,
        "flagged": found.is_flagged,
        "rare_case": found.rare_case and found.rare_case._asdict(),
        "left_out": found.left_out,
        "rows": [row._asdict() | {"flagged": row.is_flagged} for row in rows],
    }
    return record, found.sentences, tables.texts(tables.CONFLICT, rows)


def _arrows(model: Model, evidence: Evidence | None, options: Namespace) -> Section:
    measure = options.measure or "average"
    with common.progress("Measuring the arrows") as report:
        rows = arrow_strengths(model, evidence, measure=measure, memory=options.memory, progress=report)[: options.top]
    record = {"measure": measure, "rows": [row._asdict() for row in rows]}
    return record, [MEASURES[measure]], tables.texts(tables.STRENGTH, rows)


_ANALYSES = {"observe": _observe, "findings": _findings, "conflicts": _conflicts, "arrows": _arrows}
