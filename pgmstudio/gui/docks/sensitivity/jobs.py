"""What the Sensitivity dock asks its worker. It must not import Qt."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from pgmstudio.engine.sensitivity.analysis import Sensitivity, sensitivity
from pgmstudio.engine.sensitivity.entries import Entry, Spread
from pgmstudio.engine.sensitivity.records import Bar, Change, Curve, Watched
from pgmstudio.engine.settling import UNDER_POLICIES
from pgmstudio.gui.worker_process import report
from pgmstudio.model.core import Model
from pgmstudio.model.edits.regions import with_first_instances
from pgmstudio.model.unrolling.excerpt import whole_behind

MOST_ROWS, POINTS = 50, 201
NOTHING_WANTED = "Type the value that the target should have, to see which one entry could give it."
T = TypeVar("T")


class Question(NamedTuple):
    """A model with time or plates is asked as far as it bears on the unrolled view, which has so many `copies`."""

    model: Model
    copies: int
    target: str
    state: str | None
    memory: int | None


class Found(NamedTuple, Generic[T]):
    watched: Watched
    caveat: str
    items: Sequence[T]
    why_none: str = ""


def _analysed(question: Question, spread: Spread | str = "10%") -> Sensitivity:
    model, copies = question.model, question.copies
    steps = None
    if model.variables.repeats:
        whole = whole_behind(model, copies)
        model = whole or with_first_instances(model, copies)
        steps = (whole.time.steps if whole else copies) if model.variables.in_time else None
    target, state, memory = question[2:]
    return sensitivity(model, target, state, spread=spread, steps=steps, memory=memory, progress=report)


def _found(result: Sensitivity, items: Sequence[T], why_none: str = "") -> Found[T]:
    """The row of the target already says when the best policies are held."""
    return Found(result.watched, result.caveat.removeprefix(UNDER_POLICIES).strip(), items, why_none)


def bars(question: Question, spread: Spread) -> Found[Bar]:
    result = _analysed(question, spread)
    why_none = f"No entry moves {result.text} when it is varied {spread}."
    return _found(result, result.bars(MOST_ROWS), why_none)


def curve(question: Question, entry: Entry, start: float | None, end: float | None, whole: bool) -> Found[Curve]:
    result = _analysed(question)
    return _found(result, [result.curve(entry, start, end, POINTS, whole)])


def changes(question: Question, wanted: float | None, by: str, locked: tuple[str, ...]) -> Found[Change]:
    result = _analysed(question)
    if wanted is None:
        return _found(result, (), NOTHING_WANTED)
    found = result.changes(wanted, MOST_ROWS, by, locked)
    return _found(result, found, result.why_no_change(wanted))
