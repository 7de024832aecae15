"""What runs in a worker process. It must not import Qt."""

import os
import re
import signal
import threading
import traceback
from contextlib import suppress
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import msgspec

from pgmstudio.figure.layout import with_positions
from pgmstudio.figure.shapes import node_size
from pgmstudio.formats import project
from pgmstudio.formats.data import is_table_file
from pgmstudio.formats.disk import decode, fingerprint, read_bytes
from pgmstudio.formats.files import FORMATS, Opened, read_file
from pgmstudio.model.edits.parts import Clipping
from pgmstudio.model.errors import PGMError, TooLarge

_SNIFFED = 1_000_000


class Share(float):
    """How much of the running job is done."""


class Interim(NamedTuple):
    """Something to show while the job goes on."""

    value: object


_connections: list[Connection] = []


def report(share: float) -> None:
    """For a job to call as it goes."""
    for connection in _connections:
        connection.send(Share(share))


def show(value: object) -> None:
    for connection in _connections:
        connection.send(Interim(value))


def serve(connection: Connection) -> None:
    """Call each function that arrives, and send back its result or its error."""
    _connections.append(connection)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)  # painting comes first
    with suppress(OSError), Path("/proc/self/oom_score_adj").open("r+") as score:
        score.write("1000")  # when memory runs out, Linux is to end this process and not the window
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            function, arguments = connection.recv()
        except (EOFError, OSError):
            return
        try:
            result = function(*arguments)
        except PGMError as error:
            result = error
        except MemoryError:
            result = TooLarge("The computer ran out of memory. Your work is not affected.")
        except Exception as error:
            traceback.print_exc()
            result = PGMError(f"An internal error stopped the computation: {error!r}")
        try:
            connection.send(result)
        except (OSError, MemoryError):  # the window is gone, or will say that this process has stopped
            return
        function = arguments = result = None  # an idle worker holds no large result


def _end_with_parent() -> None:
    if (parent := parent_process()) is not None:
        parent.join()
        os._exit(0)


def may_be_model(path: Path) -> bool:
    """Whether a table's suffix is also given to models."""
    return path.name.lower().removesuffix(".gz").endswith((".txt", ".dat", ".data"))


def _is_table(path: Path) -> bool:
    if not is_table_file(path):
        return False
    start = decode(read_bytes(path))[:_SNIFFED] if may_be_model(path) else ""
    return not any(re.search(each.signature, start) for each in FORMATS)


def open_for_display(path: Path) -> tuple[Opened, str | None] | None:
    """The file's model with a place for every node, and the file's fingerprint. None for a table of data."""
    if _is_table(path):
        return None
    stamp = fingerprint(path)  # first, so that a change during reading is noticed at the next save
    opened = read_file(path)
    if not opened.is_project or len(opened.model.looks.positions) < len(opened.model.variables):
        opened = opened._replace(model=with_positions(opened.model))
    for variable in opened.model.variables.values():  # each keeps these, so the window need not work them out
        _ = variable.is_finished, variable.arrows, variable.parents, node_size(variable, opened.model.looks.view)
    return opened, stamp


def written_clipping(clipping: Clipping) -> bytes:
    """A line of JSON with the stubs' names, then a project."""
    return msgspec.json.encode(clipping.stubs) + b"\n" + project.write(clipping.model)[0]
