"""Linear-Gaussian and hybrid models, against closed forms and dense linear algebra."""

import json
import math
from graphlib import TopologicalSorter
from itertools import product

import numpy as np
import pytest
from scipy import integrate, special, stats

import pgmstudio as pgm
from tests.support import SHARED, needs_corpus


def build(names, bias, weights, variances):
    model = pgm.Model()
    for at, name in enumerate(names):
        used = np.flatnonzero(weights[at])
        spec = pgm.gaussian(bias[at], weights[at, used], variance=variances[at])
        model = model.add(name, parents=[names[parent] for parent in used], distribution=spec)
    return model


def dense(bias, weights, variances):
    inverse = np.linalg.inv(np.eye(len(bias)) - weights)
    return inverse @ bias, inverse * variances @ inverse.T


def conditioned(mean, covariance, seen, values):
    block = covariance[np.ix_(seen, seen)]
    gain = np.linalg.solve(block, covariance[seen]).T
    log_density = stats.multivariate_normal(mean[seen], block).logpdf(values)
    return mean + gain @ (values - mean[seen]), covariance - gain @ covariance[seen], log_density


def check_against_dense(names, bias, weights, variances, seen, rng):
    model, (mean, covariance) = build(names, bias, weights, variances), dense(bias, weights, variances)
    np.testing.assert_allclose(pgm.moments(model).covariance, covariance, atol=1e-9)
    values = mean[seen] + rng.normal(size=len(seen))
    evidence = {names[at]: value for at, value in zip(seen, values, strict=True)}
    mean, covariance, log_density = conditioned(mean, covariance, seen, values)
    posterior, together = pgm.infer(model, evidence, method="exact"), pgm.moments(model, names, evidence)
    assert posterior.log_evidence == pytest.approx(log_density)
    np.testing.assert_allclose([posterior[name].mean for name in names], mean, atol=1e-8)
    np.testing.assert_allclose([posterior[name].variance for name in names], covariance.diagonal(), atol=1e-8)
    np.testing.assert_allclose(together.mean, mean, atol=1e-8)
    np.testing.assert_allclose(together.covariance, covariance, atol=1e-8)


@pytest.mark.parametrize("seed", range(25))
def test_random_networks(seed):
    rng = np.random.default_rng(seed)
    weights = np.tril(rng.normal(size=(8, 8)) * (rng.random((8, 8)) < 0.4), -1)
    seen, variances = rng.choice(8, rng.integers(1, 5), replace=False), rng.random(8) * (rng.random(8) > 0.3)
    variances[seen] += 0.1
    check_against_dense([f"x{at}" for at in range(8)], rng.normal(size=8), weights, variances, seen, rng)


@needs_corpus
@pytest.mark.parametrize("name", ["ecoli70", "magic-niab", "magic-irri", "arth150"])
def test_published_networks(name):
    nodes = json.loads((SHARED / "corpus" / "gaussian" / f"{name}.json").read_text())["cpds"]
    names = list(TopologicalSorter({node: each["parents"] for node, each in nodes.items()}).static_order())
    terms = np.array([[nodes[a]["coefficients"].get(b, [0])[0] for b in ("(Intercept)", *names)] for a in names])
    variances, rng = np.array([nodes[node]["variance"][0] for node in names]), np.random.default_rng(0)
    check_against_dense(names, terms[:, 0], terms[:, 1:], variances, rng.choice(len(names), 6, replace=False), rng)


def published_hybrid(name):
    """The file's cases have the first discrete parent changing fastest, so we list those parents backwards."""
    nodes, model = json.loads((SHARED / "corpus" / "gaussian" / f"{name}.json").read_text())["cpds"], pgm.Model()
    parents = {node: np.atleast_1d(each["parents"]).tolist() for node, each in nodes.items()}
    for node in TopologicalSorter(parents).static_order():
        each, discrete = nodes[node], [p for p in reversed(parents[node]) if "levels" in nodes[p]]
        if "levels" in each:
            rows = each["cpt"].values() if discrete else [each["cpt"]]
            model = model.add(node, each["levels"], parents=discrete, table=[list(row.values()) for row in rows])
            continue
        columns = (*each["coefficients"].values(), each["sd"] if "sd" in each else np.sqrt(each["variance"]))
        numbers = np.array([list(c.values()) if isinstance(c, dict) else np.ravel(c) for c in columns]).T
        spec = pgm.gaussian(numbers[:, 0], numbers[:, 1:-1], sd=numbers[:, -1])
        model = model.add(node, parents=[*discrete, *list(each["coefficients"])[1:]], distribution=spec)
    return model


