"""EM on rows of alarm with 10% of the cells blank, beside pyAgrum, from the file to the fitted model."""

import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

import pgmstudio as pgm
from benchmarks import common
from pgmstudio.model.learning import Fitting

BLANK = 0.1


def write_rows(model: pgm.Model, rows: int, path: Path) -> Path:
    frame = pgm.sample(model, rows, seed=0)
    frame.mask(np.random.default_rng(0).random(frame.shape) < BLANK).to_csv(path, index=False, na_rep="?")
    return path


def ours(model: pgm.Model, path: Path, iterations: int, repeats: int = 3) -> tuple[float, int, float]:
    """The least seconds, the iterations made, and the log-likelihood."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        found = pgm.fit_report(model, path, Fitting(iterations=iterations))
        times.append(time.perf_counter() - started)
    if found.stopped == "rounding" or any(later < earlier for earlier, later in pairwise(found.traces[0])):
        raise SystemExit("The likelihood fell.")
    return min(times), found.iterations, found.log_likelihood


def theirs(network_path: Path, path: Path, iterations: int) -> tuple[float, int]:
    """It needs a prior for the rows without data."""
    import pyagrum

    network = common.to_pyagrum(pgm.load(network_path))
    started = time.perf_counter()
    learner = pyagrum.BNLearner(str(path), network, ["?"])
    learner.useSmoothingPrior(1e-3)
    learner.useEMWithDiffCriterion(1e-12)
    learner.EMsetMaxIter(iterations)
    learner.learnParameters(network.dag())
    return time.perf_counter() - started, learner.EMnbrIterations()


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--iterations", type=int, nargs="+", default=[3, 10], help="a run of each length is made")
    options = parser.parse_args()
    network = common.network_path(options.networks, "alarm")
    model = pgm.load(network)
    with tempfile.TemporaryDirectory() as folder:
        small, large = (write_rows(model, n, Path(folder, f"{n}.csv")) for n in (options.rows, 10 * options.rows))
        runs, ratios = [], []
        for iterations in options.iterations:
            peer = common.isolated(theirs, network, small, iterations, seconds=10 + 4 * iterations)
            seconds, made, _ = ours(model, small, iterations)
            runs.append(("PGM Studio", options.rows, made, seconds))
            runs += [("pyAgrum", options.rows, peer[1], peer[0])] if peer else []
            ratios.append(
                f"Over {iterations} iterations, each is {peer[0] / peer[1] / (seconds / made):.0f} times as fast."
                if peer
                else f"pyAgrum did not finish {iterations} iterations."
            )
        tenfold = ours(model, large, options.iterations[0], repeats=2)
        whole = ours(model, small, Fitting().iterations, repeats=1)
    print("| Run | Rows | Iterations | Seconds | For each iteration |\n|---|--:|--:|--:|--:|")
    runs.append(("PGM Studio", 10 * options.rows, tenfold[1], tenfold[0]))
    runs.append(("PGM Studio, to convergence", options.rows, whole[1], whole[0]))
    for title, rows, iterations, spent in runs:
        print(f"| {title} | {rows:,} | {iterations} | {spent:.3f} | {spent / iterations:.4f} |")
    print(f"\nThe likelihood never fell, and ended at {whole[2]:,.2f}.")
    print(f"Ten times the rows took {tenfold[0] / runs[0][3]:.1f} times as long.", *ratios, sep="\n")


if __name__ == "__main__":
    main()
