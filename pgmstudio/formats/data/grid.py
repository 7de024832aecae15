"""The quick way through text in which every line has as many cells. Eight bytes of a cell are compared at a time."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.formats.data.cells import Cells
from pgmstudio.formats.data.words import tidy
from pgmstudio.model.arrays import Floats, Indices

Words = NDArray[np.uint64]
"""A row for each cell: its bytes, padded with zeros."""

_LONGEST = 48
_MASKS = np.array([2 ** (8 * count) - 1 for count in range(9)], dtype="<u8")
_IN_QUOTES = re.compile(r' *"([^"]*)" *')
_OF_NUMBERS = b"\x000123456789+-eE"


class _Irregular(Exception):
    pass


def cut(data: bytes, separator: str, width: int, marks: Mapping[int, str]) -> list[Cells] | None:
    """None if lines differ in length, or quotes do more than enclose a cell. The columns in `marks` hold floats."""
    if not data:
        return None
    size = len(data) + (not data.endswith(b"\n"))
    padded = data + b"\n" + bytes(_LONGEST + 8)
    text = np.frombuffer(padded, dtype=np.uint8, count=size)
    is_end = text == ord("\n")
    count = np.count_nonzero(is_end)
    is_end |= text == ord(separator)
    ends = np.flatnonzero(is_end)
    if len(ends) != count * width or (text[ends[width - 1 :: width]] != ord("\n")).any():
        return None
    ends = np.ascontiguousarray(ends.reshape(count, width).T)
    windows = np.ndarray(len(padded) - 7, dtype="<u8", buffer=padded, strides=(1,))
    starts: Any = np.concatenate([[0], ends[-1, :-1] + 1])
    columns = []
    try:
        for at, stops in enumerate(ends):
            columns.append(_column(padded, windows, starts, stops - starts, marks.get(at)))
            starts = stops + 1
    except _Irregular:
        return None
    return columns


def _column(data: bytes, windows: Words, starts: Indices, lengths: Indices, mark: str | None) -> Cells:
    longest = int(lengths.max())
    if longest > _LONGEST:
        spans = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
        cells = Cells.of(np.array([data[start:stop].decode() for start, stop in spans], dtype=object), _unquoted)
        return measured(cells, mark) if mark else cells
    parts = [
        windows[starts + at if at else starts] & _MASKS.take(lengths - at, mode="clip")
        for at in range(0, longest or 1, 8)
    ]
    words = np.stack(parts, axis=1) if len(parts) > 1 else parts[0][:, None]
    return of_words(words, mark, _unquoted) if mark else _coded(words, _unquoted)


def of_words(words: Words, mark: str, clean: Callable[[str], str]) -> Cells:
    """A column of measurements. Only the cells that are no plain number become texts."""
    floats = _floats(words.view(f"S{8 * words.shape[1]}")[:, 0], mark)
    rest = measured(_coded(words[rows := np.flatnonzero(np.isnan(floats))], clean), mark)
    codes = np.full(len(floats), -1, dtype=rest.codes.dtype)
    codes[rows], floats[rows] = rest.codes, rest.floats
    return Cells(codes, rest.labels, floats)


def _coded(words: Words, clean: Callable[[str], str]) -> Cells:
    import pandas as pd

    codes, firsts = pd.factorize(words[:, 0], size_hint=64)
    distinct = firsts[:, None]
    for at in range(1, words.shape[1]):
        following = np.empty(len(distinct), dtype=words.dtype)
        following[codes] = words[:, at]
        if not np.array_equal(following[codes], words[:, at]):  # the bytes so far do not tell the rest
            own, values = pd.factorize(words[:, at])
            codes, pairs = pd.factorize(codes * len(values) + own)
            distinct, following = distinct[pairs // len(values)], values[pairs % len(values)]
        distinct = np.column_stack([distinct, following])
    texts = np.ascontiguousarray(distinct, dtype="<u8").view(f"S{8 * words.shape[1]}").ravel().tolist()
    joined = b"\n".join(texts).decode()
    labels = joined.split("\n") if texts else []
    is_bare = joined.isascii() and not re.search(r"[\"'\t\x0b\x0c\x1c- ]", joined)
    if is_bare and "" not in labels:
        return Cells(codes.astype(np.min_scalar_type(-len(labels) - 1)), tuple(labels))
    return Cells.coded(codes, labels if is_bare else list(map(clean, labels)))


def _unquoted(text: str) -> str:
    if '"' not in text:
        return tidy(text)
    if not (inside := _IN_QUOTES.fullmatch(text)):
        raise _Irregular
    return tidy(inside[1])


def measured(cells: Cells, mark: str) -> Cells:
    """With its plain numbers held as floats."""
    texts = np.array([label.encode() if len(label) <= _LONGEST else b"" for label in cells.labels], dtype="S")
    numbers = _floats(texts, mark)
    words = [label if number != number else "" for label, number in zip(cells.labels, numbers.tolist(), strict=True)]
    return Cells.coded(cells.codes, words, np.append(numbers, np.nan)[cells.codes])


def _floats(texts: NDArray[Any], mark: str) -> Floats:
    """NaN for the texts that are not finite numbers, written with digits, signs, an exponent and this decimal mark."""
    table = bytes(ord(".") if code == ord(mark) else code if code in _OF_NUMBERS else 255 for code in range(256))
    written = np.frombuffer(texts.tobytes().translate(table), dtype=texts.dtype)
    is_plain = ~np.isin(written, [b"", b"-"])
    is_plain[np.flatnonzero(written.view(np.uint8) == 255) // texts.itemsize] = False
    floats, plain = np.full(len(texts), np.nan), written[is_plain].tolist()
    try:
        floats[is_plain] = np.fromiter(map(float, plain), np.float64, len(plain))
    except ValueError:
        floats[is_plain] = list(map(_float_or_nan, plain))
    return np.where(np.isinf(floats), np.nan, floats)


def _float_or_nan(text: bytes) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
