"""Reading Hugin NET: the grammar, expressions, classes and time."""

import math

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.layout import with_positions
from pgmstudio.formats import hugin
from pgmstudio.formats.files import read_file
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.tabulation import tabulate
from tests.support import SHARED, needs_corpus

CORPUS = SHARED / "corpus"
PARENTS = """net {}
node A { subtype = boolean; states = ("" ""); }   node L { states = ("x" "y" "z"); }
node N { subtype = number; states = ("" ""); state_values = (1 2); }
node I { subtype = interval; states = ("" ""); state_values = (0 1 3); }
function k {}  potential (k) { model_nodes = (); model_data = (1 + 1); }
"""
BOOLEAN, COUNTS = "subtype = boolean;", "subtype = number; state_values = (0 1 2);"
SPLIT = "subtype = interval; state_values = (-infinity 2 infinity);"
COIN = """class Coin { inputs = (bias); outputs = (side);
node bias { states = ("fair" "bent"); }  node side { states = ("h" "t"); }
potential (bias) { data = (3 1); }  potential (side | bias) { data = ((1 1) (0.9 0.1)); } }
"""
PAIR = """class Pair { inputs = (b); outputs = (one two); node b { states = ("fair" "bent"); }
instance First : Coin (bias = b; one = side) {}  instance Second : Coin (; two = side) {} }
"""
GAME = """class Game { node B { states = ("fair" "bent"); }  node Same { subtype = boolean; }
instance P : Pair (b = B; p = one, q = two) {}
potential (B) { data = (0 1); }  potential (Same | p q) { model_data = (p == q); } }
"""


def modelled(states, parents, expression, rest=""):
    return hugin.read(
        f"{PARENTS} node Y {{ {states} }} potential (Y | {parents}) {{ model_data = ({expression}); {rest} }}"
    )


def test_the_dialects_of_other_programs():
    model, _ = hugin.read(
        r"""% a "comment
        net { node_size = (10 10); label = "100% " "mine"; }
        potential ( b | a ) { data
          = ((2E-001 0.8) % a=0
             (1 3)); experience = (4 5); }
        node a { states = (0 1 ); position = (0 -10); ID = "other";
          %descricao "say "hi" twice"
        }
        discrete node b { label = "50% & \"up\""; states = ("a;b" "高"); position = (20 -50); HR_State_1 = "tall"; };
        potential ( a | ) { data = (0.5 0.5) }"""
    )
    a, b = model.variables.values()
    assert (model.title, a.states, a.notes, a.properties) == (
        "100% mine",
        ("0", "1"),
        'say "hi" twice',
        ('NET: ID = "other"',),
    )
    assert (b.label, b.states, b.notes) == ('50% & "up"', ("a;b", "高"), "高: tall")
    assert b.distribution.rows.tolist() == [[0.2, 0.8], [0.25, 0.75]]
    assert model.looks.positions == {"a": (5, 5), "b": (25, 45)}
    assert b"experience = (4 5);" in hugin.write(model)[0]


def phi(x):
    return (1 + math.erf(x / 2**0.5)) / 2


@pytest.mark.parametrize(
    ("states", "parents", "expression", "kind", "first_column"),
    [
        (BOOLEAN, "A L", 'or (A, L == "y")', Formula, [1, 0, 1, 0, 0, 0]),
        (BOOLEAN, "A L", 'NoisyOR (A, 0.5, L <> "x", 0.2, true, 0.9)', NoisyMax, [0.9, 0.18, 0.18, 0.45, 0.09, 0.09]),
        (BOOLEAN, "A N", "NoisyOR (and (A, N > 1), 0.25)", None, [1, 1, 1, 0.25]),
        (BOOLEAN, "L N", "if (#L == 2, false, Distribution (N, 3))", None, [0.25, 0.4, 0.25, 0.4, 1, 1]),
        (COUNTS, "N k", "Binomial (k, N / 4)", Family, [0.5625, 0.25]),
        (COUNTS, "N", "Poisson (N)", None, [math.exp(-1), math.exp(-2)]),
        (SPLIT, "N", "Normal (N, 4)", Family, [phi(0.5), 0.5]),
        (SPLIT, "N", "truncate (N, Normal (0, 1))", None, [(phi(2) - phi(1)) / phi(-1), 0]),
        (SPLIT, "N", "Triangular (0, N, 4)", None, [2 / 3, 0.5]),
        (SPLIT, "N", "N", Formula, [1, 0]),
    ],
)
def test_expressions_give_their_tables(states, parents, expression, kind, first_column):
    variables = modelled(states, parents, expression)[0].variables
    assert tabulate(variables, "Y")[:, 0] == pytest.approx(first_column)
    assert type(variables["Y"].distribution) is kind if kind else expression in variables["Y"].notes


