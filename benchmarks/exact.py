"""All marginals under fresh evidence: pgm.infer beside pyAgrum's two exact engines, each in its own process."""

import os
import re
import statistics
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import pgmstudio as pgm
from benchmarks import generated
from benchmarks.common import isolated, network_path, parser, to_pyagrum
from pgmstudio.model.core import topological_order

Evidence = dict[str, str]


class Timing(NamedTuple):
    first: float
    later: float
    """The mean of the other calls."""
    answers: np.ndarray
    peak_bytes: int


def cases(model: pgm.Model, count: int, seed: int) -> list[Evidence]:
    """1 to 10 random nodes in the states of one forward sample, so that the evidence is possible."""
    rng, variables, made = np.random.default_rng(seed), model.variables, []
    for _ in range(count):
        drawn: dict[str, int] = {}
        for name in topological_order(variables):
            row = 0
            for parent in variables[name].parents:
                row = row * len(variables[parent].states) + drawn[parent]
            drawn[name] = rng.choice(len(variables[name].states), p=variables[name].distribution.normalised[row])
        chosen = rng.choice(list(variables), rng.integers(1, 11), replace=False).tolist()
        made.append({name: variables[name].states[drawn[name]] for name in chosen})
    return made


def timed(answer: Callable[[Evidence], list[Any]], evidence: list[Evidence], as_array: Callable[[Any], Any]) -> Timing:
    seconds, answers = [], []
    for case in evidence:
        started = time.perf_counter()
        marginals = answer(case)
        seconds.append(time.perf_counter() - started)
        answers += map(as_array, marginals)
    peak = 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    return Timing(seconds[0], statistics.mean(seconds[1:]), np.concatenate(answers), peak)


def ours(path: Path, evidence: list[Evidence]) -> Timing:
    model, infer = pgm.load(path), pgm.infer  # imports are not timed, for either engine

    def answer(case: Evidence) -> list[Any]:
        posterior = infer(model, case)
        return [posterior[name].probabilities for name in model.variables]

    return timed(answer, evidence, np.asarray)


def theirs(path: Path, evidence: list[Evidence], kind: str, threads: int) -> Timing | None:
    import pyagrum

    network, engines = to_pyagrum(pgm.load(path)), []
    nodes = sorted(network.nodes())

    def answer(case: Evidence) -> list[Any]:
        if not engines:
            engines.append(getattr(pyagrum, kind)(network))
            engines[0].setNumberOfThreads(threads)
        engines[0].setEvidence(case)
        engines[0].makeInference()
        return [engines[0].posterior(node) for node in nodes]

    try:
        return timed(answer, evidence, lambda tensor: tensor.toarray())
    except Exception as error:  # it raises the base class when it runs out of memory
        if not isinstance(error, MemoryError) and "bad_alloc" not in str(error):
            raise
        return None


def files(options: Namespace) -> Iterator[tuple[str, Path]]:
    if options.generated:
        with TemporaryDirectory() as folder:
            for name, model in generated.networks(options.seed):
                if name in options.names or not options.names:
                    pgm.save(model, path := Path(folder) / f"{name}.pgms")
                    yield name, path
        return
    found = sorted(path.name.split(".")[0] for path in options.networks.glob("*.bif.gz"))
    for name in options.names or found or ["alarm"]:
        yield name, network_path(options.networks, name)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("names", nargs="*", help="only these networks")
    arguments.add_argument("--generated", action="store_true", help="random networks, which follow the seed")
    arguments.add_argument("--calls", type=int, default=20, help="after the first")
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--patience", type=float, help="seconds for one engine: 180, or 15 if generated")
    options = arguments.parse_args()
    patience = options.patience or (15 if options.generated else 180)
    print("| Network | Nodes | Ours, ms | pyAgrum, ms | Ratio | First call: ours | pyAgrum | Our peak, MB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    ratios = []
    for name, path in files(options):
        model = pgm.load(path)
        if len(model.variables) < 20:
            continue
        evidence = cases(model, options.calls + 1, options.seed)
        own, peers = isolated(ours, path, evidence), []
        for kind in ("ShaferShenoyInference", "LazyPropagation"):
            for threads in (os.cpu_count(), 1):
                if (peer := isolated(theirs, path, evidence, kind, threads, seconds=patience)) is None:
                    break
                if (difference := abs(peer.answers - own.answers).max()) > 1e-8:
                    raise SystemExit(f"On {name}, {kind} differs from us by {difference}.")
                peers.append(peer)
        later, ratio, first = "fails", "", ""
        if peers:
            ratios.append(min(peer.later for peer in peers) / own.later)
            later, ratio = f"{1e3 * own.later * ratios[-1]:.2f}", f"{ratios[-1]:.1f}"
            first = f"{1e3 * min(peer.first for peer in peers):.0f}"
        cells = name, len(model.variables), f"{1e3 * own.later:.2f}", later, ratio, f"{1e3 * own.first:.0f}", first
        print("|", " | ".join(map(str, cells)), f"| {own.peak_bytes / 1e6:.0f} |", flush=True)
    if ratios:
        print(f"\nGeometric mean of {len(ratios)} networks: {statistics.geometric_mean(ratios):.1f}x")


if __name__ == "__main__":
    main()
