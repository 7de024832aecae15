"""The workbench dock: factors, queries as tables, elimination and the junction tree."""
