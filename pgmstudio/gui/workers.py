"""A long-lived process that computes, so that the thread that paints never does."""

import multiprocessing
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Signal, Slot

from pgmstudio.gui.worker_process import Interim, Share, serve
from pgmstudio.model.errors import PGMError

START_METHOD = "spawn"
_STOPPED = "The computation was stopped, perhaps for lack of memory. Your work is not affected."


class Cancelled(PGMError):
    """The job was stopped on purpose."""


@dataclass(frozen=True)
class Job:
    title: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    done: Callable[[Any], None]
    """Called on the window's thread with the result, or with a PGMError."""
    watch: Callable[[Any], None] | None = None
    """Likewise, with whatever the job shows as it goes."""


class Worker(QObject):
    busy_changed = Signal()
    progressed = Signal(float)
    _returned = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs: deque[Job] = deque()
        """The first one is running."""
        self._generation = 0
        self._link: tuple[BaseProcess, SimpleQueue[Job | None], threading.Thread] | None = None
        self._returned.connect(self._finish)

    @property
    def generation(self) -> int:
        """Counts the processes that ended, and so forgot what they were sent."""
        self._bury_if_dead()
        return self._generation

    def _bury_if_dead(self) -> None:
        """One that was killed while idle is replaced without a word."""
        if self._link is not None and not self.jobs and not self._link[0].is_alive():
            self._stop_process()

    def start(self) -> None:
        if self._link is None:
            context: Any = multiprocessing.get_context(START_METHOD)
            ours, theirs = context.Pipe()
            process = context.Process(target=serve, args=(theirs,), daemon=True)
            with theirs, suppress(OSError):  # the first job then finds the pipe closed, and says so
                process.start()
            outbox: SimpleQueue[Job | None] = SimpleQueue()
            thread = threading.Thread(target=self._relay, args=(ours, outbox), daemon=True)
            thread.start()
            self._link = process, outbox, thread

    def submit(self, job: Job) -> None:
        self._bury_if_dead()
        self.jobs.append(job)
        if len(self.jobs) == 1:
            self._send_next()

    def cancel(self) -> None:
        """Stop the running job. Those behind it go to a new process."""
        if self.jobs:
            self._stop_process()
            self._finish(self.jobs[0], Cancelled("Cancelled."))

    def withdraw(self, job: Job) -> None:
        """Stop this job, whether it is running or waiting."""
        if self.jobs and self.jobs[0] is job:
            self.cancel()
        else:
            self.jobs = deque(each for each in self.jobs if each is not job)
            job.done(Cancelled("Cancelled."))

    def close(self) -> None:
        self.jobs.clear()
        self._stop_process()

    def _send_next(self) -> None:
        if self.jobs:
            self.start()
            assert self._link is not None
            self._link[1].put(self.jobs[0])
        self.busy_changed.emit()

    def _relay(self, connection: Connection, outbox: "SimpleQueue[Job | None]") -> None:
        """On a thread of its own, since sending and receiving both block."""
        with connection, suppress(RuntimeError):  # which emitting raises once the window has gone
            while job := outbox.get():
                try:
                    connection.send((job.function, job.arguments))
                    while isinstance(message := connection.recv(), Share | Interim):
                        if isinstance(message, Share):
                            self.progressed.emit(float(message))
                        else:
                            self._returned.emit(job, message)
                    self._returned.emit(job, message)
                except (EOFError, OSError, MemoryError):
                    self._returned.emit(job, EOFError())
                except Exception as error:  # or this job, and all behind it, would wait for ever
                    self._returned.emit(job, EOFError(f"An internal error stopped the computation: {error!r}"))
                job = message = None  # an idle worker keeps no model alive

    @Slot(object, object)
    def _finish(self, job: Job, result: object) -> None:
        if not self.jobs or job is not self.jobs[0]:
            return
        if isinstance(result, Interim):
            if job.watch is not None:
                job.watch(result.value)
            return
        if isinstance(result, EOFError):
            self._stop_process()
            result = PGMError(str(result) or _STOPPED)
        self.jobs.popleft()
        self._send_next()
        job.done(result)

    def _stop_process(self) -> None:
        if self._link is not None:
            process, outbox, thread = self._link
            self._link, self._generation = None, self._generation + 1
            if process.is_alive():
                process.kill()
            outbox.put(None)
            thread.join(0.05)
