"""How quickly the real window responds. It needs a display; xvfb-run will do."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from benchmarks.common import network_path, parser
from pgmstudio.figure.layout import automatic_layout
from pgmstudio.gui.app import open_window
from pgmstudio.gui.canvas.camera import Camera
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.independence.one_node import OneNode
from pgmstudio.gui.docks.independence.separation import Separation
from pgmstudio.gui.docks.samples.dock import Samples
from pgmstudio.gui.docks.series.curve import CurvePage
from pgmstudio.gui.docks.series.instances import Instances
from pgmstudio.gui.docks.series.timeline import Timeline
from pgmstudio.gui.docks.table.editor import TableEditor
from pgmstudio.gui.document import Document
from pgmstudio.gui.workers import Job
from pgmstudio.model.looks import Selection
from tests.gui.user import NO_KEYS, User

SHOW = """
from pgmstudio.cli import main
from pgmstudio.gui import app
window = app.open_window()
while not window.windowHandle().isExposed():
    app.QApplication.processEvents()
app.QApplication.processEvents()
print(flush=True)
window.shut_down()
"""


def report(title: str, seconds: list[float]) -> None:
    print(f"| {title} | {1e3 * statistics.median(seconds):.1f} | {1e3 * max(seconds):.1f} |", flush=True)


def timed(step: Callable[[], object], until: Callable[[], object] = lambda: True) -> float:
    """Until the condition holds and the window has repainted."""
    started = time.perf_counter()
    step()
    while not until():
        QApplication.processEvents()
        time.sleep(0.0002)
    QApplication.processEvents()
    return time.perf_counter() - started


def start_up() -> float:
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", SHOW], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        return time.perf_counter() - started


def keep_busy(path: Path) -> None:
    model = pgm.load(path)
    while True:
        pgm.infer(model)


def look_at(user: User, name: str, zoom: float) -> None:
    user.canvas.look(Camera.centred(user.canvas.diagram.nodes[name].centre, user.canvas.size(), zoom))
    user.wait()


def clicks(user: User) -> list[float]:
    seconds = []
    for name, variable in list(user.model.variables.items())[:15]:
        look_at(user, name, 0.6)
        at = user.state(name, variable.states[user.document.belief(name).argmax()])
        user.press(at)
        seconds.append(timed(lambda at=at: user.release(at), lambda: user.document.is_answered))
        assert name in user.model.evidence
    return seconds


def frames(user: User, remark: str) -> None:
    variables = user.model.variables
    hub = max(variables, key=lambda name: len(variables.children[name]))
    user.canvas.fit()
    zooms, pans, drags, wheels = (user.canvas.camera.zoom, 0.13, 0.2, 0.31, 0.6, 1), [], [], []
    for zoom in zooms:
        for button, seconds in ((Qt.MouseButton.MiddleButton, pans), (Qt.MouseButton.LeftButton, drags)):
            look_at(user, hub, zoom)
            user.press(at := user.title(hub), button=button)
            seconds += [timed(partial(user.move, at + QPointF(5 * step, 2 * step))) for step in range(1, 41)]
            user.keys("Escape")
            user.release(at, button=button)
    look_at(user, hub, zooms[0])
    at, phase = user.area(hub).center(), Qt.ScrollPhase.NoScrollPhase
    for turn in [60] * 40 + [-60] * 40:
        event = QWheelEvent(at, at, QPoint(), QPoint(0, turn), Qt.MouseButton.NoButton, NO_KEYS, phase, False)
        wheels.append(timed(lambda event=event: QApplication.sendEvent(user.canvas, event)))
    for title, seconds in (("pan", pans), ("zoom", wheels), ("drag", drags)):
        report(f"munin: a frame of {title}{remark}", seconds)


def reasoning(user: User) -> None:
    names, dock = random.Random(0).sample(list(user.model.variables), 40), user.window.docks.bring_up(Independence)
    user.canvas.fit()
    for title, page, size in (("verdict", Separation, 2), ("tint", OneNode, 1)):
        dock.turn_to(page)
        seconds = []
        for start in range(0, len(names), 2):
            user.wait_for_answer()
            seconds.append(timed(partial(user.document.select, Selection(tuple(names[start : start + size])))))
        report(f"munin: from a selection to the repainted {title}", seconds)
    user.window.docks.bring_up(TableEditor)


def large_table(user: User) -> None:
    model = pgm.Model().add("A", range(500)).add("B", range(500)).add("C", range(4), parents=["A", "B"])
    user.window.workspace.add(Document(automatic_layout(model), "large"))
    user.wait_for_answer()
    report("A million cells: show the table", [timed(lambda: user.click(user.title("C")))])
    bar = user.table.view.verticalScrollBar()
    report("A million cells: scroll", [timed(lambda to=to: bar.setValue(to)) for to in range(0, 250_000, 5000)])
    user.click_cell(user.table.view, 1000)
    report(
        "A million cells: a keystroke", [timed(lambda key=key: user.type(key, enter=False)) for key in "0.123456789"]
    )
    user.keys("Return")
    report("A million cells: select all", [timed(lambda: user.keys("Ctrl+A"))])


def kinds(user: User) -> None:
    user.open("greenhouse")
    user.document.select(Selection(("Heater",)))
    slider = user.table.parameter.slider
    moves = [timed(partial(slider.setValue, step), lambda: user.document.is_answered) for step in range(50, 150, 5)]
    report("greenhouse: from the slider to repainted densities", moves)


def samples(user: User) -> None:
    dock = user.window.docks.bring_up(Samples)
    dock.count.setValue(10_000)
    user.wait_for_answer()
    jobs = user.window.workspace.analyses.jobs
    report(
        "hepar2: 10,000 samples, listed and plotted",
        [timed(partial(dock.seed.setValue, n), lambda: not jobs) for n in range(1, 11)],
    )
    user.window.docks.bring_up(TableEditor)


def timeline(user: User) -> None:
    def is_answered() -> bool:
        return user.document.is_answered

    def click(name: str, state: str) -> float:
        user.press(at := user.state(name, state))
        return timed(lambda: user.release(at), is_answered)

    user.open("machine-wear")
    dock = user.window.docks.bring_up(Timeline)
    user.wait_for_answer()
    report("HMM, 24 slices: from a click to repainted plots", [click("Sound", "rattle") for _ in range(10)])
    dock.steps.setValue(1_000_000)
    user.wait_for_answer()
    jobs = user.window.workspace.long_jobs.jobs
    report("A million slices: simulate, smooth and plot", [timed(dock.simulate, lambda: not jobs and is_answered())])
    zooms = [timed(partial(dock.plots.zoom, factor, 400_000)) for factor in [1.4] * 35 + [1 / 1.4] * 35]
    report("A million slices: a frame of zoom", zooms)
    moves = [timed(partial(user.document.set_step, step), is_answered) for step in range(1000, 1_000_000, 33_333)]
    report("A million slices: from the cursor to repainted bars", moves)
    report("A million slices: from a click to repainted plots", [click("Machine", "worn") for _ in range(4)])
    user.document.saved = user.document.project
    user.window.commands.run("close")


def regression(user: User) -> None:
    user.open("polynomial-regression")
    page, jobs = user.window.docks.bring_up(Instances).turn_to(CurvePage), user.window.workspace.analyses.jobs
    user.wait_for_answer()
    slider = page.sliders[0][1]
    moves = [timed(partial(slider.setValue, step), lambda: not jobs) for step in range(20, 180, 8)]
    report("Regression: from a slider to the repainted curve", moves)
    for name in ("lda", "gaussian-mixture", "hierarchical-regression"):
        report(f"{name}: from file to MCMC's answer", [timed(partial(user.open, name))])
    user.window.docks.bring_up(TableEditor)


def main() -> None:
    folder = parser(__doc__).parse_args().networks
    print("| What | Median, ms | Worst, ms |\n|---|--:|--:|")
    report("From launch to the window", [start_up() for _ in range(5)])
    user = User(open_window())
    user.window.showNormal()
    user.window.resize(1366, 768)
    user.open("burglary")
    for name in ("alarm", "hepar2"):
        user.open(network_path(folder, name))
        report(f"{name}: from a click to repainted bars", clicks(user))
    samples(user)
    kinds(user)
    timeline(user)
    regression(user)
    munin = network_path(folder, "munin")
    report("munin: from file to bars", [timed(lambda: user.open(munin))])
    report("munin: from a click to repainted bars", clicks(user))
    frames(user, "")
    reasoning(user)
    user.window.answers.worker.submit(Job("Computing", keep_busy, (munin,), id))
    frames(user, ", engine busy")
    user.window.answers.worker.cancel()
    large_table(user)
    user.window.shut_down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["PGMSTUDIO_HOME"] = home
        main()
