"""The parts of a report that say what the model is: notes, and each node's numbers as they were entered."""

from collections.abc import Iterator

import numpy as np

from pgmstudio.figure.report.blocks import Block, Cell, Heading, Number, Paragraph, Room, Table, cut, number
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Written
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.table import ProbabilityRows
from pgmstudio.model.domains import Discrete, Site
from pgmstudio.model.errors import counted, listed
from pgmstudio.model.numbers import format_number
from pgmstudio.model.variable import Variable


def notes(model: Model) -> Iterator[Block]:
    if model.notes.strip():
        yield Paragraph(model.notes.strip())
    for title, owners in (("Node", model.variables), ("Group", model.looks.groups)):
        if rows := [[name, owner.notes.strip()] for name, owner in owners.items() if owner.notes.strip()]:
            yield Table([title, "Notes and sources"], rows)
    if texts := [note.text.strip() for note in model.looks.notes.values() if note.text.strip()]:
        yield Heading("On the diagram")
        yield from map(Paragraph, texts)


def placeholders(model: Model) -> Iterator[Block]:
    if invented := [name for name, variable in model.variables.items() if variable.invented_count]:
        yield Paragraph(
            f"Some numbers of {listed(invented)} are placeholders: the program filled them in, and nobody has"
            " yet edited or accepted them.",
            "warning",
        )


def tables(model: Model, room: Room) -> Iterator[Block]:
    for plate, each in model.plates.items():
        yield Paragraph(f"The plate {plate} has size {each.size}.", "muted")
    for name, variable in model.variables.items():
        yield Heading(name)
        yield Paragraph(_summary(model, variable), "muted")
        yield from _meanings(variable, room)
        for step in (*variable.forms[1:], None):
            if variable.initial:
                yield Paragraph("In the later slices:" if step is None else f"In slice {step}:")
            if (distribution := variable.distribution_at(step)) is not None:
                yield from _distribution(distribution, model.variables.site(name, step=step), room)
        for others, weights in variable.potentials:
            yield Paragraph(f"Potential with {listed(others, len(others))}:")
            yield from _rows(weights, model.variables.site(name, others), room)


def _kind(variable: Variable) -> str:
    distribution = variable.distribution
    if variable.role != "random":
        return variable.role.capitalize()
    if isinstance(distribution, NoisyMax) and len(variable.states) == 2:
        return "Noisy-OR"
    if isinstance(distribution, Family):
        return f"{distribution.family.replace('_', ' ').capitalize()} distribution"
    return "No numbers" if distribution is None else distribution.title


def _summary(model: Model, variable: Variable) -> str:
    parents, is_decision = listed(variable.keys, 40), variable.role == "decision"
    regions = [*["time"] * variable.in_time, *model.plates.in_order(variable.plates)]
    sharers = [name for name in model.variables.ties[variable.tie] if name != variable.name] if variable.tie else []
    sentences = [
        _kind(variable) + f", {'knowing' if is_decision else 'given'} {parents}" * bool(parents),
        f"Labelled “{variable.label}”" * (variable.label.strip() not in ("", variable.name) and not variable.latex),
        f"{'Options' if is_decision else 'States'}: {listed(variable.states, 40)}"
        * (bool(variable.states) and not isinstance(variable.distribution, Rows)),
        f"A vector of {variable.domain.length} numbers" * (variable.domain.length > 1),
        f"It repeats in {listed(regions)}" * bool(regions),
        f"It shares its numbers with {listed(sharers)}" * bool(sharers),
        f"It has a hidden common cause with {listed(sorted(variable.confounded_with))}"
        * bool(variable.confounded_with),
    ]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def _meanings(variable: Variable, room: Room) -> Iterator[Block]:
    if isinstance(domain := variable.domain, Discrete):
        spans = [f"{format_number(low)} to {format_number(high)}" for low, high in domain.intervals or ()]
        for meanings in filter(None, (spans, [format_number(value) for value in domain.values or ()])):
            pairs = [f"{state} is {meaning}" for state, meaning in zip(domain.states, meanings, strict=True)]
            yield Paragraph(f"As numbers, {listed(pairs, min(room.columns, 200))}.", "muted")


def _distribution(distribution: Distribution, site: Site, room: Room) -> Iterator[Block]:
    if flaw := distribution.flaw(site):
        yield Paragraph(f"A draft: {flaw}.", "warning")
    if isinstance(distribution, NoisyMax):
        order = listed([site.domain.states[at] for at in distribution.ranking], 40)
        yield Paragraph(
            f"Each row is one cause alone, leak aside. The strongest effect wins, in the order {order}.", "muted"
        )
    if isinstance(distribution, Rows):
        yield from _rows(distribution, site, room)
    elif isinstance(distribution, Written):
        names = distribution.arguments if isinstance(distribution, Family) else [site.name]
        marks = ["placeholder"] * distribution.is_invented
        yield Table(
            ["Of", "Formula", *["Remark"] * len(marks)],
            [[name, text, *marks] for name, text in zip(names, distribution.texts, strict=True)],
            marked=frozenset(range(len(names) * len(marks))),
        )
    elif isinstance(distribution, Constant):
        yield Table(["Parameter", "Value"], [[site.name, number(distribution.value, 12)]])


def _rows(distribution: Rows, site: Site, room: Room) -> Iterator[Block]:
    height, width = distribution.rows.shape
    is_noisy, columns = isinstance(distribution, NoisyMax), distribution.columns(site)[: room.columns]
    keys = ["Cause"] if is_noisy else [name for name, domain in site.parents.items() if domain.states]
    shown, counts = min(height, room.rows), distribution.counts
    remarks = {row: ["placeholder"] for row in np.flatnonzero(distribution.invented[:shown]).tolist()}
    if isinstance(distribution, ProbabilityRows):
        for row in distribution.draft_rows[distribution.draft_rows < shown].tolist():
            remarks.setdefault(row, []).append(f"sums to {distribution.sums[row]:.7g}")
    rows: list[list[Cell]] = [
        [
            *([distribution.describe_row(site, row)] if is_noisy else site.row_states(row).values()),
            *map(_entry, values),
            *([] if counts is None else [number(float(counts[row]))]),
            *[", ".join(remarks.get(row, ()))] * bool(remarks),
        ]
        for row, values in enumerate(distribution.rows[:shown, : room.columns].tolist())
    ]
    headings = [*keys, *columns, *["Data rows"] * (counts is not None), *["Remark"] * bool(remarks)]
    yield Table(headings, rows, len(keys), frozenset(remarks))
    yield from (*cut(shown, height, "rows"), *cut(len(columns), width, "columns"))
    if hidden := int(distribution.invented[shown:].sum()):
        yield Paragraph(f"Among those left out: {counted(hidden, 'placeholder row')}.", "warning")


def _entry(value: float) -> Number:
    """Never passed off as 1."""
    return Number(value, format_number(value, 15 if 0.999999 < value < 1 else 6))
