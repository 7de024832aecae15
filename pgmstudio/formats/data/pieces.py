"""The text of a file in pieces that end with a line, so that no more than one need be in memory."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from pgmstudio.formats import disk
from pgmstudio.formats.data.origin import Origin
from pgmstudio.model import limits

Blocks = Callable[[], Iterable[tuple[bytes, float]]]
"""Starts on a file's bytes afresh. With each block comes the share that has been read."""


class Piece(NamedTuple):
    text: str
    share: float
    is_last: bool


def blocks_of(held: list[bytes]) -> Blocks:
    return lambda: ((block, (at + 1) / len(held)) for at, block in enumerate(held))


def pieces_of(blocks: Blocks, origin: Origin, least: int) -> Iterator[Piece]:
    """With plain line ends. The first piece has over `least` characters, unless it is the last."""
    held, ready = "", None
    for text, share in _decoded(blocks):
        if "\0" in text:
            raise origin.error("It is not text, or is UTF-16 without a byte-order mark. Save it as CSV in UTF-8.")
        held += text
        end = max(held.rfind("\n"), held.rstrip("\r").rfind("\r")) + 1
        if end > least and len(whole := _with_plain_ends(held[:end])) > least:
            if ready is not None:
                yield ready
            ready, held, least = Piece(whole, share, False), held[end:], 0
        limits.require(len(held), limits.DATA_ROW_CHARACTERS, f"A line of {origin.name or 'the table'}", "characters")
    yield Piece(((ready.text if ready else "") + _with_plain_ends(held)).rstrip("\x1a"), 1.0, True)


def _with_plain_ends(text: str) -> str:
    """Python's csv module doubles the carriage return on Windows, which would put a gap after each value."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decoded(blocks: Blocks) -> Iterator[tuple[str, float]]:
    """The encoding is looked into only once something is not ASCII."""
    decoder = None
    for block, share in blocks():
        if decoder is None and not block.isascii():
            decoder = codecs.getincrementaldecoder(_encoding(blocks))("replace")
        yield (block.decode("ascii") if decoder is None else decoder.decode(block)), share
    if decoder is not None:
        yield decoder.decode(b"", final=True), 1.0


def _encoding(blocks: Blocks) -> str:
    strict, block = codecs.getincrementaldecoder("utf-8")(), b""
    try:
        for block, _ in blocks():
            strict.decode(block)
        strict.decode(b"", final=True)
    except UnicodeDecodeError:
        return disk.detected_encoding(block)
    return "utf-8-sig"
