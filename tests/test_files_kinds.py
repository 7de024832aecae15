"""Every kind of node in projects, in formats that know only tables, and in exported results."""

import json
import math

import jsonschema
import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine.beliefs import Beliefs
from pgmstudio.engine.service import Answer
from pgmstudio.formats import files, project
from pgmstudio.formats.project_schema import json_schema
from pgmstudio.formats.results import result_rows
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.families import SIGNATURES
from pgmstudio.model.findings import Measured
from pgmstudio.model.looks import Undirected
from tests.support import example


def every_kind():
    model = (
        pgm.Model()
        .add("a", table=[0.3, 0.7])
        .add("level", ["low", "mid", "high"], table=[0.2, 0.3, 0.5])
        .add("k", distribution=pgm.parameter(0.25, 0, 1))
        .add("x", parents=["a"], distribution=pgm.gaussian([-1, 1 / 3], variance=[0, 2]))
        .add("v", parents=["x"], distribution=pgm.gaussian([0, 1], [1, -2], variance=[[2, 1], [1, 2]], length=2))
        .add("guess", parents=["a"], distribution=pgm.gaussian())
        .add("s", ["p", "q", "r"], parents=["x"], distribution=pgm.softmax([0, -math.inf, 1], [1, 2, 3]))
        .add("f", distribution=pgm.formula("k * x + v[1]"))
        .add("typo", distribution=pgm.formula("1 +"))
        .add("n", ["none", "some", "much"], parents=["a", "level"], distribution=pgm.noisy_max())
        .add("b1", parents=["a"], table=[[0.1, 0.9], [0.6, 0.4]])
        .add("b2", parents=["b1"])
        .add("g", distribution=pgm.family("gamma", shape=2, rate="k"))
    )
    for family in SIGNATURES:
        model = model.add(family, distribution=pgm.family(family))
    for name in ("u1", "u2", "u3"):
        model = model.add(name, distribution=pgm.field([1, 2.5]))
    model = edits.add_potential(edits.add_potential(model, ["u2", "u1"], [[1, 2], [3, 4]]), ["u1", "u3", "u2"])
    model = edits.bend_arrow(edits.tie(model, ["b1", "b2"]), Undirected("u1", "u2"), 0.3)
    model = edits.reorder_states(model, "n", ["much", "none", "some"])
    model = edits.set_state_numbers(model, "level", [-1, 0.5, 2], [(-math.inf, 0), (0, 1), (1, math.inf)])
    model = edits.set_finding(edits.set_finding(model, "v", [1.5, -2]), "x", Measured((0.1,), True))
    return with_looks(model, shows_factors=True)


def test_every_kind_comes_back_whole_and_follows_the_schema(tmp_path):
    pgm.save(model := every_kind(), tmp_path / "a.pgms")
    assert pgm.load(tmp_path / "a.pgms") == model
    jsonschema.validate(json.loads((tmp_path / "a.pgms").read_bytes()), json_schema())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"length": 2', '"length": 3', "In the node v"),
        ('"length": 2', '"length": 2, "states": ["a"]', "either states or"),
        ('"family": "gamma"', '"family": "gama"', "Did you mean “gamma”"),
        ('"rate": "k"', '"scale": "k"', "takes shape and rate"),
        ('"name": "a",', '"name": "a", "tie": "tie 1",', "a and b1 are tied, but"),
        ('"others": ["u2"]', '"others": ["a"]', "nodes of a random field"),
        ("[0.0, 1.0], [1.0,", "[0.0, 1.5], [1.0,", "In the node level.*overlap"),
        ("[1.5, -2.0]", "[1.5]", "2 numbers"),
    ],
)
def test_a_broken_kind_names_the_cause(old, new, message):
    with pytest.raises(pgm.FileError, match=message):
        project.read(project.write(every_kind())[0].decode().replace(old, new))


