"""What the lessons tell their readers they will see."""

import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.figure.parameter_counts import parameter_counts
from pgmstudio.formats.examples import example_path
from pgmstudio.model.looks import Selection


def lesson(name):
    return pgm.load(example_path(name))


def parameters(model):
    return parameter_counts(model).shared


def first(model, name, evidence):
    return pytest.approx(pgm.infer(model, evidence)[name].probabilities[0])


def test_the_counts_of_parameters():
    chain = lesson("counting-parameters")
    tied, loose = (
        edits.tie(chain, list(chain.variables)[1:]),
        edits.remove(chain, Selection(arrows=tuple(chain.arrows))),
    )
    counts = map(parameters, (lesson("chain-rule"), lesson("missing-arrows"), chain, tied, loose))
    assert list(counts) == [7, 13, 20, 8, 8]


def test_a_reversed_arrow_moves_no_bar():
    model = lesson("chain-rule")
    turned = edits.reverse_arrow(model, "Frost", "Late bus")
    assert all(pgm.infer(turned)[name].probabilities[0] == first(model, name, {}) for name in model.variables)


def test_the_urn():
    assert (first(lesson("factors"), "Ball", {}), first(lesson("factors"), "Urn", {"Ball": "red"})) == (0.6, 2 / 3)


def test_the_trail_opens_and_closes():
    given = [], ["Mop out"], ["Mop out", "Summer"], ["Mop out", "Swimming"]
    found = [pgm.d_separated(lesson("active-trails"), "Ice cream", "Leak", given=each) for each in given]
    assert found == [True, False, True, True]


def test_a_bad_order_needs_more_arrows():
    assert len(pgm.minimal_imap(lesson("independence-maps"), ["Fever", "Ache", "Flu"]).arrows) == 3


def test_a_copy_is_counted_twice():
    model, both = lesson("naive-bayes"), {"Looks red": "yes", "Red in photo": "yes"}
    mended = edits.set_cells(edits.add_arrow(model, *both), "Red in photo", range(4), [0] * 4, [1, 0, 1, 0])
    assert (first(model, "Ripe", {"Looks red": "yes"}), first(model, "Ripe", both)) == (0.8, 16 / 17)
    assert first(mended, "Ripe", both) == 0.8


def test_what_repeats():
    slices, bulbs = pgm.unroll(lesson("two-slices")), pgm.unroll(lesson("nested-plates"))
    assert pgm.d_separated(slices, ["Practises[0]", "In form[0]"], "In form[2]", given=["Practises[1]", "In form[1]"])
    prior, after = pgm.infer(bulbs), pgm.infer(bulbs, {"Fails[0,0]": "yes"})
    assert len(bulbs.variables) == 9
    assert after["Bad batch[0]"]["yes"] > after["Bad batch[1]"]["yes"] > prior["Bad batch[1]"]["yes"]
