"""Influence diagrams for the tests."""

import math

import numpy as np

import pgmstudio as pgm
from pgmstudio import edits
from tests.job_data import DECLINE, decline_model


def decision(model, name, parents=(), states=None):
    return edits.set_role(model.add(name, states, parents=parents), name, "decision")


def utility(model, name, parents, distribution):
    return edits.set_role(model.add(name, parents=parents, distribution=distribution), name, "utility")


def fence_model():
    model = edits.add_arrow(decision(decline_model(), "Fence"), "Fence", "Grazing")
    model = utility(edits.set_table(model, "Grazing", [[0, 1], [0.4, 0.6]]), "Cost", ["Fence"], pgm.amounts([-5, 0]))
    return utility(model, "Loss", [DECLINE], pgm.amounts([-100, 0]))


def random_diagram(seed):
    """With zeros in its tables, and findings that can be known beforehand."""
    random, model, evidence = np.random.default_rng(seed), pgm.Model(), {}
    kinds, later = random.permutation([*"c" * random.integers(2, 6), *"d" * random.integers(1, 4)]), set()

    def some(most):
        names = list(model.variables.states)
        return [str(name) for name in random.permutation(names)[: random.integers(most > 2, most + 1)]]

    def rows(parents):
        return math.prod(len(model.variables[parent].states) for parent in parents)

    for at, kind in enumerate(kinds):
        name, parents, states = f"{kind}{at}", some(2), list("abc"[: random.choice([1, 2, 3], p=[0.05, 0.75, 0.2])])
        if kind == "d":
            model = decision(model, name, parents, states)
        else:
            table = random.random((rows(parents), len(states)))
            table[:, 1:] *= random.random(table[:, 1:].shape) > 0.15
            model = model.add(name, states, parents=parents, table=table / table.sum(axis=1, keepdims=True))
        if kind == "d" and "d" in kinds[at + 1 :] and random.random() < 0.2:
            evidence[name] = states[-1]
        elif kind == "d" or later.intersection(parents):
            later.add(name)
        elif random.random() < 0.3:
            evidence[name] = "a" if random.random() < 0.5 else pgm.Likelihood(0.1 + random.random(len(states)))
    for at in range(random.integers(1, 4)):
        parents = some(3)
        model = utility(model, f"u{at}", parents, pgm.amounts(random.integers(-20, 20, rows(parents))))
    return model, evidence
