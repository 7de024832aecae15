"""Discrete plates and the choice of method, against the unrolled network."""

import math
from dataclasses import replace

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine.inference import infer_available
from pgmstudio.engine.repeated import infer_repeated
from pgmstudio.engine.sampling.estimates import BATCHES, UNROLLED, Settings
from pgmstudio.model.plates import Cells
from pgmstudio.model.posing import posed
from pgmstudio.model.repetition import instances_of


def with_plates(**sizes):
    model = pgm.Model()
    for name, size in sizes.items():
        model = edits.add_plate(model, name, size)
    return model


def assert_as_unrolled(model, evidence=None, do=None):
    question = posed(model, evidence, do)
    try:
        expected = infer_repeated(question, None, Settings("exact"), None, False)
    except pgm.ImpossibleEvidence:
        with pytest.raises(pgm.ImpossibleEvidence) as caught:
            pgm.infer(question)
        return caught.value
    found = pgm.infer(question, method="exact")
    for name, variable in model.variables.items():
        for key in ["probabilities"] if variable.states else ["mean", "covariance"]:
            np.testing.assert_allclose(getattr(found[name], key), getattr(expected[name], key), 1e-9, 1e-10, name)
    assert found.log_evidence == pytest.approx(expected.log_evidence, abs=1e-9)
    assert found.exact and found.diagnostics.reason.endswith(".")
    return found


def random_table(rng, rows, states, zeros=0.15):
    table = rng.dirichlet(np.ones(states), rows) * (rng.random((rows, states)) > zeros)
    table[table.sum(axis=1) == 0, 0] = 1
    return table / table.sum(axis=1, keepdims=True)


def random_question(rng, regions):
    model = with_plates(A=int(rng.integers(1, 4)), B=2, C=2)
    if rng.random() < 0.4:
        pairs = [(a, b) for a in range(model.plates["A"].size) for b in range(2) if rng.random() < 0.7 or a == b == 0]
        model = replace(model, cells=(Cells("AB", pairs),))
    model, evidence = model.add("u", distribution=pgm.parameter(0.5), plates=["A"]), {}
    evidence["u"] = rng.normal(size=model.plates["A"].size)
    for number in range(rng.integers(3, 7)):
        name, plates = f"n{number}", set(regions[rng.integers(len(regions))])
        able = [n for n, v in model.variables.items() if v.states and v.plates <= plates]
        parents = [str(each) for each in rng.permutation(able)[:2]]
        others = [n for n, v in model.variables.items() if v.states and len(v.plates - plates) == 1]
        if others and rng.random() < 0.3:
            other, pickers = rng.choice(others), [p for p in parents if len(model.variables[p].states) == 2]
            is_pickable = pickers and not model.cells and "A" not in model.variables[other].plates - plates
            parents.append(f"{other}[{pickers[0]}]" if is_pickable else f"any({other})")
        sizes = [2 if "(" in p else len(model.variables[p.split("[")[0]].states) for p in parents]
        rows, count = math.prod(sizes), len(instances_of(model, plates))
        if rng.random() < 0.25:
            inputs = ["u"] * ("A" in plates)
            spec = pgm.gaussian(rng.normal(size=rows), np.ones((rows, 1)) if inputs else None, sd=1)
            model, values = (
                model.add(name, parents=parents + inputs, distribution=spec, plates=plates),
                [-1.0, 0.3, 2.0],
            )
        else:
            values = list("abc"[: rng.integers(2, 4)])
            model = model.add(name, values, parents=parents, table=random_table(rng, rows, len(values)), plates=plates)
        share = rng.choice([0, 0.5, 1])
        own = [values[rng.integers(len(values))] if rng.random() < share else None for _ in range(count)]
        if share < 1 and isinstance(values[0], str) and rng.random() < 0.4:
            own[0] = pgm.Likelihood(rng.random(len(values))) if rng.random() < 0.6 else pgm.Excluded("a")
        if rng.random() < 0.2:
            own[-1] = pgm.Intervention(values[0])
        evidence[name] = own if plates else own[0]
    return model, evidence


@pytest.mark.parametrize("regions", [["", "A", "AB", "ABC"], ["", "A", "B", "AB", "AC", "ABC"]])
def test_random_plates_equal_the_unrolled_network(regions):
    methods = []
    for seed in range(40):
        found = assert_as_unrolled(*random_question(np.random.default_rng(seed), regions))
        if isinstance(found, pgm.ImpossibleEvidence):
            assert found.nodes
        else:
            methods.append(found.diagnostics.method)
    assert methods.count(BATCHES) > 15


def coin(size):
    model = with_plates(N=size).add("Bias", [0.2, 0.5, 0.8])
    return model.add("Toss", ["H", "T"], parents=["Bias"], table=[[0.2, 0.8], [0.5, 0.5], [0.8, 0.2]], plates=["N"])


