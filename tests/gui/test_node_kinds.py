"""Each kind of node, and the docks for sampling and explanations, by mouse and keyboard."""

import math
import random

import pandas as pd
import pytest
from PySide6.QtCore import QPointF

import pgmstudio as pgm
from pgmstudio.gui.docks.arrangement import DOCKS
from pgmstudio.gui.docks.causal.dock import Causal
from pgmstudio.gui.docks.causal.effect import SeeingAndDoing
from pgmstudio.gui.docks.distribution import Distribution, Joint, OneNode
from pgmstudio.gui.docks.explanation import Explanation
from pgmstudio.gui.docks.factorisation.dock import Factorisation
from pgmstudio.gui.docks.inspector import Inspector
from pgmstudio.gui.docks.palette import Palette
from pgmstudio.gui.docks.problems import find_problems
from pgmstudio.gui.docks.results import Results
from pgmstudio.gui.docks.samples.dock import Samples
from pgmstudio.gui.docks.samples.steps import Steps
from pgmstudio.gui.docks.samples.views import Estimates, Histograms, Pairs, Rows
from pgmstudio.gui.kinds import CHANCE, KINDS, UTILITIES, kind_of, with_kind
from pgmstudio.model.looks import Selection, Undirected
from tests.gui.user import ALT, SHIFT, column_texts


def page(user, dock, kind):
    user.window.commands.run(f"page-{next(title for title, each in dock.pages.items() if each is kind).lower()}")
    user.wait_for_answer()
    return next(each for each in user.window.docks[dock].findChildren(kind) if type(each) is kind)


def from_palette(user, title, name, x, y):
    user.push(user.window.docks[Palette].tiles[title])
    user.type(name)
    user.document.edit("Move", lambda model: pgm.edits.place(model, {name: (x, y)}))
    user.canvas.fit()


def choose_kind(user, name, kind):
    user.click(user.title(name))
    kinds = user.window.docks[Inspector].kind.kinds
    user.choose(kinds, kind.split()[0])
    assert kind_of(user.model.variables[name]) == kind


def type_cells(user, column, *texts, row=0):
    user.click_cell(user.table.view, row, column)
    user.type(*texts)


def body(user, name):
    return user.area(name).center() + QPointF(0, 10)


def first(user, name):
    user.wait_for_answer()
    return pytest.approx(user.document.belief(name)[0], abs=5e-7)


def line():
    return (
        pgm.Model()
        .add("X", distribution=pgm.gaussian(0, variance=1))
        .add("Y", parents=["X"], distribution=pgm.gaussian(0, [2], variance=1))
    )


def test_a_linear_gaussian_pair_is_drawn_typed_and_observed(user):
    user.show(pgm.Model())
    from_palette(user, "Gaussian", "X", 0, 0)
    from_palette(user, "Gaussian", "Y", 260, 0)
    user.drag(user.rim("X"), user.title("Y"))
    assert user.table.grid.frame.states == ("Bias", "× X", "Variance")
    type_cells(user, 0, "0", "2", "1")
    user.click(body(user, "Y"))
    user.type("3")
    user.click(user.title("X"))
    user.wait_for_answer()
    assert user.window.docks[Inspector].kind.summary.text() == "Mean: 1.2\nStandard deviation: 0.447214\nVariance: 0.2"
    assert column_texts(user.window.docks.bring_up(Results).list, 3) == ["1.2", "0.447214", "3", "0"]
    one = page(user, Distribution, OneNode)
    user.retype(one.threshold, "1.2")
    user.wait_for_answer()
    shown = dict(zip(column_texts(one.list), column_texts(one.list, 1), strict=True))
    assert float(shown["P(X > 1.2)"]) == 0.5
    assert float(shown["Percentile 95"]) == pytest.approx(1.2 + 1.6448536 * 0.2**0.5, abs=1e-5)
    user.click(body(user, "Y"), ALT)
    user.type("3")
    joint = page(user, Distribution, Joint)
    assert [column_texts(joint.list, part) for part in (1, 2)] == [["0", "3"], ["1", "0"]]


