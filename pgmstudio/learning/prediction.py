"""Scoring a table: each row gets the targets' distributions, or a reason why not."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pgmstudio.engine.rows.forecast import Forecast, forecast, most_probable_states, require_target
from pgmstudio.formats.data import Column, DataTable, Source, read_chunks
from pgmstudio.formats.data.sources import DecimalMark
from pgmstudio.formats.data.words import quoted
from pgmstudio.formats.result_files import Field, require_extension, write_results
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.learning.dataset import Dataset, bound_columns, try_encode, weight_column
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.domains import element_names
from pgmstudio.model.errors import FileError, InvalidQuery, LossWarning, counted, listed
from pgmstudio.model.progress import Progress, part_of
from pgmstudio.model.variable import Variable

if TYPE_CHECKING:
    from pandas import DataFrame

Fields = list[tuple[str, Field]]
CHUNK_ROWS = 25_000
CHUNK_ANSWERS = 2_000_000
LISTED_FAULTS = 100
PREVIEW_ROWS = 200


@dataclass
class Scoring:
    """What became of a table's rows. `faults` has the place and the reason of the first that were not scored."""

    rows: int = 0
    scored: int = 0
    faults: list[tuple[str, str]] = field(default_factory=list)
    hidden: tuple[str, ...] = ()
    """The nodes, other than the targets, that have no column."""
    unused: tuple[str, ...] = ()
    """The columns that no node takes."""
    titles: list[str] = field(default_factory=list)
    carried: int = 0
    """How many columns of the data stand between the row's number and the answers."""
    preview: list[list[Cell]] = field(default_factory=list)
    """The first rows of the result. A blank is an empty text or NaN."""
    notes: list[str] = field(default_factory=list)
    """Sentences on all that a user should know, but for the faults."""

    def __str__(self) -> str:
        first = " The first that was not is {}: {}".format(*self.faults[0]) if self.faults else ""
        return f"Scored {self.scored:,} of {counted(self.rows, 'row')}.{first}"


