"""Many rows at once, against enumeration and the engine for single queries."""

import math
from itertools import product

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.engine.rows import expectation, groups, sweep
from pgmstudio.engine.rows.expectation import Expectation
from pgmstudio.engine.rows.forecast import IMPOSSIBLE, forecast
from tests.support import enumerate_joint, random_model


@pytest.fixture(params=["together", "logarithms", "one by one"])
def route(request, monkeypatch):
    monkeypatch.setattr(sweep, "LONGEST_CHUNK", 11)
    monkeypatch.setattr(sweep, "SHORT_CHUNK", 1)
    if request.param == "logarithms":
        monkeypatch.setattr(sweep, "SAFE_TOTAL", 0.02)
    if request.param == "one by one":
        monkeypatch.setattr(groups, "PLANNING_WORK", 0)
        monkeypatch.setattr(expectation, "KEPT_TERMS", 30)


def random_rows(model, rng, count):
    """Some columns are whole, some have gaps, and some are absent."""
    values = {}
    for name, variable in model.variables.items():
        if (share := rng.choice([0, 0.3, 0.3, 1])) < 1 and not variable.is_parameter:
            size, length = len(variable.states), variable.domain.length
            values[name] = rng.integers(size, size=count).astype(np.int16) if size else rng.normal(size=(count, length))
            values[name][rng.random(count) < share] = -1 if size else np.nan
    return values


def findings(model, values, row, but=""):
    found = {}
    for name, column in values.items():
        if (states := model.variables[name].states) and column[row] >= 0:
            found[name] = states[column[row]]
        elif not states and not np.isnan(column[row]).any():
            found[name] = column[row].tolist()
    return {name: value for name, value in found.items() if name != but}


def under(joint, model, values, row, but=""):
    for axis, name in enumerate(model.variables):
        if name in values and name != but and values[name][row] >= 0:
            shape = [-1 if each == axis else 1 for each in range(joint.ndim)]
            joint = joint * (np.arange(joint.shape[axis]) == values[name][row]).reshape(shape)
    return joint


@pytest.mark.parametrize("seed", range(7))
def test_counts_and_forecasts_equal_enumeration(seed, route):
    model, rng = random_model(seed, nodes=6, zeros=0.15), np.random.default_rng(seed)
    values, weights, joint = random_rows(model, rng, 23), rng.random(23) * 3, enumerate_joint(model)
    axes, target = list(model.variables), f"v{seed % 6}"
    found, predicted = Expectation(model, values, weights)(model), forecast(model, values, 23, target)
    joints = [under(joint, model, values, row) for row in range(23)]
    possible = [row for row in range(23) if joints[row].any()]
    assert found.impossible.tolist() == [row for row in range(23) if row not in possible]
    assert found.log_likelihood == pytest.approx(sum(weights[r] * math.log(joints[r].sum()) for r in possible))
    total = sum((weights[r] * joints[r] / joints[r].sum() for r in possible), 0 * joint)
    for name, variable in model.variables.items():
        family = np.einsum(total, range(6), [axes.index(each) for each in (*variable.parents, name)])
        np.testing.assert_allclose(found.counts[name], family.reshape(-1, len(variable.states)), atol=1e-11)
    for row in range(23):
        own = np.einsum(under(joint, model, values, row, target), range(6), [axes.index(target)])
        assert predicted.reasons.get(row) == (None if own.any() else IMPOSSIBLE)
        np.testing.assert_allclose(predicted.probabilities[row], own / (own.sum() or np.nan), atol=1e-13)


