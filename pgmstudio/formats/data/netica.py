"""What is particular to Netica's case files."""

import re
from dataclasses import replace

from pgmstudio.formats.data.table import DataTable

MISSING = ("*", "?")
_HEADINGS = ("idnum", "numcases")


def has_signature(text: str) -> bool:
    return "~->[CASE" in text[:200]


def without_comments(text: str) -> str:
    """Lines keep their numbers."""
    return re.sub(r"(?<!\S)(?://.*|/\*(?s:.*?)(?:\*/|\Z))", lambda found: "\n" * found[0].count("\n"), text)


def with_case_columns(table: DataTable) -> DataTable:
    """IDnum names a row and NumCases weighs it. Neither is a variable."""
    names, counts = map(table.find, _HEADINGS)
    columns = {name: column for name, column in table.columns.items() if column not in (names, counts)}
    return replace(table, columns=columns, case_counts=counts, row_names=table.row_names if names is None else names)
