"""The one reader of data tables: delimited text, workbooks, Netica cases and data frames."""

from pgmstudio.formats.data.column import Column, Faults, Reading
from pgmstudio.formats.data.sources import TABLE_FILTER, Source, is_table_file, read_chunks, read_table, table_from_text
from pgmstudio.formats.data.table import DataTable

__all__ = [
    "TABLE_FILTER",
    "Column",
    "DataTable",
    "Faults",
    "Reading",
    "Source",
    "is_table_file",
    "read_chunks",
    "read_table",
    "table_from_text",
]
