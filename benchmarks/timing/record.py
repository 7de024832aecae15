"""The generated inputs, and the tables that the timings go into."""

import cProfile
import pstats
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

import pgmstudio as pgm
from benchmarks.generated import sparse, with_tables
from pgmstudio.figure.layout import automatic_layout

NODES, MANY_NODES, ROWS, COLUMNS = (100, 1000), 10_000, (10_000, 100_000), 20
LONGEST_STALL = 0.1
PATIENCE = 8
"""Seconds, after which the window's work is cancelled."""
STEEPEST, NOTICEABLE = 15, 0.1
"""Ten times the input may take so many times the time, unless it is still too short to notice."""


class Timing(NamedTuple):
    """In seconds. The stalls are those of the window's event loop, by the clock and by its thread's processor time."""

    wall: float
    cpu: float
    stall: float = 0
    stall_cpu: float = 0
    remark: str = ""
    """Why there is no result."""


def model_file(folder: Path, nodes: int) -> Path:
    if not (path := folder / f"{nodes}-nodes.pgms").exists():
        rng = np.random.default_rng(nodes)
        pgm.save(automatic_layout(with_tables(rng, sparse(rng, nodes, 8), 2, 3)), path)
    return path


def table_file(folder: Path, rows: int) -> Path:
    """Drawn from the model with COLUMNS nodes."""
    if not (path := folder / f"{rows}-rows.csv").exists():
        pgm.write_samples(pgm.load(model_file(folder, COLUMNS)), path, rows, seed=0)
    return path


class Record:
    def __init__(self, profiled: str = "") -> None:
        self.tables: dict[str, dict[str, dict[int, Timing]]] = defaultdict(lambda: defaultdict(dict))
        self._profiled = profiled.split(",")

    def add(self, table: str, feature: str, size: int, timing: Timing) -> None:
        self.tables[table][feature][size] = timing

    @contextmanager
    def profiling(self, feature: str, size: int) -> Iterator[None]:
        if f"{feature}:{size}" not in self._profiled:
            yield
            return
        with cProfile.Profile() as profile:
            yield
        print(feature, size)
        pstats.Stats(profile).strip_dirs().sort_stats("cumulative").print_stats(32)

    def print(self) -> None:
        print("Milliseconds by the clock, and in brackets of processor time.")
        for title, features in self.tables.items():
            sizes = sorted({size for timings in features.values() for size in timings})
            print(f"\n| {title} | {' | '.join(f'{size:,}' for size in sizes)} | |\n|---|{'--:|' * len(sizes)}---|")
            for feature, timings in features.items():
                cells = (_cell(timings[size]) if size in timings else "" for size in sizes)
                print(f"| {feature} | {' | '.join(cells)} | {', '.join(_flags(timings))} |")


def _cell(timing: Timing) -> str:
    wall, cpu, stall, stall_cpu = (round(1e3 * each) for each in timing[:4])
    return f"{wall}; {stall} ({stall_cpu})" if timing.stall else f"{wall} ({cpu})"


def _flags(timings: dict[int, Timing]) -> Iterator[str]:
    if held := [size for size, timing in timings.items() if timing.stall > LONGEST_STALL]:
        yield f"HOLDS from {min(held):,}"
    for size, timing in timings.items():
        if timing.remark:
            yield f"{timing.remark} at {size:,}"
        if (smaller := timings.get(size // 10)) and timing.wall > max(NOTICEABLE, STEEPEST * smaller.wall):
            yield f"GROWS {timing.wall / smaller.wall:.0f}x to {size:,}"
