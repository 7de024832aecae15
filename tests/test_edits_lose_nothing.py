"""Edits whose side effects could move a posterior, lose data, or give a project that does not open."""

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.formats import project, project_data
from pgmstudio.model.domains import Discrete
from pgmstudio.model.edits.domains import with_domain
from pgmstudio.model.edits.kinds import cut_into_states
from pgmstudio.model.edits.parts import everything
from pgmstudio.model.edits.regions import place_region
from pgmstudio.model.edits.ties import share
from pgmstudio.model.looks import Selection
from pgmstudio.model.observations import finding_on
from pgmstudio.model.tabulation import tabulate


def reopened(model):
    return project.read(project.write(model)[0].decode())[0]


def sized_by_parameter():
    model = pgm.Model().add("K", distribution=pgm.parameter(2)).add("L", distribution=pgm.parameter(3))
    model = edits.add_plate(edits.add_plate(model, "Outer", 2), "Inner", "K")
    model = model.add("x", distribution=pgm.gaussian(0, sd=1), plates=["Outer", "Inner"])
    return edits.set_finding(model, "x", [[1, 2], [3, 4]])


def data_of(model):
    return [finding_on(model, f"x[{outer},{inner}]").value[0] for outer in (0, 1) for inner in (0, 1)]


@pytest.mark.parametrize(
    ("change", "size"),
    [
        (lambda m: edits.remove(m, Selection(("K",))), 2),
        (lambda m: edits.remove_table(m, "K"), 2),
        (lambda m: edits.set_table(m, "K"), 2),
        (lambda m: edits.set_distribution(m, "K", pgm.gaussian()), 2),
        (lambda m: edits.set_texts(m, "K", ["L + 1"]), 2),
        (lambda m: edits.set_role(m, "K", "decision"), 2),
        (lambda m: edits.set_role(m, "K", "utility"), 2),
        (lambda m: edits.set_in_time(m, "K"), 2),
        (lambda m: edits.set_distribution(m, "K", pgm.parameter(3)), "K"),
        (lambda m: edits.tie(m, ["L", "K"]), "K"),
        (lambda m: edits.set_parameter(share(m, "K", m.variables["L"].distribution), "K", 3), "K"),
    ],
)
def test_data_outlives_a_change_to_the_parameter_that_sizes_its_plate(change, size):
    changed = change(edits.clear_evidence(edits.save_case(sized_by_parameter(), "Seen")))
    assert changed.plates["Inner"].size == size
    assert data_of(edits.apply_case(reopened(changed), "Seen")) == [1, 2, 3, 4]


def test_a_plate_with_data_only_in_a_case_still_needs_a_size():
    model = edits.clear_evidence(edits.save_case(sized_by_parameter(), "Seen"))
    with pytest.raises(pgm.InvalidModel, match="have data"):
        edits.describe_plate(model, "Inner", size="Q")
    with pytest.raises(pgm.InvalidModel, match="cannot be 0"):
        edits.set_parameter(model, "K", 0)


def test_a_paste_keeps_the_data_of_a_plate_that_a_pasted_parameter_sizes():
    model = sized_by_parameter()
    assert data_of(edits.paste(pgm.Model(), edits.extract(model, everything(model)))[0]) == [1, 2, 3, 4]


def test_a_clipping_opens_though_a_case_was_pinned():
    model = edits.pin_case(edits.save_case(pgm.Model().add("A"), "Seen"), "Seen")
    part = edits.extract(model, everything(model)).model
    assert reopened(part) == part


def test_pasted_nodes_stay_tied_beside_another_tie_of_that_name():
    ours, theirs = (edits.tie(pgm.Model().add("A", table=[p, 1 - p]).add("B"), ["A", "B"]) for p in (0.25, 0.5))
    joined = edits.paste(ours, edits.extract(theirs, everything(theirs)))[0]
    assert list(joined.variables.ties.values()) == [["A", "B"], ["A 2", "B 2"]]


def test_a_tied_node_becomes_a_parameter_alone():
    model = pgm.Model().add("A", distribution=pgm.gaussian(0, sd=1)).add("B", distribution=pgm.gaussian())
    model = edits.set_distribution(edits.set_finding(edits.tie(model, ["A", "B"]), "B", 2), "A", pgm.parameter())
    assert reopened(model) == model
    assert not model.variables["B"].is_parameter


def test_autosave_keeps_the_frames_of_plates_with_data():
    model = place_region(sized_by_parameter(), "Outer", (0, 0, 300, 200))
    rest = project.write(project_data.without_data(model))[0].decode()
    assert project.read(rest, project_data.write_data(model))[0] == model


def picking():
    model = edits.add_plate(pgm.Model().add("z", ["a", "b", "c"], table=[0.2, 0.3, 0.5]), "K", 3)
    model = edits.set_finding(model.add("mu", distribution=pgm.parameter(), plates=["K"]), "mu", [1, 10, 100])
    return model.add("x", distribution=pgm.formula("mu[z]"))