def test_large_steps_equal_single_queries():
    rng, model = np.random.default_rng(0), pgm.Model()
    for name, parents in {"a": "", "b": "a", "c": "a", "d": "bc", "e": "bc", "f": "de"}.items():
        table = rng.dirichlet(np.ones(20), 20 ** len(parents))
        model = model.add(name, range(20), parents=list(parents), table=table)
    values = {name: np.where(rng.random(9) < 0.5, -1, rng.integers(20, size=9)) for name in model.variables}
    found, answers = Expectation(model, values, np.ones(9))(model), [findings(model, values, row) for row in range(9)]
    posteriors = [pgm.infer(model, each) for each in answers]
    np.testing.assert_allclose(found.row_logs, [each.log_evidence for each in posteriors])
    for name in model.variables:
        np.testing.assert_allclose(found.counts[name].sum(axis=0), sum(p[name].probabilities for p in posteriors))


@pytest.mark.parametrize("ranking", [(0, 1, 2), (1, 2, 0)])
def test_a_noisy_max_counts_the_effect_of_each_parent(ranking, route):
    rng = np.random.default_rng(1)
    effects, leak = {p: rng.dirichlet(np.ones(3), 2) for p in "abc"}, rng.dirichlet(np.ones(3))
    model = pgm.Model().add("a", table=[0.3, 0.7]).add("b", table=[0.6, 0.4]).add("c", table=[0.5, 0.5])
    model = model.add("y", list("xyz"), distribution=pgm.noisy_max(effects, leak, ranking=ranking))
    values = {name: rng.integers(-1, 3 if name == "y" else 2, size=12) for name in "aby"}
    rows, counts = model.variables["y"].distribution.rows, np.zeros((7, 3))
    for row in range(12):
        own = np.zeros((7, 3))
        for a, b, c, *caused in product(range(2), range(2), range(2), *[range(3)] * 4):
            if all(
                values[n][row] in (-1, v) for n, v in zip("aby", (a, b, min(caused, key=ranking.index)), strict=True)
            ):
                cells = [a, 2 + b, 4 + c, 6], caused
                own[cells] += (0.3, 0.7)[a] * (0.6, 0.4)[b] * rows[cells].prod()
        counts += own / own[6].sum()
    np.testing.assert_allclose(Expectation(model, values, np.ones(12))(model).counts["y"], counts)


def hybrid_model(rng):
    model = pgm.Model().add("A", table=[0.3, 0.7]).add("B", list("xyz"), parents="A", table=rng.dirichlet([1] * 3, 2))
    model = model.add("k", distribution=pgm.parameter(0.7))
    for name in "pqrst":
        parents = [each for each in model.variables if rng.random() < 0.45]
        rows = math.prod(len(model.variables[each].states) or 1 for each in parents)
        inputs = sum(not model.variables[each].states for each in parents)
        spec = pgm.gaussian(rng.normal(size=rows), rng.normal(size=(rows, inputs)), sd=rng.random(rows) + 0.3)
        model = model.add(name, parents=parents, distribution=spec)
    return model


def dense(model, a, b):
    """The mean and the covariance of k, p, q, r, s and t."""
    names, links, bias, noise = list("kpqrst"), np.zeros((6, 6)), np.full(6, 0.7), np.zeros(6)
    for at, name in enumerate(names[1:], start=1):
        variable, site = model.variables[name], model.variables.site(name)
        numbers = variable.distribution.rows[site.rows_of({"A": a, "B": b})[0]]
        bias[at], links[at, list(map(names.index, site.inputs))], noise[at] = numbers[0], numbers[1:-1], numbers[-1]
    spread = np.linalg.inv(np.eye(6) - links)
    return spread @ bias, spread @ np.diag(noise) @ spread.T


