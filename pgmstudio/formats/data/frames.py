"""Columns that Python already holds. Every row counts, and nothing is guessed."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from pgmstudio.formats.data.cells import Cells
from pgmstudio.formats.data.naming import named, names_rows
from pgmstudio.formats.data.notation import Notation
from pgmstudio.formats.data.origin import Origin
from pgmstudio.formats.data.table import DataTable
from pgmstudio.formats.data.words import quoted, text_of
from pgmstudio.model.domains import element_names
from pgmstudio.model.errors import FileError, counted


def read_columns(items: Iterable[tuple[Any, Any]], decimal: str | None) -> DataTable:
    flat = [pair for name, values in items for pair in _flattened(text_of(name), values)]
    if not flat:
        raise FileError("The data has no columns.")
    first, count = flat[0][0], len(flat[0][1])
    for name, values in flat:
        if len(values) != count:
            raise FileError(f"{quoted(name)} has {counted(len(values), 'value')}, but {quoted(first)} has {count:,}.")
    origin = Origin(unit="row", numbers=range(1, count + 1), notation=Notation(decimal))
    origin.require_size(count, len(flat))
    headings, columns = [name for name, _ in flat], [cells_of(values) for _, values in flat]
    return named(headings, columns, origin, names_rows(headings, columns[0]))


def cells_of(values: Any) -> Cells:
    """From a list, an array or a pandas column."""
    import pandas as pd

    column = pd.Series(values, dtype=None if hasattr(values, "dtype") else object)
    if str(column.dtype).lower() == "float32":  # widening would turn 0.1 into 0.10000000149
        return Cells.of_floats(column.to_numpy(np.float32, na_value=np.nan).astype(str).astype(np.float64))
    if isinstance(column.dtype, pd.CategoricalDtype):
        texts = [text_of(category) for category in column.cat.categories.tolist()]
        cells = Cells.coded(column.cat.codes.to_numpy(), texts)
        return replace(cells, declared=cells.labels).taken(slice(None))
    kind = pd.api.types.infer_dtype(column)
    if kind in ("floating", "mixed-integer-float"):
        return Cells.of_floats(column.to_numpy(np.float64, na_value=np.nan))
    if not kind.startswith("mixed"):
        return Cells.of(column)
    # Floats stay floats, whatever decimal mark the texts have. The rest become text first, since True equals 1.
    is_float = column.map(lambda cell: isinstance(cell, float) and math.isfinite(cell)).astype(bool)
    words = Cells.of(column.mask(is_float).map(text_of, na_action="ignore"))
    return replace(words, floats=column.where(is_float).to_numpy(np.float64, na_value=np.nan))


def _flattened(name: str, values: Any) -> list[tuple[str, Any]]:
    """A two-dimensional array is a vector in each row."""
    if isinstance(values, str | bytes | set | dict) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) > 2:
        raise FileError(f"The column {quoted(name)} must be a list or an array, with a value for each row.")
    if getattr(values, "ndim", 1) == 2:
        return list(zip(element_names(name, values.shape[1]), np.asarray(values).T, strict=True))
    return [(name, values)]
