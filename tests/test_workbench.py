import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine.workbench import evaluate
from pgmstudio.formats.factor_text import parse_factor
from pgmstudio.model.edits.workbench import remove_factor, set_factor
from pgmstudio.model.workbench import NodeTable, Operation, Typed
from tests.support import enumerate_joint, example, margin, random_evidence, random_model, sketch


def stocked():
    model = example("student")
    recipes = [
        NodeTable("Grade"),
        Typed(("Other", "Grade"), (("u", "v"), ("C", "B", "A")), (1, 2, 3, 4, 5, 6)),
        Operation("multiply", (1, 2)),
        Operation("marginalise", (3,), "Grade"),
        Operation("maximise", (4,), "Other"),
        Operation("reduce", (3,), "Grade", "B"),
        Operation("normalise", (6,), "Other"),
        Operation("normalise", (5,)),
    ]
    for number, recipe in enumerate(recipes, start=1):
        model = set_factor(model, number, recipe)
    return model


def test_each_entry_is_what_its_sources_make():
    for derived in list(evaluate(stocked()).values())[2:]:
        for entry, value in enumerate(derived.factor.values.flat):
            parts = np.concatenate(
                [
                    s.factor.values.ravel()[cells]
                    for s, cells in zip(derived.inputs, derived.sources(entry), strict=True)
                ]
            )
            if derived.verb == "normalise":
                assert value == pytest.approx(derived.inputs[0].factor.values.flat[entry] / parts.sum())
            else:
                assert value == pytest.approx(
                    {"multiply": np.prod, "maximise": np.max}.get(derived.verb, np.sum)(parts)
                )
    assert evaluate(stocked())[4].arithmetic(0) == "2 = 0.9 + 0.8 + 0.3"


def test_the_workbench_follows_renaming_and_is_saved(tmp_path):
    model = edits.rename_state(edits.rename_node(stocked(), "Grade", "Mark"), "Mark", "B", "fair")
    pgm.save(model, tmp_path / "a.pgms")
    assert pgm.load(tmp_path / "a.pgms") == model
    np.testing.assert_array_equal(evaluate(model)[7].factor.values, evaluate(stocked())[7].factor.values)
    assert list(remove_factor(model, 4).workbench) == [1, 2, 3, 6, 7]
    assert "different states" in str(evaluate(edits.add_state(model, "Mark", "F"))[3])


@pytest.mark.parametrize("seed", range(25))
def test_elimination_in_any_order_equals_enumeration(seed):
    model, rng = random_model(seed, zeros=0), np.random.default_rng(seed)
    evidence, names = random_evidence(model, rng), rng.permutation(list(model.variables)).tolist()
    result = pgm.eliminate(model, names[:2], evidence, [name for name in names[2:5] if name not in evidence])
    np.testing.assert_allclose(
        result.answer.values, margin(model, enumerate_joint(model, evidence), *names[:2]), atol=1e-12
    )
    assert [step.entries for step in result.steps] == [
        step.result.inputs[0].factor.values.size for step in result.steps
    ]


def test_the_order_decides_the_fill_in_and_the_cost_even_of_a_sketch():
    model = sketch("C -> {a b c d}")
    good, bad = pgm.eliminate(model, ["a"]), pgm.eliminate(model, ["a"], order=["C"])
    assert (good.largest, sum(len(step.fill) for step in good.steps)) == (4, 0)
    assert (bad.largest, len(bad.steps[0].fill), bad.answer) == (32, 6, None)


@pytest.mark.parametrize("seed", range(25))
def test_the_junction_tree_covers_each_family_and_has_running_intersection(seed):
    model = random_model(seed, nodes=14)
    tree = pgm.junction_tree(model)
    cliques = [set(clique.nodes) for clique in tree]
    assert not any(a < b for a in cliques for b in cliques)
    assert all(set(c.separator) == (set() if c.parent is None else set(c.nodes) & cliques[c.parent]) for c in tree)
    for name, variable in model.variables.items():
        assert any({name, *variable.parents} <= clique for clique in cliques)
        assert sum(name in clique for clique in cliques) == sum(name in clique.separator for clique in tree) + 1


@pytest.mark.parametrize(("m", "k"), [(1, 2), (4, 3), (30, 5)])
def test_parameter_counts_of_the_textbook_shapes(m, k):
    counts = [
        pgm.textbook_shape(shape, m, k).variables.parameter_count()
        for shape in ("independent", "chain", "fully connected")
    ]
    assert counts == [m * (k - 1), k - 1 + (m - 1) * k * (k - 1), k**m - 1]


def test_the_factorisation_as_text_and_latex():
    model = edits.describe_node(sketch('c <- a -> x1  "50% & up" -> c  a <-> x1'), "a", label=r"\alpha")
    assert (
        pgm.factorisation(model)
        == "p(a, 50% & up, c, x1) = Σ[u1] p(u1) p(a | u1) p(50% & up) p(c | a, 50% & up) p(x1 | a, u1)"
    )
    assert r"p(c \mid \alpha, \text{50\% \& up})\, p(x_{1} \mid \alpha, u_{1})" in pgm.factorisation_latex(model)


@pytest.mark.parametrize(
    "text", ["A\tB\tp\n0\tNO\t3\n1\tyes\t2\n0\tyes\t0\n1\tno\t2\r\n", "A;b;p\n0;yes;0\n0;no;3,0\n\n1;yes;2\n1;no;2"]
)
def test_a_pasted_factor_is_read_by_name(text):
    assert parse_factor(text, {"B": ("yes", "no")}).values.tolist() == [[0, 3], [2, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A p\n0 1\n0 2", "row 3"),
        ("A B p\n0 0 1\n1 1 1", "no row for A = 0, B = 1"),
        ("A p\n0 x", "“x”"),
        ("1\n2", "names"),
    ],
)
def test_a_bad_pasted_factor_names_the_cause(text, message):
    with pytest.raises(pgm.PGMError, match=message):
        parse_factor(text, {})
