"""Gaps that must not turn into numbers that nobody gave."""

import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine.elimination import eliminate
from pgmstudio.engine.likeliest import likeliest_path
from pgmstudio.gui.data_edits import with_case
from pgmstudio.model.edits.regions import place_region


def line(x, t):
    model = edits.add_plate(pgm.Model(), "N", 4).add("w", distribution=pgm.gaussian(0, variance=1e6, length=2))
    model = model.add("x", distribution=pgm.parameter(), plates=["N"])
    model = model.add("t", distribution=pgm.family("normal", mean="polynomial(w, x)", sd=0.1), plates=["N"])
    return edits.set_finding(edits.set_finding(model, "x", x), "t", t)


@pytest.mark.parametrize(
    "ask", [pgm.infer, pgm.unroll, pgm.fit, pgm.pymc_script, lambda m: pgm.sample(m, 2), lambda m: pgm.predictive(m, 2)]
)
def test_a_gap_in_an_input_is_refused_under_a_finding(ask):
    with pytest.raises(pgm.PGMError, match="x is an input, so it cannot be blank in row 3, where t"):
        ask(line([0, 1, 2, None], [1, 3, 5, 7]))


def test_a_row_that_is_blank_throughout_changes_nothing():
    assert pgm.infer(line([0, 1, 2, None], [1, 3, 5, None]))["w"].mean == pytest.approx([1, 2], abs=1e-6)


def test_a_report_gives_the_gap_as_its_reason(tmp_path):
    with pytest.warns(pgm.LossWarning, match="cannot be blank"):
        pgm.write_report(line([0, 1, 2, None], [1, 3, 5, 7]), tmp_path / "report.html", targets=["t"])


def test_the_likeliest_path_sums_out_the_emissions_in_gaps():
    moves, shows = np.array([[0.9, 0.1], [0.15, 0.85]]), np.array([[0.3, 0.4, 0.3], [0.9, 0.05, 0.05]])
    model = pgm.Model().add("Die", in_time=True, parents=["Die[t-1]"], table=moves, initial=[0.5, 0.5])
    model = model.add("Face", ["a", "b", "c"], in_time=True, parents=["Die"], table=shows)
    model = edits.set_steps(edits.set_finding(model, "Face", ["b", "c", None, None, None, None, None]), 7)
    weights = {
        path: 0.5 * moves[path[:-1], path[1:]].prod() * shows[path[0], 1] * shows[path[1], 2]
        for path in product(range(2), repeat=7)
    }
    best, found = max(weights, key=weights.get), likeliest_path(model)
    assert tuple(found.positions["Die"]) == best != tuple(pgm.most_probable(model).positions["Die"])
    assert found.probability == pytest.approx(weights[best])


def test_a_shaded_node_has_no_value_and_is_eliminated_like_any_other():
    model = pgm.Model().add("A", table=[0.2, 0.8]).add("B", parents=["A"], table=[[0.9, 0.1], [0.3, 0.7]])
    found = eliminate(edits.set_finding(model, "A", pgm.Shaded()), ["B"])
    assert found.answer.values == pytest.approx([0.42, 0.58])


def test_a_frame_without_its_plate_never_keeps_a_project_from_opening(tmp_path):
    model = place_region(edits.add_plate(pgm.Model(), "N"), "N", (0, 0, 90, 90))
    pgm.save(stray := replace(model, plates=pgm.Model().plates), tmp_path / "a.pgms")
    assert not pgm.load(tmp_path / "a.pgms").looks.regions
    with pytest.raises(pgm.PGMError, match="no plate"):
        place_region(stray, "N", (0, 0, 9, 9))


@pytest.mark.parametrize("certain", [0, 0.1, -7])
def test_a_quantile_that_falls_on_a_certain_value_is_that_value(certain):
    model = pgm.Model().add("Build", table=[0.4, 0.6])
    model = model.add("Gain", parents=["Build"], distribution=pgm.gaussian([30, certain], sd=[20, 0]))
    assert [pgm.infer(model)["Gain"].quantile(share) for share in (0.25, 0.5)] == [certain, certain]


def test_a_node_may_work_out_a_value_while_it_is_pickled():
    class Meddler:
        def __reduce__(self):
            return int, (len(variable.arrows),)

    variable = pgm.Model().add("A").variables["A"]
    variable.__dict__.pop("arrows", None)
    variable.__dict__.update(first=Meddler(), second=1)
    assert pickle.loads(pickle.dumps(variable)) == variable


def test_a_row_that_arrives_late_passes_over_a_node_that_now_repeats():
    model = pgm.Model().add("A", in_time=True).add("B")
    row = dict.fromkeys(("A", "B", "Gone"), pgm.Observed("yes"))
    assert dict(with_case(model, row).evidence) == {"B": pgm.Observed("yes")}


def test_elimination_refuses_a_fixed_parameter_by_name():
    model = pgm.Model().add("p", distribution=pgm.parameter(0.3)).add("A", distribution=pgm.family("bernoulli", p="p"))
    for targets, order in ((["p"], ()), (["A"], ["p"])):
        with pytest.raises(pgm.PGMError, match="p is a fixed parameter"):
            eliminate(model, targets, order=order)
