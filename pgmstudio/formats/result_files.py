"""Results streamed to a file, where text columns differ from one batch to the next."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from pgmstudio.formats import disk, sample_xlsx
from pgmstudio.formats.data import Column
from pgmstudio.formats.data.words import text_of
from pgmstudio.formats.spreadsheet import Cell, to_delimited
from pgmstudio.model.errors import FileError

DELIMITERS = {".csv": ",", ".tsv": "\t"}
EXTENSIONS = (*DELIMITERS, ".xlsx")
_CELLS_AT_ONCE = 200_000
_NEEDS_CARE = re.compile(r'[,\t"\r\n=+\-@]')


@dataclass(frozen=True, eq=False)
class Field:
    """One column of a batch. A cell is the text that its code picks, or with a code of -1 its number, or blank."""

    codes: NDArray[Any] | None = None
    texts: Sequence[Cell] = ()
    numbers: NDArray[Any] | None = None

    @classmethod
    def of(cls, column: Column) -> "Field":
        return cls(column.cells.codes, column.cells.labels, column.cells.floats)

    def __len__(self) -> int:
        return len(self.codes if self.codes is not None else self.numbers)  # type: ignore[arg-type]

    def cells(self, rows: slice = slice(None)) -> NDArray[np.object_]:
        """Blanks are empty texts, or NaN in a column with numbers."""
        if self.codes is None:
            return np.asarray(self.numbers)[rows].astype(object)
        cells = np.array([*self.texts, ""], dtype=object)[self.codes[rows]]
        return cells if self.numbers is None else np.where(self.codes[rows] < 0, self.numbers[rows], cells)


def require_extension(path: Path, subject: str) -> None:
    if path.suffix.lower() not in EXTENSIONS:
        raise FileError(f"{path.name}: {subject} are written as .csv, .tsv or .xlsx.")


def write_results(path: Path, subject: str, titles: Sequence[str], batches: Iterable[Sequence[Field]]) -> None:
    """`subject` names the sheet. If the batches fail, the file stays as it was."""
    require_extension(path, subject)
    with disk.replacing(path) as file:
        if delimiter := DELIMITERS.get(path.suffix.lower()):
            file.write(codecs.BOM_UTF8)  # without which Excel does not take the file for UTF-8
            file.writelines(delimited_pieces(titles, batches, delimiter))
        else:
            sample_xlsx.write(file, dict.fromkeys(titles, ()), _for_sheet(titles, batches), subject)


def delimited_pieces(
    titles: Sequence[str], batches: Iterable[Sequence[Field]], delimiter: str = ","
) -> Iterator[bytes]:
    yield to_delimited([titles], delimiter).encode()
    step, between = max(1, _CELLS_AT_ONCE // len(titles)), delimiter.encode()
    for fields in batches:
        labels = [_encoded(field.texts, delimiter) for field in fields]
        for rows in (slice(start, start + step) for start in range(0, len(fields[0]), step)):
            columns = (_written(field, texts, rows) for field, texts in zip(fields, labels, strict=True))
            yield b"\n".join(map(between.join, zip(*columns, strict=True))) + b"\n"


def _encoded(texts: Sequence[Any], delimiter: str) -> NDArray[np.object_]:
    """The blank comes last, where its code of -1 finds it."""
    if _NEEDS_CARE.search("".join(texts)):
        texts = [to_delimited([[text]], delimiter)[:-1] if _NEEDS_CARE.search(text) else text for text in texts]
    return np.array([*(text.encode(errors="replace") for text in texts), b""], dtype=object)


def _written(field: Field, labels: NDArray[np.object_], rows: slice) -> list[bytes]:
    if field.numbers is None:
        return list(labels[np.asarray(field.codes)[rows]].tolist())
    numbers = field.numbers[rows]
    # The shortest texts that read back exactly, which msgspec finds many times faster than repr.
    joined = msgspec.json.encode(numbers.tolist())[1:-1] + b","
    has_whole_floats = numbers.dtype.kind == "f" and (numbers == np.trunc(numbers)).any()
    texts = (joined.replace(b".0,", b",") if has_whole_floats else joined).split(b",")[:-1]
    for row in np.flatnonzero(~np.isfinite(numbers)).tolist():
        label = b"" if field.codes is None else labels[field.codes[rows.start + row]]
        texts[row] = label if np.isnan(numbers[row]) else str(numbers[row]).encode()
    return texts


def _for_sheet(titles: Sequence[str], batches: Iterable[Sequence[Field]]) -> Iterator[list[NDArray[Any]]]:
    count = 0
    for fields in batches:
        count += len(fields[0])
        texts = {title: tuple(map(str, field.texts)) for title, field in zip(titles, fields, strict=True)}
        sample_xlsx.require_room(texts, count)
        yield [replace(field, texts=list(map(_as_number, field.texts))).cells() for field in fields]


def _as_number(text: Any) -> Cell:
    """Only where nothing is lost: 007 stays a text, and so does a number of more digits than Excel keeps."""
    try:
        return number if len(text) < 16 and text_of(number := float(text)) == text else text
    except ValueError:
        return str(text)
