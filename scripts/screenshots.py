"""Take the pictures in the README and the manual from the real window.

xvfb-run -s "-screen 0 2800x1600x24" .venv/bin/python -m scripts.screenshots
"""

import os
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor

import pgmstudio as pgm
from pgmstudio.formats.examples import example_path
from pgmstudio.gui.app import open_window
from pgmstudio.gui.docks.learn.dock import Learn
from pgmstudio.gui.docks.learn.structure import Structure
from pgmstudio.gui.docks.learn.validation import Validate
from pgmstudio.model.edits import set_finding
from tests.gui.user import User, drop_file

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def capture(user: User, name: str) -> None:
    user.wait_for_answer()
    user.move(user.window.rect().topRight(), user.window)
    settled = time.monotonic() + 0.6
    user.wait(lambda: time.monotonic() > settled)
    user.window.grab().save(str(IMAGES / f"{name}.png"))
    user.document.saved = user.document.project
    user.window.docks.reset()
    user.keys("Ctrl+W")


def learn_and_validate(user: User, table: Path) -> None:
    pgm.sample(pgm.load(example_path("student")), 1000, seed=0).to_csv(table, index=False)
    user.keys("Ctrl+N")
    drop_file(user, table, QPoint())
    user.wait(lambda: user.document.data is not None)
    user.window.commands.run("learn")
    user.wait(lambda: user.model.variables)
    learn = user.window.docks[Learn]
    user.push(learn.turn_to(Structure).button)
    user.wait_for_answer()
    user.click(user.title("Intelligence"))
    validate = learn.turn_to(Validate)
    user.wait()
    user.push(validate.button)


def main(home: Path) -> None:
    user = User(open_window())
    user.window.showNormal()
    user.window.resize(1366, 768)
    QCursor.setPos(user.window.screen().geometry().bottomRight())
    user.open("burglary")
    for caller in ("John", "Mary"):
        user.click(user.state(caller, "yes"))
    user.click(user.title("Alarm"))
    capture(user, "bars")
    user.open("statins")
    user.window.commands.run("dock-causal")
    capture(user, "causal")
    user.open("greenhouse")
    user.click(user.area("Sensor").center())
    user.type("41")
    user.click(user.title("Inside"))
    user.window.commands.run("dock-distribution")
    capture(user, "densities")
    user.open("umbrella")
    user.document.edit("Observe", lambda model: set_finding(model, "Umbrella", ["yes", "yes", "no", "yes", "yes"]))
    user.keys("Ctrl+4")
    user.document.set_step(2)
    user.window.commands.run("timeline")
    capture(user, "time")
    user.open("polynomial-regression")
    user.window.commands.run("page-curve")
    capture(user, "plates")
    user.open("drilling")
    user.window.commands.run("dock-decisions")
    user.click(user.title("Drill"))
    capture(user, "decision")
    learn_and_validate(user, home / "students.csv")
    capture(user, "learning")
    user.window.shut_down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(PGMSTUDIO_HOME=home, QT_SCALE_FACTOR="1.5")
        main(Path(home))
