"""`pgmstudio validate`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

from pgmstudio.cli import common
from pgmstudio.learning.validation import Validation, validate


def declare(parser: ArgumentParser) -> None:
    """Cross-validate the predictions of a node, making the model anew in each fold."""
    common.add_file(parser)
    parser.add_argument("data", metavar="DATA", type=Path, help="a table with a column for the target")
    parser.add_argument("-t", "--target", metavar="NAME", required=True, help="the node to predict")
    parser.add_argument("--folds", metavar="K", type=common.count, default=5, help="0 tests the model as it stands")
    parser.add_argument("--seed", metavar="S", type=common.count, default=0, help="for dealing the rows into folds")
    parser.add_argument(
        "--relearn", action=BooleanOptionalAction, help="learn the arrows in each fold (default: if they were learnt)"
    )
    common.add_reading(parser)
    common.add_json(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    model = common.read_model(options.file)
    with common.progress("Validating") as report:
        table = common.read_data(options)
        result = validate(model, table, options.target, options.folds, options.seed, options.relearn, report)
    if options.json:
        common.print_json(_as_json(result))
        return
    print(result, end="\n\n")
    if result.coverage is not None:
        shares = zip(result.coverage.predicted, result.coverage.observed, strict=True)
        common.print_columns([["Interval", "True values inside"], *([f"{a:.0%}", f"{b:.1%}"] for a, b in shares)])
    else:
        lines = (
            [state, *(f"{n:.8g}" for n in row)] for state, row in zip(result.states, result.confusion, strict=True)
        )
        common.print_columns([["True \\ predicted", *result.states], *lines])


def _as_json(result: Validation) -> dict[str, Any]:
    measures = {
        name.lower().replace(" ", "_"): {
            part: getattr(measure, part) for part in ("value", "baseline", "spread", "folds")
        }
        for name, measure in result.measures.items()
    }
    found = {
        part: getattr(result, part) for part in ("target", "folds", "relearnt", "rows", "scored", "blank", "unscored")
    }
    found |= {"faults": [{"place": place, "reason": reason} for place, reason in result.faults], "measures": measures}
    if result.coverage is not None:
        return found | {"coverage": result.coverage._asdict(), "notes": result.notes}
    return found | {
        "states": result.states,
        "confusion": result.confusion,
        "roc": {state: curve._asdict() for state, curve in result.roc.items()},
        "calibration": {state: bins._asdict() for state, bins in result.calibration.items()},
        "notes": result.notes,
    }
