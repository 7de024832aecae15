import gzip
import json
import math
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import combinations

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine import exact
from pgmstudio.engine.inference import infer_available
from pgmstudio.engine.kernel import machine
from pgmstudio.formats.examples import GALLERY, SHELVES
from tests.support import (
    SHARED,
    assert_matches_enumeration,
    enumerate_joint,
    example,
    margin,
    needs_corpus,
    random_evidence,
    random_model,
)

NETWORKS = sorted(path.name.split(".")[0] for path in SHARED.glob("corpus/networks/*.bif.gz")) or ["none"]


@pytest.fixture(params=["whole", "tailored", "logarithms"])
def route(request, monkeypatch):
    """Each way in which the engine may choose to answer."""
    if request.param == "tailored":
        monkeypatch.setattr(exact, "_whole_plan", lambda problem: None)
        monkeypatch.setattr(exact, "PLANNING_COST_PER_NODE", 0)
    elif request.param == "logarithms":
        monkeypatch.setattr(machine, "SAFE_TOTAL", math.inf)


@pytest.mark.parametrize("seed", range(25))
def test_random_networks_equal_enumeration(seed, route):
    model, rng = random_model(seed), np.random.default_rng(seed)
    for _ in range(4):
        evidence = random_evidence(model, rng)
        joint = enumerate_joint(model, evidence)
        names = rng.choice(list(model.variables), 3, replace=False).tolist()
        if joint.sum() == 0:
            with pytest.raises(pgm.ImpossibleEvidence):
                pgm.infer(model, evidence, targets=names[:1])
            continue
        assert_matches_enumeration(model, evidence, pgm.infer(model, evidence))
        assert_matches_enumeration(model, evidence, pgm.infer(model, evidence, targets=names))
        np.testing.assert_allclose(pgm.joint(model, names, evidence).values, margin(model, joint, *names), atol=1e-12)


@pytest.mark.parametrize("seed", range(6))
def test_large_steps_follow_evidence_and_table_edits(seed, route):
    """Tables big enough for matrix products, whose results are kept from one query to the next."""
    model, rng = random_model(seed, nodes=9, most_states=8, most_parents=4, zeros=0), np.random.default_rng(seed)
    number = {name: position for position, name in enumerate(model.variables)}
    for _ in range(5):
        if rng.random() < 0.5:
            model = edits.make_random(model, f"v{rng.integers(9)}", seed=seed)
        evidence = {f"v{rng.integers(9)}": "s0" for _ in range(rng.integers(3))}
        operands = []
        for name in model.variables:
            table = pgm.Factor.of(model, name)
            mask = np.eye(table.values.shape[-1])[0] if name in evidence else 1
            operands += [table.values * mask, [number[member] for member in table.variables]]
        joint, posterior = np.einsum(*operands, range(9), optimize="greedy"), pgm.infer(model, evidence)
        for name in model.variables:
            np.testing.assert_allclose(posterior[name].probabilities, margin(model, joint, name), atol=1e-11)


@needs_corpus
@pytest.mark.parametrize("name", NETWORKS)
def test_published_networks_equal_the_reference(name):
    model = pgm.load(SHARED / f"corpus/networks/{name}.bif.gz")
    for case in json.loads(gzip.decompress((SHARED / "reference/posteriors.json.gz").read_bytes()))[name]:
        posterior = pgm.infer(model, case["evidence"], memory="2 GB")
        assert set(posterior) == set(case["posteriors"])
        assert max(abs(posterior[node].probabilities - p).max() for node, p in case["posteriors"].items()) < 1e-9


WITH_CONTINUOUS_NODES = ("heights", "greenhouse", "tracking")


@pytest.mark.parametrize(
    "name",
    [
        n
        for n in GALLERY
        if n not in ("car-trouble", "statins", "ising", *WITH_CONTINUOUS_NODES, *SHELVES["Decisions"])
        if not example(n).plates
    ],
)
def test_examples_equal_enumeration(name):
    model = example(name)
    if model.variables.in_time:
        model = pgm.unroll(model, 2)
    tables = reduce(edits.convert_to_table, model.variables, model)
    evidence = {node: model.variables[node].states[0] for node in list(model.variables)[-1:]}
    assert_matches_enumeration(tables, evidence, pgm.infer(model, evidence))


def test_the_ising_example_equals_enumeration():
    variables = (model := example("ising")).variables
    axes, cells = list(variables), np.indices([2] * len(variables))
    potentials = {(name,): variable.distribution for name, variable in variables.items()} | variables.potentials
    joint = math.prod(
        weights.rows.reshape([2] * len(scope))[tuple(cells[axes.index(name)] for name in scope)]
        for scope, weights in potentials.items()
    )
    posterior = pgm.infer(model)
    assert posterior.log_partition == pytest.approx(math.log(joint.sum()))
    for name in variables:
        np.testing.assert_allclose(posterior[name].probabilities, margin(model, joint, name))


