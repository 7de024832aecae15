import json
from itertools import pairwise

import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.cli import main
from pgmstudio.formats.examples import GALLERY, example_path

BASE = (
    pgm.Model()
    .add("A", table=[0.2, 0.8])
    .add("B", table=[0.5, 0.5])
    .add("C", parents=["A", "B"], table=[[0.9, 0.1], [0.7, 0.3], [0.4, 0.6], [0.1, 0.9]])
)


def test_another_order_is_no_change():
    other = edits.reorder_states(edits.reorder_parents(BASE, "C", ["B", "A"]), "A", ["no", "yes"])
    assert not pgm.compare(BASE, edits.reorder_states(other, "C", ["no", "yes"])).changes


def test_each_change_has_its_own_effect():
    later = edits.set_cells(edits.set_cells(BASE, "A", [0], [0], 0.3), "C", [3], [0], 0.4)
    found = pgm.compare(BASE, later, "C")
    assert [(each.nodes, each.size, each.effect) for each in found.changes] == [
        (("C",), pytest.approx(0.3), pytest.approx(0.8 * 0.5 * 0.3)),
        (("A",), pytest.approx(0.1), pytest.approx(0.1 * (0.8 - 0.25))),
    ]
    assert found.changes[0].text == "P(C = yes | A = no, B = no) from 0.1 to 0.4"
    assert found.shifts[0] == ("C", "yes", pytest.approx(0.36), pytest.approx(0.52))


def test_structure_states_and_kinds():
    later = edits.add_arrow(edits.add_state(BASE, "B", "maybe").add("D"), "D", "C")
    assert [each.text for each in pgm.compare(BASE, later).changes] == ["D", "D → C", "B gained maybe"]
    assert pgm.compare(BASE, edits.reverse_arrow(BASE, "A", "C")).changes[0].kind.startswith("Arrow")
    assert pgm.compare(BASE, edits.set_role(BASE, "A", "decision")).changes[0].text == "A: from table to decision"
    with pytest.raises(pgm.InvalidQuery, match="earlier version cannot answer"):
        pgm.compare(BASE, later, "D")


def test_any_two_examples_compare():
    models = [pgm.load(example_path(name)) for name in GALLERY]
    for first, second in pairwise(models):
        assert pgm.compare(first, second).changes and not pgm.compare(first, first).changes


def test_a_continuous_change_on_the_command_line(tmp_path, capsys):
    for name, mean in (("a", 1), ("b", 3)):
        pgm.save(pgm.Model().add("X", distribution=pgm.gaussian(mean, sd=2)), tmp_path / f"{name}.pgms")
    assert not main(["compare", str(tmp_path / "a.pgms"), str(tmp_path / "b.pgms"), "-t", "X", "--json"])
    found = json.loads(capsys.readouterr().out)
    assert found["changes"][0]["effect"] == 2 and [(s["before"], s["after"]) for s in found["shifts"]] == [
        (1, 3),
        (2, 2),
    ]
