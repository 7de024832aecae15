"""From a diagram to the marks of a figure. Every kind of file is written from these."""

from collections.abc import Mapping

from pgmstudio.figure.cards import Reading
from pgmstudio.figure.drawing.arrows import arrow_tags, bundles, factors, lines, single_arrows
from pgmstudio.figure.drawing.backdrop import frames, notes
from pgmstudio.figure.drawing.nodes import boxes, node_marks, node_tags, node_title, rings
from pgmstudio.figure.drawing.subject import Subject, Trails, names_in
from pgmstudio.figure.legend import legend
from pgmstudio.figure.lettering import plain
from pgmstudio.figure.marks import Drawing, Label, Mark
from pgmstudio.figure.opening import with_collapsed
from pgmstudio.figure.placing import Room, beside
from pgmstudio.model.core import Model
from pgmstudio.model.edits.parts import everything
from pgmstudio.model.grouping import collapsed_groups, with_contents
from pgmstudio.model.looks import Selection

__all__ = ["Trails", "draw"]
FOOTNOTE_SIZE = 12


def draw(
    model: Model,
    selection: Selection | None = None,
    trails: Trails | None = None,
    readings: Mapping[tuple[str, int], Reading] | None = None,
    with_legend: bool = False,
    step: int | None = None,
    footnote: str = "",
) -> Drawing:
    """`readings` fill the cards, by node and lag, and are of the slice `step`. A box that is partly selected opens."""
    selection = everything(model) if selection is None else with_contents(model.looks, selection)
    chosen = names_in(model, selection)
    cut = [
        g
        for g, held in collapsed_groups(model).items()
        if {n in chosen for n in held if n in model.variables} == {True, False}
    ]
    marks = _marks(Subject(with_collapsed(model, cut, False), selection, trails or Trails(), readings or {}), step)
    if footnote:
        left, _, _, bottom = Drawing.cropped(marks).bounds
        marks.append(Label(plain(footnote, FOOTNOTE_SIZE), (left + FOOTNOTE_SIZE, bottom + FOOTNOTE_SIZE / 2), 0))
    return Drawing.cropped([*marks, *legend(marks)] if with_legend else marks, model.title)


def _marks(subject: Subject, step: int | None) -> list[Mark]:
    framed = list(frames(subject, step))
    marks: list[Mark] = [*(shape for shape, _ in framed), *notes(subject), *rings(subject)]
    marks += factors(subject) if subject.model.looks.shows_factors else [*single_arrows(subject), *bundles(subject)]
    marks += boxes(subject)
    marks += [*lines(subject), *(mark for key in subject.outlines for mark in node_marks(subject, *key))]
    dots = (key for key in subject.outlines if subject.model.variables[key[0]].is_parameter)
    choices = [
        *(corners for _, corners in framed),
        *(beside(subject.outlines[key], node_title(subject, *key)) for key in dots),
        *arrow_tags(subject),
        *node_tags(subject),
    ]
    return [*marks, *map(Room(marks).take, choices)] if choices else marks
