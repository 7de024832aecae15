"""D-separation on munin: pgm.d_separated beside networkx's is_d_separator, on the same random questions."""

import random
import time

import networkx as nx

import pgmstudio as pgm
from benchmarks.common import network_path, parser


def main() -> None:
    model = pgm.load(network_path(parser(__doc__).parse_args().networks, "munin"))
    graph, rng = nx.DiGraph(model.variables.children), random.Random(0)
    drawn = (rng.sample(list(model.variables), 2 + rng.randint(0, 10)) for _ in range(1000))
    questions = [(x, y, set(given)) for x, y, *given in drawn]
    answers, seconds = [], []
    for ask, subject in ((pgm.d_separated, model), (nx.is_d_separator, graph)):
        started = time.perf_counter()
        answers.append([ask(subject, *question) for question in questions])
        seconds.append((time.perf_counter() - started) / len(questions))
    if answers[0] != answers[1]:
        raise SystemExit("The answers differ.")
    print(f"Ours {1e3 * seconds[0]:.3f} ms, networkx {1e3 * seconds[1]:.3f} ms: {seconds[1] / seconds[0]:.1f}x")


if __name__ == "__main__":
    main()
