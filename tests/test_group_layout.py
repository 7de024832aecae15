"""Each group comes out as a frame that holds only its members and overlaps no other."""

from itertools import combinations

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.intrusions import intrusion_count
from pgmstudio.figure.layout import automatic_layout, with_positions
from pgmstudio.figure.opening import with_collapsed
from pgmstudio.figure.shown import Shown
from pgmstudio.figure.spacing import room_between, switch_view
from pgmstudio.model import edits
from pgmstudio.model.edits.parts import everything
from pgmstudio.model.grouping import contents
from tests.support import SHARED, needs_corpus, random_model


def assert_tidy(model):
    diagram = Diagram(model)
    members = {group: set(contents(model.looks)[group]) for group in diagram.groups}
    assert members
    for group, frame in diagram.groups.items():
        assert {*diagram.nodes.touching(frame.bounds), *diagram.notes.touching(frame.bounds)} == members[group]
    for a, b in combinations(members, 2):
        p, q = diagram.groups[a].bounds, diagram.groups[b].bounds
        assert members[a] & members[b] or p[2] < q[0] or q[2] < p[0] or p[3] < q[1] or q[3] < p[1]
    assert all(room_between(a, b, 0) >= 1 for a, b in combinations(diagram.outlines(everything(model)).values(), 2))


def tangled(seed):
    rng, model = np.random.default_rng(seed), random_model(seed, nodes=16)
    model = edits.place(model, {name: tuple(rng.integers(0, 5, 2) * 90) for name in model.variables})
    model = edits.add_note(edits.add_note(model, "one", (0, 0)), "two", (90, 90))
    owners = dict(zip([*model.variables, 1, 2], rng.integers(6, size=18), strict=True))
    for number in range(5):
        inside = str(rng.choice(["", "", *model.looks.groups]))
        model = edits.add_group(model, f"Group {number}", [k for k in owners if owners[k] == number], inside=inside)
    return model


@pytest.mark.parametrize("seed", range(8))
def test_groups_are_tidy_on_import_on_layout_and_in_each_view(seed):
    for model in (with_positions(tangled(seed)), automatic_layout(tangled(seed))):
        assert_tidy(model)
        assert_tidy(model := switch_view(model, "notation"))
        assert_tidy(automatic_layout(model))
        assert_tidy(switch_view(model, "bars"))


def test_a_tidy_diagram_is_left_as_it_is():
    model = automatic_layout(tangled(0))
    assert with_positions(model).looks == model.looks


def test_groups_in_time():
    model = pgm.Model().add("S")
    for name, parents in {"A": ["A[t-1]", "S"], "B": ["A"], "C": ["A"], "D": ["B", "C"]}.items():
        model = model.add(name, parents=parents, in_time=True)
    model = automatic_layout(edits.add_group(edits.add_group(model, "One", "AD"), "Two", "BC"))
    for each in (model, switch_view(model, "notation")):
        assert_tidy(each)
        assert not intrusion_count(Diagram(each))


@needs_corpus
def test_submodels_keep_their_shape():
    model = pgm.load(SHARED / "corpus" / "xdsl" / "gisodal__Table_15.06.xdsl")
    closed = with_positions(model)
    assert len(Shown(closed).boxes.keys) == len(model.looks.groups)
    assert_tidy(shown := with_collapsed(closed, model.looks.groups, False))
    old, new = (
        np.array([each.looks.positions[n] for n in contents(model.looks)["Access"] if isinstance(n, str)])
        for each in (model, shown)
    )
    np.testing.assert_allclose(new - new[0], (old - old[0]) * np.ptp(new[:, 1]) / np.ptp(old[:, 1]), atol=0.05)