def predict(
    model: Model,
    data: Source,
    targets: str | Iterable[str],
    *,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> DataFrame:
    """A row for each row of the data: the targets' distributions given its other cells, with blanks summed out.

    A target with states gets `P(T=state)` for each, and `T predicted`; a number gets `T mean` and `T sd`. A row that
    cannot be scored has NaN there, and says why under `reason`. Neither the targets' own columns nor the model's
    saved evidence count as evidence. A `LossWarning` tells when a node has no column while a column has no node.
    """
    import pandas as pd

    def frame(fields: Fields) -> DataFrame:
        *answers, (_, reasons) = fields
        columns = {
            t: f.numbers if f.codes is None else pd.Categorical.from_codes(f.codes, pd.Index(map(str, f.texts)))
            for t, f in answers
        }
        return pd.DataFrame({**columns, "reason": reasons.cells()})

    scoring = Scoring()
    chunks = _scored(model, partial(read_chunks, data), _checked(model, targets), scoring, memory, progress)
    result = pd.concat([frame(fields) for _, _, fields in chunks], ignore_index=True)
    if scoring.hidden and scoring.unused:
        warnings.warn(_on_unmatched(scoring), LossWarning, stacklevel=2)
    return result.set_axis(data.index) if isinstance(data, pd.DataFrame) and len(data) == len(result) else result


def write_predictions(
    model: Model,
    data: Source,
    targets: str | Iterable[str],
    path: str | os.PathLike[str],
    *,
    all_columns: bool = False,
    memory: float | str | None = None,
    progress: Progress | None = None,
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
) -> Scoring:
    """The result of `predict` as a .csv, .tsv or .xlsx file, made a chunk at a time.

    In front come each row's line in the data, and the data's columns that were not evidence, such as IDs and the
    targets' own; or all of them. If the run fails, the file stays as it was.
    """
    output = Path(path)
    require_extension(output, "Predictions")
    if isinstance(data, str | os.PathLike) and output.exists() and Path(data).exists() and output.samefile(data):
        raise FileError("The output is the data itself. Choose another name, so that nothing is lost.")
    scoring, batches = started_batches(model, data, targets, all_columns, memory, progress, sheet, decimal)
    write_results(output, "Predictions", scoring.titles, batches)
    return scoring


def started_batches(
    model: Model,
    data: Source,
    targets: str | Iterable[str],
    all_columns: bool,
    memory: float | str | None,
    progress: Progress | None,
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
) -> tuple[Scoring, Iterator[Sequence[Field]]]:
    """With the first one scored, so that a run that cannot start says so. The summary grows as they are read."""
    scoring, names = Scoring(), _checked(model, targets)
    chunks = partial(read_chunks, data, sheet=sheet, decimal=decimal)

    def batches() -> Iterator[Sequence[Field]]:
        for table, evidence, answers in _scored(model, chunks, names, scoring, memory, progress):
            own = [c for name, c in table.columns.items() if all_columns or name not in evidence]
            carried = [c for c in (table.row_names, *own, table.case_counts) if c is not None]
            numbers = table.origin.numbers
            lines = np.arange(numbers.start, numbers.stop, numbers.step) if isinstance(numbers, range) else numbers
            fields = [Field(numbers=np.asarray(lines)), *map(Field.of, carried), *(each for _, each in answers)]
            scoring.titles = _titles(table.origin.unit, carried, [title for title, _ in answers])
            scoring.carried = len(carried)
            if room := PREVIEW_ROWS - len(scoring.preview):
                scoring.preview += map(list, zip(*(each.cells(slice(room)).tolist() for each in fields), strict=True))
            yield fields

    rest = batches()
    return scoring, chain([next(rest)], rest)


def encode_evidence(model: Model, table: DataTable, targets: Sequence[str]) -> tuple[Dataset, set[str]]:
    """Without the targets' columns and the weights, whose faults are no reason not to score; and the columns used."""
    found, weights = bound_columns(model, table), weight_column(model, table)
    barred = {column.name for name in targets for column in found.get(name, ())}
    used = {column.name for columns in found.values() for column in columns} - barred
    if found and not used:
        raise table.origin.error(f"No column matches a node other than {listed(targets)}, so there is no evidence.")
    if weights is not None:
        model = replace(model, learning=model.learning.but(weight_column=""))
    kept = {name: column for name, column in table.columns.items() if name not in barred}
    return try_encode(model, replace(table, columns=kept, case_counts=None)), used


def _checked(model: Model, targets: str | Iterable[str]) -> list[str]:
    require_model(model)
    names = list(dict.fromkeys([targets] if isinstance(targets, str) else targets or ()))
    if not names:
        raise InvalidQuery("Name at least one node to predict.")
    for name in names:
        require_target(model, name)
    return names


def _scored(
    model: Model,
    chunks: Callable[[int], Iterator[DataTable]],
    targets: list[str],
    scoring: Scoring,
    memory: float | str | None,
    progress: Progress | None,
) -> Iterator[tuple[DataTable, set[str], Fields]]:
    before = 0.0
    width = sum(len(model.variables[name].states) + 2 * model.variables[name].domain.length for name in targets)
    for table in chunks(max(1, min(CHUNK_ROWS, CHUNK_ANSWERS // width))):
        dataset, used = encode_evidence(model, table, targets)
        values = {name: column for name, column in dataset.values.items() if name not in targets}
        found: list[Forecast] = []
        step = (table.share_read - before) / len(targets)
        for target in targets:
            within = part_of(progress, before + len(found) * step, step)
            found.append(forecast(model, values, len(table), target, memory=memory, progress=within))
        reasons = {row: reason for each in reversed(found) for row, reason in each.reasons.items()} | dataset.faults
        fields: Fields = []
        for target, each in zip(targets, found, strict=True):
            each.refuse(reasons)
            fields += _answers(model.variables[target], each)
        scoring.hidden = tuple(name for name in dataset.hidden if name not in targets)
        scoring.unused = tuple(name for name in dataset.unused if name != model.learning.weight_column)
        _record(scoring, table, reasons)
        yield table, used, [*fields, ("reason", _reasons(reasons, len(table)))]
        part_of(progress, 0, 1)(before := table.share_read)


def _answers(variable: Variable, found: Forecast) -> Fields:
    name, states = variable.name, variable.states
    if not states:
        return [
            (f"{element} {title}", Field(numbers=numbers[:, at]))
            for at, element in enumerate(element_names(name, variable.domain.length))
            for title, numbers in (("mean", found.means), ("sd", found.deviations))
        ]
    best = np.where(np.isnan(found.logs[:, 0]), -1, most_probable_states(found.logs))
    chances = [(f"P({name}={s})", Field(numbers=each)) for s, each in zip(states, found.probabilities.T, strict=True)]
    return [*chances, (f"{name} predicted", Field(best, states))]


def _reasons(reasons: dict[int, str], count: int) -> Field:
    codes, places = np.full(count, -1), dict[str, int]()
    codes[list(reasons)] = [places.setdefault(reason, len(places)) for reason in reasons.values()]
    return Field(codes, tuple(places))


def _record(scoring: Scoring, table: DataTable, reasons: dict[int, str]) -> None:
    scoring.rows += len(table)
    scoring.scored += len(table) - len(reasons)
    scoring.faults += [
        (table.place(row), reasons[row]) for row in sorted(reasons)[: LISTED_FAULTS - len(scoring.faults)]
    ]
    lacking = [_on_unmatched(scoring)] if scoring.hidden else []
    scoring.notes = list(dict.fromkeys([*scoring.notes, *lacking, *table.notes]))


def _on_unmatched(scoring: Scoring) -> str:
    spare = f" No node takes {listed(list(map(quoted, scoring.unused)))}." if scoring.unused else ""
    return f"No column was found for {listed(scoring.hidden)}, which counted as unobserved.{spare}"


def _titles(unit: str, carried: Sequence[Column], answers: Sequence[str]) -> list[str]:
    """A column of the data gives way to one of ours that has its name."""
    taken, own = {unit, *answers}, []
    for title in (column.name or "name" for column in carried):
        while title in taken:
            title += " (data)"
        taken.add(title)
        own.append(title)
    return [unit, *own, *answers]
