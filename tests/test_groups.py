"""Groups that collapse and open, and the neighbourhood of a node."""

import random
from itertools import combinations

import networkx as nx
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.figure import styles
from pgmstudio.figure.drawing import draw
from pgmstudio.figure.intrusions import intrusion_count
from pgmstudio.figure.layout import automatic_layout
from pgmstudio.figure.marks import Link, Shape
from pgmstudio.figure.neighbourhood import Neighbourhood, beyond, cut_out, nodes_in
from pgmstudio.figure.opening import with_collapsed, with_members_added
from pgmstudio.figure.shown import Shown
from pgmstudio.figure.spacing import switch_view
from pgmstudio.figure.svg import to_svg
from pgmstudio.figure.tikz import to_tikz
from pgmstudio.figure.unfolding import with_unfolding
from pgmstudio.formats.examples import example_path
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.grouping import contents, hiding_of, straddled_region
from pgmstudio.model.looks import Selection


def network(seed, count=14):
    rng, model = random.Random(seed), pgm.Model()
    for number in range(count):
        model = model.add(f"N{number}", parents=rng.sample(list(model.variables), min(number, rng.randrange(3))))
    return automatic_layout(model)


def grouped(seed):
    rng, model = random.Random(seed), network(seed)
    for name in "ABCD":
        pool = rng.choice([list(model.variables), *contents(model.looks).values()])
        model = edits.group_selection(model, name, Selection(tuple(rng.sample(pool, min(len(pool), 4)))))
    return model