@pytest.mark.parametrize("seed", range(4))
def test_gaussian_moments_equal_dense_algebra(seed, route):
    rng = np.random.default_rng(seed)
    model, weights = hybrid_model(rng), rng.random(14)
    values = random_rows(model, rng, 14)
    found, prior = (
        Expectation(model, values, weights)(model),
        enumerate_joint(pgm.Model.of(map(model.variables.get, "AB"))),
    )
    table = np.column_stack([values.get(name, np.full(14, np.nan)) for name in "kpqrst"])
    seconds = np.zeros((2, 3, 7, 7))  # of (1, k, p, q, r, s, t)
    for row, seen in enumerate(~np.isnan(table)):
        own = np.zeros_like(seconds)
        for a, b in product(range(2), range(3)):
            if all(name not in values or values[name][row] in (-1, state) for name, state in (("A", a), ("B", b))):
                mean, covariance = dense(model, a, b)
                block, miss = covariance[np.ix_(seen, seen)], (table[row] - mean)[seen]
                gain = covariance[:, seen] @ np.linalg.inv(block)
                density = np.exp(-miss @ np.linalg.solve(block, miss) / 2) / np.linalg.det(2 * np.pi * block) ** 0.5
                point, rest = np.r_[1, mean + gain @ miss], np.pad(covariance - gain @ covariance[seen], (1, 0))
                own[a, b] = prior[a, b] * density * (np.outer(point, point) + rest)
        assert found.row_logs[row] == pytest.approx(math.log(own[..., 0, 0].sum()))
        seconds += weights[row] * own / own[..., 0, 0].sum()
    for name, (centre, totals, sums, products) in found.moments.items():
        site = model.variables.site(name)
        pick = np.eye(7)[[0, *("1kpqrst".index(each) for each in (*site.inputs, name))]]
        pick[1:, 0] -= centre
        wanted = np.zeros((site.row_count, len(pick), len(pick)))
        for a, b in product(range(2), range(3)):
            wanted[site.rows_of({"A": a, "B": b})[0]] += pick @ seconds[a, b] @ pick.T
        for ours, theirs in ((totals, wanted[:, 0, 0]), (sums, wanted[:, 0, 1:]), (products, wanted[:, 1:, 1:])):
            np.testing.assert_allclose(ours, theirs, atol=1e-8)
    assert sorted(found.moments) == list("pqrst")


@pytest.mark.parametrize("seed", range(5))
def test_hybrid_forecasts_equal_single_queries_or_give_a_reason(seed):
    rng = np.random.default_rng(seed)
    model = hybrid_model(rng).add("L", parents=["A", "p"], distribution=pgm.logistic([0, 1], [[1], [-2]]))
    model = model.add("w", distribution=pgm.family("normal", mean="q * t + 1", sd="exp(t)"))
    model = model.add(
        "v", parents="r", distribution=pgm.gaussian([0, 1], [[1], [2]], variance=[[1, 0.5], [0.5, 2]], length=2)
    )
    values = random_rows(model, rng, 8)
    for target in ("B", "L", "r", "w", "v"):
        found = forecast(model, values, 8, target)
        for row in range(8):
            try:
                single = pgm.infer(model, findings(model, values, row, target), targets=[target], method="exact")[
                    target
                ]
            except pgm.NoExactAnswer:
                assert "no exact answer" in found.reasons[row]
                continue
            if model.variables[target].states:
                np.testing.assert_allclose(found.probabilities[row], single.probabilities, atol=1e-12)
            else:
                np.testing.assert_allclose(found.means[row], single.mean, atol=1e-10)
                np.testing.assert_allclose(found.deviations[row] ** 2, single.variance, atol=1e-10)


def test_a_true_number_gets_its_density_and_rank():
    model = pgm.Model().add("C", table=[0.25, 0.75]).add("x", parents="C", distribution=pgm.gaussian([0, 2], sd=[1, 2]))
    found = forecast(model, {"C": np.array([0, -1]), "x": np.array([[0.0], [2.0]])}, 2, "x")
    densities = np.array([1, 0.25 * math.exp(-2) + 0.75 / 2]) / math.sqrt(2 * math.pi)
    np.testing.assert_allclose(found.log_densities[:, 0], np.log(densities))
    np.testing.assert_allclose(found.ranks[:, 0], [0.5, 0.25 * 0.977249868 + 0.75 / 2])