def test_a_spread_is_typed_as_what_its_heading_says(user):
    user.show(line())
    user.click(user.title("X"))
    user.choose(user.table.bar.spread, "Type s")
    assert user.table.grid.frame.states[-1] == "Standard deviation"
    type_cells(user, 0, "-4", "3")
    assert user.rows("X") == [[-4, 9]]
    type_cells(user, 1, "-3")
    assert user.rows("X") == [[-4, 9]]
    assert "negative" in user.window.banner.message


def test_experts_noisy_or_and_its_conversion_to_a_table(user):
    model = pgm.Model()
    for name, p in (("Drought", 0.3), ("Predators", 0.2), ("Grazing", 0.4)):
        model = model.add(name, table=[p, 1 - p])
    decline = "Población en declive"
    model = model.add(decline, parents=list(model.variables)).add(
        "Survey", parents=[decline], table=[[0.85, 0.15], [0.1, 0.9]]
    )
    user.show(model.add("Fire", table=[0.1, 0.9]))
    choose_kind(user, decline, "Noisy-OR or MAX")
    type_cells(user, 0, ".6", ".5", ".3", ".05")
    assert first(user, decline) == 0.383032
    user.push(user.table.bar.as_table)
    assert column_texts(user.table.view)[0] == "0.867"
    user.click(user.state("Survey", "yes"))
    assert (first(user, decline), first(user, "Drought")) == (0.840690, 0.483596)
    user.keys("Ctrl+Shift+E")
    for finding, expected in (
        (pgm.Likelihood(0.8, 0.2), 0.532720),
        (pgm.FixedProbability(0.8, 0.2), 0.608752),
        (None, 0.383032),
    ):
        user.document.edit("Finding", lambda m, finding=finding: pgm.edits.set_finding(m, "Drought", finding))
        assert first(user, decline) == expected
    user.click(user.title(decline))
    user.command("Convert to a table")
    user.drag(user.rim("Fire"), user.title(decline))
    user.document.edit("Add state", lambda m: pgm.edits.add_state(m, "Drought", "severe"))
    assert first(user, decline) == 0.383032
    assert user.model.variables[decline].distribution.invented_count == 24


def test_a_formula_completes_shows_its_mistake_and_takes_its_parents(user):
    user.show(pgm.Model().add("x1", table=[0.5, 0.5]).add("Second", table=[0.2, 0.8]))
    from_palette(user, "Formula", "Either", 130, 190)
    editor = user.table.formulas
    user.retype(editor.fields[0], "x1 or or", enter=False)
    assert editor.fields[0].mistake_at == 6
    assert "character 7" in editor.remark.text()
    user.keys("Backspace", "Backspace")
    user.type("Sec", enter=False)
    user.keys("Down", "Return")
    assert editor.fields[0].text() == "x1 or Second"
    user.click(user.title("x1"))
    assert user.model.variables["Either"].parents == ("x1", "Second")
    assert first(user, "Either") == 0.6
    user.keys("Ctrl+Z")
    assert user.model.variables["Either"].distribution.texts == ("0",)


def test_a_wrong_formula_is_kept_and_listed(user):
    user.show(line().add("Z", distribution=pgm.formula("X + Y")))
    user.click(user.title("Z"))
    user.retype(user.table.formulas.fields[0], "X + 1 +")
    user.wait_for_answer()
    assert user.model.variables["Z"].distribution.texts == ("X + 1 +",)
    assert "formula of Z" in find_problems(user.document)[0].text
    assert "Y" in user.document.answer.posteriors.summaries


def test_a_slider_moves_the_bars_as_one_step(user):
    user.show(pgm.Model().add("p", distribution=pgm.parameter(0.5, 0, 1)).add("Coin"))
    choose_kind(user, "Coin", "Bernoulli")
    user.retype(user.table.formulas.fields[0], "p * p")
    assert first(user, "Coin") == 0.25
    user.click(user.area("p").center())
    slider, steps = user.table.parameter.slider, user.steps
    user.drag(slider.rect().center(), slider.rect().center() + slider.rect().topRight() / 4, slider)
    value = user.model.variables["p"].distribution.value
    assert 0.7 < value < 0.8
    assert (first(user, "Coin"), user.steps) == (value**2, steps + 1)
    user.retype(user.table.parameter.value, "0,1")
    assert first(user, "Coin") == 0.01


