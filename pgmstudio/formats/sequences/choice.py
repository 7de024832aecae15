"""What each column of a table of sequences is for, as a guess that a user can correct."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pgmstudio.formats.data import Column, DataTable
from pgmstudio.formats.sequences import keys
from pgmstudio.formats.sequences.feeds import find_feeds, plain_nodes, spare_columns
from pgmstudio.formats.sequences.headings import with_heading_names
from pgmstudio.formats.sequences.instances import is_alias, suggested_keys
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.domains import element_names
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.plates import Plate
from pgmstudio.model.variable import Variable


class Choice(NamedTuple):
    by: str
    time: str
    """Each is a column, or empty for none."""
    columns: Mapping[str, str]
    """For a node, or an element of a vector, its column."""
    plates: Mapping[str, str] = FrozenMap()
    """For a plate, the column that names its instances."""


def _targets(variable: Variable) -> list[str]:
    return list(element_names(variable.name, variable.domain.length or 1))


def targets_of(model: Model) -> dict[str, Variable]:
    """What a column can be given to, with the node that it is or belongs to."""
    return {target: variable for variable in plain_nodes(model, model.plates) for target in _targets(variable)}


def _likely_key(plate: Plate, spare: list[Column], rows: Indices) -> Column | None:
    naming = (column for column in spare if not set(plate.instances).isdisjoint(column.levels()[1]))
    return next(naming, None) or keys.lookalike(spare, rows, "by")


def suggested_choice(model: Model, table: DataTable) -> tuple[Choice, list[str]]:
    """Also the columns that can be chosen: all but those whose heading names a slice or an instance."""
    plates = suggested_keys(model, table)
    feeds = find_feeds(with_heading_names(model, table), table, tuple(plates.values()), keyed=model.plates)
    plain = [feed for feed in feeds if feed.heading is None]
    columns = {t: c.name for feed in plain for t, c in zip(_targets(feed.variable), feed.columns, strict=True)}
    spare, rows = spare_columns(table, feeds), np.delete(np.arange(len(table)), table.blank_rows)
    key_columns = [table.columns[key] for key in plates.values()]
    spare = [column for column in spare if column not in key_columns]
    is_wide, by = any(feed.step is not None for feed in feeds), None
    with suppress(keys.UnclearColumns):
        by = keys.sequence_column(table, spare, rows, is_wide)
    time = None
    if not is_wide:
        others = [column for column in spare if column is not by]
        time = next(iter(keys.time_columns(others)), None) or keys.lookalike(others, rows, "time")
        others = [column for column in others if column is not time]
        lacking = {plate for feed in plain for plate in feed.variable.plates} - plates.keys()
        if len(lacking) == 1 and (key := _likely_key(model.plates[min(lacking)], others, rows)):
            plates[lacking.pop()] = key.name
        elif time or not plates:  # among rows of instances, times come in blocks as sequences do
            by = by or keys.lookalike(others, rows, "by")
    by = None if by and is_alias(by, key_columns) else by
    choice = Choice(by.name if by else "", time.name if time else "", columns, plates)
    return choice, [column.name for column in spare_columns(table, [f for f in feeds if f.heading is not None])]
