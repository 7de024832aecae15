"""MCMC against enumeration, closed forms and quadrature; and what it says when it has no answer."""

import pickle

import numpy as np
import pytest
from scipy import stats

import pgmstudio as pgm
from benchmarks import calibration
from pgmstudio import edits
from pgmstudio.engine import mcmc
from pgmstudio.engine.mcmc import effort, tally
from pgmstudio.engine.sampling.estimates import Settings
from pgmstudio.model.posing import posed
from pgmstudio.model.unrolling import unrolled
from tests import mcmc_models as models
from tests.mcmc_models import F, normal, plated


def run(model, evidence=None, names=None, samples=2000, seed=0, may_wait=False):
    return mcmc.run(posed(model, evidence), names, Settings(samples=samples, seed=seed), may_wait)


def assert_near(marginal, expected):
    """Within its own stated error, which must be small."""
    found = marginal.probabilities if marginal.states else marginal.mean
    error = 0 if marginal.error is None else np.squeeze(marginal.error)
    assert np.all(abs(found - expected) <= 4.5 * error + 1e-9), marginal
    assert np.all(error <= (0.05 if marginal.states else 0.12 * marginal.sd + 1e-9))


def assert_as_unrolled(model, **keywords):
    post, exact = run(model, **keywords), pgm.infer(pgm.unroll(model), method="exact")
    for name in (copy for copies in unrolled(model).members.values() for copy in copies):
        assert_near(post[name], exact[name].probabilities if exact[name].states else exact[name].mean)
        assert exact[name].states or post[name].sd == pytest.approx(exact[name].sd, rel=0.15, abs=1e-9)
    return post


def test_discrete_plates_agree_with_enumeration():
    assert_as_unrolled(models.discrete_mix(0), samples=800)


def test_gaussian_plates_are_one_block_and_agree_with_the_closed_form():
    post = assert_as_unrolled(models.gaussian_mix(0))
    assert {post.chains[name].step for name in "mwe"} == {"Gibbs, Gaussian block"}
    assert (post.chains["y"].step, post.chains["w"].draws.shape) == ("drawn forward", (4, 500, 3, 2))
    assert post.chains["m"].effective_size > 1000


def test_a_field_in_plates_and_an_unrolled_chain():
    model = plated(N=3).add("hub", distribution=pgm.field([1, 2]))
    model = edits.add_potential(model.add("x", distribution=pgm.field(), plates=["N"]), ["hub", "x"], [[3, 1], [1, 2]])
    assert_as_unrolled(posed(model, {"x": ["yes", None, None]}))
    walk = pgm.Model().add("x", in_time=True, distribution=normal("0.9 * x[t-1]", 1), initial=normal(0, 2))
    assert_as_unrolled(pgm.unroll(posed(walk, {"x": [None, 1, None, None, -2]}), 6))


def test_an_observed_count_is_kept_by_exchanges():
    model = plated(N=4).add("p", distribution=pgm.parameter(0.5), plates=["N"])
    model = model.add("x", distribution=F("bernoulli", p="p"), plates=["N"])
    model = model.add("total", list("01234"), distribution=pgm.formula("count(x)"))
    assert_as_unrolled(posed(model, {"p": [0.2, 0.4, 0.6, 0.7], "total": "2"}), samples=1200)


def test_conjugate_families():
    model = plated(K=2, N=6).add("k", table=[0.5, 0.5], plates=["N"])
    model = model.add("theta", distribution=F("dirichlet", alpha=[1, 2, 3]), plates=["K"])
    model = model.add("c", distribution=F("categorical", p="theta[k]"), plates=["N"])
    model = model.add("p", distribution=F("beta", alpha=2, beta=1))
    model = model.add("bit", ["0", "1"], distribution=F("bernoulli", p="p"), plates=["N"])
    model = model.add("hits", distribution=F("binomial", n=10, p="p"))
    model = model.add("rate", distribution=F("exponential", rate=2))
    model = model.add("n", distribution=F("poisson", rate="3 * rate"), plates=["N"])
    model = model.add("wait", distribution=F("gamma", shape=2, rate="rate / 2"))
    model = model.add("tau", distribution=F("gamma", shape=0.001, rate=0.001))
    model = model.add("sd", distribution=pgm.formula("2 * tau^-0.5")).add(
        "y", distribution=normal(1, "sd"), plates=["N"]
    )
    evidence = {"k": ["yes"] * 4 + ["no"] * 2, "c": list("001022"), "bit": [*"11110", None], "hits": 3, "wait": 4}
    post = run(model, evidence | {"n": [1, 0, 4, 2, None, 3], "y": [0, 2, 3, 1, -1, 4]})
    assert_near(post["theta"], np.array([[4, 3, 3], [1, 2, 5]]) / [[10], [8]])
    assert_near(post["p"], 9 / 18)
    assert_near(post["rate"], (1 + 10 + 2) / (2 + 15 + 2))
    assert_near(post["tau"], 3.001 / (0.001 + 19 / 8))
    assert post["p"].quantile(0.9) == pytest.approx(stats.beta(9, 9).ppf(0.9), abs=0.02)
    assert all(post.chains[name].step.startswith("Gibbs") for name in ("theta", "p", "rate", "tau"))


