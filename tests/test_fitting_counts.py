"""The counts and intervals on fitted rows, and how they follow edits and files."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.learning.dataset import Dataset
from pgmstudio.model.intervals import row_interval
from tests.fitting_checks import counts, with_blanks


@pytest.fixture(scope="module")
def fitted():
    model = pgm.Model().add("A", table=[0.3, 0.7]).add("B", ["x", "y", "z"], table=[0.4, 0.6, 0])
    model = model.add("C", parents=["A", "B"]).add("N", distribution=pgm.noisy_or({"A": 0.5, "C": 0.7}, 0.1))
    model = model.add("u", distribution=pgm.gaussian(0, sd=1)).add("v", distribution=pgm.gaussian(5, sd=9))
    model = model.add("G", parents=["u", "A", "v"], distribution=pgm.gaussian())
    model = model.add("L", parents=["u", "v"], distribution=pgm.logistic(0, [1, 0]))
    return pgm.fit(model, with_blanks(pgm.sample(model, 200, seed=0), columns=["A"]), tolerance=1e-4)


def intervals(model, name):
    form, site = model.variables[name].distribution, model.variables.site(name)
    cells = [row_interval(form, site, *cell) or (math.nan, math.nan) for cell in np.ndindex(form.rows.shape)]
    return np.reshape(cells, (*form.rows.shape, 2))


def test_counts_are_saved_pickled_and_compared(fitted, tmp_path):
    model = edits.set_cells(fitted, "C", [0], [0], [0.5])
    pgm.save(model, tmp_path / "fitted.pgms")
    assert pgm.load(tmp_path / "fitted.pgms") == model == pickle.loads(pickle.dumps(model))
    form = pickle.loads(pickle.dumps(model)).variables["C"].distribution
    assert form != form.with_support(None) and not form.counts.flags.writeable


def test_a_file_with_too_few_counts_is_refused(tmp_path):
    pgm.save(pgm.fit(pgm.Model().add("A"), pd.DataFrame({"A": ["yes"]})), path := tmp_path / "a.pgms")
    path.write_text(path.read_text().replace('"counts": [1.0]', '"counts": []'))
    with pytest.raises(pgm.FileError, match="In the node A: The counts"):
        pgm.load(path)


def test_typing_over_a_row_voids_only_its_count(fitted):
    old = counts(fitted, "C")
    for model in (edits.set_cells(fitted, "C", [1], [0], [0.5]), edits.make_random(fitted, "C", [1], seed=0)):
        np.testing.assert_array_equal(counts(model, "C"), np.where(np.arange(6) == 1, np.nan, old))
        assert np.isnan(intervals(model, "C")[:, 0, 0]).tolist() == [False, True, True, False, False, True]
    assert counts(edits.accept_rows(fitted, "C"), "C").tolist() == old.tolist()


def test_reordering_and_renaming_carry_counts_and_intervals(fitted):
    same = np.testing.assert_array_equal
    same(counts(edits.rename_node(fitted, "A", "Z"), "C"), counts(fitted, "C"))
    same(intervals(edits.reorder_parents(fitted, "C", ["B", "A"]), "C"), intervals(fitted, "C")[[0, 3, 1, 4, 2, 5]])
    same(intervals(edits.reorder_parents(fitted, "G", ["A", "v", "u"]), "G"), intervals(fitted, "G")[:, [0, 2, 1, 3]])
    same(counts(edits.reorder_parents(fitted, "N", ["C", "A"]), "N"), counts(fitted, "N")[[2, 3, 0, 1, 4]])
    turned = edits.reorder_states(fitted, "C", ["no", "yes"])
    same(intervals(turned, "C"), intervals(fitted, "C")[:, ::-1])
    same(counts(turned, "N"), counts(fitted, "N")[[0, 1, 3, 2, 4]])
    same(
        intervals(edits.reorder_states(fitted, "L", ["no", "yes"]), "L"), intervals(fitted, "L")[:, [3, 4, 5, 0, 1, 2]]
    )
    same(counts(edits.add_state(fitted, "A", "maybe"), "G"), [*counts(fitted, "G"), 0])


def test_other_edits_drop_the_counts(fitted):
    assert counts(edits.add_arrow(fitted, "A", "B"), "B") is None
    assert counts(edits.remove_arrow(fitted, "A", "C"), "C") is None
    assert counts(edits.remove_arrow(fitted, "u", "G"), "G") is None
    assert counts(edits.remove_state(fitted, "B", "x"), "B") is None


@pytest.mark.parametrize("successes", [0, 3, 20])
def test_a_proportion_has_wilsons_interval(successes):
    model = pgm.fit(pgm.Model().add("A"), Dataset({"A": np.arange(2)}, np.array([successes, 20.0 - successes])))
    assert intervals(model, "A")[0, 0] == pytest.approx(stats.binomtest(successes, 20).proportion_ci(method="wilson"))


def test_intervals_stay_honest_under_blanks():
    truth = pgm.Model().add("A", table=[0.5, 0.5]).add("B", parents=["A"], table=[[0.7, 0.3], [0.4, 0.6]])
    rng, covered = np.random.default_rng(0), 0
    for _ in range(40):
        a = rng.integers(2, size=400)
        b = 1 * (rng.random(400) < np.where(a, 0.6, 0.3))
        a[rng.random(400) < np.where(b, 0.95, 0.3)] = -1
        first, kinds = np.unique(np.c_[a, b], axis=0, return_counts=True)
        model = pgm.fit(truth, Dataset({"A": first[:, 0], "B": first[:, 1]}, 1.0 * kinds), tolerance=1e-6)
        low, high = intervals(model, "B")[0, 0]
        covered += low <= 0.7 <= high
    assert covered >= 37
    assert np.isnan(intervals(pgm.fit_report(truth, Dataset({"B": b}, np.ones(400))).model, "B")).all()
