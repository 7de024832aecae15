"""Fitting tables: counting, priors, EM, and what is left alone."""

import itertools
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.learning.dataset import Dataset
from pgmstudio.model.learning import Fitting
from pgmstudio.model.variable import Link, Variable
from tests.fitting_checks import assert_stationary, counts, locking, numbers, report, rows_likelihood, with_blanks

BITS = ["0", "1"]
PAIR = pgm.Model().add("A", BITS, table=[0.5, 0.5]).add("B", BITS, parents=["A"], table=[[0.9, 0.1], [0.2, 0.8]])


def frame(columns, **rows):
    """`_01=3` is three rows with the states 0 and 1; x is a blank."""
    cells = [[None if each == "x" else each for each in row[1:]] for row, count in rows.items() for _ in range(count)]
    return pd.DataFrame(cells, columns=list(columns))


def test_only_the_row_that_has_data_moves():
    table = [[0.1, 0.9], [0.2, 0.8], [0.3, 0.7], [0.4, 0.6]]
    model = pgm.Model().add("A", BITS).add("B", BITS).add("C", BITS, parents=["B", "A"], table=table)
    fitted = pgm.fit(model, frame("ABC", _010=3, _011=1))
    assert numbers(fitted, "C").tolist() == [[0.1, 0.9], [0.2, 0.8], [0.75, 0.25], [0.4, 0.6]]
    assert counts(fitted, "C").tolist() == [0, 0, 4, 0]
    assert not fitted.variables["A"].invented_count


def test_rows_with_blanks_are_used():
    found = report(PAIR, frame("AB", _00=30, _01=10, _10=5, _11=15, _1x=40))
    assert numbers(found.model, "A")[0, 1] == pytest.approx(0.6)
    assert numbers(found.model, "B") == pytest.approx(np.array([[0.75, 0.25], [0.25, 0.75]]))
    assert counts(found.model, "A") == pytest.approx([100]) and counts(found.model, "B") == pytest.approx([40, 20])
    assert (found.rows, found.stopped, len(found.runs)) == (100, "converged", 1)


@pytest.mark.parametrize("blanks", [0, 6])
def test_a_state_never_seen_keeps_the_prior(blanks):
    table = [[0.9, 0.1], [0.2, 0.8], [0.7, 0.3]]
    model = pgm.Model().add("A", ["0", "1", "2"]).add("B", BITS, parents=["A"], table=table)
    data = frame("AB", _00=30, _01=10, _10=5, _11=15, _x0=blanks, _x1=blanks)
    found = report(model, data)
    assert numbers(found.model, "B")[2].tolist() == [0.7, 0.3] and counts(found.model, "B")[2] == 0
    assert "There is no data for 1 row of B." in found.notes
    assert found.log_likelihood == pytest.approx(rows_likelihood(data)(found.model))
    bare = pgm.fit(edits.remove_table(model, "B"), data).variables["B"].distribution
    assert bare.rows[2].tolist() == [0.5, 0.5] and bare.invented.tolist() == [False, False, True]


def test_a_row_whose_node_is_always_blank_has_no_data():
    fitted = pgm.fit(PAIR, frame("AB", _00=3, _01=1, _1x=40))
    assert numbers(fitted, "B")[1].tolist() == [0.2, 0.8] and counts(fitted, "B").tolist() == [4, 0]


def test_the_weight_of_a_prior_is_shared_among_the_rows():
    data = frame("AB", _00=3, _01=1)
    even = pgm.fit(PAIR, data, prior=4)
    assert numbers(even, "A")[0] == pytest.approx([6 / 8, 2 / 8])
    assert numbers(even, "B") == pytest.approx(np.array([[4 / 6, 2 / 6], [0.5, 0.5]]))
    current = pgm.fit(PAIR, data, prior=20, towards="current")
    assert numbers(current, "B") == pytest.approx(np.array([[12 / 14, 2 / 14], [0.2, 0.8]]))
    assert counts(current, "B").tolist() == [4, 0]


