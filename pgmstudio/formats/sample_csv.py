"""Columns of samples as CSV. Cells are laid side by side as padded bytes, so no Python runs for each row."""

import codecs
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from pgmstudio.engine.sampling.frames import Headings
from pgmstudio.formats.spreadsheet import to_delimited

PIECE_BYTES = 2**22
_PADDING = b"\xff"  # which UTF-8 never has
_NUMBER_WIDTH = 25


def byte_order_mark(titles: Headings) -> bytes:
    """Excel needs it to take a file for UTF-8. Plain ASCII goes without, since some other readers trip over it."""
    is_plain = all(text.isascii() for title, states in titles.items() for text in (title, *states))
    return b"" if is_plain else codecs.BOM_UTF8


def pieces(titles: Headings, batches: Iterable[list[NDArray[Any]]]) -> Iterator[bytes]:
    """The headings, then whole lines."""
    yield to_delimited([list(titles)], ",").encode()
    blank = b"" if len(titles) > 1 else b'""'  # readers skip an empty line
    cells = {states: _state_cells(states, blank) for states in set(titles.values()) if states}
    tables = [cells.get(states) for states in titles.values()]
    widths = [_NUMBER_WIDTH if table is None else table.itemsize for table in tables]
    step = max(1, PIECE_BYTES // (sum(widths) + len(widths)))
    for columns in batches:
        for start in range(0, len(columns[0]), step):
            parts = [column[start : start + step] for column in columns]
            lines, at = np.full((len(parts[0]), sum(widths) + len(widths)), ord(","), dtype=np.uint8), 0
            for part, table, width in zip(parts, tables, widths, strict=True):
                filled = _number_cells(part, blank) if table is None else table[part]
                lines[:, at : at + width] = filled.view(np.uint8).reshape(-1, width)
                at += width + 1
            lines[:, -1] = ord("\n")
            yield lines.tobytes().translate(None, _PADDING)


def _state_cells(states: tuple[str, ...], blank: bytes) -> NDArray[np.void]:
    """The blank comes last, where its code of -1 finds it."""
    texts = [*(to_delimited([[state]], ",")[:-1].encode() for state in states), blank]
    width = max(map(len, texts))
    return np.frombuffer(b"".join(text.ljust(width, _PADDING) for text in texts), dtype=f"V{width}")


def _number_cells(numbers: NDArray[np.float64], blank: bytes) -> NDArray[np.uint8]:
    """The shortest text that reads back exactly, which msgspec finds many times faster than repr."""
    texts = np.array(msgspec.json.encode(numbers.tolist())[1:-1].split(b","), dtype=f"S{_NUMBER_WIDTH}")
    texts[np.isnan(numbers)], texts[numbers == np.inf], texts[numbers == -np.inf] = blank, b"inf", b"-inf"
    padded = texts.view(np.uint8)
    padded[padded == 0] = ord(_PADDING)
    return padded
