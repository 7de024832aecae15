"""Scripts that rebuild a model, DOT, and bnlearn's model string."""

import contextlib
import random
import runpy
import shutil
import subprocess
import warnings

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.formats.examples import GALLERY, example_path
from tests.gui.test_random_repetition import random_edit
from tests.test_repetition import umbrella
from tests.test_roles import picnic

pytestmark = pytest.mark.filterwarnings("ignore::pgmstudio.LossWarning")
ODD = ['say "hi"', "50% & up", "'); import os #", "a\\", "高|x:y", "two\nlines"]


def odd_network():
    model = pgm.Model()
    for at, name in enumerate(ODD):
        model = edits.make_random(
            model.add(name, ODD[: 2 + at % 2], parents=ODD[max(0, at - 2) : at][::-1]), name, seed=at
        )
    return edits.set_finding(model, ODD[-1], ODD[1])


def rebuilt(model, tmp_path, script=""):
    pgm.save(model, tmp_path / "a.py", script=script)
    return runpy.run_path(tmp_path / "a.py")


def substance(model):
    def numbers(own):
        return (type(own), own.rows.tolist()) if hasattr(own, "rows") else (type(own), getattr(own, "texts", own))

    parts = [
        (v.name, v.domain, v.links, v.role, v.in_time, v.plates, [numbers(v.distribution_at(s)) for s in v.forms])
        for v in model.variables.values()
    ]
    return parts, model.evidence, model.plates, model.cells, model.variables.potentials.keys(), model.marks


@pytest.mark.parametrize("name", [*GALLERY, "odd", "picnic"])
def test_our_script_rebuilds_the_model(name, tmp_path):
    model = odd_network() if name == "odd" else picnic() if name == "picnic" else pgm.load(example_path(name))
    assert substance(rebuilt(model, tmp_path)["model"]) == substance(model)


def test_our_script_rebuilds_models_that_were_edited_at_random(tmp_path):
    for seed in range(6):
        rng, model = random.Random(seed), umbrella()
        for step in range(60):
            with warnings.catch_warnings(action="ignore"), contextlib.suppress(pgm.PGMError):
                model = random_edit(rng, model, ("Table", "Gaussian", "Noisy-OR or MAX", "Formula", "Poisson"))
            if step % 6 == 0:
                assert substance(rebuilt(model, tmp_path)["model"])[0] == substance(model)[0]


def test_pyagrum_runs_its_script(tmp_path):
    gum, model = pytest.importorskip("pyagrum"), odd_network()
    made = rebuilt(model, tmp_path, "pyagrum")
    found = gum.getPosterior(made["model"], evs=made["evidence"], target=ODD[1]).tolist()
    assert found == pytest.approx(pgm.infer(model)[ODD[1]].probabilities)


def test_pgmpy_runs_its_script(tmp_path):
    inference, model = pytest.importorskip("pgmpy.inference"), odd_network()
    made = rebuilt(model, tmp_path, "pgmpy")
    found = inference.VariableElimination(made["model"]).query([ODD[1]], made["evidence"]).values
    assert found == pytest.approx(pgm.infer(model)[ODD[1]].probabilities)


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_the_names_as_they_are(tmp_path):
    pgm.save(edits.add_plate(odd_network(), "N <b>", 2, ODD[:2]), tmp_path / "a.dot")
    svg = subprocess.run(["dot", "-Tsvg", tmp_path / "a.dot"], capture_output=True, check=True, text=True).stdout
    assert all(f">{text}</text>" in svg for text in ("50% &amp; up", "a\\", "N &lt;b&gt;", "lines"))
    assert svg.count('class="edge"') == len(odd_network().arrows)


@pytest.mark.parametrize(
    "text",
    ["[A][C][B|A:C]", '[1] "[A][C][B|A:C]"\n', "  [A][C]\n  [B|A:C]\r\n", 'dag <- model2network("[B|A:C][A][C]")'],
)
def test_a_model_string_as_people_have_it(text, tmp_path):
    (path := tmp_path / "a.txt").write_text(text)
    assert pgm.load(path).variables["B"].parents == ("A", "C")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[A][B|C]", "“C” of B"), ("[A|B][B|A]", "cycle"), ("[A]\n[B|A", "line 2"), ("[A][A]", "Two nodes")],
)
def test_a_broken_model_string_names_the_cause(text, cause, tmp_path):
    (path := tmp_path / "a.txt").write_text(text)
    with pytest.raises(pgm.FileError, match=cause):
        pgm.load(path)


def test_a_model_string_keeps_the_structure_under_odd_names(tmp_path):
    with pytest.warns(pgm.LossWarning, match="is written as"):
        pgm.save(odd_network(), tmp_path / "a.bnstring")
    back = pgm.load(tmp_path / "a.bnstring")
    assert np.array_equal(*([len(v.parents) for v in m.variables.values()] for m in (back, odd_network())))


def test_our_script_keeps_the_costs_of_observing(tmp_path):
    model = edits.set_cost(pgm.Model().add("A").add("B"), "A", 2.5)
    assert [each.cost for each in rebuilt(model, tmp_path)["model"].variables.values()] == [2.5, None]
