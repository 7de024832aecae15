"""The command line. `pgmstudio [FILE...]` opens the window; a subcommand needs no display."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Iterable, Sequence
from pkgutil import resolve_name

from pgmstudio.cli import window
from pgmstudio.model.errors import PGMError, suggestion
from pgmstudio.version import __version__

COMMANDS = {
    "query": "query:declare",
    "sample": "sample:declare",
    "cases": "cases:declare",
    "matters": "matters:declare",
    "sensitivity": "sensitivity:declare",
    "decide": "decide:declare",
    "report": "report:declare",
    "validate": "validate:declare",
    "fit": "fit:declare",
    "learn": "learn:declare",
    "check": "check:declare",
    "predict": "predict:declare",
    "info": "info:declare",
    "dsep": "dsep:declare",
    "adjust": "adjust:declare",
    "compare": "compare:declare",
    "convert": "convert:declare",
    "unroll": "unroll:declare",
    "render": "render:declare",
    "self-test": "window:declare_self_test",
}
"""The function that declares each. Only the module of the command that runs is imported."""


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if not words or not (words[0] in COMMANDS or words[0].startswith("-")):
            return window.open_files(words, suggestion(words[0], COMMANDS) if words else "")
        options = parser_for(words[:1] if words[0] in COMMANDS else COMMANDS).parse_args(words)
        options.run(options)
        sys.stdout.flush()
    except PGMError as error:
        print(f"pgmstudio: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or leaving would try to write again
        is_pipe_closed = error.errno == errno.EPIPE or (sys.platform == "win32" and error.errno == errno.EINVAL)
        if not is_pipe_closed:  # which only means that the reader has seen enough
            print(f"pgmstudio: {error.strerror}{f': {error.filename}' if error.filename else ''}.", file=sys.stderr)
            return 1
    except KeyboardInterrupt:
        return 130
    return 0


def parser_for(names: Iterable[str] = COMMANDS) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pgmstudio",
        usage="%(prog)s [FILE ...]\n       %(prog)s COMMAND ...",
        description="Without a command, open the window with these files.",
    )
    parser.add_argument("--version", action="version", version=f"PGM Studio {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="pgmstudio", required=True)
    for name in names:
        declare = resolve_name(f"{__name__}.{COMMANDS[name]}")
        declare(commands.add_parser(name, help=declare.__doc__, description=declare.__doc__))
    return parser