def test_four_heads_and_a_tail():
    post = pgm.infer(coin(5), {"Toss": list("HHHHT")})
    assert post["Bias"].probabilities == pytest.approx([0.0112, 0.2730, 0.7158], abs=5e-5)
    assert post.diagnostics.method.startswith("exact") and "nest" in post.diagnostics.reason
    assert pgm.most_probable(coin(5), {"Toss": [*"HHHH", None]}).assignment["Bias"] == "0.8"
    assert pgm.infer(coin(5), {"Toss[1]": "H"}, targets=["Toss[0]"])["Toss[0]"]["H"] == pytest.approx(0.62)


def classifier(kinds, first, second):
    model = with_plates(N=len(kinds)).add("Class").add("Kind", ["a", "b"], plates=["N"])
    rows = [[p, 1 - p] for p in (first[0], second[0], first[1], second[1])]
    model = model.add("Sign", parents=["Class", "Kind"], table=rows, plates=["N"])
    return pgm.infer(model, {"Sign": ["yes"] * len(kinds)}, do={"Kind": kinds})


def test_many_small_likelihoods_do_not_underflow():
    post = classifier(["a"] * 201 + ["b"] * 200, (0.01, 0.02), (0.02, 0.01))
    assert post["Class"]["no"] == pytest.approx(2 / 3, abs=1e-12)
    assert post.log_evidence / math.log(10) == pytest.approx(-741.618, abs=5e-4)
    for count in (400, 100_000):
        kinds = ["a"] * count + ["b"] * (count + 1)
        for order in (kinds, kinds[::-1]):
            assert classifier(order, (0.999, 0.001), (0.001, 0.999))["Class"]["no"] == pytest.approx(0.999, abs=1e-9)


def test_a_million_instances_with_true_zeros():
    model = with_plates(N=1_000_000).add("Mode", ["off", "low", "high"])
    model = model.add("On", parents=["Mode"], table=[[0, 1], [0.1, 0.9], [0.9, 0.1]], plates=["N"])
    model = model.add("Lit", [1, 0], parents=["On"], table=[[0.5, 0.5], [0, 1]], plates=["N"])
    post = pgm.infer(model, {"Lit": np.eye(1, 1_000_000, dtype=int)[0]})
    assert post["Mode"].probabilities.tolist() == [0, 1, math.ulp(0)]
    assert post["On"]["yes"][[0, -1]] == pytest.approx([1, 0.05 / 0.95], abs=1e-12)
    assert post.log_evidence == pytest.approx(math.log(0.05 / 3) + 999_999 * math.log(0.95), abs=1e-8)


def test_impossible_evidence_names_the_instances():
    model = with_plates(N=10_000).add("A").add("Copy", parents=["A"], table=np.eye(2), plates=["N"])
    model = model.add("Echo", parents=["Copy"], table=np.eye(2), plates=["N"])
    echoes = ["yes"] * 10_000
    for evidence, culprits in (
        ({"Echo": echoes, "Copy[77]": "no"}, {"Echo[77]", "Copy[77]"}),
        ({"Echo": [*echoes[:9000], "no", *echoes[9001:]]}, {"Echo[0]", "Echo[9000]"}),
        ({"Echo": echoes, "A": "no"}, {"Echo[0]", "A"}),
    ):
        with pytest.raises(pgm.ImpossibleEvidence) as caught:
            pgm.infer(model, evidence)
        assert set(caught.value.nodes) == culprits


@pytest.mark.parametrize("pickers", [list("abba"), [None, "b", None, None]])
def test_indices_stay_exact(pickers):
    rng = np.random.default_rng(0)
    model = with_plates(K=2, N=4).add("g", table=[0.3, 0.7]).add("z", ["a", "b"], table=[0.4, 0.6], plates=["N"])
    model = model.add("phi", list("xyz"), parents=["g"], table=random_table(rng, 2, 3, 0), plates=["K"])
    model = model.add("w", parents=["phi[z]"], table=random_table(rng, 6, 2, 0), plates=["N"])
    model = model.add("mu", distribution=pgm.parameter(), plates=["K"])
    model = model.add("x", distribution=pgm.family("normal", mean="mu[z]", sd=1), plates=["N"])
    evidence = {"z": pickers, "w": ["yes", "no", None, "no"], "mu": [-1, 2], "x": [0.5, None, None, 1]}
    assert assert_as_unrolled(model, evidence).diagnostics.method == BATCHES


def overlap(students, questions):
    model = with_plates(S=students, Q=questions).add("Ability", plates=["S"]).add("Difficulty", plates=["Q"])
    table = [[0.6, 0.4], [0.9, 0.1], [0.2, 0.8], [0.5, 0.5]]
    return model.add("Answer", parents=["Ability", "Difficulty"], table=table, plates=["S", "Q"])


