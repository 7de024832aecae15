"""What each column of a table holds, and what kind of node it would make."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np

from pgmstudio.formats.data import Column, DataTable, Faults
from pgmstudio.formats.data.notation import currency_signs, is_number
from pgmstudio.formats.data.words import folded, is_gap_marker, quoted, text_of
from pgmstudio.learning.levels import gap_texts, merged, ordered
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.errors import counted, listed
from pgmstudio.model.learning import Bins
from pgmstudio.model.numbers import format_number

Flag = Literal["", "ID", "constant", "empty", "free text", "date"]
Texts: TypeAlias = "str | float | Iterable[str | float]"
ByColumn: TypeAlias = "Texts | Mapping[str, Texts]"
"""For all columns, or for each by its name."""

FEW_NUMBERS = 12
MANY_STATES = 200
_BARS = 24
_RARE = 0.01
_HEAP_SHARE, _HEAP_ROWS, _HEAP_HEIGHT = 0.2, 10, 3
_SHOWN_STATES = 20
_JUDGED_LABELS = 2000
_ID_HEADING = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|key|index)$|^id[\W_])|[a-z]I[Dd]$")
_DATE = re.compile(
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?,? \d{4})(?:[ T]\d\d?:\d\d.*)?|\d\d?:\d\d:\d\d"
)


@dataclass(frozen=True)
class Profile:
    name: str
    kind: Literal["states", "number"] | Bins
    """What it becomes unless something else is asked for."""
    rows: int
    blanks: int
    """All gaps: empty cells, and those that hold one of the `gap_texts` or a value given as missing."""
    distinct: int
    states: tuple[str, ...] = ()
    """None for a number. Only the first few, if there are more than a node can have."""
    counts: tuple[int, ...] = ()
    """The histogram: the rows of each state, or for a number those between each two `edges`."""
    edges: tuple[float, ...] = ()
    range: tuple[float, float] | None = None
    """If it holds numbers, whatever its kind."""
    gap_texts: tuple[str, ...] = ()
    """The markers, such as NA, that were taken for gaps."""
    malformed: Faults = field(default_factory=dict)
    """The cells of a column of numbers that are no number."""
    flag: Flag = ""
    """Why it would not become a node unless asked for."""
    reason: str = ""
    """A sentence on the flag, or else on the malformed cells, or else on why it is binned."""

    def __str__(self) -> str:
        span = f"numbers from {' to '.join(map(format_number, self.range))}" if self.range else "nothing"
        holds = f"{counted(self.distinct, 'state')} ({listed(self.states, 5)})" if self.states else span
        markers = f" ({listed(list(map(quoted, self.gap_texts)))})" * bool(self.gap_texts)
        gaps = f", {counted(self.blanks, 'gap')}{markers}" * bool(self.blanks)
        return f"{self.name}: {holds}{gaps}. {f'Left out ({self.flag}). ' * bool(self.flag)}{self.reason}".rstrip()


def profile(table: DataTable, missing: ByColumn = (), keep: ByColumn = ()) -> list[Profile]:
    """`missing` has more values that mean a gap, and `keep` markers such as NA that are states."""
    return [
        profile_of(column, texts_for(name, missing), texts_for(name, keep)) for name, column in table.columns.items()
    ]


def texts_for(column: str, given: ByColumn) -> tuple[str, ...]:
    if isinstance(given, Mapping):
        given = next((texts for name, texts in given.items() if folded(str(name)) == folded(column)), ())
    texts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return tuple(dict.fromkeys(filter(None, map(text_of, texts))))


def profile_of(
    column: Column, missing: Iterable[str] = (), keep: Collection[str] = (), *, as_states: bool = False
) -> Profile:
    column = column.recoded(dict.fromkeys(missing, ""))
    cells, keep = column.cells, {*keep, *column.cells.declared}
    if not _holds_numbers(column):
        return _of_texts(column, keep)
    values, faults = column.try_numbers()
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    words = [cells.labels[code] for code in np.flatnonzero(np.isnan(column.spelt)).tolist()]
    is_whole = bool((distinct == np.rint(distinct)).all())
    is_few = len(distinct) <= FEW_NUMBERS
    is_coded = is_few and is_whole and len(distinct) <= max(3, counts.sum() / 2) and not any(map(is_number, words))
    span = (float(distinct[0]), float(distinct[-1])) if len(distinct) else None
    is_outnumbered = is_few and len(faults) > counts.sum() and not all(map(is_number, words))
    if cells.declared or is_outnumbered or not keep.isdisjoint(words) or (faults and (is_coded or as_states)):
        found = _of_texts(column, keep)
        doubt = _on_malformed(column, faults) if len(faults) < _RARE * len(column) else ""
        return replace(found, range=None if faults else span, reason=found.reason or doubt)
    blanks, gaps = len(column) - int(counts.sum()) - len(faults), tuple(sorted(filter(is_gap_marker, words)))
    found = Profile(column.name, "number", len(column), blanks, len(distinct), range=span, gap_texts=gaps)
    if is_coded or as_states:
        shown = slice(None if len(distinct) <= limits.STATES else _SHOWN_STATES)
        padded = {n: t for t, n in sorted(zip(cells.labels, column.spelt.tolist(), strict=True)) if t.isdecimal()}
        states = tuple(padded.get(number) or text_of(number) for number in distinct[shown].tolist())
        found = replace(found, kind="states", states=states, counts=tuple(counts[shown].tolist()))
    else:
        edges = _bar_edges(distinct, is_whole)
        bars = np.histogram(distinct, edges, weights=counts)[0]
        found = replace(found, counts=tuple(bars.tolist()), edges=tuple(edges.tolist()), malformed=faults)
    if len(distinct) == 1 and not faults:
        return replace(found, flag="constant", reason=f"Every value is {text_of(distinct[0])}.")
    if is_whole and _numbers_rows(column.name, distinct, int(counts.sum())):
        return replace(found, flag="ID", reason="Its numbers name the rows.")
    if found.kind == "number" and (heap := _on_heap(distinct, counts)):
        found = replace(found, kind=Bins(), reason=heap)
    return replace(found, reason=_on_malformed(column, faults) or found.reason)


def _on_heap(distinct: Floats, counts: Indices) -> str:
    """Why one value is too common for a Gaussian, if it is. The peak of a coarsely rounded bell does not count."""
    if len(counts) < 2 or counts.max() < max(_HEAP_ROWS, _HEAP_SHARE * counts.sum()):
        return ""
    top = counts.argmax()
    others = np.sort(np.delete(counts, top))
    usual = others[np.searchsorted(others.cumsum(), others.sum() / 2)]
    if counts[top] < _HEAP_HEIGHT * usual:
        return ""
    share = f"{counts[top]:,} of its {counts.sum():,} values are {text_of(distinct[top])}"
    return f"It is binned, because {share}, which no Gaussian fits."


def _holds_numbers(column: Column) -> bool:
    """Whether numbers fill over half of the cells that are no gaps. Of very many labels, the first ones decide."""
    cells = column.cells
    if len(currency_signs(cells.labels)) > 1:
        return False
    counts = list(zip(cells.labels[:_JUDGED_LABELS], cells.counts()[:_JUDGED_LABELS].tolist(), strict=True))
    measured = 0 if cells.floats is None else np.count_nonzero(~np.isnan(cells.floats))
    numbers = measured + sum(count for label, count in counts if is_number(label))
    words = [count for label, count in counts if not is_number(label) and not is_gap_marker(label)]
    has_one_word = len(words) <= 2 and len(counts) > 4 * FEW_NUMBERS  # such as "<LOD" or "unknown"
    return bool(numbers > sum(words) or has_one_word)


def _bar_edges(distinct: Floats, is_whole: bool) -> Floats:
    """Each bar spans as many whole numbers, or some would be twice as high as their neighbours."""
    low, high = (distinct[0], distinct[-1]) if len(distinct) else (0.0, 1.0)
    if is_whole or low == high:
        step = np.ceil((high - low + 1) / _BARS)
        return np.asarray(low - 0.5 + step * np.arange(np.ceil((high - low + 1) / step) + 1))
    return np.linspace(low, high, _BARS + 1)


def _numbers_rows(heading: str, distinct: Floats, count: int) -> bool:
    if _ID_HEADING.search(heading):
        return len(distinct) > min(MANY_STATES, max(2, count / 2))
    return len(distinct) == count >= 10 and bool(
        distinct[-1] - distinct[0] < 1.5 * count if count >= 50 else distinct[-1] - distinct[0] < count
    )


def _on_malformed(column: Column, faults: Faults) -> str:
    if not faults:
        return ""
    row = next(iter(faults))
    places = listed([column.origin.place(each) for each in list(faults)[:4]])
    others = ", among others" * (len(faults) > 4)
    return f"{counted(len(faults), 'cell')} without a number: {places}{others}. {faults[row]}"


def _of_texts(column: Column, keep: Collection[str]) -> Profile:
    cells = column.cells.as_text()
    counts = dict(zip(cells.labels, cells.counts().tolist(), strict=True))
    gaps = tuple(sorted(text for text in gap_texts(counts) if text not in keep))
    for text in gaps:
        del counts[text]
    filled = sum(counts.values())
    if len(counts) > 2 * limits.STATES:
        states = list(counts)[:_SHOWN_STATES]
    elif cells.declared:
        states = list(counts := {text: counts.get(text, 0) for text in cells.declared})
    else:
        states = ordered(counts := merged(counts))
    flag, reason = _flag_of_texts(column.name, [text for text, count in counts.items() if count], filled)
    bars = tuple(counts[state] for state in states)
    found = Profile(column.name, "states", len(column), len(column) - filled, len(counts), tuple(states), bars)
    return replace(found, gap_texts=gaps, flag=flag, reason=reason)


def _flag_of_texts(heading: str, texts: list[str], filled: int) -> tuple[Flag, str]:
    judged, count = texts[:_JUDGED_LABELS], len(texts)
    if count < 2:
        return ("constant", f"Every value is {quoted(texts[0])}.") if texts else ("empty", "It has no values.")
    if sum(bool(_DATE.fullmatch(text)) for text in judged) >= 0.9 * len(judged):
        return "date", "It holds dates or times."
    is_unique = count >= 0.95 * filled and (count >= 10 or (count > 2 and bool(_ID_HEADING.search(heading))))
    if is_unique and sum(text.count(" ") for text in judged) < 2 * len(judged):
        return "ID", "Nearly every row has a value of its own."
    if is_unique or count > min(MANY_STATES, max(_SHOWN_STATES, filled / 2)):
        return "free text", f"It has {count:,} different texts in {counted(filled, 'row')}."
    return "", ""
