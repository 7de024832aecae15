"""The ways in: a file, a data frame, columns in Python, or pasted text."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from pgmstudio.formats import disk
from pgmstudio.formats.data.delimited import Delimited
from pgmstudio.formats.data.frames import read_columns
from pgmstudio.formats.data.notation import Notation
from pgmstudio.formats.data.origin import Origin
from pgmstudio.formats.data.pieces import Blocks, blocks_of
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
    held = disk.read_within_limit(path)
    if held and is_workbook(held[0]):
        return read_workbook(b"".join(held), Origin(path.name, notation=Notation(decimal)), sheet, header)
    return _delimited(path, blocks_of(held), sheet, header, decimal, _line_count(held)).whole()


def read_chunks(
    source: Source,
    rows: int = 50_000,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: DecimalMark | None = None,
) -> Iterator[DataTable]:
    """The table that `read_table` gives, as one or more tables of `rows` rows, the last perhaps of fewer.

    A text file may be of any size, and is never held whole. Each chunk tells its `share_read`.
    """
    _require_mark(decimal)
    if not isinstance(rows, Integral) or rows < 1:
        raise FileError(f"A chunk has a whole number of rows above 0, not {rows}.")
    # A pipe can be read only once, which is too few.
    if isinstance(source, str | os.PathLike) and (path := Path(source)).is_file():
        blocks = partial(disk.read_blocks, path)
        if not is_workbook(next(blocks(), (b"", 0))[0]):
            return _delimited(path, blocks, sheet, header, decimal).chunks(rows)
    table = read_table(source, sheet=sheet, header=header, decimal=decimal)
    if (count := len(table)) <= rows:
        return iter([table])
    parts = (slice(start, min(start + rows, count)) for start in range(0, count, rows))
    return (replace(table.taken(part), share_read=part.stop / count) for part in parts)


def table_from_text(text: str, *, header: bool | None = None, decimal: DecimalMark | None = None) -> DataTable:
    """Pasted cells. Columns without headings are called "1", "2" and so on."""
    _require_mark(decimal)
    data, origin = [text.encode(errors="replace")], Origin(notation=Notation(decimal))
    return Delimited(blocks_of(data), origin, header, spaces_are_likely=False, line_count=_line_count(data)).whole()


def _delimited(
    path: Path, blocks: Blocks, sheet: str | None, header: bool | None, decimal: str | None, line_count: int = 0
) -> Delimited:
    origin = Origin(path.name, notation=Notation(decimal), is_netica=_suffix(path) == ".cas")
    if sheet is not None:
        raise origin.error("It is text, and has no sheets.")
    spaces_are_likely = _suffix(path) not in (".csv", ".tsv")
    return Delimited(blocks, origin, header, spaces_are_likely=spaces_are_likely, line_count=line_count)


def _line_count(blocks: list[bytes]) -> int:
    return sum(block.count(b"\n") or block.count(b"\r") for block in blocks)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _require_mark(decimal: str | None) -> None:
    if decimal not in (None, ".", ","):
        raise FileError(f"The decimal mark is “.” or “,”, not “{decimal}”.")