def meet(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def assert_nothing_covered(model):
    shown = Shown(model)
    solid = [*shown.nodes.shapes.values(), *shown.boxes.shapes.values()]
    assert not any(meet(a.bounds, b.bounds) for a, b in combinations(solid, 2))
    for group, frame in shown.groups.items():
        under = {name for name in model.variables if meet(shown.standing_for(name).bounds, frame.bounds)}
        assert under == set(contents(model.looks)[group])


def test_groups_nest_by_what_is_selected():
    model = edits.group_selection(network(0), "A", Selection(("N0", "N1", "N2")))
    model = edits.group_selection(model, "B", Selection(("N0", "N1")))
    model = edits.group_selection(model, "C", Selection(("N3",), groups=("A",)))
    assert [(name, group.inside) for name, group in model.looks.groups.items()] == [("C", ""), ("A", "C"), ("B", "A")]
    assert edits.ungroup(model, "A").looks.group_of == {"N0": "B", "N1": "B", "N2": "C", "N3": "C"}
    assert edits.rename_group(model, "A", "Z").looks.groups["B"].inside == "Z"
    assert list(edits.leave_group(model, Selection(("N0", "N1"))).looks.groups) == ["C", "A"]
    assert list(edits.remove(model, Selection(groups=("A",))).looks.groups) == ["C"]
    with pytest.raises(pgm.PGMError, match="inside itself"):
        edits.move_to_group(model, "B", Selection(groups=("C",)))
    with pytest.raises(pgm.PGMError, match="already is a group"):
        edits.rename_group(model, "A", "B")
    with pytest.raises(pgm.PGMError, match="no group called"):
        edits.set_collapsed(model, "Q")


@pytest.mark.parametrize("seed", range(8))
def test_boxes_keep_every_arrow_and_cover_nothing(seed, tmp_path):
    rng, start = random.Random(seed), grouped(seed)
    model = automatic_layout(edits.set_collapsed(start, start.looks.groups))
    for _ in range(8):
        shown = Shown(model)
        assert_nothing_covered(model)
        crossing = [arrow for arrow in model.arrows if shown.end(arrow[0]) != shown.end(arrow[1])]
        assert sorted([*shown.arrows.keys, *(a for each in shown.bundled.values() for a in each)]) == sorted(crossing)
        for bundle, ((tail, head), *_) in shown.bundled.items():
            assert shown.standing_for(tail).distance(shown.bundles[bundle].start) == pytest.approx(0, abs=1e-6)
            assert shown.standing_for(head).distance(shown.bundles[bundle].end) == pytest.approx(0, abs=1e-6)
        model = with_collapsed(model, [rng.choice(list(model.looks.groups))], rng.random() < 0.3)
        model = switch_view(model, rng.choice(["bars", "notation"])) if rng.random() < 0.3 else model
    assert model.variables is start.variables
    pgm.save(model, tmp_path / "groups.pgms")
    assert pgm.load(tmp_path / "groups.pgms") == model


def test_layout_counts_a_box_as_one_node_and_a_new_member_leaves_it_in_place():
    model = edits.add_group(network(1, 40), "Most", [f"N{n}" for n in range(2, 40)], collapsed=True)
    shown = Shown(model := automatic_layout(model))
    left, top, right, bottom = shown.bounds()
    assert max(right - left, bottom - top) < 600
    after = Shown(with_members_added(model, "Most", Selection(("N0",))))
    assert after.nodes.keys == ["N1"] and after.boxes["Most"].centre == pytest.approx(shown.boxes["Most"].centre)


def test_a_copied_group_is_pasted_as_a_group():
    model = edits.add_group(edits.add_note(network(2), "Hello", (0, 0)), "A", ["N0", 1], collapsed=True)
    model = edits.add_group(edits.add_group(model, "B", ["N1"], inside="A"), "Other", ["N5", "N6"])
    joined, _ = edits.paste(model, edits.extract(model, Selection(("N5",), groups=("A",))))
    assert list(joined.looks.groups) == ["A", "B", "Other", "A 2", "B 2"]
    assert len(hiding_of(joined).boxes["A 2"]) == 3 and joined.looks.group_of[2] == "A 2"


@pytest.mark.parametrize("example", ["lda", "umbrella"])
def test_groups_beside_plates_and_time_are_true_or_refused(example):
    start, rng, outcomes = with_unfolding(pgm.load(example_path(example)), "slices"), random.Random(0), set()
    names = list(start.variables)
    for members in [names, *(rng.sample(names, rng.randint(1, len(names))) for _ in range(10))]:
        model = edits.add_group(start, "G", members)
        outcomes.add(is_refused := straddled_region(model, members) is not None)
        if is_refused:
            with pytest.raises(pgm.PGMError, match="cannot be collapsed"):
                edits.set_collapsed(model, "G")
            assert not Shown(edits.add_group(start, "G", members, collapsed=True)).boxes.keys
            continue
        closed = with_collapsed(model, ["G"], True)
        assert set(Shown(closed).nodes.keys) == set(names) - set(members) and "G" in to_tikz(draw(closed))
        for each in (closed, with_collapsed(closed, ["G"], False), automatic_layout(closed)):
            assert not intrusion_count(Shown(each))
    assert outcomes == {True, False}


def test_a_loop_in_time_is_drawn_beside_a_box():
    model = pgm.Model().add("Season").add("Rain", parents=["Season", "Rain[t-1]"], in_time=True)
    shown = Shown(automatic_layout(edits.add_group(model, "Climate", ["Season"], collapsed=True)))
    assert (len(shown.arrows.keys), list(shown.bundled.values())) == (1, [[("Season", "Rain")]])


@pytest.mark.parametrize("shows_factors", [False, True])
def test_a_figure_shows_the_box_unless_part_of_it_is_asked_for(shows_factors):
    model = edits.add_group(pgm.load(example_path("student")), "Exam", ["Grade", "Difficulty"], collapsed=True)
    model = with_looks(model, shows_factors=shows_factors)
    drawing = draw(model)
    names = {mark.name for mark in drawing.marks if isinstance(mark, Shape)}
    assert "Grade" not in names and all(set(m.ends) <= names for m in drawing.marks if isinstance(m, Link))
    assert "2 nodes" in to_tikz(drawing) and "Exam" in to_svg(drawing)
    assert "Grade" in {mark.name for mark in draw(model, Selection(("Grade",))).marks if isinstance(mark, Shape)}


@pytest.mark.filterwarnings("ignore::pgmstudio.LossWarning")
def test_submodels_arrive_collapsed_where_their_icons_were(tmp_path):
    model = automatic_layout(edits.set_collapsed(start := grouped(3), start.looks.groups))
    pgm.save(model, tmp_path / "groups.xdsl")
    back = pgm.load(tmp_path / "groups.xdsl")
    assert (back.looks.groups, back.looks.group_of) == (model.looks.groups, model.looks.group_of)
    shifts = [Shown(back).standing_for(name).x - Shown(model).standing_for(name).x for name in model.variables]
    assert max(shifts) - min(shifts) <= 2


def test_arrows_into_a_decision_are_dashed():
    model = pgm.Model().add("Sky").add("Go", parents=["Sky"]).add("Wet", parents=["Go"])
    marks = draw(automatic_layout(edits.set_role(model, "Go", "decision"))).marks
    assert {mark.ends: mark.style for mark in marks if isinstance(mark, Link)} == {
        ("Sky", "Go"): styles.INFORMATION,
        ("Go", "Wet"): styles.ARROW,
    }


@pytest.mark.parametrize("seed", range(3))
def test_neighbourhoods_agree_with_networkx(seed):
    model = network(seed, 25)
    graph = nx.DiGraph(model.arrows)
    graph.add_nodes_from(model.variables)
    for node in list(model.variables)[::4]:
        assert nodes_in(model, Neighbourhood(node, 0)) == {node, *nx.moral_graph(graph)[node]}
        for steps in (1, 2):
            names = nodes_in(model, Neighbourhood(node, steps))
            assert names == set(nx.ego_graph(graph, node, steps, undirected=True))
            assert sum(beyond(model, names).values()) == nx.cut_size(graph.to_undirected(), names)
            part = cut_out(model, names, node)
            assert set(part.arrows) == set(graph.subgraph(names).edges)
            assert_nothing_covered(part)
            assert not any(variable.distribution for variable in part.variables.values())
