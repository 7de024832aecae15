"""Times every feature at a usual size and at ten times it. The window needs a display; xvfb-run will do."""

import os
import tempfile
from argparse import ArgumentParser
from pathlib import Path

IN_WINDOW = ["edits", "huge", "exports", "docks", "data"]
PARTS = [*IN_WINDOW, "command-line", "python"]


def main() -> None:
    # Late, because each worker imports this module, and would be slowed by what the program's workers never load.
    from benchmarks.timing.record import Record
    from benchmarks.timing.scripted import command_line, python
    from benchmarks.timing.windowed import windowed

    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="huge adds edits of 10,000 nodes")
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the generated files between runs")
    parser.add_argument("--profile", default="", metavar="FEATURE:SIZE,...", help="print where their time goes")
    options = parser.parse_args()
    record = Record(options.profile)
    with tempfile.TemporaryDirectory() as home:
        os.environ["PGMSTUDIO_HOME"] = home
        folder = options.inputs or Path(home)
        try:
            if set(options.only) & set(IN_WINDOW):
                windowed(record, folder, options.only)
            if "command-line" in options.only:
                command_line(record, folder)
            if "python" in options.only:
                python(record, folder)
        finally:
            record.print()


if __name__ == "__main__":
    main()