def test_a_certain_value_outweighs_a_density_and_a_sum_must_hold():
    model = pgm.Model().add("C").add("x", parents="C", distribution=pgm.gaussian([0, 0], sd=[0, 1]))
    values = {"x": np.array([[0.0], [1.0], [np.nan]])}
    np.testing.assert_allclose(forecast(model, values, 3, "C").probabilities[:, 0], [1, 0, 0.5], atol=1e-300)
    assert Expectation(model, values, np.ones(3))(model).row_logs[0] == pytest.approx(math.log(0.5))
    model = model.add("y", distribution=pgm.gaussian()).add("z", distribution=pgm.formula("x + y"))
    values = {"x": np.array([[1.0], [1], [np.nan]]), "y": np.array([[2.0], [2], [2]]), "z": np.array([[3.0], [4], [5]])}
    assert Expectation(model, values, np.ones(3))(model).impossible.tolist() == [1]


def test_gaps_that_cannot_be_filled_exactly_are_named():
    model = pgm.Model().add("x", distribution=pgm.gaussian()).add("L", parents="x", distribution=pgm.logistic(0, [1]))
    x = np.array([[1.0], [np.nan], [np.nan]])
    with pytest.raises(pgm.NoExactAnswer, match=r"1 row cannot .* L depends on x.* row 3"):
        Expectation(model, {"x": x, "L": np.array([0, -1, 1])}, np.ones(3))
    assert Expectation(model, {"x": x, "L": np.array([0, -1, -1])}, np.ones(3))(model).moments["x"].weights == [3]


def test_a_formula_that_fails_in_one_row_spoils_no_other():
    model = pgm.Model().add("x", distribution=pgm.gaussian()).add("n", distribution=pgm.family("poisson", rate="x"))
    found = forecast(model, {"x": np.array([[2.0], [-1], [3]])}, 3, "n")
    np.testing.assert_allclose(found.means[:, 0], [2, np.nan, 3])
    assert list(found.reasons) == [1] and "rate" in found.reasons[1]


@pytest.mark.parametrize(
    ("chances", "second"),
    [([(0.01, 0.02)] * 201 + [(0.02, 0.01)] * 200, 2 / 3), ([(0.999, 0.001)] * 400 + [(0.001, 0.999)] * 401, 0.999)],
)
def test_rows_survive_underflow(chances, second):
    model = pgm.Model().add("C")
    for at, (a, b) in enumerate(chances):
        model = model.add(f"x{at}", parents="C", table=[[a, 1 - a], [b, 1 - b]])
    values = {f"x{at}": np.array([0, -1]) for at in range(len(chances))}
    np.testing.assert_allclose(forecast(model, values, 2, "C").probabilities[:, 1], [second, 0.5])
    found = Expectation(model, values, np.array([3.0, 1.0]))(model)
    assert found.row_logs[0] == pytest.approx(np.logaddexp.reduce(np.log(chances).sum(axis=0)) + math.log(0.5))
    assert found.counts["C"][0, 1] == pytest.approx(3 * second + 0.5)
    assert found.counts["x0"][1, 0] == pytest.approx(3 * second + 0.5 * chances[0][1])


def test_a_dense_network_goes_by_patterns_or_is_refused():
    model, pairs = pgm.Model(), [(a, b) for a in range(12) for b in range(a)]
    for a in range(12):
        model = model.add(f"r{a}", range(8))
    for a, b in pairs:
        model = model.add(f"c{a}_{b}", parents=[f"r{a}", f"r{b}"])
    values = {f"r{a}": np.where(np.arange(12) == a, -1, 0) for a in range(12)}
    assert Expectation(model, values, np.ones(12))(model).log_likelihood == pytest.approx(12 * 11 * math.log(1 / 8))
    with pytest.raises(pgm.TooLarge, match="memory"):
        Expectation(model, {}, np.ones(12), memory="1 GB")


