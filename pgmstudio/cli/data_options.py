"""The options that say how a table's columns become values, which `learn` and `check` share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from typing import Any

from pgmstudio.cli import common
from pgmstudio.learning.columns import Kind
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.learning import Bins


def declare(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the table")
    common.add_reading(group)
    add = group.add_argument
    add(
        "--bins",
        metavar="[COLUMN=]HOW",
        type=_kind,
        action="append",
        default=[],
        help="4 by quantiles, width:4, target:4:CLASS, cuts:18,65, states or number; without a column, every number",
    )
    add("--missing", metavar="TEXT", action="append", default=[], help="one more value that means a gap")
    add("--keep", metavar="TEXT", action="append", default=[], help="a marker such as NA that is a state")
    add("--weights", metavar="COLUMN", help="how many observations each row stands for")


def chosen(options: Namespace) -> dict[str, Any]:
    bins = dict(options.bins)
    if "" in bins and len(bins) > 1:
        raise InvalidQuery("Give --bins either once for every number, or for columns by name.")
    return {"bins": bins.get("", bins), "missing": options.missing, "keep": options.keep, "weights": options.weights}


def _kind(text: str) -> tuple[str, Kind]:
    column, _, how = text.rpartition("=")
    match how.split(":", 2):
        case ["states" | "number" as word]:
            return column, "states" if word == "states" else "number"
        case [count] | ["quantiles", count] if count.isdecimal():
            return column, int(count)
        case ["width", count] if count.isdecimal():
            return column, Bins("width", int(count))
        case ["target", count, target] if count.isdecimal():
            return column, Bins("target", int(count), target)
        case ["cuts", points]:
            with suppress(ValueError):
                return column, [float(point) for point in points.split(",")]
    raise ArgumentTypeError(f"“{how}” is not like 4, width:4, target:4:CLASS, cuts:18,65, states or number")
