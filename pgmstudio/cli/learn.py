"""`pgmstudio learn`."""

import csv
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import get_args

import msgspec

from pgmstudio.cli import common, data_options
from pgmstudio.figure.layout import with_positions
from pgmstudio.formats.files import format_for, save
from pgmstudio.learning.structure.search import learn
from pgmstudio.model.core import Model
from pgmstudio.model.errors import counted, listed
from pgmstudio.model.learning import Found, Method, Pair, Score, Search


def declare(parser: ArgumentParser) -> None:
    """Learn a model's arrows and numbers from a table of data."""
    usual = Search()
    parser.add_argument("data", metavar="DATA", type=Path, help="a CSV file, a workbook or Netica cases")
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, required=True, help="the model to write")
    parser.add_argument("--model", metavar="FILE", type=Path, help="take nodes, constraints and settings from this")
    parser.add_argument("--columns", metavar="A,B", type=_names, action="extend", help="make nodes of only these")
    data_options.declare(parser)
    search = parser.add_argument_group("search").add_argument
    search("--method", choices=get_args(Method), help="default: hill-climbing, or naive-bayes with --class")
    search("--class", dest="target", metavar="COLUMN", help="for naive-bayes and tan")
    search("--score", choices=get_args(Score), help=f"for tables (default: {usual.score})")
    search("--sample-size", metavar="N", type=float, help=f"of BDeu's prior (default: {usual.sample_size:g})")
    search("--alpha", metavar="P", type=float, help=f"the level of PC's tests (default: {usual.alpha:g})")
    search("--tabu", metavar="N", type=common.count, help=f"the length of the tabu list (default: {usual.tabu})")
    search("--restarts", metavar="N", type=common.count, help=f"default: {usual.restarts}")
    search("--resamples", metavar="N", type=common.count, help="bootstrap each arrow's strength")
    search("--seed", metavar="S", type=common.count, help="of restarts and resamples (default: 0)")
    search("--prior", metavar="N", type=float, default=1.0, help="the fit's prior, in rows (default: 1)")
    rule = parser.add_argument_group("constraints").add_argument
    rule("--require", metavar="A->B", type=_arrow, action="append", default=[], help="in quotes; may be repeated")
    rule("--forbid", metavar="A->B", type=_arrow, action="append", default=[], help="likewise; * is every node")
    rule("--tier", metavar="A,B", type=_names, action="append", help="once for each tier, the earliest first")
    rule("--max-parents", metavar="N", type=common.count, help="the most that a node may get")
    common.add_json(parser)
    parser.set_defaults(run=run)


def _names(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]


def _arrow(text: str) -> Pair:
    ends = [end.strip() for end in re.split("->|→", text)]
    if len(ends) != 2 or not all(ends):
        raise ArgumentTypeError(f'“{text}” is not an arrow. Write it in quotes, as in "A->B"')
    return ends[0], ends[1]


def run(options: Namespace) -> None:
    common.require_other_file(options.output, options.data)
    if format_for(options.output) is None:
        save(Model(), options.output)  # which names the known extensions now, and not after the search
    start = options.model and common.read_model(options.model)
    search = {name: value for name in Search.__struct_fields__ if (value := getattr(options, name, None)) is not None}
    with common.progress("Learning") as report, common.caught_losses() as notes:
        table = common.read_data(options)
        model = learn(
            table,
            start,
            required=options.require,
            forbidden=options.forbid,
            tiers=options.tier,
            columns=options.columns,
            prior=options.prior,
            progress=report,
            **data_options.chosen(options),
            **search,
        )
        save(with_positions(model), options.output)
    found = model.learning.found
    binned = [name for name, binding in model.learning.bindings.items() if binding.bins]
    if binned and not options.bins and not start:
        notes.append(f"Binned, since one value is too common for a Gaussian: {listed(binned)}. See --bins.")
    common.report_losses(notes)
    if options.json:
        arrows = [msgspec.structs.asdict(each) for each in found]
        common.print_json({"rows": len(table), "nodes": list(model.variables), "arrows": arrows, "notes": notes})
        return
    sizes = f"{counted(len(model.variables), 'node')} and {counted(len(model.arrows), 'arrow')}"
    print(f"{options.output.name}: {sizes} from {counted(len(table), 'row')}.")
    if found:
        common.print_columns(list(map(_row, found)))


def _row(arrow: Found) -> list[str]:
    strength = [] if arrow.strength is None else [f"strength {arrow.strength:.0%}"]
    return [f"{arrow.parent} → {arrow.child}", *strength, "" if arrow.is_settled else "direction not settled"]