def test_overlapping_plates_are_opened_unrolled_or_sampled():
    rng = np.random.default_rng(0)
    answers = rng.choice(["yes", "no"], (100, 100))
    assert "Q is unrolled" in pgm.infer(overlap(100, 4), {"Answer": answers[:, :4]}).diagnostics.reason
    known = {"Answer": answers, "Difficulty": answers[0]}
    assert pgm.infer(overlap(100, 100), known).diagnostics.method == BATCHES
    sparse = replace(overlap(30, 30), cells=(Cells("SQ", [(s, q) for s in range(30) for q in (s, (s + 1) % 30)]),))
    assert assert_as_unrolled(sparse, {"Answer": answers.ravel()[:60]}).diagnostics.method == UNROLLED
    with pytest.raises(pgm.NoExactAnswer, match="Ability and Difficulty do not nest"):
        pgm.infer(overlap(400, 400), {"Answer": rng.choice(["yes", "no"], (400, 400))}, method="exact")


@pytest.mark.parametrize("seed", range(4))
def test_aggregates_with_nothing_observed_below_stay_exact(seed):
    rng = np.random.default_rng(seed)
    model = replace(with_plates(D=3, N=3), cells=(Cells("DN", [(0, 0), (0, 1), (0, 2), (2, 1), (2, 2)]),) * (seed % 2))
    model = model.add("g", table=[0.3, 0.7]).add("h", parents=["g"], table=random_table(rng, 2, 2), plates=["D"])
    model = model.add("x", [0, 1, 3], parents=["h"], table=random_table(rng, 2, 3), plates=["D", "N"])
    model = model.add("y", parents=["x"], table=random_table(rng, 3, 2, 0), plates=["D", "N"])
    for word in ("count", "sum", "mean"):
        model = model.add(f"{word}_x", distribution=pgm.formula(f"2 * {word}(x)"), plates=["D"])
    model = model.add("alarm", parents=["any(x)", "h"], table=random_table(rng, 4, 2), plates=["D"])
    model = model.add("call", parents=["alarm"], table=random_table(rng, 2, 2), plates=["D"])
    model = model.add("busy", distribution=pgm.formula("count(h) > 1"))
    found = assert_as_unrolled(model, {"y[0,0]": "yes", "y[2,1]": "no"})
    assert found.diagnostics.method == BATCHES
    # Two totals of one node depend on each other, which only the unrolled network can follow.
    both = model.add("both", distribution=pgm.formula("sum_x - count_x"), plates=["D"])
    assert assert_as_unrolled(both, {"y[0,0]": "yes"}).diagnostics.method == UNROLLED


def test_the_count_of_many_instances_is_a_mixture_of_binomials():
    post = pgm.infer(coin(20_000).add("Heads", distribution=pgm.formula("count(Toss)")))
    assert post.exact
    assert post["Heads"].mean == pytest.approx(10_000, rel=1e-11)
    assert post["Heads"].variance == pytest.approx(20_000 * 0.19 + 0.06 * 20_000**2, rel=1e-10)


def test_nodes_without_numbers_wait_and_the_rest_are_answered():
    model = edits.add_plate(coin(5), "M", "M").add("Far", parents=["Bias"], plates=["M"])
    model = model.add("Draft", parents=["Bias"], table=[[0.5, 0.4]] * 3).add("Below", parents=["Draft"])
    model = model.add("Misfit", parents=["Toss"]).add("Undefined", distribution=pgm.formula("1 / (Bias - 0.5)"))
    post = infer_available(model, {"Toss": [*"HHHH", None]})
    assert set(post) == {"Bias", "Toss"}
    assert post.waiting.nodes == {n: n for n in ("Far", "Draft", "Misfit", "Undefined")} | {"Below": "Draft"}
    assert "needs a number for its size" in post.waiting.reasons["Far"]
    assert post.log_evidence == pytest.approx(math.log((0.2**4 + 0.5**4 + 0.8**4) / 3))
    post = infer_available(model, {"Below": "yes"})
    assert (post.waiting.nodes["Toss"], post.waiting.evidence, list(post)) == ("Draft", "Draft", ["Below"])
    with pytest.raises(pgm.MissingNumbers, match="plate M"):
        pgm.infer(model, targets=["Far"])


def test_other_methods_can_be_asked_for():
    for method in ("mcmc", "weighting"):
        post = pgm.infer(coin(5), {"Toss": list("HHHHT")}, method=method, samples=4000)
        assert not post.exact and "asked for" in post.diagnostics.reason
        assert post["Bias"]["0.8"] == pytest.approx(0.7158, abs=0.04)


def test_posterior_draws_of_nested_plates_follow_the_marginals():
    model = coin(2501).add("Seen", parents=["Toss"], table=[[0.6, 0.4], [0.4, 0.6]], plates=["N"])
    evidence = {"Seen": ["yes", "yes", "no"] + [None] * 2498}
    post, rows = pgm.infer(model, evidence), pgm.sample(model, 600, evidence, seed=0)
    assert (rows["Seen[2]"] == "no").all() and rows.shape == (600, 5003)
    assert (rows["Bias"] == "0.8").mean() == pytest.approx(post["Bias"]["0.8"], abs=0.06)
    assert (rows["Toss[0]"] == "H").mean() == pytest.approx(post["Toss[0]"]["H"], abs=0.06)
    assert (rows["Toss[9]"][rows["Bias"] == "0.8"] == "H").mean() == pytest.approx(0.8, abs=0.08)
