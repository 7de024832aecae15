"""Adjustment, instruments and front doors, judged by the effects that they recover."""

import json
import random

import networkx as nx
import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.graph.lazy import found
from pgmstudio.graph.questions import study
from tests.support import SHARED, as_networkx, example, needs_corpus, random_sketch, sketch, subsets


def linear_model(model, seed):
    """Random coefficients, the total effects and the covariance of a linear model on this graph."""
    graph, rng = as_networkx(model), np.random.default_rng(seed)
    at, weights = {node: n for n, node in enumerate(graph)}, nx.to_numpy_array(graph)
    weights *= rng.uniform(0.4, 1.2, weights.shape)
    totals = np.linalg.inv(np.eye(len(at)) - weights)
    return at, weights, totals, totals.T @ np.diag(rng.uniform(0.5, 2, len(at))) @ totals


def partial_covariance(at, covariance, a, b, given):
    z = [at[name] for name in given]
    return covariance[at[a], at[b]] - covariance[at[a], z] @ np.linalg.solve(
        covariance[np.ix_(z, z)], covariance[z, at[b]]
    )


def minimal(sets):
    return sorted(sorted(each) for each in sets if not any(other < each for other in sets))


@pytest.mark.parametrize("effect", ["total", "direct"])
@pytest.mark.parametrize("seed", range(40))
def test_adjustment_sets_are_those_that_recover_a_linear_effect(seed, effect):
    model, rng = random_sketch(seed, 8, 0.35, hidden=seed % 3), random.Random(seed)
    x, y = f"v{rng.randint(1, 4)}", f"v{rng.randint(5, 7)}"
    model = model if x in model.variables[y].parents else edits.add_arrow(model, x, y)
    others = set(model.variables) - {x, y}
    at, weights, totals, covariance = linear_model(model, seed)
    truth, valid = (totals if effect == "total" else weights)[at[x], at[y]], []
    for chosen in subsets(others):
        slope = partial_covariance(at, covariance, x, y, chosen) / partial_covariance(at, covariance, x, x, chosen)
        assert (abs(slope - truth) < 1e-9) == (not pgm.adjustment_faults(model, x, y, chosen, effect=effect))
        valid += [chosen] * bool(abs(slope - truth) < 1e-9)
    assert sorted(map(sorted, pgm.adjustment_sets(model, x, y, effect=effect))) == minimal(valid)
    adjusted, unmeasured = rng.sample(sorted(others), 2)
    marked = edits.set_mark(edits.set_mark(model, adjusted, "adjusted"), unmeasured, "unmeasured")
    allowed = [each for each in valid if adjusted in each and unmeasured not in each]
    assert sorted(map(sorted, pgm.adjustment_sets(marked, x, y, effect=effect))) == minimal(allowed)


@pytest.mark.parametrize("seed", range(20))
def test_a_set_for_two_exposures_recovers_their_joint_effect(seed):
    model, xs = random_sketch(seed, 8, 0.35), ["v2", "v4"]
    at, weights, _, covariance = linear_model(model, seed)
    weights[:, [at[x] for x in xs]] = 0
    truth = np.linalg.inv(np.eye(len(at)) - weights)[[at[x] for x in xs], at["v7"]]

    def recovers(chosen):
        columns = [at[name] for name in (*xs, *chosen)]
        return np.allclose(
            np.linalg.solve(covariance[np.ix_(columns, columns)], covariance[columns, at["v7"]])[:2],
            truth,
            atol=1e-9,
            rtol=0,
        )

    valid = list(filter(recovers, subsets(set(model.variables) - {*xs, "v7"})))
    assert sorted(map(sorted, pgm.adjustment_sets(model, xs, "v7"))) == minimal(valid)


def test_instruments_recover_a_linear_effect_and_none_is_missed():
    count = 0
    for seed in range(60):
        model = random_sketch(seed, 8, 0.3, hidden=2)
        model = model if "v5" in model.variables["v7"].parents else edits.add_arrow(model, "v5", "v7")
        at, _, totals, covariance = linear_model(model, seed)

        def works(name, given, at=at, totals=totals, covariance=covariance):
            on_x, on_y = (partial_covariance(at, covariance, name, end, given) for end in ("v5", "v7"))
            return abs(on_x) > 1e-9 and abs(on_y / on_x - totals[at["v5"], at["v7"]]) < 1e-8

        instruments = pgm.instruments(model, "v5", "v7")
        assert all(works(*instrument) for instrument in instruments)
        plain = {f"v{n}" for n in range(5) if works(f"v{n}", ())}
        assert plain <= {instrument.name for instrument in instruments}
        count += len(instruments)
    assert count > 30


