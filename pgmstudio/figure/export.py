"""A model made ready for a figure: placed, in the view asked for, and with numbers for its cards."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

from pgmstudio.engine.beliefs import Beliefs
from pgmstudio.figure.cards import Reading
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.drawing import draw
from pgmstudio.figure.layout import automatic_layout, with_positions
from pgmstudio.figure.slices import ghost_lags
from pgmstudio.figure.spacing import room_between, switch_view
from pgmstudio.figure.svg import to_svg
from pgmstudio.figure.typeset import implied_latex
from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.edits.parts import everything
from pgmstudio.model.focus import Focus, focused
from pgmstudio.model.looks import View
from pgmstudio.model.observations import finding_on
from pgmstudio.model.repetition import instance_name
from pgmstudio.model.series import Series

NOTEBOOK_NODES, NOTEBOOK_ARROWS = 300, 1000
ARROW_ROOM, TIGHTEST, TIGHTENED_NODES = 44, 0.5, 200


def in_view(model: Model, view: View | None) -> Model:
    """With a place for every node. A model that was never drawn is shown in notation, unless `view` says."""
    if not model.looks.positions:
        return automatic_layout(with_looks(model, view=view or "notation"))
    if len(model.looks.positions) < len(model.variables):
        model = with_positions(model)
    if view in (None, model.looks.view):
        return model
    if view == "notation" and model.looks.spread == 1 and len(model.variables) <= TIGHTENED_NODES:
        model = with_looks(model, spread=1 / _tightening(model))
    return switch_view(model, view or model.looks.view)


def _tightening(model: Model) -> float:
    """Circles that stood as far apart as cards would be lost among their arrows."""
    outlines = Diagram(with_looks(model, view="notation")).outlines(everything(model)).values()
    return min(1, max([TIGHTEST, *(1 / (room_between(a, b, ARROW_ROOM) or 1) for a, b in combinations(outlines, 2))]))


def with_names_as_labels(model: Model) -> Model:
    """Before unrolling, so that the copies of a node called x_n are x_0 and x_1, as they would be with that label."""
    bare = (v for v in model.variables.values() if v.repeats and not v.label and model.looks.view == "notation")
    labelled = (replace(v, label=implied_latex(v.name), label_is_latex=True) for v in bare)
    return model.with_variables(*(variable for variable in labelled if variable.latex))


def readings_of(model: Model, beliefs: Beliefs, focus: Focus) -> Mapping[tuple[str, int], Reading]:
    """Of a node that repeats, the instance in focus. The cards of earlier slices stay blank."""
    readings = {(name, lag): Reading() for name in model.variables.in_time for lag in ghost_lags(model)}
    for name in model.variables:
        finding = model.evidence.get(name)
        if isinstance(finding, Series) and (found := focused(model, focus, name)):
            finding = finding_on(model, instance_name(*found.instance))
        posterior = beliefs[name].tolist() if name in beliefs else None
        summary, is_sampled = beliefs.summaries.get(name), name in beliefs.errors
        readings[name, 0] = Reading(finding, posterior, summary, is_sampled, beliefs.options(name))
    return readings


def notebook_svg(model: Model) -> str | None:
    """In notation, which needs no inference. None makes a notebook show the model's text."""
    if not 0 < len(model.variables) <= NOTEBOOK_NODES or len(model.all_arrows) > NOTEBOOK_ARROWS:
        return None
    return to_svg(draw(in_view(model, "notation")))
