"""`pgmstudio adjust`."""

from argparse import ArgumentParser, Namespace

from pgmstudio.cli import common
from pgmstudio.graph import questions
from pgmstudio.graph.lazy import first_page, found
from pgmstudio.graph.unfolded import unfolded
from pgmstudio.model import edits
from pgmstudio.model.core import MARKS
from pgmstudio.model.errors import braced


def declare(parser: ArgumentParser) -> None:
    """List the sets to adjust for, instruments and front-door sets, and check an adjustment."""
    common.add_file(parser)
    parser.add_argument("exposure", metavar="EXPOSURE", nargs="?", help="commas part several (default: as marked)")
    parser.add_argument("outcome", metavar="OUTCOME", nargs="?", help="likewise")
    for mark, meaning in (("adjusted", "in every set"), ("unmeasured", "in no set")):
        parser.add_argument(
            f"--{mark}", metavar="NAME", nargs="*", action="extend", help=f"{meaning} (default: as marked)"
        )
    parser.add_argument("--effect", choices=["total", "direct"], default="total", help="total by default")
    parser.add_argument(
        "--limit", metavar="N", type=common.count, default=100, help="the most sets to list (default: 100)"
    )
    common.add_json(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    model = common.read_model(options.file)
    asked = {mark: getattr(options, mark) for mark in MARKS if getattr(options, mark) is not None}
    groups = {
        mark: common.node_names(model, [words] if isinstance(words, str) else words) for mark, words in asked.items()
    }
    flat, instances = unfolded(model, *groups.values())
    questions.distinct(flat, len(groups), **dict(zip(groups, instances, strict=True)))
    for mark in groups:
        model = edits.set_mark(model, [name for name, each in model.marks.items() if each == mark], None)
    for mark, names in groups.items():
        model = edits.set_mark(model, names, mark)
    model = questions.unfolded_study(model)[0]
    study = questions.study(model)
    with common.progress("Searching"):
        sets = first_page(study.adjustment_sets(options.effect), max(1, options.limit))
        faults = study.faults(options.effect)
        is_total, is_single = options.effect == "total", len(study.exposure) == len(study.outcome) == 1
        instruments = list(found(study.instruments())) if is_total and is_single else []
        doors = first_page(study.front_door_sets(), options.limit).items if is_total else []
    if options.json:
        common.print_json(
            {
                **{str(mark): model.marked(mark) for mark in MARKS},
                "effect": options.effect,
                "sets": list(map(sorted, sets.items)),
                "all_sets_listed": sets.is_complete,
                "faults": faults,
                "instruments": [instrument._asdict() for instrument in instruments],
                "front_door_sets": list(map(sorted, doors)),
            }
        )
        return
    print(
        f"The {options.effect} effect of {', '.join(model.marked('exposure'))} on {', '.join(model.marked('outcome'))}."
    )
    print(study.verdict(options.effect), *faults, sep="\n  ")
    sections = {
        "Minimal adjustment sets": [*map(braced, filter(None, sets.items)), *["…"] * (not sets.is_complete)],
        "Candidate instruments": list(map(str, instruments)),
        "Front-door sets": list(map(braced, doors)),
    }
    for title, lines in sections.items():
        if lines:
            print(f"\n{title}:", *lines, sep="\n  ")
