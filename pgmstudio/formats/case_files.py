"""Cases to and from a table: a row for each case, and a column for each node or instance with a finding."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.cases import instance_names
from pgmstudio.formats.case_cells import cell_of, finding_in, is_spelt_out
from pgmstudio.formats.data import Column, DataTable, Source, read_table
from pgmstudio.formats.data.sources import DecimalMark
from pgmstudio.formats.data.words import folded, quoted
from pgmstudio.formats.sheets import write_rows
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.model import limits
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.domains import Continuous
from pgmstudio.model.edits.cases import add_cases, case_findings
from pgmstudio.model.errors import InvalidQuery, LossWarning, PGMError, counted, listed
from pgmstudio.model.findings import Finding, Measured, Observed, Shaded, as_finding
from pgmstudio.model.observations import coded_series, finding_at, inputs_of, single
from pgmstudio.model.repetition import find_instance, instance_name, place_of
from pgmstudio.model.series import Series
from pgmstudio.model.timeline import Findings
from pgmstudio.model.variable import Variable

MOST_CASES, MOST_COLUMNS = 10_000, 16_000
_NAME_HEADINGS = ("Case", "Case name", "Name of the case", "Name", "Scenario", "ID")
WHOLE = -1
"""The place of a finding that is on a node, and not on one of its instances."""


class ReadCases(NamedTuple):
    cases: dict[str, Findings]
    notes: list[str]
    """A sentence for each thing that was left out or judged."""


def case_rows(model: Model, names: Iterable[str] | None = None) -> list[list[Cell]]:
    """The data of fixed inputs is left out where it is the project's own."""
    cases = {name: case_findings(model, name) for name in (model.cases if names is None else names)}
    if not cases:
        raise InvalidQuery("There are no cases to export. Save some first.")
    inputs, columns = inputs_of(model), [[_name_headings(model)[0], *cases]]
    for node, variable in model.variables.items():
        cells: dict[int, list[Cell]] = {}
        for row, findings in enumerate(cases.values()):
            if node in findings and findings[node] != inputs.get(node):
                for place, finding in _entries(variable, findings[node]):
                    cells.setdefault(place, [""] * len(cases))[row] = cell_of(variable, finding)
        if WHOLE in cells:
            columns.append([node, *cells.pop(WHOLE)])  # type: ignore[list-item]
        if places := sorted(cells):
            titles = instance_names(model, node, np.array(places))
            columns += [[title, *cells[place]] for title, place in zip(titles, places, strict=True)]  # type: ignore[list-item]
        limits.require(len(columns), MOST_COLUMNS, "The table of cases", "columns")
    if len(columns) == 1:  # one column alone would be split at the spaces or commas in its names
        columns += [[node, *[""] * len(cases)] for node in list(model.variables)[:1]]
    return [list(row) for row in zip(*columns, strict=True)]


def _entries(variable: Variable, finding: Finding) -> Iterator[tuple[int, Finding]]:
    if not isinstance(finding, Series):
        yield WHOLE, finding
        return
    limits.require(finding.count, MOST_COLUMNS, f"With the findings on {variable.name}, the table of cases", "columns")
    for place in (*np.flatnonzero(finding.is_known).tolist(), *finding.soft):
        if (entry := finding_at(variable, finding, place)) is not None:
            yield place, entry


def _name_headings(model: Model) -> list[str]:
    taken = {folded(text) for variable in model.variables.values() for text in (variable.name, variable.label)}
    return [heading for heading in _NAME_HEADINGS if folded(heading) not in taken] or [""]


def export_cases(model: Model, path: str | os.PathLike[str], cases: Iterable[str] | None = None) -> None:
    """Write the saved cases, or those that are named, as .csv, .tsv or .xlsx."""
    require_model(model)
    write_rows(Path(path), "cases", case_rows(model, [cases] if isinstance(cases, str) else cases))


def import_cases(
    model: Model, source: Source, *, sheet: str | None = None, decimal: DecimalMark | None = None
) -> Model:
    """The model with a case for each row of a table. It keeps the cases that it has."""
    require_model(model)
    cases, notes = read_cases(model, source, sheet, decimal)
    for note in notes:
        warnings.warn(note, LossWarning, stacklevel=2)
    return add_cases(model, cases)


