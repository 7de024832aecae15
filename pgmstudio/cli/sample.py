"""`pgmstudio sample`."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from pgmstudio.cli import common
from pgmstudio.engine.query import Query
from pgmstudio.engine.sampling.estimates import Settings
from pgmstudio.engine.sampling.frames import METHODS, headings
from pgmstudio.formats import sample_csv
from pgmstudio.formats.samples import started_batches, write_samples
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.numbers import parse_number


def declare(parser: ArgumentParser) -> None:
    """Draw rows from the model, given the evidence, as CSV or an Excel workbook."""
    common.add_file(parser)
    parser.add_argument("-n", "--samples", metavar="N", type=common.count, default=1000, help="rows (default: 1000)")
    parser.add_argument("--seed", metavar="S", type=common.count, help="the same seed gives the same rows")
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, help=".csv or .xlsx (default: print CSV)")
    parser.add_argument("--method", choices=METHODS, default="auto", help="auto and exact give exact draws")
    parser.add_argument("--blank", metavar="SHARE", type=_share, default=0, help="cells to leave empty, such as 10%%")
    common.add_memory(parser)
    common.add_findings(parser)
    parser.set_defaults(run=run)


def _share(text: str) -> float:
    try:
        if (share := parse_number(text)) <= 1:
            return share
    except InvalidModel:
        pass
    raise ArgumentTypeError(f"“{text}” is not a share such as 0.1 or 10%")


def run(options: Namespace) -> None:
    model = common.read_model(options.file)
    evidence = common.findings_of(model, options)
    if options.output is None:
        query, titles = Query(model, evidence, None, options.memory), headings(model, options.method == "weighting")
        with common.progress("Sampling") as report:
            settings = Settings(options.method, options.samples, options.seed, report)
            batches = started_batches(query, titles, settings, options.blank)
            if not sys.stdout.isatty():  # on a terminal, the progress line would run into the rows
                sys.stdout.buffer.writelines(sample_csv.pieces(titles, batches))
                return
        sys.stdout.buffer.writelines(sample_csv.pieces(titles, batches))
        return
    with common.progress("Sampling") as report:
        write_samples(
            model,
            options.output,
            options.samples,
            evidence,
            seed=options.seed,
            method=options.method,
            blank=options.blank,
            memory=options.memory,
            progress=report,
        )
