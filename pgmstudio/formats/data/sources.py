"""The ways in: a file, a data frame, columns in Python, or pasted text."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from pgmstudio.formats import disk
from pgmstudio.formats.data.delimited import read_text
from pgmstudio.formats.data.frames import read_columns
from pgmstudio.formats.data.notation import Notation
from pgmstudio.formats.data.origin import Origin
from pgmstudio.formats.data.table import DataTable
from pgmstudio.formats.data.workbook import is_workbook, read_workbook
from pgmstudio.model.errors import FileError

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "str | os.PathLike[str] | DataFrame | Mapping[str, Any] | DataTable"
DecimalMark = Literal[".", ","]

_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".cas", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PATTERNS = " ".join(f"*{suffix}" for suffix in (*_SUFFIXES, ".gz"))
TABLE_FILTER = f"Tables of data ({_PATTERNS});;All files (*)"


def is_table_file(path: str | os.PathLike[str]) -> bool:
    """By its suffix alone. A .txt file may also be a model."""
    return _suffix(Path(path)) in _SUFFIXES


def read_table(
    source: Source, *, sheet: str | None = None, header: bool | None = None, decimal: DecimalMark | None = None
) -> DataTable:
    """A file's format is told by its content. `header` and `decimal` settle what would otherwise be judged."""
    _require_mark(decimal)
    if isinstance(source, DataTable):
        return source
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "items"):
            raise FileError(f"Data is a path, a DataFrame or a dict of columns, not {type(source).__name__}.")
        index: Any = getattr(source, "index", None)  # a DataFrame's is data if it has a name
        levels = [name for name in getattr(index, "names", ()) if name is not None and name not in source]
        return read_columns(
            [*((name, index.get_level_values(name).to_series()) for name in levels), *source.items()], decimal
        )
    path = Path(source)
    data, origin = disk.read_bytes(path), Origin(path.name, notation=Notation(decimal))
    if is_workbook(data):
        return read_workbook(data, origin, sheet, header)
    if sheet is not None:
        raise origin.error("It is text, and has no sheets.")
    origin = Origin(path.name, notation=origin.notation, is_netica=_suffix(path) == ".cas")
    # Python's csv module doubles the carriage return on Windows, which would put a gap after each value.
    text = disk.decode(data.replace(b"\r\r\n", b"\n"))
    return read_text(text, origin, header, spaces_are_likely=_suffix(path) not in (".csv", ".tsv"))


def read_chunks(source: Source, rows: int = 50_000) -> Iterator[DataTable]:
    table = read_table(source)
    for start in range(0, max(len(table), 1), rows):
        yield replace(table.taken(slice(start, start + rows)), share_read=min(1, (start + rows) / max(len(table), 1)))


def table_from_text(text: str, *, header: bool | None = None, decimal: DecimalMark | None = None) -> DataTable:
    """Pasted cells. Columns without headings are called "1", "2" and so on."""
    _require_mark(decimal)
    plain = disk.decode(text.encode(errors="replace"))
    return read_text(plain, Origin(notation=Notation(decimal)), header, spaces_are_likely=False)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _require_mark(decimal: str | None) -> None:
    if decimal not in (None, ".", ","):
        raise FileError(f"The decimal mark is “.” or “,”, not “{decimal}”.")
