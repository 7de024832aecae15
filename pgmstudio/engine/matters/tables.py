"""The results as columns, for the window, the command line and the clipboard alike."""

import math
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from pgmstudio.engine.matters.findings import Impact, Impacts, change
from pgmstudio.model.numbers import format_number, format_percent


class Column(NamedTuple):
    title: str
    value: Callable[[Any], str | float | None]
    spell: Callable[[float], str] | None = None
    """Only a column of numbers has this."""

    def text(self, row: object) -> str:
        value = self.value(row)
        return "–" if value is None else value if isinstance(value, str) else (self.spell or str)(value)


def format_figure(number: float) -> str:
    """Four decimals, unless those would pass something off as nothing."""
    if number in (0, math.inf):
        return "∞" if number else "0"
    return f"{number:.4f}" if 0.001 <= abs(number) < 1000 else format_number(number, 3)


def _signed(spell: Callable[[float], str]) -> Callable[[float], str]:
    def signed(number: float) -> str:
        size = spell(abs(number))
        return "0" if not number else size if size.startswith("<") else f"{'+' if number > 0 else '−'}{size}"

    return signed


def _points(share: float) -> str:
    return format_percent(share).replace("%", " points")


def _sentence(clause: str) -> str:
    return clause and f"No figure: {clause}."


COST = Column("Cost", attrgetter("cost"), format_number)
BITS_PER_COST = Column("Bits per cost", attrgetter("bits_per_cost"), format_figure)
SHARE = Column("Share", attrgetter("share"), format_percent)
VERDICT = Column("Verdict", attrgetter("verdict"))
INFORMATION = (
    Column("Node", attrgetter("node")),
    Column("Bits", attrgetter("bits"), format_figure),
    SHARE,
    COST,
    BITS_PER_COST,
    Column("Remark", lambda row: _sentence(row.reason)),
)
CONFLICT = (
    Column("Finding", attrgetter("finding")),
    Column("Alone", attrgetter("prior"), format_percent),
    Column("Given rest", attrgetter("given_others"), format_percent),
    Column("Bits", attrgetter("bits"), _signed(lambda bits: format_number(bits, 3))),
    VERDICT,
)
STRENGTH = (
    Column("From", attrgetter("parent")),
    Column("To", attrgetter("child")),
    Column("Strength", attrgetter("strength"), format_figure),
    Column("Remark", lambda row: _sentence(row.reason) if row.exact else "Estimated from drawn states."),
)


def impact_columns(impacts: Impacts, position: int) -> tuple[Column, ...]:
    """For one number of the target's belief."""

    def without(row: Impact) -> float | None:
        return None if row.without is None else float(row.without[position])

    def alone(row: Impact) -> float | None:
        return None if row.alone is None else float(row.alone[position])

    signed = _signed(_points if impacts.states else impacts.text)
    return (
        Column("Finding", attrgetter("finding")),
        Column("Without it", without, impacts.text),
        Column("It adds", lambda row: change(row.without, impacts.posterior, position), signed),
        Column("With it alone", alone, impacts.text),
        Column("Alone it adds", lambda row: change(impacts.prior, row.alone, position), signed),
    )


def texts(columns: Sequence[Column], rows: Iterable[object]) -> list[list[str]]:
    """With the titles first."""
    return [[column.title for column in columns], *([column.text(row) for column in columns] for row in rows)]


def cells(columns: Sequence[Column], rows: Iterable[object]) -> list[list[str | float]]:
    """Likewise, but numbers stay numbers with all their digits."""

    def cell(value: str | float | None) -> str | float:
        return "" if value is None else "∞" if value == math.inf else value

    return [[column.title for column in columns], *([cell(column.value(row)) for column in columns] for row in rows)]