def test_settings_are_saved_and_the_rest_of_the_project_is_kept():
    model = edits.place(edits.set_finding(PAIR, "B", "1"), {"A": (3, 4)})
    fitted = pgm.fit(model, frame("AB", _00=3), prior=np.float64(4), seed=7, locked=["A"])
    assert (fitted.learning.fitting, fitted.learning.locked) == (Fitting(prior=4, seed=7), ("A",))
    assert (fitted.evidence, fitted.looks) == (model.evidence, model.looks)
    again = pgm.fit(fitted, frame("AB", _01=2), iterations=9)
    assert again.learning.fitting == Fitting(prior=4, seed=7, iterations=9)
    assert again.variables["A"] is model.variables["A"] and numbers(again, "B")[0].tolist() == [0.25, 0.75]


def random_network(rng, size=4):
    model = pgm.Model()
    for at in range(size):
        parents = [f"N{p}" for p in rng.permutation(at) if rng.random() < 0.6]
        states, rows = rng.integers(2, 4), np.prod([len(model.variables[p].states) for p in parents], dtype=int)
        model = model.add(f"N{at}", range(states), parents=parents, table=rng.dirichlet([2] * states, rows))
    return model


def enumerated_step(model, data, prior=0.0):
    """The log-likelihood, and the tables after one step of EM."""
    variables = model.variables
    worlds = np.array(list(itertools.product(*(range(len(v.states)) for v in variables.values()))))
    cells, joint = {}, np.ones(len(worlds))
    for name, variable in variables.items():
        family = [list(variables).index(each) for each in (*variable.parents, name)]
        cells[name] = np.ravel_multi_index(worlds[:, family].T, worlds.max(axis=0)[family] + 1)
        joint *= numbers(model, name).ravel()[cells[name]]
    seen = data.reindex(columns=list(variables)).astype(float).to_numpy()[:, None]
    weights = joint * ((seen == worlds) | np.isnan(seen)).all(axis=2)
    expected, tables = (weights / weights.sum(axis=1, keepdims=True)).sum(axis=0), {}
    for name in variables:
        table = np.bincount(cells[name], expected).reshape(numbers(model, name).shape)
        table += prior / table.size
        tables[name] = table / table.sum(axis=1, keepdims=True)
    return np.log(weights.sum(axis=1)).sum(), tables


@pytest.mark.parametrize("seed", range(4))
def test_em_ends_at_a_fixed_point_of_enumeration(seed):
    model, prior = random_network(np.random.default_rng(seed)), 2.0 * (seed % 2)
    data = with_blanks(pgm.sample(model, 1500, seed=seed), seed=seed)
    found = report(model, data, prior=prior, tolerance=1e-12)
    log_likelihood, tables = enumerated_step(found.model, data, prior)
    assert found.log_likelihood == pytest.approx(log_likelihood)
    for name, table in tables.items():
        assert numbers(found.model, name) == pytest.approx(table, abs=1e-4)


def latent_classes():
    model = pgm.Model().add("Class", BITS, table=[0.3, 0.7])
    for name, p in zip("WXYZ", (0.9, 0.8, 0.85, 0.75), strict=True):
        model = model.add(name, BITS, parents=["Class"], table=[[p, 1 - p], [1 - p, p]])
    return model


def test_em_for_a_hidden_node_starts_from_the_current_numbers():
    model = latent_classes()
    data = pgm.sample(model, 300, seed=0).drop(columns="Class")
    found = report(model, data, iterations=1, restarts=0)
    log_likelihood, tables = enumerated_step(model, data)
    assert (found.stopped, found.traces[0][0]) == ("iteration limit", pytest.approx(log_likelihood))
    for name, table in tables.items():
        assert numbers(found.model, name) == pytest.approx(table)


def test_hidden_classes_are_recovered_from_no_numbers():
    truth, shares, watched = latent_classes(), [], []
    sketch = pgm.Model.of(replace(v, distribution=None) for v in truth.variables.values())
    data = pgm.sample(truth, 20_000, seed=0).drop(columns="Class")
    found = pgm.fit_report(sketch, data, Fitting(), shares.append, lambda *each: watched.append(each))
    order = np.argsort(numbers(found.model, "Class")[0])
    assert numbers(found.model, "Class")[0, order] == pytest.approx([0.3, 0.7], abs=0.02)
    assert numbers(found.model, "X")[order] == pytest.approx(numbers(truth, "X"), abs=0.02)
    assert found.hidden == ("Class",) and len(found.runs) == 6 and len({trace[0] for trace in found.traces}) == 6
    assert watched == [(number, value) for number, trace in enumerate(found.traces) for value in trace]
    assert shares == sorted(shares) and shares[-1] == 1
    assert pickle.loads(pickle.dumps(found)) == found
    assert report(sketch, data, restarts=0).runs[0] == found.runs[0] != report(sketch, data, restarts=0, seed=1).runs[0]


