"""Families of random networks, so that speed is also measured on networks that nobody has looked at."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numpy.random import Generator

import pgmstudio as pgm

Parents = list[list[int]]


def sparse(rng: Generator, count: int, reach: int, most: int = 3) -> Parents:
    """Up to `most` parents among the `reach` nodes before."""
    before = (range(max(0, node - reach), node) for node in range(count))
    return [rng.permutation(each)[: rng.integers(1, most + 1)].tolist() for each in before]


def polytree(rng: Generator, count: int) -> Parents:
    """A random tree, with its arrows directed by a random order of the nodes."""
    rank, parents = rng.permutation(count).tolist(), [[] for _ in range(count)]
    for node in range(1, count):
        tail, head = sorted((rank[node], rank[rng.integers(max(0, node - 20), node)]))
        parents[head].append(tail)
    return parents


def grid(side: int) -> Parents:
    return [[node - 1] * (node % side > 0) + [node - side] * (node >= side) for node in range(side * side)]


def diagnosis(rng: Generator, causes: int, effects: int) -> Parents:
    return [[]] * causes + [rng.permutation(causes)[: rng.integers(1, 4)].tolist() for _ in range(effects)]


def with_tables(rng: Generator, parents: Parents, fewest: int, most: int) -> pgm.Model:
    model, sizes = pgm.Model(), rng.integers(fewest, most + 1, len(parents))
    for node, own in enumerate(parents):
        model = _add(model, node, own, rng.dirichlet(np.ones(sizes[node]), sizes[own].prod()))
    return model


def pedigree(rng: Generator, generations: int, width: int, alleles: int) -> pgm.Model:
    """Genotypes under Mendel's law, so that most entries are zero. Mates are neighbours or newcomers."""
    genotypes = [(a, b) for a in range(alleles) for b in range(a + 1)]
    inherited = np.zeros((len(genotypes) ** 2, len(genotypes)))
    for row, pair in enumerate(product(genotypes, repeat=2)):
        for passed in product(*pair):
            inherited[row, genotypes.index((max(passed), min(passed)))] += 0.25
    model = pgm.Model()

    def person(parents: Sequence[int] = ()) -> int:
        nonlocal model
        node = len(model.variables)
        model = _add(model, node, parents, inherited if parents else rng.dirichlet(np.ones(len(genotypes)), 1))
        return node

    elders = [person() for _ in range(width)]
    for _ in range(generations):
        mates = [elders[at - 1] if at and rng.random() < 0.5 else person() for at in range(width)]
        elders = [person((elders[at], mates[at])) for at in np.sort(rng.integers(width, size=width))]
    return model


def _add(model: pgm.Model, node: int, parents: Sequence[int], table: np.ndarray) -> pgm.Model:
    states = [f"s{state}" for state in range(table.shape[1])]
    return model.add(f"N{node}", states, parents=[f"N{parent}" for parent in parents], table=table)


def networks(seed: int) -> Iterator[tuple[str, pgm.Model]]:
    rng = np.random.default_rng(seed)
    for name, parents, fewest, most in (
        ("sparse-small", sparse(rng, 25, 25), 2, 3),
        ("sparse-binary", sparse(rng, 100, 40), 2, 2),
        ("sparse-mixed", sparse(rng, 80, 20), 2, 5),
        ("sparse-many-states", sparse(rng, 40, 10, most=2), 8, 16),
        ("sparse-large", sparse(rng, 600, 12), 2, 4),
        ("polytree", polytree(rng, 300), 2, 5),
        ("grid-binary", grid(12), 2, 2),
        ("grid-four-states", grid(7), 4, 4),
        ("diagnosis", diagnosis(rng, 25, 120), 2, 2),
        ("diagnosis-wide", diagnosis(rng, 60, 200), 2, 2),
        ("chain", sparse(rng, 1000, 1), 2, 4),
        ("chain-many-states", sparse(rng, 100, 1), 60, 60),
        ("naive-bayes", [[]] + [[0]] * 300, 2, 8),
    ):
        yield name, with_tables(rng, parents, fewest, most)
    yield "pedigree", pedigree(rng, 8, 20, alleles=2)
    yield "pedigree-three-alleles", pedigree(rng, 6, 10, alleles=3)
