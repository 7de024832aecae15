"""The most probable states, against enumeration."""

import numpy as np
import pytest
from scipy import stats

import pgmstudio as pgm
from tests.support import enumerate_joint, margin, random_evidence, random_model


@pytest.mark.parametrize("seed", range(60))
def test_against_enumeration(seed):
    model, rng = random_model(seed, nodes=6), np.random.default_rng(seed)
    joint = enumerate_joint(model, evidence := random_evidence(model, rng))
    for targets in (None, rng.choice(list(model.variables), rng.integers(1, 5), replace=False).tolist()):
        if not joint.any():
            with pytest.raises(pgm.ImpossibleEvidence):
                pgm.most_probable(model, evidence, targets=targets)
            continue
        names = targets or list(model.variables)
        table, found = margin(model, joint, *names), pgm.k_most_probable(model, 12, evidence, targets=targets)
        assert [each.posterior for each in found] == pytest.approx(np.sort(table[table > 0])[::-1][:12])
        assert len({tuple(each.assignment.values()) for each in found}) == len(found)
        best = pgm.most_probable(model, evidence, targets=targets)
        assert best.posterior == pytest.approx(table.max())
        for each in (best, *found):
            share = table[tuple(model.variables[name].position(each.assignment[name]) for name in names)]
            assert (each.posterior, each.probability) == pytest.approx((share, share * joint.sum()))


def test_the_best_pair_is_not_the_best_of_each():
    model = (
        pgm.Model().add("a", [0, 1], table=[3 / 7, 4 / 7]).add("b", [0, 1], parents=["a"], table=[[0, 1], [0.5, 0.5]])
    )
    assert pgm.most_probable(model).assignment == {"a": "0", "b": "1"}
    assert pgm.most_probable(model, targets=["a"]).assignment == {"a": "1"}


def test_wide_tables():
    """Large steps take another path through the kernel."""
    rng, model, tables = np.random.default_rng(0), pgm.Model(), []
    for name, parents in {"a": "", "b": "a", "c": "ab", "d": "bc", "e": "ad"}.items():
        tables.append(rng.dirichlet(np.ones(14), (14,) * len(parents)))
        model = model.add(name, range(14), parents=list(parents), table=tables[-1])
    joint = np.einsum("a,ab,abc,bcd,ade->abcde", *tables)
    assert [each.probability for each in pgm.k_most_probable(model, 5)] == pytest.approx(np.sort(joint, None)[:-6:-1])
    assert joint[tuple(map(int, pgm.most_probable(model).assignment.values()))] == joint.max()
    drawn = pgm.sample(model, 50_000, {"e": "3"}, seed=0)
    pairs = np.bincount(drawn["a"].cat.codes.astype(int) * 14 + drawn["c"].cat.codes, minlength=196)
    assert stats.chisquare(pairs, 50_000 * joint[..., 3].sum(axis=(1, 3)).ravel() / joint[..., 3].sum()).pvalue > 1e-4


def test_continuous_findings_count_by_their_density():
    model = pgm.Model().add("s", table=[0.9, 0.1]).add("x", parents=["s"], distribution=pgm.gaussian([0, 3], sd=1))
    best, weights = pgm.most_probable(model, {"x": 2.5}), stats.norm.pdf(2.5, [0, 3]) * [0.9, 0.1]
    assert best.assignment == {"s": "no"}
    assert (best.probability, best.posterior) == pytest.approx((weights[1], weights[1] / weights.sum()))


def test_a_long_chain_does_not_underflow():
    model = pgm.Model().add("x0", table=[0.4, 0.6])
    for step in range(1, 1500):
        model = model.add(f"x{step}", parents=[f"x{step - 1}"], table=[[0.5, 0.5], [0.45, 0.55]])
    best = pgm.most_probable(model)
    assert set(best.assignment.values()) == {"no"}
    assert best.log_probability == pytest.approx(np.log(0.6) + 1499 * np.log(0.55))


def test_the_best_pair_does_not_hold_the_best_single_state():
    model = pgm.edits.add_potential(pgm.Model().add("A", ["0", "1"]).add("B", ["0", "1"]), ["A", "B"], [[0, 3], [2, 2]])
    assert pgm.most_probable(model).assignment == {"A": "0", "B": "1"}
    assert pgm.most_probable(model, targets=["A"]).assignment == {"A": "1"}
