"""What the subcommands share: reading a model, reading findings, and printing."""

import json
import sys
import threading
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pgmstudio.formats.files import read_file
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidModel, InvalidQuery, unknown_node
from pgmstudio.model.findings import Excluded, Finding, FixedProbability, Likelihood, as_finding, with_force
from pgmstudio.model.numbers import parse_number, parse_real
from pgmstudio.model.variable import Variable


def add_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a model in any format that PGM Studio reads")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_memory(parser: ArgumentParser) -> None:
    parser.add_argument("--memory", metavar="SIZE", help="the memory budget, such as 2GB (default: half of all)")


def read_model(path: Path) -> Model:
    with progress(f"Reading {path.name}"):
        opened = read_file(path)
    report_losses(opened.losses)
    return opened.model


def report_losses(losses: list[str]) -> None:
    for loss in losses:
        print(f"pgmstudio: note: {loss}", file=sys.stderr)


def count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"“{text}” is not a whole number")
    return int(text)


def node_names(model: Model, words: list[str]) -> list[str]:
    """A word that is no node's name may be several, with commas between."""
    parts = (
        part for word in words for part in ([word] if word in model.variables else map(str.strip, word.split(",")))
    )
    return model.variables.checked(parts)


def add_findings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("evidence", "Any of these replaces the evidence that is saved in the project.")
    for flags, value, text in (
        (("-e", "--evidence"), "NAME=STATE", "observe a state, or a value such as x=1.5"),
        (("-x", "--exclude"), "NAME=STATE", "exclude a state"),
        (("--likelihood",), "NAME=W1,W2", "a likelihood, with a number for each state"),
        (("--fix",), "NAME=P1,P2", "fix a node's probabilities"),
        (("--do",), "NAME=STATE", "intervene"),
    ):
        group.add_argument(*flags, metavar=value, action="extend", nargs=1, default=[], help=text)
    group.add_argument("--no-evidence", action="store_true", help="ignore the saved evidence")


def findings_of(model: Model, options: Namespace) -> dict[str, Finding]:
    findings: dict[str, Finding] = {}
    for option in ("exclude", "evidence", "likelihood", "fix", "do"):
        for word in getattr(options, option):
            name, value = _split(model, word)
            earlier = findings.get(name)
            if option == "exclude":
                findings[name] = Excluded(*getattr(earlier, "states", ()), value)
            elif option in ("evidence", "do"):
                findings[name] = with_force(_observation(model.variables[name], value), option == "do")
            else:
                findings[name] = (Likelihood if option == "likelihood" else FixedProbability)(
                    [*map(parse_number, value.split(","))]
                )
            if option != "exclude" and earlier not in (None, findings[name]):
                raise InvalidQuery(f"There are two findings on {name}.")
    return findings if findings or options.no_evidence else dict(model.evidence)


def _observation(variable: Variable, text: str) -> Finding:
    """A number that is no state's name may lie in a state's interval."""
    if variable.states and text not in variable.states:
        with suppress(InvalidModel):
            text = variable.discrete.state_of(parse_real(text)) or text
    return as_finding(variable, text)


def _split(model: Model, word: str) -> tuple[str, str]:
    """A name or a state may itself hold an equals sign."""
    cuts = [(word[:at], word[at + 1 :]) for at, character in enumerate(word) if character == "="]
    if not cuts:
        raise InvalidQuery(f"“{word}” is not of the form NAME=VALUE.")
    known = [cut for cut in (*cuts, *((a.strip(), b.strip()) for a, b in cuts)) if cut[0] in model.variables]
    if not known:
        raise unknown_node(cuts[0][0], model.variables)
    return next((cut for cut in known if cut[1] in model.variables[cut[0]].states), known[0])


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False))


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