def test_a_random_field_is_scored():
    model = pgm.Model().add("a", distribution=pgm.field([1, 3])).add("b", distribution=pgm.field())
    model = pgm.edits.add_potential(model, ["a", "b"], [[4, 1], [1, 2]])
    found = forecast(model, {"b": np.array([0, 1, -1])}, 3, "a")
    np.testing.assert_allclose(found.probabilities[:, 0], [4 / 7, 1 / 7, 5 / 14])


def test_a_vector_may_have_a_gap_in_one_element():
    model = pgm.Model().add("x", distribution=pgm.gaussian(1, sd=2))
    noise, weights = np.array([[1, 0.5], [0.5, 2]]), np.array([1.0, -2])
    model = model.add("v", parents="x", distribution=pgm.gaussian([0, 0], weights[:, None], variance=noise, length=2))
    found = forecast(model, {"v": np.array([[3, 1], [3, np.nan], [np.nan, 1], [np.nan, np.nan]])}, 4, "x")
    for row, seen in enumerate(([0, 1], [0], [1], [])):
        gain = 4 * np.linalg.solve((4 * np.outer(weights, weights) + noise)[np.ix_(seen, seen)], weights[seen])
        assert found.means[row, 0] == pytest.approx(1 + gain @ (np.array([3, 1]) - weights)[seen])
        assert found.deviations[row, 0] ** 2 == pytest.approx(4 - 4 * gain @ weights[seen])


def test_a_far_number_gets_the_right_answer_or_a_reason():
    model = pgm.Model().add("S", table=[0.2, 0.8]).add("x", parents="S", distribution=pgm.gaussian([39, 37], sd=1))
    found = forecast(model, {"x": np.array([[38, 1e12, -1e12, 1e17, 1e150, -1e150, 1e200]]).T}, 7, "S")
    np.testing.assert_allclose(found.probabilities[:, 0], [0.2, 1, 0, *[np.nan] * 4], atol=1e-300)
    assert sorted(found.reasons) == [3, 4, 5, 6]
    assert all("too far" in reason and "see x" in reason for reason in found.reasons.values())


def test_a_far_number_that_says_nothing_of_the_target_rounds_nothing_away():
    model = pgm.Model().add("S", table=[0.2, 0.8]).add("n", distribution=pgm.family("exponential", rate=1))
    found = forecast(model, {"n": np.array([[1e30], [-1]])}, 2, "S")
    assert found.probabilities[0] == pytest.approx([0.2, 0.8]) and found.reasons == {1: IMPOSSIBLE}


@pytest.mark.parametrize("chance", [0.1, 1e-150])
def test_true_zeros_are_told_from_underflow(chance):
    model = pgm.Model().add("C", range(3)).add("z", parents="C", table=[[0, 1], [0.5, 0.5], [0.5, 0.5]])
    for at in range(3):
        model = model.add(f"x{at}", parents="C", table=[[0.5, 0.5], [chance, 1 - chance], [0.5, 0.5]])
    logs = forecast(model, dict.fromkeys(["z", "x0", "x1", "x2"], np.array([0])), 1, "C").logs[0]
    odds = 3 * math.log(2 * chance)
    np.testing.assert_allclose(logs, np.array([-np.inf, odds, 0]) - np.logaddexp(odds, 0), atol=1e-12)


def test_barren_rows_are_skipped_in_logarithms_too():
    model = pgm.Model().add("C").add("y", parents="C", table=[[0.3, 0.7], [0.6, 0.4]])
    for at in range(3):
        model = model.add(f"x{at}", parents="C", table=[[1e-150, 1], [1e-150, 1]])
    values = {"y": np.array([0, -1, -1]), **dict.fromkeys(["x0", "x1", "x2"], np.array([0, 0, 1]))}
    found = Expectation(model, values, np.ones(3), skips_barren=True)(model)
    np.testing.assert_allclose(found.counts["y"], [[1 / 3, 0], [2 / 3, 0]])
