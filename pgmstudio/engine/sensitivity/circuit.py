"""The network in which every probability of the model is one entry of a factor, and where each of them lies."""

from __future__ import annotations

from copy import copy
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.compiled import Compiled
from pgmstudio.engine.network import Network, Node
from pgmstudio.engine.query import Query
from pgmstudio.engine.sensitivity.entries import Entry
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.table import ProbabilityRows
from pgmstudio.model.errors import NoExactAnswer
from pgmstudio.model.unrolling import Unrolled

Key = tuple[str, int | None]
"""A table of the model: its node, the first if several are tied, and its initial slice if any."""


class Block(NamedTuple):
    """A node of the network whose factor is some rows of a table."""

    name: str
    rows: slice


def hidden_name(*parts: str) -> str:
    """One that no node has."""
    return "\0".join(["", *parts])


def nodes_of(network: Network) -> list[Node]:
    anchors = set(network.anchors)
    return [
        Node(name, size, tuple(network.dag.parents[name]), factor, 0.0 if name in anchors else None)
        for name, size, factor in zip(network.number, network.sizes, network.factors, strict=True)
    ]


def sums_of_others(values: Floats, groups: Indices) -> Floats:
    """For each value, the sum of the rest of its group. Nothing cancels, even beside a value that dwarfs the rest."""
    totals = np.bincount(groups, values)[groups]
    is_most = values > 0.75 * totals
    return np.where(is_most, np.bincount(groups, values * ~is_most)[groups], totals - values)


