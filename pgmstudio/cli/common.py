"""What the subcommands share: reading a model and names, and printing."""

import json
import math
import re
import sys
import threading
import time
import warnings
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from pgmstudio.formats.data import DataTable, read_table
from pgmstudio.formats.files import Opened, read_file
from pgmstudio.model.core import Model
from pgmstudio.model.errors import FileError, LossWarning
from pgmstudio.model.repetition import node_of

_JSON_ROWS = 50_000
_ENCODE = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def add_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a model in any format that PGM Studio reads")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_memory(parser: ArgumentParser) -> None:
    parser.add_argument("--memory", metavar="SIZE", help="the memory budget, such as 2GB (default: half of all)")


def add_steps(parser: Any) -> None:
    parser.add_argument(
        "--steps", metavar="T", type=count, help="slices 0 to T-1 (default: the evidence's, or as saved)"
    )


def add_reading(parser: Any) -> None:
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook")
    parser.add_argument(
        "--decimal", choices=[".", ","], metavar="MARK", help="the data's decimal mark, if it is unclear"
    )


def read_data(options: Namespace) -> DataTable:
    return read_table(options.data, sheet=options.sheet, decimal=options.decimal)


def require_other_file(output: Path | None, *inputs: Path | None) -> None:
    if output and output.exists() and any(each and each.exists() and output.samefile(each) for each in inputs):
        raise FileError("The output is the input itself. Choose another name, so that nothing is lost.")


def read_model(path: Path) -> Model:
    return _opened(path).model


def read_for_drawing(path: Path) -> Model:
    """Another program's positions were chosen for its own nodes and submodels, so they are spread out."""
    from pgmstudio.figure.layout import with_positions

    model, _, is_project = _opened(path)
    return with_positions(model) if model.looks.positions and not is_project else model


def _opened(path: Path) -> Opened:
    with progress(f"Reading {path.name}"):
        opened = read_file(path)
    report_losses(opened.losses)
    return opened


def report_losses(losses: list[str]) -> None:
    for loss in losses:
        print(f"pgmstudio: note: {loss}", file=sys.stderr)


@contextmanager
def caught_losses() -> Iterator[list[str]]:
    """What would be warnings in Python. The list is filled at the end."""
    losses: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", LossWarning)
        yield losses
    losses += (str(each.message) for each in caught)


def count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"“{text}” is not a whole number")
    return int(text)


def node_names(model: Model, words: list[str]) -> list[str]:
    """Of nodes and instances. A word that is no node's name may be several, with commas between."""
    parts = (
        part
        for word in words
        for part in ([word] if word in model.variables else map(str.strip, re.split(r",(?![\d ,]*\])", word)))
    )
    return [name for name in dict.fromkeys(parts) if node_of(model.variables, name)]


def print_json(value: object) -> None:
    sys.stdout.writelines(_json(value, "\n"))
    print()


def _json(value: object, newline: str) -> Iterator[str]:
    """Indented, except for arrays, which may be long: they stay on one line. What is not finite is null."""
    if isinstance(value, np.ndarray) and value.ndim:
        for start in range(0, len(value), _JSON_ROWS):
            yield ("," if start else "[") + msgspec.json.encode(value[start : start + _JSON_ROWS].tolist())[
                1:-1
            ].decode()
        yield "]" if len(value) else "[]"
    elif isinstance(value, dict | list | tuple) and value:
        is_object, inner = isinstance(value, dict), newline + "  "
        for position, (key, item) in enumerate(value.items() if isinstance(value, dict) else enumerate(value)):
            yield ("," if position else "[{"[is_object]) + inner + (f"{_ENCODE(key)}: " if is_object else "")
            yield from _json(item, inner)
        yield newline + "]}"[is_object]
    else:
        value = value.item() if isinstance(value, np.ndarray) else value
        yield "null" if isinstance(value, float) and not math.isfinite(value) else _ENCODE(value)


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """On a terminal, work that takes over a second shows its title, the time so far, and any share it reports."""
    finished, started, done = threading.Event(), time.monotonic(), ""

    def report(share: float) -> None:
        nonlocal done
        done = f"{share:4.0%}, "

    def show() -> None:
        line = ""
        while sys.stderr.isatty() and not finished.wait(1):
            line = f"\r{title}… {done}{time.monotonic() - started:.0f} s"
            print(line, end="", file=sys.stderr, flush=True)
        if line:
            print("\r" + " " * len(line), end="\r", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield report
    finally:
        finished.set()
        thread.join()
