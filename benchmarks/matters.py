"""The mutual information of every node with a target: ours beside two ways of getting it from pyAgrum.

One is its `InformationTheory` for each pair. The other is our own scheme, a propagation for each state of the target.
"""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import pgmstudio as pgm
from benchmarks.common import isolated, network_path, parser, to_pyagrum
from pgmstudio.engine.matters.divergence import table_information
from pgmstudio.engine.matters.information import mutual_information

TARGETS = {"alarm": "LVFAILURE", "hepar2": "Cirrhosis", "win95pts": "Problem1", "munin": "DIFFN_TYPE"}
Bits = dict[str, float]


def ours(model: pgm.Model, target: str) -> Callable[[], Bits]:
    return lambda: {row.node: row.bits or 0.0 for row in mutual_information(model, target)}


def by_pairs(model: pgm.Model, target: str) -> Callable[[], Bits]:
    import pyagrum

    network = to_pyagrum(model)

    def bits(name: str) -> float:
        engine = pyagrum.LazyPropagation(network)  # one that has served other pairs can raise UndefinedElement
        return float(pyagrum.InformationTheory(engine, target, name).mutualInformationXY())

    return lambda: {name: bits(name) for name in model.variables if name != target}


def by_states(model: pgm.Model, target: str) -> Callable[[], Bits]:
    import pyagrum

    network = to_pyagrum(model)

    def answer() -> Bits:
        engine = pyagrum.LazyPropagation(network)
        joints: dict[str, list[np.ndarray]] = {name: [] for name in model.variables if name != target}
        for state, share in enumerate(engine.posterior(target).tolist()):
            if share:
                engine.setEvidence({target: state})
                for name, rows in joints.items():
                    rows.append(share * engine.posterior(name).toarray())
        return {name: table_information(np.array(rows)) for name, rows in joints.items()}

    return answer


def timed(way: Callable[[pgm.Model, str], Callable[[], Bits]], path: Path, target: str) -> tuple[float, Bits]:
    """The first call, so that planning counts."""
    answer = way(pgm.load(path), target)
    started = time.perf_counter()
    bits = answer()
    return time.perf_counter() - started, bits


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("names", nargs="*", default=list(TARGETS), help=f"some of {', '.join(TARGETS)}")
    options = arguments.parse_args()
    print("| Network | Ours | pyAgrum by pairs | pyAgrum by states |\n|---|--:|--:|--:|")
    for name in options.names:
        path = network_path(options.networks, name)
        own, *peers = (isolated(timed, way, path, TARGETS[name], seconds=120) for way in (ours, by_pairs, by_states))
        if any(abs(bits - own[1][node]) > 1e-6 for peer in filter(None, peers) for node, bits in peer[1].items()):
            raise SystemExit(f"The answers on {name} differ.")
        cells = ("did not finish" if each is None else f"{1e3 * each[0]:,.1f} ms" for each in (own, *peers))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
