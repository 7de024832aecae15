"""Time and plates in the model itself: edits, evidence and unrolling."""

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.figure.diagram import Diagram
from pgmstudio.model.edits.regions import with_first_instances
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import Lagged, Selection
from pgmstudio.model.plates import Cells, Instances
from pgmstudio.model.posing import posed


def umbrella():
    model = pgm.Model().add(
        "Rain", in_time=True, parents=["Rain[t-1]"], table=[[0.7, 0.3], [0.3, 0.7]], initial=[0.5, 0.5]
    )
    return model.add("Umbrella", in_time=True, parents=["Rain"], table=[[0.9, 0.1], [0.2, 0.8]])


def mixture(emission):
    model = edits.add_plate(edits.add_plate(pgm.Model(), "K", 2), "N", 3)
    model = model.add("mu", distribution=pgm.gaussian(0, variance=4), plates=["K"])
    model = model.add("z", ["a", "b"], table=[0.3, 0.7], plates=["N"])
    return model.add("x", parents=["mu[z]"], distribution=emission, plates=["N"])


def test_the_unrolled_umbrella_gives_the_textbook_numbers():
    flat = pgm.unroll(edits.set_finding(umbrella(), "Umbrella", ["yes", "yes", "no", "yes", "yes"]), 6)
    post = pgm.infer(flat)
    expected = [0.8673, 0.8204, 0.3075, 0.8204, 0.8673, 0.6469]
    assert [post[f"Rain[{t}]"]["yes"] for t in range(6)] == pytest.approx(expected, abs=5e-5)
    assert flat.variables.parameter_count() == umbrella().variables.parameter_count() == 5
    edited = edits.set_cells(flat, "Rain[2]", [0], [0], [0.6])
    assert edited.variables["Rain[5]"].distribution.rows[0, 0] == 0.6


def test_each_lag_has_its_initial_slice_and_edits_reach_them_all():
    model = edits.add_arrow(umbrella(), "Rain", "Rain", lag=2)
    assert [len(form.rows) for form in (*model.variables["Rain"].initial, model.variables["Rain"].distribution)] == [
        1,
        2,
        4,
    ]
    before = pgm.infer(pgm.unroll(umbrella(), 4), {"Umbrella[1]": "no"})
    model = edits.rename_node(edits.add_state(edits.set_finding(model, "Rain[9]", "no"), "Rain", "hail"), "Rain", "Sky")
    model = edits.reorder_states(model, "Sky", ["hail", "no", "yes"])
    after = pgm.infer(pgm.unroll(model, 4), {"Umbrella[1]": "no"})
    assert after["Sky[3]"]["yes"] == pytest.approx(before["Rain[3]"]["yes"])
    assert pgm.unroll(model).evidence == {"Sky[9]": pgm.Observed("no")}
    assert edits.remove(model, Selection(arrows=(Lagged("Sky", "Sky", 2),))).variables["Sky"].keys == ("Sky[t-1]",)


def test_cycles_within_a_slice_and_lags_on_static_nodes_are_refused():
    with pytest.raises(pgm.CycleError, match="within a slice"):
        edits.add_arrow(umbrella(), "Umbrella", "Rain")
    assert len(edits.add_arrow(umbrella(), "Umbrella[t-1]", "Rain").arrows) == 3
    with pytest.raises(pgm.InvalidModel, match="Season is not in time"):
        edits.add_arrow(umbrella().add("Season"), "Season", "Rain", lag=1)
    with pytest.raises(pgm.TooLarge, match="2,000,000 nodes"):
        pgm.unroll(umbrella(), 1_000_000)


def test_static_nodes_feed_every_slice_or_the_first_or_hang_on_the_last():
    model = umbrella().add("Season").add("Start").add("Flood", parents=["Rain"])
    model = edits.add_arrow(edits.add_arrow(model, "Season", "Rain"), "Start", "Rain")
    flat = pgm.unroll(edits.change_arrow(model, "Start", "Rain", "Start", first_only=True), 3).variables
    assert flat["Rain[0]"].parents == ("Season", "Start")
    assert flat["Rain[2]"].parents == ("Rain[1]", "Season")
    assert flat["Flood"].parents == ("Rain[2]",)
    assert "last slice" in edits.add_arrow(model, "Flood", "Umbrella").variables.why_no_numbers("Umbrella")


def test_a_formula_names_lagged_parents_and_keeps_them_through_a_rename():
    step = pgm.family("normal", mean="0.5 * X[t-1] + 1", sd=1)
    model = edits.rename_node(
        pgm.Model().add("X", distribution=step, in_time=True, initial=pgm.gaussian(4, sd=1)), "X", "Y"
    )
    assert pgm.infer(pgm.unroll(model, 3))["Y[2]"].mean == pytest.approx(2.5)


def test_an_element_of_a_vector_is_not_taken_for_a_lag():
    model = umbrella().add("t", distribution=pgm.parameter(2)).add("v", distribution=pgm.formula("[5, 7]"))
    model = model.add("y", distribution=pgm.formula("v[t-1]"), in_time=True)
    assert pgm.infer(pgm.unroll(model, 1))["y[0]"].mean == 7


