"""Simulation-based calibration of MCMC: a truth drawn from the prior ranks evenly among the posterior's draws.

Truths and data come from plain NumPy. The plate R holds independent replicates, so that one run ranks many truths.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import chdtrc, expit

import pgmstudio as pgm
from pgmstudio.engine import mcmc
from pgmstudio.engine.sampling.estimates import Settings
from pgmstudio.model.posing import posed

RANKS, BINS = 20, 10
Case = tuple[pgm.Model, dict[str, Any], dict[str, Any]]
"""A model, its evidence, and the true values of some nodes, with R as the first axis."""


def built(sizes: dict[str, int], *nodes: tuple[str, str, str, dict[str, Any]]) -> pgm.Model:
    """Each node is a name, its plates besides R, a family and its arguments."""
    model = pgm.Model()
    for plate, size in sizes.items():
        model = pgm.edits.add_plate(model, plate, size)
    for name, plates, family, arguments in nodes:
        form = pgm.parameter(0) if family == "input" else pgm.family(family, **arguments)
        model = model.add(name, distribution=form, plates=["R", *plates])
    return model


def hierarchy(rng: np.random.Generator, count: int) -> Case:
    model = built(
        {"R": count, "G": 5, "N": 6},
        ("x", "GN", "input", {}),
        ("mu", "", "normal", {"mean": 0, "sd": 2}),
        ("spread", "", "exponential", {"rate": 1}),
        ("tau", "", "gamma", {"shape": 3, "rate": 2}),
        ("a", "G", "normal", {"mean": "mu", "sd": "spread"}),
        ("b", "G", "normal", {"mean": 1, "sd": 1}),
        ("y", "GN", "normal", {"mean": "a + b * x", "sd": "1 / sqrt(tau)"}),
    )
    mu, spread, tau = rng.normal(0, 2, count), rng.exponential(1, count), rng.gamma(3, 1 / 2, count)
    a, b = rng.normal(mu[:, None], spread[:, None], (count, 5)), rng.normal(1, 1, (count, 5))
    x = rng.normal(1, 1, (count, 5, 6))
    y = rng.normal(a[..., None] + b[..., None] * x, tau[:, None, None] ** -0.5)
    return model, {"x": x, "y": y}, {"mu": mu, "spread": spread, "tau": tau, "a": a, "b": b}


def logistic(rng: np.random.Generator, count: int) -> Case:
    model = built(
        {"R": count, "N": 25},
        ("x", "N", "input", {}),
        ("w", "", "normal", {"mean": [0, 0], "sd": 1.5}),
        ("slip", "", "uniform", {"low": 0, "high": 0.3}),
        ("y", "N", "binomial", {"n": 3, "p": "(1 - slip) * logistic(polynomial(w, x))"}),
    )
    w, slip, x = rng.normal(0, 1.5, (count, 2)), rng.uniform(0, 0.3, count), rng.normal(1, 1, (count, 25))
    y = rng.binomial(3, (1 - slip[:, None]) * expit(w[:, :1] + w[:, 1:] * x))
    return model, {"x": x, "y": y}, {"w": w, "slip": slip}


def counts(rng: np.random.Generator, count: int) -> Case:
    model = built(
        {"R": count, "G": 4},
        ("shape", "", "log-normal", {"mu": 1, "sigma": 0.4}),
        ("p", "", "beta", {"alpha": 4, "beta": 4}),
        ("rate", "G", "gamma", {"shape": "shape", "rate": 0.5}),
        ("n", "G", "poisson", {"rate": "2 * rate"}),
        ("seen", "G", "normal", {"mean": "n", "sd": 2}),
        ("hits", "G", "binomial", {"n": "n", "p": "p"}),
    )
    shape, p = rng.lognormal(1, 0.4, count), rng.beta(4, 4, count)
    n = rng.poisson(2 * (rate := rng.gamma(shape[:, None], 2, (count, 4))))
    evidence = {"seen": rng.normal(n, 2), "hits": rng.binomial(n, p[:, None])}
    return model, evidence, {"shape": shape, "p": p, "rate": rate, "n": n}


def mixture(rng: np.random.Generator, count: int) -> Case:
    """The priors tell the components apart, so each has a truth of its own."""
    model = built(
        {"R": count, "K": 3, "N": 20},
        ("centre", "K", "input", {}),
        ("pi", "", "dirichlet", {"alpha": [2, 2, 2]}),
        ("mu", "K", "normal", {"mean": "centre", "sd": 1}),
        ("sd", "K", "gamma", {"shape": 8, "rate": 8}),
        ("z", "N", "categorical", {"p": "pi"}),
        ("x", "N", "normal", {"mean": "mu[z]", "sd": "sd[z]"}),
    )
    centre, pi, each = np.tile([-3.0, 0, 3], (count, 1)), rng.dirichlet([2] * 3, count), np.arange(count)[:, None]
    mu, sd, z = rng.normal(centre), rng.gamma(8, 1 / 8, (count, 3)), np.array([rng.choice(3, 20, p=p) for p in pi])
    return model, {"centre": centre, "x": rng.normal(mu[each, z], sd[each, z])}, {"pi": pi, "mu": mu, "sd": sd}


def topics(rng: np.random.Generator, count: int) -> Case:
    model = built(
        {"R": count, "K": 2, "D": 3, "N": 6},
        ("phi", "K", "dirichlet", {"alpha": [1] * 4}),
        ("theta", "D", "dirichlet", {"alpha": [2, 1]}),
        ("z", "DN", "categorical", {"p": "theta"}),
        ("w", "DN", "categorical", {"p": "phi[z]"}),
    )
    phi, theta = rng.dirichlet([1] * 4, (count, 2)), rng.dirichlet([2, 1], (count, 3))
    w = np.array([[rng.choice(4, 6, p=p) for p in mixes] for mixes in theta @ phi])
    return model, {"w": w.astype(str)}, {"phi": phi, "theta": theta}


CASES = {
    "Hierarchical regression": hierarchy,
    "Logistic": logistic,
    "Counts": counts,
    "Mixture": mixture,
    "Topics": topics,
}


def ranks(case: Callable[..., Case], runs: int, count: int, samples: int = 1200) -> dict[str, Any]:
    """Of the first value of each node in each replicate. No run is left out, whether it has mixed or not."""
    found: dict[str, list[Any]] = {}
    for seed in range(runs):
        rng = np.random.default_rng([1, seed])
        model, evidence, truths = case(rng, count)
        post: Any = mcmc.run(posed(model, evidence), list(truths), Settings(samples=samples, seed=seed), True)
        for name, truth in truths.items():
            draws = post.chains[name].draws
            draws = draws.reshape(draws.shape[0] * draws.shape[1], count, -1)[:, :, 0]
            draws, first = draws[np.linspace(0, len(draws) - 1, RANKS - 1).astype(int)], truth.reshape(count, -1)[:, 0]
            found.setdefault(name, []).append(
                (draws < first).sum(axis=0) + rng.integers(1 + (draws == first).sum(axis=0))
            )
    return {name: np.concatenate(parts) for name, parts in found.items()}


def evenness(found: Any) -> float:
    """The p-value of a chi-squared test."""
    counts = np.bincount(found * BINS // RANKS, minlength=BINS)
    return float(chdtrc(BINS - 1, ((counts - counts.mean()) ** 2 / counts.mean()).sum()))
