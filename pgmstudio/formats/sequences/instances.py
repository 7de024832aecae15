"""Tables with a row for each instance in each slice, whose key columns say which instance that is."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.rows.columns import distinct_rows
from pgmstudio.formats.data import Column, DataTable
from pgmstudio.formats.plate_data import suggested_binding
from pgmstudio.formats.plate_instances import with_keyed_instances
from pgmstudio.formats.sequences.keys import filled_rows, named
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model


class RowInstances(NamedTuple):
    """The arrays have an entry for each row that is not blank."""

    columns: list[Column]
    coordinates: dict[str, Indices]
    codes: Indices
    """Equal for rows that agree in every key."""


def suggested_keys(model: Model, table: DataTable, taken: Collection[str | None] = ()) -> dict[str, str]:
    """For each plate its key column, as long as a node in time has a column and all the keys that it needs."""
    guess = suggested_binding(model, table)
    found = {plate: key for plate, key in guess.keys.items() if key not in taken and key not in model.variables}
    nodes = [model.variables[name] for name in guess.columns]
    plates = {plate for node in nodes if node.in_time and node.plates <= found.keys() for plate in node.plates}
    return {plate: found[plate] for plate in model.plates.in_order(plates)}


def with_row_instances(model: Model, table: DataTable, keys: Mapping[str, str]) -> tuple[Model, RowInstances]:
    rows, columns = filled_rows(table), [column for key in keys.values() if (column := named(table, key))]
    sized, coordinates = with_keyed_instances(model, table, rows, keys)
    return sized, RowInstances(columns, coordinates, distinct_rows(coordinates.values(), len(rows))[1])


def is_alias(column: Column, keys: list[Column]) -> bool:
    """Whether it may be a second name or number for each instance."""
    codes, labels = column.levels()
    return len(labels) > 1 and any(np.array_equal(codes, key.levels()[0]) for key in keys)
