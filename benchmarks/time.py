"""Inference in time through pgm.infer and pgm.most_probable, beside hmmlearn and beside pyAgrum unrolled."""

import os
import re
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

import pgmstudio as pgm
from benchmarks.common import isolated, to_pyagrum
from pgmstudio.model.posing import posed

STEPS, SYMBOLS, HIDDEN, LONG = 100_000, 8, 5, 1_000_000
STATES = 2, 4, 32
TOLERANCE = 1e-9
PATIENCE = 1.1
"""Seconds that pyAgrum gets, times the root of the number of slices."""


def best_of(work: Callable[[], Any], repeats: int = 5) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result


def chain(states: int, is_slow: bool) -> tuple[pgm.Model, np.ndarray, np.ndarray, np.random.Generator]:
    """A slow one stays put with probability 0.9999."""
    rng = np.random.default_rng(states)
    start, moves = rng.dirichlet(np.ones(states)), rng.dirichlet(np.ones(states), states)
    moves = 0.9999 * np.eye(states) + 0.0001 * moves if is_slow else moves
    model = pgm.Model().add("X", range(states), in_time=True, parents=["X[t-1]"], table=moves, initial=start)
    return model, start, moves, rng


def hidden_markov(states: int, is_slow: bool, steps: int) -> tuple[pgm.Model, tuple[np.ndarray, ...], np.ndarray]:
    """The emissions of a slow chain say little, so it forgets slowly too."""
    model, start, moves, rng = chain(states, is_slow)
    emits = rng.dirichlet(np.full(SYMBOLS, 200 if is_slow else 1), states)
    model = model.add("Y", range(SYMBOLS), in_time=True, parents=["X"], table=emits)
    return model, (start, moves, emits), pgm.sample_sequences(model, steps=steps, seed=0)["Y"].cat.codes.to_numpy(int)


def with_symbols(states: int, is_slow: bool) -> None:
    from hmmlearn.hmm import CategoricalHMM

    model, (start, moves, emits), seen = hidden_markov(states, is_slow, STEPS)
    peer = CategoricalHMM(states, n_features=SYMBOLS, implementation="scaling")
    peer.startprob_, peer.transmat_, peer.emissionprob_ = start, moves, emits
    beside_hmmlearn("symbols", is_slow, model, peer, seen, lambda path: np.log(emits[path, seen]))


def with_normals(states: int, is_slow: bool, gap: float) -> None:
    """Neighbouring means lie `gap` standard deviations apart."""
    from hmmlearn.hmm import GaussianHMM

    (model, start, moves, _), means = chain(states, is_slow), gap * np.arange(states)
    model = model.add("Y", in_time=True, parents=["X"], distribution=pgm.gaussian(means, variance=np.ones(states)))
    seen = pgm.sample_sequences(model, steps=STEPS, seed=0)["Y"].to_numpy()
    peer = GaussianHMM(states, implementation="scaling")
    peer.startprob_, peer.transmat_, peer.means_, peer.covars_ = start, moves, means[:, None], np.ones((states, 1))
    beside_hmmlearn(f"normal, {gap:g} apart", is_slow, model, peer, seen, lambda path: -((seen - means[path]) ** 2) / 2)


def beside_hmmlearn(
    emissions: str, is_slow: bool, model: pgm.Model, peer: Any, seen: np.ndarray, logs_along: Callable[[Any], Any]
) -> None:
    def smoothed() -> tuple[float, np.ndarray]:
        post = pgm.infer(model, {"Y": seen})
        return post.log_evidence, post["X"].probabilities

    def weight(path: np.ndarray) -> float:
        moves = peer.transmat_[path[:-1], path[1:]]
        return np.log(peer.startprob_[path[0]]) + np.log(moves).sum() + logs_along(path).sum()

    title = f"{emissions} | {peer.n_components} | {'slow' if is_slow else 'quick'}"
    (ours, found), (theirs, expected) = best_of(smoothed), best_of(lambda: peer.score_samples(seen[:, None]))
    report(
        f"Smoothing | {title}", ours, theirs, max(abs(found[0] / expected[0] - 1), abs(found[1] - expected[1]).max())
    )
    ours, path = best_of(lambda: pgm.most_probable(model, {"Y": seen}).positions["X"])
    theirs, (_, peers) = best_of(lambda: peer.decode(seen[:, None]))
    report(f"Viterbi | {title}", ours, theirs, abs(weight(path) / weight(peers) - 1))  # best paths may tie


def report(title: str, ours: float, theirs: float, difference: float) -> None:
    print(
        f"| {title} | {1000 * ours:,.1f} | {1000 * theirs:,.1f} | {theirs / ours:.2f} | {difference:.0e} |", flush=True
    )
    if not difference <= TOLERANCE:
        raise SystemExit("The answers differ.")


