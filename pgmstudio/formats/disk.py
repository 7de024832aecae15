"""Bytes to and from the disk. A file is replaced whole or not at all."""

import codecs
import glob
import gzip
import hashlib
import os
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pgmstudio.model import limits
from pgmstudio.model.errors import FileError, TooLarge

BLOCK_BYTES = 2**22
UNMEASURED_BYTES = 2**27
BUSY_PAUSES = (0.01, 0.05, 0.15, 0.3) if os.name == "nt" else ()


def read_bytes(path: Path) -> bytes:
    """The file's content, decompressed if it is gzip."""
    return b"".join(read_within_limit(path))


def read_within_limit(path: Path) -> list[bytes]:
    """Content that unpacks to a great size is measured before it is kept."""
    unmeasured, blocks, size = limits.FILE_BYTES, [], 0
    with suppress(OSError):  # reading it says why
        limits.require(stored := path.stat().st_size, limits.FILE_BYTES, path.name, "bytes")
        unmeasured = max(stored, UNMEASURED_BYTES) if path.is_file() else unmeasured  # a pipe is read only once
    for block, _ in read_blocks(path):
        if (size := size + len(block)) > limits.FILE_BYTES:
            raise TooLarge(f"{path.name} holds more than {limits.FILE_BYTES:,} bytes, which is the limit.")
        if size <= unmeasured:
            blocks.append(block)
    return blocks if size <= unmeasured else [block for block, _ in read_blocks(path)]


def read_blocks(path: Path) -> Iterator[tuple[bytes, float]]:
    """The content a block at a time and without a limit, each with the share of the file that has been read."""
    try:
        size = path.stat().st_size if path.is_file() else 0
        with path.open("rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            while block := source.read(BLOCK_BYTES):
                yield block, min(1.0, file.tell() / size) if size else 0.0
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FileError(f"{path.name}: The gzip data is damaged or cut short ({error}).") from None
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error.strerror}.") from None


def decode(data: bytes) -> str:
    """Text from bytes in whatever encoding they were saved, with plain line ends."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        declared, sample = _as_declared(data)
        text = declared or data.decode(detected_encoding(sample), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def detected_encoding(sample: bytes) -> str:
    import chardet

    return chardet.detect(sample, max_bytes=2**22)["encoding"] or "latin-1"


def _as_declared(data: bytes) -> tuple[str, bytes]:
    """The text of XML whose declared encoding can be believed; or else what to detect the encoding from.

    GeNIe declares ISO-8859-1 and writes the computer's own code page. Whole words outside ASCII give that away.
    """
    if not (match := re.match(rb"\s*<\?xml[^>]{0,100}encoding=.([\w-]+)", data, re.I)):
        return "", data
    with suppress(LookupError, ValueError):
        if (name := codecs.lookup(match[1].decode()).name) in ("iso8859-1", "ascii", "utf-8"):
            name = "utf-8" if re.search(rb"[\x80-\xff]{4}", data) else "cp1252"
        if (text := data.decode(name)).lstrip().startswith("<"):
            return text, data
    return "", b" ".join(piece for piece in re.split(rb'[<>"]', data[: 2**22]) if not piece.isascii()) or data


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends well."""
    target = path.resolve()  # write through a symbolic link, not over it
    temporary = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        if target.exists() and not target.is_file() and not target.is_dir():
            with target.open("wb") as file:  # a pipe or a device cannot be swapped
                yield file
            return
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "The file is read-only")
        try:
            with temporary.open("xb") as file:
                if target.is_file():
                    shutil.copymode(target, temporary)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _when_free(temporary.replace, target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"{path} cannot be written: {error.strerror}.") from None


def remove_unfinished(path: Path) -> None:
    """What a process that was killed inside `replacing` left behind."""
    target = path.resolve()
    for part in target.parent.glob(f".{glob.escape(target.name[:100])}.{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            _when_free(part.unlink)


def _when_free(change: Callable[..., object], *arguments: Path) -> None:
    """Windows refuses while any process has the file open: a virus scanner, or a worker that is still ending."""
    for pause in BUSY_PAUSES:
        try:
            change(*arguments)
            return
        except PermissionError:
            time.sleep(pause)
    change(*arguments)


def fingerprint(path: Path) -> str | None:
    """What tells whether another program has changed a file; None if there is none to read."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
