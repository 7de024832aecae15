"""The things that can be put on the canvas from the palette."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtGui import QCursor

from pgmstudio.figure.shapes import Outline, node_size
from pgmstudio.figure.spacing import free_position, switch_view
from pgmstudio.gui.canvas.membership import settled
from pgmstudio.gui.canvas.region_gestures import drop_region
from pgmstudio.gui.kinds import SOFTMAX, placeholder_formula
from pgmstudio.model import edits, specs
from pgmstudio.model.core import Model
from pgmstudio.model.edits.parts import Clipping, everything
from pgmstudio.model.looks import Point
from pgmstudio.model.textbook import hidden_markov_model
from pgmstudio.model.variable import Role, Variable

if TYPE_CHECKING:
    from pgmstudio.gui.canvas.view import Canvas

MIME_TYPE = "application/x-pgmstudio-stock"
COLUMNS_MIME_TYPE = "application/x-pgmstudio-columns"


class Item(NamedTuple):
    icon: str
    tip: str
    add: Callable[[Canvas, Point], object]


def _node(icon: str, tip: str, spec: Callable[[], specs.Spec]) -> Item:
    """The spec is made late, since one with formulas needs the parser, which would slow the start."""
    return Item(icon, tip, lambda canvas, at: canvas.editor.add_node(at, spec=spec()))


def _add_role(role: Role, canvas: Canvas, at: Point) -> None:
    name, gesture = edits.unused_name(f"{role[0].upper()}1", canvas.document.committed.variables), object()

    def change(model: Model) -> Model:
        model = edits.set_role(edits.add_node(model, name, (round(at[0]), round(at[1]))), name, role)
        return settled(model, canvas.diagram, [name])

    if canvas.document.edit(f"Add {role}", change, gesture):
        canvas.editor.rename(name, gesture)


def _add_hmm(canvas: Canvas, at: Point) -> None:
    made = switch_view(hidden_markov_model(), canvas.document.model.looks.view)
    x, y = made.looks.positions["State"]
    canvas.workspace.insert_requested.emit(
        Clipping(edits.move(made, everything(made), at[0] - x, at[1] - y)), "Add HMM"
    )


STOCK = {
    "Node": Item("circle-outline", "A node with the states yes and no", lambda canvas, at: canvas.editor.add_node(at)),
    "Three levels": Item(
        "signal-cellular-2",
        "A node with the states low, medium and high",
        lambda canvas, at: canvas.editor.add_node(at, ("low", "medium", "high")),
    ),
    "Family": _node(
        "chart-histogram",
        "A named family, such as Poisson or gamma, with formulas for arguments",
        partial(specs.family, "poisson"),
    ),
    "Gaussian": _node("chart-bell-curve", "A normal number, linear in its continuous parents", specs.gaussian),
    "Logistic": _node(
        "chart-bell-curve-cumulative", "A discrete child of continuous parents: logistic, or softmax", lambda: SOFTMAX
    ),
    "Noisy-OR": _node(
        "gate-or", "Each parent may cause it alone. With more states it is a noisy-MAX.", specs.noisy_max
    ),
    "Decision": Item(
        "square-outline", "A choice. Arrows into it say what is known when it is made.", partial(_add_role, "decision")
    ),
    "Utility": Item(
        "hexagon-outline",
        "A gain or a cost for each combination of its parents’ states. Utilities add up.",
        partial(_add_role, "utility"),
    ),
    "Arrow": Item(
        "arrow-top-right",
        "Then drag from one node to another. A drag from a node’s rim always draws an arrow.",
        lambda canvas, _: canvas.start_arrow_tool(1),
    ),
    "Formula": _node("function-variant", "A node that its parents determine", partial(placeholder_formula, "0")),
    "Link": Item(
        "minus",
        "An undirected link with a potential. Then drag from one node to another.",
        lambda canvas, _: canvas.start_arrow_tool(0),
    ),
    "Hidden cause": Item(
        "arrow-top-right-bottom-left",
        "A two-headed arrow, for a hidden common cause. Then drag from one node to another; or Shift-drag from a rim.",
        lambda canvas, _: canvas.start_arrow_tool(2),
    ),
    "Plate": Item("card-outline", "The nodes in it repeat", lambda canvas, at: drop_region(canvas, at, False)),
    "Parameter": _node("circle-medium", "A fixed number with a slider, for formulas to use", specs.parameter),
    "Time": Item(
        "clock-outline", "The nodes in it repeat in every slice", lambda canvas, at: drop_region(canvas, at, True)
    ),
    "HMM": Item("state-machine", "A hidden Markov model", _add_hmm),
    "Note": Item("note-text-outline", "Free text on the canvas", lambda canvas, at: canvas.editor.add_note(at)),
}


def vacant_spot(canvas: Canvas, near: Point | None = None) -> Point:
    """Room for a new node: near this point, or else the pointer, or else the middle of the view."""
    pointer, view = canvas.mapFromGlobal(QCursor.pos()), canvas.document.model.looks.view
    if near is None:
        near = canvas.camera.to_diagram(pointer.toPointF()) if canvas.rect().contains(pointer) else canvas.centre()
    return free_position(canvas.diagram, Outline(*near, *node_size(Variable("Some name"), view)))
