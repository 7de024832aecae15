"""Projects as version 1 saved them. They are never written again: a later version must open them as they are."""

import json
import pickle
from dataclasses import replace

import msgspec
import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.formats import project, project_schema
from pgmstudio.model.learning import Learning
from tests.support import ROOT

FOLDER = ROOT / "tests" / "format"
SAVED = sorted(FOLDER.glob("version-1*.pgms"))


def _declared(kind, found):
    if isinstance(kind, msgspec.inspect.StructType):
        if (kind.cls, None) not in found:
            found |= {(kind.cls, None), *((kind.cls, field.name) for field in kind.fields)}
            for field in kind.fields:
                _declared(field.type, found)
    else:
        inner = [getattr(kind, name, None) for name in ("type", "item_type", "value_type")]
        for each in filter(None, (*inner, *getattr(kind, "types", ()))):
            _declared(each, found)
    return found


def _used(value, raw):
    if isinstance(value, msgspec.Struct):
        yield type(value), None
        for name in raw.keys() - {"kind"}:
            yield type(value), name
            yield from _used(getattr(value, name), raw[name])
    elif isinstance(value, dict | list | tuple):
        pairs = (
            zip(value.values(), raw.values(), strict=True) if isinstance(value, dict) else zip(value, raw, strict=True)
        )
        for pair in pairs:
            yield from _used(*pair)


def test_together_they_use_every_field_of_the_schema():
    texts = [path.read_bytes() for path in SAVED]
    used = {
        e for text in texts for e in _used(msgspec.json.decode(text, type=project_schema.Project), json.loads(text))
    }
    assert used == _declared(msgspec.inspect.type_info(project_schema.Project), set())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_each_is_saved_again_byte_for_byte_even_from_a_worker(path):
    model = pgm.load(path)
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert project.write(each) == (path.read_bytes(), [])


def test_the_kinds_answer_as_recorded():
    model = pgm.load(FOLDER / "version-1.pgms")
    found = pgm.infer(model, targets=[name for name in model.variables if "Sketch" not in name])
    firsts = {"Rain": 0.824031, "Level": 0, "Right": 0.889744, "Both": 0.889744, "Alarm": 0.092298, "Fan": 0.622459}
    firsts |= {"Switch": 0, "Survey": 0.3, "Seen": 0.5, "Spin B": 5 / 12}
    assert {name: found[name].probabilities[0] for name in firsts} == pytest.approx(firsts, abs=1e-6)
    assert [found[name].mean for name in ("Twice", "Wait", "Forced")] == pytest.approx([31, 2, 3])
    assert found.log_evidence == pytest.approx(-6.664802373)
    assert not pgm.d_separated(model, "Sketch A", "Sketch B")


@pytest.mark.parametrize(("name", "log_evidence"), [("time", -3.966436953), ("plates", -2.188409623)])
def test_what_repeats_answers_as_recorded(name, log_evidence):
    model = pgm.load(FOLDER / f"version-1-{name}.pgms")
    found, plain = pgm.infer(model), pgm.infer(pgm.unroll(model))
    assert [found.log_evidence, plain.log_evidence] == pytest.approx([log_evidence] * 2)
    node = "Rain" if name == "time" else "Good"
    np.testing.assert_allclose(found[node].probabilities[1], plain[f"{node}[1]"].probabilities)


def test_the_decision_answers_as_recorded():
    assert pgm.solve(pgm.load(FOLDER / "version-1-decisions.pgms")).expected_utility == pytest.approx(85.4)


def test_a_rule_about_a_node_that_is_gone_does_not_spoil_the_file():
    model = replace(pgm.Model().add("A"), learning=Learning(locked=("A", "B")))
    assert project.read(project.write(model)[0].decode())[0].learning.locked == ("A",)
