"""Scoring a file of alarm's rows beside a loop over pyAgrum's inference, from file to result; and how it scales."""

import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import pgmstudio as pgm
from benchmarks.common import isolated, network_path, parser, to_pyagrum

TARGET = "HYPOVOLEMIA"
ROWS = 100_000


def ours(network: Path, data: Path, output: Path, runs: int) -> tuple[float, float]:
    """The least seconds, and the peak of the whole process in megabytes."""
    model, seconds = pgm.load(network), []
    for _ in range(runs):
        start = time.perf_counter()
        pgm.write_predictions(model, data, TARGET, output)
        seconds.append(time.perf_counter() - start)
    return min(seconds), peak_megabytes()


def peak_megabytes() -> float:
    """On Linux, getrusage would count the peak of the process that started this one."""
    if not (status := Path("/proc/self/status")).exists():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1e3


def theirs(network: Path, data: Path, output: Path, rows: int, engine_name: str) -> tuple[float, np.ndarray]:
    """Seconds for each row. One engine serves all rows, and knows the one target."""
    import pyagrum

    engine = getattr(pyagrum, engine_name)(kept := to_pyagrum(pgm.load(network)))
    engine.setTargets({TARGET})
    engine.setNumberOfThreads(1)  # more are slower on so small a network
    start, answers = time.perf_counter(), []
    frame = pd.read_csv(data, dtype=str, keep_default_na=False, nrows=rows).drop(columns=TARGET)
    for row in frame.to_dict("records"):
        engine.setEvidence({name: state for name, state in row.items() if state})
        answers.append(engine.posterior(kept.idFromName(TARGET)).tolist())
    pd.DataFrame(answers).to_csv(output)
    return (time.perf_counter() - start) / rows, np.array(answers)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--loop", type=int, default=3000, help="rows for pyAgrum, whose time is scaled up")
    options = arguments.parse_args()
    network = network_path(options.networks, "alarm")
    print(
        f"{TARGET} from the other 36 columns. pyAgrum's faster engine is timed on {options.loop:,} rows, and scaled.\n"
    )
    print("| Rows | Blanks | Ours (s) | Peak (MB) | pyAgrum (s) | Ratio | Largest difference |\n" + "|---" * 7 + "|")
    with TemporaryDirectory() as folder:
        data, output = Path(folder, "data.csv"), Path(folder, "scores.csv")
        for rows, blank in ((ROWS, 0.0), (ROWS, 0.1), (10 * ROWS, 0.1)):
            pgm.write_samples(pgm.load(network), data, rows, seed=0, blank=blank)
            seconds, peak = isolated(ours, network, data, output, 3 if rows == ROWS else 1)
            found, comparison = pd.read_csv(output, nrows=options.loop).filter(like="P(").to_numpy(), "| |"
            if rows == ROWS:
                engines = ("LazyPropagation", "VariableElimination")
                runs = (isolated(theirs, network, data, output, options.loop, engine) for engine in engines)
                each, answers = min(runs, key=lambda run: run[0])
                comparison = f"{each * rows:.1f} | {each * rows / seconds:.0f} | {abs(found - answers).max():.0e}"
            print(f"| {rows:,} | {blank:.0%} | {seconds:.2f} | {peak:.0f} | {comparison} |", flush=True)


if __name__ == "__main__":
    main()
