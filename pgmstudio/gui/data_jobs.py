"""What the Data dock asks of the worker that holds the table. No Qt."""

import contextlib
from pathlib import Path

import numpy as np

from pgmstudio.formats.data import Column
from pgmstudio.formats.data.words import is_gap_marker
from pgmstudio.gui.attached import Attached, Choice, Kind
from pgmstudio.gui.data_edits import is_single, with_columns
from pgmstudio.gui.data_reading import Matched, matched
from pgmstudio.gui.data_views import Block, Case, ColumnView, NodeView, Stray, Survey
from pgmstudio.gui.worker_process import report
from pgmstudio.learning.binning import cuts_of
from pgmstudio.learning.profiles import Profile
from pgmstudio.model.core import Model
from pgmstudio.model.domains import Discrete
from pgmstudio.model.errors import FileError, PGMError, counted
from pgmstudio.model.findings import Measured, Observed
from pgmstudio.model.learning import Bins
from pgmstudio.model.numbers import format_number

SHOWN_VALUES, LONGEST_TEXT = 24, 300


def survey(model: Model, attached: Attached) -> Survey:
    try:
        found = matched(model, attached)
    except FileError as error:
        return Survey(refusal=str(error), sheets=_sheets(attached.path))
    table, columns = found.table, list[ColumnView]()
    owners = {column.name: node for node, taken in found.bound.items() for column in taken}
    for name, column in table.columns.items():
        if 100 * len(columns) % len(table.columns) < 100:
            report(len(columns) / len(table.columns))
        columns.append(_of_node(found, column, owners[name]) if name in owners else _of_column(found, column))
    notes = list(table.notes)
    if model.learning.weight_column and found.weighing is None:
        notes.append(f"There is no column “{model.learning.weight_column}” of weights, so each row counts once.")
    is_ambiguous = any("is ambiguous" in reason for part in found.all_parts for reason in part.reasons[:20])
    return Survey(
        attached.bare,
        (model, attached),
        len(table),
        tuple(columns),
        tuple(_node_view(found, name) for name in model.variables),
        len(found.faulty_rows),
        None if found.weights is None else float(found.weights.values.sum()),
        tuple(notes),
        table.sheets,
        is_ambiguous or len(table.sheets) > 1 or not table.has_header,
    )


def _sheets(path: Path) -> tuple[str, ...]:
    """So that another can be chosen when one is refused."""
    import python_calamine as calamine

    with contextlib.suppress(calamine.CalamineError, OSError):
        return tuple(calamine.CalamineWorkbook.from_path(path).sheet_names)
    return ()


def _view(found: Matched, column: Column, profile: Profile, kind: Kind, missing: tuple[str, ...]) -> ColumnView:
    span = " to ".join(format_number(end, 4) for end in profile.range or ())
    states = ", ".join(profile.states[:SHOWN_VALUES]) + ", …" * (len(profile.states) > SHOWN_VALUES)
    is_weight = column is found.weighing
    faults = len(found.weights.faulty) if is_weight and found.weights else 0
    return ColumnView(
        name=column.name,
        node="",
        kind=kind,
        summary=(states if kind == "states" else span or states)[:LONGEST_TEXT],
        gaps=profile.blanks,
        gap_share=profile.blanks / max(1, len(column)),
        missing=tuple(dict.fromkeys(missing + profile.gap_texts)),
        has_numbers=profile.kind == "number" or profile.range is not None,
        states=profile.distinct,
        distinct=profile.distinct,
        values=tuple(
            (s[:LONGEST_TEXT], n) for s, n in zip(profile.states[:SHOWN_VALUES], profile.counts, strict=False)
        ),
        heights=tuple(map(int, profile.counts)) if profile.edges else (),
        span=(profile.edges[0], profile.edges[-1]) if profile.edges else (0.0, 1.0),
        cuts=(),
        flag=profile.flag,
        reason=profile.reason,
        trouble=f"{counted(faults, 'weight')} cannot be used." if faults else profile.reason * bool(profile.malformed),
        is_weight=is_weight,
    )


def _of_column(found: Matched, column: Column) -> ColumnView:
    """As it would become a node."""
    choice = found.attached.choice(column.name)
    profile = found.profile(column, choice)
    view = _view(found, column, profile, choice.kind or profile.kind, choice.missing or ())
    if not (choice.kind == "states" or isinstance(view.kind, Bins)) or view.is_weight:
        return view

    def made() -> Discrete:
        model = with_columns(found.model, found.table, found.attached, [column.name])
        return next(v for name, v in model.variables.items() if name not in found.model.variables).discrete

    target = choice.kind.target if isinstance(choice.kind, Bins) else ""
    others = (found.attached.choices, *map(found.key_of, found.bound)) if target else ()
    try:
        domain = found.kept(("domain", column.name, choice, found.weighing, others), made)
    except PGMError as error:
        return view._replace(trouble=str(error))
    return view._replace(cuts=tuple(cuts_of(domain)), states=len(domain.states))


