"""Structure search beside pyAgrum's greedy hill climbing, from a CSV file to the arrows. Both use BIC.

"Like" is our search without tabu and restarts. Wrong links are those added plus those missed; the distance in
brackets is between the equivalence classes. pyAgrum uses all cores, and needs about a minute for andes.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pgmstudio as pgm
from benchmarks import common
from pgmstudio.formats.data import read_table
from pgmstudio.learning.dataset import encode
from pgmstudio.learning.structure.search import learn_arrows
from pgmstudio.model.learning import Search
from pgmstudio.model.variable import Link, Variable

NAMES = ("alarm", "hepar2", "andes")
RUNS, REPEATED_WITHIN = 5, 6.0


def theirs(path: Path) -> pgm.Model:
    import pyagrum

    learner = pyagrum.BNLearner(str(path))
    learner.useGreedyHillClimbing()
    learner.useScoreBIC()
    learner.useNoPrior()
    dag = learner.learnDAG()
    name = learner.nameFromId
    return pgm.Model.of(Variable(name(n), links=tuple(Link(name(p)) for p in dag.parents(n))) for n in dag.nodes())


def ours(path: Path, settings: Search) -> pgm.Model:
    table = read_table(path)
    model = pgm.from_columns(table)
    return learn_arrows(model, encode(model, table), settings)


def timed(work: Callable[[], pgm.Model]) -> tuple[float, pgm.Model]:
    """The best of several runs, or one run if it is long."""
    times: list[float] = []
    while len(times) < RUNS and sum(times) < REPEATED_WITHIN:
        start = time.perf_counter()
        model = work()
        times.append(time.perf_counter() - start)
    return min(times), model


def errors(truth: pgm.Model, learnt: pgm.Model) -> str:
    comparison = pgm.compare_structures(truth, learnt)
    return f"{comparison.skeleton_distance} ({comparison.class_distance})"


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("names", nargs="*", default=NAMES, help="networks to draw the rows from")
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-tenfold", action="store_true", help="skip our like search on ten times the rows")
    options = parser.parse_args()
    print("| Network | pyAgrum | Like | Ratio | Default | Wrong links: pyAgrum | Like | Default | Like, 10x rows |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        like = partial(ours, path, Search(tabu=0, restarts=0))
        for name in options.names:
            truth = pgm.load(common.network_path(options.networks, name))
            pgm.write_samples(truth, path, options.rows, seed=options.seed)
            times, models = zip(*map(timed, (partial(theirs, path), like, partial(ours, path, Search()))), strict=True)
            cells = [name, f"{times[0]:.2f} s", f"{times[1]:.2f} s", f"{times[0] / times[1]:.1f}x", f"{times[2]:.2f} s"]
            cells += [errors(truth, model) for model in models]
            if not options.no_tenfold:
                pgm.write_samples(truth, path, 10 * options.rows, seed=options.seed)
            cells.append("" if options.no_tenfold else f"{timed(like)[0]:.2f} s")
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
