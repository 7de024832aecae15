"""`pgmstudio predict`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pgmstudio.cli import common
from pgmstudio.formats.result_files import delimited_pieces
from pgmstudio.learning.prediction import started_batches, write_predictions


def declare(parser: ArgumentParser) -> None:
    """Give each row of a table the probabilities of the targets, or a reason why not."""
    common.add_file(parser)
    parser.add_argument("data", metavar="DATA", type=Path, help="a table with a column for some of the nodes")
    parser.add_argument("-t", "--target", metavar="NAME", action="append", required=True, help="repeat it for more")
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, help=".csv, .tsv or .xlsx (default: print CSV)")
    parser.add_argument("--all-columns", action="store_true", help="repeat the columns that are evidence too")
    common.add_reading(parser)
    common.add_memory(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    common.require_other_file(options.output, options.file, options.data)
    model = common.read_model(options.file)
    job, pieces = (model, options.data, common.node_names(model, options.target)), iter(list[bytes]())
    reading = {"sheet": options.sheet, "decimal": options.decimal}
    with common.progress("Scoring") as report:
        if options.output is not None:
            scoring = write_predictions(
                *job, options.output, all_columns=options.all_columns, memory=options.memory, progress=report, **reading
            )
        else:
            scoring, batches = started_batches(*job, options.all_columns, options.memory, report, **reading)
            pieces = delimited_pieces(scoring.titles, batches)
        if not sys.stdout.isatty():  # on a terminal, the progress line would run into the rows
            sys.stdout.buffer.writelines(pieces)
    sys.stdout.buffer.writelines(pieces)
    sys.stdout.flush()
    common.report_losses([*scoring.notes, *[str(scoring)] * bool(scoring.faults)])