def _of_node(found: Matched, column: Column, node: str) -> ColumnView:
    variable, binding = found.model.variables[node], found.model.learning.binding(node)
    intervals = variable.discrete.intervals if variable.states else None
    kind: Kind = (binding.bins or Bins("hand")) if intervals else "states" if variable.states else "number"
    markers = [text for text in column.cells.labels if is_gap_marker(text) and text not in variable.states]
    missing = binding.missing + tuple(text for text in markers if text not in binding.aliases)
    part = next(part for part in found.parts(node) if part.column == column.name)
    view = _view(found, column, found.profile(column, Choice(missing=binding.missing or None)), kind, missing)
    if kind == "states":
        counts = np.bincount(part.values[part.values >= 0], minlength=len(variable.states)).tolist()
        values = tuple(zip(variable.states[:SHOWN_VALUES], counts, strict=False))
        summary = ", ".join(variable.states)[:LONGEST_TEXT]
        view = view._replace(values=values, heights=(), distinct=len(counts), summary=summary)
    trouble = f"{counted(len(part.faulty), 'cell')} cannot be used. {part.reasons[0]}" if part.reasons else ""
    return view._replace(
        node=node,
        missing=tuple(dict.fromkeys(missing)),
        gaps=(gaps := part.gaps),
        gap_share=gaps / max(1, len(column)),
        states=len(variable.states),
        cuts=tuple(cuts_of(variable.discrete)) if intervals else (),
        trouble=trouble[:LONGEST_TEXT],
    )


def _node_view(found: Matched, name: str) -> NodeView:
    single = is_single(found.model.variables[name])
    if name not in found.bound:
        return NodeView(name, "", single, found.unmatched[name].suggestions, found.problems.get(name, ""))
    binding, parts, column = found.model.learning.binding(name), found.parts(name), found.bound[name][0]
    faults = sum(len(part.faulty) for part in parts)
    strays = [Stray(each.text, each.rows, None, each.suggestion) for each in found.match(name).strays] if faults else []
    if meanings := {**binding.aliases, **dict.fromkeys(binding.missing, "")}:
        blanks = np.count_nonzero(column.blanks)
        for text, meaning in meanings.items():
            if rows := int(np.count_nonzero(column.recoded({text: ""}).blanks) - blanks):
                strays.append(Stray(text, rows, meaning))
    return NodeView(name, column.name, single, gaps=parts[0].gaps, faults=faults, strays=tuple(strays))


def block(model: Model, attached: Attached, rows: range, columns: range) -> Block:
    found = matched(model, attached)
    rows, names = (
        range(len(found.table))[rows.start : rows.stop],
        list(found.table.columns)[columns.start : columns.stop],
    )
    texts = [[text[:LONGEST_TEXT] for text in found.table.columns[name].texts(rows.start, rows.stop)] for name in names]
    faults = {
        (row, columns.start + names.index(part.column)): reason
        for part in found.all_parts
        if part.column in names
        for row, reason in part.faults_in(rows).items()
    }
    return Block(texts, [found.table.place(row) for row in rows], faults)


def next_fault(model: Model, attached: Attached, after: int) -> tuple[int, int] | None:
    """Its row and column. After the last one comes the first."""
    found = matched(model, attached)
    if not len(rows := found.faulty_rows):
        return None
    row = int(rows[np.searchsorted(rows, after, "right") % len(rows)])
    faulty = {part.column for part in found.all_parts if part.faults_in(range(row, row + 1))}
    return row, next((at for at, name in enumerate(found.table.columns) if name in faulty), 0)


def case(model: Model, attached: Attached, row: int) -> Case:
    found, findings = matched(model, attached), dict[str, Observed | Measured | None]()
    for name in (name for name in found.bound if is_single(model.variables[name])):
        states, values = model.variables[name].states, [part.values[row].item() for part in found.parts(name)]
        if states:
            findings[name] = Observed(states[values[0]]) if values[0] >= 0 else None
        else:
            findings[name] = None if np.isnan(values).any() else Measured(tuple(values))
    faults = [
        f"{part.column}: {why}" for part in found.all_parts for why in part.faults_in(range(row, row + 1)).values()
    ]
    return Case(found.table.place(row), findings, faults)
