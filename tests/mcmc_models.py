"""Models with planted answers, for the tests of MCMC and of the PyMC script."""

from dataclasses import replace

import numpy as np

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.model.plates import Cells
from pgmstudio.model.posing import posed

F = pgm.family


def plated(**sizes):
    model = pgm.Model()
    for name, size in sizes.items():
        model = edits.add_plate(model, name, size)
    return model


def normal(mean, sd):
    return F("normal", mean=mean, sd=sd)


def topics(seed=0, documents=40, words=50, count=3, vocabulary=18):
    rng = np.random.default_rng(seed)
    planted = 0.02 + (np.arange(vocabulary) * count // vocabulary == np.arange(count)[:, None])
    planted /= planted.sum(axis=1, keepdims=True)
    mixes = rng.dirichlet([0.5] * count, documents) @ planted
    model = plated(K=count, D=documents, N=words)
    model = model.add("phi", distribution=F("dirichlet", alpha=[0.5] * vocabulary), plates=["K"])
    model = model.add("theta", distribution=F("dirichlet", alpha=[0.5] * count), plates=["D"])
    model = model.add("z", distribution=F("categorical", p="theta"), plates=["D", "N"])
    model = model.add("w", distribution=F("categorical", p="phi[z]"), plates=["D", "N"])
    return posed(model, {"w": np.array([rng.choice(vocabulary, words, p=mix) for mix in mixes]).astype(str)}), planted


def mixture(seed=0, points=300, centres=(-4, 0, 5), precision=True):
    rng = np.random.default_rng(seed)
    labels = rng.choice(3, points, p=[0.3, 0.5, 0.2])
    model = plated(K=3, N=points).add("pi", distribution=F("dirichlet", alpha=[1, 1, 1]))
    model = model.add("mu", distribution=normal(0, 10), plates=["K"])
    model = model.add("s", distribution=F("gamma", shape=2, rate=1), plates=["K"])
    model = model.add("z", distribution=F("categorical", p="pi"), plates=["N"])
    model = model.add("x", distribution=normal("mu[z]", "1 / sqrt(s[z])" if precision else "s[z]"), plates=["N"])
    return posed(model, {"x": rng.normal(np.array(centres)[labels], np.array([0.7, 1, 0.8])[labels])})


def hierarchy(seed=0, groups=8, rows=15, spread=1.0):
    rng = np.random.default_rng(seed)
    model = plated(G=groups, N=rows).add("x", distribution=pgm.parameter(0), plates=["G", "N"])
    for name in "ab":
        model = model.add(f"mu_{name}", distribution=normal(0, 10))
        model = model.add(f"sd_{name}", distribution=F("exponential", rate=1))
        model = model.add(name, distribution=normal(f"mu_{name}", f"sd_{name}"), plates=["G"])
    model = model.add("sigma", distribution=F("exponential", rate=1))
    model = model.add("y", distribution=normal("a + b * x", "sigma"), plates=["G", "N"])
    x = rng.normal(2, 1, (groups, rows))
    y = rng.normal(rng.normal(1, spread, (groups, 1)) + rng.normal(-2, spread / 2, (groups, 1)) * x, 0.8)
    return posed(model, {"x": x, "y": y})


def university(seed=0, students=60, courses=12, share=0.4):
    rng = np.random.default_rng(seed)
    cells = np.argwhere(rng.random((students, courses)) < share)
    table = np.array([[0.9, 0.08, 0.02], [0.5, 0.3, 0.2], [0.3, 0.4, 0.3], [0.05, 0.25, 0.7]])
    model = replace(plated(S=students, C=courses), cells=(Cells(["S", "C"], cells),))
    model = model.add("Ability", ["high", "low"], table=[0.3, 0.7], plates=["S"])
    model = model.add("Difficulty", ["easy", "hard"], table=[0.6, 0.4], plates=["C"])
    model = model.add("Grade", ["A", "B", "C"], parents=["Ability", "Difficulty"], table=table, plates=["S", "C"])
    rows = 2 * (rng.random(students) < 0.7)[cells[:, 0]] + (rng.random(courses) < 0.4)[cells[:, 1]]
    return posed(model, {"Grade": [rng.choice(list("ABC"), p=table[row]) for row in rows]})


def logistic(seed=0, rows=200, centre=0.0, sd=10):
    rng = np.random.default_rng(seed)
    u = rng.normal(size=rows)
    v = u + 0.2 * rng.normal(size=rows)
    model = plated(N=rows)
    for name in "uv":
        model = model.add(name, distribution=pgm.parameter(0), plates=["N"])
    model = model.add("bias", distribution=normal(0, sd)).add("w", distribution=normal([0, 0], sd))
    model = model.add("y", distribution=F("bernoulli", p="logistic(bias + dot(w, [u, v]))"), plates=["N"])
    y = np.where(rng.random(rows) < 1 / (1 + np.exp(0.5 - 2 * u + v)), "yes", "no")
    return posed(model, {"u": u + centre, "v": v, "y": y})


def naive_bayes(seed=0, rows=150, features=5):
    rng = np.random.default_rng(seed)
    labels, planted = rng.integers(2, size=rows), rng.dirichlet([1, 1, 1], (2, features))
    model = plated(K=2, N=rows, J=features).add("pi", distribution=F("dirichlet", alpha=[1, 1]))
    model = model.add("theta", distribution=F("dirichlet", alpha=[1, 1, 1]), plates=["K", "J"])
    model = model.add("c", distribution=F("categorical", p="pi"), plates=["N"])
    model = model.add("x", distribution=F("categorical", p="theta[c]"), plates=["N", "J"])
    x = [[None if rng.random() < 0.1 else str(rng.choice(3, p=p)) for p in planted[label]] for label in labels]
    return posed(model, {"c": [None if rng.random() < 0.3 else str(label) for label in labels], "x": x})


def discrete_mix(seed):
    """Nested and sparse plates, an index, aggregates, a formula, gaps, soft findings and interventions."""
    rng = np.random.default_rng(seed)

    def rows(count, states=2):
        return rng.dirichlet([3] * states, count)

    model = replace(plated(K=2, D=2, N=3), cells=(Cells(["D", "N"], [[0, 0], [0, 1], [0, 2], [1, 0], [1, 2]]),))
    model = model.add("top", list("abc"), table=rows(1, 3))
    model = model.add("kind", parents=["top"], table=rows(3), plates=["K"])
    model = model.add("z", ["p", "q"], parents=["top"], table=rows(3), plates=["D"])
    model = model.add("item", table=rows(1), plates=["N"])
    model = model.add("w", parents=["kind[z]", "item"], table=rows(8), plates=["D", "N"])
    model = model.add("both", distribution=pgm.formula("w and item"), plates=["D", "N"])
    model = model.add("echo", distribution=pgm.noisy_or({"both": 0.7, "item": 0.3}, 0.1), plates=["D", "N"])
    model = model.add("many", distribution=F("bernoulli", p="0.1 + 0.25 * count(w)"), plates=["D"])
    model = model.add("some", parents=["any(item)"], table=rows(2))
    evidence = {
        "echo": ["yes", None, "no", "yes", None],
        "many": ["yes", "no"],
        "some": "no",
        "top": pgm.Excluded("b"),
        "w": [None, pgm.Likelihood(0.9, 0.2), None, pgm.Intervention("yes"), "no"],
    }
    return posed(model, evidence)


def gaussian_mix(seed, rows=4):
    """Crossed effects, vectors with a covariance, an input, a formula, an aggregate, gaps and interventions."""
    rng = np.random.default_rng(seed)
    model = plated(G=3, N=rows).add("x", distribution=pgm.parameter(1), plates=["G", "N"])
    model = model.add("m", distribution=pgm.gaussian([1, -1], variance=[[2, 0.9], [0.9, 1]], length=2))
    own = pgm.gaussian([0, 0], [[1, 0.2], [0, 1]], variance=[[1, -0.3], [-0.3, 0.5]], length=2)
    model = model.add("w", parents=["m"], distribution=own, plates=["G"])
    model = model.add("e", distribution=normal(0, 0.7), plates=["N"])
    model = model.add("line", distribution=pgm.formula("polynomial(w, x)"), plates=["G", "N"])
    model = model.add("y", distribution=normal("line + e / 2", "0.5 + abs(x)"), plates=["G", "N"])
    model = model.add("double", parents=["mean(e)"], distribution=pgm.amounts(0, 2))
    model = model.add("total", distribution=normal("double + m[0]", 0.4))
    y = rng.normal(size=3 * rows).tolist()
    y[1], y[2] = None, pgm.Measured((3.0,), True)
    return posed(model, {"x": rng.normal(size=(3, rows)), "y": y, "total": 1.5, "e[1]": 0.3})