@needs_corpus
def test_published_hybrid_networks():
    model, ages, admitted = published_hybrid("healthcare"), np.array([0.35, 0.45, 0.2]), np.array([0.1, 0.25, 0.4])
    assert pgm.infer(model, method="exact")["D"].mean == pytest.approx(ages * admitted @ [1, 4, 7])
    at_home = pgm.infer(model, {"D": 0}, method="exact")
    np.testing.assert_allclose(at_home["A"].probabilities, ages * (1 - admitted) / (ages @ (1 - admitted)))
    for each, evidence in ((model, {"T": 1000}), (published_hybrid("sangiovese"), {"Brix": 0.02, "pH": 0})):
        exact, found = (pgm.infer(each, evidence, method=method) for method in ("exact", "weighting"))
        for name in (name for name in exact if not exact[name].states and name not in evidence):
            assert abs(exact[name].mean - found[name].mean) < 4 * found[name].error[0]


def sum_of_two():
    model = pgm.Model().add("a", distribution=pgm.gaussian(1, variance=4)).add("b", distribution=pgm.gaussian(0, sd=1))
    return model.add("c", parents=["a", "b"], distribution=pgm.gaussian(0, [1, 1], variance=0))


def test_zero_variance():
    model = sum_of_two()
    posterior = pgm.infer(model, {"c": 6})
    assert (posterior["a"].mean, posterior["a"].variance) == pytest.approx((5, 0.8))
    assert posterior["a"].quantile(0.975) == pytest.approx(stats.norm.ppf(0.975, 5, 0.8**0.5))
    assert posterior["a"].exceeds(15) == pytest.approx(stats.norm.sf(15, 5, 0.8**0.5), rel=1e-9, abs=0)
    certain = pgm.infer(model, {"c": 6, "a": 2})["b"]
    assert (certain.mean, certain.variance, certain.quantile(0.1)) == (pytest.approx(4), 0, pytest.approx(4))
    assert pgm.infer(model, {"a": 0.1, "b": 0.2, "c": 0.3})["c"].mean == 0.3
    with pytest.raises(pgm.ImpossibleEvidence) as caught:
        pgm.infer(model.add("d", distribution=pgm.gaussian()), {"a": 1, "b": 1, "c": 3, "d": 0})
    assert set(caught.value.nodes) == {"a", "b", "c"}


def test_intervention_cuts_the_arrows():
    model = sum_of_two().add("d", parents=["c"], distribution=pgm.gaussian(1, [2], sd=3))
    posterior = pgm.infer(model, do={"c": 10})
    assert [posterior[name].mean for name in "acd"] == pytest.approx([1, 10, 21])
    assert (posterior["d"].sd, posterior.log_evidence) == pytest.approx((3, 0))
    assert pgm.infer(model, {"d": 24}, do={"c": 10}).log_evidence == pytest.approx(stats.norm.logpdf(24, 21, 3))


def test_vectors_take_a_kalman_step():
    mean, spread = np.array([1, -1, 0.5]), np.array([[2, 0.5, 0], [0.5, 1, 0.2], [0, 0.2, 3]])
    gain, noise, seen = np.array([[1, 0, 2], [0, -1, 1]]), np.array([[0.3, 0.1], [0.1, 0.4]]), np.array([2, 3])
    model = pgm.Model().add("z", distribution=pgm.gaussian(mean, variance=spread, length=3))
    model = model.add("y", parents=["z"], distribution=pgm.gaussian([0, 1], gain, variance=noise, length=2))
    total, expected = gain @ spread @ gain.T + noise, gain @ mean + [0, 1]
    kalman, posterior = spread @ gain.T @ np.linalg.inv(total), pgm.infer(model, {"y": seen})
    np.testing.assert_allclose(posterior["z"].mean, mean + kalman @ (seen - expected))
    np.testing.assert_allclose(posterior["z"].covariance, spread - kalman @ gain @ spread)
    assert posterior.log_evidence == pytest.approx(stats.multivariate_normal(expected, total).logpdf(seen))
    rows = pgm.sample(model, 40_000, {"y": seen}, seed=0)
    assert list(rows) == ["z[0]", "z[1]", "z[2]", "y[0]", "y[1]"]
    np.testing.assert_allclose(rows.cov().to_numpy()[:3, :3], posterior["z"].covariance, atol=0.04)
    np.testing.assert_allclose(pgm.sample(model, 40_000, seed=0).cov().to_numpy()[3:, 3:], total, rtol=0.04)