def coupled(slices: int, every: int) -> tuple[pgm.Model, dict[str, list[str | None]]]:
    """Five hidden nodes of three states, each depending on its own past and on the one before; and five sensors."""
    rng, model = np.random.default_rng(0), pgm.Model()
    for at in range(HIDDEN):
        parents = [f"H{at}[t-1]", *([f"H{at - 1}"] if at else [])]
        table, initial = (rng.dirichlet(np.ones(3), 3 ** (len(parents) - less)) for less in (0, 1))
        model = model.add(f"H{at}", range(3), in_time=True, parents=parents, table=table, initial=initial)
        model = model.add(f"S{at}", range(3), in_time=True, parents=[f"H{at}"], table=rng.dirichlet(np.ones(3), 3))
    drawn = pgm.sample_sequences(model, steps=slices, seed=0)
    sensors = (f"S{at}" for at in range(HIDDEN))
    return model, {
        n: [None if (slices - 1 - t) % every else state for t, state in enumerate(drawn[n])] for n in sensors
    }


def by_pyagrum(slices: int, every: int, engine: str, threads: int) -> tuple[float, np.ndarray | None]:
    """Unrolling and building its network are not timed. It gives no answer where P(evidence) underflows."""
    import pyagrum

    model, evidence = coupled(slices, every)
    network = to_pyagrum(pgm.unroll(model, slices))
    findings = {f"{name}[{t}]": int(state) for name, own in evidence.items() for t, state in enumerate(own) if state}

    def smoothed() -> np.ndarray | None:
        inference = getattr(pyagrum, engine)(network)
        inference.setNumberOfThreads(threads)
        inference.setEvidence(findings)
        try:
            inference.makeInference()
            return np.array(
                [[inference.posterior(f"H{h}[{t}]").tolist() for t in range(slices)] for h in range(HIDDEN)]
            )
        except pyagrum.pyagrumcpp.IncompatibleEvidence:
            return None

    return best_of(smoothed, 1)


def beside_pyagrum(slices: int, every: int, settings: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """Returns the fastest of these engines and numbers of threads."""
    model, evidence = coupled(slices, every)

    def smoothed() -> np.ndarray:
        post = pgm.infer(model, evidence)
        return np.array([post[f"H{at}"].probabilities for at in range(HIDDEN)])

    title, (ours, found) = f"{slices:,} | {slices // every:,}", best_of(smoothed)
    runs = {each: isolated(by_pyagrum, slices, every, *each, seconds=PATIENCE * slices**0.5) for each in settings}
    fastest = min(runs, key=lambda each: runs[each][0] if runs[each] else np.inf)
    theirs, expected = runs[fastest] or (None, None)
    if expected is None:
        failure = (
            f"none in {PATIENCE * slices**0.5:.0f} s" if theirs is None else f"underflows after {1000 * theirs:,.0f}"
        )
        print(f"| {title} | {1000 * ours:,.1f} | {failure} | | |", flush=True)
    else:
        report(title, ours, theirs, abs(found - expected).max())
    return [fastest]


def long_run(kind: str) -> tuple[float, int]:
    if kind == "HMM, 4 states":
        model, _, seen = hidden_markov(4, False, LONG)
    else:
        length = int(kind[-1])
        moving = pgm.gaussian(np.zeros(length), np.eye(length) + np.eye(length, k=2), variance=0.1, length=length)
        start, rng = pgm.gaussian(length=length), np.random.default_rng(0)
        model = pgm.Model().add("X", in_time=True, parents=["X[t-1]"], distribution=moving, initial=start)
        width = min(2, length)
        sensor = pgm.gaussian(np.zeros(width), np.eye(width, length), variance=1, length=width)
        model = model.add("Y", in_time=True, parents=["X"], distribution=sensor)
        seen = np.where(rng.random((LONG, 1)) < 0.1, np.nan, rng.normal(size=(LONG, width)).cumsum(axis=0)).squeeze()
    seconds, _ = best_of(lambda: pgm.infer(model, {"Y": seen}), 1)
    return seconds, 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main() -> None:
    print(f"Hidden Markov models over {STEPS:,} steps, best of 5\n")
    print("| Question | Emissions | States | Mixing | PGM Studio, ms | hmmlearn, ms | Ratio | Difference |")
    print("|---" * 8 + "|")
    for is_slow, states in product((False, True), STATES):
        with_symbols(states, is_slow)
    for (is_slow, gap), states in product(((False, 1), (False, 10), (True, 0.05)), STATES):
        with_normals(states, is_slow, gap)
    print("\nTen variables, beside pyAgrum's fastest exact engine and number of threads on the unrolled network\n")
    print("| Slices | With findings | PGM Studio, ms | pyAgrum, ms | Ratio | Difference |\n" + "|---" * 6 + "|")
    settings = list(product(("LazyPropagation", "ShaferShenoyInference"), {1, os.cpu_count() or 1}))
    for slices, every in ((50, 1), (1000, 20), (1000, 1)):
        settings = beside_pyagrum(slices, every, settings)
    print(f"\nSmoothing {LONG:,} steps in a fresh process; the Kalman data has 10% gaps\n")
    print("| Model | Seconds | Peak memory, MB |\n|---|---|---|")
    for kind in ("HMM, 4 states", "Kalman, state of length 1", "Kalman, state of length 4"):
        seconds, peak = isolated(long_run, kind)
        print(f"| {kind} | {seconds:.2f} | {peak / 1e6:,.0f} |", flush=True)
    model, _, seen = hidden_markov(2, False, 5)
    model = posed(model, {"Y": seen})
    print(f"\nFive steps: {1000 * best_of(lambda: pgm.infer(model), 50)[0]:.2f} ms")


if __name__ == "__main__":
    main()
