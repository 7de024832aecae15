"""The parts of a report that analyse the model: what to observe, what the findings do, sensitivity and decisions."""

import math
from collections.abc import Iterator

from pgmstudio.engine.decisions.information import information_values, unvalued
from pgmstudio.engine.decisions.solution import Solution, solve
from pgmstudio.engine.matters.findings import finding_impacts
from pgmstudio.engine.matters.information import mutual_information
from pgmstudio.engine.matters.tables import format_figure
from pgmstudio.engine.sensitivity.analysis import sensitivity
from pgmstudio.figure.report.blocks import Bar, Block, Cell, Heading, Number, Paragraph, Room, Table, cut, number
from pgmstudio.figure.report.tornado import tornado
from pgmstudio.model.core import Model
from pgmstudio.model.errors import listed
from pgmstudio.model.numbers import format_percent
from pgmstudio.model.progress import Progress, part_of

BARS = 10


def information(model: Model, target: str, room: Room, memory: int, progress: Progress) -> Iterator[Block]:
    ranking = mutual_information(model, target, memory=memory, progress=progress)
    yield from _remark(ranking.remark)
    if not ranking:
        yield Paragraph("No other node is left to observe.")
        return
    if ranking.entropy is not None:
        yield Paragraph(f"The uncertainty about {target} is {format_figure(ranking.entropy)} bits.")
    yield Paragraph(f"Bits are the mutual information of each node with {target}, given the findings.", "muted")
    shown = ranking[: room.rows // 4]
    most = max((each.bits for each in shown if each.bits and math.isfinite(each.bits)), default=1)
    columns: dict[str, list[Cell]] = {
        "Node": [each.node for each in shown],
        "Bits": [_figure(each.bits) for each in shown],
        "": [Bar(min(1, (each.bits or 0) / most)) for each in shown],
        "Share": ["–" if each.share is None else Number(each.share, format_percent(each.share)) for each in shown],
        "Cost": [number(each.cost) for each in shown],
        "Bits per cost": [_figure(each.bits_per_cost) for each in shown],
        "Remark": [each.reason for each in shown],
    }
    columns = {title: cells for title, cells in columns.items() if title == "Node" or set(cells) - {"", "–"}}
    yield Table(list(columns), list(zip(*columns.values(), strict=True)))
    yield from cut(len(shown), len(ranking), "nodes")


def impacts(model: Model, target: str, room: Room, memory: int, progress: Progress) -> Iterator[Block]:
    found = finding_impacts(model, target, memory=memory, progress=progress)
    yield from _remark(found.remark)
    at = found.position()
    yield Paragraph(found.summary(at))
    if found.rows:
        yield Table(["Finding", "Effect"], [[row.finding, found.sentence(row, at)] for row in found.rows[: room.rows]])
        yield from cut(room.rows, len(found.rows), "findings")


def sensitivities(model: Model, target: str, room: Room, memory: int, progress: Progress) -> Iterator[Block]:
    found = sensitivity(model, target, spread="10%", memory=memory, progress=progress)
    bars = found.bars(BARS)
    watched = found.watched
    yield from _remark(found.remark)
    yield Paragraph(
        f"{watched.text} is {watched.format(watched.posterior)}. Each entry of the tables is moved, alone, by 10%"
        " of its value; the rest of its row keeps its proportions, and the findings stay.",
        "muted",
    )
    if bars:
        yield tornado(bars)
        rows: list[list[Cell]] = [
            [
                bar.subject.removesuffix(","),
                *map(number, (bar.value, bar.start, bar.end)),
                *(Number(end, watched.format(end)) for end in (bar.low, bar.high)),
            ]
            for bar in bars
        ]
        yield Table(["Entry", "Now", "Lowered", "Raised", "Target if lowered", "Target if raised"], rows)
    else:
        yield Paragraph("No entry moves it.")
    if found.left_out:
        yield Paragraph(
            f"The numbers of {listed(found.left_out)} are no table’s probabilities, and were not varied.", "warning"
        )


def decisions(model: Model, room: Room, memory: int, progress: Progress) -> Iterator[Block]:
    solution = solve(model, memory=memory, progress=part_of(progress, 0, 0.5))
    yield Table(["With the best policies", ""], [["Expected utility", number(solution.expected_utility)]])
    yield from (Paragraph(note, "muted") for note in solution.notes)
    for name, policy in solution.policies.items():
        yield Heading(name)
        options = solution.options[name]
        yield Table(
            ["Option, if always taken", "Expected utility"], [[key, number(each)] for key, each in options.items()]
        )
        if policy.parents:
            records = policy.records(policy.possible[: room.rows])
            rows = [[cell if isinstance(cell, str) else number(cell) for cell in record] for record in records]
            yield Paragraph(
                f"The best option, knowing {listed(policy.parents, 40)}. "
                "EU is the expected sum of the utilities that it affects.",
                "muted",
            )
            yield Table(policy.headings, rows, len(policy.parents) + 1).without_blanks()
            yield from cut(len(rows), len(policy.possible), "rows")
        else:
            yield Paragraph(f"The best option is {' or '.join(next(iter(policy)).best)}.")
    yield from _worths(solution, room, part_of(progress, 0.5, 0.5))


def _worths(solution: Solution, room: Room, progress: Progress) -> Iterator[Block]:
    found = information_values(solution, progress=progress) + unvalued(solution.model) if solution.order else []
    if found:
        yield Heading("Value of information")
        yield Paragraph("The gain in expected utility from seeing a node, before any cost of finding out.", "muted")
        rows: list[list[Cell]] = [[each.node, each.decision, number(each.value), each.note] for each in found]
        yield Table(["Node", "Seen before", "Worth", "Remark"], rows[: room.rows]).without_blanks()
        yield from cut(room.rows, len(rows), "nodes")


def _figure(value: float | None) -> Cell:
    return "–" if value is None else Number(value, format_figure(value))


def _remark(text: str) -> list[Block]:
    return [Paragraph(text, "muted")] * bool(text)
