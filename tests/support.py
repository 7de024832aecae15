"""Random models, and answers by enumeration that share no code with the engine."""

import math
from itertools import combinations, product
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.formats import dagitty_reader
from pgmstudio.formats.examples import example_path

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
needs_corpus = pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of other tools' files is not here")


def example(name):
    return pgm.load(example_path(name))


def random_model(seed, nodes=7, most_states=3, most_parents=3, zeros=0.2):
    rng, model = np.random.default_rng(seed), pgm.Model()
    for number in range(nodes):
        count = rng.integers(min(number, most_parents) + 1)
        parents = [f"v{parent}" for parent in rng.choice(number, count, replace=False)] if count else []
        states = 1 if rng.random() < 0.08 else rng.integers(2, most_states + 1)
        table = rng.dirichlet(np.ones(states), math.prod(len(model.variables[p].states) for p in parents))
        table[(rng.random(table.shape) < zeros) & (table < table.max(axis=1, keepdims=True))] = 0
        table /= table.sum(axis=1, keepdims=True)
        model = model.add(f"v{number}", [f"s{state}" for state in range(states)], parents=parents, table=table)
    return model


def sketch(text):
    return dagitty_reader.read(text)[0]


def random_sketch(seed, nodes, density, hidden=0):
    rng, pairs = np.random.default_rng(seed), list(combinations([f"v{number}" for number in range(nodes)], 2))
    lines = [f"v{number}" for number in range(nodes)] + [f"{a} -> {b}" for a, b in pairs if rng.random() < density]
    return sketch(" ".join(lines + [f"{a} <-> {b}" for a, b in rng.choice(pairs, hidden, replace=False)]))


def as_networkx(model):
    graph = nx.DiGraph({name: list(children) for name, children in model.variables.children.items()})
    graph.add_edges_from((number, end) for number, pair in enumerate(model.variables.two_headed) for end in pair)
    return graph


def subsets(names):
    return [set(chosen) for size in range(len(names) + 1) for chosen in combinations(sorted(names), size)]


def random_evidence(model, rng, most=3):
    evidence = {}
    for name in rng.choice(list(model.variables), rng.integers(most + 1), replace=False).tolist():
        states = model.variables[name].states
        state, kind = states[rng.integers(len(states))], rng.integers(5)
        if kind == 0 and len(states) > 1:
            evidence[name] = pgm.Excluded(state)
        elif kind == 1:
            evidence[name] = pgm.Likelihood(rng.random(len(states)) * 3)
        else:
            evidence[name] = pgm.Intervention(state) if kind == 2 else pgm.Observed(state)
    return evidence


def enumerate_joint(model, evidence=None):
    """P(all variables, evidence), with an axis for each variable."""
    variables = model.variables
    joint = np.ones([len(variable.states) for variable in variables.values()])
    for cell in product(*map(range, joint.shape)):
        at = dict(zip(variables, cell, strict=True))
        for name, variable in variables.items():
            finding, state, row = (evidence or {}).get(name), variable.states[at[name]], 0
            for parent in variable.parents:
                row = row * len(variables[parent].states) + at[parent]
            if not isinstance(finding, pgm.Intervention):
                joint[cell] *= variable.distribution.rows[row, at[name]]
            if isinstance(finding, pgm.Likelihood):
                joint[cell] *= finding.weights[at[name]]
            elif isinstance(finding, pgm.Excluded):
                joint[cell] *= state not in finding.states
            elif finding is not None:
                joint[cell] *= state == getattr(finding, "state", finding)
    return joint


def margin(model, joint, *names):
    return np.einsum(joint, range(joint.ndim), [list(model.variables).index(name) for name in names]) / joint.sum()


def assert_matches_enumeration(model, evidence, posterior):
    joint = enumerate_joint(model, evidence)
    assert posterior.log_evidence == pytest.approx(math.log(joint.sum()), abs=1e-10)
    for name in posterior:
        np.testing.assert_allclose(posterior[name].probabilities, margin(model, joint, name), atol=1e-12)
