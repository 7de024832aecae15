"""Input just past each stated limit, and far past it, must be refused at once under a cap on memory."""

import gzip
import json
import os
import resource
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np

import pgmstudio as pgm
from benchmarks.common import isolated
from pgmstudio import edits
from pgmstudio.engine.plates.curve import curve
from pgmstudio.engine.plates.predictive import predictive
from pgmstudio.formats.data import read_table
from pgmstudio.formats.examples import example_path
from pgmstudio.model import limits

MEMORY = 1.5e9
SECONDS = 5
"""Of the processor, with the making of the input."""


def _file(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def _project(variables, **parts):
    return pgm.load(_file("x.pgms", json.dumps({"format": "pgmstudio", "version": 1, "variables": variables, **parts})))


def _node(name="A", states=2, **parts):
    return {"name": name, "states": [f"s{n}" for n in range(states)], **parts}


def _sparse(size):
    with Path("x.pgms").open("wb") as file:
        file.truncate(size)
    return pgm.load("x.pgms")


def _workbook(size):
    with zipfile.ZipFile("x.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "")
        book.infolist()[0].file_size = size
    return read_table("x.xlsx")


def _roots(count, states=2):
    return pgm.Model.of([pgm.Model().add(f"x{n}", range(states)).variables[f"x{n}"] for n in range(count)])


def _parents_for(entries):
    return _roots(int(entries).bit_length())


def _groups(depth):
    groups = {f"g{n}": {"inside": f"g{n - 1}" if n else "", "members": ["A"] * (n == depth - 1)} for n in range(depth)}
    return _project([_node()], looks={"groups": groups})


def _plates(count):
    plates = {f"P{n}": {"index": f"i{n}", "size": 1} for n in range(count)}
    return _project([_node(plates=list(plates))], plates=plates)


def _in_plate(size, **more):
    return edits.add_plate(pgm.Model(), "N", size=size).add("A", plates=["N"], **more)


def _dagitty(arrows):
    sides = (" ".join(f"{side}{n}" for n in range(int(arrows**0.5) + 1)) for side in "ab")
    return pgm.load(_file("x.dag", "dag {{ {{{}}} -> {{{}}} }}".format(*sides)))


def _workbench(entries):
    from pgmstudio.engine import workbench
    from pgmstudio.model.edits.workbench import set_factor
    from pgmstudio.model.workbench import NodeTable, Operation

    model = _roots(2, int(entries**0.5) + 1)
    for number, recipe in enumerate([NodeTable("x0"), NodeTable("x1"), Operation("multiply", (1, 2))], 1):
        model = set_factor(model, number, recipe)
    if isinstance(result := workbench.evaluate(model)[3], pgm.PGMError):
        raise result


def _separators(count):
    paths = " ".join(f"X -> a{n} -> b{n} -> Y" for n in range(count.bit_length()))
    return pgm.minimal_separators(pgm.load(_file("x.dag", f"dag {{ {paths} }}")), "X", "Y")


def _columns(count, rows="", values="01"):
    lines = [",".join(f"c{n}" for n in range(count)), *(",".join(value * count) for value in values)]
    return _file("x.csv", "\n".join(lines) + "\n" + rows)


def _gzipped(name, head, piece, times):
    """Gzip members may follow one another, so a huge content costs nothing to make."""
    return _file(name, gzip.compress(head) + gzip.compress(piece * 10**6) * (times // 10**6 + 1))


def _example(name):
    return pgm.load(example_path(name))


def _softmax(weights):
    model = pgm.Model().add("x", distribution=pgm.gaussian())
    zeros = np.zeros(min(weights // 2 + 1, 9999))
    model = model.add("y", range(len(zeros)), parents=["x"], distribution=pgm.softmax(zeros, zeros[:, None]))
    return pgm.fit(model, _file("x.csv", "x,y\n0.5,0\n1.5,1\n2.5,0\n"))


def _formula(text):
    return pgm.infer(pgm.Model().add("A", distribution=pgm.formula(text)))


CHAIN = pgm.Model().add("A", in_time=True)
CASES = {
    "FILE_BYTES": [_sparse, _workbook, lambda n: pgm.load(_gzipped("x.gz", b"{", b" ", n))],
    "TABLE_ENTRIES": [
        lambda n: (model := _parents_for(n)).add("A", parents=list(model.variables)),
        lambda n: pgm.joint(model := _parents_for(n), list(model.variables)),
        lambda n: pgm.hidden_markov_model(min(int(n**0.5) + 1, 9999)),
    ],
    "MODEL_ENTRIES": [
        lambda n: pgm.unroll(_roots(1, 1000).add("A", range(1000), parents=["x0"], in_time=True), steps=n // 10**6 + 1)
    ],
    "NODES": [
        lambda n: pgm.unroll(CHAIN, steps=n),
        lambda n: pgm.unroll(_in_plate(n)),
        lambda n: pgm.load(_file("x.uai", f"BAYES\n{n}\n2 2 2\n")),
    ],
    "NESTING": [
        _groups,
        lambda n: pgm.load(_file("x.xdsl", '<smile version="1.0" id="a">' + "<nodes>" * n)),
        lambda n: pgm.load(_file("x.dag", "dag {" + "{" * n)),
    ],
    "ARROWS": [_dagitty],
    "WORKBENCH_ENTRIES": [_workbench],
    "LISTED_SETS": [_separators, lambda n: pgm.k_most_probable(_roots(30), n)],
    "STEPS": [
        lambda n: pgm.infer(CHAIN, steps=n),
        lambda n: _project([_node(in_time=True)], time={"steps": n}),
        lambda n: pgm.infer(CHAIN, {f"A[{n}]": "yes"}),
        lambda n: pgm.with_sequences(CHAIN, _file("x.csv", f"t,A\n0,yes\n1,no\n{n},no\n")),
    ],
    "LAG": [lambda n: _project([_node(in_time=True, parents=[{"parent": "A", "lag": n}])])],
    "INSTANCES": [_in_plate, lambda n: pgm.infer(_in_plate(n // 1000 + 1, in_time=True), steps=1000)],
    "PLATES_PER_NODE": [_plates],
    "STATES": [
        lambda n: pgm.Model().add("A", range(n)),
        lambda n: _project([_node(states=n)]),
        pgm.hidden_markov_model,
        lambda n: pgm.textbook_shape("chain", 2, n),
    ],
    "VECTOR_LENGTH": [lambda n: _project([{"name": "A", "length": n}])],
    "FORMULA_CHARACTERS": [lambda n: _formula("1" * n)],
    "FORMULA_DEPTH": [lambda n: _formula("-" * min(n, 4000) + "1")],
    "COORDINATE": [lambda n: _project([_node()], looks={"positions": {"A": [n, 0]}})],
    "SEARCHED_NODES": [lambda n: pgm.learn(_columns(min(n, 5000), values="0101"))],
    "DATA_ROWS": [lambda n: read_table(_gzipped("x.csv.gz", b"a\n", b"1\n", n))],
    "DATA_COLUMNS": [lambda n: read_table(_columns(min(n, 200_000)))],
    "DATA_CELLS": [
        lambda n: read_table(
            _gzipped("x.csv.gz", ",".join("abcdefghijklmnopqrst").encode() + b"\n", b"1," * 19 + b"1\n", n // 20)
        )
    ],
    "DATA_LINE_CHARACTERS": [lambda n: read_table(_gzipped("x.csv.gz", b"", b"a", n))],
    "DATA_ROW_CHARACTERS": [lambda n: read_table(_gzipped("x.csv.gz", b"a,b\n" + b"1,2\n" * 10**6, b"a", n))],
    "CURVE_POINTS": [lambda n: curve(_example("polynomial-regression"), "t", "x", np.zeros(n))],
    "DRAWN_VALUES": [lambda n: predictive(_in_plate(1000), n // 1000 + 1)],
    "VALIDATED_STATES": [lambda n: pgm.validate(_roots(1, min(n, 9999)), _file("x.csv", "x0\n0\n1\n"), "x0")],
    "BATCH_ENTRIES": [lambda n: pgm.validate(_roots(1, 1000), _file("x.csv", "x0\n" + "0\n" * (n // 1000 + 1)), "x0")],
    "GAUSSIAN_WEIGHTS": [_softmax],
}
"""The other limits refuse nothing: past them a label shows as typed, a list is cut, or a sampler takes over."""


def attempt(folder, name, number, times):
    """The refusal, or None; then the seconds and the peak of memory in MB."""
    os.chdir(folder)
    start, refusal = time.process_time(), None
    try:
        CASES[name][number](getattr(limits, name) * times + 1)
    except pgm.PGMError as error:
        refusal = str(error)
    return refusal, time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000


def names_a_limit(refusal):
    return refusal is not None and any(word in refusal for word in ("limit", "more than", "<="))


def main(names):
    faults = 0
    for name in names or CASES:
        for number in range(len(CASES[name])):
            for times in (1, 50):
                with tempfile.TemporaryDirectory() as folder:
                    found = isolated(attempt, folder, name, number, times, memory=MEMORY, seconds=120, start="fork")
                refusal, seconds, peak = found or ("It ran out of memory or time.", 0, 0)
                faults += (is_fault := not names_a_limit(refusal) or seconds > SECONDS)
                print(
                    f"{'FAULT ' * is_fault}{name} {number} x{times}: {seconds:.1f} s, {peak} MB. {refusal}", flush=True
                )
    return faults


if __name__ == "__main__":
    sys.exit(bool(main(sys.argv[1:])))
