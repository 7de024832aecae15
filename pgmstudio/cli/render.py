"""`pgmstudio render`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from pgmstudio.cli import common
from pgmstudio.gui.figures import USUAL_DPI, Contents, Output, write_figure
from pgmstudio.model.looks import Selection, View


def declare(parser: ArgumentParser) -> None:
    """Draw a model's diagram as SVG, PDF, PNG or TikZ."""
    common.add_file(parser)
    parser.add_argument(
        "-o", "--output", metavar="OUT", type=Path, required=True, help="a .svg, .pdf, .png or .tex file"
    )
    parser.add_argument("--view", choices=get_args(View), help="default: as saved, or notation if it has no positions")
    group = parser.add_mutually_exclusive_group()
    for unfolding, text in (
        ("compact", "show plates and time as frames"),
        ("slices", "show the earlier slices beside the time region"),
        ("unrolled", "show each slice and instance"),
    ):
        group.add_argument(f"--{unfolding}", dest="unfolding", action="store_const", const=unfolding, help=text)
    parser.add_argument("--copies", metavar="N", type=common.count, help="unroll so many slices and instances")
    parser.add_argument("--nodes", metavar="NAME", nargs="+", help="draw only these")
    parser.add_argument("--legend", action="store_true", help="add a key to the symbols")
    parser.add_argument("--no-notes", dest="notes", action="store_false", help="leave out the notes on the canvas")
    parser.add_argument("--transparent", action="store_true", help="leave out the white background")
    parser.add_argument("--dpi", type=common.count, default=USUAL_DPI, help=f"for PNG (default: {USUAL_DPI})")
    parser.add_argument("--snippet", action="store_true", help="TikZ to \\input, not a whole document")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    model = common.read_for_drawing(options.file)
    selection = options.nodes and Selection(tuple(common.node_names(model, options.nodes)))
    contents = Contents(
        options.view, options.unfolding, options.copies, selection, legend=options.legend, notes=options.notes
    )
    with common.progress(f"Drawing {options.output.name}"):
        losses = write_figure(
            model, options.output, contents, Output("", options.dpi, options.transparent, not options.snippet)
        )
    common.report_losses(losses)