def test_a_misspelt_column_is_named_and_its_leaf_left_alone():
    model = edits.rename_node(PAIR, "B", "Smoker")
    with pytest.warns(pgm.LossWarning, match=r"no values of Smoker, so it is left alone. Did you mean “Smokr”"):
        fitted = pgm.fit(model, frame(["A", "Smokr"], _00=3, _11=1))
    assert fitted.variables["Smoker"] is model.variables["Smoker"]
    with pytest.warns(pgm.LossWarning, match="no values of A, so it is taken to be hidden"):
        pgm.fit(PAIR, frame("B", _0=3, _1=1), restarts=0)


@pytest.mark.parametrize("rows", [{"_00": 5, "_01": 3}, {"_00": 5, "_01": 3, "_1x": 2}])
def test_zeros_bind_only_a_locked_node(rows):
    model, data = edits.set_table(PAIR, "B", [[1, 0], [1, 0]]), frame("AB", **rows)
    assert numbers(pgm.fit(model, data), "B")[0, 1] == pytest.approx(3 / 8)
    assert numbers(pgm.fit(model, data, prior=4, towards="current"), "B")[0, 1] == pytest.approx(3 / 10)
    with pytest.raises(pgm.ImpossibleEvidence, match=r"Row 6 of the data is impossible .* of B, which is locked"):
        pgm.fit(model, data, locked=["B"])


def test_a_locked_node_informs_the_others():
    data = frame("AB", _x0=41, _x1=59, _00=1)
    found = report(locking(PAIR, "B"), data, tolerance=1e-13)
    assert found.left_alone == {"B": "it is locked"} and "Left alone: B (it is locked)." in found.notes
    assert_stationary(found, rows_likelihood(data))


@pytest.mark.parametrize("share", [0, 0.2])
def test_tied_nodes_are_pooled(share):
    model = edits.tie(PAIR.add("C", BITS, parents=["B"]).add("D", BITS, parents=["A"]), ["B", "C", "D"])
    data = with_blanks(pgm.sample(model, 300, seed=0).drop(columns="D"), share, columns=["C"])
    found = report(model, data, tolerance=1e-13)
    assert found.model.variables.ties == model.variables.ties
    assert counts(found.model, "D").sum() == pytest.approx(300 + data.C.count())
    assert_stationary(found, rows_likelihood(data), ["A", "B"])
    assert report(locking(model, "D"), data).left_alone["B"] == "it is tied to D, which is locked"


def test_weights_count_as_repeated_rows():
    weighted = Dataset({"A": np.array([0, 1, -1, 1]), "B": np.array([0, 1, 1, 0])}, np.array([3.0, 2, 4, 0]))
    found, repeated = report(PAIR, weighted, prior=1), report(PAIR, frame("AB", _00=3, _11=2, _x1=4), prior=1)
    assert numbers(found.model, "B") == pytest.approx(numbers(repeated.model, "B"), abs=1e-4)
    assert "A weight of 0 leaves out 1 row." in found.notes


def test_decisions_and_formulas_are_parents_and_stay():
    model = pgm.Model.of([Variable("D", PAIR.variables["A"].domain, role="decision")]).add("A", BITS)
    model = model.add("Same", distribution=pgm.formula("A == D")).add("B", BITS, parents=["Same"])
    found = report(model, frame("DAB", _000=3, _111=1, _011=2, _x00=5))
    assert found.left_alone == {"D": "it is a decision", "Same": "its parents determine it"} and not found.hidden
    assert numbers(found.model, "B") == pytest.approx(np.array([[0.75, 0.25], [0, 1]]), abs=1e-4)
    assert found.warnings == ("In 5 rows the value of B is not used, because D is blank and has no numbers.",)


