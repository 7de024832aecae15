"""Through Python and the command line."""

import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import pgmstudio as pgm
from benchmarks.timing.record import COLUMNS, MANY_NODES, NODES, ROWS, Record, Timing, model_file, table_file
from pgmstudio.figure.layout import automatic_layout
from pgmstudio.figure.spacing import switch_view
from pgmstudio.formats.data import read_table
from pgmstudio.formats.files import FORMATS, WRITTEN
from pgmstudio.gui.figures import KINDS
from pgmstudio.gui.reports import KINDS as REPORTS
from pgmstudio.model.edits.parts import everything

Calls = Iterator[tuple[str, Callable[[], object]]]


def _on_model(path: Path) -> Calls:
    model, out = pgm.load(path), path.with_name("out")
    yield "infer", lambda: pgm.infer(model, {"N50": "s0"})
    yield "sample 1,000 rows", lambda: pgm.sample(model, 1000, seed=0)
    yield "layout", lambda: automatic_layout(model)
    yield "switch view", lambda: switch_view(model, "notation")
    yield "copy and paste", lambda: pgm.edits.paste(model, pgm.edits.extract(model, everything(model)))
    yield "delete", lambda: pgm.edits.remove(model, everything(model))
    is_huge = len(model.variables) == MANY_NODES
    for each in WRITTEN[:1] if is_huge else WRITTEN:
        copy = out.with_suffix(each.extensions[0])
        yield f"save {each.key or copy.suffix}", partial(pgm.save, model, copy, script=each.key)
        if each in FORMATS:
            yield f"load {copy.suffix}", partial(pgm.load, copy)
    for ending in () if is_huge else KINDS:
        yield f"figure {ending}", partial(pgm.render, model, out.with_suffix(ending), dpi=48)
    for ending in () if is_huge else REPORTS:
        yield f"report {ending}", partial(pgm.write_report, model, out.with_suffix(ending), targets=["N50"])


def _on_table(path: Path, model: pgm.Model, rows: int) -> Calls:
    yield "read", lambda: read_table(path)
    yield "fit", lambda: pgm.fit(model, path)
    yield "learn", lambda: pgm.learn(path)
    yield "predict", lambda: pgm.predict(model, path, "N5")
    yield "validate", lambda: pgm.validate(model, path, "N5")
    yield "write samples", lambda: pgm.write_samples(model, path.with_name("out.csv"), rows)


def python(record: Record, folder: Path) -> None:
    def run(table: str, size: int, calls: Calls) -> None:
        for feature, call in calls:
            wall, cpu, remark = time.perf_counter(), time.process_time(), ""
            try:
                with record.profiling(feature, size):
                    call()
            except pgm.TooLarge:
                remark = "REFUSED"
            timing = Timing(time.perf_counter() - wall, time.process_time() - cpu, remark=remark)
            record.add(table, feature, size, timing)

    warnings.simplefilter("ignore", pgm.LossWarning)
    small = pgm.load(model_file(folder, COLUMNS))
    for _, call in chain(_on_model(model_file(folder, 51)), _on_table(table_file(folder, 100), small, 100)):
        call()  # or imports would hide how the rest grows
    for nodes in (*NODES, MANY_NODES):
        run("Python, by nodes", nodes, _on_model(model_file(folder, nodes)))
    for rows in ROWS:
        run("Python, by rows", rows, _on_table(table_file(folder, rows), pgm.load(model_file(folder, COLUMNS)), rows))


def _launched(*words: object) -> Timing:
    wall, cpu = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, "-m", "pgmstudio", *map(str, words)], check=True, capture_output=True)
    return Timing(time.perf_counter() - wall, sum(os.times()[2:4]) - cpu)


def command_line(record: Record, folder: Path) -> None:
    out, small = folder / "out", model_file(folder, COLUMNS)
    for nodes in NODES:
        path = model_file(folder, nodes)
        for command, *options in (
            ("query", "-e", "N50=s0"),
            ("info",),
            ("dsep", "N1", "N50"),
            ("sample", "-o", out.with_suffix(".csv")),
            ("convert", out.with_suffix(".xdsl")),
            ("render", "-o", out.with_suffix(".svg")),
            ("report", "-o", out.with_suffix(".html")),
        ):
            record.add("Command line, by nodes", command, nodes, _launched(command, path, *options))
    for rows in ROWS:
        path = table_file(folder, rows)
        for words in (
            ("fit", small, path, "-o", out.with_suffix(".pgms")),
            ("learn", path, "-o", out.with_suffix(".pgms")),
            ("predict", small, path, "-t", "N5", "-o", out.with_suffix(".csv")),
        ):
            record.add("Command line, by rows", words[0], rows, _launched(*words))
