"""`pgmstudio sensitivity`."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import Any

from pgmstudio.cli import common, findings
from pgmstudio.engine.sensitivity.aims import TOTAL, is_total
from pgmstudio.engine.sensitivity.analysis import MEASURES, Sensitivity, sensitivity
from pgmstudio.engine.sensitivity.records import BAR_HEADINGS, CHANGE_HEADINGS, Effect, format_value
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.findings import describe, describe_all
from pgmstudio.model.numbers import format_number, parse_number, parse_real
from pgmstudio.model.repetition import find_instance, node_of

CURVE_POINTS = 21
Answer = tuple[dict[str, Any], list[str], list[tuple[str, ...]]]
"""For JSON; and for people, some sentences and a table."""


def declare(parser: ArgumentParser) -> None:
    """Show how a posterior depends on the probabilities in the tables."""
    common.add_file(parser)
    parser.add_argument(
        "-t",
        "--target",
        metavar="NAME[=STATE]",
        required=True,
        help=f"without a state: its mean, or its first state; or '{TOTAL}'",
    )
    parser.add_argument(
        "--range", default="10%", help="how far to vary each entry: 0.05, 10%% of its value (the default), or full"
    )
    parser.add_argument("--top", metavar="N", type=common.count, default=10, help="entries to list; 0 is all")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--curve", metavar="ENTRY", help="print the curve of one entry, such as 'P(Rain = yes)'")
    instead.add_argument("--want", metavar="VALUE", help="list the least changes that bring the target to this")
    parser.add_argument("--from", dest="start", metavar="P", help="with --curve: read it at this value")
    parser.add_argument("--to", dest="end", metavar="P", help="and at this one")
    parser.add_argument("--rank", choices=MEASURES, help="with --want: how to measure a change (default: absolute)")
    parser.add_argument("--lock", metavar="NAME", action="append", help="with --want: leave this node alone too")
    findings.add_question(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    if options.curve is None and (options.start or options.end):
        raise InvalidQuery("--from and --to need --curve.")
    if options.want is None and (options.rank or options.lock):
        raise InvalidQuery("--rank and --lock need --want.")
    model, evidence = findings.question_of(common.read_model(options.file), options)
    with common.progress("Computing") as report:
        settings = {"spread": options.range, "steps": options.steps, "memory": options.memory, "progress": report}
        result = sensitivity(model, *_target(model, options.target), evidence, **settings)
        if options.want is not None:
            record, sentences, table = _changes(result, model, options)
        else:
            record, sentences, table = (_bars if options.curve is None else _curve)(result, options)
    if options.json:
        given = [describe(*each) for each in (evidence or {}).items()]
        about = {"target": result.text, "posterior": result.posterior, "evidence": given, "left_out": result.left_out}
        common.print_json(about | record | ({"remark": result.remark} if result.remark else {}))
        return
    lines = [f"Evidence: {describe_all(evidence)}" if evidence else ""]
    lines += [f"{result.text} = {result.watched.format(result.posterior)}", *sentences, result.caveat]
    print(*filter(None, lines), sep="\n")
    if len(table) > 1:
        print()
        common.print_columns(table)


def _target(model: Model, word: str) -> tuple[str, str | None]:
    """A name or a state may itself hold an equals sign."""
    cuts = [(word[:at].strip(), word[at + 1 :].strip()) for at, character in enumerate(word) if character == "="]
    for name, state in ((word, None), *cuts):
        if name in model.variables or find_instance(model.variables, name) or is_total(model.variables, name):
            return name, state
    return node_of(model.variables, cuts[0][0] if cuts else word), None


def _record(effect: Effect) -> dict[str, Any]:
    parts = {part.name: getattr(effect, part.name) for part in fields(effect) if part.name not in ("watched", "entry")}
    return {**parts, **effect.entry._asdict(), "sentence": effect.sentence}


def _bars(result: Sensitivity, options: Namespace) -> Answer:
    bars, shown = result.bars(options.top or None), result.watched.format
    table: list[tuple[str, ...]] = [BAR_HEADINGS]
    for bar in bars:
        values = map(format_value, (bar.value, bar.start, bar.end))
        table.append((bar.text, *values, shown(bar.low), shown(bar.high), format_number(bar.derivative)))
    sentences = [
        f"Each entry is varied alone, {result.spread}.",
        bars[0].sentence if bars else "None moves the target.",
    ]
    return {"bars": list(map(_record, bars))}, sentences, table


def _curve(result: Sensitivity, options: Namespace) -> Answer:
    start, end = (None if text is None else parse_number(text) for text in (options.start, options.end))
    curve = result.curve(options.curve, start, end, CURVE_POINTS)
    points = zip(map(format_value, curve.values), map(result.watched.format, curve.posteriors), strict=True)
    return {"curve": _record(curve)}, [curve.sentence], [(curve.text, result.text), *points]


def _changes(result: Sensitivity, model: Model, options: Namespace) -> Answer:
    wanted, locked = parse_real(options.want), [*model.learning.locked, *common.node_names(model, options.lock or [])]
    changes = result.changes(wanted, options.top or None, options.rank or "absolute", locked)
    table = [CHANGE_HEADINGS, *(change.cells for change in changes)]
    sentence = changes[0].sentence if changes else result.why_no_change(wanted)
    return {"wanted": wanted, "changes": list(map(_record, changes))}, [sentence], table
