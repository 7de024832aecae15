"""The canvas's own keys: arrows to nudge and to get about, digits to observe, F2 to rename a group."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from pgmstudio.gui.canvas.gestures import Keys
from pgmstudio.model import edits
from pgmstudio.model.findings import Observed
from pgmstudio.model.looks import Point, Selection

if TYPE_CHECKING:
    from pgmstudio.gui.canvas.view import Canvas

_DIRECTIONS = {
    Qt.Key.Key_Left.value: (-1, 0),
    Qt.Key.Key_Right.value: (1, 0),
    Qt.Key.Key_Up.value: (0, -1),
    Qt.Key.Key_Down.value: (0, 1),
}
PAN_PIXELS = 60


def handle(canvas: Canvas, event: QKeyEvent, gesture: object) -> bool:
    """Returns whether the key meant something. A held key passes the same `gesture` each time."""
    document, keys, name = canvas.document, event.modifiers(), canvas.document.node
    selection = document.selection
    if direction := _DIRECTIONS.get(event.key()):
        if keys & (Keys.ControlModifier | Keys.AltModifier):
            _select_towards(canvas, direction, bool(keys & Keys.ShiftModifier))
        elif (selection.members or selection.regions or selection.groups) and document.lens is None:
            dx, dy = (way * (10 if keys & Keys.ShiftModifier else 1) for way in direction)
            document.edit("Nudge", lambda model: edits.move(model, selection, dx, dy), gesture)
        else:
            canvas.look(canvas.camera.panned(QPointF(*direction) * -PAN_PIXELS))
        return True
    if event.key() == Qt.Key.Key_F2 and len(selection) == len(selection.groups) == 1:
        canvas.editor.rename_group(selection.groups[0])
        return True
    if name is not None and Qt.Key.Key_0.value <= event.key() <= Qt.Key.Key_9.value:
        number, states = event.key() - Qt.Key.Key_0.value, document.model.variables[name].states
        if number == 0:
            document.edit("Retract finding", lambda model: edits.set_finding(model, document.subject(name), None))
        elif number <= len(states):
            document.toggle(name, Observed(states[number - 1]))
        return True
    return False


def _select_towards(canvas: Canvas, direction: Point, adding: bool) -> None:
    diagram, selection = canvas.diagram, canvas.document.selection
    origin = next(reversed(diagram.items(selection).values()), None)
    x, y = origin.centre if origin else canvas.centre()

    def distance(centre: Point) -> float:
        ahead = (centre[0] - x) * direction[0] + (centre[1] - y) * direction[1]
        aside = abs((centre[0] - x) * direction[1] - (centre[1] - y) * direction[0])
        return math.hypot(ahead, aside) if origin is None else ahead + 2 * aside if ahead > 0 else math.inf

    choices = [(distance(o.centre), Selection(nodes=(name,))) for name, o in diagram.nodes.shapes.items()]
    choices += [(distance(o.centre), Selection(notes=(key,))) for key, o in diagram.notes.shapes.items()]
    choices += [(distance(o.centre), Selection(groups=(name,))) for name, o in diagram.boxes.shapes.items()]
    nearest, found = min(choices, key=lambda choice: choice[0], default=(math.inf, selection))
    if nearest < math.inf:
        canvas.document.select((selection - found) | found if adding else found)
        canvas.reveal(found)
