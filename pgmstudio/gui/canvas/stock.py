"""The things that can be put on the canvas from the palette."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtGui import QCursor

from pgmstudio.figure.shapes import Outline, node_size
from pgmstudio.figure.spacing import free_position
from pgmstudio.gui.kinds import SOFTMAX, placeholder_formula
from pgmstudio.model import specs
from pgmstudio.model.looks import Point
from pgmstudio.model.variable import Variable

if TYPE_CHECKING:
    from pgmstudio.gui.canvas.view import Canvas

MIME_TYPE = "application/x-pgmstudio-stock"


class Item(NamedTuple):
    icon: str
    tip: str
    add: Callable[[Canvas, Point], object]


def _node(icon: str, tip: str, spec: specs.Spec) -> Item:
    return Item(icon, tip, lambda canvas, at: canvas.editor.add_node(at, spec=spec))


STOCK = {
    "Node": Item("circle-outline", "A node with the states yes and no", lambda canvas, at: canvas.editor.add_node(at)),
    "Three levels": Item(
        "signal-cellular-2",
        "A node with the states low, medium and high",
        lambda canvas, at: canvas.editor.add_node(at, ("low", "medium", "high")),
    ),
    "Gaussian": _node("chart-bell-curve", "A normal number, linear in its continuous parents", specs.gaussian()),
    "Family": _node(
        "chart-histogram",
        "A named family, such as Poisson or gamma, with formulas for arguments",
        specs.family("poisson"),
    ),
    "Formula": _node("function-variant", "A node that its parents determine", placeholder_formula("0")),
    "Noisy-OR": _node(
        "gate-or", "Each parent may cause it alone. With more states it is a noisy-MAX.", specs.noisy_max()
    ),
    "Logistic": _node(
        "chart-bell-curve-cumulative", "A discrete child of continuous parents: logistic, or softmax", SOFTMAX
    ),
    "Parameter": _node("circle-medium", "A fixed number with a slider, for formulas to use", specs.parameter()),
    "Arrow": Item(
        "arrow-top-right",
        "Then drag from one node to another. A drag from a node’s rim always draws an arrow.",
        lambda canvas, _: canvas.start_arrow_tool(1),
    ),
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
    "Note": Item("note-text-outline", "Free text on the canvas", lambda canvas, at: canvas.editor.add_note(at)),
}


def vacant_spot(canvas: Canvas, near: Point | None = None) -> Point:
    """Room for a new node: near this point, or else the pointer, or else the middle of the view."""
    pointer, view = canvas.mapFromGlobal(QCursor.pos()), canvas.document.model.looks.view
    if near is None:
        near = canvas.camera.to_diagram(pointer.toPointF()) if canvas.rect().contains(pointer) else canvas.centre()
    return free_position(canvas.diagram, Outline(*near, *node_size(Variable("Some name"), view)))
