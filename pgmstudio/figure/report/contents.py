"""Which sections a report has, and their computation. One that fails gives its reason, and the rest go on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date

import numpy as np

from pgmstudio.engine.cases import instance_names, place_count, usual_targets
from pgmstudio.engine.memory import budget
from pgmstudio.figure.marks import Drawing
from pgmstudio.figure.report import analyses, nodes, results
from pgmstudio.figure.report.blocks import Block, Heading, Paragraph, Picture, Report, Room, Section
from pgmstudio.figure.svg import size_of, to_svg
from pgmstudio.model.core import Model, size_text
from pgmstudio.model.edits.evidence import clear_evidence
from pgmstudio.model.errors import InvalidQuery, PGMError, listed
from pgmstudio.model.posing import posed
from pgmstudio.model.progress import Progress, part_of
from pgmstudio.model.repetition import node_of
from pgmstudio.version import __version__

SECTIONS = {
    "diagram": "Diagram",
    "notes": "Notes and sources",
    "posteriors": "Findings and posteriors",
    "cases": "Cases",
    "decisions": "Decisions",
    "information": "What to observe next",
    "impacts": "Effect of each finding",
    "sensitivity": "Sensitivity to the numbers",
    "tables": "Tables",
}
NEED_TARGET = ("information", "impacts", "sensitivity")


def lacks(model: Model) -> dict[str, str]:
    """The sections that would be empty, and why."""
    variables = model.variables.values()
    has_numbers, has_findings = any(each.distribution for each in variables), model != clear_evidence(model)
    reasons = {
        "notes": "There are no notes." * (next(nodes.notes(model), None) is None),
        "cases": "There are no saved cases." * (not model.cases),
        "decisions": "There are no decisions or utilities." * all(each.role == "random" for each in variables),
        "impacts": "There are no findings." * (not has_findings),
    }
    reasons |= {} if has_numbers else dict.fromkeys(("posteriors", *NEED_TARGET), "The model has no numbers.")
    return {key: reason for key, reason in reasons.items() if reason}


def _chosen(model: Model, sections: Iterable[str] | None, targets: Sequence[str]) -> list[str]:
    if sections is None:
        empty = lacks(model)
        return [key for key in SECTIONS if key not in empty and (targets or key not in NEED_TARGET)]
    keys = [sections] if isinstance(sections, str) else list(sections)
    for key in keys:
        if key not in SECTIONS:
            raise InvalidQuery(f"There is no section “{key}”. The sections are {listed(list(SECTIONS), 20)}.")
        if key in NEED_TARGET and not targets:
            raise InvalidQuery(f"The section “{key}” needs a target.")
    if not keys:
        raise InvalidQuery("A report needs at least one section.")
    return [key for key in SECTIONS if key in keys]


def compose(
    model: Model,
    sections: Iterable[str] | None,
    targets: Sequence[str],
    title: str,
    drawing: Callable[[], Drawing] | None,
    room: Room,
    memory: float | str | None,
    progress: Progress,
) -> Report:
    """Without a `drawing` there is no diagram."""
    if not model.variables:
        raise InvalidQuery("There is nothing to report: the model has no nodes.")
    for target in targets:
        node_of(model.variables, target)
    keys, limit, empty = _chosen(model, sections, targets), budget(memory), lacks(model)
    made: list[Section] = []
    gaps: dict[str, list[str]] = {}

    def guarded(key: str, blocks: Iterable[Block]) -> Iterator[Block]:
        try:
            yield from blocks
        except PGMError as error:
            gaps.setdefault(str(error), []).append(SECTIONS[key])
            yield Paragraph(f"This could not be computed. {error}", "warning")

    def blocks_of(key: str, report: Progress) -> Iterator[Block]:
        match key:
            case _ if key in empty:
                yield Paragraph(empty[key], "muted")
            case "diagram" if drawing is not None:
                width, height = size_of(figure := drawing())
                yield Picture(to_svg(figure), width, height, "The model’s diagram")
            case "notes":
                yield from nodes.notes(model)
            case "tables":
                yield from nodes.tables(model, room)
            case "posteriors":
                yield from results.posteriors(model, room, limit, report)
            case "cases":
                yield from results.cases(model, targets or usual_targets(model), room, limit, report)
            case "decisions":
                yield from analyses.decisions(model, room, limit, report)
            case "information" | "impacts" | "sensitivity":
                analyse = (analyses.information, analyses.impacts, analyses.sensitivities)[NEED_TARGET.index(key)]
                for at, given in enumerate(targets):
                    yield Heading(f"Target: {(target := _single(model, given))}")
                    within = part_of(report, at / len(targets), 1 / len(targets))
                    yield from guarded(key, analyse(model, target, room, limit, within))

    for done, key in enumerate(keys):
        progress(done / len(keys))
        if blocks := list(guarded(key, blocks_of(key, part_of(progress, done / len(keys), 1 / len(keys))))):
            made.append(Section(SECTIONS[key], blocks))
    if not made:
        raise InvalidQuery("A workbook has no diagram. Choose another section too.")
    made[0] = made[0]._replace(blocks=[*nodes.placeholders(model), *made[0].blocks])
    reasons = [f"{'; '.join(dict.fromkeys(titles))}: {reason}" for reason, titles in gaps.items()]
    return Report(title, f"{size_text(model)} · {date.today()} · PGM Studio {__version__}", made, reasons)


def _single(model: Model, target: str) -> str:
    """A node that repeats is analysed at its first instance, in the last slice."""
    if target not in model.variables or not model.variables[target].repeats:
        return target
    variable, whole = model.variables[target], posed(model)
    if not (count := place_count(whole, target)):
        return target
    return instance_names(whole, target, np.array([count - count // whole.time.steps if variable.in_time else 0]))[0]
