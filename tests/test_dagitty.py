import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.formats.files import read_file, write_file
from pgmstudio.model.looks import TwoHeaded
from tests.support import SHARED, needs_corpus, random_sketch, sketch

PLAIN = 'dag {\nX [exposure]\nY [outcome]\n"a b" [latent]\n"a b" -> X\n"a b" -> Y\nX -> Y\n}\n'


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "diagram.txt").write_bytes(text.encode())
        return pgm.load(tmp_path / "diagram.txt")

    return from_text


def structure(model):
    return set(model.variables), set(model.all_arrows), dict(model.marks)


@pytest.mark.parametrize(
    "text",
    [
        'dag{X[e];Y[o];"a b"[u];"a b"->{X->Y}}',
        'https://example.org/dags?id=1\r\ndag G {\r\nbb="0,0,1,1"X [source] '
        'Y [target] "a b" [unobserved] Y <- X <- "a b" -> Y }',
        f"g <- dagitty('{PLAIN}')",
        'X -> Y  "a b" -> { X, Y }  X [exposure] Y [outcome] "a b" [latent]',
        "X E @0,0\nY O @1,0\na%20b U @0.5,-1\n\nX Y @0.5,0.5\na%20b X Y\n",
        "\ufeffX E\r\nY O\r\na%20b U\r\n\r\n0 1 0\r\n0 0 0\r\n1 1 0",
    ],
    ids=range(6),
)
def test_each_form_gives_the_same_diagram(load, text):
    assert structure(load(text)) == structure(load(PLAIN))
    assert structure(load(PLAIN))[1:] == (
        {("a b", "X"), ("a b", "Y"), ("X", "Y")},
        {"X": "exposure", "Y": "outcome", "a b": "unmeasured"},
    )


@pytest.mark.parametrize("seed", range(5))
def test_writing_keeps_structure_marks_places_and_bends(tmp_path, seed):
    model = edits.rename_node(random_sketch(seed, 6, 0.5, hidden=2), "v1", 'say "hi" 高 <b>; {x}')
    model = edits.place(
        edits.set_mark(model, "v2", "adjusted"),
        {name: (130 * n, 40 * (n % 2)) for n, name in enumerate(model.variables)},
    )
    model = edits.bend_arrow(edits.bend_arrow(model, model.arrows[0], 0.3), model.variables.two_headed[0], -0.1)
    assert write_file(model, tmp_path / "a.dag") == []
    again = pgm.load(tmp_path / "a.dag")
    assert (structure(again), again.looks) == (structure(model), model.looks)


def test_the_legacy_form_has_a_node_for_a_hidden_cause(tmp_path):
    losses = write_file(sketch('X -> "a b" -> Y  X <-> Y  X [e] Y [o]'), tmp_path / "a.legacy-dag")
    again = pgm.load(tmp_path / "a.legacy-dag")
    assert ("hidden cause" in losses[0], again.marked("unmeasured"), pgm.front_door_sets(again)) == (
        True,
        ["U"],
        [{"a b"}],
    )


def test_a_two_headed_arrow_survives_a_project_and_a_renaming(tmp_path):
    model = edits.rename_node(edits.bend_arrow(sketch("A -> B  A <-> B"), TwoHeaded("B", "A"), 0.2), "A", "Z")
    pgm.save(model, tmp_path / "a.pgms")
    assert pgm.load(tmp_path / "a.pgms") == model
    assert (model.all_arrows, model.looks.bends) == ([("Z", "B"), TwoHeaded("Z", "B")], {TwoHeaded("Z", "B"): 0.2})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dag {\nA -> B\nB -> C\nC -> A\n}", "line 4: .*cycle"),
        ("pdag {\nA -> B\nB -- C }", "line 3: .*no direction"),
        ("mag { A -> B }", "MAG"),
        ("dag {\nA -> B\nB ->", "line 3: The text ends"),
        ("dag {\nA -> B\n", "The text ends"),
        ('dag {\n\nA [pos="1;2"] }', "line 3: .*not a position"),
        ("dag { A <-> A }", "another node"),
        ("dag { A -> B } C", "“C” follows"),
        ("dag { }", "no nodes"),
        ("dag " + "{" * 5000, "nested"),
        ("A E\nB O\n\nA C", "line 4: “C”"),
    ],
    ids=lambda value: value[:15],
)
def test_a_broken_diagram_names_the_line_and_the_cause(load, text, message):
    with pytest.raises(pgm.FileError, match=message):
        load(text)


@pytest.mark.filterwarnings("ignore::pgmstudio.LossWarning")
@pytest.mark.parametrize("whole", [PLAIN, "X E @0,0\nY O @1,0\nZ 1 @0,1\n\nX Y @0.5,0.5\nZ X Y\n"], ids=len)
def test_random_damage_never_crashes_the_reader(load, whole):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(500):
        damaged = list(whole)
        for at in rng.integers(len(whole), size=2):
            damaged[at] = rng.choice(list('{}[]@<->=,"0X \n'))
        try:
            load("".join(damaged))
        except pgm.PGMError:
            refused += 1
    assert refused > 100


@needs_corpus
def test_every_published_diagram_opens_and_is_written_back(tmp_path):
    for path in (SHARED / "corpus/dagitty").iterdir():
        write_file(model := read_file(path).model, tmp_path / "a.dag")
        assert structure(pgm.load(tmp_path / "a.dag")) == structure(model)
        assert len(model.all_arrows) >= 3
