"""Noisy-MAX, ties and random fields; and edits to every kind of node."""

import math
from itertools import product

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.model.core import check_variable
from pgmstudio.model.looks import Selection, Undirected


@pytest.mark.parametrize("sizes", [(), (2,), (3, 2, 4), (3, 3, 3, 3, 2, 2)])
def test_noisy_max_against_its_definition(sizes):
    rng, model, effects = np.random.default_rng(0), pgm.Model(), {}
    for at, size in enumerate(sizes):
        model = model.add(f"c{at}", range(size), table=rng.dirichlet(np.ones(size)))
        effects[f"c{at}"] = np.vstack([rng.dirichlet(np.ones(3), size - 1), [0, 0, 1]])
    leak, rows = [0.05, 0.1, 0.85], []
    for states in product(*map(range, sizes)):
        alone = [leak, *(table[state] for table, state in zip(effects.values(), states, strict=True))]
        rows.append(np.diff(np.prod(np.cumsum(np.fliplr(alone), axis=1), axis=0), prepend=0)[::-1])
    noisy = model.add("e", ["severe", "mild", "none"], distribution=pgm.noisy_max(effects, leak))
    plain = model.add("e", ["severe", "mild", "none"], parents=list(effects), table=rows)
    np.testing.assert_allclose(edits.convert_to_table(noisy, "e").variables["e"].distribution.rows, rows, atol=1e-14)
    ours, theirs = (pgm.infer(each, {"e": "mild"}, method="exact") for each in (noisy, plain))
    assert ours.log_evidence == pytest.approx(theirs.log_evidence) and list(ours) == list(theirs)
    for name in plain.variables:
        np.testing.assert_allclose(ours[name].probabilities, theirs[name].probabilities)
    assert pgm.most_probable(noisy, {"e": "mild"}).posterior == pytest.approx(
        pgm.most_probable(plain, {"e": "mild"}).posterior
    )


def test_fifty_causes():
    rng, model = np.random.default_rng(0), pgm.Model()
    priors, strengths = rng.random(50) / 20, rng.random(50)
    for at, prior in enumerate(priors):
        model = model.add(f"c{at}", table=[prior, 1 - prior])
    model = model.add("e", distribution=pgm.noisy_or({f"c{at}": p for at, p in enumerate(strengths)}, 0.01))
    silent = 0.99 * np.prod(1 - priors * strengths)
    expected = priors * (1 - silent * (1 - strengths) / (1 - priors * strengths)) / (1 - silent)
    posterior = pgm.infer(model, {"e": "yes"}, method="exact")
    assert posterior.log_evidence == pytest.approx(math.log(1 - silent))
    np.testing.assert_allclose([posterior[f"c{at}"]["yes"] for at in range(50)], expected)
    assert model.variables.parameter_count("e") == 51
    drawn = pgm.sample(model, 20_000, {"e": "yes"}, seed=0) == "yes"
    np.testing.assert_allclose(drawn.mean()[:50], expected, atol=0.01)
    for method in ("weighting", "rejection", "loopy"):
        found = pgm.infer(model, {"e": "yes"}, method=method, samples=20_000)
        np.testing.assert_allclose([found[f"c{at}"]["yes"] for at in range(50)], expected, atol=0.015)
    with pytest.raises(pgm.TooLarge):
        edits.convert_to_table(model, "e")


def test_a_tied_chain():
    model = pgm.Model().add("x0", range(4), table=[1, 0, 0, 0])
    for step in range(1, 6):
        model = model.add(f"x{step}", range(4), parents=[f"x{step - 1}"])
    model = edits.make_random(edits.tie(model, [f"x{step}" for step in range(1, 6)]), "x3", seed=0)
    step = model.variables["x1"].distribution.rows
    assert (model.variables.parameter_count(), model.variables.parameter_count(sharing=False)) == (4**2 - 1, 63)
    np.testing.assert_allclose(pgm.infer(model)["x5"].probabilities, np.linalg.matrix_power(step, 5)[0])
    loose = edits.make_uniform(edits.untie(model, "x5"), "x5")
    assert loose.variables["x4"] == model.variables["x4"] and loose.variables.parameter_count() == 27
    with pytest.raises(pgm.InvalidModel):
        edits.tie(model, ["x1", "x0"])


def test_tied_formulas_follow_their_own_parents():
    model = pgm.Model().add("a", distribution=pgm.gaussian(1, sd=1)).add("b", distribution=pgm.formula("a + 1"))
    model = edits.tie(model.add("c", distribution=pgm.formula("b")), ["b", "c"])
    model = edits.rename_node(edits.set_texts(model, "c", ["3 * b"]), "a", "first one")
    assert pgm.infer(model)["c"].mean == pytest.approx(9) and model.variables.tied_with("b") == ["c"]