class Circuit:
    """Cells count the entries of all factors, as the kernel's slopes do. Places count the model's entries."""

    def __init__(self, base: Network, compiled: Compiled, flat: Unrolled | None) -> None:
        self.variables = compiled.source if flat is None else flat.source.variables
        self.blocks: dict[Key, list[Block]] = {}
        self.copies: dict[Key, list[str]] = {}
        """The nodes, after any unrolling, that use each table."""
        self.others: list[str] = []
        """The nodes whose numbers are not rows of probabilities."""
        nodes = {node.name: node for node in nodes_of(base)}
        for name, variable in compiled.source.items():
            if name not in compiled.cut and name not in compiled.missing:
                if (key := self._key_of_copy(name, flat)) is None:
                    self.others += [name] * (flat is None or name in flat.origins)
                elif not isinstance(table := variable.distribution, ProbabilityRows):
                    raise NoExactAnswer(
                        f"The table of {key[0]} becomes a formula when unrolled, so it cannot be varied."
                    )
                elif name in nodes:
                    self.copies.setdefault(key, []).append(name)
                    self.blocks.setdefault(key, []).extend(self._blocks(name, table, nodes, compiled))
        is_same = nodes.keys() == base.number.keys()
        self.network = base if is_same else Network(list(nodes.values()))
        self._lay_out()

    @classmethod
    def of(cls, query: Query, flat: Unrolled | None) -> Circuit:
        is_reusable = flat is None and query.hybrid is None
        return (_recent if is_reusable else cls)(query.network, query.compiled, flat)

    def key(self, entry: Entry) -> Key:
        tie = self.variables[entry.node].tie
        return entry.node if tie is None or entry.step is not None else self.variables.ties[tie][0], entry.step

    def place(self, entry: Entry) -> int | None:
        start = self._starts.get(self.key(entry))
        return None if start is None else start + entry.row * len(self.variables[entry.node].states) + entry.column

    def entry(self, place: int) -> Entry:
        node, step = key = self.keys[self.tables[place]]
        return Entry(node, *divmod(int(place) - self._starts[key], len(self.variables[node].states)), step)

    def factors_at(self, network: Network, entry: Entry, value: float) -> Network:
        """`network` is this one, perhaps with more nodes at its end."""
        rows, changed = entry.table(self.variables).normalised.copy(), copy(network)
        rows[entry.row], changed.factors = entry.row_at(self.variables, value), list(network.factors)
        for block in self.blocks.get(self.key(entry), ()):
            changed.factors[network.number[block.name]] = rows[block.rows]
        return changed

    def _key_of_copy(self, name: str, flat: Unrolled | None) -> Key | None:
        step = None
        if flat is not None:
            if name not in flat.origins:
                return None
            name, at = flat.origins[name]
            step = at[0] if self.variables[name].in_time and at[0] < len(self.variables[name].initial) else None
        own = self.variables[name]
        is_table = own.role != "decision" and isinstance(own.distribution_at(step), ProbabilityRows)
        return self.key(Entry(name, 0, 0, step)) if is_table else None

    def _blocks(self, name: str, table: ProbabilityRows, nodes: dict[str, Node], compiled: Compiled) -> list[Block]:
        """A noisy-MAX is spelt out: a node for the leak, one for each parent's effect, and their running maximum."""
        spans = table.spans(compiled.source.site(name)) if isinstance(table, NoisyMax) else {}
        if not isinstance(table, NoisyMax) or not spans:
            return [Block(name, slice(0, len(table.rows)))]
        for node in compiled.nodes[name]:
            del nodes[node.name]
        size, before = table.rows.shape[1], hidden_name(name, "leak")
        maximum = table.stronger(np.eye(size)[:, None], np.eye(size)[None]).reshape(-1, size)
        nodes[before] = Node(before, size, (), table.normalised[-1:])
        blocks = [Block(before, slice(len(table.rows) - 1, len(table.rows)))]
        for parent, span in spans.items():
            effect = hidden_name(name, "effect", parent)
            after = name if len(blocks) == len(spans) else hidden_name(name, "maximum", parent)
            nodes[effect] = Node(effect, size, (parent,), table.normalised[span])
            nodes[after], before = Node(after, size, (before, effect), maximum), after
            blocks.append(Block(effect, span))
        return blocks

    def _lay_out(self) -> None:
        network, self.keys = self.network, list(self.blocks)
        tables = [Entry(node, 0, 0, step).table(self.variables) for node, step in self.keys]
        sizes, lengths = [table.rows.size for table in tables], [factor.size for factor in network.factors]
        self._starts = dict(zip(self.keys, accumulate(sizes, initial=0), strict=False))
        self.tables = np.repeat(np.arange(len(tables)), sizes)
        """For each place, the position of its table in `keys`."""
        self.values = np.concatenate([np.empty(0), *(table.normalised.ravel() for table in tables)])
        self.is_listed = np.concatenate([np.empty(0, bool), *map(self._listed, self.keys, tables)])
        self.is_shared = np.array([len(self.copies[key]) > 1 for key in self.keys], dtype=bool)[self.tables]
        self.owners = np.repeat(np.arange(len(lengths)), lengths)
        """For each cell, the number of its node."""
        self.places = np.full(len(self.owners), -1)
        self.columns = np.zeros(len(self.owners), dtype=np.intp)
        starts = list(accumulate(lengths, initial=0))
        for key, table in zip(self.keys, tables, strict=True):
            width = table.rows.shape[1]
            for name, rows in self.blocks[key] if width > 1 else ():
                cells = slice(*starts[network.number[name] : network.number[name] + 2])
                own = np.arange(rows.start * width, rows.stop * width)
                self.places[cells], self.columns[cells] = self._starts[key] + own, own % width

    def _listed(self, key: Key, table: ProbabilityRows) -> Flags:
        """Two entries of a row are one number. So is the state of a noisy-MAX's parent that stands for its absence."""
        listed = np.full(table.rows.shape, table.rows.shape[1] > 1)
        weakest = table.ranking[-1] if isinstance(table, NoisyMax) else -1
        if table.rows.shape[1] == 2:
            listed[:, weakest] = False
        if isinstance(table, NoisyMax):
            for span in table.spans(self.variables.site(key[0], step=key[1])).values():
                listed[span.start + np.flatnonzero(table.rows[span, weakest] == 1)[-1:]] = False
        return listed.ravel()


_recent = lru_cache(maxsize=2)(Circuit)
