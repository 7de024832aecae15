"""The parts of a report that give posteriors: under the present findings, and under each case."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

import numpy as np

from pgmstudio.engine.case_comparison import CaseComparison, Outcome
from pgmstudio.engine.cases import compare_cases, format_gain, instance_names, place_count, utility_gain
from pgmstudio.figure.report.blocks import (
    Bar,
    Block,
    Cell,
    Heading,
    Number,
    Paragraph,
    Repeat,
    Room,
    Table,
    cut,
    number,
)
from pgmstudio.formats import case_results as texts
from pgmstudio.formats.results import evidence_title
from pgmstudio.model.core import Model
from pgmstudio.model.edits.evidence import clear_evidence
from pgmstudio.model.errors import InvalidQuery, listed
from pgmstudio.model.findings import describe
from pgmstudio.model.observations import finding_on
from pgmstudio.model.posing import posed
from pgmstudio.model.progress import Progress

APPROXIMATE = "A number after ≈ is approximate, and ± gives its standard error."


def _first_instances(model: Model, nodes: Sequence[str], most: int) -> tuple[list[str], list[Block]]:
    names, shortened = [], []
    for node in nodes:
        if node in model.variables and model.variables[node].repeats:
            count = place_count(model, node)
            names += instance_names(model, node, np.arange(min(count, most)))
            shortened += [node] * (count > most)
        else:
            names.append(node)
    remark = Paragraph(f"Of {listed(shortened)}, only the first {most:,} instances are shown.", "muted")
    return names, [remark] * bool(shortened)


def _value(found: CaseComparison, outcome: Outcome, at: int) -> Cell:
    text = texts.value_text(found.measures[at], outcome, at)
    return text if math.isnan(outcome.values[at]) else Number(float(outcome.values[at]), text)


def _share(outcome: Outcome | None, at: int) -> float | None:
    return None if outcome is None or math.isnan(outcome.values[at]) else float(outcome.values[at])


def _bar(found: CaseComparison, outcome: Outcome, other: Outcome | None, at: int) -> Cell:
    length = _share(outcome, at)
    return "" if length is None or not found.measures[at].is_probability else Bar(length, _share(other, at))


def _by_target(found: CaseComparison) -> Iterator[tuple[str, list[int]]]:
    for target, group in groupby(range(len(found.measures)), lambda at: found.measures[at].target):
        yield target, list(group)


def posteriors(model: Model, room: Room, memory: int, progress: Progress) -> Iterator[Block]:
    has_findings = model.evidence != clear_evidence(model).evidence
    if has_findings:
        yield Table(["Findings"], [[describe(name, finding)] for name, finding in model.evidence.items()])
    else:
        yield Paragraph("There are no findings, so these are the priors.")
    nodes = [name for name, variable in model.variables.items() if not variable.is_parameter]
    names, remarks = _first_instances(whole := posed(model), nodes, min(room.rows // 10, 1000))
    cases = {"Prior": {}, **({"Posterior": model.evidence} if has_findings else {})}
    found = compare_cases(whole, names, cases, memory=memory, progress=progress)
    prior, last = found.cases["Prior"], found.cases["Posterior" if has_findings else "Prior"]
    if has_findings and last.log_evidence is not None:
        total = texts.evidence_text(found, last).removesuffix(" (density)")
        yield Paragraph(f"{evidence_title(model)} {'= ' * last.has_exact_evidence}{total}")
    if last.expected_utility is not None:
        yield Paragraph("Each decision that is open is taken at its best.", "muted")
    rows = [
        [
            *((target, found.measures[at].name) if at == places[0] else (Repeat(target), found.measures[at].name)),
            *(_value(found, outcome, at) for outcome in found.cases.values()),
            _bar(found, last, prior if has_findings else None, at),
            *[describe(target, own) if at == places[0] and (own := finding_on(model, target)) else ""] * has_findings,
        ]
        for target, places in _by_target(found)
        for at in places[: room.rows]
    ]
    if not all(np.isnan(outcome.values).all() for outcome in found.cases.values()):
        of_states = [measure.is_probability for measure in found.measures]
        kind = "State" if all(of_states) else "State or measure" if any(of_states) else "Measure"
        yield Table(["Node", kind, *cases, "", *["Finding"] * has_findings], rows, 2).without_blanks()
        yield from [Paragraph("The line on a bar marks the prior.", "muted")] * (has_findings and any(of_states))
        yield from (*remarks, *cut(len(rows), len(found.measures), "rows"), *_approximation(found))
    if prior.reason and not last.reason:
        yield Paragraph(f"The prior has no answer. {prior.reason}", "warning")
    if last.reason:
        raise InvalidQuery(last.reason)


def _approximation(found: CaseComparison) -> list[Block]:
    return [Paragraph(APPROXIMATE, "muted")] * any(not all(outcome.is_exact) for outcome in found.cases.values())


def cases(model: Model, targets: Sequence[str], room: Room, memory: int, progress: Progress) -> Iterator[Block]:
    chosen = list(islice(model.cases, room.rows))
    names, remarks = _first_instances(posed(model), targets, min(room.rows // 40, 100))
    found = compare_cases(model, names, chosen, memory=memory, progress=progress)
    has_utilities, has_reasons = texts.has_utilities(found), any(each.reason for each in found.cases.values())
    has_gains = has_utilities and bool(found.reference)
    rows = [
        [
            name,
            texts.findings_text(each.findings),
            _evidence(found, each),
            *[number(each.expected_utility)] * has_utilities,
            *[_gain(found, name)] * has_gains,
            *[each.reason] * has_reasons,
        ]
        for name, each in found.cases.items()
    ]
    headings = [
        "Case",
        "Findings",
        "P(evidence)",
        *["Expected utility"] * has_utilities,
        *["Difference"] * has_gains,
        *["Remark"] * has_reasons,
    ]
    yield Table(headings, rows, marked=frozenset(at for at, each in enumerate(found.cases.values()) if each.reason))
    yield from cut(len(chosen), len(model.cases), "cases")
    if found.reference:
        yield Paragraph(f"Differences are from “{found.reference}”, which the line on a bar marks.", "muted")
    for target, places in _by_target(found):
        yield Heading(target)
        yield _case_table(found, places[: room.columns])
        yield from cut(room.columns, len(places), "columns")
    yield from (*remarks, *_approximation(found))


def _gain(found: CaseComparison, case: str) -> Cell:
    gain = utility_gain(found, case)
    return "" if gain is None else Number(gain, format_gain(gain))


def _evidence(found: CaseComparison, outcome: Outcome) -> Cell:
    value, text = texts.evidence_cell(outcome), texts.evidence_text(found, outcome)
    return text if isinstance(value, str) else Number(value, text)


def _case_table(found: CaseComparison, places: list[int]) -> Table:
    """The first measure also gets its difference and a bar."""
    first, reference, has_reference = found.measures[places[0]], found.cases.get(found.reference), bool(found.reference)

    def difference(name: str) -> Cell:
        text = texts.difference_text(found, name, places[0])
        return text and Number(float(found.differences(name)[places[0]]), text)

    rows = [
        [
            name,
            *(_value(found, each, at) for at in places),
            *[difference(name)] * has_reference,
            *[_bar(found, each, reference, places[0])] * first.is_probability,
        ]
        for name, each in found.cases.items()
    ]
    extras = [*[f"Difference in {first.name}"] * has_reference, *[f"P({first.name})"] * first.is_probability]
    return Table(["Case", *(found.measures[at].name for at in places), *extras], rows)