def test_model_nodes_pick_the_expression_in_their_own_order():
    expressions = ", ".join(f"Distribution ({n}, {10 - n})" for n in range(6))
    model, _ = modelled(BOOLEAN, "A L", expressions, "model_nodes = (L A);")
    assert tabulate(model.variables, "Y")[:, 0] == pytest.approx([0, 0.2, 0.4, 0.1, 0.3, 0.5])


@pytest.mark.parametrize(
    ("parent", "expression"), [("I", "I > 2"), ("N", "mystery (N)"), ("N", "N + 5"), ("N", "mod (-N, 3) == 1")]
)
def test_an_expression_beyond_us_leaves_the_stored_table_or_nothing(parent, expression):
    model, losses = modelled(BOOLEAN, parent, expression)
    assert model.variables["Y"].distribution is None and expression in model.variables["Y"].notes
    assert any(loss.startswith("Y has no distribution") for loss in losses)
    model, losses = modelled(BOOLEAN, parent, expression, "data = (1 0 0.5 0.5);")
    assert model.variables["Y"].distribution.rows[1, 0] == 0.5 and any("uses the table" in loss for loss in losses)


def test_continuous_and_function_nodes():
    model, _ = hugin.read(
        f"""{PARENTS} continuous node X {{}} continuous node Y {{}} function F {{}}
        potential (A) {{ data = (1 3); }}  potential (X) {{ data = normal (-1e0, 4); }}
        potential (Y | X A) {{ data = (normal (3 - 0.5 * X, 1) normal (-X + 2, 0)); }}
        potential (F | Y k A) {{ model_nodes = (A); model_data = (Y, k * Y); }}"""
    )
    post = pgm.infer(model, {"A": "true"}, targets=["Y", "F"])
    assert (post["Y"].mean, post["Y"].variance, post["F"].mean) == pytest.approx((3, 4, 6))
    assert model.variables["Y"].distribution.rows[0].tolist() == [3, -0.5, 1]


@pytest.mark.parametrize("is_beside", [False, True])
def test_instances_become_nested_groups(tmp_path, is_beside):
    for name, text in {"Coin.net": COIN, "Pair.oobn": PAIR}.items() if is_beside else ():
        (tmp_path / name).write_text(text)
    (tmp_path / "any.txt").write_text(GAME if is_beside else COIN + GAME + PAIR)
    model = read_file(tmp_path / "any.txt").model
    assert list(model.variables) == ["B", "Same", "P.First.side", "P.Second.bias", "P.Second.side"]
    assert model.looks.group_of["P.First.side"] == "P.First" and model.looks.groups["P.First"].inside == "P"
    assert pgm.infer(model)["Same"]["true"] == pytest.approx(0.9 * 0.6 + 0.1 * 0.4)


def test_a_missing_class_leaves_the_rest_open(tmp_path):
    model, losses = hugin.read(GAME, tmp_path)
    assert "Pair.oobn" in losses[0] and model.variables["Same"].distribution is None
    assert pgm.infer(model, targets=["B"])["B"]["bent"] == 1


def test_a_class_is_never_looked_for_in_another_folder(tmp_path):
    (tmp_path / "Coin.oobn").write_text("broken {")
    (tmp_path / "sub").mkdir()
    text = "class M { instance c : %s (; s = side) {} }"
    assert "is neither" in hugin.read(text % "../Coin", tmp_path / "sub")[1][0]
    with pytest.raises(pgm.FileError, match=r"Coin\.oobn, is broken at line 1"):
        hugin.read(text % "Coin", tmp_path)


@pytest.mark.parametrize(("levels", "copies"), [(40, 2), (3000, 1)])
def test_too_many_instances_are_refused_before_any_is_made(levels, copies):
    inner = [" ".join(f"instance i{n} : C{level} {{}}" for n in range(copies)) for level in range(levels)]
    with pytest.raises(pgm.TooLarge):
        hugin.read("class C0 {}" + "".join(f"class C{level} {{ {body} }}" for level, body in enumerate(inner, 1)))


