"""A project and a choice of options, made into a figure file. Qt is imported only for a PNG and some PDFs."""

import os
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, get_args

from pgmstudio.engine import service
from pgmstudio.engine.beliefs import Beliefs
from pgmstudio.engine.inference import infer_available
from pgmstudio.engine.settling import is_influence_diagram
from pgmstudio.figure.drawing import Trails, draw
from pgmstudio.figure.export import in_view, readings_of, with_names_as_labels
from pgmstudio.figure.marks import Drawing
from pgmstudio.figure.pdf import BeyondShapes, to_pdf
from pgmstudio.figure.svg import to_svg
from pgmstudio.figure.tikz import tikz_losses, to_tikz
from pgmstudio.figure.unfolding import with_unfolding
from pgmstudio.formats.disk import write_atomically
from pgmstudio.gui.presentation import Presenter, with_unrolled_view
from pgmstudio.model import limits
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.edits.parts import everything
from pgmstudio.model.errors import FileError, InvalidQuery, LossWarning, MissingNumbers, listed
from pgmstudio.model.focus import Focus, instances_in_focus
from pgmstudio.model.looks import TIME, Selection, Unfolding, View
from pgmstudio.model.repetition import node_of, steps_of
from pgmstudio.model.unrolling.excerpt import Excerpt

KINDS = {".svg": "SVG", ".pdf": "PDF", ".png": "PNG", ".tex": "TikZ"}
USUAL_DPI, LARGEST_DPI = 300, 9600
MOST_NODES = 5000


@dataclass(frozen=True)
class Contents:
    """What a figure shows. None is as the project has it, and for `selection` everything."""

    view: View | None = None
    unfolding: Unfolding | None = None
    copies: int | None = None
    selection: Selection | None = None
    trails: Trails | None = None
    legend: bool = False
    notes: bool = True
    focus: Focus = field(default_factory=Focus)
    filtered: bool = False


class Output(NamedTuple):
    """How a figure is written."""

    ending: str = ".svg"
    dpi: float = USUAL_DPI
    transparent: bool = False
    standalone: bool = True


def figure_of(project: Model, contents: Contents, beliefs: Beliefs | None = None, memory: int | None = None) -> Drawing:
    """The bars are computed here, unless `beliefs` has them."""
    if not project.variables:
        raise InvalidQuery("There is nothing to draw: the model has no nodes.")
    limits.require(len(project.variables), MOST_NODES, "The figure", "nodes")
    model, readings, step = _unfolded(in_view(project, contents.view), contents), None, None
    if model.looks.view == "bars":
        readings = readings_of(model, _beliefs(model, contents, memory) if beliefs is None else beliefs, contents.focus)
        step = min(contents.focus.get(TIME, 0), steps_of(model) - 1) if model.variables.in_time else None
    selection = _carried(contents.selection, project, model) if contents.selection else everything(model)
    if not selection:
        raise InvalidQuery("There is nothing to draw: no part of the selection is in this view.")
    selection = selection if contents.notes else replace(selection, notes=())
    shown = instances_in_focus(model, contents.focus) if readings and model.variables.in_plates else []
    footnote = f"The bars are for {', '.join(shown)}" if shown else ""
    return draw(model, selection, contents.trails, readings, contents.legend, step, footnote)


def _unfolded(project: Model, contents: Contents) -> Model:
    unfolding = contents.unfolding or project.looks.unfolding
    if not project.variables.repeats:
        return project
    if unfolding != "unrolled":
        return project if unfolding == project.looks.unfolding else with_unfolding(project, unfolding)
    copies = contents.copies or (project.looks.copies if project.looks.unfolding == "unrolled" else None)
    if project.looks.unfolding == "slices":
        project = with_unfolding(project, "compact")
    return Presenter().shown(with_unrolled_view(with_names_as_labels(project), copies))


