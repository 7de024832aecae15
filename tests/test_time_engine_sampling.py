"""The particle filter and sampled sequences, against exact answers."""

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.model.posing import posed
from tests.test_time_engine import random_model, random_question, umbrella


def tracker(mean="0.9 * X[t-1]"):
    model = pgm.Model().add(
        "X", in_time=True, distribution=pgm.family("normal", mean=mean, sd=1), initial=pgm.gaussian()
    )
    return model.add("Y", in_time=True, parents=["X"], distribution=pgm.gaussian(0, 1, sd=1))


def assert_within_errors(post, exact):
    for name, marginal in post.items():
        what = "probabilities" if marginal.states else "mean"
        error = 0 if marginal.error is None else marginal.error
        assert np.all(abs(getattr(marginal, what) - getattr(exact[name], what)) <= 6 * error + 1e-9), name
        assert np.max(error) < 0.1


@pytest.mark.parametrize("filtered", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_particles_agree_with_message_passing(seed, filtered):
    rng = np.random.default_rng(seed)
    model = random_question(rng, random_model(rng, False), 8)
    post, exact = (pgm.infer(model, filtered=filtered, method=method) for method in ("particle", "exact"))
    assert not post.exact
    assert_within_errors(post, exact)
    assert post.log_evidence == pytest.approx(exact.log_evidence, abs=0.1)


def test_a_non_linear_model_is_smoothed_and_says_how():
    evidence = {"Y": np.random.default_rng(0).normal(0, 1.5, 60)}
    post = pgm.infer(tracker("0.9 * min(X[t-1], 1000)"), evidence, samples=4096)
    exact, filtered = (pgm.infer(tracker(), evidence, filtered=each) for each in (False, True))
    assert ("backward sampling" in post.diagnostics.method, "not linear" in post.diagnostics.reason) == (True, True)
    assert_within_errors(post, exact)
    assert abs(post["X"].mean - filtered["X"].mean).max() > 0.4
    assert post["X"].quantile(0.9) == pytest.approx(exact["X"].quantile(0.9), abs=0.2)
    with pytest.raises(pgm.NoExactAnswer):
        pgm.infer(tracker("sin(X[t-1])"), evidence, method="exact")


def test_a_formula_between_slices_does_not_make_the_paths_merge():
    model = pgm.edits.add_arrow(tracker().add("M", in_time=True, distribution=pgm.formula("0")), "X", "M", lag=1)
    model = pgm.edits.add_arrow(pgm.edits.remove_arrow(model, "X", "X", lag=1), "M", "X")
    forms = {"M": pgm.formula("0.9 * `X[t-1]`"), "X": pgm.gaussian(0, 1, sd=1)}
    model = model.with_variables(
        *(model.variables[n].with_form(None, s.build(model.variables.site(n))) for n, s in forms.items())
    )
    evidence = {"Y": np.random.default_rng(0).normal(0, 1.5, 200)}
    post = pgm.infer(model, evidence, method="particle", samples=4096)
    assert_within_errors(post, pgm.infer(model, evidence))


def test_runs_too_poor_to_trust_give_no_number():
    with pytest.raises(pgm.Unreliable, match="slice 2"):
        pgm.infer(tracker("sin(X[t-1])"), {"Y": [0, 0, 40, 0]})
    model = pgm.Model().add("a", distribution=pgm.gaussian(sd=30))
    model = model.add("Y", in_time=True, distribution=pgm.family("normal", mean="abs(a)", sd=1))
    for filtered in (False, True):
        with pytest.raises(pgm.Unreliable):
            pgm.infer(model, {"Y": np.full(300, 3.0)}, samples=2048, filtered=filtered)


def test_only_the_predictions_of_a_switching_autoregression_are_sampled():
    model = umbrella().add("G", in_time=True, parents=["Rain", "G[t-1]"], distribution=pgm.gaussian([0, 3], 0.5, sd=1))
    seen = np.random.default_rng(0).normal(3, 2, 5000)
    post = pgm.infer(model, {"G": seen}, steps=5004)
    assert (post["Rain"].exact, post["G"].exact, post["G"].error[:5000].max()) == (True, False, 0)
    mean = seen[-1]
    for step in range(5000, 5004):
        mean = 0.5 * mean + 3 * post["Rain"]["no"][step]
        assert abs(post["G"].mean[step] - mean) < 5 * post["G"].error[step] < 0.1


def test_a_short_switching_model_is_exact_through_its_unrolled_network():
    model = umbrella().add("G", in_time=True, parents=["Rain", "G[t-1]"], distribution=pgm.gaussian([0, 3], 0.5, sd=1))
    for filtered in (False, True):
        post, sampled = (
            pgm.infer(model, {"G": [1, None, None, 4]}, filtered=filtered, method=m) for m in ("auto", "particle")
        )
        assert post.exact
        assert_within_errors(sampled, post)


@pytest.mark.parametrize("count", [40, 4000])
def test_sequences_follow_the_model(count):
    model, steps = random_model(np.random.default_rng(5), False), 160_000 // count
    do = {"B": [None, None, None, "0"]}
    frame = pgm.sample_sequences(model, count, steps=steps, do=do, seed=0)
    assert frame.equals(pgm.sample_sequences(model, count, steps=steps, do=do, seed=0))
    assert set(frame["B"][frame["t"] == 3]) == {"0"}
    exact = pgm.infer(posed(model, {}, do, steps))
    for name in "ABC":
        shares = (frame[name] == "0").to_numpy().reshape(count, steps).mean(axis=1)
        assert abs(shares.mean() - exact[name]["0"].mean()) <= 4 * shares.std() / count**0.5 + 1e-3


def test_one_long_sequence_has_the_chains_transitions():
    frame = pgm.sample_sequences(umbrella(), steps=100_000, seed=1)
    rain, seen = ((frame[name] == "yes").to_numpy() for name in ("Rain", "Umbrella"))
    assert ((rain[1:] == rain[:-1]).mean(), seen[rain].mean()) == pytest.approx((0.7, 0.9), abs=0.006)
    assert list(pgm.sample(umbrella(), 3, steps=2)) == ["Rain[0]", "Umbrella[0]", "Rain[1]", "Umbrella[1]"]
