"""`pgmstudio fit`: the numbers of a model from data."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np

from pgmstudio.cli import common, sequences
from pgmstudio.formats.files import write_file
from pgmstudio.learning.parameters.fitting import chosen_settings, fit_report, with_locked
from pgmstudio.learning.parameters.report import Fit


def declare(parser: ArgumentParser) -> None:
    """Fit a model's numbers to data."""
    common.add_file(parser)
    parser.add_argument(
        "data", metavar="DATA", type=Path, nargs="?", help="a table (default: what is bound to time or plates)"
    )
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, required=True, help="the fitted model")
    common.add_json(parser)
    group = parser.add_argument_group("settings", "Those that are left out are as the model saved them.")
    group.add_argument("--prior", metavar="WEIGHT", type=float, help="in rows of data; 0 is maximum likelihood")
    group.add_argument("--towards", choices=["uniform", "current"], help="what the prior says")
    group.add_argument("--lock", metavar="NODE", action="append", help="leave this node as it is; '' for none")
    group.add_argument("--weights", metavar="COLUMN", help="how many observations each row stands for")
    group.add_argument("--restarts", metavar="N", type=common.count, help="further random starts of EM")
    group.add_argument("--iterations", metavar="N", type=common.count, help="the most for each start")
    group.add_argument("--tolerance", metavar="GAIN", type=float, help="for each row; EM stops when it gains less")
    group.add_argument("--seed", metavar="S", type=common.count, help="of the random starts")
    sequences.add_table(parser.add_argument_group("the table"))
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    common.require_other_file(options.output, options.data)
    model = common.read_model(options.file)
    sequences.check_table(model, options, "DATA")
    if options.lock is not None:
        model = with_locked(model, common.node_names(model, list(filter(None, options.lock))))
    keys = "prior", "towards", "restarts", "iterations", "tolerance", "seed"
    settings = chosen_settings(model, **{key: getattr(options, key) for key in keys})
    with common.progress("Fitting") as progress, sequences.naming_options():
        table = None if options.data is None else common.read_data(options)
        found = fit_report(model, table, settings, progress, weights=options.weights, by=options.by, time=options.time)
    common.report_losses(write_file(found.model, options.output))
    if options.json:
        common.report_losses(list(found.warnings))
        common.print_json(_described(found))
    else:
        print(*found.notes, sep="\n")


def _described(found: Fit) -> dict[str, Any]:
    keys = (
        "log_likelihood",
        "stopped",
        "iterations",
        "rows",
        "fitted",
        "hidden",
        "left_alone",
        "empty_rows",
        "notes",
        "best",
    )
    runs = [
        {
            "stopped": run.stopped,
            "log_likelihoods": np.array(run.log_likelihoods),
            "objectives": np.array(run.objectives),
        }
        for run in found.runs
    ]
    return {key: getattr(found, key) for key in keys} | {"runs": runs}
