"""Hard cases that cut across formats, time and data."""

import warnings

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.formats.files import FORMATS

NODES, STATES = ["50% & up", "blood_pressure", "<b>x"], ("(0, 10]", "a;b", 'say "hi"', "高")


@pytest.mark.parametrize("extension", [each.extensions[0] for each in FORMATS])
def test_odd_names_survive_every_format_or_the_loss_is_told(extension, tmp_path):
    model = pgm.Model()
    for at, name in enumerate(NODES):
        model = model.add(
            name, STATES, parents=NODES[:at][-1:], table=np.tile([0.1, 0.2, 0.3, 0.4], (4 if at else 1, 1))
        )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        pgm.save(model, path := tmp_path / f"odd{extension}")
        back = pgm.load(path)
    told = " ".join(str(each.message) for each in caught)
    assert (len(back.variables), len(back.arrows)) == (3, 2)
    assert all(name in back.variables or name in told or "names" in told for name in NODES), told
    assert all(variable.states == STATES for variable in back.variables.values()) or "state" in told.lower(), told


def test_arrows_only_in_time_equal_the_sum_by_hand_and_the_unrolled_network():
    rng, states = np.random.default_rng(0), ["low", "mid", "high"]
    a, c, start, b = *rng.dirichlet([1] * 3, 3), rng.dirichlet([1] * 3, (3, 3))
    model = pgm.Model().add("A", states, table=a, in_time=True).add("C", states, table=c, in_time=True)
    model = model.add("B", states, parents=["A[t-1]", "C[t-1]"], table=b, initial=start, in_time=True)
    model = pgm.edits.set_findings(model, {"B": [None, "high", "low"], "C": ["mid", None, None]})
    found, plain = pgm.infer(model, steps=4), pgm.infer(pgm.unroll(model, steps=4))
    np.testing.assert_allclose(found["A"].probabilities[0], a * b[:, 1, 2] / (a @ b[:, 1, 2]))
    for name in "ABC":
        np.testing.assert_allclose(found[name].probabilities, [plain[f"{name}[{t}]"].probabilities for t in range(4)])


def test_text_is_not_taken_for_missing(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("Pain,Region,Ill\n" + "None,NA,TRUE\nMild,EU,FALSE\nSevere,NA,TRUE\n,,FALSE\nNone,EU,\n" * 8)
    found = pgm.infer(pgm.learn(path, max_parents=0, prior=0))
    assert [found["Pain"]["None"], found["Region"]["NA"], found["Ill"]["TRUE"]] == pytest.approx([0.5] * 3)
