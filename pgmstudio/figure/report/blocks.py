"""What a report is made of. Every writer reads these, and all their text is plain text."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pgmstudio.model.numbers import format_number

INK, MUTED, RULE, TRACK, ACCENT, LIGHT, WARNING, MARKED = (
    "#1b2230", "#5f6a7d", "#d8dce4", "#eff2f6", "#2563eb", "#8fb2f7", "#9a4708", "#fdf3e1",
)  # fmt: skip


class Number(NamedTuple):
    """A page shows the text, and a workbook holds the value."""

    value: float
    text: str


class Bar(NamedTuple):
    """Shares of the cell's width. `tick` marks a value to compare with."""

    length: float
    tick: float | None = None


class Repeat(str):
    """The same as in the row above. A page leaves it out, and a workbook has it, so that rows can be sorted."""


Cell = str | Number | Bar


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str
    tone: Literal["plain", "muted", "warning"] = "plain"


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    keys: int = 1
    """How many columns say what a row is about. They are repeated if the table has to be split."""
    marked: frozenset[int] = frozenset()
    """Rows that stand out. Their own text says why."""

    @property
    def kinds(self) -> list[type]:
        """For each column, Bar or Number if it has any, or else str."""
        found = [{type(row[at]) for row in self.rows} for at in range(len(self.headings))]
        return [Bar if Bar in each else Number if Number in each else str for each in found]

    def without_blanks(self) -> "Table":
        """Less the columns, other than the keys, in which no row has anything."""
        kept = [at for at in range(len(self.headings)) if at < self.keys or any(row[at] != "" for row in self.rows)]
        headings, rows = [self.headings[at] for at in kept], [[row[at] for at in kept] for row in self.rows]
        return self._replace(headings=headings, rows=rows)

    def split(self, most: int) -> Iterator["Table"]:
        """Into tables of at most so many columns besides the keys, and about equally wide. Many keys share one."""
        if self.keys > most - 2:
            headings, *rows = (
                [", ".join(map(text_of, row[: self.keys])), *row[self.keys :]] for row in (self.headings, *self.rows)
            )
            yield from Table(list(map(str, headings)), rows, 1, self.marked).split(most // 2)
            return
        count = len(self.headings) - self.keys
        step = -(-count // -(-count // most)) if count else 1
        for start in range(self.keys, max(len(self.headings), self.keys + 1), step):
            headings, *rows = ([*row[: self.keys], *row[start : start + step]] for row in (self.headings, *self.rows))
            yield self._replace(headings=list(map(str, headings)), rows=rows)


class Picture(NamedTuple):
    svg: str
    width: float
    height: float
    description: str


Block = Heading | Paragraph | Table | Picture


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


class Report(NamedTuple):
    title: str
    subtitle: str
    sections: Sequence[Section]
    gaps: Sequence[str] = ()
    """A sentence for each part that could not be computed."""


class Room(NamedTuple):
    """The most of one table that is written."""

    rows: int
    columns: int


PAGE, SHEET = Room(128, 48), Room(200_000, 16_000)
COLUMNS_ACROSS = 8


def number(value: float | None, digits: int = 6) -> Cell:
    return "–" if value is None or value != value else Number(value, format_number(value, digits))


def cut(shown: int, count: int, unit: str) -> list[Block]:
    return [Paragraph(f"Only the first {shown:,} of {count:,} {unit} are shown.", "muted")] * (shown < count)


def text_of(cell: Cell) -> str:
    """On a page."""
    return cell.text if isinstance(cell, Number) else "" if isinstance(cell, Bar | Repeat) else cell