def random_field(seed):
    rng, model, sizes = np.random.default_rng(seed), pgm.Model(), [2, 3, 2, 3, 2]
    operands = []
    for at, size in enumerate(sizes):
        operands += [rng.random(size) * 3 + 0.3, [at]]
        model = model.add("abcde"[at], range(size), distribution=pgm.field(operands[-2]))
    for scope in ([1, 0], [1, 2], [3, 0, 2], [3, 4]):
        operands += [rng.random([sizes[at] for at in scope]) * 5 + 0.3, scope]
        model = edits.add_potential(model, ["abcde"[at] for at in scope], operands[-2])
    return model, np.einsum(*operands, range(5))


@pytest.mark.parametrize("seed", range(4))
def test_random_fields(seed):
    model, weights = random_field(seed)
    assert pgm.infer(model).log_partition == pytest.approx(math.log(weights.sum()))
    assert pgm.infer(model).log_evidence == 0
    seen, posterior = weights[:, 2], pgm.infer(model, {"b": "2"})
    assert (posterior.log_partition, posterior.log_evidence) == pytest.approx(
        np.log([seen.sum(), seen.sum() / weights.sum()])
    )
    np.testing.assert_allclose(pgm.joint(model, list("acde"), {"b": "2"}).values, seen / seen.sum())
    assert pgm.most_probable(model, {"b": "2"}).probability == pytest.approx(seen.max() / weights.sum())
    expected = seen.sum(axis=(0, 1, 3)) / seen.sum()
    np.testing.assert_allclose(posterior["d"].probabilities, expected)
    drawn = pgm.sample(model, 20_000, {"b": "2"}, seed=seed)["d"]
    np.testing.assert_allclose(np.bincount(drawn.cat.codes) / 20_000, expected, atol=0.015)
    np.testing.assert_allclose(pgm.infer(model, {"b": "2"}, method="loopy")["d"].probabilities, expected, atol=1e-8)
    for method, given in product(("rejection", "weighting", "gibbs"), ({"evidence": {"b": "2"}}, {"do": {"b": "2"}})):
        found = pgm.infer(model, **given, method=method, samples=5000)
        assert (abs(found["d"].probabilities - expected) < 4.5 * found["d"].error).all()
        if method != "gibbs":
            assert found.log_partition == pytest.approx(math.log(seen.sum()), abs=0.1)


def test_separation_in_a_field():
    model, _ = random_field(0)
    assert pgm.d_separated(model, "b", "e", ["d"]) and pgm.d_separated(model, "b", "d", ["a", "c"])
    assert not pgm.d_separated(model, "b", "e") and not pgm.d_separated(model, "b", "d", ["a"])
    assert set(pgm.markov_blanket(model, "a")) == {"b", "c", "d"}
    assert pgm.d_separated(edits.remove(model, Selection(arrows=(Undirected("d", "e"),))), "b", "e")


def every_kind():
    model, _ = random_field(1)
    model = model.add("k", distribution=pgm.parameter(0.3)).add("on", distribution=pgm.family("bernoulli", p="k"))
    model = model.add("hue", ["red", "green", "blue"], distribution=pgm.family("categorical", p="[k, 0.5, 0.5 - k]"))
    model = model.add("test", distribution=pgm.formula("on and hue != 'red' or b > 1"))
    model = model.add("word", distribution=pgm.formula("if(test, 'big', 'small')"))
    effects = {"on": [0.2, 0.3, 0.5], "hue": [[0.6, 0.1, 0.3], [0.1, 0.2, 0.7]]}
    model = model.add("pain", ["bad", "mild", "none"], distribution=pgm.noisy_max(effects, [0.01, 0.1, 0.89]))
    model = model.add("x", parents=["hue", "on"], distribution=pgm.gaussian(np.arange(6), sd=np.arange(1, 7)))
    model = model.add("u", distribution=pgm.family("gamma", shape="2 + on", rate="k"))
    spec = pgm.gaussian([[0, 1], [2, 3]], np.arange(8).reshape(2, 2, 2) / 4, variance=[[2, 1], [1, 3]], length=2)
    model = model.add("v", parents=["x", "test", "u"], distribution=spec)
    spec = pgm.softmax(np.arange(6).reshape(2, 3) ** 0.5, np.sin(np.arange(12)).reshape(2, 3, 2))
    model = model.add("pick", ["p", "q", "r"], parents=["u", "on", "k"], distribution=spec)
    return edits.set_finding(edits.set_finding(model, "u", 1.5), "v", [2, 4])


