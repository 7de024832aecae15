"""`pgmstudio compare`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pgmstudio.cli import common
from pgmstudio.engine.versions import compare


def declare(parser: ArgumentParser) -> None:
    """Say how two versions of a model differ, and what that does to some targets."""
    parser.add_argument("first", metavar="EARLIER", type=Path, help="a model in any supported format")
    parser.add_argument("second", metavar="LATER", type=Path, help="its saved evidence applies to both")
    parser.add_argument("-t", "--target", metavar="NAME", action="append", default=[], help="repeat it for more")
    common.add_json(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    first, second = common.read_model(options.first), common.read_model(options.second)
    with common.progress("Comparing") as report:
        found = compare(first, second, options.target, progress=report)
    if options.json:
        parts = {part: [each._asdict() for each in getattr(found, part)] for part in ("changes", "shifts")}
        common.print_json(parts | {"remarks": found.remarks} if found.remarks else parts)
    else:
        print(found)