def test_clones_of_clones_are_longer_lags():
    model, _ = hugin.read(
        """class Fib { HR_DBN_Num_Slices = "5"; continuous node X {} temporal P : X {} temporal PP : P {}
        potential (PP) { data = normal (1, 1); }  potential (P | PP) { data = normal (1 + PP, 0); }
        potential (X | PP P) { data = normal (P + 10 * PP, 0); } }"""
    )
    post = pgm.infer(pgm.unroll(model))
    assert [post[f"X[{t}]"].mean for t in range(5)] == pytest.approx([12, 32, 152, 472, 1992])
    assert post["X[1]"].variance == pytest.approx(21**2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('node a { states = ("x");\n}\npotential (a | b) {}', "line 3: “b” is not a node"),
        ('node a { states = ("x" "y"); }\npotential (a) { data = (1 2 3); }', "line 2: .* needs 2 numbers"),
        ('node a { states = ("x"); }\npotential (a) {\ndata = (l); }', "line 3: .* “l”"),
        ('node a {\nlabel = "a"\nstates = ("x"); }', "line 2: .* semicolon"),
        ('node a { states = ("x"); }\npotential (a | a) {}', "line 2: .*"),
        ("\nnode a { }", "line 2: a has no states"),
        ('node a { states = ("x"); }\nnode a {}', "line 2: a is declared twice"),
        ("continuous node a {}\npotential (a) { data = normal (0, -1); }", "line 2: .* variance"),
        ("class A { instance b : B {} }\nclass B { instance a : A {} }", "contains itself: B → A → B"),
        ("class A {\ntemporal t : t {} }", "line 2: t is a clone of itself"),
        ('net {}\nnode a { states = ("x"', "line 2: .* cut short"),
    ],
)
def test_a_broken_file_names_its_line_and_the_cause(text, message):
    with pytest.raises(pgm.FileError, match=message):
        hugin.read(text)


@pytest.mark.parametrize(("name", "start"), [("a.hkb", b"\x93\x01"), ("a.net", b"Hugin\0")])
def test_a_binary_knowledge_base_says_how_to_save_it_as_text(tmp_path, name, start):
    (tmp_path / name).write_bytes(start + bytes(range(256)))
    with pytest.raises(pgm.FileError, match=r"Hugin knowledge base.*Save As"):
        pgm.load(tmp_path / name)
    (tmp_path / "text.hkb").write_text(COIN, encoding="utf-16")
    assert list(pgm.load(tmp_path / "text.hkb").variables) == ["bias", "side"]


@needs_corpus
def test_every_real_file_opens_and_only_these_nodes_lack_numbers():
    models = [read_file(path).model for path in sorted((CORPUS / "net").iterdir())]
    assert [v.name for m in models for v in m.variables.values() if not v.distribution and v.role != "decision"] == [
        "p"
    ]


@needs_corpus
def test_generated_tables_equal_those_that_hugin_stored():
    model, losses = hugin.read((CORPUS / "net/gisodal__aggregate.net").read_text())
    assert [loss.split()[0] for loss in losses if "uses the table" in loss] == ["TotalAmount"]
    assert model.variables["Frequency"].distribution.rows[0, -1] == pytest.approx(4.64981e-5, rel=1e-5)
    assert model.variables["Severity"].distribution.rows[0, 0] == pytest.approx(0.153388, rel=1e-5)


@needs_corpus
def test_the_same_network_in_another_format_and_in_the_literature():
    ours, theirs = (
        read_file(CORPUS / name).model for name in ("net/hojsgaard__chest_clinic.net", "networks/asia.bif.gz")
    )
    found, expected = pgm.infer(ours, {"A": "yes", "D": "yes"}), pgm.infer(theirs, {"asia": "yes", "dysp": "yes"})
    assert [found[n[0].upper()]["yes"] for n in theirs.variables] == pytest.approx(
        [expected[n]["yes"] for n in theirs.variables]
    )
    waste = read_file(CORPUS / "net/gisodal__waste_incinerator.net").model
    post = pgm.infer(waste, {"W": "industrial", "C": -0.9, "L": 1.1})  # Lauritzen (1992)
    assert (post["B"]["stable"], post["Mout"].mean) == pytest.approx((0.01, 4.11), abs=0.005)


@needs_corpus
def test_the_frames_of_instances_do_not_overlap():
    frames = Diagram(with_positions(read_file(CORPUS / "net/gisodal__StudFarm.net").model)).groups
    boxes = np.array([frame.bounds for frame in frames.values()])
    starts_before_end = (boxes[:, None, :2] < boxes[None, :, 2:]).all(axis=2)
    assert (starts_before_end & starts_before_end.T).sum() == len(boxes) > 1
