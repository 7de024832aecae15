import pickle

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.model.looks import Selection
from pgmstudio.model.numbers import format_log_probability, format_percent, format_probability, parse_number
from tests.support import enumerate_joint, example, random_evidence, random_model


def beliefs(model):
    return {(n, s): p for n, marginal in pgm.infer(model).items() for s, p in marginal.to_dict().items()}


def rows(model, name):
    return model.variables[name].distribution.rows.tolist()


def marks(model, name):
    return model.variables[name].distribution.invented.tolist()


@pytest.mark.parametrize("seed", range(15))
def test_these_edits_move_no_posterior(seed):
    model, rng = random_model(seed, zeros=0), np.random.default_rng(seed)
    for name, finding in random_evidence(model, rng).items():
        model = edits.set_finding(model, name, finding)
    before = beliefs(model)
    for name in [name for name in model.variables if not isinstance(model.evidence.get(name), pgm.Intervention)]:
        model = edits.add_state(model, name, "new")
    for name, variable in model.variables.items():
        model = edits.reorder_states(model, name, rng.permutation(variable.states).tolist())
        model = edits.reorder_parents(model, name, rng.permutation(variable.parents).tolist())
    model = edits.add_arrow(model.add("extra"), "extra", "v5")
    model = edits.rename_node(edits.rename_node(model, "v1", "other"), "other", "v1")
    model = edits.rename_state(edits.rename_state(model, "v2", "s0", "other"), "v2", "other", "s0")
    after = beliefs(model)
    assert {key: after[key] for key in before} == pytest.approx(before, abs=1e-12)


def test_a_new_parent_is_marked_and_removing_it_restores_the_numbers_exactly():
    model = example("student")
    wider = edits.add_arrow(model, "SAT", "Letter")
    assert marks(wider, "Letter") == [True] * 6
    assert rows(edits.remove_arrow(wider, "SAT", "Letter", [0.3, 0.7]), "Letter") == rows(model, "Letter")


def test_removing_a_parent_averages_by_its_prior_or_else_marks_the_rows():
    model = example("burglary")
    known = edits.remove_arrow(model, "Earthquake", "Alarm", [0.002, 0.998])
    assert rows(known, "Alarm")[1][0] == pytest.approx(0.002 * 0.29 + 0.998 * 0.001)
    assert marks(known, "Alarm") == [False, False]
    guessed = edits.remove(model, Selection(("Earthquake",)))
    assert rows(guessed, "Alarm")[1][0] == pytest.approx(0.1455)
    assert marks(guessed, "Alarm") == [True, True]


def test_a_new_state_marks_only_the_childs_new_rows():
    model = edits.add_state(example("burglary"), "Alarm", "broken")
    assert [row[2] for row in rows(model, "Alarm")] == [0] * 4
    assert (marks(model, "Alarm"), marks(model, "John")) == ([False] * 4, [False, False, True])


def test_merging_states_keeps_every_prior_and_the_finding():
    model = edits.set_finding(example("student"), "Grade", "B")
    prior = pgm.infer(model, {})
    merged = edits.merge_states(model, "Grade", ["A", "B"], "pass", prior["Grade"].probabilities)
    assert merged.evidence["Grade"] == pgm.Observed("pass")
    assert pgm.infer(merged, {})["Grade"]["pass"] == pytest.approx(1 - prior["Grade"]["C"])
    assert pgm.infer(merged, {})["Letter"]["weak"] == pytest.approx(prior["Letter"]["weak"])


def test_removing_a_state_shares_out_its_probability_and_leaves_drafts_as_typed():
    table = [[0.2, 0.3, 0.5], [0, 0, 1], [0.4, 0.6, 0], [0.1, 0.1, 0.1]]
    model = pgm.Model().add("P", range(4)).add("A", list("abc"), parents=["P"], table=table)
    model = edits.remove_state(edits.set_finding(model, "A", "c"), "A", "c")
    assert rows(model, "A") == [[0.4, 0.6], [0.5, 0.5], [0.4, 0.6], [0.1, 0.1]]
    assert (marks(model, "A"), model.evidence) == ([True, True, False, False], {})


def test_typing_fills_in_the_complement_as_on_paper():
    model = edits.set_cells(pgm.Model().add("P").add("A", parents=["P"]), "A", [0], [0], 0.95)
    assert (rows(model, "A"), marks(model, "A")) == ([[0.95, 0.05], [0.5, 0.5]], [False, True])
    both = edits.set_cells(model, "A", [1, 1], [0, 1], [30, 10])
    assert rows(both, "A")[1] == [30, 10]
    assert rows(edits.normalise_rows(both, "A"), "A") == [[0.95, 0.05], [0.75, 0.25]]


def test_a_cycle_is_refused_and_shown():
    with pytest.raises(pgm.CycleError, match="Burglary → Alarm → Mary → Burglary"):
        edits.add_arrow(example("burglary"), "Mary", "Burglary")


def test_a_table_past_the_limit_is_refused_with_the_figure():
    model = pgm.Model().add("A", range(4000)).add("B", range(4000))
    with pytest.raises(pgm.TooLarge, match="16,000,000 entries"):
        edits.add_arrow(model, "A", "B")


def test_a_pasted_copy_is_the_same_distribution_under_new_names():
    model = example("sprinkler")
    joined, added = edits.paste(model, edits.extract(model, Selection(tuple(model.variables))))
    assert added.nodes == ("Cloudy 2", "Sprinkler 2", "Rain 2", "Wet grass 2")
    np.testing.assert_allclose(pgm.joint(joined, added.nodes).values, enumerate_joint(model))


def test_a_model_cannot_be_changed_in_place():
    model = pickle.loads(pickle.dumps(example("burglary")))
    with pytest.raises(ValueError, match="read-only"):
        model.variables["John"].distribution.rows[0, 0] = 1
    with pytest.raises(TypeError, match="never changes"):
        model.variables["X"] = None
    assert edits.move(model, Selection(("John",)), 5, 5).variables is model.variables


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda m: m.add("A"), "already"),
        (lambda m: m.add(" "), "needs a name"),
        (lambda m: m.add("B", ["x", "x"]), "two states"),
        (lambda m: m.add("B", "low high"), "list of names"),
        (lambda m: m.add("B", parents=["Z"]), "no node"),
        (lambda m: m.add("B", list("xyz"), parents=["A"], table=np.ones((3, 2))), r"shape \(2, 3\)"),
        (lambda m: m.add("B", table=[-0.1, 1.1]), "negative"),
        (lambda m: m.add("B", table=[np.nan, 1]), "NaN"),
    ],
)
def test_building_mistakes_are_named(build, message):
    with pytest.raises(pgm.PGMError, match=message):
        build(pgm.Model().add("A"))


@pytest.mark.parametrize("text", ["0.25", ".25", "0,25", "25%", " 25 % ", "1/4", "2.5e-1", "1 / 4"])
def test_ways_to_type_a_quarter(text):
    assert parse_number(text) == 0.25


@pytest.mark.parametrize("text", ["", "-0.1", "1/0", "nan", "inf", "1e999", "0.2.5", "two"])
def test_what_is_no_probability(text):
    with pytest.raises(pgm.PGMError):
        parse_number(text)


def test_what_is_uncertain_never_shows_as_certain():
    assert [format_percent(p) for p in (0, 1e-9, 0.99999, 1)] == ["0%", "<0.01%", ">99.9%", "100%"]
    assert [format_probability(p) for p in (1e-9, 1 - 1e-9)] == ["1e-09", ">0.999999"]
    assert format_log_probability(np.log(2.5) - 1000 * np.log(10)) == "2.5e-1000"
