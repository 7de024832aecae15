"""What the columns of a table are called, and which of them names the rows."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from pgmstudio.formats.data import netica
from pgmstudio.formats.data.cells import Cells
from pgmstudio.formats.data.column import Column
from pgmstudio.formats.data.origin import Origin
from pgmstudio.formats.data.table import DataTable
from pgmstudio.formats.data.words import quoted

_ABOVE_ROW_NAMES = ("", "Unnamed: 0")


def names_rows(headings: Sequence[str], first: Cells) -> bool:
    if len(headings) < 2 or headings[0] not in _ABOVE_ROW_NAMES:
        return False
    texts = first.as_text()
    return len(texts.labels) == np.count_nonzero(texts.codes >= 0)


def named(headings: Sequence[str], columns: Sequence[Cells], origin: Origin, has_row_names: bool) -> DataTable:
    """Row names are set apart, and empty and repeated headings are made distinct."""
    row_names, notes = None, []
    headed = [(heading or f"Column {at + 1}", columns[at]) for at, heading in enumerate(headings)]
    if has_row_names:
        row_names = Column("", headed.pop(0)[1], origin)
        notes.append("The first column has no heading, and was taken for the names of the rows.")
    counts = Counter(heading for heading, _ in headed)
    repeated: dict[str, list[str]] = {heading: [] for heading, count in counts.items() if count > 1}
    found = {}
    for name, cells in headed:
        if (twins := repeated.get(name)) is not None:
            name = f"{name} ({len(twins) + 1})"
            while name in counts:
                name += "'"
            twins.append(name)
        found[name] = Column(name, cells, origin)
    notes += [f"{len(names)} columns are headed {quoted(heading)}." for heading, names in repeated.items()]
    return netica.with_case_columns(
        DataTable(found, origin, row_names=row_names, repeated=repeated, notes=tuple(notes))
    )
