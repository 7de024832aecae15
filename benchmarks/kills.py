"""Kill the program at random during edits, saves, autosaves and recovery, and see what the next start has.

Each version of the project can be told from its number, so the file and the recovered work are compared whole.
"""

import multiprocessing
import os
import random
import select
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import psutil

import pgmstudio as pgm

MOST_LOST_SECONDS = 5
MOMENTS = {"editing": 3.0, "saving": 0.05, "autosaving": 0.05, "recovering": 0.3}
"""A kill comes up to so many seconds after the program says that it is doing this."""


@cache
def _base():
    model = pgm.Model().add("Log", in_time=True).add("Dial").add("Wide", range(100))
    model = model.add("Big", range(100), parents=["Wide"], table=np.random.default_rng(0).dirichlet([1] * 100, 100))
    return pgm.edits.add_node(model, "Last", (0, 0))


def version(number, on_trial=False):
    chance = 1 / (number + 2 + on_trial)
    model = pgm.edits.set_table(replace(_base(), title=str(number)), "Dial", [chance, 1 - chance])
    return pgm.edits.set_finding(model, "Log", np.random.default_rng(number // 10).choice(["yes", "no"], 600).tolist())


def is_version(model, on_trial=False):
    return replace(model, looks=_base().looks) == version(int(model.title), on_trial)


def _has_trial(number):
    return number % 3 == 1


def victim(path, pipe, seed, first):
    """The real program, with a timer for a user. It tells the pipe what it does."""
    from PySide6.QtCore import QTimer

    from pgmstudio.gui import app
    from pgmstudio.gui.recovery import Recovery
    from pgmstudio.gui.spare_copy import SpareCopy

    def say(word, number=0):
        os.write(pipe, f"{word} {number} {time.monotonic()}\n".encode())

    def announced(word, function):
        return lambda *arguments: (say(word), function(*arguments))[1]

    SpareCopy.write = announced("autosaving", SpareCopy.write)
    Recovery.restore = announced("recovering", Recovery.restore)
    sys.excepthook = announced("fault", sys.excepthook)
    rng, numbers, window = random.Random(seed), count(first), app.open_window([path])
    workspace, table = window.workspace, path.with_name("table.csv")

    def begin():
        if workspace.long_jobs.jobs or not workspace.documents:
            return QTimer.singleShot(20, begin)
        assert sum(each.is_modified for each in workspace.documents) <= 1, "The work came back twice."
        for each in workspace.documents:
            assert is_version(each.project)
            if each.is_modified:
                assert each.data.path == table and is_version(each.proposed, _has_trial(int(each.project.title)))
        say("found", max(int(each.project.title) for each in workspace.documents))
        for each in [each for each in workspace.documents if each.path is None]:
            say("separate")
            workspace.remove(each)
        window.document.data or workspace.attach(table)
        return step()

    def step():
        document, number = window.document, next(numbers)
        document.discard_proposal()
        say("editing", number)
        document.edit_project("Edit", lambda model: replace(version(number), looks=model.looks))
        if _has_trial(number):
            document.propose("Fit", "On trial", version(number, True))
        elif rng.random() < saves:
            say("saving", number)
            assert window.storage.save(document)
            say("saved", number)
        QTimer.singleShot(rng.randrange(30, 150), step)

    saves = 0.5 if seed[0] == "s" else rng.choice([0, 0, 0.03])
    QTimer.singleShot(0, begin)
    app.QApplication.exec()


def run_and_kill(path, moment, rng, first):
    """What the program said, when it was killed, and the workers that outlived it."""
    reading, writing = os.pipe()
    arguments = path, writing, f"{moment}{rng.random()}", first
    process = multiprocessing.get_context("fork").Process(target=victim, args=arguments)
    process.start()
    os.close(writing)
    said, deadline, is_due = b"", time.monotonic() + 90, False
    while (left := deadline - time.monotonic()) > 0 and b"fault" not in said:
        if select.select([reading], [], [], left)[0]:
            said += os.read(reading, 65536) or b"fault 0 0\n"
        if not is_due and f"\n{moment}".encode() in b"\n" + said:
            deadline, is_due = time.monotonic() + rng.uniform(0, MOMENTS[moment]), True
    workers = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    killed = time.monotonic()
    process.join()
    while (workers := [each for each in workers if _runs(each)]) and time.monotonic() < killed + 30:
        time.sleep(0.05)
    for each in workers:
        each.kill()
    with os.fdopen(reading, "rb") as rest:
        lines = map(str.split, (said + rest.read() + b"fault 0 0\n" * (not is_due)).decode().splitlines())
    return [(word, int(number), float(at)) for word, number, at in lines], killed, workers


def _runs(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def campaign(folder, kills, seed):
    import pgmstudio.gui.app  # noqa: F401  once, for all the runs

    os.environ.update(PGMSTUDIO_HOME=str(folder / "home"), QT_QPA_PLATFORM="offscreen")
    rng, path, tally = random.Random(seed), folder / "work.pgms", Counter()
    pgm.save(version(0), path)
    path.with_name("table.csv").write_text("Dial\nyes\nno\n")
    first, safe, saved, ages, worst, most_files = 1, 0, 0, {}, 0.0, 0
    for kill in range(1, kills + 1):
        moment = "editing" if kill == kills else rng.choices(list(MOMENTS), (3, 3, 2, 2))[0]
        said, killed, workers = run_and_kill(path, moment, rng, first)
        for word, number, at in said:
            assert word != "fault", f"The program failed before kill {kill}."
            if word == "found":
                assert number >= max(safe, saved), "Work that was safe is gone."
                worst = max([worst, *(age for edit, age in ages.items() if edit > number)])
                safe, ages = number, {}
            elif word == "editing":
                first, ages[number] = number + 1, killed - at
            elif word == "saved":
                saved = number
        tally.update([moment, *("separate copies" for word, *_ in said if word == "separate")])
        tally["left a half-written temporary file"] += any(folder.rglob(".*.tmp"))
        on_disk = pgm.load(path)
        assert is_version(on_disk) and int(on_disk.title) >= saved, "The file is not what was saved."
        assert not workers, "A worker was left running."
        most_files = max(most_files, sum(1 for _ in folder.rglob("*")))
        assert most_files <= 20, f"Litter grows: {list(folder.rglob('*'))}"
        if kill % 10 == 0 or kill == kills:
            print(f"{kill} kills {dict(tally)}; worst loss {worst:.2f} s; at most {most_files} files", flush=True)
    assert worst <= MOST_LOST_SECONDS, "Too much was lost."


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as temporary:
        campaign(Path(temporary).resolve(), **vars(parser.parse_args()))