def beliefs(model):
    for name in model.variables:
        check_variable(model.variables, name)
    found = {}
    for name, marginal in pgm.infer(model, method="exact").items():
        values = marginal.to_dict() if marginal.states else dict(enumerate(np.r_[marginal.mean, marginal.variance]))
        found.update({(name, key): value for key, value in values.items()})
    return found


MODEL = every_kind()


@pytest.mark.parametrize("name", MODEL.variables)
def test_edits_that_change_no_belief(name):
    variable, before = MODEL.variables[name], beliefs(MODEL)
    changed = [edits.reorder_parents(MODEL, name, variable.parents[::-1])]
    if not (variable.is_parameter or variable.is_in_field):
        extras = [None] if name == "pain" else [None, pgm.parameter(2)]
        for spec in extras:
            changed.append(wider := edits.add_arrow(MODEL.add("new", distribution=spec), "new", name))
            changed.append(edits.remove(wider, Selection(("new",))))
    if variable.states:
        changed.append(edits.reorder_states(MODEL, name, variable.states[1:] + variable.states[:1]))
        changed.append(edits.add_state(MODEL, name, "7"))
        changed.append(edits.remove_state(changed[-1], name, "7"))
        if name != "pick" and not variable.is_in_field:
            changed.append(edits.convert_to_table(MODEL, name))
        after = beliefs(edits.rename_state(MODEL, name, variable.states[0], "other"))
        assert list(after.values()) == pytest.approx(list(before.values()))
    for model in changed:
        after = beliefs(model)
        assert {key: after[key] for key in before} == pytest.approx(before)
    assert list(beliefs(edits.rename_node(MODEL, name, "an `odd` name")).values()) == pytest.approx(
        list(before.values())
    )


@pytest.mark.parametrize("name", MODEL.variables)
def test_edits_that_lose_something_leave_a_whole_model(name):
    states, whole = MODEL.variables[name].states, Selection((name,))
    changed = [edits.remove(MODEL, whole)]
    changed += [edits.paste(target, edits.extract(MODEL, whole))[0] for target in (MODEL, pgm.Model())]
    if states:
        changed += [edits.remove_state(MODEL, name, states[0]), edits.merge_states(MODEL, name, states[:2], "both")]
    specs = pgm.gaussian(), pgm.family("poisson"), pgm.family("bernoulli"), pgm.formula("1"), pgm.parameter()
    for spec in (*specs, pgm.noisy_max(), pgm.field(), pgm.gaussian(length=3)):
        try:
            changed.append(edits.set_distribution(MODEL, name, spec))
        except pgm.InvalidModel as refusal:
            assert str(refusal)
    for model in changed:
        assert pgm.Model.of(model.variables.values()).variables == model.variables
        try:
            posterior = pgm.infer(model, samples=500)
        except (pgm.MissingNumbers, pgm.ImpossibleEvidence):
            continue
        assert all(each.probabilities.sum() == pytest.approx(1) for each in posterior.values() if each.states)


def test_a_pasted_copy_has_the_same_beliefs():
    doubled, added = edits.paste(MODEL, edits.extract(MODEL, Selection(tuple(MODEL.variables))))
    assert len(added.nodes) == len(MODEL.variables)
    assert list(beliefs(doubled).values()) == pytest.approx(2 * list(beliefs(MODEL).values()))


def test_a_removed_cause_joins_the_leak():
    cut = edits.remove_arrow(MODEL, "on", "pain", [0.3, 0.7])
    np.testing.assert_allclose(pgm.infer(cut, {})["pain"].probabilities, pgm.infer(MODEL, {})["pain"].probabilities)


def test_factorisation_with_parameters_and_potentials():
    model = pgm.Model().add("k", distribution=pgm.parameter(0.5)).add("a", distribution=pgm.family("bernoulli", p="k"))
    model = model.add("x", distribution=pgm.family("normal", mean="k * a", sd=1))
    assert pgm.factorisation(model) == "p(a, x; k) = p(a; k) p(x | a; k)"
    model = edits.add_potential(pgm.Model().add("a", table=[0.2, 0.8]).add("b"), "ab").add("c", parents=["b"])
    assert pgm.factorisation(model) == "p(a, b, c) = (1/Z) ψ(a) ψ(a, b) p(c | b)"
    assert pgm.factorisation_latex(model) == r"p(a, b, c) = \frac{1}{Z}\, \psi(a)\, \psi(a, b)\, p(c \mid b)"