@pytest.mark.parametrize(
    "values",
    [
        ["yes", None, "no"],
        np.array(["yes", None, "no"]),
        pd.Series(["yes", np.nan, "no"], index=[7, 8, 9]),
        pd.Series(["yes", pd.NA, "no"], dtype="string"),
        pd.Series(["yes", None, "no"], dtype="category"),
        pd.Categorical(["yes", None, "no"], categories=["unused", "no", "yes"]),
    ],
)
def test_evidence_in_time_comes_in_many_forms(values):
    question = posed(umbrella(), {"Umbrella": values})
    assert question.evidence["Umbrella"].values.tolist() == [0, -1, 1]
    assert question.time.steps == 3


def test_evidence_that_does_not_fit_names_the_cause():
    for evidence, steps, cause in (
        ({"Umbrella": ["yes", "maybe"]}, None, "position 1.*maybe"),
        ({"Umbrella": "yes"}, None, "is a list"),
        ({"Umbrella": ["yes"] * 4}, 2, "past the 2 steps"),
    ):
        with pytest.raises(pgm.PGMError, match=cause):
            posed(umbrella(), evidence, steps=steps)
    with pytest.raises(pgm.InvalidQuery, match="both"):
        posed(umbrella(), {"Rain": ["yes"]}, {"Rain[0]": "no"})


def test_sequences_keep_their_findings_through_edits():
    model = edits.add_sequence(edits.set_finding(umbrella(), "Umbrella", ["no"]), "Second")
    model = edits.rename_state(edits.rename_node(model, "Umbrella", "Hat"), "Hat", "no", "off")
    assert not model.evidence
    assert pgm.unroll(edits.switch_sequence(model, "Sequence 1")).evidence == {"Hat[0]": pgm.Observed("off")}


def test_overlapping_plates_unroll_to_the_textbook_count():
    model = edits.add_plate(edits.add_plate(pgm.Model(), "Students", 3), "Questions", 4)
    model = model.add("Ability", plates=["Students"]).add("Difficulty", plates=["Questions"])
    flat = pgm.unroll(model.add("Answer", parents=["Ability", "Difficulty"], plates=["Questions", "Students"]))
    assert (len(flat.variables), len(flat.arrows)) == (19, 24)
    assert flat.variables["Answer[2,3]"].parents == ("Ability[2]", "Difficulty[3]")


@pytest.mark.parametrize("emission", [pgm.family("normal", mean="mu[z]", sd=1), pgm.gaussian(0, 1, variance=1)])
def test_an_index_picks_one_instance(emission):
    model = edits.set_finding(edits.set_finding(mixture(emission), "z", ["b", "a", "b"]), "x", [1, None, 3])
    post = pgm.infer(pgm.unroll(model))
    assert (post["mu[0]"].mean, post["mu[1]"].mean) == pytest.approx((0, 4 / 2.25))


def test_aggregates_unroll_to_their_meaning():
    model = edits.add_plate(pgm.Model(), "N", 3).add("Fault", table=[0.2, 0.8], plates=["N"])
    model = model.add("Alarm", parents=["any(Fault)"], table=[[1, 0], [0, 1]])
    post = pgm.infer(pgm.unroll(model.add("Cost", distribution=pgm.formula("10 * count(Fault)"))))
    assert (post["Alarm"]["yes"], post["Cost"].mean) == pytest.approx((1 - 0.8**3, 6))
    assert pgm.infer(pgm.unroll(model.add("Share", distribution=pgm.formula("mean(Fault)"))))[
        "Share"
    ].mean == pytest.approx(0.2)


def test_a_sketch_that_breaks_the_rule_on_plates_says_so_and_unrolls():
    model = edits.add_plate(pgm.Model().add("A").add("B", parents=["A"]), "N", 2, ["A"])
    assert "by an index or aggregate" in model.variables.why_no_numbers("B")
    assert pgm.unroll(model).variables["B"].parents == ("A[0]", "A[1]")


def test_instances_of_sparse_plates_are_the_join_of_their_cells():
    rng = np.random.default_rng(0)
    for _ in range(30):
        ab, bc = (np.argwhere(rng.random((3, 3)) < 0.6) for _ in range(2))
        found = Instances({"a": 3, "b": 3, "c": 3, "d": 2}, [Cells("ab", ab), Cells("bc", bc)])
        expected = [(a, b, c, d) for a, b in ab for other, c in bc if other == b for d in range(2)]
        assert list(zip(*found.coordinates.values(), strict=True)) == sorted(expected)
        assert found.find(found.coordinates).tolist() == list(range(len(expected))) or not expected


def test_findings_stay_with_their_instances_when_a_plate_is_resized():
    model = edits.add_plate(edits.add_plate(pgm.Model().add("M", distribution=pgm.parameter(2)), "D", 2), "N", "M + 1")
    model = edits.set_finding(model.add("w", plates=["D", "N"]), "w", [[None, "no", "yes"], ["yes"]])
    expected = {"w[0,1]": pgm.Observed("no"), "w[1,0]": pgm.Observed("yes")}
    assert pgm.unroll(edits.set_parameter(model, "M", 1)).evidence == expected
    assert pgm.unroll(with_first_instances(model, 2)).evidence == expected


