"""Which columns of a table feed which nodes, or which of their instances."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from pgmstudio.formats.data import Column, DataTable
from pgmstudio.formats.data.words import quoted
from pgmstudio.formats.sequences.headings import instance_headings
from pgmstudio.model.core import Model
from pgmstudio.model.domains import element_names
from pgmstudio.model.errors import listed
from pgmstudio.model.variable import Variable


class Feed(NamedTuple):
    variable: Variable
    heading: str | None
    """None for the node's own name or label."""
    columns: list[Column]
    step: int | None = None
    """The slice that a heading such as Rain[3] names."""
    inner: tuple[int, ...] = ()
    """The instance of each of the node's plates, unless key columns give it."""


def plain_nodes(model: Model, keyed: Collection[str]) -> list[Variable]:
    """Those that need no instance named in their heading, if these plates have key columns."""
    return [v for v in model.variables.values() if v.plates.issubset(keyed) and (v.repeats or not v.is_parameter)]


def _chosen_feeds(model: Model, table: DataTable, chosen: Mapping[str, str]) -> Iterator[Feed]:
    for variable in plain_nodes(model, model.plates):
        elements = element_names(variable.name, variable.domain.length or 1)
        if not (lacking := [each for each in elements if each not in chosen]):
            yield Feed(variable, None, [table.columns[chosen[each]] for each in elements])
        elif len(lacking) < len(elements):
            raise table.origin.error(f"{variable.name} is a vector, and needs a column for {listed(lacking)} too.")


def find_feeds(
    model: Model,
    table: DataTable,
    keys: tuple[str | None, ...] = (),
    chosen: Mapping[str, str] | None = None,
    keyed: Collection[str] = (),
) -> list[Feed]:
    """A node needs a column for each instance, unless its plates are `keyed`. The columns called `keys` feed nothing.

    `chosen` gives the columns of the plain nodes and their elements, in place of their names.
    """
    named = plain_nodes(model, keyed) if chosen is None else []
    feeds = [Feed(variable, None, table.columns_for(variable) or []) for variable in named]
    for (variable, text, step, _), inner in instance_headings(model, table):
        feeds.append(Feed(variable, text, table.columns_for(variable, text) or [], step, inner))
    order = {name: at for at, name in enumerate(model.variables)}
    feeds.sort(key=lambda feed: order[feed.variable.name])

    def is_own(feed: Feed) -> bool:
        """The column x is not for the node X if there is a node x."""
        heading = feed.columns[0].name
        node = heading if heading in model.variables else heading.partition("[")[0]
        return heading not in keys and (node == feed.variable.name or node not in model.variables)

    return [*_chosen_feeds(model, table, chosen or {}), *(feed for feed in feeds if feed.columns and is_own(feed))]


def require_one_each(table: DataTable, feeds: list[Feed]) -> None:
    """Alarm[0] and Alarm[north] may be one instance, and Alarm with a key column is every instance."""
    seen: dict[tuple[str, int | None, tuple[int, ...]], Feed] = {}
    for feed in sorted(feeds, key=lambda feed: len(feed.inner)):
        node = feed.variable.name, feed.step
        if rival := seen.get((*node, feed.inner)) or seen.get((*node, ())):
            names = listed([quoted(each.columns[0].name) for each in (rival, feed)])
            raise table.origin.error(f"The columns {names} give the same values of {node[0]}. Remove one.")
        seen[(*node, feed.inner)] = feed


def spare_columns(table: DataTable, feeds: list[Feed]) -> list[Column]:
    used = {column.name for feed in feeds for column in feed.columns}
    return [column for name, column in table.columns.items() if name not in used]
