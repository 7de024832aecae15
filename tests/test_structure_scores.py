"""Scores and tests of independence, against closed forms and SciPy."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy import optimize, stats

from pgmstudio.learning.structure.g_test import g_test
from pgmstudio.learning.structure.sample import Sample
from pgmstudio.learning.structure.scores import Scores
from pgmstudio.learning.structure.significance import Tests as Significance
from pgmstudio.learning.structure.testing import holm
from pgmstudio.model.learning import Search
from tests.structure_models import random_data

SIZES = (2, 3, 40, 4, 0, 0, 0)


def repeated(dataset, nodes):
    """The complete rows of some columns, each as often as its weight says."""
    columns = np.column_stack([dataset.values["ABCDEFG"[node]] for node in nodes]).astype(float)
    columns[columns == -1] = np.nan
    columns = np.repeat(columns, dataset.weights.astype(int), axis=0)
    return columns[~np.isnan(columns).any(axis=1)]


def closed_form(dataset, score, child, parents, among):
    discrete, numbers = [p for p in parents if SIZES[p]], [p for p in parents if not SIZES[p]]
    rows, cost = repeated(dataset, [child, *discrete, *numbers, among]), math.log(dataset.weights.sum()) / 2
    keys, size = list(map(tuple, rows[:, 1 : 1 + len(discrete)])), SIZES[child]
    strata, totals = math.prod(SIZES[p] for p in discrete), Counter(keys)
    if not size:
        total = -cost * strata * (len(numbers) + 2)
        for key in totals:
            own = rows[[each == key for each in keys]]
            design = np.column_stack([np.ones(len(own)), own[:, 1 + len(discrete) : -1]])
            errors = own[:, 0] - design @ np.linalg.lstsq(design, own[:, 0])[0]
            total += stats.norm.logpdf(errors, scale=errors.std()).sum()
        return total
    cells = Counter(zip(keys, rows[:, 0], strict=True))
    if score == "bic":
        return sum(n * math.log(n / totals[key]) for (key, _), n in cells.items()) - cost * strata * (size - 1)
    row, cell = 2 / strata, 2 / strata / size
    inner = sum(math.lgamma(n + cell) - math.lgamma(cell) for n in cells.values())
    return inner - sum(math.lgamma(n + row) - math.lgamma(row) for n in totals.values())


@pytest.mark.parametrize(("score", "blank", "weighted"), list(product(("bic", "bdeu"), (0, 0.1), (False, True))))
def test_gains_are_differences_of_closed_forms_on_the_same_rows(score, blank, weighted):
    model, dataset = random_data(1, SIZES, 500, blank, weighted)
    scores = Scores(Sample.of(model, dataset), Search(score=score, sample_size=2))
    families = [
        (0, [], [1, 2, 3]),
        (1, [0], [2, 3]),
        (3, [1, 2], [0]),
        (4, [], [0, 5, 6]),
        (4, [5], [1, 6]),
        (6, [0, 4], [5]),
    ]
    for child, parents, candidates in families:
        gains = scores.additions(child, frozenset(parents), np.isin(range(7), candidates))
        for each in candidates:
            before, after = (closed_form(dataset, score, child, own, each) for own in (parents, [*parents, each]))
            assert gains[each] == pytest.approx(after - before, abs=1e-5)
            assert scores.family(child, frozenset([*parents, each])) == pytest.approx(after)
            assert scores.family(child, frozenset(parents), frozenset([each])) == pytest.approx(before)


def test_counts_past_sixteen_bits():
    model, dataset = random_data(0, (2, 2), 300_000)
    table = stats.contingency.crosstab(*dataset.values.values()).count
    g = stats.chi2_contingency(table, correction=False, lambda_=0).statistic
    gains = Scores(Sample.of(model, dataset), Search()).additions(0, frozenset(), np.array([False, True]))
    assert gains[1] == pytest.approx((g - math.log(300_000)) / 2)


@pytest.fixture(params=[False, True], ids=["plain", "weighted"])
def tested(request):
    model, dataset = random_data(5, (2, 3, 2, 4, 0, 0, 0), 900, 0.05, request.param)
    return Significance(Sample.of(model, dataset)).run, dataset


def test_g_agrees_with_scipy(tested):
    run, dataset = tested
    rows = repeated(dataset, [0, 1, 2])
    tables = stats.contingency.crosstab(*rows[:, [2, 0, 1]].T).count
    g = sum(stats.chi2_contingency(each, correction=False, lambda_=0).statistic for each in tables)
    outcome = run(0, 1, [2])
    assert (outcome.test, outcome.rows, outcome.degrees) == ("G", len(rows), 4)
    assert (outcome.statistic, outcome.p) == pytest.approx((g, stats.chi2.sf(g, 4)), rel=1e-6, abs=0)
    table = stats.contingency.crosstab(*repeated(dataset, [1, 3]).T).count
    assert run(1, 3, []).effect == pytest.approx(stats.contingency.association(table))


def test_sparse_tables_get_the_mean_of_g_as_their_degrees():
    table = np.array([[3, 2, 1, 0], [1, 2, 3, 0], [2, 2, 2, 0]])
    shuffled = stats.random_table([6, 6, 6], [6, 6, 6]).rvs(40_000, random_state=0)
    mean = (2 * shuffled * np.log(np.maximum(shuffled, 1) / 2)).sum(axis=(1, 2)).mean()
    assert mean > 4.8
    assert g_test(np.array([table, 0 * table, table])).degrees == pytest.approx(2 * mean, rel=0.01)


def test_fisher_z_agrees_with_the_correlation_of_residuals(tested):
    run, dataset = tested
    x, y, z = repeated(dataset, [4, 5, 6]).T
    r = stats.pearsonr(*(each - np.polyval(np.polyfit(z, each, 1), z) for each in (x, y))).statistic
    outcome, expected = run(4, 5, [6]), math.atanh(r) * math.sqrt(len(x) - 4)
    assert (outcome.effect, outcome.statistic) == pytest.approx((r, expected))
    assert outcome.p == pytest.approx(2 * stats.norm.sf(abs(expected)), rel=1e-6, abs=0)


def test_the_gaussian_ratio_is_nearly_the_f_test():
    for seed in range(5):
        random = np.random.default_rng(seed)
        states, numbers = random.integers(3, size=30), random.normal(size=30)
        outcome = Significance(Sample("AB", [3, 0], {0: states, 1: numbers}, 30)).run(0, 1, [])
        assert outcome.p == pytest.approx(stats.f_oneway(*(numbers[states == k] for k in range(3))).pvalue, rel=0.01)


def test_the_logistic_ratio_agrees_with_an_optimiser(tested):
    run, dataset = tested
    x, y, z = repeated(dataset, [1, 3, 4]).T
    z = (z - z.mean()) / z.std()

    def deviance(*columns):
        def loss(flat):
            logits = np.column_stack([0 * z, np.column_stack(columns) @ flat.reshape(-1, 2)])
            return 2 * (np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(len(x)), x.astype(int)]).mean()

        return optimize.minimize(loss, np.zeros(2 * len(columns))).fun * len(x)

    outcome, base = run(1, 3, [4]), (z**0, z, z**2)
    assert (outcome.test, outcome.degrees) == ("logistic LR", 6)
    assert outcome.statistic == pytest.approx(deviance(*base) - deviance(*base, y == 1, y == 2, y == 3), abs=0.01)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
