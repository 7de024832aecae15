"""Samples streamed to a file, so that their number is not bounded by memory."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from pgmstudio.engine.plates.samples import Column, sampled_columns
from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.sampling.estimates import Settings, check_settings
from pgmstudio.engine.sampling.frames import Headings, direct_question, headings, sample_batches, sampling_query
from pgmstudio.engine.settling import Settled, settled
from pgmstudio.formats.column_files import Batch, require_writable, write_columns
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.progress import Progress
from pgmstudio.model.repetition import instances_of

CELLS_AT_ONCE = 20_000_000
"""Of a model with plates. A longer run is drawn in parts, so its rows are not those that `sample` gives."""


def write_samples(
    model: Model,
    path: str | os.PathLike[str],
    count: int,
    evidence: Findings | None = None,
    *,
    seed: int | None = None,
    do: Findings | None = None,
    steps: int | None = None,
    method: str = "auto",
    blank: float = 0,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> None:
    """The rows that `sample` gives, as a .csv or an .xlsx file. If the run fails, the file stays as it was."""
    check_settings(count, seed)
    require_writable(target := Path(path), "Samples", None, count)
    with settled(model, evidence, memory, do, steps) as asked:
        titles, batches = wide_batches(asked, Settings(method, count, seed, progress), blank, memory)
        write_columns(target, "Samples", titles, count, batches)


def wide_batches(
    asked: Settled, settings: Settings, blank: float, memory: float | str | None
) -> tuple[Headings, Iterator[Batch]]:
    """A column for each instance. Plates are drawn as they stand wherever `sample` does so, and else unrolled."""
    plated = direct_question(asked, settings.method, blank)
    if plated is not None and (found := _plate_batches(plated, settings)):
        return found
    query = sampling_query(asked, memory)
    titles = headings(query.model, settings.method == "weighting")
    return titles, started_batches(query, titles, settings, blank)


def _plate_batches(model: Model, settings: Settings) -> tuple[Headings, Iterator[Batch]] | None:
    count, rng = settings.samples or 0, np.random.default_rng(settings.seed)
    width = sum(len(instances_of(model, each.plates)) * (each.domain.length or 1) for each in model.variables.values())
    at_once = max(1, CELLS_AT_ONCE // max(1, width))
    if not (first := sampled_columns(model, min(at_once, count), settings.seed)):
        return None

    def later() -> Iterator[list[Column]]:
        for start in range(at_once, count, at_once):
            if settings.progress:
                settings.progress(start / count)
            columns = sampled_columns(model, min(at_once, count - start), int(rng.integers(2**63)))
            assert columns is not None  # the same model, and no more rows than at first
            yield columns

    batches = ([values for _, _, values in columns] for columns in chain([first], later()))
    return {title: states for title, states, _ in first}, batches


def started_batches(query: Query, titles: Headings, settings: Settings, blank: float) -> Iterator[Batch]:
    """With the first one already drawn, so that a run that cannot start says so before anything is written."""
    if not titles:
        raise InvalidQuery("The model has no random node to sample.")
    batches = sample_batches(query, settings.samples or 0, settings, blank)
    return chain([next(batches)], batches)
