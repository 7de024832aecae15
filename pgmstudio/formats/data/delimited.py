"""Text with a row on each line. The first lines settle the layout, and the rest is parsed piece by piece."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from pgmstudio.formats.data import netica
from pgmstudio.formats.data.assembly import Assembly, assemble
from pgmstudio.formats.data.blocks import Block
from pgmstudio.formats.data.header import SAMPLE_ROWS, Row, find_layout
from pgmstudio.formats.data.notation import Notation, marks_shown, possible_marks
from pgmstudio.formats.data.origin import Origin
from pgmstudio.formats.data.parsing import Parser
from pgmstudio.formats.data.pieces import Blocks, Piece, pieces_of
from pgmstudio.formats.data.separators import find_separator, split_rows
from pgmstudio.formats.data.table import DataTable
from pgmstudio.formats.data.words import is_gap_marker
from pgmstudio.model import limits

SAMPLE_CHARACTERS = 2**19


class Delimited:
    """`line_count` is given for a text that will be held whole, and so has to be within the limits."""

    def __init__(
        self, source: Blocks, origin: Origin, header: bool | None, *, spaces_are_likely: bool, line_count: int = 0
    ) -> None:
        origin.require_size(line_count - 1, 1)
        first = next(pieces_of(source, origin, SAMPLE_CHARACTERS))
        self.source, self.is_fenced = source, first.text.startswith("```")  # copied with its Markdown fence
        skipped, separator = int(self.is_fenced), ""
        if stated := re.match(r'(?i)"?sep=(.)"?[,;\t ]*\n', _after(first.text, skipped)):
            skipped, separator = skipped + 1, stated[1]
        self.origin = origin = replace(origin, is_netica=origin.is_netica or netica.has_signature(first.text))
        first = next(self._cleaned(iter([first])))
        sample = _first_lines(_after(first.text, skipped), origin)
        if not separator.isascii() or separator in '"':
            separator = find_separator(sample, origin, spaces_are_likely=spaces_are_likely or origin.is_netica)
        rows, starts = split_rows(sample, separator)
        origin.require_size(line_count - 1, max([1, *map(len, rows)]))
        layout = find_layout(rows, header)
        body, self.above, self.headings = rows[layout.start :], skipped + starts[layout.start], layout.headings
        self.notes = layout.notes("line", [skipped + start + 1 for start in starts])
        self.origin = origin = replace(origin, notation=_notation(origin.notation, body, separator))
        decimal = "," if origin.notation.shown == {","} else "."
        is_long = len(sample) > SAMPLE_CHARACTERS and origin.notation.stated in (None, decimal)
        width = max(1, len(layout.headings or ()), *map(len, body))
        self.parser = Parser(
            origin, separator, width, decimal, _measured(body, decimal) if is_long else set(), line_count
        )

    def whole(self) -> DataTable:
        return assemble(self.headings, Block.joined(list(self._blocks())), self.origin, self.notes)

    def chunks(self, rows: int) -> Iterator[DataTable]:
        return Assembly(self.headings, self._blocks, self.origin, self.notes).tables(rows)

    def _blocks(self) -> Iterator[Block]:
        line, rest = self.above + 1, b""
        for at, piece in enumerate(self._cleaned(pieces_of(self.source, self.origin, SAMPLE_CHARACTERS))):
            data = rest + _after(piece.text, 0 if at else self.above).encode(errors="replace")
            block, rest, line = self.parser.parse(data, line, is_last=piece.is_last)
            yield replace(block, share=piece.share)

    def _cleaned(self, pieces: Iterator[Piece]) -> Iterator[Piece]:
        is_in_comment = False
        for text, share, is_last in pieces:
            if self.is_fenced and is_last:
                text = text.rstrip().removesuffix("```")
            if self.origin.is_netica:
                text, is_in_comment = netica.without_comments(text, is_in_comment)
            yield Piece(text, share, is_last)


def _after(text: str, lines: int) -> str:
    return "".join(text.split("\n", lines)[lines:])


def _first_lines(text: str, origin: Origin) -> str:
    end = text.find("\n", SAMPLE_CHARACTERS)
    sample = text if end < 0 else text[: end + 1]
    longest = max(map(len, sample.split("\n")))
    limits.require(longest, limits.DATA_LINE_CHARACTERS, f"A line of {origin.name or 'the table'}", "characters")
    return sample


def _notation(given: Notation, rows: list[Row], separator: str) -> Notation:
    shown = marks_shown(set().union(*rows))
    # Semicolons are what spreadsheets write where the comma is decimal.
    return Notation(given.stated, shown - {separator}, doubts_point=separator == ";")


def _measured(sample: list[Row], decimal: str) -> set[int]:
    """The columns whose first values are plain numbers that seldom repeat.

    Whole numbers stay text, since they may be codes with leading zeros, or too long for a float.
    """
    if len(sample) < SAMPLE_ROWS // 10:
        return set()
    plain, measured = re.compile(rf"[-+]?\d*[{decimal}]?\d+(?:[eE][-+]?\d+)?", re.ASCII), set()
    for at, texts in enumerate(map(set, zip_longest(*sample, fillvalue=""))):
        numbers = [text for text in texts if text and not is_gap_marker(text)]
        if (
            2 * len(texts) > len(sample)
            and decimal in map(possible_marks, numbers)
            and all(map(plain.fullmatch, numbers))
        ):
            measured.add(at)
    return measured
