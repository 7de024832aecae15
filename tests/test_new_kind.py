"""A new kind of distribution needs one module and one line."""

import subprocess
import sys
from pathlib import Path

import pytest

import pgmstudio as pgm
from pgmstudio.model import specs
from pgmstudio.model.distributions.registry import KINDS
from tests.new_kind import Vote

YES = 0.5 / 2 + 0.5 * (0.2 + 0.7) / 2


def test_a_registered_kind_works_throughout(tmp_path):
    """In a process of its own, since the list is read on import and must not change for other tests."""
    command = [sys.executable, "-m", "tests.test_new_kind", tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def _choose():
    from pgmstudio.gui.kinds import kind_of, with_kind

    model = pgm.Model().add("A", table=[0.2, 0.8]).add("B", table=[0.7, 0.3]).add("V", parents=["A", "B"])
    model = with_kind(model, "V", "Vote")
    assert model.variables["V"].distribution == Vote()
    assert kind_of(model.variables["V"]) == "Vote"
    return model


def _compute(model):
    assert pgm.infer(model)["V"]["yes"] == pytest.approx(YES)
    assert pgm.infer(model, {"V": "yes"})["A"]["yes"] == pytest.approx(0.2 * (0.25 + 0.5 * (1 + 0.7) / 2) / YES)
    assert (pgm.sample(model, 20_000, seed=1)["V"] == "yes").mean() == pytest.approx(YES, abs=0.015)


def _repeat(model):
    model = model.add(
        "W", in_time=True, parents=["W[t-1]", "A"], distribution=specs.blank(Vote), initial=pgm.table([[1, 0], [1, 0]])
    )
    plain = pgm.unroll(model, steps=2)
    last = list(plain.variables)[-1]
    assert plain.variables[last].distribution == Vote()
    assert pgm.infer(plain)[last]["yes"] == pytest.approx(0.25 + 0.5 * (1 + 0.2) / 2)
    return model


def _save(model, folder):
    from pgmstudio.formats.project_schema import json_schema

    model = pgm.edits.set_distribution(model, "V", specs.blank(Vote)._replace(build=lambda _: Vote(0.125)))
    pgm.save(model, folder / "vote.pgms")
    assert pgm.load(folder / "vote.pgms").variables == model.variables
    assert json_schema()["$defs"]["Vote"]["properties"]["kind"] == {"enum": ["vote"]}


def _export(model, folder):
    from pgmstudio.formats import files

    with pytest.raises(pgm.FileError):
        files.SCRIPT.write(model)
    for each in (files.XDSL, files.XMLBIF, files.NET, files.OOBN, files.DNE, files.BIF, files.UAI):
        path = folder / f"vote{each.extensions[0]}"
        assert any("plain tables" in loss for loss in files.write_file(model, path))
        back = files.read_file(path).model
        assert list(back.variables.values())[-1].distribution.rows[:, 0] == pytest.approx([0.75, 0.5, 0.5, 0.25])
    for each in (files.PGMPY, files.PYAGRUM, files.PYMC):
        assert b"0.75" in each.write(model)[0]
    for each in (files.MODEL_STRING, files.DAGITTY, files.DOT):
        assert any("no place for tables" in loss for loss in each.write(model)[1])


if __name__ == "__main__":
    KINDS.append(Vote)
    chosen = _choose()
    _compute(chosen)
    _save(_repeat(chosen), Path(sys.argv[1]))
    _export(chosen, Path(sys.argv[1]))
