"""What the docks that learn ask a worker for. This must not import Qt."""

import warnings
from contextlib import suppress
from pathlib import Path

from msgspec.structs import asdict

from pgmstudio.engine import versions
from pgmstudio.figure.layout import screen_layout
from pgmstudio.formats.files import read_file
from pgmstudio.gui.attached import Attached, table_of
from pgmstudio.gui.data_edits import with_nodes
from pgmstudio.gui.worker_process import report, show
from pgmstudio.learning import validation
from pgmstudio.learning.parameters.fitting import Fit, fit_report
from pgmstudio.learning.prediction import Scoring, write_predictions
from pgmstudio.learning.structure import search
from pgmstudio.learning.structure.comparison import compare_structures
from pgmstudio.learning.structure.testing import Check, check_independences
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.learning import Fitting, Search


def learn(model: Model, data: Attached, settings: Search, arrange: bool) -> tuple[Model, list[str]]:
    model = model if model.variables else with_nodes(model, data)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        learnt = search.learn(table_of(data), model, columns=(), progress=report, **asdict(settings))
    return screen_layout(learnt) if arrange else learnt, [str(each.message) for each in caught]


def fit(model: Model, data: Attached | None, settings: Fitting) -> Fit:
    return fit_report(model, None if data is None else table_of(data), settings, report, lambda *point: show(point))


def validate(model: Model, data: Attached, target: str, folds: int, seed: int, relearn: bool) -> validation.Validation:
    return validation.validate(model, table_of(data), target, folds, seed, relearn, report)


def predict(model: Model, data: Attached, targets: list[str], output: Path, memory: int | None) -> Scoring:
    """The file is streamed, unless it needs the settings that were chosen for reading it."""
    is_plain = (data.sheet, data.header, data.decimal) == (None, None, None)
    source = data.path if is_plain else table_of(data)
    return write_predictions(model, source, targets, output, memory=memory, progress=report)


def compare(
    first: Model | Path, second: Model, targets: list[str], data: Attached | None, memory: int | None
) -> tuple[versions.Differences, list[str]]:
    """And sentences on what data could say of the two, or on why the targets have no answer."""
    first, remarks = read_file(first).model if isinstance(first, Path) else first, []
    try:
        found = versions.compare(first, second, targets, memory=memory, progress=report)
    except PGMError as error:
        found, remarks = versions.compare(first, second), [str(error)]
    if any(change.kind.startswith("Arrow") for change in found.changes):
        with suppress(PGMError):  # equivalence is defined for plain networks alone
            is_equivalent = compare_structures(first, second).is_equivalent
            remarks += ["Both imply the same independences, so data cannot tell them apart."] * is_equivalent
        try:
            if data is not None and (scores := compare_structures(first, second, table_of(data)).scores):
                remarks += ["BIC on the open table: {:,.1f} before, {:,.1f} now. Higher is better.".format(*scores)]
        except PGMError as error:
            remarks.append(str(error))
    return found, remarks


def check(model: Model, data: Attached, alpha: float) -> Check:
    table = table_of(data)
    missing = {name: choice.missing for name, choice in data.choices if choice.missing and name in table.columns}
    return check_independences(model, table, alpha, missing=missing, progress=report)
