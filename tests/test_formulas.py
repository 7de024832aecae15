"""Formulas, fixed parameters and the named families."""

import math

import numpy as np
import pytest
from scipy import stats

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine.inference import infer_available
from pgmstudio.engine.summaries import Profile, Summary
from pgmstudio.model.distributions.table import Table


def inputs():
    model = pgm.Model().add("x", distribution=pgm.parameter(3)).add("odd name", distribution=pgm.parameter(-2))
    return model.add("colour", ["red", "green"], table=[0, 1]).add("on", table=[1, 0])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * x - 4 / 8", 6.5),
        ("10 - x - 2", 5),
        ("-x ^ 2", -9),
        ("2 ** x ** 2", 512),
        ("2 ^ -1", 0.5),
        ("7 % x + 1e-1", 1.1),
        ("abs(`odd name`) * pi", 2 * math.pi),
        ("if(x > 2, 10, 1 / 0)", 10),
        ("1 if x < 2 else 2 if x < 3 else 5", 5),
        ("0 + (not x < 2 and on or false)", 1),
        ("0 + (0.1 + 0.2 == 0.3) + (0.1 + 0.2 <= 0.3) + (0.1 + 0.2 > 0.3)", 2),
        ("x * (colour == 'green') + (colour != \"green\")", 3),
        ("max(1, x, 2) + min([4, 5]) + mean(1, 2)", 8.5),
        ("dot([1, 2], [x, x]) + [5, 6, 7][x - 1]", 16),
        ("logit(logistic(x)) + log(exp(2)) + sqrt(16) + round(2.5)", 12),
        ("(on + on) * xor(on, 0)", 2),
    ],
)
def test_values(text, value):
    assert pgm.infer(inputs().add("y", distribution=pgm.formula(text)), method="exact")["y"].mean == pytest.approx(
        value
    )


@pytest.mark.parametrize(
    ("text", "position", "words"),
    [
        ("x +", 3, "ends too soon"),
        ("", 0, "empty"),
        ("x + * 2", 4, "not expected"),
        ("x $ 2", 2, "not expected"),
        ("1 + wrong", 4, "not a parent"),
        ("1 + sqr(x)", 4, "sqrt"),
        ("2 * exp(x, x)", 4, "1 argument"),
        ("2 * colour", 4, "no numbers"),
        ("colour == 'blue'", 7, "no state"),
        ("colour == red", 10, "quotation marks"),
        ("[1, 2] + [1, 2, 3]", 7, "length"),
        ("x.real", 1, "not expected"),
    ],
)
def test_mistakes_are_kept_and_located(text, position, words):
    model = inputs().add("y", distribution=pgm.formula(text))
    _, error = model.variables["y"].distribution.mistake(model.variables.site("y"))
    assert error.position == position and words in str(error)
    assert pgm.infer(model, targets=["on"])["on"]["yes"] == 1
    with pytest.raises(pgm.MissingNumbers, match=f"character {position + 1}"):
        pgm.infer(model)


def test_an_index_may_come_from_a_parent():
    model = pgm.Model().add("die", [1, 2, 3]).add("prize", distribution=pgm.formula("[10, 20, 60][die - 1]"))
    assert pgm.infer(model)["prize"].mean == pytest.approx(30)


@pytest.mark.parametrize("text", ["log(-x)", "sqrt(-x) > 1", "if(log(-x) < 0, 1, 2)", "on and not 0 / 0", "[1, 2][x]"])
def test_what_is_undefined_gives_no_number(text):
    with pytest.raises(pgm.MissingNumbers, match="undefined"):
        pgm.infer(inputs().add("y", distribution=pgm.formula(text)))


def test_logic_and_dice():
    model = pgm.Model().add("x1", table=[0.1, 0.9]).add("x2", table=[0.3, 0.7])
    model = model.add("y", distribution=pgm.formula("x1 or x2"))
    assert pgm.infer(model, {"y": "yes"})["x1"]["yes"] == pytest.approx(0.1 / 0.37)
    assert edits.convert_to_table(model, "y").variables["y"].distribution == Table([[1, 0], [1, 0], [1, 0], [0, 1]])
    dice = pgm.Model().add("a", range(1, 7)).add("b", range(1, 7))
    for states in (range(2, 13), None):
        model = dice.add("sum", states, distribution=pgm.formula("a + b"))
        total = pgm.infer(model, method="exact")["sum"]
        assert (total.mean, total.variance, total.exceeds(10), total.quantile(0.5)) == pytest.approx(
            (7, 35 / 6, 1 / 12, 7)
        )
        posterior = pgm.infer(model, {"sum": 11}, method="exact")
        assert (posterior["a"]["5"], posterior.log_evidence) == pytest.approx((0.5, math.log(1 / 18)))
    with pytest.raises(pgm.MissingNumbers, match="12"):
        pgm.infer(dice.add("sum", range(2, 12), distribution=pgm.formula("a + b")))


