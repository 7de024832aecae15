"""Fitting Gaussians, softmaxes and named families."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import pgmstudio as pgm
from pgmstudio.learning.dataset import Dataset
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.domains import Continuous
from pgmstudio.model.intervals import row_interval
from pgmstudio.model.variable import Link, Variable
from tests.fitting_checks import assert_stationary, counts, numbers, report, rows_likelihood, with_blanks


def sketch(**parents):
    """A name in lower case is continuous."""
    nodes = (Variable(name, links=tuple(map(Link, own))) for name, own in parents.items())
    return pgm.Model.of(replace(v, domain=Continuous()) if v.name.islower() else v for v in nodes)


def interval(model, name, row, column):
    return row_interval(model.variables[name].distribution, model.variables.site(name), row, column)


def test_vectors_and_weights_agree_with_least_squares():
    rng, links = np.random.default_rng(0), (Link("x"), Link("G"), Link("z"))
    nodes = (
        Variable("x", Continuous(2)),
        Variable("G"),
        Variable("z", Continuous()),
        Variable("y", Continuous(2), links),
    )
    values = {"x": rng.normal(size=(60, 2)), "G": rng.integers(2, size=60), "z": rng.normal(size=(60, 1))}
    values["y"], weights = rng.normal(size=(60, 2)) + values["x"], rng.random(60) + 0.5
    form = pgm.fit(pgm.Model.of(nodes), Dataset(values, weights)).variables["y"].distribution
    for row in range(2):
        root = np.sqrt(weights * (values["G"] == row))[:, None]
        design = np.hstack([np.ones((60, 1)), values["x"], values["z"]]) * root
        best = np.linalg.lstsq(design, values["y"] * root)[0]
        misses = values["y"] * root - design @ best
        assert form.coefficients[row] == pytest.approx(best.T)
        assert form.covariances[row] == pytest.approx(misses.T @ misses / (root**2).sum())


def test_intervals_agree_with_the_textbook_regression():
    rng = np.random.default_rng(0)
    x = rng.normal(5, size=12)
    y = 1 + 2 * x + rng.normal(size=12)
    fitted, line = pgm.fit(sketch(x="", y="x"), pd.DataFrame({"x": x, "y": y})), stats.linregress(x, y)
    assert interval(fitted, "y", 0, 0) == pytest.approx(
        stats.t.interval(0.95, 10, line.intercept, line.intercept_stderr), 1e-4
    )
    assert interval(fitted, "y", 0, 1) == pytest.approx(stats.t.interval(0.95, 10, line.slope, line.stderr), 1e-4)
    squares = ((y - line.intercept - line.slope * x) ** 2).sum()
    assert interval(fitted, "y", 0, 2) == pytest.approx(squares / stats.chi2.ppf([0.975, 0.025], 10), 1e-3)


@pytest.mark.parametrize("share", [0, 0.1])
def test_large_offsets_lose_nothing(share):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    data = with_blanks(pd.DataFrame({"x": x, "y": 2 * x + 0.1 * rng.normal(size=300)}), share)
    near, far = (numbers(report(sketch(x="", y="x"), data + offset).model, "y") for offset in (0, 1e9))
    assert far[0, 1:] == pytest.approx(near[0, 1:], rel=1e-4)


def test_collinear_parents_constants_and_tiny_groups():
    rng = np.random.default_rng(0)
    x = rng.normal(1000, size=41)
    data = pd.DataFrame({"x": x, "w": 0.1 * x + 3, "c": 7.0, "G": ["yes"] * 40 + ["no"], "y": x + rng.normal(size=41)})
    found = report(sketch(x="", w="", c="", G="", y="xwcG"), data)
    form, line = found.model.variables["y"].distribution, np.polyfit(x[:40], data.y[:40], 1)
    assert form.rows[0, :4] @ [1, 1001, 103.1, 7] == pytest.approx(np.polyval(line, 1001)) and abs(form.rows[0, 2]) < 10
    assert form.rows[1].tolist() == [data.y[40], 0, 0, 0, form.rows[0, -1]] and form.invented.tolist() == [False, True]
    assert interval(found.model, "y", 0, 1) is None and interval(found.model, "y", 1, 0) is None
    assert [any(words in note for note in found.notes) for words in ("collinear", "too few", "c has no spread")] == [
        1
    ] * 3
    assert found.log_likelihood == pytest.approx(rows_likelihood(data)(found.model))


def test_em_for_a_hybrid_network_with_blanks():
    model = pgm.Model().add("G", table=[0.4, 0.6]).add("x", parents=["G"], distribution=pgm.gaussian([0, 3], sd=[1, 2]))
    model = model.add("y", parents=["x", "G"], distribution=pgm.gaussian([1, -1], [[2], [0.5]], sd=1))
    data = with_blanks(pgm.sample(model, 50, seed=0))
    assert_stationary(report(model, data, tolerance=1e-13), rows_likelihood(data))


def test_a_mixture_is_recovered_and_does_not_collapse():
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(0, 1, 600), rng.normal(6, 0.5, 300), rng.normal(12, 1, 300)].round(1)
    model = pgm.Model().add("K", range(3)).add("x", parents=["K"], distribution=pgm.gaussian())
    rows = numbers(report(model, pd.DataFrame({"x": x}), restarts=2, tolerance=1e-6).model, "x")
    assert rows[np.argsort(rows[:, 0])] == pytest.approx(np.array([[0, 1], [6, 0.25], [12, 1]]), abs=0.2)
    lone = report(sketch(K="", x="K"), pd.DataFrame({"x": np.r_[x[:50], 1e4]}), restarts=1)
    assert numbers(lone.model, "x")[:, 1] == pytest.approx([x[:50].var()] * 2)


def test_a_hidden_factor_explains_the_covariance():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(500, 1)) * [1, 2, -1] + rng.normal(5, size=(500, 3)), columns=list("abc"))
    found = report(sketch(f="", a="f", b="f", c="f"), data, restarts=0, tolerance=1e-10)
    best = stats.multivariate_normal(data.mean(), data.cov(ddof=0)).logpdf(data).sum()
    assert found.log_likelihood == pytest.approx(best, abs=1e-3)


def test_softmax_agrees_with_a_general_optimiser():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    is_yes = rng.random(300) < special.expit(0.5 + 1.5 * x)
    fitted = pgm.fit(sketch(x="", Y="x"), pd.DataFrame({"x": x + 100, "Y": np.where(is_yes, "yes", "no")}))
    bias, weight = optimize.minimize(lambda w: -special.log_expit((2 * is_yes - 1) * (w[0] + w[1] * x)).sum(), [0, 0]).x
    assert type(fitted.variables["Y"].distribution) is Softmax and type(fitted.variables["x"].distribution) is Gaussian
    assert numbers(fitted, "Y")[0] == pytest.approx([bias - 100 * weight, weight, 0, 0], rel=1e-5)
    design, p = np.c_[np.ones(300), x + 100], special.expit(bias + weight * x)
    errors = np.sqrt(np.linalg.inv(design.T * p * (1 - p) @ design).diagonal())
    assert [np.ptp(interval(fitted, "Y", 0, column)) for column in range(2)] == pytest.approx(2 * 1.96 * errors, 1e-3)
    assert interval(fitted, "Y", 0, 2) is None


def test_separated_states_give_finite_weights_and_a_note():
    found = report(sketch(x="", Y="x"), pd.DataFrame({"x": [1, 2, 3, 4], "Y": ["no", "no", "yes", "yes"]}))
    assert pgm.infer(found.model, {"x": 3})["Y"].probabilities[0] > 0.999 and abs(numbers(found.model, "Y")).max() < 100
    assert "separate its states" in found.notes[-1] and interval(found.model, "Y", 0, 1) is None


def test_em_for_a_softmax_with_blank_states():
    model = pgm.Model().add("G").add("x", distribution=pgm.gaussian(0, sd=1))
    model = model.add("Y", range(3), parents=["G", "x"], distribution=pgm.softmax([0, 0.5, 0], [[1], [-1], [0]]))
    data = pgm.sample(model.add("Z", parents=["Y"], table=[[0.8, 0.2], [0.5, 0.5], [0.2, 0.8]]), 70, seed=0)
    data = with_blanks(data, columns=["G", "Y"])
    assert_stationary(report(model.add("Z", parents=["Y"]), data, tolerance=1e-12), rows_likelihood(data))


def test_a_softmax_says_which_values_it_cannot_use():
    data = pd.DataFrame({"x": [1, 2, 3, 4, None], "Y": ["no", "yes", "no", "yes", "yes"]})
    with pytest.warns(pgm.LossWarning, match="In 1 row the value of Y is not used, because x is blank"):
        assert counts(pgm.fit(sketch(x="", Y="x"), data), "Y") == pytest.approx([4])
    with pytest.raises(pgm.NoExactAnswer, match="Y cannot be fitted"):
        pgm.fit(sketch(x="", Y="x"), data[["Y"]])


def test_a_prior_pulls_a_softmax_at_the_mean_of_its_inputs():
    data = pd.DataFrame({"x": [-1, 1] * 4, "Y": ["yes"] * 6 + ["no"] * 2})
    assert special.expit(numbers(pgm.fit(sketch(x="", Y="x"), data, prior=4), "Y")[0, 0]) == pytest.approx(8 / 12)


def test_formulas_and_parameters_feed_a_regression():
    model = pgm.Model().add("x", distribution=pgm.gaussian()).add("square", distribution=pgm.formula("x^2"))
    model = model.add("k", distribution=pgm.parameter(2)).add(
        "y", parents=["square", "k"], distribution=pgm.gaussian(0, [0, 5], sd=1)
    )
    x, noise = np.random.default_rng(0).normal(size=(2, 40))
    found = report(model, pd.DataFrame({"x": x, "y": x**2 + noise}))
    slope, bias = np.polyfit(x**2, x**2 + noise, 1)
    assert numbers(found.model, "y")[0, :3] == pytest.approx([bias - 10, slope, 5]) and found.stopped == "complete data"
    assert set(found.left_alone) == {"square", "k"}


@pytest.mark.parametrize(
    ("family", "arguments"),
    [
        ("poisson", {"rate": 3}),
        ("binomial", {"p": 0.3, "n": 10}),
        ("normal", {"mean": 1, "sd": 2}),
        ("log-normal", {"mu": 1, "sigma": 0.5}),
        ("exponential", {"rate": 2}),
        ("gamma", {"shape": 0.7, "rate": 2}),
        ("beta", {"alpha": 0.5, "beta": 3}),
        ("uniform", {"low": 1, "high": 3}),
        ("bernoulli", {"p": 0.3}),
    ],
)
def test_a_family_gets_its_likeliest_arguments(family, arguments):
    model = pgm.Model().add("x", distribution=pgm.family(family, **arguments))
    data = with_blanks(pgm.sample(model, 2000, seed=0), 0.1)
    found = report(model, data, tolerance=1e-14)
    form = found.model.variables["x"].distribution
    best = dict(zip(form.arguments, map(float, form.texts), strict=True))
    assert best == pytest.approx(arguments, rel=0.1)
    for key in arguments.keys() - {"n", "low", "high"}:
        for factor in (0.9999, 1.0001):
            near = pgm.Model().add("x", distribution=pgm.family(family, **best | {key: best[key] * factor}))
            assert (
                report(replace(near, learning=near.learning.but(locked=("x",))), data).log_likelihood
                < found.log_likelihood
            )


def test_a_family_refuses_values_outside_its_range():
    with pytest.raises(pgm.InvalidQuery, match="gamma family of x cannot be fitted: it needs positive values"):
        pgm.fit(pgm.Model().add("x", distribution=pgm.family("gamma", shape=1, rate=1)), pd.DataFrame({"x": [1, -1]}))


def test_a_value_too_large_for_a_variance_is_named():
    with pytest.raises(pgm.InvalidQuery, match=r"x has the value -1e\+200"):
        pgm.fit(pgm.Model().add("x", distribution=pgm.gaussian()), {"x": [1, 2, None, -1e200]})
