import numpy as np
import pytest

import pgmstudio as pgm
from tests.support import enumerate_joint, random_model

AB = pgm.Factor({"A": "01", "B": "01"}, [[0, 3], [2, 2]])


def test_the_joint_best_is_not_the_single_best():
    assert AB.maximise("B").values.tolist() == [3, 2]
    assert AB.marginalise("B").values.tolist() == [3, 4]


def test_reduce_and_normalise():
    assert AB.reduce({"A": "1"}).normalise().values.tolist() == [0.5, 0.5]
    assert AB.normalise("B").values.tolist() == [[0, 1], [0.5, 0.5]]
    assert AB["0", "1"] == 3
    assert AB.values.tolist() == [[0, 3], [2, 2]]


def test_a_product_matches_states_by_name():
    other = pgm.Factor({"C": "xy", "B": "10"}, [[1, 10], [100, 1000]])
    assert (AB * other).variables == ("A", "B", "C")
    assert (AB * other).values.tolist() == [[[0, 0], [3, 300]], [[20, 2000], [2, 200]]]


@pytest.mark.parametrize("seed", range(5))
def test_the_product_of_all_tables_is_the_joint(seed):
    model, product = random_model(seed), pgm.Factor({}, 1)
    for name in model.variables:
        product *= pgm.Factor.of(model, name)
    np.testing.assert_allclose(product.values, enumerate_joint(model))


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        (lambda: AB * pgm.Factor({"A": "012"}, [1, 1, 1]), "different states"),
        (lambda: AB.marginalise("Z"), "no node “Z”"),
        (lambda: AB.reduce({"A": "2"}), "no state “2”"),
        (lambda: AB.reduce({"A": "0", "B": "0"}).normalise(), "sum to 0"),
        (lambda: pgm.Factor({"A": "01"}, [1, 2, 3]), "shape"),
        (
            lambda: pgm.Factor({"A": range(5000)}, np.ones(5000)) * pgm.Factor({"B": range(5000)}, np.ones(5000)),
            "limit",
        ),
    ],
)
def test_mistakes_are_named(operation, message):
    with pytest.raises(pgm.PGMError, match=message):
        operation()
