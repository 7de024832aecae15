"""Choosing the sequences that a query is about: the project's, or those in a file."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from pgmstudio.cli import common, findings
from pgmstudio.formats.plate_data import bound, suggested_binding
from pgmstudio.formats.sequences import UnclearColumns, with_sequences
from pgmstudio.model.core import Model
from pgmstudio.model.edits.sequences import all_sequences, switch_sequence
from pgmstudio.model.errors import FileError, InvalidQuery
from pgmstudio.model.repetition import evidence_steps
from pgmstudio.model.timeline import Time


def add_time(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("time")
    common.add_steps(group)
    group.add_argument("--filtered", action="store_true", help="give each slice only the evidence up to it")
    group.add_argument(
        "--data", metavar="FILE", type=Path, help="a table of sequences or instances; other findings are added"
    )
    add_table(group)
    chosen = group.add_mutually_exclusive_group()
    chosen.add_argument("--sequence", metavar="NAME", help="answer only this one")
    chosen.add_argument("--all-sequences", action="store_true", help="answer all that are saved in the project")


def add_table(group: Any) -> None:
    group.add_argument("--by", metavar="COLUMN", help="the column that tells sequences apart; '' for none")
    group.add_argument("--time", metavar="COLUMN", help="the column of slice numbers or dates; '' for none")
    common.add_reading(group)


def check_options(model: Model, options: Namespace) -> None:
    if options.data is not None and not model.variables.repeats:
        raise InvalidQuery("--data needs a model with nodes in time or in plates.")
    _require_time(model, options, "steps", "filtered", "sequence", "all_sequences")
    check_table(model, options, "--data")


def _require_time(model: Model, options: Namespace, *keys: str) -> None:
    for option in keys:
        if not model.variables.in_time and (value := getattr(options, option)) is not None and value is not False:
            raise InvalidQuery(f"--{option.replace('_', '-')} needs a model with nodes in time.")


def check_table(model: Model, options: Namespace, title: str) -> None:
    """`title` is how the table is given."""
    _require_time(model, options, "by", "time")
    for option in ("by", "time", "sheet", "decimal"):
        if getattr(options, option) is not None and options.data is None:
            raise InvalidQuery(f"--{option} describes a table, so it needs {title}.")


def posed_sequences(model: Model, options: Namespace) -> dict[str, Model]:
    if options.data is not None:
        model = _with_data(model, options)
    if options.sequence is not None:
        model = switch_sequence(model, options.sequence)
    is_all = options.all_sequences or (options.data is not None and options.sequence is None)
    adds = is_all or options.sequence is not None
    chosen = all_sequences(model) if is_all else {model.time.sequence: model.evidence}
    models = {name: replace(model, evidence=each, time=Time(model.time.steps)) for name, each in chosen.items()}
    questions = {name: findings.posed_by(each, options, adds) for name, each in models.items()}
    if adds and any(evidence_steps(models[name]) > each.time.steps for name, each in questions.items()):
        common.report_losses([f"Values past the first {options.steps:,} slices are left out."])
    return questions


@contextmanager
def naming_options() -> Iterator[None]:
    """A message about the keywords for sequences speaks of the options instead."""
    try:
        yield
    except UnclearColumns as error:
        raise FileError(re.sub(r"\b(as|empty) “(by|time)”", r"\1 --\2", str(error))) from None


def _with_data(model: Model, options: Namespace) -> Model:
    with naming_options(), common.progress(f"Reading {options.data.name}"):
        table = common.read_data(options)
        if model.variables.in_time:
            model, notes = with_sequences(model, table, options.by, options.time)
        else:
            model, notes = bound(model, table, suggested_binding(model, table))
    common.report_losses(notes)
    return model