def test_the_general_step_crosses_a_funnel():
    """The eight schools, with the effects integrated out on a grid."""
    y, sd = np.array([28, 8, -3, 7, -1, 1, 18, 12]), np.array([15, 10, 16, 11, 9, 11, 10, 18])
    model = plated(J=8).add("sd", distribution=pgm.parameter(), plates=["J"]).add("mu", distribution=normal(0, 5))
    model = model.add("tau", distribution=F("uniform", low=0, high=12))
    model = model.add("effect", distribution=normal("mu", "tau"), plates=["J"])
    post = run(model.add("y", distribution=normal("effect", "sd"), plates=["J"]), {"y": y, "sd": sd})
    grid = np.arange(0.02, 12, 0.04)
    weights = np.array([stats.multivariate_normal(cov=np.diag(sd**2 + t**2) + 25).pdf(y) for t in grid])
    assert_near(post["tau"], np.average(grid, weights=weights))
    assert post["tau"].cdf(1) == pytest.approx(weights[grid < 1].sum() / weights.sum(), abs=0.04)


def test_collinear_weights_on_an_awkward_scale():
    post = run(models.logistic(centre=100, sd=1000), samples=1200)
    plain = run(models.logistic(sd=1000), samples=1200)
    assert np.all(abs(post["w"].mean - plain["w"].mean) < 0.3 * plain["w"].sd)
    assert post.diagnostics.effective_size > 300


def test_sufficient_statistics_keep_the_likelihood_far_from_zero():
    rng = np.random.default_rng(0)
    x = rng.normal(size=5000)
    y = 1e8 + 2 * x + rng.normal(0, 0.01, 5000)
    model = plated(N=5000).add("x", distribution=pgm.parameter(), plates=["N"])
    model = model.add("w", distribution=normal([0, 0], 1e9)).add("tau", distribution=F("gamma", shape=1, rate=1e-6))
    model = model.add("y", distribution=normal("polynomial(w, x)", "1 / sqrt(tau)"), plates=["N"])
    post = run(model, {"x": x, "y": y}, ["w", "tau"])
    weights, (squares,), *_ = np.linalg.lstsq(np.c_[np.ones(5000), x], y - 1e8)
    assert_near(post["w"], weights + np.array([1e8, 0]))
    assert_near(post["tau"], (1 + 4998 / 2) / (1e-6 + squares / 2))


def test_calibration():
    for found in calibration.ranks(calibration.counts, 1, 100, 640).values():
        assert calibration.evenness(found) > 0.002


def test_topics_are_recovered_and_aligned():
    model, planted = models.topics(documents=20, words=40)
    post = run(model, samples=2400, may_wait=True)
    assert abs(post["phi"].mean[np.argsort(post["phi"].mean.argmax(axis=1))] - planted).max() < 0.09
    assert post.diagnostics.r_hat < 1.1 and "aligned" in post.diagnostics.reason


def test_alignment_moves_weights_and_indices_with_their_components():
    model = models.mixture(points=100)
    post, x = run(model), model.evidence["x"].values[:, 0]
    assert np.sort(post["mu"].mean) == pytest.approx([-4, 0, 5], abs=0.5)
    shares = post["z"].probabilities
    assert post["mu"].mean == pytest.approx(x @ shares / shares.sum(axis=0), abs=0.1)
    assert post["pi"].mean == pytest.approx((1 + shares.sum(axis=0)) / 103, abs=0.01)


def test_components_that_the_priors_tell_apart_are_traded_and_not_aligned():
    model = plated(K=2, N=4).add("mu", distribution=normal(0, 5), plates=["K"]).add("z", table=[0.6, 0.4], plates=["N"])
    model = posed(model.add("x", distribution=normal("mu[z]", 0.3), plates=["N"]), {"x": [-5, 5, 5.2, 4.9]})
    assert "aligned" not in assert_as_unrolled(model).diagnostics.reason
    assert_as_unrolled(posed(model, {"x": [None, 1, 0.5, None], "mu[0]": 0.2}))


def test_rival_modes_give_a_message_and_traces():
    model = pgm.Model().add("x", distribution=normal(1, 10)).add("y", distribution=normal("x^2", 0.01))
    model = model.add("u", distribution=normal(0, 1)).add("v", distribution=normal("u", 1))
    with pytest.raises(pgm.Unreliable, match=r"not mixed .* x \(R-hat"):
        run(model, {"y": 25, "v": 2}, samples=1000)
    post = run(model, {"y": 25, "v": 2}, samples=1000, may_wait=True)
    assert "x" not in post and "R-hat" in post.waiting.reasons[post.waiting.nodes["x"]]
    assert set(np.round(post.chains["x"].draws).ravel()) == {-5, 5}
    assert_near(post["u"], 1)


