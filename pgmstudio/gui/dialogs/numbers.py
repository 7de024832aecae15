"""Giving states numbers or intervals, and cutting a number into states."""

from functools import partial
from itertools import pairwise

from PySide6.QtWidgets import QWidget

from pgmstudio.engine.discretisation import discretise
from pgmstudio.gui.dialogs.prompts import ask_for_text
from pgmstudio.gui.workers import Cancelled, Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidModel, PGMError, listed
from pgmstudio.model.numbers import format_number, parse_limit


def _numbers(text: str) -> list[float]:
    return [parse_limit(word.rstrip(",")) for word in text.replace(";", " ").split()]


def ask_for_state_numbers(parent: QWidget, workspace: Workspace, name: str) -> None:
    document = workspace.current
    assert document is not None
    domain, count = document.model.variables[name].discrete, len(document.model.variables[name].states)
    old = [domain.intervals[0][0], *(high for _, high in domain.intervals)] if domain.intervals else domain.values or ()
    shown = " ".join(format_number(each, 15) for each in old)
    prompt = (
        f"A number for each state, with spaces between: {listed([state[:20] for state in domain.states], 4)}.\n"
        f"Or {count + 1} rising numbers, the ends of their intervals; inf is an open end.\nLeave it empty for neither."
    )

    def change(model: Model, text: str) -> Model:
        numbers = _numbers(text)
        if len(numbers) not in (0, count, count + 1):
            raise InvalidModel(
                f"{name} needs {count} numbers, for {listed(domain.states)}, or {count + 1} ends of intervals."
            )
        if len(numbers) > count:
            return edits.set_state_numbers(model, name, intervals=list(pairwise(numbers)))
        return edits.set_state_numbers(model, name, numbers or None)

    text = ask_for_text(parent, f"Numbers for {name}", prompt, shown)
    while text not in (None, shown) and not document.edit("Number states", partial(change, text=text or "")):
        text = ask_for_text(parent, f"Numbers for {name}", prompt, text or "")


def ask_to_discretise(parent: QWidget, workspace: Workspace, name: str) -> None:
    document = workspace.current
    assert document is not None
    prompt = (
        "How many states, equally probable beforehand?\nOr the places to cut, after the word “at”, such as: at 0 2.5 10"
    )
    if not (text := (ask_for_text(parent, f"Discretise {name}", prompt, "8") or "").strip()):
        return
    before, undos, cuts = document.committed, document.history.undos, None
    if not text.isdecimal():
        try:
            cuts = _numbers(text.removeprefix("at"))
        except PGMError as error:
            workspace.failed.emit(str(error))
            return

    def done(result: Model | PGMError) -> None:
        if isinstance(result, Model) and document.committed is before and not document.is_undone_since(undos):
            if document.edit("Discretise", lambda _: result) and workspace.current is document:
                workspace.reveal_requested.emit(document.selection)  # its card has grown
        elif not isinstance(result, Cancelled):
            workspace.failed.emit(
                str(result)
                if isinstance(result, PGMError)
                else f"The model changed meanwhile, so {name} was not discretised."
            )

    workspace.long_jobs.submit(
        Job("Discretising", partial(discretise, cuts=cuts), (before, name, int(text) if cuts is None else 0), done)
    )
