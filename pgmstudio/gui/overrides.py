"""Keeps a fault in an override of a Qt method, such as `paintEvent`, from ending the process.

Shiboken 6.12 adds the method's name to the exception's message. But under Python 3.11 an exception raised by C code,
such as an IndexError, is not yet an object until Python code has caught it, and Shiboken then reads invalid memory.
"""

from collections.abc import Callable
from functools import wraps
from inspect import isfunction

from PySide6.QtCore import QObject


def guard_overrides() -> None:
    """For all of this program's classes, those defined later too."""
    QObject.__init_subclass__ = classmethod(_guard)  # type: ignore[assignment,method-assign]
    waiting = [QObject]
    while waiting:
        _guard(kind := waiting.pop())
        waiting += kind.__subclasses__()


def _guard(kind: type) -> None:
    if kind.__module__.startswith("pgmstudio."):
        of_qt = next(base for base in kind.__mro__ if base.__module__.startswith("PySide6."))
        for name, method in list(vars(kind).items()):
            if isfunction(method) and name[0] != "_" and hasattr(of_qt, name) and not hasattr(method, "__wrapped__"):
                setattr(kind, name, _catching(method))


def _catching(method: Callable[..., object]) -> Callable[..., object]:
    @wraps(method)
    def guarded(*arguments: object, **keywords: object) -> object:
        try:
            return method(*arguments, **keywords)
        except Exception:  # catching it is the whole cure
            raise

    return guarded
