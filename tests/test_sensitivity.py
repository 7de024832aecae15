import json
import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.cli import main
from pgmstudio.engine import exact
from pgmstudio.engine.sensitivity.analysis import sensitivity
from pgmstudio.engine.sensitivity.entries import Entry
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.errors import InvalidQuery, MissingNumbers, NoExactAnswer, UnknownName
from tests.support import enumerate_joint, example, margin, random_evidence, random_model


def decline():
    model = pgm.Model()
    for name, prior in {"Drought": 0.3, "Predators": 0.2, "Grazing": 0.4}.items():
        model = model.add(name, table=[prior, 1 - prior])
    causes = pgm.noisy_or({"Drought": 0.6, "Predators": 0.5, "Grazing": 0.3}, leak=0.05)
    model = model.add("Decline", parents=["Drought", "Predators", "Grazing"], distribution=causes)
    return model.add("Survey", ["positive", "negative"], parents=["Decline"], table=[[0.85, 0.15], [0.1, 0.9]])


def entries(model):
    for name, variable in model.variables.items():
        for step in variable.forms:
            table = variable.distribution_at(step)
            if len(variable.states) > 1 and table is not None and table.title in ("Table", "Noisy-MAX"):
                yield from (Entry(name, *cell, step) for cell in np.ndindex(table.rows.shape))


def check(model, result, answer, chosen=None):
    """Against `answer`, which works a changed model out afresh."""
    assert result.posterior == pytest.approx(answer(model), abs=1e-12)
    for entry in entries(model) if chosen is None else chosen:
        curve = result.curve(entry, 0.13, 0.82, points=2)
        value, step = curve.value, 1e-7 if curve.value < 0.5 else -1e-7
        low, high, near, far = (answer(entry.applied(model, x)) for x in (0.13, 0.82, value + step, value + 2 * step))
        assert (curve.low, curve.high) == pytest.approx((low, high), abs=1e-10)
        difference = (4 * near - far - 3 * result.posterior) / (2 * step)
        assert curve.derivative == pytest.approx(difference, rel=1e-4, abs=1e-6)
        assert result.derivatives(entry.node, entry.step)[entry.row, entry.column] == curve.derivative


def inferred(target, evidence=None, **options):
    return lambda model: pgm.infer(model, evidence, targets=[target], **options)[target].probabilities[0]


