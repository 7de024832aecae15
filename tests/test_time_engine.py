"""Exact inference in time, against the unrolled network, closed forms and a plain forward-backward loop."""

import math
import pickle

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine.inference import infer_available
from pgmstudio.engine.time.sweeps import Sweeps
from pgmstudio.model.posing import posed
from pgmstudio.model.unrolling import unrolled


def hmm(transition, emission, initial=None):
    states = [f"s{each}" for each in range(len(transition))]
    start = np.full(len(states), 1 / len(states)) if initial is None else initial
    model = pgm.Model().add("X", states, in_time=True, parents=["X[t-1]"], table=transition, initial=start)
    return model.add("Y", range(len(emission[0])), in_time=True, parents=["X"], table=emission)


def umbrella():
    model = pgm.Model().add("Rain", in_time=True, parents=["Rain[t-1]"], table=[[0.7, 0.3], [0.3, 0.7]])
    return model.add("Umbrella", in_time=True, parents=["Rain"], table=[[0.9, 0.1], [0.2, 0.8]])


def random_model(rng, is_linear):
    """Random lags, and static nodes that feed every slice, feed the first, or hang on the last."""
    model, names = pgm.Model(), ["S", "F", "A", "B", "C", "L"]
    for name in names:
        states = None if is_linear else range(rng.choice([1, 2, 2, 2, 3]))
        spec = pgm.gaussian(length=int(rng.integers(1, 3))) if is_linear else None
        model = model.add(name, states, distribution=spec, in_time=name in "ABC")
    arrows = [(a, b, lag) for a in "ABC" for b in "ABC" for lag in range(3) if lag or a < b]
    arrows += [*(("S", each, 0) for each in "ABCLF"), ("A", "L", 0), ("C", "L", 0)]
    for parent, child, lag in arrows:
        if rng.random() < (0.4, 0.3, 0.1)[lag]:
            model = edits.add_arrow(model, parent, child, lag=lag)
    model = edits.change_arrow(edits.add_arrow(model, "F", "A"), "F", "A", "F", first_only=True)

    def randomised(form, _):
        if is_linear:
            weights = rng.normal(0, 0.3, form.coefficients.size)
            root = rng.normal(size=(form.outputs, rng.choice([0, 1, 3, 3])))
            return form.with_rows(np.append(weights, root @ root.T)[None], False)
        rows = rng.random(form.rows.shape) * (rng.random(form.rows.shape) < 0.8)
        rows[np.arange(len(rows)), rng.integers(rows.shape[1], size=len(rows))] += 0.1
        return form.with_rows(rows / rows.sum(axis=1, keepdims=True), False)

    return model.with_variables(*(each.with_each_form(randomised) for each in model.variables.values()))


def random_question(rng, model, steps):
    """Findings from one sampled sequence, so that they are possible."""
    forced = [None] * steps
    variable = model.variables["B"]
    for step in rng.integers(steps, size=rng.integers(3)):
        forced[step] = variable.states[0] if variable.states else rng.normal(size=variable.domain.length).tolist()
    drawn, evidence = pgm.sample_sequences(model, steps=steps, do={"B": forced}, seed=int(rng.integers(99))), {}
    for name, variable in model.variables.items():
        values = drawn[[each for each in drawn if each[0] == name]].to_numpy()
        share, findings = rng.choice([0, 0, 0.3, 0.8, 1]), []
        for step, value in enumerate(values):
            is_seen = rng.random() < share and not (name == "B" and forced[step] is not None)
            findings.append((value[0] if variable.states else value.tolist()) if is_seen else None)
            if is_seen and variable.states and share < 1 and rng.random() < 0.3:
                findings[-1] = pgm.Likelihood(rng.random(len(variable.states)) + 0.01)
        evidence[name] = findings if variable.in_time else findings[0]
    return posed(model, evidence, {"B": forced}, steps)


def assert_same(marginal, expected):
    for what in ("probabilities",) if expected.states else ("mean", "covariance"):
        assert np.asarray(getattr(marginal, what)) == pytest.approx(getattr(expected, what), abs=1e-7)


def assert_as_unrolled(model, **options):
    post, flat = pgm.infer(model, **options), unrolled(model)
    expected = pgm.infer(flat.model, method="exact")
    assert post.exact
    assert post.log_evidence == pytest.approx(expected.log_evidence, abs=1e-6)
    for name in flat.origins:
        assert_same(post[name], expected[name])
    return post