@pytest.mark.parametrize("share", [0, 0.15])
def test_noisy_max_is_fitted_exactly_and_idle_rows_stay(share):
    gate = pgm.noisy_max(
        {"A": [[0.2, 0.5, 0.3], [1, 0, 0]], "B": [[0.1, 0.3, 0.6], [0.3, 0.1, 0.6], [1, 0, 0]]},
        [0.8, 0.1, 0.1],
        ranking=[1, 2, 0],
    )
    model = pgm.Model().add("A").add("B", range(3)).add("Y", range(3), distribution=gate)
    data = with_blanks(pgm.sample(model, 3000, seed=0), share, columns=["A"])
    found = report(model, data, tolerance=1e-14, iterations=2000)
    assert numbers(found.model, "Y")[[1, 4]].tolist() == [[1, 0, 0]] * 2
    assert numbers(found.model, "Y") == pytest.approx(numbers(model, "Y"), abs=0.07)
    assert_stationary(found, rows_likelihood(data))


def test_a_noisy_or_of_seventy_parents_needs_no_table():
    model = pgm.Model()
    for at in range(70):
        model = model.add(f"P{at}", table=[0.02, 0.98])
    model = model.add("Y", distribution=pgm.noisy_or({f"P{at}": 0.6 for at in range(70)}, leak=0))
    strengths = numbers(report(model, pgm.sample(model, 2000, seed=0), tolerance=1e-5).model, "Y")[:-1, 0]
    assert strengths[::2].mean() == pytest.approx(0.6, abs=0.04) and not strengths[1::2].any()


@pytest.mark.parametrize(
    ("model", "data", "keywords", "message"),
    [
        (PAIR, None, {}, "needs data"),
        (PAIR, frame("AB", _xx=2), {}, "no value of any node|no rows"),
        (PAIR, frame("AB", _02=1), {}, "2"),
        (PAIR, frame("AB", _00=1), {"prior": -1}, "“prior” must be a finite number from 0, not -1"),
        (PAIR, frame("AB", _00=1), {"prior": float("inf")}, "“prior” must be"),
        (PAIR, frame("AB", _00=1), {"iterations": 0}, "“iterations” must be a whole number from 1"),
        (PAIR, frame("AB", _00=1), {"towards": "x"}, "“uniform” or “current”"),
        (PAIR, frame("AB", _00=1), {"locked": ["C"]}, "no node “C”"),
        (pgm.Model().add("A", BITS, distribution=pgm.field()), frame("A", _0=1), {}, "Undirected potentials"),
    ],
)
def test_bad_input_is_refused(model, data, keywords, message):
    with pytest.raises(pgm.PGMError, match=message):
        pgm.fit(model, data, **keywords)


def test_a_table_past_the_limit_is_refused():
    roots = [Variable(f"P{at}") for at in range(40)]
    model = pgm.Model.of([*roots, Variable("Y", links=tuple(Link(root.name) for root in roots))])
    with pytest.raises(pgm.TooLarge, match="table of Y"):
        pgm.fit(model, pd.DataFrame({name: ["yes"] for name in model.variables}))


def test_a_case_that_the_fit_never_saw_is_put_down_to_its_node():
    model = PAIR.add("C", BITS, parents=["B"]).add("D", BITS, parents=["C"]).add("T", BITS, table=[0.5, 0.5])
    model = locking(model.add("L", BITS, table=[1, 0]), "T", "L")
    data = frame("ABCD", _0000=3, _1000=1, _1100=1, _1111=2)
    found = report(model, data)
    assert any("of B, C and D never occur" in note and "uniform prior" in note for note in found.notes)
    later = frame("ABCDL", _01000=1, _10110=1, _11010=1, _0x1x0=1, _01001=1, _00000=1)
    reasons = pgm.predict(found.model, later, "T")["reason"].tolist()
    for reason, name in zip(reasons, "BCDB", strict=False):
        assert f"because {name} was fitted" in reason and "uniform prior" in reason
    assert reasons[4:] == ["The values in this row are impossible in the model.", ""]
    smooth = report(model, data, prior=1)
    assert not any("never occur" in note for note in smooth.notes)
    assert pgm.predict(smooth.model, later, "T")["reason"].tolist() == [""] * 4 + reasons[4:]


def test_a_column_of_weights_is_named_and_saved():
    data = frame("AB", _00=1, _11=1, _1x=1).assign(n=[6, 1, 3])
    fitted = pgm.fit(PAIR, data, weights="n")
    assert numbers(fitted, "A")[0] == pytest.approx([0.6, 0.4]) and fitted.learning.weight_column == "n"
    for wrong in ("count", [6, 1, 3]):
        with pytest.raises(pgm.PGMError, match="column"):
            pgm.fit(PAIR, data, weights=wrong)