@pytest.mark.parametrize("is_tailored", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_random_models_match_enumeration(seed, is_tailored, monkeypatch):
    if is_tailored:
        monkeypatch.setattr(exact, "_whole_plan", lambda _: None)
    model, rng = random_model(seed, nodes=5), np.random.default_rng(seed)
    evidence = random_evidence(model, rng)
    target = str(rng.choice([name for name in model.variables if name not in evidence]))
    if not enumerate_joint(model, evidence).any():
        with pytest.raises(pgm.ImpossibleEvidence):
            sensitivity(model, target, "s0", evidence)
        return
    every = list(entries(model))
    chosen = [every[at] for at in rng.permutation(len(every))[:8]]
    result = sensitivity(model, target, "s0", evidence, spread=0.2)
    check(model, result, lambda m: margin(m, enumerate_joint(m, evidence), target)[0], chosen)
    widths = [abs(bar.high - bar.low) for bar in result.bars(None)]
    assert widths == sorted(widths, reverse=True) and result.bars(3) == result.bars(None)[:3]
    for change in result.changes(0.45, 3):
        assert inferred(target, evidence)(change.applied(model)) == pytest.approx(0.45)


def test_the_entries_of_a_noisy_or_are_its_strengths_and_its_leak():
    model = decline()
    result = sensitivity(model, "Decline", spread=0.1)
    assert result.posterior == pytest.approx(0.383032)
    bars = {bar.text: bar for bar in result.bars(None)}
    assert len(bars) == 7 and next(iter(bars)) == "P(Decline = yes | leak)"
    assert bars["P(Decline = yes | only Drought = yes)"].derivative == pytest.approx(0.3 * 0.95 * 0.9 * 0.88)
    assert bars["P(Drought = yes)"].sentence == (
        "Changing P(Drought = yes) from 0.2 to 0.4 moves P(Decline = yes) from 0.337888 to 0.428176."
    )
    assert pickle.loads(pickle.dumps(result)).bars() == result.bars()
    evidence = {"Survey": "positive", "Grazing": pgm.Likelihood([3, 1])}
    check(model, sensitivity(model, "Drought", evidence=evidence), inferred("Drought", evidence))


def test_a_noisy_or_too_large_for_a_table():
    model, causes = pgm.Model(), {f"c{number}": 0.02 * (number + 1) for number in range(40)}
    for name in causes:
        model = model.add(name, table=[0.1, 0.9])
    model = model.add("Effect", parents=list(causes), distribution=pgm.noisy_or(causes, leak=0.01))
    spared = math.prod(1 - 0.1 * strength for strength in causes.values())
    assert sensitivity(model, "Effect").curve("Effect=yes|leak").derivative == pytest.approx(spared)


def test_a_posterior_of_zero_still_has_derivatives():
    model = pgm.Model().add("A", table=[0, 1]).add("B", parents=["A"], table=[[0.9, 0.1], [0.3, 0.7]])
    result = sensitivity(model, "A", evidence={"B": "yes"}, spread="full")
    assert [(bar.derivative, bar.low, bar.high) for bar in result.bars()] == [pytest.approx((3, 0, 1))]
    assert result.changes(0.5)[0].new == pytest.approx(0.25) and result.changes(0.5)[0].log_odds == math.inf


def test_evidence_too_improbable_for_a_float():
    model = pgm.Model().add("A", table=[0.3, 0.7])
    for number in range(8):
        rows = [[1e-150, 1], [0.5, 0.5]]
        model = model.add(f"e{number}", parents=["A"], table=rows if number < 4 else rows[::-1])
    result = sensitivity(model, "A", evidence={f"e{number}": "yes" for number in range(8)})
    assert result.posterior == pytest.approx(0.3)
    assert result.derivatives("A")[0] == pytest.approx([1, -1])
    assert result.derivatives("e0")[:, 0] == pytest.approx([0.21e150, -0.42])


def test_tied_tables_count_once_and_move_together():
    model = pgm.Model().add("A", table=[0.3, 0.7])
    for name in "BCD":
        model = model.add(name, parents=["A"], table=[[0.8, 0.2], [0.4, 0.6]])
    model, evidence = edits.tie(model, ["B", "C", "D"]), {"B": "yes", "C": "no"}
    result = sensitivity(model, "A", evidence=evidence)
    check(model, result, inferred("A", evidence))
    assert sorted(len(bar.nodes) for bar in result.bars(None)) == [1, 3, 3]
    change = next(each for each in result.changes(0.1) if each.text == "P(B = yes | A = yes)")
    assert change.new == pytest.approx((1 + math.sqrt(1 - 4 * 0.168 / 9 / 0.3)) / 2)  # the nearer of two roots
    assert [each.text for each in result.changes(0.1, locked=["D"])] == ["P(A = yes)"]


def test_time_is_varied_in_all_slices_at_once():
    model, shares = example("umbrella"), []
    evidence = {"Umbrella": [model.variables["Umbrella"].states[at] for at in (0, 1, 0)]}
    result = sensitivity(model, "Rain[1]", evidence=evidence, progress=shares.append)
    assert len(result.bars(None)) == 5 and shares[-1] == 1
    check(model, result, lambda m: pgm.infer(m, evidence)["Rain"].probabilities[1, 0])
    with pytest.raises(InvalidQuery, match=r"such as Rain\[2\]"):
        sensitivity(model, "Rain", evidence=evidence)


def test_plates_are_varied_in_all_instances_at_once():
    model = edits.add_plate(pgm.Model().add("Sick", table=[0.2, 0.8]), "Tests", size=3)
    model = model.add("Test", parents=["Sick"], table=[[0.9, 0.1], [0.2, 0.8]], plates="Tests")
    evidence = {"Test": ["yes", "no", "yes"]}
    check(model, sensitivity(model, "Sick", evidence=evidence), inferred("Sick", evidence))


def test_expected_values_and_continuous_findings():
    model = decline().add("Loss", parents=["Decline", "Grazing"], distribution=pgm.amounts([-100, -105, 0, -5]))
    model = model.add("Count", parents=["Decline"], distribution=pgm.gaussian([40, 60], variance=100))
    model = model.add("Reading", parents=["Count"], distribution=pgm.gaussian(0, variance=25, weights=[1]))
    model = model.add("Herds", ["1", "2", "5"], parents=["Decline"], table=[[0.6, 0.4, 0], [0.2, 0.3, 0.5]])
    for target in ("Loss", "Count", "Herds"):
        result = sensitivity(model, target, evidence={"Reading": 47})
        assert result.text == f"E[{target} | evidence]" and {"Count", "Reading"} <= set(result.left_out)
        chosen = [bar.entry for bar in result.bars(3)]
        check(model, result, lambda m, target=target: pgm.infer(m, {"Reading": 47})[target].mean, chosen)
        wanted = result.posterior + 0.5
        assert pgm.infer(result.changes(wanted)[0].applied(model), {"Reading": 47})[target].mean == pytest.approx(
            wanted
        )


def test_a_noisy_max_with_three_grades():
    model = pgm.Model().add("A", ["much", "some", "none"], table=[0.2, 0.3, 0.5]).add("B", table=[0.4, 0.6])
    rows = np.random.default_rng(0).dirichlet(np.ones(3), 6)
    model = model.add("C", ["mid", "none", "high"], parents=["A", "B"])
    model = model.with_variables(replace(model.variables["C"], distribution=NoisyMax(rows, ranking=[2, 0, 1])))
    evidence = {"C": pgm.Excluded("none")}
    check(model, sensitivity(model, "A", "much", evidence), inferred("A", evidence))


def test_the_expected_utility_of_a_chosen_option():
    model = (
        decline().add("Fence").add("Loss", parents=["Decline", "Fence"], distribution=pgm.amounts([-105, -100, -5, 0]))
    )
    fence, loss = model.variables["Fence"], model.variables["Loss"]
    model = model.with_variables(replace(fence, role="decision", distribution=None), replace(loss, role="utility"))
    result = sensitivity(model, "Loss", do={"Fence": "yes"})
    assert result.posterior == pytest.approx(-43.3032)
    assert result.curve("Drought=yes", 0.2, 0.4).high == pytest.approx(-47.8176)
    assert sensitivity(model, "Loss").posterior == pytest.approx(pgm.solve(model).expected_utility)


def test_a_table_below_a_random_field():
    model = example("ising")
    first, *_, last = model.variables
    model = model.add("Seen", parents=[first], table=[[0.8, 0.2], [0.3, 0.7]])
    evidence, state = {"Seen": "yes"}, model.variables[last].states[0]
    result = sensitivity(model, last, state, evidence)
    check(model, result, inferred(last, evidence), [Entry("Seen", 0, 0), Entry("Seen", 1, 1)])
    assert first in result.left_out and "Only probabilities in tables" in result.caveat


def test_command_line(tmp_path, capsys):
    def run(*words):
        return main(["sensitivity", str(path), *words]), "".join(capsys.readouterr())

    pgm.save(decline(), path := tmp_path / "decline.pgms")
    assert (
        "from 0.337888 to 0.428176" in run("-t", "Decline", "--curve", "Drought=yes", "--from", ".2", "--to", "40%")[1]
    )
    found = json.loads(run("-t", "Decline=yes", "-e", "Survey=positive", "--range", "full", "--top", "0", "--json")[1])
    assert (found["posterior"], len(found["bars"])) == (pytest.approx(0.840690, abs=1e-6), 9)
    found = json.loads(run("-t", "Decline", "--want", "0.428176", "--lock", "Decline", "--json")[1])
    assert found["changes"][0]["new"] == pytest.approx(0.4)
    assert "No change of one" in run("-t", "Decline", "--want", "0")[1]
    for words, message in (("Declin=yes",), "Did you mean"), (("Decline", "--to", "1"), "need --curve"):
        code, text = run("-t", *words)
        assert code and message in text


def test_changes_are_ranked_and_leave_locked_nodes_alone():
    model = decline()
    result = sensitivity(model, "Decline")
    assert result.changes(0.428176)[0].text == "P(Decline = yes | leak)"
    first = result.changes(0.428176, by="log-odds")[0]
    assert (first.text, first.new) == ("P(Drought = yes)", pytest.approx(0.4))
    locked = sensitivity(edits.set_locked(model, ["Decline", "Drought"]), "Decline")
    assert [each.entry.node for each in locked.changes(0.428176)] == ["Predators", "Grazing"]
    assert result.changes(0.01) == result.changes(result.posterior) == []


@pytest.mark.parametrize(
    ("ask", "error", "words"),
    [
        (
            lambda m: sensitivity(m, "Decline", evidence={"Drought": pgm.FixedProbability([0.8, 0.2])}),
            NoExactAnswer,
            "fixed",
        ),
        (lambda m: sensitivity(m, "Decline", evidence={"Decline": "yes"}), InvalidQuery, "settled by a finding"),
        (lambda m: sensitivity(m, "Decline", "maybe"), UnknownName, "no state"),
        (lambda m: sensitivity(m, "Decline", spread="wide"), InvalidQuery, "The range"),
        (lambda m: sensitivity(edits.remove_table(m, "Drought"), "Decline"), MissingNumbers, "Drought"),
        (lambda m: sensitivity(m, "Decline").curve("P(Drought = ys)"), UnknownName, "Did you mean"),
        (lambda m: sensitivity(m, "Decline").curve("Drought=yes", 0, 1.5), InvalidQuery, "between 0 and 1"),
        (lambda m: sensitivity(m, "Decline").changes(2), InvalidQuery, "cannot be 2"),
    ],
)
def test_refusals(ask, error, words):
    with pytest.raises(error, match=words):
        ask(decline())
