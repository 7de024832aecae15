"""Random gestures over every tool, command and dock, on each example in turn.

Undo, redo and reloading must give back the same project, nothing may raise, and memory must not grow. It is measured
between rounds, when every project has been closed and its history with it.
"""

import ctypes
import faulthandler
import gc
import multiprocessing
import os
import random
import sys
import tempfile
import traceback
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

import psutil

ROUND = 100
MOST_GROWTH_MB = 50
"""From the middle of the run to its end. Before that, docks are still being made and libraries loaded."""


class Campaign:
    def __init__(self, folder):
        from PySide6.QtWidgets import QFileDialog

        from benchmarks.monkey import Monkey
        from pgmstudio.gui import app, printing, workers
        from pgmstudio.gui.main_window import MainWindow

        self.folder, self.faults, self.kinds, self.edits = folder, Counter(), Counter(), 0
        self.project, self.table = folder / "project.pgms", folder / "table.csv"
        QFileDialog.getSaveFileName = lambda _, __, start, *rest: (str(folder / f"out{Path(start).suffix}"), "")
        QFileDialog.getOpenFileName = lambda *_: (str(self.user.rng.choice([self.table] * 3 + [self.project])), "")
        QFileDialog.getOpenFileNames = lambda *_: ([QFileDialog.getOpenFileName()[0]], "")
        printing.ask_and_print = lambda *_: None  # no paper
        MainWindow.closeEvent = lambda _, event: event.ignore()
        workers.START_METHOD = "forkserver"  # many are cancelled, and each would import everything again
        multiprocessing.set_forkserver_preload(["pgmstudio.gui.worker_process", "pandas", "scipy.special", "lark"])
        sys.excepthook = lambda _, error, __: self.note(error)
        self.window = app.open_window()
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.user, workspace = Monkey(self.window, random.Random()), self.window.workspace
        self.workers = workspace.long_jobs, workspace.analyses, workspace.tables, self.window.answers.worker
        for worker in self.workers:
            worker._returned.connect(self._check_result)

    def note(self, error):
        frames = traceback.extract_tb(error.__traceback__)
        key = " ".join(f"{Path(each.filename).name}:{each.lineno}" for each in frames[-4:]) or str(error)
        if key not in self.faults:
            print(
                "FAULT after",
                self.user.trail[-8:],
                "\n",
                *(line[:500] for line in traceback.format_exception(error, limit=-8)),
                flush=True,
            )
        self.faults[key] += 1

    def _check_result(self, _, result):
        if isinstance(result, Exception) and "internal error" in str(result):
            self.note(result)

    def play(self, example, seed):
        import pgmstudio as pgm

        user, model = self.user, pgm.load(example)
        user.rng.seed(seed)
        user.trail.clear()
        pgm.save(model, self.project)
        try:
            pgm.sample(model, 60, seed=0).to_csv(self.table, index=False)
        except pgm.PGMError:
            self.table.write_text("A,B\n" + "yes,1\nno,2\nno,\n" * 9)
        self.window.docks.reset()
        self.open()
        document, recorded = user.document, {}
        if user.rng.random() < 0.5:
            self.window.workspace.attach(self.table)
        for _ in range(ROUND):
            faulthandler.dump_traceback_later(180, exit=True)
            if self.window.workspace.current is None or user.rng.random() < 0.1:
                if document not in self.window.workspace.documents:
                    self.open()
                    document = user.document
                self.window.workspace.switch_to(document)
            self.attempt(self.check_step, user.document, recorded)
            self.attempt(lambda: self.kinds.update([user.gesture()]))
        self.attempt(self.check_history, recorded)

    def attempt(self, action, *arguments):
        try:
            action(*arguments)
        except Exception as error:
            self.note(error)

    def open(self):
        self.stop_work()
        self.window.storage.open(self.project)
        self.user.wait(lambda: not self.window.workspace.long_jobs.jobs, 90)

    def stop_work(self):
        while self.window.workspace.long_jobs.jobs:
            self.window.workspace.long_jobs.cancel()

    def check_step(self, document, recorded):
        """Whenever a project comes back, it is as it was. Whenever it is new, it can be saved and read."""
        from pgmstudio.formats import project

        model = document.project
        text = project.write(model)[0]
        if id(model) not in recorded:
            recorded[id(model)], self.edits = (model, text), self.edits + 1
            reread = project.read(text.decode())[0]
            assert reread == model, "Reloading gives another project."
            assert project.write(reread)[0] == text, "Reloading gives another file."
        assert recorded[id(model)][1] == text, "An earlier project has been changed in place."

    def check_history(self, recorded):
        user, workspace = self.user, self.window.workspace
        for document in list(workspace.documents):
            if document not in workspace.documents:  # reopening a file closes an outdated tab on it
                continue
            self.stop_work()
            workspace.switch_to(document)
            workspace.settling.emit()
            document.apply_proposal()
            steps, finished = list(document.history.done), document.project
            for name, models in (("undo", [s.before for s in steps[::-1]]), ("redo", [s.after for s in steps])):
                for model in models:
                    user.choose(name)
                    assert document.project == model, f"The {name} gives another project."
                    self.check_step(document, recorded)
            document.path, document.fingerprint = self.project, None
            self.project.unlink()
            user.choose("save")
            user.choose("close")
            self.open()
            assert user.model.question == document.model.question, "The reopened project asks something else."
            assert user.document.project.variables == finished.variables, "The reopened project differs."
            workspace.remove(user.document)

    def measure(self):
        from PySide6.QtCore import QEvent, QObject
        from PySide6.QtWidgets import QApplication

        from pgmstudio.gui.document import Document

        self.stop_work()
        for document in list(self.window.workspace.documents):
            self.window.workspace.remove(document)
        self.user.wait()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        getattr(ctypes.CDLL(None), "malloc_trim", bool)(0)  # glibc holds on to what has been freed
        objects, process = gc.get_objects(), psutil.Process()
        return {
            "MB": round(process.memory_info().rss / 1e6),
            "workers' MB": round(sum(each.memory_info().rss for each in process.children(True)) / 1e6),
            "objects": len(objects),
            "Qt objects": len(self.window.findChildren(QObject)),
            "documents": sum(type(each) is Document for each in objects),
        }


def main(folder, gestures, seed, first):
    os.environ.update(PGMSTUDIO_HOME=str(folder / "home"))
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    faulthandler.enable()
    from PySide6.QtWidgets import QApplication

    from pgmstudio.formats.examples import RESOURCES

    campaign, examples, sizes = Campaign(folder), sorted((RESOURCES / "examples").glob("*.pgms")), []
    random.Random(seed).shuffle(examples)
    for number in range(first, first + gestures // ROUND):
        example = examples[number % len(examples)]
        campaign.attempt(campaign.play, example, f"{seed} {number}")
        sizes.append(campaign.measure())
        print(number, example.stem, sizes[-1], f"{campaign.faults.total()} faults", flush=True)
    unused = campaign.window.commands.commands.keys() - campaign.user.commands
    growth = sizes[-1]["MB"] - sizes[len(sizes) // 2]["MB"]
    print(f"{campaign.kinds.total()} gestures {dict(campaign.kinds)}, {campaign.edits} projects")
    print(f"Never chosen: {sorted(unused)}\nGrowth in the second half: {growth} MB\nFaults: {dict(campaign.faults)}")
    campaign.window.shut_down()
    QApplication.clipboard().clear()  # offscreen, Qt would destroy its contents after Python has gone
    return bool(campaign.faults) or growth > MOST_GROWTH_MB


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--gestures", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the round to start with")
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary).resolve(), **vars(parser.parse_args())))
