"""The commands for time and plates."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from pgmstudio.figure.regions import regions_at
from pgmstudio.figure.room import with_room_made
from pgmstudio.figure.shapes import holds
from pgmstudio.formats.data import is_table_file
from pgmstudio.gui.canvas.region_gestures import surround_selection
from pgmstudio.gui.canvas.stock import STOCK, vacant_spot
from pgmstudio.gui.commands.analyse_menu import pages_of
from pgmstudio.gui.commands.record import Command, Menu, has_document, has_one_node
from pgmstudio.gui.dialogs.picker import Entry, Picker
from pgmstudio.gui.docks.series.instances import Instances
from pgmstudio.gui.docks.series.timeline import Timeline
from pgmstudio.gui.docks.series.values import Values
from pgmstudio.gui.kinds import kind_of
from pgmstudio.gui.view_bar import TITLES, unfold, unroll_to_new_project
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.findings import Shaded
from pgmstudio.model.looks import TIME, Selection, Unfolding

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow


def repeats(window: MainWindow) -> bool:
    return has_document(window) and window.document.project.variables.repeats


def _has_time(window: MainWindow) -> bool:
    return has_document(window) and bool(window.document.project.variables.in_time)


def _is_drawable(window: MainWindow) -> bool:
    return has_document(window) and not window.document.is_unrolled


def _unfolding(unfolding: Unfolding, key: str) -> Command:
    return Command(
        f"unfold-{unfolding}",
        TITLES[unfolding][0],
        lambda w: unfold(w.document, unfolding),
        (key,),
        enabled=_has_time if unfolding == "slices" else repeats,
        checked=lambda w: w.document.project.looks.unfolding == unfolding,
    )


def _add_lagged(window: MainWindow) -> None:
    document, source = window.document, window.node

    def entry(target: str) -> Entry:
        def connect() -> None:
            if document.edit("Add arrow", lambda model: edits.add_arrow(model, source, target, lag=1)):
                window.workspace.reveal(Selection(nodes=(target,)))

        is_there = document.model.variables[target].link(source, 1) is not None
        return Entry(target, "is already a child" * is_there, None if is_there else connect)

    Picker(window, f"Arrow from {source} to the next slice’s…", list(map(entry, document.model.variables.in_time)))


def _shade(window: MainWindow) -> None:
    document = window.document
    wanted = None if _is_shaded(window) else Shaded()
    names = [name for name in document.selection.nodes if wanted is None or name not in document.model.evidence]
    document.edit("Shade", lambda model: edits.set_findings(model, dict.fromkeys(names, wanted)))


def _is_shaded(window: MainWindow) -> bool:
    names = window.document.selection.nodes
    return bool(names) and all(window.document.model.evidence.get(name) == Shaded() for name in names)


def _step(name: str, title: str, key: str, by: int) -> Command:
    return Command(
        name, title, lambda w: w.document.set_step(w.document.step + by), (key,), "", _has_time, on_canvas=True
    )


def _has_plates(window: MainWindow) -> bool:
    return has_document(window) and bool(window.document.project.variables.in_plates)


def instance_values(window: MainWindow) -> Values:
    return window.docks.bring_up(Instances).turn_to(Values)


def take_dropped_file(window: MainWindow, path: Path, at: QPointF) -> None:
    """On a diagram that repeats, or on its docks, a table goes to that plate, or to time. Any other drop opens."""
    if not (repeats(window) and is_table_file(path)):
        window.storage.open(path)
        return
    canvas, frames = window.canvas, window.docks.frames
    point, bounds = canvas.camera.to_diagram(canvas.mapFromGlobal(at)), canvas.diagram.bounds()
    is_on_diagram = _is_over(canvas, at) and bounds is not None and holds(bounds, point)
    under = regions_at(canvas.diagram.regions, point) if is_on_diagram else frozenset()
    plate = next((region for region in reversed(canvas.diagram.regions) if region in under - {TIME}), None)
    if plate is None and _has_time(window) and (is_on_diagram or _is_over(frames[Timeline], at)):
        window.docks.bring_up(Timeline).load(path)
    elif is_on_diagram or (_has_plates(window) and _is_over(frames[Instances], at)):
        instance_values(window).load(path, plate)
    else:
        window.storage.open(path)


def _is_over(widget: QWidget, at: QPointF) -> bool:
    is_in_front = widget.isVisible() and not widget.property("behind")
    return is_in_front and widget.rect().contains(widget.mapFromGlobal(at).toPoint())


def _prior(name: str, title: str, shared: bool) -> Command:
    def has_table(window: MainWindow) -> bool:
        variable = window.document.model.variables[window.node] if has_one_node(window) else None
        return (
            variable is not None and kind_of(variable) == "Table" and (shared or variable.repeats or bool(variable.tie))
        )

    def change(model: Model, node: str) -> Model:
        changed = edits.add_prior(model, node, shared)
        return with_room_made(changed, [each for each in changed.variables if each not in model.variables], model)

    def run(window: MainWindow) -> None:
        if window.document.edit("Give a prior", lambda model: change(model, window.node)):
            window.canvas.fit()

    return Command(name, title, run, enabled=has_table)


SHADE = Command(
    "shade",
    "Shade as observed",
    _shade,
    ("S",),
    enabled=lambda w: has_document(w) and w.document.selection.nodes,
    checked=_is_shaded,
    on_canvas=True,
)
UNFOLDINGS = [_unfolding("compact", "Ctrl+3"), _unfolding("slices", "Ctrl+4"), _unfolding("unrolled", "Ctrl+5")]
REPEAT = Menu(
    "&Repeat",
    [
        Command(
            "add-plate",
            "Put a plate round the selection",
            lambda w: surround_selection(w.canvas, False),
            ("Shift+P",),
            "card-outline",
            _is_drawable,
            on_canvas=True,
        ),
        Command(
            "add-time",
            "Repeat the selection in time",
            lambda w: surround_selection(w.canvas, True),
            ("Shift+T",),
            "clock-outline",
            _is_drawable,
            on_canvas=True,
        ),
        Command(
            "add-lagged",
            "Add lagged arrow to…",
            _add_lagged,
            ("L",),
            "arrow-u-right-top",
            lambda w: has_one_node(w) and w.document.model.variables[w.node].in_time,
            on_canvas=True,
        ),
        Command(
            "add-hmm",
            "Add hidden Markov model",
            lambda w: STOCK["HMM"].add(w.canvas, vacant_spot(w.canvas)),
            enabled=_is_drawable,
        ),
        None,
        Command("timeline", "Timeline", lambda w: w.docks.bring_up(Timeline), enabled=_has_time),
        Command(
            "load-sequences",
            "Load sequences from a file…",
            lambda w: w.docks.bring_up(Timeline).load(),
            enabled=_has_time,
        ),
        _step("next-slice", "Next slice", ".", 1),
        _step("previous-slice", "Previous slice", ",", -1),
        None,
        Menu("Instances", pages_of(Instances)),
        Command("bind-data", "Bind a table to the plates…", lambda w: instance_values(w).load(), enabled=_has_plates),
        _prior("add-prior", "Give the table a prior", True),
        _prior("add-own-priors", "Give each instance or tied node a prior", False),
        None,
        Command(
            "unroll",
            "Unroll to a new project",
            lambda w: unroll_to_new_project(w.workspace, w.document),
            enabled=repeats,
        ),
    ],
)