def test_a_plate_in_time_has_the_slice_as_its_first_coordinate():
    model = edits.add_plate(umbrella(), "People", 2, ["Umbrella"])
    flat = pgm.unroll(edits.set_finding(model, "Umbrella", [["yes", None], [None, "no"]]), 2)
    assert flat.evidence == {"Umbrella[0,0]": pgm.Observed("yes"), "Umbrella[1,1]": pgm.Observed("no")}
    assert flat.variables["Umbrella[1,0]"].parents == ("Rain[1]",)


def test_a_quoted_index_by_a_lagged_parent_is_not_quoted_again():
    model = edits.add_prior(umbrella(), "Rain")
    assert model.variables.why_no_numbers("Rain") == ""
    assert model.variables["Rain"].distribution.texts == ("`theta_Rain[Rain[t-1]]`",)


def test_a_chain_with_a_prior_unrolls_and_its_first_slice_ignores_the_prior():
    rng = np.random.default_rng(0)
    table, initial = rng.dirichlet(np.ones(3), 6), rng.dirichlet(np.ones(3), 2)
    model = pgm.Model().add("Season", in_time=True)
    model = model.add("Sky", list("abc"), in_time=True, parents=["Sky[t-1]", "Season"], table=table, initial=initial)
    flat = pgm.unroll(edits.add_prior(model, "Sky"), 2)
    assert flat.variables["Sky[0]"].parents == ("Season[0]",)
    assert edits.convert_to_table(flat, "Sky[0]").variables["Sky[0]"].distribution.rows == pytest.approx(initial)
    drawn = pgm.sample(flat, 20_000, seed=0)["Sky[1]"].value_counts(normalize=True, sort=False)
    assert drawn.to_numpy() == pytest.approx(pgm.infer(model, steps=2)["Sky[1]"].probabilities, abs=0.015)


def test_pasting_a_plate_with_its_frame_makes_a_new_one():
    model = edits.looks.with_looks(mixture(pgm.gaussian(0, [1], sd=1)), regions=FrozenMap({"K": (0, 0, 90, 90)}))
    for regions, plates in (((), {"K"}), (("K",), {"K 2"})):
        joined, _ = edits.paste(model, edits.extract(model, Selection(("mu",), regions=regions)))
        assert joined.variables["mu 2"].plates == plates


def test_arrows_through_time_follow_a_moved_node_and_loops_make_way():
    model = edits.place(edits.add_arrow(umbrella(), "Rain[t-1]", "Umbrella"), {"Rain": (0, 0), "Umbrella": (0, 300)})
    diagram, loop = Diagram(model), Lagged("Rain", "Rain", 1)
    assert diagram.arrows[loop].at(0.5)[1] == pytest.approx(0)
    diagram.follow(model := edits.place(model, {"Rain": (500, 300)}))
    assert diagram.arrows.shapes == Diagram(model).arrows.shapes
    assert diagram.arrows[loop].at(0.5)[0] == pytest.approx(500)


def test_a_mask_is_a_gap_and_dates_are_no_readings():
    model = pgm.Model().add("x", in_time=True, distribution=pgm.gaussian(7, sd=1))
    assert pgm.infer(model, {"x": np.ma.array([1, -999, 3.0], mask=[0, 1, 0])})["x"].mean == pytest.approx([1, 7, 3])
    with pytest.raises(pgm.PGMError, match="dates"):
        pgm.infer(model, {"x": pd.Series(pd.date_range("2024-01-01", periods=2))})


def test_an_instance_may_fill_a_gap_but_not_contradict_a_list():
    assert pgm.infer(umbrella(), {"Umbrella": ["yes", None], "Umbrella[1]": "no"})["Umbrella[1]"]["no"] == 1
    with pytest.raises(pgm.PGMError, match="two findings"):
        pgm.infer(umbrella(), {"Umbrella": ["yes", "no"], "Umbrella[0]": "no"})


def test_quantiles_and_tails_take_lists():
    post = pgm.infer(pgm.Model().add("x", in_time=True, distribution=pgm.gaussian(7, sd=1)), steps=3)
    assert post["x[0]"].cdf([7, 100]) == pytest.approx([0.5, 1])
    assert post["x[0]"].exceeds(x=7) == pytest.approx(0.5)
    assert post["x"].quantile([0.5, 0.975]) == pytest.approx(np.array([[7] * 3, [8.959964] * 3]))


def test_a_named_index_is_data_and_a_spare_column_is_reported():
    data = pd.DataFrame({"id": list("aabb"), "t": [1, 0, 0, 2], "Umbrella": ["no", "yes", "yes", "yes"]})
    assert pgm.with_sequences(umbrella(), data.set_index(["id", "t"])) == pgm.with_sequences(umbrella(), data)
    with pytest.warns(pgm.LossWarning, match="Rian"):
        pgm.with_sequences(umbrella(), data.assign(Rian="yes"))