def test_linear_formulas_are_exact_and_others_sampled():
    model = pgm.Model().add("k", distribution=pgm.parameter(2)).add("s", table=[0.25, 0.75])
    model = model.add("x", distribution=pgm.family("normal", mean="k + 1", sd="k"))
    model = model.add("y", distribution=pgm.formula("if(s, k * x, -x / 2) + 1"))
    prior = pgm.infer(model.add("square", distribution=pgm.formula("x ^ 2")))
    assert prior["y"].exact and prior["y"].mean == pytest.approx(0.25 * 7 - 0.75 * 0.5)
    assert abs(prior["square"].mean - 13) < 4 * prior["square"].error[0]
    first, second = 0.25 * stats.norm.pdf(1, 7, 4), 0.75 * stats.norm.pdf(1, -0.5, 1)
    assert pgm.infer(model, {"y": 1}, method="exact")["s"]["yes"] == pytest.approx(first / (first + second))


def test_a_parameter_feeds_its_children():
    model = pgm.Model().add("theta", distribution=pgm.parameter(0.2, 0, 1))
    model = model.add("coin", distribution=pgm.family("bernoulli", p="theta"))
    model = model.add("bit", [0, 1], distribution=pgm.family("bernoulli", p="theta ^ 2"))
    moved = edits.set_parameter(model, "theta", 0.7)
    assert (pgm.infer(moved)["coin"]["yes"], pgm.infer(moved)["bit"]["1"]) == pytest.approx((0.7, 0.49))
    table = edits.convert_to_table(moved, "coin").variables["coin"]
    assert table.parents == () and table.distribution.rows[0] == pytest.approx([0.7, 0.3])
    assert pgm.infer(moved, method="loopy")["coin"]["yes"] == pytest.approx(0.7)
    assert list(pgm.sample(model, 3, seed=0)) == ["coin", "bit"]
    assert pgm.most_probable(moved).assignment == {"coin": "yes", "bit": "0"}
    with pytest.raises(pgm.MissingNumbers, match="from 0 to 1"):
        pgm.infer(edits.set_parameter(model, "theta", 1.5))
    with pytest.raises(pgm.InvalidQuery):
        pgm.infer(model, {"theta": 0.5})
    with pytest.raises(pgm.InvalidModel):
        edits.add_arrow(model.add("other"), "other", "theta")


@pytest.mark.parametrize(
    ("name", "arguments", "law"),
    [
        ("binomial", {"n": 12, "p": 0.3}, stats.binom(12, 0.3)),
        ("poisson", {"rate": 4.5}, stats.poisson(4.5)),
        ("normal", {"mean": -2, "sd": 3}, stats.norm(-2, 3)),
        ("log-normal", {"mu": 0.5, "sigma": 0.7}, stats.lognorm(0.7, scale=math.exp(0.5))),
        ("uniform", {"low": -1, "high": 4}, stats.uniform(-1, 5)),
        ("exponential", {"rate": 2}, stats.expon(scale=0.5)),
        ("gamma", {"shape": 3, "rate": 2}, stats.gamma(3, scale=0.5)),
        ("gamma", {"shape": 0.2, "rate": 2}, stats.gamma(0.2, scale=0.5)),
        ("beta", {"alpha": 2, "beta": 5}, stats.beta(2, 5)),
    ],
)
def test_families(name, arguments, law):
    model = pgm.Model().add("x", distribution=pgm.family(name, **arguments))
    marginal, point, shares = pgm.infer(model, method="exact")["x"], law.ppf(0.7), [0.05, 0.5, 0.95]
    assert (marginal.mean, marginal.variance) == pytest.approx(law.stats())
    assert (marginal.cdf(point), marginal.exceeds(point)) == pytest.approx((law.cdf(point), law.sf(point)))
    density = law.logpmf(point) if name in ("binomial", "poisson") else law.logpdf(point)
    assert pgm.infer(model, {"x": point}).log_evidence == pytest.approx(density)
    drawn = pgm.sample(model, 20_000, seed=0)["x"]
    assert (drawn <= point).mean() == pytest.approx(law.cdf(point), abs=0.015)
    assert abs(drawn.mean() - law.mean()) < 4 * law.std() / 20_000**0.5
    profile, summary = Profile.of(marginal, 0, shares, point), Summary.of(marginal)
    np.testing.assert_allclose(profile.percentiles, law.ppf(shares), rtol=1e-8)
    np.testing.assert_allclose(profile.cumulative, law.cdf(profile.edges), atol=1e-12)
    np.testing.assert_allclose(summary.masses, np.diff(law.cdf(summary.edges)), atol=1e-12)
    assert sum(summary.masses) > 0.99
    cut = pgm.infer(pgm.discretise(model, "x", 4), method="exact")["x"]
    assert cut.mean == pytest.approx(law.mean(), abs=0.01 * law.std())
    assert cut.probabilities.min() > 0.05