def test_discretising_and_numbering_states(user):
    user.show(line().add("Size", ["small", "large"], table=[0.25, 0.75]))
    user.click(user.title("X"))
    user.answer_text("at 0 1")
    user.push(user.window.docks[Inspector].kind.discretise)
    user.wait(lambda: user.model.variables["X"].states)
    assert first(user, "X") == 0.5
    user.click(user.title("Size"))
    user.answer_text("2 10")
    user.push(user.window.docks[Inspector].kind.numbers)
    user.wait_for_answer()
    assert user.window.docks[Inspector].kind.summary.text().startswith("Mean: 8\n")


def test_an_edit_moves_all_tied_nodes(user):
    user.show(pgm.Model().add("A").add("B", parents=["A"]).add("C", parents=["B"]))
    user.click(user.title("B"))
    user.click(user.title("C"), SHIFT)
    user.command("Tie to the first")
    user.click(user.title("C"))
    type_cells(user, 0, ".9", ".2")
    assert user.rows("B") == [[0.9, 0.1], [0.2, 0.8]]
    assert user.model.variables.parameter_count() == 3
    user.push(user.window.docks[Inspector].kind.untie)
    type_cells(user, 0, ".5")
    assert user.rows("B")[0] == [0.9, 0.1]


def test_a_random_field_is_drawn_and_has_a_partition_function(user):
    user.show(pgm.Model().add("A").add("B").add("C"))
    user.push(user.window.docks[Palette].tiles["Link"])
    user.drag(user.title("A"), user.title("B"))
    assert user.document.selection == Selection(arrows=(Undirected("A", "B"),))
    type_cells(user, 0, "30", "2")
    assert first(user, "A") == 31 / 34
    assert user.window.status.probability.text().endswith("Z = 34")
    user.window.commands.run("factor-graph")
    assert not user.canvas.grab().isNull()
    user.canvas.setFocus()
    user.keys("Delete")
    assert first(user, "A") == 0.5
    assert not user.canvas.diagram.arrows.keys


def observe_calls(user):
    user.open("burglary")
    for caller in ("John", "Mary"):
        user.click(user.state(caller, "yes"))


def test_the_most_probable_explanation(user):
    observe_calls(user)
    user.command("Most probable explanation")
    user.wait_for_answer()
    dock = user.window.docks[Explanation]
    assert column_texts(dock.list, 2)[0] == "0.000628111"
    assert {name: tag[0] for name, tag in user.emphasis.tags.items()} == {
        "Burglary": "no",
        "Earthquake": "no",
        "Alarm": "yes",
    }
    user.pick(dock.targets, "Burglary")
    user.wait_for_answer()
    assert column_texts(dock.list, 1) == ["0.715828", "0.284172"]


@pytest.mark.parametrize(("title", "method"), [("Rej", "rejection"), ("Lik", "weighting"), ("Gib", "gibbs")])
def test_a_seed_gives_the_same_samples_as_in_python(user, title, method, tmp_path, choose_path):
    observe_calls(user)
    estimates, dock = page(user, Samples, Estimates), user.window.docks[Samples]
    user.choose(dock.method, title)
    user.retype(dock.count, "50000")
    user.retype(dock.seed, "7")
    user.wait_for_answer()
    value, error = map(float, column_texts(estimates.list, 1)[0].split(" ± "))
    assert column_texts(estimates.list, 2)[0] == "0.284172"
    assert abs(value - 0.284172) < 4 * error < 0.3
    expected = pgm.sample(user.model, 50_000, seed=7, method=method)["Burglary"].tolist()
    rows = page(user, Samples, Rows).list.model()
    assert [rows.index(at, 1).data() for at in range(3000)] == expected[:3000]
    choose_path(tmp_path / "rows.csv")
    user.push(dock.export)
    user.wait_for_answer()
    assert pd.read_csv(tmp_path / "rows.csv")["Burglary"].tolist() == expected


def test_plots_follow_the_selection_and_impossible_evidence_is_said(user):
    user.show(line().add("Never", table=[0, 1]))
    user.click(user.title("Y"))
    (plot,) = page(user, Samples, Histograms).chart.plots
    edges, shares = plot.series[0][1:3]
    assert math.sqrt(shares @ ((edges[1:] + edges[:-1]) / 2) ** 2) == pytest.approx(5**0.5, rel=0.05)
    assert page(user, Samples, Pairs).chart.plots[0].title == "X against Y"
    user.click(user.state("Never", "yes"))
    user.wait_for_answer()
    assert "impossible" in user.window.docks[Samples].summary.text().lower()


