"""`pgmstudio sample`."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from pgmstudio.cli import common, findings
from pgmstudio.engine.sampling.estimates import Settings, check_settings
from pgmstudio.engine.sampling.frames import METHODS
from pgmstudio.engine.settling import settled
from pgmstudio.formats import sample_csv
from pgmstudio.formats.column_files import require_writable, write_columns
from pgmstudio.formats.long_samples import long_batches
from pgmstudio.formats.samples import wide_batches
from pgmstudio.model.errors import InvalidModel, InvalidQuery
from pgmstudio.model.numbers import parse_number


def declare(parser: ArgumentParser) -> None:
    """Draw rows from the model, given the evidence, as CSV or an Excel workbook."""
    common.add_file(parser)
    parser.add_argument("-n", "--samples", metavar="N", type=common.count, default=1000, help="rows (default: 1000)")
    parser.add_argument("--seed", metavar="S", type=common.count, help="the same seed gives the same rows")
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, help=".csv or .xlsx (default: print CSV)")
    parser.add_argument("--method", choices=METHODS, default="auto", help="auto and exact give exact draws")
    parser.add_argument("--blank", metavar="SHARE", type=_share, default=0, help="cells to leave empty, such as 10%%")
    common.add_steps(parser)
    parser.add_argument("--long", action="store_true", help="N sequences, with a row for each slice")
    common.add_memory(parser)
    findings.add_findings(parser)
    parser.set_defaults(run=run)


def _share(text: str) -> float:
    try:
        if (share := parse_number(text)) <= 1:
            return share
    except InvalidModel:
        pass
    raise ArgumentTypeError(f"“{text}” is not a share such as 0.1 or 10%")


def run(options: Namespace) -> None:
    model, evidence = findings.question_of(common.read_model(options.file), options)
    check_settings(options.samples, options.seed)
    rows = options.samples * (model.time.steps if options.long else 1)
    if options.output is not None:
        require_writable(options.output, "Samples", None, rows)
    with common.progress("Sampling") as report, settled(model, evidence, options.memory) as asked:
        settings = Settings(options.method, options.samples, options.seed, report)
        if options.long and asked.solution and model.variables.in_time:
            raise InvalidQuery("--long needs an option for each decision. Without it, they follow the best policies.")
        common.report_losses([asked.remark] * bool(asked.remark))
        if options.long:
            titles, batches = long_batches(model, settings, options.blank, options.memory)
        else:
            titles, batches = wide_batches(asked, settings, options.blank, options.memory)
        if options.output is not None:
            write_columns(options.output, "Samples", titles, rows, batches)
            return
        if not sys.stdout.isatty():  # on a terminal, the progress line would run into the rows
            sys.stdout.buffer.writelines(sample_csv.pieces(titles, batches))
            return
    sys.stdout.buffer.writelines(sample_csv.pieces(titles, batches))
