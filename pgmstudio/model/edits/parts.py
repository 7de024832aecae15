"""Removing, copying and pasting whole parts of a diagram."""

from collections.abc import Mapping
from dataclasses import replace

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.arrows import remove_arrow, remove_two_headed
from pgmstudio.model.edits.looks import move, next_note, with_looks
from pgmstudio.model.edits.nodes import rename_nodes, unused_name
from pgmstudio.model.looks import Point, Selection, TwoHeaded
from pgmstudio.model.table import Floats

Priors = Mapping[str, Floats]


def everything(model: Model) -> Selection:
    return Selection(tuple(model.variables), (), tuple(model.looks.notes))


def remove(model: Model, selection: Selection, priors: Priors | None = None) -> Model:
    """Children that stay are averaged over the parents that they lose, by `priors` where it has them."""
    gone = {model.variables[name].name for name in selection.nodes}
    cut = [*selection.arrows, *(arrow for arrow in model.all_arrows if not gone.isdisjoint(arrow))]
    for arrow in dict.fromkeys(cut):
        if isinstance(arrow, TwoHeaded):
            model = remove_two_headed(model, *arrow)
        elif arrow[1] not in gone:
            model = remove_arrow(model, *arrow, (priors or {}).get(arrow[0]))
    model = replace(model, marks=model.marks.without(gone))
    looks = model.looks
    return with_looks(
        replace(model, variables=model.variables.without(gone), evidence=model.evidence.without(gone)),
        positions=looks.positions.without(gone),
        colors=looks.colors.without(gone),
        bends=looks.bends.without(arrow for arrow in looks.bends if arrow[1] in gone),
        notes=looks.notes.without(selection.notes),
    )


def extract(model: Model, selection: Selection, priors: Priors | None = None) -> Model:
    """The selected nodes and notes, and the arrows among them, as a model that stands alone."""
    part = remove(model, everything(model) - selection, priors)
    return Model(part.variables, part.evidence, part.looks, marks=part.marks)


def paste(model: Model, part: Model, offset: Point = (0, 0)) -> tuple[Model, Selection]:
    """Add another model's contents under unused names. Also returns what was added."""
    limits.require_model(
        len(model.variables) + len(part.variables), model.variables.table_entries() + part.variables.table_entries()
    )
    taken, names = {*model.variables, *part.variables}, {}
    for name in part.variables:
        if name in model.variables:
            names[name] = unused_name(name, taken)
            taken.add(names[name])
    part = rename_nodes(move(part, everything(part), *offset), names)
    notes = dict(enumerate(part.looks.notes.values(), start=next_note(model)))
    looks, model = model.looks, replace(model, marks=model.marks.updated(part.marks))
    joined = with_looks(
        replace(model.with_variables(*part.variables.values()), evidence=model.evidence.updated(part.evidence)),
        positions=looks.positions.updated(part.looks.positions),
        colors=looks.colors.updated(part.looks.colors),
        bends=looks.bends.updated(part.looks.bends),
        notes=looks.notes.updated(notes),
    )
    return joined, Selection(tuple(part.variables), (), tuple(notes))