def test_front_door_sets_equal_brute_force():
    count = 0
    for seed in range(150):
        model = random_sketch(seed, 7, 0.35, hidden=seed % 3)
        graph = as_networkx(model)

        def without_arrows_from(nodes, graph=graph):
            return nx.restricted_view(graph, [], list(graph.out_edges(nodes)))

        valid = [
            door
            for door in subsets(set(model.variables) - {"v1", "v6"})
            if nx.has_path(graph, "v1", "v6")
            and not nx.has_path(without_arrows_from(door), "v1", "v6")
            and nx.is_d_separator(without_arrows_from(["v1"]), "v1", door, set())
            and nx.is_d_separator(without_arrows_from(door), door, "v6", {"v1"})
        ]
        assert sorted(map(sorted, pgm.front_door_sets(model, "v1", "v6"))) == minimal(valid)
        count += bool(valid)
    assert count > 8


@pytest.mark.parametrize("seed", range(30))
def test_causal_and_biasing_paths_are_those_among_all_trails(seed):
    model = edits.set_mark(random_sketch(seed, 8, 0.35, hidden=1), [f"v{n}" for n in (0, 4, 7)[: seed % 4]], "adjusted")
    trails, marked = list(pgm.trails(model, "v2", "v6", model.marked("adjusted"))), study(model, "v2", "v6")
    assert set(map(str, marked.causal_paths())) == {str(t) for t in trails if t.is_causal}
    assert set(map(str, found(marked.biasing_paths()))) == {str(t) for t in trails if t.is_active and not t.is_causal}


@needs_corpus
def test_published_diagrams_equal_the_reference():
    for name, expected in json.loads((SHARED / "reference/adjustment-sets.json").read_bytes()).items():
        model = pgm.load(SHARED / "corpus/dagitty" / name)
        assert (model.marked("exposure"), model.marked("outcome")) == (expected["exposure"], expected["outcome"])
        for effect in ("total", "direct"):
            assert sorted(map(sorted, pgm.adjustment_sets(model, effect=effect))) == sorted(
                map(sorted, expected[effect])
            )


def test_bad_adjustments_are_rejected_with_the_reason():
    model = sketch("X -> M -> Y  X -> C <- Y  C -> D  M -> E")
    assert pgm.adjustment_faults(model, "X", "Y", "M") == [
        "Adjusting for M blocks part of the effect: it lies on a causal path."
    ]
    assert pgm.adjustment_faults(model, "X", "Y", "C") == ["Adjusting for C opens a collider: X → C ← Y."]
    assert pgm.adjustment_faults(model, "X", "Y", "D") == ["Adjusting for D opens the collider C: X → C ← Y."]
    assert pgm.adjustment_faults(model, "X", "Y", "E") == [
        "Adjusting for E distorts the effect: it is a descendant of M."
    ]


def test_none_needed_none_exists_and_yours_fails_are_kept_apart():
    texts = "X -> Y", "X -> Y  X <-> Y", "X -> M -> Y  M [adjusted]", "X -> Y  Z -> {X Y}"
    assert [study(sketch(text), "X", "Y").verdict("total") for text in texts] == [
        "No adjustment is needed.",
        "No adjustment set exists for the total effect.",
        "Adjusting for {M} fails.",
        "An adjustment is needed.",
    ]


def test_numbers_that_a_hidden_cause_could_change_are_not_given():
    model = edits.add_two_headed(example("burglary"), "John", "Mary")
    assert pgm.infer(model, targets=["Alarm"])["Alarm"]["yes"] == pytest.approx(0.002516442)
    with pytest.raises(pgm.MissingNumbers, match="hidden cause"):
        pgm.infer(model, {"John": "yes", "Mary": "yes"}, targets=["Alarm"])
    revealed = edits.reveal_hidden_cause(model, "John", "Mary", (0, 0))
    assert pgm.infer(revealed, {"John": "yes", "Mary": "yes"})["Burglary"]["yes"] == pytest.approx(0.284172, abs=1e-6)
