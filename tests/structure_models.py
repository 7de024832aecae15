"""Data for the tests of structure learning."""

from functools import cache
from itertools import combinations, product

import networkx as nx
import numpy as np

import pgmstudio as pgm
from pgmstudio.learning.dataset import Dataset
from pgmstudio.model.domains import Continuous, Discrete
from pgmstudio.model.variable import Link, Variable

DECLINE = "Población en declive"
CAUSES = ("Drought", "Predators", "Grazing")


def ecology_rows(seed, rows=20_000, blank=0.1):
    """Three causes of a decline, its survey and a count that follows it, and two unrelated columns."""
    random = np.random.default_rng(seed)
    causes = random.random((3, rows)) < np.array([[0.3], [0.2], [0.4]])
    spared = 0.95 * np.where(causes, np.array([[0.4], [0.5], [0.7]]), 1).prod(axis=0)
    decline = random.random(rows) > spared
    survey = random.random(rows) < np.where(decline, 0.85, 0.1)
    flags = {**dict(zip(CAUSES, causes, strict=True)), DECLINE: decline, "Survey": survey}
    columns = {name: np.where(each, "yes", "no") for name, each in flags.items()}
    columns["Count"] = random.normal(np.where(decline, 40, 60), 10).round(2)
    columns["Damage"] = random.choice(["None", "Mild", "Severe"], rows)
    columns["Region"] = random.choice(["NA", "EU"], rows)
    return {
        name: np.where(random.random(rows) < blank, np.nan if name == "Count" else "", each)
        for name, each in columns.items()
    }


STATINS = """dag {
Age -> Statin Age -> Stroke SES -> Statin SES -> Diet Diet -> Stroke Statin -> LDL Statin -> Stroke LDL -> Stroke
Statin -> Clinic Stroke -> Clinic Preference -> Statin
}"""


def statin_rows(seed, rows=2000, diet_on_ldl=0.0):
    """Numbers and categories that follow STATINS, unless diet is given an effect on LDL."""
    random = np.random.default_rng(seed)

    def happens(logit):
        return random.logistic(size=rows) < logit

    age, ses, preference = random.normal(60, 10, rows), random.integers(3, size=rows), happens(0)
    diet, statin = happens(ses - 1), happens((age - 60) / 10 + 0.5 * ses + preference - 1)
    ldl = random.normal(130 - 30 * statin + diet_on_ldl * diet, 20)
    stroke = happens((age - 60) / 12 + (ldl - 120) / 40 - 0.7 * diet - 0.4 * statin - 0.5)
    flags = {"Preference": preference, "Statin": statin, "Stroke": stroke, "Clinic": happens(statin + 2 * stroke - 1)}
    named = {"SES": np.array(["low", "middle", "high"])[ses], "Diet": np.where(diet, "good", "poor")}
    return {"Age": age, "LDL": ldl, **named, **{name: each.astype(int) for name, each in flags.items()}}


def sketch(names, arrows=()):
    variables = (Variable(name, links=tuple(Link(p) for p, c in arrows if c == name)) for name in names)
    return pgm.Model.of(variables)


def random_arrows(random, names, density=0.5):
    order = random.permutation(names).tolist()
    return [pair for pair in combinations(order, 2) if random.random() < density]


@cache
def all_graphs(size):
    """Every DAG, as each node's parents."""
    pairs, graphs = list(combinations(range(size), 2)), []
    for ways in product((0, 1, -1), repeat=len(pairs)):
        arrows = [pair[::way] for pair, way in zip(pairs, ways, strict=True) if way]
        if nx.is_directed_acyclic_graph(nx.DiGraph(arrows)):
            graphs.append([frozenset(p for p, c in arrows if c == node) for node in range(size)])
    return graphs


def random_data(seed, sizes, rows=400, blank=0.0, weighted=False):
    """Nodes A, B... without arrows, and dependent rows for them. A size of 0 is a continuous node."""
    random, values = np.random.default_rng(seed), {}
    names, latent = list("ABCDEFGHIJ"[: len(sizes)]), random.normal(size=(len(sizes), rows))
    for parent, child in sorted(random_arrows(random, range(len(sizes)), 0.6)):
        latent[child] += random.uniform(0.5, 1.2) * latent[parent]
    for name, size, numbers in zip(names, sizes, latent, strict=True):
        gaps = random.random(rows) < blank
        states = np.digitize(numbers, np.quantile(numbers, np.linspace(0, 1, size + 1)[1:-1]))
        values[name] = (
            np.where(gaps, -1, states).astype(np.int16) if size else np.where(gaps, np.nan, 3 * numbers + 50)[:, None]
        )
    domains = (Discrete(tuple(f"s{k}" for k in range(size))) if size else Continuous() for size in sizes)
    weights = random.integers(4, size=rows).astype(float) if weighted else np.ones(rows)
    return pgm.Model.of(map(Variable, names, domains)), Dataset(values, weights)