@pytest.mark.parametrize("seed", range(12))
def test_hybrid_mixtures(seed):
    """Each of four numbers switches on s, on t, on both or on neither."""
    rng, names = np.random.default_rng(seed), ["w", "x", "y", "z"]
    first, second = rng.dirichlet(np.ones(2)), rng.dirichlet(np.ones(3), 2)
    model = pgm.Model().add("s", ["0", "1"], table=first).add("t", ["0", "1", "2"], parents=["s"], table=second)
    bias, weights, variances = np.zeros((2, 3, 4)), np.zeros((2, 3, 4, 4)), np.zeros((2, 3, 4))
    for at, name in enumerate(names):
        shape, used = (rng.choice([1, 2]), rng.choice([1, 3])), np.flatnonzero(rng.random(at) < 0.6)
        own = rng.normal(size=shape), rng.normal(size=(*shape, len(used))), rng.random(shape) + 0.2
        bias[..., at], weights[:, :, at, used], variances[..., at] = own
        spec = pgm.gaussian(own[0].ravel(), own[1].reshape(own[0].size, -1), variance=own[2].ravel())
        parents = [*["s"] * int(shape[0] > 1), *(names[each] for each in used), *["t"] * int(shape[1] > 1)]
        model = model.add(name, parents=parents, distribution=spec)
    seen, values = rng.choice(4, 2, replace=False), rng.normal(size=2)
    cases = [conditioned(*dense(bias[c], weights[c], variances[c]), seen, values) for c in product(range(2), range(3))]
    means, covariances, logs = map(np.array, zip(*cases, strict=True))
    shares = (first[:, None] * second).ravel() * np.exp(logs) * np.tile([1, 1, 0], 2)
    evidence = {"t": pgm.Excluded("2"), **{names[at]: value for at, value in zip(seen, values, strict=True)}}
    posterior = pgm.infer(model, evidence, method="exact")
    assert posterior.log_evidence == pytest.approx(math.log(shares.sum()))
    shares /= shares.sum()
    mean = shares @ means
    covariance = np.tensordot(shares, covariances, 1) + (means - mean).T * shares @ (means - mean)
    np.testing.assert_allclose(posterior["s"].probabilities, shares.reshape(2, 3).sum(axis=1), atol=1e-12)
    np.testing.assert_allclose(pgm.moments(model, names, evidence).covariance, covariance, atol=1e-10)
    for at in set(range(4)) - set(seen):
        assert posterior[names[at]].mean == pytest.approx(mean[at])
        below = shares @ stats.norm.cdf(0.3, means[:, at], covariances[:, at, at] ** 0.5)
        assert posterior[names[at]].cdf(0.3) == pytest.approx(below)
        for method in ("weighting", "gibbs"):
            sampled = pgm.infer(model, evidence, method=method, samples=20_000)[names[at]]
            assert abs(sampled.mean - mean[at]) < 4.5 * sampled.error[0]


@pytest.mark.parametrize("method", ["exact", "weighting", "gibbs"])
def test_a_certain_value_outweighs_any_density(method):
    model = pgm.Model().add("admitted", table=[0.3, 0.7])
    model = model.add("days", parents=["admitted"], distribution=pgm.gaussian([0.001, 0], sd=[0.001, 0]))
    at_zero = pgm.infer(model, {"days": 0}, method=method)
    assert at_zero["admitted"]["no"] == 1
    assert pgm.infer(model, {"days": 0.002}, method=method)["admitted"]["yes"] == 1
    if method != "gibbs":
        assert at_zero.log_evidence == pytest.approx(math.log(0.7), abs=0.01)


def test_weighting_refuses_a_value_that_it_cannot_hit():
    model = pgm.Model().add("s").add("x", distribution=pgm.gaussian(0, sd=1))
    model = model.add("y", parents=["s", "x"], distribution=pgm.gaussian(0, [1], variance=[0, 1]))
    densities = stats.norm.pdf(0.5, 0, [1, 2**0.5])
    assert pgm.infer(model, {"y": 0.5})["s"]["yes"] == pytest.approx(densities[0] / densities.sum())
    with pytest.raises(pgm.Unreliable, match="no noise"):
        pgm.infer(model, {"y": 0.5}, method="weighting")


def test_a_far_outlier_is_not_impossible():
    model = pgm.Model().add("s").add("x", parents=["s"], distribution=pgm.gaussian([0, 0.001], sd=1))
    assert pgm.infer(model, {"x": 1000})["s"]["no"] == pytest.approx(special.expit(1 - 0.5e-6))