def read_cases(model: Model, source: Source, sheet: str | None = None, decimal: DecimalMark | None = None) -> ReadCases:
    table = read_table(source, sheet=sheet, header=True, decimal=decimal)
    limits.require(len(table), MOST_CASES, f"{table.name or 'The table'}: the project", "new cases")
    table = _with_own_columns(model, table)
    naming = next(filter(None, map(table.find, _name_headings(model))), table.row_names)
    rows: list[dict[str, dict[int, Finding]]] = [{} for _ in range(len(table))]
    used = {} if naming is None else {naming.name: "the names of the cases"}
    for variable, place, columns in _matches(model, table):
        if columns[0].name in used:
            raise table.origin.error(
                f"The column {quoted(columns[0].name)} could be {used[columns[0].name]} or {variable.name}."
            )
        used |= dict.fromkeys((column.name for column in columns), variable.name)
        for row, finding in _findings(variable, place, columns):
            rows[row].setdefault(variable.name, {})[place] = finding
    unused = [quoted(name) for name in table.columns if name not in used]
    if len(used) == (naming is not None) and (unused or naming is None):
        raise table.origin.error(f"No column is named after a node. The columns are {listed(unused) or 'none'}.")
    if not rows:
        raise table.origin.error("It has headings, but no cases below them.")
    notes = [*table.notes, *[f"Left out, since no node is called so: {listed(unused)}."] * bool(unused)]
    notes += ["NumCases was left out: each row is one case."] * (table.case_counts is not None)
    cases, seen, inputs = {}, Counter[str](), inputs_of(model)
    names = [""] * len(rows) if naming is None else naming.texts()
    for number, (name, entries) in enumerate(zip(names, rows, strict=True), 1):
        if name or entries or naming is None:
            free = name = name or f"Case {number}"
            while free in cases:
                seen[name] += 1
                free = f"{name} ({seen[name] + 1})"
            cases[free] = inputs.updated({node: _joined(model.variables[node], each) for node, each in entries.items()})
    notes += [f"{counted(seen.total(), 'repeated name')} got a number."] * bool(seen)
    return ReadCases(cases, notes)


def _with_own_columns(model: Model, table: DataTable) -> DataTable:
    """IDnum or NumCases may be a node after all."""
    columns = dict(table.columns)
    for part in ("row_names", "case_counts"):
        if (column := getattr(table, part)) is not None and column.name in model.variables:
            columns[column.name], table = column, replace(table, **{part: None})  # type: ignore[arg-type]
    return replace(table, columns=columns)


def _matches(model: Model, table: DataTable) -> Iterator[tuple[Variable, int, list[Column]]]:
    """A column that has one node's very name is not another's that is merely spelt alike."""
    for variable in model.variables.values():
        is_whole = variable.repeats or table.find(variable.name) is not None
        columns = table.columns_for(replace(variable, domain=Continuous()) if is_whole else variable)
        if columns and (columns[0].name == variable.name or columns[0].name not in model.variables):
            yield variable, WHOLE, columns
    for name, column in table.columns.items():
        if (instance := find_instance(model.variables, name)) is not None:
            try:
                yield model.variables[instance.node], place_of(model, instance), [column]
            except PGMError as error:
                raise table.origin.error(str(error), f"column {quoted(name)}") from None
    if twice := [name for name in table.repeated if find_instance(model.variables, name)]:
        raise table.origin.error(f"Several columns are headed {quoted(twice[0])}. Keep one.")


def _findings(variable: Variable, place: int, columns: list[Column]) -> Iterator[tuple[int, Finding]]:
    """States and numbers are read as in any table of data. Only the other cells are parsed here."""
    column, texts = columns[0], columns[0].texts()
    spelt = {text for text in set(texts) if text and len(columns) == 1 and is_spelt_out(variable, text)}
    plain = [each.recoded(dict.fromkeys(spelt, ""), set(texts)) for each in columns]
    values = plain[0].positions(variable) if variable.states else np.column_stack([each.numbers() for each in plain])
    known: dict[object, Finding | None] = {}
    for row, (text, value) in enumerate(zip(texts, values.tolist(), strict=True)):
        if (key := text if len(columns) == 1 else tuple(value)) not in known:
            try:
                found = finding_in(variable, text, column.notation) if text in spelt else _plain(variable, value)
                known[key] = found and _checked(variable, place, found)
            except PGMError as error:
                raise column.error(row, str(error)) from None
        if (finding := known[key]) is not None:
            yield row, finding


def _plain(variable: Variable, value: int | list[float]) -> Finding | None:
    if isinstance(value, int):
        return None if value < 0 else Observed(variable.states[value])
    return None if np.isnan(value).all() else Measured(tuple(value))


def _checked(variable: Variable, place: int, finding: Finding) -> Finding:
    if place != WHOLE:
        return single(variable, finding)
    if variable.repeats and not isinstance(finding, Shaded):
        first = instance_name(variable.name, [0] * (variable.in_time + len(variable.plates)))
        raise InvalidQuery(f"{variable.name} repeats, so each instance needs a column of its own, such as {first}.")
    return as_finding(variable, finding)


def _joined(variable: Variable, entries: dict[int, Finding]) -> Finding:
    parts = {place: each for place, each in entries.items() if isinstance(each, Series)}
    if not parts:
        return entries[WHOLE]
    series = coded_series(variable, list(parts.values()), np.arange(len(parts)))
    return Series.empty(variable.domain).overwritten(np.array(list(parts)), series)
