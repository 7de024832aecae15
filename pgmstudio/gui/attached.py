"""The table that goes with a project. The window holds only its address; the rows live in the workers."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from pgmstudio.formats.data import DataTable, read_table
from pgmstudio.model.caching import cached_property
from pgmstudio.model.learning import Bins

Kind = Literal["states", "number"] | Bins


class Choice(NamedTuple):
    """What the user said of a column before it was a node. What is None, the column's values decide."""

    kind: Kind | None = None
    missing: tuple[str, ...] | None = None
    cuts: tuple[float, ...] = ()

    def over(self, old: "Choice") -> "Choice":
        kind = self if self.kind is not None else old
        return Choice(kind.kind, old.missing if self.missing is None else self.missing, kind.cuts)


@dataclass(frozen=True)
class Attached:
    path: Path
    sheet: str | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    stamp: tuple[int, int] = (0, 0)
    """The file's size and time, so that a changed file is another value."""
    choices: tuple[tuple[str, Choice], ...] = ()

    @property
    def bare(self) -> "Attached":
        """Only what decides the cells."""
        return replace(self, choices=())

    @cached_property
    def _by_column(self) -> dict[str, Choice]:
        return dict(self.choices)

    def choice(self, column: str) -> Choice:
        return self._by_column.get(column, Choice())

    def choosing(self, choices: dict[str, Choice]) -> "Attached":
        merged = dict(self.choices) | {name: each.over(self.choice(name)) for name, each in choices.items()}
        return replace(self, choices=tuple(merged.items()))

    def restamped(self) -> "Attached":
        try:
            status = self.path.stat()
        except OSError:  # reading it will say why
            return replace(self, stamp=(0, 0))
        return replace(self, stamp=(status.st_size, status.st_mtime_ns))


_latest: dict[Attached, DataTable] = {}


def table_of(attached: Attached) -> DataTable:
    """For jobs. Each worker keeps one table, and lets it go before reading another."""
    key = attached.bare
    if key not in _latest:
        _latest.clear()
        _latest[key] = read_table(key.path, sheet=key.sheet, header=key.header, decimal=key.decimal)
    return _latest[key]