@pytest.mark.parametrize("is_linear", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_random_models_agree_with_their_unrolled_networks(seed, is_linear):
    rng = np.random.default_rng(seed)
    steps = [1, 2, 3, 6, 20, 71][seed % 6]
    model = random_question(rng, random_model(rng, is_linear), steps)
    post = assert_as_unrolled(model)
    assert post.diagnostics.method != "exact"  # which would be the unrolled network
    filtered, step = pgm.infer(model, filtered=True), int(rng.integers(steps))
    is_counted = step == steps - 1 or set(model.variables["L"].parents) <= {"S"}
    early = model if is_counted else edits.set_finding(model, "L", None)
    expected = pgm.infer(unrolled(early, step + 1).model)
    for name in "ABC":
        assert_same(filtered[name].at(step), expected[f"{name}[{step}]"])
    for name in "SFL":
        assert_same(filtered[name], post[name])
    best, flat = pgm.most_probable(model), unrolled(model)
    if is_linear:
        assert best.positions["A"] == pytest.approx(post["A"].mean)
        return
    assert best.log_probability == pytest.approx(pgm.most_probable(flat.model).log_probability)
    states = {c: s for n, own in flat.members.items() for c, s in zip(own, np.ravel(best.assignment[n]), strict=True)}
    loose = {
        name: state for name, state in states.items() if not isinstance(flat.model.evidence.get(name), pgm.Intervention)
    }
    weights = (f.weights[int(states[n])] for n, f in flat.model.evidence.items() if isinstance(f, pgm.Likelihood))
    joint = pgm.infer(flat.model, loose, do={n: s for n, s in states.items() if n not in loose}).log_evidence
    assert joint + sum(map(math.log, weights)) == pytest.approx(best.log_probability)


@pytest.mark.parametrize(
    ("seed", "steps"), [(1928, 3), (1678, 20), (2008, 20), (1397, 71), (1499, 71), (5099, 71), (13391, 71)]
)
def test_rounding_in_a_certain_state_tells_nothing(seed, steps):
    """In these models a noise-free finding follows from an earlier one, while other nodes stay unknown."""
    rng = np.random.default_rng(seed)
    assert_as_unrolled(random_question(rng, random_model(rng, True), steps))


@pytest.mark.parametrize("weight", [0.5, 1, 2])
def test_a_moving_average_without_noise_is_inverted_unless_rounding_would_grow(weight):
    shocks = np.random.default_rng(0).normal(size=2000)
    model = pgm.Model().add("e", distribution=pgm.gaussian(0, sd=1), in_time=True)
    model = model.add("y", distribution=pgm.formula(f"e + {weight} * e[t-1]"), initial=pgm.formula("e"), in_time=True)
    seen = {"y": shocks + weight * np.r_[0, shocks[:-1]]}
    if weight > 1:
        with pytest.raises(pgm.NoExactAnswer, match="small variance"):
            pgm.infer(model, seen)
    else:
        assert pgm.infer(model, seen)["e"].mean == pytest.approx(shocks, abs=1e-9)


def test_the_umbrella_gives_the_textbook_numbers():
    model, seen = umbrella(), {"Umbrella": ["yes", "yes", "no", "yes", "yes"]}
    filtered, smoothed = pgm.infer(model, seen, filtered=True), pgm.infer(model, seen, steps=6)
    assert filtered["Rain"]["yes"] == pytest.approx([0.8182, 0.8834, 0.1907, 0.7308, 0.8673], abs=5e-5)
    assert smoothed["Rain"]["yes"] == pytest.approx([0.8673, 0.8204, 0.3075, 0.8204, 0.8673, 0.6469], abs=5e-5)
    assert (filtered.filtered, smoothed.filtered) == (True, False)
    assert pgm.most_probable(model, seen).assignment["Rain"] == ["yes", "yes", "no", "yes", "yes"]
    assert pgm.infer(model, seen, targets=["Rain[2]"])["Rain[2]"]["yes"] == pytest.approx(0.3075, abs=5e-5)
    assert pgm.joint(model, ["Rain[1]", "Rain[2]"], seen).values[:, 0].sum() == pytest.approx(0.3075, abs=5e-5)
    frame = smoothed.to_frame().set_index(["node", "t", "state"])
    assert frame.loc[("Rain", 5, "yes"), "probability"] == pytest.approx(0.6469, abs=5e-5)
    assert pickle.loads(pickle.dumps(smoothed["Rain"])).at(2)["yes"] == smoothed["Rain[2]"]["yes"]
    with pytest.raises(pgm.UnknownName, match="last slice is 5"):
        smoothed["Rain[6]"]
    with pytest.raises(pgm.InvalidQuery, match="cannot filter"):
        pgm.infer(model, seen, filtered=True, method="gibbs")


def by_loop(initial, transition, likelihoods):
    with np.errstate(divide="ignore"):
        moves, logs, start = np.log(transition), np.log(likelihoods), np.log(initial)
    forward, backward, best = [start + logs[0]], [np.zeros(len(moves))], start + logs[0]
    for ahead, behind in zip(logs[1:], logs[:0:-1], strict=True):
        forward.append(np.logaddexp.reduce(forward[-1][:, None] + moves) + ahead)
        backward.append(np.logaddexp.reduce(moves + behind + backward[-1], axis=1))
        best = (best[:, None] + moves).max(axis=0) + ahead
    total = logsumexp(forward[-1])
    return np.exp(np.array(forward) + backward[::-1] - total), total, best.max()


@pytest.mark.parametrize("kind", ["quick", "slow", "one way", "periodic", "still"])
@pytest.mark.parametrize("states", [3, 70])
def test_long_chains_agree_with_a_plain_loop(kind, states):
    rng, same, steps = np.random.default_rng(states), np.eye(states), 3001 if states < 10 else 203
    mixing = rng.dirichlet(np.ones(states), states)
    transition = {
        "quick": mixing,
        "slow": 0.9999 * same + 0.0001 * mixing,
        "one way": 0.99 * same + 0.01 * same[np.minimum(np.arange(states) + 1, states - 1)],
        "periodic": np.roll(same, 1, axis=1),
        "still": same,
    }[kind]
    emission, seen = rng.dirichlet(np.full(3, 300 if kind == "slow" else 1), states), rng.integers(3, size=steps)
    initial = rng.dirichlet(np.ones(states))
    expected, total, best = by_loop(initial, transition, emission.T[seen])
    model = hmm(transition, emission, initial)
    post, likeliest = pgm.infer(model, {"Y": seen}), pgm.most_probable(model, {"Y": seen})
    assert abs(post["X"].probabilities - expected).max() < 1e-9
    assert post.log_evidence == pytest.approx(total, rel=1e-12)
    path = likeliest.positions["X"]
    own = np.log([initial[path[0]], *transition[path[:-1], path[1:]], *emission[path, seen]]).sum()
    assert (own, likeliest.log_probability) == pytest.approx((best, best), rel=1e-11)


@pytest.mark.parametrize(("states", "symbols"), [(3, 2), (3, 300), (7, 2), (16, 2), (16, 300), (50, 2), (50, 300)])
@pytest.mark.parametrize("leak", [1e-4, 1e-280])
def test_sticky_chains_get_their_starts_right_at_the_first_try(states, symbols, leak, monkeypatch):
    """Wrong starts would be repaired by more sweeps, so the answer alone would not show them."""
    rng, sweep, sweeps = np.random.default_rng(states), Sweeps._sweep, []
    monkeypatch.setattr(Sweeps, "_sweep", lambda *given: sweeps.append(1) or sweep(*given))
    transition = (1 - leak) * np.eye(states) + leak * rng.dirichlet(np.ones(states), states)
    emission, seen = rng.dirichlet(np.full(symbols, 300), states), rng.integers(symbols, size=701)
    initial = rng.dirichlet(np.ones(states))
    expected, total, best = by_loop(initial, transition, emission.T[seen])
    model = hmm(transition, emission, initial)
    post, path = pgm.infer(model, {"Y": seen}), pgm.most_probable(model, {"Y": seen}).positions["X"]
    assert abs(post["X"].probabilities - expected).max() < 1e-9
    own = np.log([initial[path[0]], *transition[path[:-1], path[1:]], *emission[path, seen]]).sum()
    assert (post.log_evidence, own) == pytest.approx((total, best), rel=1e-11)
    assert len(sweeps) == 3


@pytest.mark.parametrize("rare", [1e-50, 1e-100, 1e-115, 1e-140])
@pytest.mark.parametrize("leak", [0.4, 1e-4])
def test_tiny_posteriors_keep_their_digits_in_a_chain_that_mixes(rare, leak):
    rng, same = np.random.default_rng(0), np.eye(3)
    transition, emission, seen = (1 - 3 * leak / 2) * same + leak / 2, np.maximum(same, rare), rng.integers(3, size=900)
    expected, total, _ = by_loop(np.ones(3) / 3, transition, emission.T[seen])
    post = pgm.infer(hmm(transition, emission, np.ones(3) / 3), {"Y": seen})
    np.testing.assert_allclose(post["X"].probabilities, expected, rtol=1e-8)
    assert post.log_evidence == pytest.approx(total, rel=1e-12)


@pytest.mark.parametrize("is_static", [False, True])
def test_nothing_underflows_along_time(is_static):
    def classifier(emission):
        model = pgm.Model().add("X", ["s0", "s1"])
        return (
            model.add("Y", range(3), in_time=True, parents=["X"], table=emission)
            if is_static
            else hmm(np.eye(2), emission)
        )

    post = pgm.infer(classifier([[0.01, 0.02, 0.97], [0.02, 0.01, 0.97]]), {"Y": [0] * 201 + [1] * 200})
    assert post["X"]["s1"] == pytest.approx(2 / 3)
    assert post.log_evidence / math.log(10) == pytest.approx(-741.618, abs=1e-3)
    model = classifier([[0.999, 0.001, 0], [0.001, 0.999, 0]])
    for seen in ([0] * 400 + [1] * 401, [1] * 401 + [0] * 400):
        assert pgm.infer(model, {"Y": seen})["X"]["s1"] == pytest.approx(0.999)
        assert set(np.ravel(pgm.most_probable(model, {"Y": seen}).positions["X"])) == {1}
    revived = classifier([[0.999, 0.001, 0], [0.001, 0.998, 0.001]])
    assert pgm.infer(revived, {"Y": [0] * 2000 + [2]})["X"]["s1"] == pytest.approx(1)


def test_arrows_only_across_time():
    rng, states = np.random.default_rng(0), ["low", "mid", "high"]
    model = pgm.Model().add("A", states, in_time=True, table=[0.2, 0.3, 0.5])
    model = model.add("C", states, in_time=True, table=[0.6, 0.3, 0.1])
    model = model.add("B", states, in_time=True, parents=["A[t-1]", "C[t-1]"], table=rng.dirichlet([1] * 3, 9))
    assert_as_unrolled(posed(model, {"B": [None, "high", "low", None] * 5, "A": ["mid"]}))


@pytest.mark.parametrize("step", [1, 7, 1500])
def test_impossible_evidence_names_its_first_slice(step):
    model = hmm([[0.9, 0.1], [0, 1]], np.eye(2)).add("D", in_time=True, parents=["X"])
    evidence = {"Y": [1] + [None] * (step - 1) + [0, 1, 0] * 9, "D": ["yes"] * 9}
    for ask in (pgm.infer, pgm.most_probable):
        with pytest.raises(pgm.ImpossibleEvidence, match=f"slice {step:,}") as caught:
            ask(model, evidence)
        assert (caught.value.step, caught.value.nodes) == (step, ("Y",))
    still = pgm.Model().add("Z", in_time=True, distribution=pgm.formula("Z[t-1]"), initial=pgm.gaussian())
    with pytest.raises(pgm.ImpossibleEvidence) as caught:
        pgm.infer(still, {"Z": [1.5] + [None] * (step - 1) + [2, 2]})
    assert caught.value.step == step


def test_continuous_emissions_inputs_and_their_predictions():
    rng, model = np.random.default_rng(1), umbrella().add("u", in_time=True, distribution=pgm.parameter(0.5))
    model = model.add("N", in_time=True, distribution=pgm.family("poisson", rate="exp(u) + 3 * Rain"))
    model = model.add("G", in_time=True, parents=["Rain", "G[t-1]"], distribution=pgm.gaussian([0, 40], 0.5, sd=1))
    model = model.add("Z", in_time=True, distribution=pgm.family("normal", mean="0", sd="Rain"))
    evidence = {"u": rng.random(20), "N": [2, None, 5, 0] * 5, "G": rng.normal(30, 20, 30), "Z": [None] * 17 + [0]}
    post, flat = pgm.infer(model := posed(model, evidence)), pgm.infer(unrolled(model).model)
    assert post.exact
    assert post.log_evidence == pytest.approx(flat.log_evidence)
    for name in ("Rain", "N", "Z"):
        for step in (0, 1, 17, 29):
            assert_same(post[name].at(step), flat[f"{name}[{step}]"])
    for name in "NZ":
        assert post[name].quantile(0.9)[[1, 29]] == pytest.approx(
            [flat[f"{name}[{t}]"].quantile(0.9) for t in (1, 29)], abs=1e-9
        )
        assert post[name].variance[29] == pytest.approx(flat[f"{name}[29]"].variance)


def test_a_formula_of_inputs_counts_as_known():
    model = umbrella().add("u", in_time=True, distribution=pgm.parameter(0.5))
    direct = model.add("N", in_time=True, distribution=pgm.family("poisson", rate="exp(u) + 3 * Rain"))
    model = model.add("push", in_time=True, distribution=pgm.formula("exp(u)"))
    model = model.add("N", in_time=True, distribution=pgm.family("poisson", rate="push + 3 * Rain"))
    evidence = {"u": np.linspace(0, 1, 20), "N": [2, None, 5, 0] * 5}
    assert_same(pgm.infer(model, evidence)["Rain"], pgm.infer(direct, evidence)["Rain"])


def test_kalman_with_observed_switches_inputs_and_a_vague_start():
    rng, steps = np.random.default_rng(2), 90
    model = pgm.Model().add("Gear", in_time=True, parents=["Gear[t-1]"], table=[[0.8, 0.2], [0.4, 0.6]])
    model = model.add("u", in_time=True, distribution=pgm.parameter(1)).add("Bias", distribution=pgm.gaussian())
    moving = pgm.family("normal", mean="if(Gear, 0.9, 1) * X[t-1] + u", sd="1 + Gear")
    model = model.add("X", in_time=True, distribution=moving, initial=pgm.gaussian(0, 1, sd=1e6))
    model = model.add("Y", in_time=True, distribution=pgm.family("normal", mean="u * X + Bias", sd="0.01"))
    seen = np.where(rng.random(steps) < 0.3, np.nan, rng.normal(size=steps))
    evidence = {"Gear": rng.choice(["yes", "no"], steps), "u": rng.normal(size=steps), "Y": seen}
    assert "Kalman" in assert_as_unrolled(posed(model, evidence)).diagnostics.method


def test_a_static_mean_over_many_slices_has_its_closed_form():
    model = pgm.Model().add("M", distribution=pgm.gaussian(0, variance=4))
    model = model.add("Y", in_time=True, parents=["M"], distribution=pgm.gaussian(0, 1, variance=1))
    seen = np.random.default_rng(0).normal(3, 1, 30_000)
    post, precision = pgm.infer(model, {"Y": seen})["M"], 30_000.25
    assert (post.mean, post.variance) == pytest.approx((seen.sum() / precision, 1 / precision), rel=1e-9)


def test_potentials_within_slices():
    model = pgm.Model().add("S", distribution=pgm.field([1, 2])).add("P", in_time=True, distribution=pgm.field([3, 1]))
    model = model.add("Q", in_time=True, distribution=pgm.field())
    model = edits.add_potential(edits.add_potential(model, ["P", "Q"], [[5, 1], [1, 2]]), ["S", "P"], [[1, 2], [2, 1]])
    model = model.add("X", in_time=True, parents=["Q", "X[t-1]"], table=[[0.9, 0.1], [0.5, 0.5], [0.3, 0.7], [0, 1]])
    for evidence in ({"X": ["yes", None, "no"] * 5, "P": [None, "no"]}, {"P": ["yes", "no", "no"] * 5}):
        assert_as_unrolled(posed(model, evidence, {"Q[4]": "yes"}))


def test_plates_in_time_keep_their_axes():
    model = edits.add_plate(umbrella(), "People", 3)
    model = edits.set_membership(model, "People", "Umbrella")
    model = model.add("Wet", in_time=True, plates=["People"], parents=["Rain"], distribution=pgm.gaussian([2, 0], sd=1))
    model = posed(model, {"Umbrella": [["yes", "no", None], ["no", None, "no"]], "Wet[1,2]": 1.5}, steps=4)
    post = assert_as_unrolled(model)
    assert (post["Umbrella"].probabilities.shape, post["Wet"].mean.shape) == ((4, 3, 2), (4, 3))
    assert post["Wet"].mean[1, 2] == 1.5
    assert list(post.to_frame()) == ["node", "t", "People", "state", "probability", "mean", "sd", "error"]
    assert pgm.most_probable(model).assignment["Umbrella"][0][:2] == ["yes", "no"]


def test_only_what_depends_on_a_draft_waits():
    model = edits.set_cells(umbrella(), "Umbrella", [0], [0], [5.0]).add("Other", in_time=True)
    assert list(infer_available(model, {})) == ["Rain", "Other"]
    post = infer_available(model, {"Umbrella": ["yes", None]})
    assert (list(post), post.waiting.nodes["Rain"]) == (["Other"], "Umbrella")
    with pytest.raises(pgm.MissingNumbers, match="Umbrella"):
        pgm.infer(model, {})


def test_stationary_distributions():
    def of(transition, initial=None):
        return pgm.stationary(hmm(transition, [[1]] * len(transition), initial), "X")

    assert of([[1 - 1e-15, 1e-15], [3e-15, 1 - 3e-15]]).probabilities == pytest.approx([0.75, 0.25])
    assert of([[0, 1], [1, 0]])[1:] == (True, True)
    ruin = of([[1, 0, 0], [0.1, 0.6, 0.3], [0, 0, 1]], [0.2, 0.8, 0])
    assert ruin.probabilities == pytest.approx([0.4, 0, 0.6])
    assert ruin[1:] == (False, False)
    with pytest.raises(pgm.InvalidQuery, match="no Markov chain"):
        pgm.stationary(umbrella(), "Umbrella")


@pytest.mark.parametrize("filtered", [False, True])
@pytest.mark.parametrize("in_time", [False, True])
def test_a_switching_model_heeds_an_observed_parent_of_its_switch(in_time, filtered):
    moves, start = pgm.gaussian([10, 0], [0.5], sd=1), pgm.gaussian([10, 0], sd=1)
    model = (
        pgm.Model().add("Cause", table=[0.3, 0.7]).add("S", in_time=in_time, parents=["Cause"], table=[[0.6, 0.4]] * 2)
    )
    model = model.add("A", in_time=True, parents=["S"], table=[[0.9, 0.1], [0.1, 0.9]])
    model = model.add("X", in_time=True, parents=["A", "X[t-1]"], distribution=moves, initial=start)
    seen = {"S[0]": "yes", "S[1]": "yes"} if in_time else {"S": "yes"}
    assert pgm.infer(model, seen, steps=2, filtered=filtered)["X"].mean == pytest.approx([9, 13.5])
    seen |= {"X[1]": 12}
    expected = pgm.infer(pgm.unroll(model, 2), seen).log_evidence
    assert pgm.infer(model, seen, steps=2, filtered=filtered).log_evidence == pytest.approx(expected)


@pytest.mark.parametrize(("length", "apart"), [(1, 1), (1, 4), (1, 8), (1, 12), (3, 1)])
def test_long_chains_with_gaussian_sensors_agree_with_a_plain_loop(length, apart):
    rng = np.random.default_rng(length)
    initial, transition = rng.dirichlet(np.ones(3)), rng.dirichlet(np.ones(3), 3)
    means, roots = apart * np.arange(3)[:, None] * np.ones(length), rng.normal(size=(3, length, length)) / 3
    covariances, seen = roots @ roots.swapaxes(1, 2) + np.eye(length), means[rng.integers(3, size=900)]
    seen += rng.normal(size=seen.shape)
    sensor = pgm.gaussian(means.squeeze(), variance=covariances.squeeze(), length=length)
    model = pgm.Model().add("X", range(3), in_time=True, parents=["X[t-1]"], table=transition, initial=initial)
    model = model.add("Y", in_time=True, parents=["X"], distribution=sensor)
    densities = np.array([multivariate_normal(*each).pdf(seen) for each in zip(means, covariances, strict=True)]).T
    seen[5::7], densities[5::7] = np.nan, 1
    expected, total, _ = by_loop(initial, transition, densities)
    post = pgm.infer(model, {"Y": seen.squeeze()})
    np.testing.assert_allclose(post["X"].probabilities, expected, rtol=1e-8)
    assert post.log_evidence == pytest.approx(total, rel=1e-12)
