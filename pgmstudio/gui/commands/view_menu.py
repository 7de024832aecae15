"""The View and Help menus."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from pgmstudio.figure.spacing import switch_view
from pgmstudio.gui.commands.group_commands import FOCUS
from pgmstudio.gui.commands.record import Command, Menu, Standard, always, has_document
from pgmstudio.gui.commands.repeat_menu import UNFOLDINGS
from pgmstudio.gui.dialogs.help import show_about, show_keys, show_manual
from pgmstudio.gui.docks.arrangement import DOCKS, Spec
from pgmstudio.gui.kinds import with_factors_shown
from pgmstudio.model.looks import View

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow


def _view(view: View, key: str, icon: str) -> Command:
    def run(window: MainWindow) -> None:
        if window.document.model.looks.view != view:
            window.document.edit_project(f"Show {view}", lambda model: switch_view(model, view))

    return Command(view, view.title(), run, (key,), icon, checked=lambda w: w.document.model.looks.view == view)


def _option(name: str, title: str) -> Command:
    def is_on(window: MainWindow) -> bool:
        return window.workspace.settings.flag(name, True)

    def run(window: MainWindow) -> None:
        window.workspace.settings.set(name, not is_on(window))
        window.canvas.overview.follow_camera()

    return Command(name, title, run, checked=is_on)


def _theme(choice: str, title: str) -> Command:
    def run(window: MainWindow) -> None:
        window.workspace.settings.set("theme", choice)
        window.apply_theme()

    return Command(
        f"theme-{choice}",
        title,
        run,
        enabled=always,
        checked=lambda w: w.workspace.settings.text("theme", "system") == choice,
    )


def _dock(spec: Spec) -> Command:
    return Command(
        spec.command,
        spec.title,
        lambda w: w.docks.bring_up(spec.panel),
        (spec.shortcut,) if spec.shortcut else (),
        spec.icon,
    )


def _docks() -> list[Command | None]:
    groups = groupby(DOCKS, lambda spec: spec.at_first or spec.aim)
    return [item for _, specs in groups for item in (*map(_dock, specs), None)]


def _focus_canvas(window: MainWindow) -> None:
    window.banner.hide()
    window.activateWindow()
    window.canvas.setFocus()


VIEW = Menu(
    "&View",
    [
        _view("notation", "Ctrl+1", "graph-outline"),
        _view("bars", "Ctrl+2", "chart-gantt"),
        Command(
            "factor-graph",
            "Factor graph",
            lambda w: w.document.edit_project(
                "Switch view", lambda m: with_factors_shown(m, not m.looks.shows_factors)
            ),
            checked=lambda w: w.document.model.looks.shows_factors,
        ),
        None,
        *UNFOLDINGS,
        None,
        Command(
            "zoom-in", "Zoom in", lambda w: w.canvas.zoom_by(1.25), (Standard.ZoomIn, "Ctrl+="), "magnify-plus-outline"
        ),
        Command("zoom-out", "Zoom out", lambda w: w.canvas.zoom_by(0.8), (Standard.ZoomOut,), "magnify-minus-outline"),
        Command("actual-size", "Actual size", lambda w: w.canvas.zoom_by(1 / w.canvas.camera.zoom), ("Ctrl+9",)),
        Command("fit", "Fit diagram", lambda w: w.canvas.fit(), ("Ctrl+0",), "fit-to-screen-outline"),
        Command(
            "fit-selection",
            "Fit selection",
            lambda w: w.canvas.fit(w.document.selection),
            ("F",),
            enabled=lambda w: has_document(w) and w.document.selection,
            on_canvas=True,
        ),
        FOCUS,
        None,
        _option("overview", "Overview map"),
        _option("snap", "Snap to other nodes"),
        Menu("Theme", [_theme("system", "Follow the system"), _theme("light", "Light"), _theme("dark", "Dark")]),
        None,
        Menu("Docks", [*_docks(), Command("reset-docks", "Reset docks", lambda w: w.docks.reset())]),
        Command("toggle-docks", "Hide or show the docks", lambda w: w.docks.toggle(), ("Ctrl+.",)),
        Command("canvas", "Go to canvas", _focus_canvas, ("Alt+0",)),
        Command("next-tab", "Next project", lambda w: w.tabs.step(1), ("Ctrl+Tab", "Ctrl+PgDown")),
        Command("previous-tab", "Previous project", lambda w: w.tabs.step(-1), ("Ctrl+Shift+Tab", "Ctrl+PgUp")),
    ],
)

HELP = Menu(
    "&Help",
    [
        Command("manual", "Manual", show_manual, ("F1",), "help-circle-outline", always),
        Command("tour", "Guided tour", lambda w: w.tour.start(), (), "map-marker-path", always),
        Command("keys", "Mouse and keyboard", show_keys, ("Shift+F1",), "keyboard-outline", always),
        Command("about", "About PGM Studio", show_about, enabled=always),
    ],
)