@pytest.mark.parametrize("name", WITH_CONTINUOUS_NODES)
def test_continuous_examples_agree_with_their_samples(name):
    prior, rows = pgm.infer(example(name)), pgm.sample(example(name), 50_000, seed=0).select_dtypes("number")
    for node, column in rows.items():
        assert (column.mean(), column.std()) == pytest.approx(
            (prior[node].mean, prior[node].sd), abs=0.02 * prior[node].sd + 1e-9
        )


def test_what_the_examples_in_time_tell_the_user_is_true():
    slower = reduce(lambda model, t: edits.set_finding(model, f"Radar[{t}]", "slow"), (13, 14, 15), example("vehicle"))
    assert pgm.infer(example("vehicle"))["Driver"]["calm"] < 0.5 < pgm.infer(slower)["Driver"]["calm"]
    assert pgm.most_probable(example("machine-wear")).assignment["Machine"][7:10] == ["worn"] * 3
    filtered, smoothed = (pgm.infer(example("tracking"), filtered=each)["Position"].sd for each in (True, False))
    assert (np.diff(filtered[27:40]) > 0).all() and max(filtered[40], smoothed[39]) < filtered[39] / 2


def test_what_the_examples_tell_the_user_is_true():
    assert pgm.infer(example("student"), {"Grade": "C"})["Intelligence"]["high"] == pytest.approx(0.079, abs=1e-3)
    assert pgm.infer(example("student"), {"Grade": "C", "SAT": "high"})["Difficulty"]["hard"] > 0.75
    assert pgm.infer(example("or-gate"), {"Y": 1})["X2"]["1"] == pytest.approx(2 / 3)
    assert pgm.infer(example("sprinkler"), do={"Sprinkler": "on"})["Cloudy"]["yes"] == pytest.approx(0.5)
    assert pgm.infer(example("car-trouble"), {"Car starts": "no", "Headlights": "dim"})["Battery"]["worn"] > 0.3


def test_saved_evidence_is_used_unless_replaced():
    model = edits.set_finding(example("burglary"), "John", "yes")
    assert pgm.infer(model)["John"]["yes"] == 1
    assert pgm.infer(model, {})["John"]["yes"] == pytest.approx(0.052139, abs=1e-6)
    assert pgm.infer(model, {"John": None, "Mary": math.nan}).log_evidence == 0


@pytest.mark.parametrize("seed", range(10))
def test_fixed_probabilities_equal_iterative_fitting_of_the_joint(seed, route):
    model, rng = random_model(seed, zeros=0), np.random.default_rng(seed)
    seen, *names = rng.choice(list(model.variables), 2 + seed % 3, replace=False).tolist()
    wanted = {name: rng.dirichlet(np.ones(len(model.variables[name].states))) for name in names}
    joint = enumerate_joint(model, {seen: "s0"})
    log_evidence = math.log(joint.sum())
    for name in names * 2000:
        shape = [-1 if other == name else 1 for other in model.variables]
        joint = joint * (wanted[name] / margin(model, joint, name)).reshape(shape)
    posterior = pgm.infer(model, {seen: "s0"} | {name: pgm.FixedProbability(p) for name, p in wanted.items()})
    assert posterior.log_evidence == pytest.approx(log_evidence)
    for name in model.variables:
        np.testing.assert_allclose(posterior[name].probabilities, margin(model, joint, name), atol=1e-8)


def test_fixed_probabilities_on_nodes_that_nearly_determine_each_other():
    half = pgm.FixedProbability([0.5, 0.5])
    model = pgm.Model().add("A", table=[0.1, 0.9]).add("B", parents=["A"], table=[[0.999, 0.001], [0.0005, 0.9995]])
    table = pgm.joint(model, ["A", "B"], {"A": half, "B": half}).values
    np.testing.assert_allclose([table.sum(0), table.sum(1)], 0.5, atol=1e-10)
    assert table[0, 0] * table[1, 1] / table[0, 1] / table[1, 0] == pytest.approx(0.999 * 0.9995 / 0.001 / 0.0005)
    posterior = pgm.infer(example("or-gate"), {"X1": half, "Y": half})  # met only in the limit
    assert posterior["X2"]["1"] == pytest.approx(0.25, abs=1e-9)


