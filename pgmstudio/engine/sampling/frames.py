"""Samples as tables: `sample` for one in memory, `sample_batches` for a stream."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.engine.memory import format_bytes
from pgmstudio.engine.plates.samples import sampled_columns
from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.sampling.estimates import Settings, Tally, check_settings, source_for
from pgmstudio.engine.sampling.forward import Columns, code_type
from pgmstudio.engine.settling import Settled, settled
from pgmstudio.engine.unrolled import plain_question, repeats
from pgmstudio.model.core import Model
from pgmstudio.model.domains import element_names
from pgmstudio.model.edits import unused_name
from pgmstudio.model.errors import InvalidQuery, NoExactAnswer, TooLarge, listed
from pgmstudio.model.posing import posed
from pgmstudio.model.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

METHODS = ("auto", "exact", "rejection", "weighting", "gibbs")
Headings = dict[str, tuple[str, ...]]
"""Each column's name, with its states if it has any."""


def direct_question(asked: Settled, method: str, blank: float) -> Model | None:
    """The posed model, where its plates might be drawn as they stand."""
    is_direct = repeats(asked.model, asked.steps) and method in ("auto", "exact") and not blank
    return posed(*asked.question) if is_direct else None


def sampling_query(asked: Settled, memory: float | str | None) -> Query:
    """Time and plates are unrolled, so that each instance gets a column."""
    return Query(*plain_question(*asked.question)[:3], memory)


def headings(model: Model, is_weighted: bool) -> Headings:
    """A column for each random node or element of one. Weighted rows end with the logarithm of their weight."""
    found: Headings = {}
    for name, variable in model.variables.items():
        for element in [] if variable.is_parameter else element_names(name, variable.domain.length or 1):
            found[element if element == name else unused_name(element, found.keys() | model.variables.keys())] = (
                variable.states
            )
    return found | ({unused_name("log_weight", found): ()} if is_weighted else {})


def flat_columns(model: Model, values: Columns, count: int) -> list[NDArray[Any]]:
    columns = (values[name] for name, variable in model.variables.items() if not variable.is_parameter)
    return [np.broadcast_to(each, count) for column in columns for each in (column.T if column.ndim == 2 else [column])]


def sample_batches(query: Query, count: int, settings: Settings, blank: float = 0) -> Iterator[list[NDArray[Any]]]:
    """Columns as in `headings`, states by position. A blank is -1 or NaN. A run too poor to trust raises at its end."""
    check_settings(count, settings.seed)
    if settings.method not in METHODS or not 0 <= blank <= 1:
        raise InvalidQuery(f"The method must be one of {listed(METHODS)}, and the share of blanks from 0 to 1.")
    names = query.compiled.order
    query.require_numbers(names, with_evidence=True)
    try:
        source = source_for(query, names, settings.method, settings.progress)
    except (NoExactAnswer, TooLarge) as error:
        raise type(error)(
            f"{error} So exact samples cannot be drawn; choose likelihood weighting or another method."
        ) from None
    tally, done, blanks = (
        Tally(query, []),
        0,
        np.random.default_rng(None if settings.seed is None else [settings.seed, 1]),
    )
    for batch in tally.counted(source, count, settings):
        if done < count:
            batch = batch.rows(slice(count - done)) if done + batch.count > count else batch
            columns, done = flat_columns(query.model, batch.values, batch.count), done + batch.count
            if blank:
                gaps = (blanks.random(batch.count, dtype=np.float32) < blank for _ in columns)
                columns = [
                    np.where(gap, np.nan if each.dtype.kind == "f" else -1, each)
                    for gap, each in zip(gaps, columns, strict=True)
                ]
            yield columns + ([] if batch.log_weights is None else [batch.log_weights])
    tally.finish(source, settings.method, settings.seed)


def sample(
    model: Model,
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
) -> pd.DataFrame:
    """So many rows drawn from the posterior, with a column of categoricals or numbers for each random node.

    "auto" and "exact" give independent, exact draws. "weighting" adds the column log_weight.
    `blank` is the share of cells to leave empty at random. The other arguments are as for `infer`.
    Open decisions follow their best policies.
    """
    check_settings(count, seed)
    with settled(model, evidence, memory, do, steps) as asked:
        plated = direct_question(asked, method, blank)
        if plated is not None and (made := sampled_columns(plated, count, seed)) is not None:
            return _frame({title: states for title, states, _ in made}, [values for _, _, values in made])
        return _gathered(sampling_query(asked, memory), count, Settings(method, count, seed, progress), blank)


def _gathered(query: Query, count: int, settings: Settings, blank: float) -> pd.DataFrame:
    titles = headings(query.model, settings.method == "weighting")
    types = [code_type(len(states)) if states else np.float64 for states in titles.values()]
    if (needed := count * sum(np.dtype(each).itemsize for each in types)) > query.limit:
        raise TooLarge(f"{count:,} rows would need {format_bytes(needed)}. Write them to a file with write_samples.")
    columns, done = [np.empty(count, dtype=each) for each in types], 0
    for batch in sample_batches(query, count, settings, blank):
        for column, part in zip(columns, batch, strict=True):
            column[done : done + len(part)] = part
        done += len(batch[0]) if batch else 0
    return _frame(titles, columns)


def _frame(titles: Headings, columns: list[NDArray[Any]]) -> pd.DataFrame:
    import pandas as pd

    kinds = {states: pd.CategoricalDtype(list(states)) for states in set(titles.values()) if states}
    data = {
        title: pd.Categorical.from_codes(column, dtype=kinds[states], validate=False) if states else column
        for (title, states), column in zip(titles.items(), columns, strict=True)
    }
    return pd.DataFrame(data, copy=False)
