"""The Arrange menu: layout, alignment, bends and colours."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pgmstudio.figure.arrange import Axis, align, distribute
from pgmstudio.figure.layout import automatic_layout
from pgmstudio.gui import swatches, theme
from pgmstudio.gui.commands.group_commands import GROUPS, has_parts
from pgmstudio.gui.commands.record import Command, Condition, Menu, has_document, has_nodes, has_selected
from pgmstudio.gui.workers import Job
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow

BEND_STEP = 0.06


def _lay_out(window: MainWindow) -> None:
    document, model, undos = window.document, window.document.committed, window.document.history.undos

    def apply(result: Model | PGMError) -> None:
        if isinstance(result, PGMError):
            window.workspace.hinted.emit(str(result))
        elif document is window.workspace.current:
            window.workspace.settling.emit()
            now = document.committed
            if now.looks is not model.looks or now.all_arrows != model.all_arrows or document.is_undone_since(undos):
                window.workspace.hinted.emit("The layout was dropped, because the diagram changed meanwhile.")
            elif document.edit("Automatic layout", lambda now: replace(now, looks=result.looks)):
                window.canvas.fit()

    sketch = replace(model, evidence=Model().evidence).with_variables(
        *(v.with_each_form(lambda *_: None) for v in model.variables.values())
    )
    window.workspace.long_jobs.submit(Job("Laying out", automatic_layout, (sketch,), apply))


def _can_arrange(count: int) -> Condition:
    return lambda w: has_parts(count)(w) and w.document.lens is None


def _align(title: str, icon: str, axis: Axis, side: float) -> Command:
    def run(window: MainWindow) -> None:
        window.document.edit("Align", lambda _: align(window.canvas.diagram, window.document.selection, axis, side))

    return Command(f"align-{title}", f"Align {title}", run, (), f"align-{icon}", _can_arrange(2))


def _distribute(title: str, icon: str, axis: Axis) -> Command:
    def run(window: MainWindow) -> None:
        window.document.edit("Distribute", lambda _: distribute(window.canvas.diagram, window.document.selection, axis))

    return Command(f"distribute-{title}", f"Distribute {title}", run, (), f"distribute-{icon}-center", _can_arrange(3))


def _bend(name: str, title: str, key: str, step: float) -> Command:
    def change(model: Model, window: MainWindow) -> Model:
        for arrow in window.document.selection.arrows:
            model = edits.bend_arrow(model, arrow, step and model.looks.bends.get(arrow, 0) + step)
        return model

    return Command(
        name,
        title,
        lambda w: w.document.edit(title, lambda model: change(model, w)),
        (key,),
        enabled=lambda w: has_document(w) and w.document.selection.arrows and w.document.lens is None,
        on_canvas=True,
    )


def _color(title: str, color: str | None) -> Command:
    return Command(
        f"color-{title.lower()}", title, lambda w: swatches.paint_selection(w.workspace, color), enabled=has_selected(1)
    )


ARRANGE = Menu(
    "&Arrange",
    [
        Command("layout", "Automatic layout", _lay_out, ("Ctrl+L",), "sitemap-outline", has_nodes),
        Menu(
            "Align",
            [
                _align("left", "horizontal-left", 0, 0),
                _align("centres", "horizontal-center", 0, 0.5),
                _align("right", "horizontal-right", 0, 1),
                None,
                _align("top", "vertical-top", 1, 0),
                _align("middles", "vertical-center", 1, 0.5),
                _align("bottom", "vertical-bottom", 1, 1),
                None,
                _distribute("across", "horizontal", 0),
                _distribute("down", "vertical", 1),
            ],
        ),
        GROUPS,
        None,
        _bend("bend-left", "Bend arrow left", "[", -BEND_STEP),
        _bend("bend-right", "Bend arrow right", "]", BEND_STEP),
        _bend("straighten", "Straighten arrow", "\\", 0),
        None,
        Menu(
            "Colour",
            [
                _color("None", None),
                *(_color(name, color) for name, color in theme.NODE_COLORS.items()),
                Command(
                    "color-other",
                    "Other colour…",
                    lambda w: swatches.choose_color(w.workspace),
                    enabled=has_selected(1),
                ),
            ],
        ),
    ],
)
