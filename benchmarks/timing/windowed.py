"""Through the real window. A cell has the time to the result; then the longest stall of the event loop."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QFileDialog

from benchmarks.timing.record import COLUMNS, MANY_NODES, NODES, PATIENCE, ROWS, Record, Timing, model_file, table_file
from benchmarks.window import start_up
from pgmstudio import edits
from pgmstudio.formats.files import WRITTEN
from pgmstudio.gui.app import open_window
from pgmstudio.gui.dialogs.export_figure import ExportFigure
from pgmstudio.gui.dialogs.report import ExportReport
from pgmstudio.gui.docks.arrangement import DOCKS
from pgmstudio.gui.docks.data.dock import Data
from pgmstudio.gui.docks.learn.dock import Learn
from pgmstudio.gui.docks.learn.parameters import Parameters
from pgmstudio.gui.docks.learn.structure import Structure
from pgmstudio.gui.docks.pages import Paged
from pgmstudio.gui.figures import KINDS
from pgmstudio.gui.main_window import MainWindow
from pgmstudio.gui.workers import Worker
from pgmstudio.model.looks import Selection

Steps = Iterator[tuple[str, Callable[[], object]]]
QUIET_TURNS = 10
"""Of the event loop without work, after which a result counts as complete."""


def _working(window: MainWindow) -> list[Worker]:
    workspace = window.workspace
    return [w for w in (workspace.long_jobs, workspace.analyses, workspace.tables, window.answers.worker) if w.jobs]


def measured(window: MainWindow, step: Callable[[], object]) -> Timing:
    started, cpu_started, stall, stall_cpu, quiet = time.perf_counter(), time.thread_time(), 0.0, 0.0, 0
    turn, finished, remarks = step, 0.0, []
    listening = window.workspace.failed.connect(lambda _: remarks.append("REFUSED"))
    while quiet < QUIET_TURNS:
        wall, cpu = time.perf_counter(), time.thread_time()
        turn()
        now, spent = time.perf_counter(), time.thread_time() - cpu
        stall, stall_cpu = max(stall, now - wall), max(stall_cpu, spent)
        is_busy = _working(window) or window.storage.saver.is_busy
        quiet, finished = (0, now) if turn is step or spent > 0.001 or is_busy else (quiet + 1, finished)
        for worker in _working(window) if now - started > PATIENCE else ():
            worker.cancel()
            remarks.append("CANCELLED")
        turn = QApplication.processEvents
        time.sleep(0.0005)
    QObject.disconnect(listening)
    return Timing(finished - started, time.thread_time() - cpu_started, stall, stall_cpu, *remarks[:1])


def _saving_to(path: Path, step: Callable[[], object]) -> None:
    with patch.object(QFileDialog, "getSaveFileName", return_value=(str(path), "")):
        step()


def _editing(window: MainWindow, path: Path) -> Steps:
    def command(name: str) -> Callable[[], None]:
        window.canvas.setFocus()
        return partial(window.commands.run, name)

    yield "open", partial(window.storage.open, path)
    document = window.document
    yield "select a node", partial(document.select, Selection(("N50",)))
    yield "observe", lambda: document.edit("Observe", lambda model: edits.set_finding(model, "N60", "s0"))
    yield "rename", lambda: document.edit("Rename", lambda model: edits.rename_node(model, "N70", "Renamed"))
    yield "autosave", window.recovery.autosave
    window.recovery.flush()
    yield "save", partial(_saving_to, path.with_name("saved.pgms"), command("save-as"))
    yield "show notation", command("notation")
    yield "show bars", command("bars")
    yield "layout", command("layout")
    yield "select all", command("select-all")
    yield "move all", lambda: document.edit("Move", lambda model: edits.move(model, document.selection, 8, 8))
    yield "group", command("group")
    yield "collapse", command("collapse-groups")
    yield "undo collapse", command("undo")
    yield "undo group", command("undo")
    command("select-all")()
    yield "copy", command("copy")
    yield "delete", command("delete")
    yield "undo delete", command("undo")
    yield "redo delete", command("redo")
    yield "paste", command("paste")
    yield "undo paste", command("undo")
    command("undo")()
    command("select-all")()
    if len(document.model.variables) < MANY_NODES:
        yield "duplicate", command("duplicate")
        yield "undo duplicate", command("undo")
    document.select(Selection())


def _exporting(window: MainWindow, out: Path) -> Steps:
    for each in WRITTEN[1:]:
        path = out.with_suffix(each.extensions[0])
        export = partial(window.commands.run, f"export{each.key}{path.suffix}")
        yield f"export {each.key or path.suffix}", partial(_saving_to, path, export)
    yield "copy as picture", partial(window.commands.run, "copy-picture")
    for ending in KINDS:
        yield "preview a figure", partial(window.commands.run, "export-figure")
        figure = next(each for each in window.findChildren(ExportFigure) if each.isVisible())
        figure.dpi.setValue(48)
        figure.kind.setCurrentIndex(figure.kind.findData(ending))
        measured(window, lambda: None)
        assert figure.export.isEnabled(), figure.message.text()
        yield f"figure {ending}", partial(_saving_to, out.with_suffix(ending), figure.export.click)
    yield "choose a report", partial(window.commands.run, "export-report")
    yield "report", partial(_saving_to, out.with_suffix(".html"), window.findChild(ExportReport).export.click)


def _docks(window: MainWindow) -> Steps:
    """Each page is opened with a node selected, and then follows an edit of that node's table."""
    document = window.document
    document.select(Selection(("N50",)))
    for spec in DOCKS:
        pages = spec.panel.pages if issubclass(spec.panel, Paged) else {"": None}
        for number, (title, page) in enumerate(pages.items()):
            name = f"{spec.title} {title}".strip()
            show = partial(window.docks[spec.panel].turn_to, page) if number else None
            yield f"{name}: open", show or partial(window.docks.bring_up, spec.panel)
            yield f"{name}: edit", lambda: document.edit("Edit", lambda model: edits.make_random(model, "N50"))
        window.docks.frames[spec.panel].setVisible(spec.at_first)


