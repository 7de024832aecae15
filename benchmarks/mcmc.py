"""MCMC: simulation-based calibration, and effective samples a second beside JAGS on a hierarchical regression."""

import shutil
import subprocess
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import numpy as np

import pgmstudio as pgm
from benchmarks import calibration
from pgmstudio.engine import mcmc
from pgmstudio.engine.sampling.estimates import Settings
from pgmstudio.model.posing import posed

GROUPS, ROWS, CHAINS, DRAWS, JAGS_WARM_UP = 100, 200, 4, 1000, 100
PRIORS = """
  mu_a ~ dnorm(0, 0.01)
  mu_b ~ dnorm(0, 0.01)
  tau ~ dgamma(1, 1)
  tau_a ~ dgamma(1, 1)
  tau_b ~ dgamma(1, 1)
"""
FORMS = {
    "centred": """
  for (n in 1:N) { y[n] ~ dnorm(a[g[n]] + b[g[n]] * x[n], tau) }
  for (j in 1:G) { a[j] ~ dnorm(mu_a, tau_a)
                   b[j] ~ dnorm(mu_b, tau_b) }""",
    "as offsets": """
  for (n in 1:N) { y[n] ~ dnorm(a[g[n]] + b[g[n]] * x[n], tau) }
  for (j in 1:G) { u[j] ~ dnorm(0, tau_a)
                   v[j] ~ dnorm(0, tau_b)
                   a[j] <- mu_a + u[j]
                   b[j] <- mu_b + v[j] }""",
}
"""One model in two spellings. JAGS gives the block sampler of its glm module only to the second."""
NAMES = ["mu_a", "mu_b", "tau_a", "tau_b", "tau", "a", "b"]


def ours(x: Any, y: Any) -> Any:
    """Draws by chain, draw and parameter. The precisions have gamma priors, for which JAGS too has Gibbs steps."""
    model = pgm.edits.add_plate(pgm.edits.add_plate(pgm.Model(), "G", GROUPS), "N", ROWS)
    model = model.add("x", distribution=pgm.parameter(0), plates=["G", "N"])
    for name in ("tau", "tau_a", "tau_b"):
        model = model.add(name, distribution=pgm.family("gamma", shape=1, rate=1))
    for name in "ab":
        model = model.add(f"mu_{name}", distribution=pgm.family("normal", mean=0, sd=10))
        own = pgm.family("normal", mean=f"mu_{name}", sd=f"1 / sqrt(tau_{name})")
        model = model.add(name, distribution=own, plates=["G"])
    model = model.add("y", distribution=pgm.family("normal", mean="a + b * x", sd="1 / sqrt(tau)"), plates=["G", "N"])
    post: Any = mcmc.run(posed(model, {"x": x, "y": y}), NAMES, Settings(samples=CHAINS * DRAWS))
    return np.concatenate([post.chains[name].draws[..., 0] for name in NAMES], axis=2)


def jags(x: Any, y: Any, form: str, folder: Path) -> None:
    columns = {"x": x.ravel(), "y": y.ravel(), "g": np.arange(1, GROUPS + 1).repeat(ROWS), "N": [x.size], "G": [GROUPS]}
    lines = (
        f'"{name}" <- c({", ".join(map(repr, np.asarray(values).tolist()))})\n' for name, values in columns.items()
    )
    (folder / "data.R").write_text("".join(lines))
    (folder / "model.bug").write_text(f"model {{{form}{PRIORS}}}")
    script = ["load glm", "model in model.bug", "data in data.R", f"compile, nchains({CHAINS})", "initialize"]
    script += [f"update {JAGS_WARM_UP}", *(f"monitor {name}" for name in NAMES), f"update {DRAWS}", "coda *", "exit"]
    (folder / "script").write_text("\n".join(script) + "\n")
    subprocess.run(["jags", "script"], cwd=folder, check=True, capture_output=True)


def coda(folder: Path) -> Any:
    starts = {
        name: int(first) - 1 for name, first, _ in map(str.split, (folder / "CODAindex.txt").read_text().splitlines())
    }
    order = [starts[key] for name in NAMES for key in starts if key.split("[")[0] == name]
    chains = [np.loadtxt(folder / f"CODAchain{number + 1}.txt")[:, 1] for number in range(CHAINS)]
    return np.array(chains)[:, np.array(order) + np.arange(DRAWS)[:, None]]


def effective_sizes(draws: Any) -> Any:
    """Geyer's initial positive sequence over all chains: one judge for both programs, and not the sampler's own."""
    chains, length, _ = draws.shape
    spectrum = np.fft.rfft(draws - draws.mean(axis=1, keepdims=True), 2 * length, axis=1)
    covariances = np.fft.irfft(abs(spectrum) ** 2, axis=1)[:, :length].mean(axis=0) / length
    correlations = 1 - (covariances[0] - covariances) / (covariances[0] + draws.mean(axis=1).var(axis=0, ddof=1))
    pairs = correlations[: length // 2 * 2].reshape(length // 2, 2, -1).sum(axis=1)
    return chains * length / (2 * (pairs * np.cumprod(pairs > 0, axis=0)).sum(axis=0) - 1)


def race() -> None:
    if not shutil.which("jags"):
        raise SystemExit("JAGS is not installed. On Debian: apt-get install jags")
    rng = np.random.default_rng(0)
    x = rng.normal(2, 1, (GROUPS, ROWS))
    y = rng.normal(rng.normal(1, 1, (GROUPS, 1)) + rng.normal(-2, 0.5, (GROUPS, 1)) * x, 0.8)
    started = time.perf_counter()
    runs = {"PGM Studio": (ours(x, y), time.perf_counter() - started)}
    for title, form in FORMS.items():
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            jags(x, y, form, Path(folder))
            seconds = time.perf_counter() - started
            runs[f"JAGS with glm, {title}"] = coda(Path(folder)), seconds
    print(f"Hierarchical regression: {x.size:,} rows in {GROUPS} groups, {CHAINS} chains of {DRAWS:,} draws\n")
    print("| | Seconds, data to draws | Least effective size | A second |\n|---|---|---|---|")
    rates, means, variances = [], [], []
    for title, (draws, seconds) in runs.items():
        sizes = effective_sizes(draws)
        rates.append(sizes.min() / seconds)
        means.append(draws.mean(axis=(0, 1)))
        variances.append(draws.var(axis=(0, 1)) / sizes)
        print(f"| {title} | {seconds:.2f} | {sizes.min():,.0f} | {rates[-1]:,.0f} |")
    gap = (abs(np.array(means[1:]) - means[0]) / np.sqrt(np.array(variances[1:]) + variances[0])).max()
    print(f"\nRatio to the better JAGS: {rates[0] / max(rates[1:]):.1f}x.", end=" ")
    print(f"The {len(means[0])} means differ from its by at most {gap:.1f} standard errors.")


def calibrate(runs: int, count: int = 30) -> None:
    print("| Model | Truths | p-value of even ranks, for each node |\n|---|---|---|")
    values = []
    for title, case in calibration.CASES.items():
        found = {name: calibration.evenness(each) for name, each in calibration.ranks(case, runs, count).items()}
        values += found.values()
        print(f"| {title} | {runs * count} | {', '.join(f'{n} {p:.3f}' for n, p in found.items())} |", flush=True)
    verdict = "passes" if min(values) > 0.05 / len(values) else "FAILS"
    print(f"\nCalibration {verdict} at the 5% level, corrected for {len(values)} tests.\n")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=8, help="of each model for calibration; 0 skips it")
    if runs := parser.parse_args().runs:
        calibrate(runs)
    race()


if __name__ == "__main__":
    main()
