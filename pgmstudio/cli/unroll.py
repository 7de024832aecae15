"""`pgmstudio unroll`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pgmstudio.cli import common
from pgmstudio.engine.unrolled import repeats
from pgmstudio.figure.unfolding import unroll
from pgmstudio.formats.files import write_file
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.repetition import evidence_steps


def declare(parser: ArgumentParser) -> None:
    """Write a model with time or plates as an ordinary network, whose tables stay tied."""
    common.add_file(parser)
    common.add_steps(parser)
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, required=True, help="in any format")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    model = common.read_model(options.file)
    common.require_other_file(options.output, options.file)
    if not repeats(model, options.steps):
        raise InvalidQuery("This model has no node in time or in a plate, so there is nothing to unroll.")
    with common.progress("Unrolling"), common.caught_losses() as losses:
        losses += write_file(unroll(model, options.steps), options.output)
    if options.steps is not None and evidence_steps(model) > options.steps:
        losses.append(f"Findings past the first {options.steps:,} slices are left out.")
    common.report_losses(losses)