def _data(window: MainWindow, model: Path, table: Path) -> Steps:
    measured(window, partial(window.storage.open, model))
    yield "attach", partial(window.storage.open, table)
    for kind in (Data, Learn):
        dock = window.docks.bring_up(kind)
        for title, page in dock.pages.items():
            yield f"{kind.__name__} {title}", partial(dock.turn_to, page)
    for page in (Parameters, Structure):
        yield f"run {page.__name__}", dock.turn_to(page).button.click


def windowed(record: Record, folder: Path, parts: list[str]) -> None:
    def run(table: str, size: int, steps: Steps) -> None:
        for feature, step in steps:
            with record.profiling(feature, size):
                record.add(table, feature, size, measured(window, step))

    def close() -> None:
        window.document.saved = window.document.project
        measured(window, partial(window.workspace.remove, window.document))

    launch = min(start_up() for _ in range(3))
    print(f"From launch to the window: {1e3 * launch:.0f} ms")
    window = open_window()
    window.showNormal()
    window.resize(1366, 768)
    window.activateWindow()
    measured(window, lambda: None)
    run("Window, by nodes", NODES[0], iter([("first project", window.storage.new)]))
    for nodes in (*NODES, MANY_NODES) if "huge" in parts else NODES:
        if "edits" in parts:
            run("Window, by nodes", nodes, _editing(window, model_file(folder, nodes)))
        else:
            measured(window, partial(window.storage.open, model_file(folder, nodes)))
        if "exports" in parts and nodes in NODES:
            run("Window, by nodes", nodes, _exporting(window, folder / "out"))
        if "docks" in parts and nodes in NODES:
            run("Docks, by nodes", nodes, _docks(window))
        close()
    for rows in ROWS if "data" in parts else ():
        run("Window, by rows", rows, _data(window, model_file(folder, COLUMNS), table_file(folder, rows)))
        close()
    window.shut_down()