def test_dirichlet_and_categorical():
    model = pgm.Model().add("p", distribution=pgm.family("dirichlet", alpha=[1, 2, 3]))
    model = model.add("z", ["a", "b", "c"], distribution=pgm.family("categorical", p="p"))
    np.testing.assert_allclose(pgm.infer(model)["p"].covariance, stats.dirichlet([1, 2, 3]).cov())
    seen = pgm.infer(model, {"p": [0.2, 0.3, 0.5]}, method="exact")
    assert (seen["z"]["c"], seen.log_evidence) == pytest.approx(
        (0.5, stats.dirichlet.logpdf([0.2, 0.3, 0.5], [1, 2, 3]))
    )
    posterior = pgm.infer(model, {"z": "a"})["p"]
    assert (abs(posterior.mean - np.array([2, 2, 3]) / 7) < 4 * posterior.error).all()


def test_conjugate_pairs():
    model = pgm.Model().add("p", distribution=pgm.family("beta", alpha=2, beta=3))
    model = model.add("k", distribution=pgm.family("binomial", n=10, p="p"))
    model = model.add("rate", distribution=pgm.family("gamma", shape=2, rate=1))
    posterior = pgm.infer(model.add("n", distribution=pgm.family("poisson", rate="rate")), {"k": 7, "n": 4})
    assert abs(posterior["p"].mean - 9 / 15) < 4 * posterior["p"].error[0]
    assert abs(posterior["rate"].mean - 3) < 4 * posterior["rate"].error[0]
    expected = stats.betabinom.logpmf(7, 10, 2, 3) + stats.nbinom.logpmf(4, 2, 0.5)
    assert posterior.log_evidence == pytest.approx(expected, abs=0.03)
    with pytest.raises((pgm.Unreliable, pgm.ImpossibleEvidence)):
        pgm.infer(model, {"k": 11}, samples=2000)


def test_a_count_on_states_becomes_a_table():
    model = pgm.Model().add("s").add("k", range(4), distribution=pgm.family("binomial", n=3, p="if(s, 0.2, 0.9)"))
    rows = edits.convert_to_table(model, "k").variables["k"].distribution.rows
    np.testing.assert_allclose(rows, stats.binom.pmf(range(4), 3, [[0.2], [0.9]]))


def test_states_with_intervals():
    model = pgm.Model().add("x", ["low", "high"], table=[0.25, 0.75])
    marginal = pgm.infer(edits.set_state_numbers(model, "x", intervals=[(0, 2), (2, 6)]))["x"]
    assert (marginal.mean, marginal.exceeds(4), marginal.quantile(0.125)) == pytest.approx((3.25, 0.375, 1))


@pytest.mark.parametrize("spec", [pgm.formula("log(X)"), pgm.formula("1 / 0"), pgm.family("poisson", rate=-1)])
def test_only_what_depends_on_an_undefined_node_waits(spec):
    model = pgm.Model().add("X", distribution=pgm.gaussian(2, variance=9)).add("Z", distribution=spec)
    model = model.add("After", distribution=pgm.formula("Z + 1")).add("Apart", table=[0.3, 0.7])
    posterior = infer_available(model)
    assert (posterior["X"].mean, posterior["Apart"]["yes"]) == pytest.approx((2, 0.3))
    assert posterior.waiting.nodes == {"Z": "Z", "After": "Z"}
    assert "of Z" in posterior.waiting.reasons["Z"]
    with pytest.raises(pgm.MissingNumbers, match="Z cannot be computed, because"):
        pgm.infer(model)


def test_an_observed_square_is_refused_and_not_guessed():
    model = pgm.Model().add("X", distribution=pgm.gaussian(0, variance=1)).add("Y", distribution=pgm.formula("X ^ 2"))
    with pytest.raises(pgm.Unreliable):
        pgm.infer(model, {"Y": 2})