def test_a_mixture_past_the_budget_is_sampled():
    model = pgm.Model().add("x0", distribution=pgm.gaussian(0, sd=1))
    for step in range(1, 26):
        spec = pgm.gaussian([1, 0], [1], sd=1)
        model = model.add(f"s{step}").add(f"x{step}", parents=[f"s{step}", f"x{step - 1}"], distribution=spec)
    with pytest.raises(pgm.TooLarge):
        pgm.infer(model, targets=["x25"], method="exact", memory="20 MB")
    posterior = pgm.infer(model, targets=["x25"], memory="20 MB")
    assert not posterior.exact
    assert abs(posterior["x25"].mean - 12.5) < 4 * posterior["x25"].error[0]


def test_logistic_child_against_quadrature():
    model = pgm.Model().add("x", distribution=pgm.gaussian(1, sd=2))
    model = model.add("y", parents=["x"], distribution=pgm.logistic(-0.5, [1.5]))
    assert pgm.infer(model, {"x": 2}, method="exact")["y"]["yes"] == pytest.approx(special.expit(2.5))
    total, first = (
        integrate.quad(lambda x, n=n: x**n * stats.norm.pdf(x, 1, 2) * special.expit(1.5 * x - 0.5), -30, 30)[0]
        for n in (0, 1)
    )
    prior, posterior = pgm.infer(model), pgm.infer(model, {"y": "yes"})
    assert prior["x"].exact and not prior["y"].exact and not posterior.exact
    assert abs(prior["y"]["yes"] - total) < 4 * prior["y"].error[0]
    assert abs(posterior["x"].mean - first / total) < 4 * posterior["x"].error[0]
    assert posterior.log_evidence == pytest.approx(math.log(total), abs=0.01)
    assert pgm.moments(model, ["x"], {"y": "yes"}).mean == pytest.approx([first / total], abs=0.03)
    with pytest.raises(pgm.NoExactAnswer):
        pgm.infer(model, {"y": "yes"}, method="exact")


def test_softmax_with_a_discrete_parent():
    rng = np.random.default_rng(0)
    bias, weights = rng.normal(size=(2, 3)), rng.normal(size=(2, 3, 2))
    model = pgm.Model().add("s", table=[0.2, 0.8]).add("v", distribution=pgm.gaussian(length=2))
    model = model.add("y", ["a", "b", "c"], parents=["v", "s"], distribution=pgm.softmax(bias, weights))
    joint = special.softmax(bias + weights @ [0.5, -2], axis=1) * [[0.2], [0.8]]
    np.testing.assert_allclose(pgm.infer(model, {"v": [0.5, -2]})["y"].probabilities, joint.sum(axis=0))
    posterior = pgm.infer(model, {"v": [0.5, -2], "y": "b"}, method="exact")
    np.testing.assert_allclose(posterior["s"].probabilities, joint[:, 1] / joint[:, 1].sum())


def test_discretising_keeps_the_means():
    model = pgm.Model().add("x", distribution=pgm.gaussian(1, sd=2))
    model = model.add("y", parents=["x"], distribution=pgm.gaussian(1, [3], sd=1))
    cut, edges = pgm.discretise(model, "x", cuts=[0, 2]), np.array([-np.inf, 0, 2, np.inf])
    prior, scores = pgm.infer(cut, method="exact"), (edges - 1) / 2
    np.testing.assert_allclose(prior["x"].probabilities, np.diff(stats.norm.cdf(scores)))
    np.testing.assert_allclose(
        cut.variables["x"].domain.values, stats.truncnorm.mean(scores[:-1], scores[1:], 1, 2), 1e-3
    )
    assert prior["y"].mean == pytest.approx(4, abs=1e-3)
    assert pgm.infer(cut, {"x": 0.5})["x"].probabilities.tolist() == [0, 1, 0]
    both = pgm.infer(pgm.discretise(pgm.discretise(model, "x", 20), "y", 5), method="exact")
    np.testing.assert_allclose(both["x"].probabilities, 0.05, atol=0.002)
    np.testing.assert_allclose(both["y"].probabilities, 0.2, atol=0.002)
    by_width = pgm.discretise(model, "y", 6, by="width")
    ends = np.array(by_width.variables["y"].domain.intervals)
    expected = np.diff(stats.norm.cdf(ends, 7, 1)).ravel()
    np.testing.assert_allclose(pgm.infer(by_width, {"x": 2})["y"].probabilities, expected, atol=1e-12)
