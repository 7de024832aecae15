"""Undo and redo. A step is the model before and the model after, so undoing cannot fail or miss anything."""

from typing import NamedTuple

from pgmstudio.model.core import Model
from pgmstudio.model.findings import Evidence
from pgmstudio.model.series import Series

KEPT_BYTES = 1_000_000_000
"""When the steps hold more than this, the oldest are forgotten."""


class Step(NamedTuple):
    title: str
    before: Model
    after: Model
    gesture: object
    size: int


class History:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self.undos = 0

    def push(self, title: str, after: Model, gesture: object = None) -> None:
        """Consecutive edits with the same `gesture` become one step. One that changes nothing is no step."""
        if after == self.model:
            return
        before = self.model
        if gesture is not None and self.done and self.done[-1].gesture is gesture and not self.undone:
            title, before, *_ = self.done.pop()
        self.undone.clear()
        self.model = before if after == before else after
        if self.model is after:
            self.done.append(Step(title, before, after, gesture, _size(before, after)))
        excess = sum(step.size for step in self.done) - KEPT_BYTES
        while excess > 0 and len(self.done) > 1:
            excess -= self.done.pop(0).size

    def forget(self) -> None:
        self.done.clear()
        self.undone.clear()

    def undo(self) -> None:
        if self.done:
            self.undone.append(self.done.pop()._replace(gesture=None))
            self.model, self.undos = self.undone[-1].before, self.undos + 1

    def redo(self) -> None:
        if self.undone:
            self.done.append(self.undone.pop())
            self.model = self.done[-1].after


def _size(before: Model, after: Model) -> int:
    """About how many bytes only this step keeps alive."""
    size = 1000 + 50 * len(before.variables)
    for name, variable in before.variables.items() if before.variables is not after.variables else ():
        table, successor = variable.distribution, after.variables.get(name)
        if table is not None and (successor is None or successor.distribution is not table):
            size += 16 * table.entries
    size += _series_bytes(before.evidence, after.evidence)
    for old, new in ((before.time.sequences, after.time.sequences), (before.cases, after.cases)):
        if old is not new:
            size += sum(_series_bytes(findings, new.get(name, {})) for name, findings in old.items())
    return size


def _series_bytes(before: Evidence, after: Evidence) -> int:
    gone = (each for name, each in before.items() if after.get(name) is not each) if before is not after else ()
    return sum(each.values.nbytes + 2 * len(each) for each in gone if isinstance(each, Series))
