"""`pgmstudio check`."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from pgmstudio.cli import common, data_options
from pgmstudio.learning.structure.testing import Tested, check_independences

HEADINGS = ["Independence", "Test", "Rows", "Statistic", "df", "Effect", "p", "Adjusted p", "Verdict"]


def declare(parser: ArgumentParser) -> None:
    """Test the independences that a diagram implies against a table of data."""
    common.add_file(parser)
    parser.add_argument("data", metavar="DATA", type=Path, help="a CSV file, a workbook or Netica cases")
    parser.add_argument("--alpha", metavar="P", type=float, default=0.05, help="the chance of any false alarm (0.05)")
    data_options.declare(parser)
    common.add_json(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    model = common.read_model(options.file)
    with common.progress("Testing") as report:
        table = common.read_data(options)
        check = check_independences(model, table, options.alpha, progress=report, **data_options.chosen(options))
    common.report_losses(list(check.notes))
    if options.json:
        common.print_json({"summary": check.summary, **asdict(check)})
        return
    print(check.summary)
    if check.tests:
        print()
        common.print_columns([HEADINGS, *map(_row, check.tests)])


def _row(each: Tested) -> list[str]:
    figures = [""] * 5
    if each.p is not None:
        figures = [
            f"{each.statistic:.2f}",
            f"{round(each.degrees, 1):g}",
            f"{each.effect:.3f}",
            f"{each.p:.2g}",
            f"{each.adjusted_p:.2g}",
        ]
    return [each.statement, each.test, f"{each.rows:,.0f}", *figures, each.verdict]