def test_modes_that_a_start_from_the_prior_would_miss_are_not_passed_over():
    rare = plated(N=30).add("cause", table=[0.001, 0.999])
    rare = rare.add("copy", parents=["cause"], table=[[0.999, 0.001], [0.001, 0.999]], plates=["N"])
    rare = posed(
        rare.add("sign", parents=["copy"], table=[[0.6, 0.4], [0.3, 0.7]], plates=["N"]), {"sign": ["yes"] * 30}
    )
    spike = pgm.Model().add("cause", table=[0.5, 0.5]).add("w", distribution=normal(0, "1 if cause else 1e-9"))
    for model in (rare, posed(spike.add("y", distribution=normal("w", 1)), {"y": 2})):
        with pytest.raises(pgm.Unreliable, match="not mixed"):
            run(model, samples=400)


def coin():
    model = plated(N=4).add("p", distribution=F("beta", alpha=1, beta=1))
    return posed(model.add("x", distribution=F("bernoulli", p="p"), plates=["N"]), {"x": ["yes", "yes", "no", None]})


def test_a_default_run_repeats_reports_and_crosses_processes():
    shares = []
    post = pickle.loads(pickle.dumps(mcmc.run(coin(), ["p", "x[3]"], Settings(progress=shares.append))))
    assert post["p"].mean == mcmc.run(coin(), ["p"], Settings())["p"].mean
    assert shares == sorted(shares) and shares[0] < 0.1 and shares[-1] == 1
    assert_near(post["x[3]"], [0.6, 0.4])
    assert (post.exact, post.diagnostics.method) == (False, "MCMC")
    with pytest.raises(pgm.NoExactAnswer, match="MCMC"):
        _ = post.log_evidence


def test_the_effort_is_bounded(monkeypatch):
    monkeypatch.setattr(effort, "FRESH_START", 1e7)
    monkeypatch.setattr(effort, "MOST_WORK", 2e8)
    model = pgm.Model().add("x", distribution=normal(0, 10)).add("y", distribution=normal("x^2", 0.01))
    with pytest.raises(pgm.Unreliable, match="not mixed"):
        run(model, {"y": 25}, samples=None)


def test_joint_draws():
    drawn = mcmc.draw(coin(), 1001, 0)
    assert (drawn["p"].shape, drawn["x"].shape) == ((1001, 1, 1), (1001, 4))
    assert (drawn["x"][:, :3] == [0, 0, 1]).all()
    assert drawn["p"][drawn["x"][:, 3] == 0].mean() == pytest.approx(4 / 6, abs=0.03)


def test_huge_nodes_keep_few_draws_but_every_summary(monkeypatch):
    monkeypatch.setattr(tally, "KEPT_VALUES", 2000)
    monkeypatch.setattr(tally, "WATCHED_VALUES", 5)
    model = plated(N=20).add("x", distribution=normal(0, 1), plates=["N"])
    post = run(model.add("y", distribution=normal("x", 1), plates=["N"]), {"y": np.arange(20)})
    assert post.chains["x"].draws.size <= 2000
    assert_near(post["x"], np.arange(20) / 2)
    assert post["x"].quantile(0.84)[-1] == pytest.approx(9.5 + 0.5**0.5, abs=0.1)


def test_what_lacks_numbers_waits():
    model = coin().add("draft", parents=["x"], table=[[0.5, 0.2], [0.5, 0.5]], plates=["N"])
    model = model.add("root", distribution=pgm.formula("sqrt(p - 0.5)")).add("apart", table=[0.3, 0.7])
    assert run(model, may_wait=True, samples=800).waiting.nodes.keys() == {"draft", "root"}
    with pytest.raises(pgm.MissingNumbers, match="draft"):
        run(model)
    post = run(edits.set_finding(model, "draft[3]", "yes"), may_wait=True, samples=800)
    assert (list(post), post.waiting.nodes["p"]) == (["apart"], "draft")


@pytest.mark.parametrize(
    ("child", "value", "error", "words"),
    [
        (normal(0, "x"), 1, pgm.MissingNumbers, "sd cannot be negative"),
        (pgm.formula("2 * x"), 1, pgm.InvalidQuery, "Give it some noise"),
        (F("poisson", rate="exp(x)"), 1.5, pgm.Unreliable, "no state that agrees"),
        (F("beta", alpha=2, beta=2), 3, pgm.ImpossibleEvidence, "on y"),
    ],
)
def test_bad_models_name_the_cause(child, value, error, words):
    with pytest.raises(error, match=words):
        run(pgm.Model().add("x", distribution=normal(0, 1)).add("y", distribution=child), {"y": value})
