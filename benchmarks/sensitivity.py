"""Sensitivity to every entry, with the ten widest bars, against an ordinary query for all marginals.

Both get the same fresh evidence in each case, and take turns. The first case, which plans, is reported apart.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import pgmstudio as pgm
from benchmarks import common
from benchmarks.exact import Evidence, cases
from pgmstudio.engine.sensitivity.analysis import sensitivity

TARGET = 5


def query(model: pgm.Model, evidence: Evidence) -> object:
    posterior = pgm.infer(model, evidence)
    return [posterior[name].probabilities for name in model.variables]


def analyse(model: pgm.Model, evidence: Evidence, target: str) -> object:
    return [bar.sentence for bar in sensitivity(model, target, model.variables[target].states[0], evidence).bars(10)]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("names", nargs="*", default=["hepar2", "munin"])
    parser.add_argument("--cases", type=int, default=30)
    options = parser.parse_args()
    print(
        "| Network | Entries | First query | First sensitivity | Query | Sensitivity | Queries |\n" + "|---" * 7 + "|"
    )
    for name in options.names:
        model, rng = pgm.load(common.network_path(options.networks, name)), np.random.default_rng(0)
        times = []
        for evidence in cases(model, options.cases + 1, seed=0):
            target = str(rng.choice([each for each in model.variables if each not in evidence]))
            times.append((seconds(partial(query, model, evidence)), seconds(partial(analyse, model, evidence, target))))
        plain, ours = (statistics.mean(column) for column in zip(*times[1:], strict=True))
        cells = " | ".join(f"{1000 * each:,.2f} ms" for each in (*times[0], plain, ours))
        print(f"| {name} | {model.variables.table_entries():,} | {cells} | {ours / plain:.1f} |")
    print(f"\nThe target is at most {TARGET} queries.")


if __name__ == "__main__":
    main()
