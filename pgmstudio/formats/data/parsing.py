"""Lines of text as cells. A regular grid is cut with NumPy, and anything else by pandas' C parser."""

import io
import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

import numpy as np

from pgmstudio.formats.data import grid
from pgmstudio.formats.data.blocks import Block
from pgmstudio.formats.data.cells import Cells
from pgmstudio.formats.data.origin import Origin
from pgmstudio.formats.data.separators import ONE_COLUMN, SPACES
from pgmstudio.formats.data.words import tidy
from pgmstudio.model import limits
from pgmstudio.model.arrays import Indices

_BYTES = 32
"""Room for a measurement. A column with a longer cell is read again as text."""


class _OpenQuote(Exception):
    pass


@dataclass(frozen=True)
class Parser:
    origin: Origin
    separator: str
    width: int
    decimal: str
    measured: set[int]
    """The columns to hold as floats."""
    line_count: int

    def parse(self, data: bytes, line: int, *, is_last: bool) -> tuple[Block, bytes, int]:
        """The rows of `data`, which starts on `line`; a last row that a quote leaves unfinished; and the next line."""
        marks = dict.fromkeys(self.measured, self.decimal)
        if self.separator != SPACES and (columns := grid.cut(data, self.separator, self.width, marks)):
            count = len(columns[0])
            return self._block(data, columns, np.arange(count), line), b"", line + count
        try:
            return self._block(data, *self._by_pandas(data), line), b"", line + data.count(b"\n")
        except _OpenQuote:
            if is_last or len(data) > limits.DATA_ROW_CHARACTERS:
                opening = data.replace(b'""', b"  ").rfind(b'"')
                place = "line " + str(line + data.count(b"\n", 0, max(opening, 0)))
                raise self.origin.error("A quotation mark opens a cell and is never closed.", place) from None
        columns, lines = self._by_pandas(data + b'"')
        block, start = self._block(data, columns, lines, line), int(lines[-1])
        return block.taken(slice(-1)), data.split(b"\n", start)[start], line + start

    def _block(self, data: bytes, columns: list[Cells], lines: Indices, first_line: int) -> Block:
        """Of the rows without values, some have nothing on their line, and some are written as a pair of quotes."""
        block = Block.of(columns, lines + first_line)
        if len(rows := np.flatnonzero(~block.is_needed)):
            ends = np.concatenate([[-1], np.flatnonzero(np.frombuffer(data, dtype=np.uint8) == ord("\n")), [len(data)]])
            spans = zip((ends[lines[rows]] + 1).tolist(), ends[lines[rows] + 1].tolist(), strict=True)
            padding = b" " if self.separator == "\t" else b" \t"
            texts = [data[start:end].strip(padding) for start, end in spans]
            block.is_empty[rows] = [not text for text in texts]
            block.is_needed[rows] = [text == b'""' and self.separator == ONE_COLUMN for text in texts]
        return block

    def _by_pandas(self, data: bytes) -> tuple[list[Cells], Indices]:
        """The columns, and the line on which each row starts, from 0. A quoted cell may span several lines."""
        import pandas as pd

        frame = self._frame(data, self.measured)
        held = {
            at: frame[at].to_numpy().astype(f"S{_BYTES}").view(np.uint8).reshape(-1, _BYTES) for at in self.measured
        }
        if any(each[:, -1].any() or (each == ord("\n")).any() for each in held.values()):
            frame, held = self._frame(data, ()), {}
        columns, spans = [], np.ones(len(frame), dtype=np.intp)
        for at, column in frame.items():
            if at in held:
                columns.append(grid.of_words(held[at].view("<u8"), self.decimal, tidy))
                continue
            codes, distinct = pd.factorize(column.to_numpy())
            texts = distinct.tolist()
            if "\n" in "".join(texts):
                spans += np.array([*(text.count("\n") for text in texts), 0])[codes]
            cells = Cells.coded(codes, list(map(tidy, texts)))
            columns.append(grid.measured(cells, self.decimal) if at in self.measured else cells)
        return columns, np.cumsum(spans) - spans

    def _frame(self, data: bytes, as_bytes: Container[int]) -> Any:
        """Cells past the last column are read too, since they do no harm if they are empty."""
        import pandas as pd

        width = self.width
        while True:
            self.origin.require_size(max(self.line_count - 1, data.count(b"\n")), width)
            # pandas judges the width by the headings and the first row, and would cut a longer first row short.
            lead = 2 * (self.separator.join(['""'] * width).encode() + b"\n")
            try:
                return pd.read_csv(
                    io.BytesIO(lead + data),
                    sep=r"\s+" if self.separator == SPACES else self.separator,
                    header=0,
                    names=range(width),
                    index_col=False,
                    dtype={at: f"S{_BYTES}" if at in as_bytes else "object" for at in range(width)},
                    na_filter=False,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    low_memory=False,
                ).iloc[1:]
            except pd.errors.ParserError as error:
                if "EOF inside string" in (message := str(error).strip()):
                    raise _OpenQuote from None
                if not (longer := re.search(r"saw (\d+)", message)) or int(longer[1]) <= width:
                    raise self.origin.error(f"It cannot be read as a table ({message}).") from None
                width = max(int(longer[1]), width + width // 4)
