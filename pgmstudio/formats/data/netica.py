"""What is particular to Netica's case files."""

import re
from dataclasses import replace

from pgmstudio.formats.data.table import DataTable

MISSING = ("*", "?")
_HEADINGS = ("idnum", "numcases")


def has_signature(text: str) -> bool:
    return "~->[CASE" in text[:200]


def without_comments(text: str, is_in_comment: bool) -> tuple[str, bool]:
    """Lines keep their numbers. A comment may be open where the text starts, and where it ends."""
    text, is_open = "/*" * is_in_comment + text, False

    def blanked(found: re.Match[str]) -> str:
        nonlocal is_open
        is_open = found[1] == ""
        return "\n" * found[0].count("\n")

    bare = re.sub(r"(?<!\S)(?://.*|/\*(?s:.*?)(\*/|\Z))", blanked, text) if "/" in text else text
    return bare, is_open


def with_case_columns(table: DataTable) -> DataTable:
    """IDnum names a row and NumCases weighs it. Neither is a variable."""
    names, counts = map(table.find, _HEADINGS)
    columns = {name: column for name, column in table.columns.items() if column not in (names, counts)}
    return replace(table, columns=columns, case_counts=counts, row_names=table.row_names if names is None else names)
