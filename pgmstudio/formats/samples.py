"""Samples streamed to a file, so that their number is not bounded by memory."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.sampling.estimates import Settings, check_settings
from pgmstudio.engine.sampling.frames import Headings, headings, sample_batches
from pgmstudio.engine.sampling.sources import Progress
from pgmstudio.formats import disk, sample_csv, sample_xlsx
from pgmstudio.model.core import Model
from pgmstudio.model.errors import FileError, InvalidQuery

EXTENSIONS = (".csv", ".xlsx")


def write_samples(
    model: Model,
    path: str | os.PathLike[str],
    count: int,
    evidence: Findings | None = None,
    *,
    seed: int | None = None,
    do: Findings | None = None,
    method: str = "auto",
    blank: float = 0,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> None:
    """The rows that `sample` gives, as a .csv or an .xlsx file. If the run fails, the file stays as it was."""
    target, query = Path(path), Query(model, evidence, do, memory)
    if (extension := target.suffix.lower()) not in EXTENSIONS:
        raise FileError(f"{target.name}: Samples are written as {' or '.join(EXTENSIONS)}.")
    check_settings(count, seed)
    titles = headings(model, method == "weighting")
    if extension == ".xlsx":
        sample_xlsx.require_room(titles, count)
    batches = started_batches(query, titles, Settings(method, count, seed, progress), blank)
    with disk.replacing(target) as file:
        if extension == ".xlsx":
            sample_xlsx.write(file, titles, batches)
        else:
            file.write(sample_csv.byte_order_mark(titles))
            file.writelines(sample_csv.pieces(titles, batches))


def started_batches(query: Query, titles: Headings, settings: Settings, blank: float) -> Iterator[list[NDArray[Any]]]:
    """With the first one already drawn, so that a run that cannot start says so before anything is written."""
    if not titles:
        raise InvalidQuery("The model has no random node to sample.")
    batches = sample_batches(query, settings.samples or 0, settings, blank)
    return chain([next(batches)], batches)
