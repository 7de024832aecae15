"""A report on a model: its contents as plain blocks, and those as HTML or as a workbook."""
