"""A document's unsaved work on disk, in a locked folder of its own.

One file has a line of JSON about where the work belongs, then the project, then any numbers on trial. Bound data is in
a second file, written only when it changes. Recovery takes the folder over as it is, so a kill then costs nothing.
"""

import json
import shutil
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from operator import is_
from pathlib import Path
from typing import NamedTuple

import msgspec
from PySide6.QtCore import QLockFile

from pgmstudio.formats import disk, project, project_data
from pgmstudio.gui.attached import Attached
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError


class Origin(msgspec.Struct):
    name: str
    path: Path | None
    fingerprint: str | None
    imported_from: Path | None = None
    table: Attached | None = None
    trial: tuple[str, str] | None = None
    """The title and remark of the numbers on trial."""
    data_file: str = ""


class Work(NamedTuple):
    origin: Origin
    project: Model
    proposed: Model
    draft: Callable[[Model], Model] | None = None

    def is_same(self, other: "Work") -> bool:
        return self.origin == other.origin and all(map(is_, self[1:], other[1:]))

    def models(self) -> list[Model]:
        """With the text being typed, unless it would be refused."""
        models = [self.project, self.proposed] if self.origin.trial else [self.project]
        try:
            return list(map(self.draft, models)) if self.draft else models
        except PGMError:
            return models


class SpareCopy:
    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / "work.unsaved"
        self._lock = QLockFile(str(folder / "lock"))
        self._lock.setStaleLockTime(0)  # stale only when its process is gone, however old
        self._data: tuple[object, str] = None, ""

    @classmethod
    def within(cls, parent: Path) -> "SpareCopy":
        """A new one. The names sort by age."""
        return cls(parent / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}")

    def claim(self) -> bool:
        """False if a running program holds it. A full or read-only disk takes no lock, but must not hide the work."""
        lock = self._lock
        if lock.isLocked() or lock.tryLock(0) or lock.error() != QLockFile.LockError.LockFailedError:
            return True
        # Qt never thinks a lock stale that a kill left empty. The system refuses to remove one that is held.
        return lock.removeStaleLockFile() and self.claim()

    def write(self, work: Work) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.claim()
        models = work.models()
        data_file = self._data_file(models[0])
        origin = msgspec.to_builtins(msgspec.structs.replace(work.origin, data_file=data_file), enc_hook=str)
        with disk.replacing(self.path) as file:
            file.write(json.dumps(origin).encode())  # msgspec refuses a path that is not valid Unicode
            for model in models:
                file.write(b"\n\f" + project.write(project_data.without_data(model) if data_file else model)[0])
        for path in (*self.folder.glob("*.data"), *self.folder.glob(".*.tmp")):
            if path.name != data_file:
                path.unlink()

    def _data_file(self, model: Model) -> str:
        """New data gets a new name, so that a crash between the two writes leaves a pair that fits."""
        version = project_data.data_version(model)
        if version is None:
            return ""
        if self._data[0] != version or not (self.folder / self._data[1]).exists():
            name = f"{uuid.uuid4().hex}.data"
            disk.write_atomically(self.folder / name, project_data.write_data(model))
            self._data = version, name
        return self._data[1]

    def read(self) -> Work:
        head, first, *others = self.path.read_bytes().split(b"\n\f")
        origin = msgspec.convert(json.loads(head), Origin, dec_hook=lambda _, path: Path(path))
        data = (self.folder / origin.data_file).read_bytes() if origin.data_file else b""
        models = [project.read(body.decode(), data)[0] for body in (first, *others)]
        return Work(origin, models[0], models[-1])

    def set_aside(self) -> Path:
        """What cannot be read is kept, and not offered again."""
        kept = self.path
        with suppress(OSError):
            kept = self.path.rename(self.path.with_suffix(".kept"))
        self._lock.unlock()
        return kept

    def remove(self) -> None:
        with suppress(OSError):
            self.path.unlink()  # first, so that a kill leaves no work without its data
        self._lock.unlock()
        if not any(path.suffix in (".kept", ".unsaved") for path in self.folder.glob("*")):
            shutil.rmtree(self.folder, ignore_errors=True)
