"""The two ways to start the window. Qt is imported only here, and late."""

import gc
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pgmstudio.model.errors import FileError, PGMError


def open_files(names: list[str], hint: str) -> int:
    is_heard = getattr(sys.stderr, "name", "") != os.devnull  # if not, the window tells of a missing file
    for name in names:
        if is_heard and not Path(name).exists():
            raise FileError(f"There is no file or command “{name}”.{hint}")
    if not _has_display():
        raise PGMError("The window needs a display, and none is set. See pgmstudio --help for what works without.")
    gc.disable()  # the imports leave little garbage, and afterwards the window collects it
    from pgmstudio.gui import app

    return app.run([Path(name) for name in names])


def declare_self_test(parser: ArgumentParser) -> None:
    """Check this installation by driving the real window."""
    parser.set_defaults(run=_self_test)


def _self_test(options: Namespace) -> None:
    if not _has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        os.environ["QT_LOGGING_RULES"] = "default.warning=false"  # that plugin complains of every dock
    from pgmstudio.gui import self_test

    self_test.run(print)
    print("The self-test passed.")


def _has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
