"""From whatever was given as data to the observations that suit the model."""

import numpy as np

from pgmstudio.formats.data import Source
from pgmstudio.learning.dataset import Dataset, encode
from pgmstudio.learning.parameters.observations import Observations
from pgmstudio.learning.parameters.rows import RowObservations
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, counted


def observations_of(model: Model, data: "Source | Dataset | None") -> tuple[Observations, tuple[str, ...]]:
    """And the columns that no node took."""
    if data is None:
        raise InvalidQuery("Fitting needs data: a path or a DataFrame.")
    dataset = encode(model, data)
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
    return found, dataset.unused
