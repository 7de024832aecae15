"""A project made into a report file. Qt is imported only for a PDF."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, get_args

from pgmstudio.engine.memory import budget
from pgmstudio.figure.marks import Drawing
from pgmstudio.figure.report.blocks import PAGE, SHEET
from pgmstudio.figure.report.contents import compose
from pgmstudio.figure.report.page import to_html
from pgmstudio.figure.report.workbook import to_workbook
from pgmstudio.formats.disk import replacing
from pgmstudio.gui.figures import Contents, figure_of
from pgmstudio.gui.worker_process import report
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.errors import FileError, InvalidQuery, LossWarning, PGMError, listed
from pgmstudio.model.looks import View
from pgmstudio.model.progress import part_of

KINDS = {".html": "Web page", ".pdf": "PDF", ".xlsx": "Excel workbook"}
PAPERS = ("A4", "Letter")
_COMPUTING = 0.8
"""Its share of the progress; the rest is writing."""


class Choices(NamedTuple):
    sections: Iterable[str] | None = None
    targets: Sequence[str] = ()
    title: str = ""
    view: View | None = None
    paper: str = "A4"
    memory: float | str | None = None


def _diagram(model: Model, choices: Choices) -> Drawing:
    """Bars that cannot be computed are no reason to do without the diagram."""
    contents, limit = Contents(choices.view), budget(choices.memory)
    try:
        return figure_of(model, contents, None, limit)
    except PGMError:
        return figure_of(model, replace(contents, view="notation"))


def make_report(model: Model, path: Path, choices: Choices, progress: Callable[[float], None] = report) -> list[str]:
    """In the format that the extension names. Returns what could not be computed, which the report also says."""
    ending = ".html" if path.suffix.lower() == ".htm" else path.suffix.lower()
    if ending not in KINDS:
        raise FileError(f"The name “{path.name}” does not say what to write. The endings are {listed(list(KINDS))}.")
    for name, value, known in (("view", choices.view or "bars", get_args(View)), ("paper", choices.paper, PAPERS)):
        if value not in known:
            raise InvalidQuery(f"There is no {name} “{value}”. There are {listed(known)}.")
    drawing, room = (None, SHEET) if ending == ".xlsx" else (partial(_diagram, model, choices), PAGE)
    title = choices.title.strip() or model.title.strip() or path.stem
    computing, writing = part_of(progress, 0, _COMPUTING), part_of(progress, _COMPUTING, 1 - _COMPUTING)
    with replacing(path) as file:  # first, so that a place that cannot be written is told before the work
        made = compose(model, choices.sections, choices.targets, title, drawing, room, choices.memory, computing)
        if ending == ".pdf":
            from pgmstudio.gui.report_pdf import to_pdf

            file.write(to_pdf(made, choices.paper, writing))
        else:
            file.write(to_workbook(made) if ending == ".xlsx" else to_html(made).encode(errors="replace"))
    return list(made.gaps)


def write_report(
    model: Model,
    path: str | os.PathLike[str],
    *,
    targets: Iterable[str] = (),
    sections: Iterable[str] | None = None,
    title: str = "",
    view: View | None = None,
    paper: str = "A4",
    memory: float | str | None = None,
    progress: Callable[[float], None] | None = None,
) -> None:
    """Write a report as one .html, .pdf or .xlsx file, under the project's saved evidence.

    The sections are diagram, notes, posteriors, cases, decisions, information, impacts, sensitivity and tables.
    By default it has those with something to say; information, impacts and sensitivity need `targets`.
    What cannot be computed gives its reason in the report, and a LossWarning.
    """
    require_model(model)
    names = [targets] if isinstance(targets, str) else list(dict.fromkeys(targets or ()))
    for gap in make_report(model, Path(path), Choices(sections, names, title, view, paper, memory), progress or report):
        warnings.warn(gap, LossWarning, stacklevel=2)