def test_cancelling_an_export_leaves_no_file(user, tmp_path, choose_path):
    user.open("burglary")
    page(user, Samples, Steps)
    dock, folder = user.window.docks[Samples], tmp_path / "out"
    folder.mkdir()
    user.retype(dock.count, "500000000")
    choose_path(folder / "rows.csv")
    user.push(dock.export)
    user.wait(lambda: list(folder.iterdir()))
    user.window.workspace.long_jobs.cancel()
    assert not list(folder.iterdir())


def test_ancestral_sampling_step_by_step(user):
    user.open("burglary")
    steps = page(user, Samples, Steps)
    for _ in range(3):
        user.push(steps.next)
    assert list(user.emphasis.tints) == ["Alarm"]
    assert len(user.emphasis.tags) == 3
    assert [column_texts(steps.list, part)[2] for part in (1, 2)] == [
        "Burglary = no, Earthquake = no",
        "yes 0.001, no 0.999",
    ]


def test_any_node_can_become_any_kind_with_every_dock_open(user):
    """A slot that raises fails the test, and an error in a worker would be called internal."""
    rng = random.Random(3)
    user.open("greenhouse")
    start = user.model
    for step in range(60):
        name, kind = rng.choice(list(user.model.variables)), rng.choice(list(KINDS))
        user.document.select(Selection((name,)))
        dock = user.window.docks.bring_up(DOCKS[step % len(DOCKS)].panel)
        if user.document.edit("Kind", lambda m, name=name, kind=kind: with_kind(m, name, kind)):
            changed = user.model.variables[name]
            assert changed.role == "random" if kind == CHANCE else kind_of(changed) in (kind, UTILITIES.get(kind))
        for each in range(len(getattr(dock, "pages", ()))):
            dock.contents.setCurrentRow(each)
        user.wait_for_answer()
        user.window.grab()
        assert "internal" not in str(user.document.answer.error)
    while user.steps:
        user.document.undo()
    assert user.model == start


def test_escape_and_undo_in_a_formula(user):
    user.show(line().add("Z"))
    choose_kind(user, "Z", "Formula")
    field = user.table.formulas.fields[0]
    user.retype(field, "X * 3")
    assert not user.model.variables["Z"].states
    user.retype(field, "Y - 1", enter=False)
    user.keys("Escape")
    assert (field.text(), user.model.variables["Z"].parents) == ("X * 3", ("X",))
    user.keys("Ctrl+Z")
    assert user.document.committed.variables["Z"].parents == ()


def test_a_value_is_observed_or_forced_as_last_entered(user):
    user.show(line())
    user.click(body(user, "Y"), ALT)
    user.type("3")
    user.click(body(user, "Y"))
    user.keys("Return")
    user.click(body(user, "Y"), ALT)
    user.click(user.title("X"))
    assert user.model.evidence["Y"] == pgm.Measured((3,))


def test_the_reasoning_docks_on_a_random_field_and_a_tied_chain(user):
    user.open("ising")
    user.document.edit(
        "Mark", lambda m: pgm.edits.set_mark(pgm.edits.set_mark(m, ["A1"], "exposure"), ["B2"], "outcome")
    )
    assert "without undirected links" in page(user, Causal, SeeingAndDoing).list.placeholder
    for kind in Causal.pages.values():
        page(user, Causal, kind)
    dock = user.window.docks.bring_up(Factorisation)
    assert [group.pieces[0] for group in dock.product._groups[1:]] == ["(1/𝑍)", *["𝜓("] * 24]
    user.open("weather")
    assert "8 free parameters; untied there would be 26" in dock.total.text()
    user.document.edit("Add state", lambda m: pgm.edits.add_state(m, "Wednesday", "snow"))
    assert "unties Wednesday and Thursday" in user.window.banner.message


def test_the_inspector_spreads_a_state_over_its_interval(user):
    model = pgm.Model().add("Size", ["small", "large"], table=[0.5, 0.5])
    user.show(pgm.edits.set_state_numbers(model, "Size", intervals=[(0, 6), (6, 12)]))
    user.click(user.title("Size"))
    assert user.window.docks[Inspector].kind.summary.text().endswith("Variance: 12")  # uniform from 0 to 12
