"""`pgmstudio cases`."""

import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from pgmstudio.cli import common
from pgmstudio.engine.case_comparison import CaseComparison
from pgmstudio.engine.cases import compare_cases
from pgmstudio.formats import case_results as texts
from pgmstudio.formats.case_files import export_cases, read_cases
from pgmstudio.formats.files import write_file
from pgmstudio.formats.result_files import require_extension
from pgmstudio.formats.sheets import write_rows
from pgmstudio.model.edits.cases import add_cases
from pgmstudio.model.frozen import FrozenMap


def declare(parser: ArgumentParser) -> None:
    """Compare a project's cases, or those in a table, side by side."""
    common.add_file(parser)
    add = parser.add_argument
    add("-t", "--target", metavar="NAME", action="append", default=[], help="repeat it for more (default: all)")
    add("-c", "--case", metavar="NAME", action="append", help="repeat it for more (default: all)")
    add("--reference", metavar="CASE", help="show differences from it (default: the pinned case)")
    add("--from", dest="table", metavar="TABLE", type=Path, help="take the cases from a .csv, .xlsx or .cas file")
    add("-o", "--output", metavar="OUT", type=Path, help="write the comparison as .csv, .tsv or .xlsx")
    add("--export", metavar="TABLE", type=Path, help="write the cases themselves, and compare nothing")
    add(
        "--save", metavar="PROJECT", type=Path, help="write the model with the table's cases added, and compare nothing"
    )
    add("--filtered", action="store_true", help="give each slice only the evidence up to it")
    add("--seed", type=common.count, default=0, help="for what has to be sampled")
    for declare_more in (common.add_steps, common.add_reading, common.add_memory, common.add_json):
        declare_more(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    for path in filter(None, (options.output, options.export)):
        require_extension(path, "cases")
        common.require_other_file(path, options.file, options.table)
    whole = model = common.read_model(options.file)
    if options.table:
        with common.progress(f"Reading {options.table.name}"):
            cases, notes = read_cases(model, options.table, options.sheet, options.decimal)
        common.report_losses(notes)
        whole, model = add_cases(model, cases), replace(model, cases=FrozenMap(cases))
    if options.export:
        export_cases(model, options.export, options.case)
    if options.save:
        common.report_losses(write_file(whole, options.save))
    if (options.export or options.save) and not (options.output or options.target or options.json):
        return
    with common.progress("Comparing the cases") as report:
        found = compare_cases(
            model,
            common.node_names(model, options.target) or None,
            options.case,
            reference=options.reference,
            steps=options.steps,
            filtered=options.filtered,
            seed=options.seed,
            memory=options.memory,
            progress=report,
        )
    if options.output:
        write_rows(options.output, "cases", texts.comparison_rows(found))
    if options.json:
        common.print_json({"reference": found.reference or None, "cases": {n: _record(found, n) for n in found.cases}})
    elif not options.output:
        _print(found)


def _record(found: CaseComparison, name: str) -> dict[str, object]:
    outcome = found.cases[name]
    record: dict[str, object] = {"findings": texts.findings_text(outcome.findings)}
    parts = {"targets": outcome.values, "errors": outcome.errors, "differences": found.differences(name)}
    for key, numbers in parts.items():
        record[key] = nested = dict[str, dict[str, float]]()
        for measure, number in zip(found.measures, numbers.tolist(), strict=True):
            if math.isfinite(number):
                nested.setdefault(measure.target, {})[measure.name] = number
    return record | {
        "exact": all(outcome.is_exact) and outcome.has_exact_evidence,
        "log_evidence": outcome.log_evidence,
        "expected_utility": outcome.expected_utility,
        "reason": outcome.reason or None,
    }


def _print(found: CaseComparison) -> None:
    """The longer way of the table runs down the screen."""
    outcomes, rows = found.cases.values(), [["Case", *found.cases]]
    for at, measure in enumerate(found.measures):
        rows.append([texts.measure_title(measure), *(texts.value_text(measure, each, at) for each in outcomes)])
        if found.reference:
            rows.append([f"  against {found.reference}", *(texts.difference_text(found, n, at) for n in found.cases)])
    rows += [["Expected utility", *map(texts.utility_text, outcomes)]] * texts.has_utilities(found)
    rows.append(["P(evidence)", *(texts.evidence_text(found, each) for each in outcomes)])
    common.print_columns(
        rows if len(rows) > len(found.cases) or len(found.cases) < 7 else list(zip(*rows, strict=True))
    )
    for name, outcome in found.cases.items():
        if outcome.reason:
            print(f"{name}: {outcome.reason}")