def test_picked_instances_follow_the_order_of_the_states():
    model = edits.add_plate(edits.describe_plate(picking(), "K", instances="ABC"), "N", 2)
    model = edits.set_combinations(model.add("y", plates=["K", "N"]), ["N", "K"], [[0, 0], [0, 1], [1, 1], [0, 2]])
    model = edits.reorder_states(edits.set_finding(model, "y[1,1]", "no"), "z", ["b", "c", "a"])
    assert pgm.infer(pgm.unroll(model))["x"].mean == pytest.approx(0.2 * 1 + 0.3 * 10 + 0.5 * 100)
    assert (model.plates["K"].instances, finding_on(model, "y[0,1]").state) == (("B", "C", "A"), "no")


def test_states_that_pick_in_step_with_another_node_are_not_reordered():
    model = picking().add("w", ["a", "b", "c"]).add("y", distribution=pgm.formula("mu[w]"))
    with pytest.raises(pgm.InvalidModel, match="cannot be reordered"):
        edits.reorder_states(model, "z", ["b", "c", "a"])


@pytest.mark.parametrize(
    ("states", "change"),
    [
        (["ill", "well"], lambda m: edits.reorder_states(m, "x", ["well", "ill"])),
        (["no", "yes"], lambda m: edits.rename_state(m, "x", "no", "well")),
    ],
)
def test_a_count_goes_on_counting_the_same_state(states, change):
    model = edits.add_plate(pgm.Model(), "N", 2).add("x", states, table=[0.1, 0.9], plates=["N"])
    model = model.add("y", parents=["any(x)"], table=[[1, 0], [0, 1]])
    before, after = (pgm.infer(pgm.unroll(each))["y"].probabilities for each in (model, change(model)))
    np.testing.assert_allclose(after, before)


def test_a_typo_in_the_formula_of_a_vector_costs_no_weights_or_findings():
    model = pgm.Model().add("v", distribution=pgm.formula("[1, 2]"))
    model = edits.set_finding(model.add("y", parents=["v"], distribution=pgm.gaussian(0, [3, 4], sd=1)), "v", [1, 2])
    assert edits.set_texts(edits.set_texts(model, "v", ["[1, 2"]), "v", ["[1, 2]"]) == model


def test_a_fixed_first_slice_keeps_the_findings():
    model = pgm.Model().add("x", in_time=True, parents=["x[t-1]"], distribution=pgm.gaussian(0, [1], sd=1))
    model = edits.set_finding(model, "x", [None, 2])
    assert edits.set_distribution(model, "x", pgm.parameter(), 0).evidence == model.evidence


def test_a_vector_follows_a_parameter_that_is_replaced():
    model = edits.set_length(sized_by_parameter().add("w", distribution=pgm.gaussian()), "w", "L")
    assert edits.set_distribution(model, "L", pgm.parameter(5)).variables["w"].domain.length == 5


def test_a_utility_stays_one_number():
    model = edits.set_role(pgm.Model().add("U"), "U", "utility")
    with pytest.raises(pgm.InvalidModel):
        edits.set_length(model, "U", 2)
    with pytest.raises(pgm.InvalidModel):
        cut_into_states(model, "U", [-np.inf, 0, np.inf], [-1, 1])


def test_a_vector_s_finding_is_not_taken_for_its_first_element():
    model = edits.set_finding(pgm.Model().add("v", distribution=pgm.gaussian(length=2)), "v", [1, 0])
    assert not with_domain(model, "v", Discrete(("0", "1"))).evidence


def test_a_plate_named_after_its_parameter_keeps_that_size_when_renamed():
    model = edits.rename_plate(edits.rename_plate(sized_by_parameter(), "Inner", "K"), "K", "Topics")
    assert data_of(reopened(model)) == [1, 2, 3, 4]


@pytest.mark.parametrize("text", ["v[0] * [1, 2, 7]", "[v, 0.7]", "([0.1 if true else 1, max(v), sum(0, 0.7)])"])
def test_a_formula_of_probabilities_follows_many_edits_to_the_states(text):
    model, known = pgm.Model().add("v", distribution=pgm.gaussian(length=2)), {"v": np.array([[0.1, 0.2]])}
    model = model.add("z", ["a", "b", "c"], distribution=pgm.family("categorical", p=text))
    for _ in range(10):
        first, *others = model.variables["z"].states
        model = edits.reorder_states(model, "z", [*others, first])
    np.testing.assert_allclose(tabulate(model.variables, "z", known), [[0.2, 0.7, 0.1]])
    merged = edits.merge_states(model, "z", ["a", "b"], "ab")
    np.testing.assert_allclose(tabulate(merged.variables, "z", known), [[0.3, 0.7]])


def tied_formulas():
    model = pgm.Model().add("a", ["0", "1"], table=[0.5, 0.5]).add("b", ["1", "2"], table=[0.5, 0.5])
    model = model.add("A", distribution=pgm.family("bernoulli", p="a / 4")).add("B", parents=["b"])
    return edits.tie(model, ["A", "B"])


@pytest.mark.parametrize("change", [lambda m: edits.add_state(m, "b", "3"), lambda m: edits.add_arrow(m, "a", "B")])
def test_a_table_is_not_shared_with_a_tied_node_that_has_outgrown_it(change):
    model = edits.set_table(change(tied_formulas()), "A")
    assert reopened(model) == model


def test_a_formula_that_becomes_a_table_leaves_tied_nodes_their_numbers():
    assert pgm.infer(edits.convert_to_table(tied_formulas(), "A"))["B"].probabilities[0] == pytest.approx(1.5 / 4)
