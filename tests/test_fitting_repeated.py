"""Fitting models in time and plates. The oracle is the unrolled network."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.learning.parameters.observations import case_logs
from pgmstudio.learning.parameters.reading import read
from pgmstudio.model.edits.sequences import all_sequences
from pgmstudio.model.intervals import row_interval
from pgmstudio.model.repetition import evidence_steps
from pgmstudio.model.series import Series
from tests.fitting_checks import counts, nudged, numbers, report, with_blanks

MOVES = [[0.8, 0.2, 0], [0, 0.7, 0.3], [0.2, 0, 0.8]]
SHOWS = [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]]
STICKY = [[0.85, 0.15], [0.2, 0.8]]


def chain(moves=MOVES, start=(0.6, 0.4, 0)):
    return pgm.Model().add("S", range(len(start)), parents=["S[t-1]"], table=moves, initial=start, in_time=True)


def hmm():
    return chain().add("O", range(3), parents=["S"], table=SHOWS, in_time=True)


def sequences(model, lengths, hidden=()):
    parts = [pgm.sample_sequences(model, 1, steps=n, seed=at).assign(sequence=at) for at, n in enumerate(lengths)]
    return pd.concat(parts, ignore_index=True).drop(columns=list(hidden))


def unrolled_likelihood(data):
    def likelihood(model):
        bound = model if data is None else pgm.with_sequences(model, data)
        posed = (replace(bound, evidence=findings) for findings in all_sequences(bound).values())
        plain = (pgm.unroll(each, steps=evidence_steps(each) or None) for each in posed)
        return sum(pgm.infer(each, targets=[]).log_evidence for each in plain)

    return likelihood


def test_a_step_is_that_of_baum_welch():
    model = hmm()
    data = with_blanks(sequences(model, [40, 1, 25], "S"), 0.1, columns=["O"])
    moves, shows, total = np.array(MOVES), np.array(SHOWS), 0.0
    first, pairs, seen = np.zeros(3), np.zeros((3, 3)), np.zeros((3, 3))
    for _, part in data.groupby("sequence"):
        codes = part.O.cat.codes.to_numpy()
        emitted = np.where(codes[:, None] < 0, 1, shows.T[codes])
        forward, backward = [np.array([0.6, 0.4, 0]) * emitted[0]], [np.ones(3)]
        for ahead, behind in zip(emitted[1:], emitted[:0:-1], strict=True):
            forward.append(forward[-1] @ moves * ahead)
            backward.insert(0, moves @ (behind * backward[0]))
        forward, backward = np.array(forward), np.array(backward) / forward[-1].sum()
        total, first = total + np.log(forward[-1].sum()), first + forward[0] * backward[0]
        pairs += moves * (forward[:-1].T @ (emitted * backward)[1:])
        seen += (forward * backward).T @ (codes[:, None] == np.arange(3))
    found = report(model, data, iterations=1, restarts=0)
    assert found.traces[0][0] == pytest.approx(total) and (found.rows, found.unit) == (66, "slice")
    assert numbers(found.model, "S", 0)[0] == pytest.approx(first / 3)
    assert numbers(found.model, "S") == pytest.approx(pairs / pairs.sum(axis=1, keepdims=True))
    assert numbers(found.model, "O") == pytest.approx(seen / seen.sum(axis=1, keepdims=True))
    assert found.model.evidence == model.evidence


def test_forbidden_transitions_survive_a_prior_restarts_and_another_fit():
    data = sequences(hmm(), [60, 60], "S")
    fitted = report(hmm(), data, prior=5, restarts=2, iterations=3).model
    again = report(fitted, data, prior=5, restarts=1, iterations=2, seed=1).model
    for model in (fitted, again):
        assert ((numbers(model, "S") == 0) == (np.array(MOVES) == 0)).all() and numbers(model, "S", 0)[0, 2] == 0


def test_observed_sequences_are_counted_and_their_zeros_are_not_forbidden():
    model, data = chain(STICKY, (0.5, 0.5)), pd.DataFrame({"sequence": [1, 1, 1, 1, 2, 2], "S": list("000111")})
    found = report(model, data)
    assert numbers(found.model, "S") == pytest.approx(np.array([[2 / 3, 1 / 3], [0, 1]]))
    assert found.stopped == "complete data" and counts(found.model, "S", 0).tolist() == [2]
    assert numbers(pgm.fit(found.model, data, prior=4), "S")[1] == pytest.approx([1 / 3, 2 / 3])
    assert pgm.fit(pgm.with_sequences(model, data)).variables == found.model.variables


@pytest.mark.parametrize(("last", "where"), [("2", "The value of S\\[1\\] in “b”"), (None, "Slice 1 in “b”")])
def test_a_forbidden_transition_in_the_data_is_named(last, where):
    data = pd.DataFrame({"sequence": list("aabbbb"), "S": ["0", "1", "0", "2", last, "2"]})
    with pytest.raises(pgm.ImpossibleEvidence, match=f"{where} is impossible under the numbers of S, whose zeros"):
        pgm.fit(chain(), data)


def test_a_forbidden_cell_has_no_interval():
    fitted = pgm.fit(chain(), sequences(chain(), [50]))
    found = [row_interval(fitted.variables["S"].distribution, fitted.variables.site("S"), 0, at) for at in range(3)]
    assert [each is None for each in found] == [False, False, True]


def test_an_autoregression_is_least_squares():
    starts = [pgm.gaussian(0, sd=1), pgm.gaussian(0, [0.5], sd=1)]
    model = pgm.Model().add(
        "x", parents=["x[t-1]", "x[t-2]"], distribution=pgm.gaussian(1, [0.5, -0.3], sd=1), initial=starts, in_time=True
    )
    x = (data := sequences(model, [200])).x.to_numpy()
    best = np.linalg.lstsq(np.c_[np.ones(198), x[1:-1], x[:-2]], x[2:])[0]
    assert numbers(pgm.fit(model, data), "x")[0, :3] == pytest.approx(best)


def test_gaussian_emissions_are_recovered_from_no_numbers():
    truth = chain(STICKY, (0.5, 0.5)).add(
        "y", parents=["S"], distribution=pgm.gaussian([0, 3], sd=[1, 0.5]), in_time=True
    )
    sketch = edits.remove_table(edits.remove_table(truth, "S"), "y")
    fitted = report(sketch, sequences(truth, [4000], "S"), restarts=0, tolerance=1e-6).model
    order = np.argsort(numbers(fitted, "y")[:, 0])
    assert numbers(fitted, "y")[order] == pytest.approx(numbers(truth, "y"), abs=0.08)
    assert numbers(fitted, "S")[np.ix_(order, order)] == pytest.approx(np.array(STICKY), abs=0.03)


def second_order():
    moves, starts = [[0.9, 0.1], [0.6, 0.4], [0.3, 0.7], [0.2, 0.8]], [pgm.table([0.5, 0.5]), pgm.table(STICKY)]
    model = pgm.Model().add("S", parents=["S[t-2]", "S[t-1]"], table=moves, initial=starts, in_time=True)
    return model.add("O", parents=["S"], table=STICKY, in_time=True), [], ["S", "O"]


def switching_autoregression():
    spec, start = pgm.gaussian([0, 2], [[0.5], [-0.5]], sd=0.5), pgm.gaussian([0, 2], sd=1)
    model = chain(STICKY, (0.5, 0.5)).add("y", parents=["S", "y[t-1]"], distribution=spec, initial=start, in_time=True)
    return model, ["S"], []


def static_class_and_outcome():
    model, moves = pgm.Model().add("C", table=[0.4, 0.6]), [[0.9, 0.1], [0.3, 0.7], [0.4, 0.6], [0.2, 0.8]]
    model = model.add("S", parents=["C", "S[t-1]"], table=moves, initial=STICKY, in_time=True)
    return model.add("End", parents=["S"], table=STICKY), ["C"], ["S"]


def driven_by_an_input():
    model = pgm.Model().add("u", distribution=pgm.gaussian(0, sd=1), in_time=True)
    moves, start = pgm.logistic([1, -1], [[1], [1]]), pgm.logistic(0, [1])
    model = model.add("S", parents=["u", "S[t-1]"], distribution=moves, initial=start, in_time=True)
    return model.add("O", parents=["S"], table=STICKY, in_time=True), ["S"], ["O"]


def state_space():
    spec, start = pgm.gaussian(0, [0.8], sd=1), pgm.gaussian(0, sd=1)
    model = pgm.Model().add("x", parents=["x[t-1]"], distribution=spec, initial=start, in_time=True)
    return model.add("y", parents=["x"], distribution=pgm.gaussian(0, [1], sd=0.5), in_time=True), ["x"], ["y"]


def assert_step_follows_the_slope(model, data, likelihood):
    """Where the E-step is right, the log-likelihood and what the M-step maximises have the same gradient."""

    seen = read(model, data).observations(model)
    cases = seen.expectation(model)(model, lambda _: None).cases

    def expected(near):
        total = 0.0
        for place, own in cases.items():
            family, form = near.variables.family(*place), near.variables[place[0]].distribution_at(place[1])
            total += own.weights @ np.where(own.weights > 0, case_logs(family, place[0], own), 0)
            total += 0 if own.tally is None else (own.tally * np.log(form.rows)).sum()
            for row, spread in enumerate(() if own.spread is None else own.spread):
                miss = np.r_[-form.rows[row, 1:-1], 1]
                total -= miss @ spread @ miss / form.rows[row, -1] / 2
        return total

    up, down = (nudged(model, seen.open, np.random.default_rng(0), size) for size in (1e-5, -1e-5))
    assert expected(up) - expected(down) == pytest.approx(likelihood(up) - likelihood(down), rel=1e-4)
    found = report(model, data, iterations=3, restarts=0)
    assert found.log_likelihood == pytest.approx(likelihood(found.model)) and found.traces[0][-1] > found.traces[0][0]


@pytest.mark.parametrize(
    "make", [second_order, switching_autoregression, static_class_and_outcome, driven_by_an_input, state_space]
)
def test_other_models_in_time(make):
    model, hidden, gapped = make()
    data = with_blanks(sequences(model, [9, 1, 5, 9], hidden), columns=gapped)
    assert_step_follows_the_slope(model, data, unrolled_likelihood(data))


def test_a_long_state_space_model_is_refused():
    model = state_space()[0]
    with pytest.raises(pgm.TooLarge, match=r"fitted by unrolling it.*shorter sequences"):
        pgm.fit(model, sequences(model, [5000], "x"))


def test_an_intervention_is_no_case_of_its_node():

    model = chain(STICKY, (0.5, 0.5))
    for values in ([0, 0, 1, 1, 0], [0, 0, 1, 1, 0, -1, -1, 0]):
        forced = np.isin(np.arange(len(values)), [2, 7])
        fitted = report(replace(model, evidence=model.evidence.updated({"S": Series(values, forced)}))).model
        assert numbers(fitted, "S") == pytest.approx(np.array([[1, 0], [0.5, 0.5]]), abs=1e-3)


def plated(size):
    return edits.add_plate(pgm.Model(), "N", size=size)


def test_a_plate_is_fitted_as_rows_are():
    def mixture(model, plates):
        model = model.add("K", table=[0.4, 0.6], plates=plates)
        return model.add("x", parents=["K"], distribution=pgm.gaussian([0, 4], sd=1), plates=plates)

    plain, model = mixture(pgm.Model(), []), mixture(plated(3), ["N"])
    data = pgm.sample(plain, 100, seed=0)[["x"]]
    rows, instances = (report(each, data, restarts=0) for each in (plain, model))
    assert numbers(instances.model, "x") == pytest.approx(numbers(rows.model, "x"))
    assert instances.log_likelihood == pytest.approx(rows.log_likelihood) and instances.model.plates == model.plates


def test_nested_plates_are_pooled():
    model = edits.add_plate(plated(4), "M", size=6).add("a", distribution=pgm.gaussian(0, sd=3), plates=["N"])
    model = model.add("y", parents=["a"], distribution=pgm.gaussian(0, [1], sd=1), plates=["N", "M"])
    rng = np.random.default_rng(0)
    model = edits.set_finding(model, "y", rng.normal(size=(4, 6)) + 3 * rng.normal(size=(4, 1)))
    assert_step_follows_the_slope(model, None, unrolled_likelihood(None))


def test_each_instance_of_a_plate_is_a_sequence():
    model = plated(3).add("S", parents=["S[t-1]"], table=STICKY, initial=[0.3, 0.7], in_time=True, plates=["N"])
    model = model.add("O", parents=["S"], table=STICKY, in_time=True, plates=["N"])
    model = edits.set_finding(model, "O", np.random.default_rng(0).choice(["yes", "no"], (7, 3)))
    assert_step_follows_the_slope(model, None, unrolled_likelihood(None))


def test_a_prior_over_a_plate_is_not_fitted():
    model = plated(3).add("mu", distribution=pgm.gaussian(0, sd=10))
    model = model.add("x", parents=["mu"], distribution=pgm.gaussian(0, [1], sd=1), plates=["N"])
    with pytest.raises(pgm.InvalidQuery, match=r"mu is hidden and does not repeat.*Infer its posterior"):
        pgm.fit(model, pd.DataFrame({"x": [1, 2, 3]}))