def test_fixed_probabilities_that_conflict_say_so():
    copy = pgm.Model().add("A").add("B", parents=["A"], table=[[1, 0], [0, 1]])
    with pytest.raises(pgm.ImpossibleEvidence, match="conflict"):
        pgm.infer(copy, {"A": pgm.FixedProbability([0.2, 0.8]), "B": pgm.FixedProbability([0.7, 0.3])})
    with pytest.raises(pgm.ImpossibleEvidence) as caught:
        pgm.infer(copy, {"A": "yes", "B": pgm.FixedProbability([0.7, 0.3])})
    assert set(caught.value.nodes) == {"A", "B"}


def test_the_findings_named_in_a_conflict_are_a_minimal_set():
    conflicts = 0
    for seed in range(30):
        model = random_model(seed, zeros=0.7)
        evidence = {name: variable.states[-1] for name, variable in model.variables.items()}
        try:
            pgm.infer(model, evidence)
        except pgm.ImpossibleEvidence as error:
            conflicts += 1
            assert enumerate_joint(model, {name: evidence[name] for name in error.nodes}).sum() == 0
            for fewer in combinations(error.nodes, len(error.nodes) - 1):
                assert enumerate_joint(model, {name: evidence[name] for name in fewer}).sum() > 0
    assert conflicts > 15


@pytest.mark.parametrize("seed", range(30))
def test_what_is_answered_without_a_table_does_not_depend_on_it(seed):
    model, rng = random_model(seed, zeros=0), np.random.default_rng(seed)
    evidence, bare = random_evidence(model, rng), f"v{rng.integers(7)}"
    partial, full = infer_available(edits.remove_table(model, bare), evidence), pgm.infer(model, evidence)
    for name in partial:
        np.testing.assert_allclose(partial[name].probabilities, full[name].probabilities, atol=1e-12)
    if partial.waiting.evidence is None:
        assert partial.log_evidence == pytest.approx(full.log_evidence, abs=1e-12)


def test_a_draft_is_named_and_holds_up_only_what_depends_on_it():
    model = edits.set_table(example("burglary"), "Alarm", [[0.9, 0.07]] + [[0.5, 0.5]] * 3)
    with pytest.raises(
        pgm.MissingNumbers, match=r"Alarm sums to 0.97, not 1, in the row for Burglary = yes, Earthquake = yes"
    ):
        pgm.infer(model)
    assert pgm.infer(model, targets=["Burglary"])["Burglary"]["yes"] == pytest.approx(0.001)
    posterior = pgm.infer(model, {"Alarm": "yes"}, targets=["John"])
    assert posterior["John"]["yes"] == pytest.approx(0.9)
    with pytest.raises(pgm.MissingNumbers, match="Alarm"):
        _ = posterior.log_evidence


def grid(side):
    model = pgm.Model()
    for x in range(side):
        for y in range(side):
            model = model.add(f"{x},{y}", parents=[f"{a},{b}" for a, b in ((x - 1, y), (x, y - 1)) if min(a, b) >= 0])
    return model


@pytest.mark.parametrize(("side", "memory"), [(24, "1 MB"), (40, None)])
def test_too_large_is_refused_before_allocating(side, memory):
    model = grid(side)
    tracemalloc.start()
    with pytest.raises(pgm.TooLarge, match="would need"):
        pgm.infer(model, targets=[f"{side - 1},{side - 1}"], memory=memory, method="exact")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6


def test_a_corner_of_a_network_that_is_too_large_is_answered():
    assert pgm.infer(grid(60), {"3,3": "yes"}, targets=["2,2"])["2,2"]["yes"] == pytest.approx(0.5)


def test_threads_do_not_disturb_each_other():
    model = example("car-trouble")
    cases = [{name: variable.states[0]} for name, variable in model.variables.items()] * 4
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda case: pgm.infer(model, case)["Battery"]["worn"], cases))
    assert together == [pgm.infer(model, case)["Battery"]["worn"] for case in cases]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"evidence": {"Jon": "yes"}}, "Did you mean “John”"),
        ({"evidence": {"John": "Yes"}}, "Did you mean “yes”"),
        ({"evidence": {"John": [0.2, 0.8]}}, "Likelihood"),
        ({"evidence": {"John": pgm.Likelihood([1])}}, "2 states"),
        ({"evidence": {"John": pgm.Likelihood([0, 0])}}, "not all zero"),
        ({"evidence": {"John": pgm.FixedProbability([0.5, 0.6])}}, "sum to 1.1"),
        ({"evidence": {"John": "yes"}, "do": {"John": "no"}}, "both"),
        ({"targets": ["Alarum"]}, "Did you mean “Alarm”"),
        ({"evidence": ["John"]}, "must map names"),
        ({"memory": "lots"}, "memory budget"),
        ({"method": "guess"}, "no method"),
    ],
)
def test_bad_queries_name_the_cause(arguments, message):
    with pytest.raises(pgm.PGMError, match=message):
        pgm.infer(example("burglary"), **arguments)
