"""From whatever was given as data to the observations that suit the model."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pgmstudio.formats import plate_data
from pgmstudio.formats.data import Source, read_table
from pgmstudio.formats.sequences.binding import bound_sequences
from pgmstudio.learning.dataset import Dataset, encode, weight_column
from pgmstudio.learning.parameters.observations import Observations
from pgmstudio.learning.parameters.pooling import RepeatedObservations
from pgmstudio.learning.parameters.rows import RowObservations
from pgmstudio.learning.structure.preparation import with_reading
from pgmstudio.model.core import Model
from pgmstudio.model.edits.sequences import all_sequences
from pgmstudio.model.errors import InvalidQuery, counted
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.tabulation import is_computed


class Reading(NamedTuple):
    model: Model
    """As it was given, unless binding to plates gave new nodes the states in their columns."""
    observations: Callable[[Model], Observations]
    """Of that model with placeholders."""
    unused: tuple[str, ...] = ()
    """The columns that no node took."""


def read(model: Model, data: "Source | Dataset | None", by: str | None = None, time: str | None = None) -> Reading:
    if (by, time) != (None, None) and (data is None or not model.variables.in_time):
        raise InvalidQuery("“by” and “time” need a model with nodes in time, and a table.")
    if not model.variables.repeats:
        if data is None:
            raise InvalidQuery("Fitting needs data: a path or a DataFrame.")
        dataset = encode(model, data)
        return Reading(model, lambda filled: _rows(filled, dataset), dataset.unused)
    if isinstance(data, Dataset):
        raise InvalidQuery("This model repeats in time or plates, so it needs the table itself, and not rows.")
    bound, notes, unused = model, list[str](), list[str]()
    if data is not None:
        table = read_table(data)
        if model.variables.in_time:
            bound, notes, *_ = bound_sequences(replace(model, cases=FrozenMap()), table, by, time)
        else:
            bound, notes = plate_data.bound(model, table, plate_data.suggested_binding(model, table))
        unused = [name for name in table.columns if name not in model.variables]
        if (column := weight_column(model, table)) is not None and column is not table.case_counts:
            notes = [*notes, f"Rows have no weights in time or plates, so the column “{column.name}” is ignored."]

    def observations(filled: Model) -> Observations:
        found = RepeatedObservations(replace(bound, variables=filled.variables), all_sequences(bound))
        found.notes += notes
        _require_no_priors(found)
        return found

    return Reading(model if bound.variables == model.variables else bound, observations, tuple(unused))


def weighted(model: Model, data: "Source | Dataset | None", column: str) -> "tuple[Model, Source]":
    """The model with this column of weights saved; and the table, so that it is read once."""
    if data is None or isinstance(data, Dataset) or model.variables.repeats:
        raise InvalidQuery("“weights” needs a table, and a model without time or plates.")
    if not isinstance(column, str):
        raise InvalidQuery("“weights” must be the name of a column.")
    table = read_table(data)
    return with_reading(model, table, (), column), table


def _rows(model: Model, dataset: Dataset) -> Observations:
    kept = np.flatnonzero(dataset.weights > 0)
    if not len(kept):
        raise InvalidQuery(f"The data have no rows{' with a weight above 0' * bool(len(dataset))}.")
    used = dataset if len(kept) == len(dataset) else dataset.taken(kept)
    found = RowObservations(model, used.values, used.weights, lambda row: f"Row {kept[row] + 1:,} of the data")
    if not found.observed:
        raise InvalidQuery("The data have no value of any node.")
    found.notes += dataset.notes
    if idle := len(dataset) - len(kept):
        found.notes.append(f"A weight of 0 leaves out {counted(idle, 'row')}.")
    if dataset.faults:
        found.warnings.append(f"Cells that cannot be used count as blanks, in {counted(len(dataset.faults), 'row')}.")
    return found


def _require_no_priors(data: RepeatedObservations) -> None:
    """EM would shrink the distribution of a number that is drawn only once, and never seen, to a point."""
    for name, variable in data.variables.items() if len(data.parts) == 1 else ():
        is_single = not variable.repeats and not variable.states and not is_computed(variable)
        if is_single and name in data.latent and name not in data.model.learning.locked:
            raise InvalidQuery(
                f"{name} is hidden and does not repeat, so its distribution is a prior that these data cannot fit. "
                "Infer its posterior with the data as evidence, or lock it to fit the other nodes."
            )
