"""Forward sampling, sampling under evidence, and the most probable explanation, each beside pyAgrum."""

import math
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import pgmstudio as pgm
from benchmarks.common import isolated, network_path, parser, to_pyagrum
from benchmarks.exact import Evidence, cases

FORWARD = ["alarm", "barley", "hepar2", "win95pts", "pathfinder", "andes"]
UNDER_EVIDENCE = ["alarm", "hepar2"]
EXPLAINED = ["child", "insurance", "water", "alarm", "hepar2", "win95pts", "pathfinder", "andes"]
PEERS = {"weighting": "WeightedSampling", "gibbs": "GibbsSampling"}
OUR_ROWS, THEIR_ROWS = 1_000_000, 20_000
TARGET_ERROR = 0.001


class Accuracy(NamedTuple):
    seconds: float
    error: float
    """The root mean square over all states of the unobserved nodes."""

    @property
    def seconds_to_target(self) -> float:
        """Error falls as the square root of the time."""
        return self.seconds * (self.error / TARGET_ERROR) ** 2


def timed(action: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = action()
    return time.perf_counter() - started, result


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print("|---|" + "--:|" * (len(columns) - 1))


def rows_per_second(path: Path) -> tuple[int, float, float]:
    """The best of three runs. Our time includes building the data frame; pyAgrum's does not."""
    import pyagrum

    model = pgm.load(path)
    generator = pyagrum.BNDatabaseGenerator(network := to_pyagrum(model))
    ours = min(timed(partial(pgm.sample, model, OUR_ROWS, seed=seed))[0] for seed in range(3))
    theirs = min(timed(partial(generator.drawSamples, THEIR_ROWS))[0] for _ in range(3))
    return network.size(), OUR_ROWS / ours, THEIR_ROWS / theirs


def accuracies(path: Path, method: str, count: int, seconds: float) -> tuple[Accuracy, Accuracy, int]:
    """Ours and pyAgrum's, over the cases that we answer; and how many we refused as unreliable."""
    import pyagrum

    model = pgm.load(path)
    network, runs = to_pyagrum(model), []
    pyagrum.initRandom(1)
    for seed, evidence in enumerate(cases(model, count, 0)):
        names, exact = [name for name in model.variables if name not in evidence], pgm.infer(model, evidence)
        try:
            our_time, ours = timed(partial(pgm.infer, model, evidence, method=method, samples=200_000, seed=seed))
        except pgm.Unreliable:
            continue
        engine = getattr(pyagrum, PEERS[method])(network)
        engine.setEvidence(evidence)
        engine.setEpsilon(1e-15)  # so that only the time stops it
        engine.setMinEpsilonRate(1e-15)
        engine.setMaxTime(seconds)
        their_time, _ = timed(engine.makeInference)
        truth = np.concatenate([exact[name].probabilities for name in names])
        found = [ours[name].probabilities for name in names], [engine.posterior(name).toarray() for name in names]
        runs.append([our_time, their_time, *(np.mean((np.concatenate(each) - truth) ** 2) for each in found)])
    our_time, their_time, our_square, their_square = np.mean(runs, axis=0)
    return Accuracy(our_time, our_square**0.5), Accuracy(their_time, their_square**0.5), count - len(runs)


def explanation_times(path: Path, count: int) -> tuple[float, float, int]:
    """The mean seconds of the calls after the first, and how many of those pyAgrum answered.

    Version 3.3.1 often stops with "Empty tensor". Its time until then is counted, which favours it.
    It also gets the better of one thread and all.
    """
    import pyagrum

    model = pgm.load(path)
    network, evidence = to_pyagrum(model), cases(model, count + 1, 0)
    ours, theirs = [timed(partial(pgm.most_probable, model, case)) for case in evidence][1:], []

    def explain(engine: Any, case: Evidence) -> Any:
        engine.setEvidence(case)
        try:
            return engine.mpe()
        except pyagrum.FatalError:
            return None

    for threads in {1, os.cpu_count()}:
        runs = []
        for case in evidence[1:]:
            engine = pyagrum.LazyPropagation(network)  # untimed; one that has failed cannot be trusted again
            engine.setNumberOfThreads(threads)
            runs.append(timed(partial(explain, engine, case)))
        theirs.append(statistics.mean(seconds for seconds, _ in runs))
    answered = [(own, peer) for (_, own), (_, peer) in zip(ours, runs, strict=True) if peer is not None]
    if any(
        abs(network.log2JointProbability(peer) * math.log(2) - own.log_probability) > 1e-6 for own, peer in answered
    ):
        raise SystemExit(f"On {path.name}, pyAgrum's explanation has another probability than ours.")
    return statistics.mean(seconds for seconds, _ in ours), min(theirs), len(answered)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--cases", type=int, default=4, help="sets of evidence for each sampler")
    arguments.add_argument("--seconds", type=float, default=1, help="for each run of pyAgrum's samplers")
    arguments.add_argument("--calls", type=int, default=20, help="for an explanation, after the first")
    options = arguments.parse_args()
    path = partial(network_path, options.networks)

    print_heading("Forward sampling, in thousands of rows a second", "Network", "Nodes", "Ours", "pyAgrum", "Ratio")
    for name in FORWARD:
        if (found := isolated(rows_per_second, path(name))) is None:
            print_row(name, "", "fails", "", "")
            continue
        nodes, ours, theirs = found
        print_row(name, nodes, f"{ours / 1e3:,.0f}", f"{theirs / 1e3:,.1f}", f"{ours / theirs:.0f}")

    title = f"Sampling under evidence. The ratio is of the times to an error of {TARGET_ERROR}, extrapolated"
    print_heading(title, "Network", "Method", "Ours, s", "Error", "pyAgrum, s", "Error", "Ratio", "Refused")
    for name in UNDER_EVIDENCE:
        for method in PEERS:
            if (found := isolated(accuracies, path(name), method, options.cases, options.seconds)) is None:
                print_row(name, method, "fails", *[""] * 5)
                continue
            ours, theirs, refused = found
            figures = (f"{figure:.2g}" for figure in (*ours, *theirs))
            print_row(name, method, *figures, f"{theirs.seconds_to_target / ours.seconds_to_target:,.0f}", refused)

    title = "The most probable explanation under fresh evidence. pyAgrum is timed until it answers or fails"
    print_heading(title, "Network", "Ours, ms", "pyAgrum, ms", "Ratio", "pyAgrum answered")
    for name in EXPLAINED:
        if (found := isolated(explanation_times, path(name), options.calls)) is None:
            print_row(name, "fails", "", "", "")
            continue
        ours, theirs, answered = found
        print_row(
            name, f"{1e3 * ours:.2f}", f"{1e3 * theirs:.2f}", f"{theirs / ours:.1f}", f"{answered} of {options.calls}"
        )


if __name__ == "__main__":
    main()