def test_random_damage_to_the_kinds_never_crashes_the_reader():
    whole, rng, refused = project.write(every_kind())[0].decode().splitlines(), np.random.default_rng(0), 0
    for _ in range(400):
        lines, (to, source) = whole.copy(), rng.integers(len(whole), size=2)
        lines[to] = lines[source] if rng.random() < 0.6 else ""
        try:
            project.read("\n".join(lines))
        except pgm.PGMError:
            refused += 1
    assert refused > 200


@pytest.mark.parametrize("name", ["a.bif", "a.uai"])
def test_other_discrete_kinds_are_written_as_tables(tmp_path, name):
    model = (
        example("diagnosis")
        .add("k", distribution=pgm.parameter(0.25))
        .add("Ill", distribution=pgm.formula("Cold or Flu"))
        .add("Absent", distribution=pgm.family("bernoulli", p="k * Ill"))
    )
    report = " ".join(files.write_file(model, tmp_path / name))
    assert "Absent are written as plain tables" in report
    assert "present values" in report and ": k." in report
    before, after = pgm.infer(model, targets=model.variables.states), pgm.infer(pgm.load(tmp_path / name))
    for old, new in zip(before.values(), after.values(), strict=True):
        np.testing.assert_allclose(new.probabilities, old.probabilities)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (example("heights"), "a.bif: BIF has no place for continuous nodes. Discretise Mother"),
        (example("ising"), "random field"),
        (pgm.Model().add("a", ["0", "1"], distribution=pgm.formula("1 +")), "a cannot be written.*ends too soon"),
    ],
)
def test_bif_refuses_what_has_no_table(tmp_path, model, message):
    with pytest.raises(pgm.FileError, match=message):
        pgm.save(model, tmp_path / "a.bif")
    assert not (tmp_path / "a.bif").exists()


def test_dagitty_text_names_the_kinds_that_it_loses(tmp_path):
    report = " ".join(files.write_file(model := every_kind(), tmp_path / "a.dag"))
    assert all(words in report for words in ("distributions", "intervals", "continuous", "ties", "undirected links"))
    assert set(pgm.load(tmp_path / "a.dag").arrows) == set(model.arrows)


def test_results_have_moments_and_standard_errors():
    model = pgm.Model().add("a", table=[0.25, 0.75]).add("x", distribution=pgm.gaussian(3, sd=2))
    sampled = pgm.infer(model, method="weighting", samples=10_000)
    rows = result_rows(model, {"a": "a", "x": "x"}, Answer(Beliefs(pgm.infer(model)), Beliefs(sampled)), False)
    assert rows[0] == ["Node", "State", "Prior", "Posterior", "Posterior: standard error", "Finding"]
    assert [row[1:3] for row in rows[1:]] == [["yes", 0.25], ["no", 0.75], ["mean", 3], ["sd", 2]]
    assert [row[4] for row in rows[2:]] == [pytest.approx(0.00433, rel=0.05), pytest.approx(0.02, rel=0.05), ""]


def test_the_examples_do_what_their_notes_say():
    def ask(name, target, **evidence):
        return pgm.infer(example(name), evidence, targets=[target])[target]

    assert ask("heights", "Father", Daughter=180, Mother=182).mean < ask("heights", "Father", Daughter=180).mean - 2
    assert ask("greenhouse", "Vent", Sensor=41)["stuck"] > 0.8
    heated = edits.set_parameter(example("greenhouse"), "Heater", 10)
    assert pgm.infer(heated, {"Sensor": 41}, targets=["Vent"])["Vent"]["stuck"] < 0.15
    assert [example("weather").variables.parameter_count(sharing=each) for each in (True, False)] == [8, 26]
    signs, illnesses = {"Cough": "yes", "Fever": "yes"}, ("Hay fever", "Cold", "Flu", "Pneumonia")
    assert max(illnesses, key=lambda name: ask("diagnosis", name, **signs)["yes"]) == "Flu"
    assert max(illnesses, key=lambda name: ask("diagnosis", name, **signs, Breathless="yes")["yes"]) == "Pneumonia"
    assert ask("ising", "B3", B2="up")["up"] > 0.7 > 0.6 > ask("ising", "D4", B2="up")["up"]
