"""The strength of arrows, against a walk through every pair of rows."""

import math
from itertools import permutations, product

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine.matters.arrows import MEASURES, arrow_strengths
from pgmstudio.model.variable import Variable
from tests.job_data import DECLINE, decline_model
from tests.support import enumerate_joint, margin, random_model


def strengths(model, measure, evidence=None):
    return {(row.parent, row.child): row.strength for row in arrow_strengths(model, evidence, measure=measure)}


def walked(model, parent, child, measure, joint):
    parents = model.variables[child].parents
    sizes, axis = [len(model.variables[name].states) for name in parents], parents.index(parent)
    table = model.variables[child].distribution.rows.reshape(*sizes, -1)
    distances, weights = [], []
    for cell in product(*map(range, sizes)):
        for own, other in permutations(range(sizes[axis]), 2):
            if own == cell[axis]:
                distances.append(abs(table[cell] - table[(*cell[:axis], other, *cell[axis + 1 :])]).sum() / 2)
                weights.append(math.prod(margin(model, joint, n)[at] for n, at in zip(parents, cell, strict=True)))
    if not distances or measure == "maximum":
        return max(distances, default=0)
    return np.average(distances, weights=weights if measure == "weighted" else None)


@pytest.mark.parametrize("seed", range(8))
def test_each_measure_equals_its_definition(seed):
    model, evidence = random_model(seed, nodes=6, zeros=0), {"v1": "s0", "v5": "s0"}
    joint = enumerate_joint(model, evidence)
    for measure in MEASURES:
        expected = {arrow: walked(model, *arrow, measure, joint) for arrow in model.arrows}
        assert strengths(model, measure, evidence) == pytest.approx(expected)


def noisy(parents, states, has_rest=True):
    rng, model, effects = np.random.default_rng(0), pgm.Model(), {}
    for number in range(parents):
        model = model.add(f"c{number}", table=rng.dirichlet([3, 3]))
        effects[f"c{number}"] = rng.dirichlet([1] * (states - 1) + [8], 2 - has_rest)
    leak = rng.dirichlet([1] * (states - 1) + [20])
    return model.add("E", range(states), distribution=pgm.noisy_max(effects, leak))


@pytest.mark.parametrize(("states", "has_rest"), [(2, True), (2, False), (3, True), (3, False)])
@pytest.mark.parametrize("measure", MEASURES)
def test_a_large_noisy_max_agrees_with_its_table(states, has_rest, measure):
    model = noisy(9, states, has_rest)
    rows, expected = arrow_strengths(model, measure=measure), strengths(edits.convert_to_table(model, "E"), measure)
    assert {row.exact for row in rows} == {states == 2 or (measure == "maximum" and has_rest)}
    assert strengths(model, measure) == pytest.approx(expected, rel=1e-9 if rows[0].exact else 0.02)


def test_a_noisy_or_of_sixty_causes_has_the_closed_form():
    model, causes = pgm.Model(), {f"c{number}": 0.1 for number in range(60)}
    for name in causes:
        model = model.add(name)
    model = model.add("E", distribution=pgm.noisy_or(causes, leak=0.2))
    assert strengths(model, "maximum")["c7", "E"] == pytest.approx(0.1 * 0.8)
    assert strengths(model, "average")["c7", "E"] == pytest.approx(0.1 * 0.8 * 0.95**59)


def test_arrows_without_a_figure_say_why_and_cut_ones_weigh_nothing():
    model = decline_model().add("Nests", parents=[DECLINE], distribution=pgm.gaussian([40, 60], sd=10))
    model = model.with_variables(Variable("Fence", role="decision")).add("Sheep", parents=["Fence"], table=np.eye(2))
    rows = {row.child: row for row in arrow_strengths(model, measure="weighted", do={"Survey": "positive"})}
    assert (rows["Survey"].strength, rows["Nests"].reason) == (0, "Nests is continuous")
    assert rows["Sheep"].reason == "Fence is a decision, and no option is chosen for it"
    assert strengths(model, "average")["Fence", "Sheep"] == 1
    with pytest.raises(pgm.PGMError, match="no measure “mean”"):
        arrow_strengths(model, measure="mean")
