"""Tables bound to plates, and priors on tables."""

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.model.repetition import instances_of


def school():
    model = edits.add_plate(edits.add_plate(pgm.Model(), "Students"), "Courses")
    model = model.add("Ability", table=[0.3, 0.7], plates=["Students"]).add(
        "Hard", table=[0.4, 0.6], plates=["Courses"]
    )
    table = [[0.7, 0.3], [0.95, 0.05], [0.2, 0.8], [0.6, 0.4]]
    return model.add("Grade", ["A", "B"], parents=["Ability", "Hard"], table=table, plates=["Students", "Courses"])


def regression():
    model = edits.add_plate(edits.add_plate(pgm.Model(), "Groups"), "N")
    model = model.add("u", distribution=pgm.parameter(0), plates=["Groups"])
    model = model.add("x", distribution=pgm.parameter(0), plates=["Groups", "N"])
    return model.add("y", distribution=pgm.family("normal", mean="u + x", sd=1), plates=["Groups", "N"])


def written(tmp_path, text):
    (path := tmp_path / "data.csv").write_text(text)
    return path


def test_key_columns_give_a_sparse_overlap_with_named_instances(tmp_path):
    model = pgm.with_data(
        school(), written(tmp_path, "student;Course;grade\nAnn;Maths;A\nBo;Art;b\nAnn;Art;\nCy;Maths;B\n")
    )
    assert model.plates["Students"].instances == ("Ann", "Bo", "Cy")
    flat = pgm.unroll(model)
    assert [name for name in flat.variables if "Grade" in name] == [
        "Grade[0,0]",
        "Grade[0,1]",
        "Grade[1,1]",
        "Grade[2,0]",
    ]
    assert {name: each.state for name, each in flat.evidence.items()} == {
        "Grade[0,0]": "A",
        "Grade[1,1]": "B",
        "Grade[2,0]": "B",
    }
    more = pgm.with_data(model, pd.DataFrame({"Course": ["ART", "Music"], "Hard": ["no", "yes"]}))
    assert more.plates["Courses"].instances == ("Maths", "Art", "Music")
    assert pgm.unroll(more).evidence == {**flat.evidence, "Hard[1]": pgm.Observed("no"), "Hard[2]": pgm.Observed("yes")}


def test_rows_in_any_order_give_nested_plates_of_uneven_size():
    rng = np.random.default_rng(1)
    groups = rng.integers(4, size=30)
    frame = pd.DataFrame({"group": groups, "u": groups * 10.0, "x": rng.normal(size=30), "y": rng.normal(size=30)})
    model = pgm.with_data(regression(), frame)
    assert len(instances_of(model, ["Groups", "N"])) == 30
    expected = (-0.5 * (frame.y - frame.u - frame.x) ** 2 - 0.5 * np.log(2 * np.pi)).sum()
    assert pgm.infer(pgm.unroll(model)).log_evidence == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "text", "cause"),
    [
        (school, "student,course,grade\nAnn,Maths,A\nAnn,Maths,B\n", "line 3.*earlier row"),
        (school, "student,course,grade\nAnn,Maths,A\nBo,Maths,Z\n", "line 3, column .grade.*Z"),
        (school, "student,course,grade\nAnn,Maths,A\n,Maths,B\n", "line 3, column .student.*blank"),
        (school, "grade,other\nA,1\nB,2\n", "key column"),
        (school, "a,b\n1,2\n", "No column has the name"),
        (regression, "group,u,x,y\na,1,0,0\na,2,0,0\n", "line 3, column .u.*line 2"),
        (regression, "group,x,y\na,1,0\na,,0\n", "line 3, column .x.*cannot be blank"),
    ],
)
def test_what_does_not_fit_names_its_row_and_column(tmp_path, model, text, cause):
    with pytest.raises(pgm.PGMError, match=cause):
        pgm.with_data(model(), written(tmp_path, text))


def test_a_second_table_must_have_as_many_rows_as_the_first():
    model = edits.add_plate(pgm.Model().add("A").add("B"), "N", nodes=["A", "B"])
    model = pgm.with_data(model, {"A": ["red", "blue", "red"]})
    assert model.variables["A"].states == ("blue", "red")
    with pytest.raises(pgm.FileError, match="2 rows, but N has 3"):
        pgm.with_data(model, {"B": ["yes", "no"]})


@pytest.mark.parametrize("states", [["a", "b"], ["0", "1"], ["a", "b", "c"]])
def test_a_prior_has_the_table_as_its_mean(states):
    rows = np.random.default_rng(0).dirichlet(np.ones(len(states)) * 3, 4)
    model = pgm.Model().add("A").add("B").add("C", states, parents=["A", "B"], table=rows)
    flat = pgm.unroll(edits.add_prior(model, "C", strength=20))
    found = pgm.infer(flat, {"A": "no", "B": "yes"}, targets=["C"], method="weighting", samples=20_000)["C"]
    assert found.probabilities == pytest.approx(rows[2], abs=0.02)


def test_a_chosen_column_is_still_matched_by_its_key():
    model = pgm.with_data(school(), {"Student": ["Ann", "Bo"], "Course": ["Art", "Art"], "Grade": ["A", "B"]})
    model = pgm.with_data(model, {"Student": ["Bo", "Ann"], "Gifted": ["no", "yes"]}, columns={"Ability": "Gifted"})
    assert pgm.infer(model)["Ability"]["yes"].tolist() == [1, 0]


def test_a_column_that_no_node_takes_is_named():
    with pytest.warns(pgm.LossWarning, match="No node takes “yy”,"):
        pgm.with_data(regression(), {"group": ["a", "a"], "x": [1, 2], "yy": [3, 4]})
