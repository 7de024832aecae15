"""The cells of one column, held compactly: as codes for distinct texts, or as floats."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.formats.data.words import text_of
from pgmstudio.model.arrays import Flags, Floats, Indices

_FEW_LABELS = 12


@dataclass(frozen=True, eq=False)
class Cells:
    codes: NDArray[np.signedinteger[Any]]
    """Positions in `labels`; -1 for a cell that is blank or is held in `floats`."""
    labels: tuple[str, ...]
    floats: Floats | None = None
    """For measurements, which are too many to keep as text. NaN where the cell is blank or has a label."""
    declared: tuple[str, ...] = ()
    """The categories of a data frame's column, in their order."""

    @staticmethod
    def coded(codes: NDArray[Any], texts: Sequence[str], floats: Floats | None = None) -> Cells:
        """Equal texts are merged, and empty ones become blanks."""
        places: dict[str, int] = {}
        merged = [places.setdefault(text, len(places)) if text else -1 for text in texts]
        return Cells(
            np.array([*merged, -1], dtype=np.min_scalar_type(-len(places) - 1)).take(codes), tuple(places), floats
        )

    @staticmethod
    def of_floats(floats: Floats) -> Cells:
        is_infinite = np.isinf(floats)
        codes = np.where(is_infinite, floats > 0, np.int8(-1))
        return Cells.coded(codes, ["-inf", "inf"], np.where(is_infinite, np.nan, floats)).taken(slice(None))

    @staticmethod
    def of(values: Any, as_text: Callable[[Any], str] = text_of) -> Cells:
        """From an array or a pandas column."""
        import pandas as pd

        codes, distinct = pd.factorize(values)
        return Cells.coded(codes, [as_text(value) for value in distinct.tolist()])

    @staticmethod
    def joined(parts: Sequence[Cells]) -> Cells:
        import pandas as pd

        places, distinct = pd.factorize(np.array([label for part in parts for label in part.labels], dtype=object))
        merged = np.split(places, np.cumsum([len(part.labels) for part in parts[:-1]], dtype=np.intp))
        kind, labels = np.min_scalar_type(-len(distinct) - 1), tuple(distinct.tolist())
        codes = [np.append(own, -1).astype(kind).take(part.codes) for own, part in zip(merged, parts, strict=True)]
        if all(part.floats is None for part in parts):
            return Cells(np.concatenate(codes), labels)
        floats = [np.full(len(part), np.nan) if part.floats is None else part.floats for part in parts]
        return Cells(np.concatenate(codes), labels, np.concatenate(floats))

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def blanks(self) -> Flags:
        return self.codes < 0 if self.floats is None else (self.codes < 0) & np.isnan(self.floats)

    def texts(self, start: int = 0, stop: int | None = None) -> list[str]:
        texts = [self.labels[code] if code >= 0 else "" for code in self.codes[start:stop].tolist()]
        if self.floats is None:
            return texts
        return [text or text_of(number) for text, number in zip(texts, self.floats[start:stop].tolist(), strict=True)]

    def taken(self, rows: Indices | slice) -> Cells:
        """Some rows, with only the labels that they use, in order of first appearance."""
        import pandas as pd

        codes = self.codes[rows]
        for part in (codes[: 100 * len(self.labels)], codes):  # the first few rows often have every label
            used = pd.unique(part[part >= 0])
            if len(used) == len(self.labels) or len(part) == len(codes):
                break
        places = np.full(len(self.labels) + 1, -1, dtype=np.min_scalar_type(-len(used) - 1))
        places[used] = np.arange(len(used))
        labels, floats = map(self.labels.__getitem__, used.tolist()), None if self.floats is None else self.floats[rows]
        return Cells(places.take(codes), tuple(labels), floats, self.declared)

    def without(self, markers: Sequence[str]) -> Cells:
        return Cells.coded(self.codes, ["" if label in markers else label for label in self.labels], self.floats)

    def counts(self) -> Indices:
        """Of each label."""
        if len(self.labels) <= _FEW_LABELS:
            return np.array([np.count_nonzero(self.codes == code) for code in range(len(self.labels))], dtype=np.intp)
        return np.bincount(self.codes.astype(np.intp) + 1, minlength=len(self.labels) + 1)[1:]

    def as_text(self) -> Cells:
        if self.floats is None:
            return self
        numbers = Cells.of(self.floats)
        codes = np.where(self.codes < 0, numbers.codes, self.codes.astype(np.intp) + len(numbers.labels))
        return Cells.coded(codes, numbers.labels + self.labels).taken(slice(None))