def _beliefs(model: Model, contents: Contents, memory: int | None) -> Beliefs:
    if not any(variable.distribution for variable in model.variables.values()):
        return Beliefs()
    if isinstance(model, Excerpt) or is_influence_diagram(model):
        return service.beliefs(model, memory, contents.focus, False)
    places = service.places_in_focus(model, contents.focus)
    try:
        return Beliefs(
            infer_available(model, None, memory, contents.filtered and bool(model.variables.in_time)), places
        )
    except MissingNumbers:  # a sketch has blank cards
        return Beliefs()


def _carried(selection: Selection, project: Model, shown: Model) -> Selection:
    """A selection made in one view, in another: a node stands for all its instances, and an instance for its node."""
    variables = project.variables
    chosen = {*selection.nodes, *(name for arrow in selection.arrows for name in arrow)}
    chosen.update(name for region in selection.regions for name in project.members(region))
    chosen.update([node_of(variables, name) for name in chosen if name not in shown.variables])
    nodes = tuple(name for name in shown.variables if name in chosen or node_of(variables, name) in chosen)
    notes = tuple(note for note in selection.notes if note in shown.looks.notes)
    return Selection(nodes, (), notes, tuple(region for region in selection.regions if region in shown.regions))


def file_contents(drawing: Drawing, output: Output) -> bytes:
    if output.ending == ".tex":
        return to_tikz(drawing, output.standalone).encode()
    if output.ending == ".svg":
        return to_svg(drawing, output.transparent).encode()
    if output.ending == ".pdf":
        with suppress(BeyondShapes):
            return to_pdf(drawing, output.transparent)
    from pgmstudio.gui import picture

    picture.ensure_application()
    return picture.pdf_of(drawing, output.transparent) if output.ending == ".pdf" else picture.png_of(drawing, output)


def losses_of(drawing: Drawing, output: Output) -> list[str]:
    return tikz_losses(drawing) if output.ending == ".tex" else []


def write_figure(project: Model, path: Path, contents: Contents, output: Output) -> list[str]:
    """In the format that the extension names. Returns what that format could not show."""
    output = output._replace(ending=path.suffix.lower())
    if output.ending not in KINDS:
        raise FileError(f"The name “{path.name}” does not say what to write. The endings are {listed(list(KINDS))}.")
    if not isinstance(output.dpi, int | float) or not 1 <= output.dpi <= LARGEST_DPI:
        raise InvalidQuery(f"The resolution must be from 1 to {LARGEST_DPI:,} dots per inch, not {output.dpi!r}.")
    if contents.copies is not None and (not isinstance(contents.copies, int) or contents.copies < 1):
        raise InvalidQuery(f"The number of copies must be a whole number, at least 1, not {contents.copies!r}.")
    for name, value, known in (("view", contents.view, View), ("unfolding", contents.unfolding, Unfolding)):
        if value is not None and value not in get_args(known):
            raise InvalidQuery(f"There is no {name} “{value}”. There are {listed(get_args(known))}.")
    contents = replace(contents, unfolding=contents.unfolding or ("unrolled" if contents.copies else None))
    drawing = figure_of(project, contents)
    write_atomically(path, file_contents(drawing, output))
    return losses_of(drawing, output)


def render(
    model: Model,
    path: str | os.PathLike[str],
    *,
    view: View | None = None,
    unfolding: Unfolding | None = None,
    copies: int | None = None,
    nodes: Iterable[str] | None = None,
    legend: bool = False,
    notes: bool = True,
    transparent: bool = False,
    dpi: float = USUAL_DPI,
    standalone: bool = True,
) -> None:
    """Write the model's diagram as .svg, .pdf, .png or .tex (TikZ), laid out if it has no positions.

    `view` is "notation" or "bars", and `unfolding` "compact", "slices" or "unrolled", with so many `copies`.
    """
    require_model(model)
    selection = None if nodes is None else Selection(tuple(model.variables.checked(nodes)))
    if selection is not None and not selection:
        raise InvalidQuery("There is nothing to draw: no nodes are given.")
    contents = Contents(view, unfolding, copies, selection, legend=legend, notes=notes)
    for loss in write_figure(model, Path(path), contents, Output("", dpi, transparent, standalone)):
        warnings.warn(loss, LossWarning, stacklevel=2)
