import math
from itertools import product

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.formats import files, uai_evidence
from tests.support import SHARED, example, needs_corpus, random_model

CORPUS = SHARED / "corpus" / "uai"
BAYES = """BAYES
3
2 3 1
3
2 0 1
1 0
2 1 2

6
0.1 0.2 0.7
0.5 0.25 0.25
2
0.4 0.6
3
1 1 1
"""


@pytest.fixture
def read(tmp_path):
    def from_text(text, evidence=None, name="a.uai.evid"):
        (tmp_path / "a.uai").write_text(text)
        if evidence is not None:
            (tmp_path / name).write_text(evidence)
        return files.read_file(tmp_path / "a.uai")

    return from_text


def test_the_last_variable_is_the_child_and_changes_fastest(read):
    model, losses, _ = read(BAYES)
    assert (model.arrows, losses) == ([("x0", "x1"), ("x1", "x2")], [])
    assert pgm.infer(model)["x1"].probabilities == pytest.approx([0.34, 0.23, 0.43])


@pytest.mark.parametrize("text", [" ".join(BAYES.split()), "# made by\n" + BAYES.replace("\n", "\t# so\r\n").lower()])
def test_layout_and_comments_mean_nothing(read, text):
    assert read(text).model == read(BAYES).model


def test_unnormalised_bayes_tables_keep_their_product(read):
    model, losses, _ = read(BAYES.replace("1 1 1", "1 0 0.5"))
    assert "random field" in losses[0]
    assert math.exp(pgm.infer(model).log_partition) == pytest.approx(0.34 + 0.215)


@pytest.mark.parametrize("seed", range(20))
def test_any_scopes_give_the_product_of_their_tables(read, seed):
    """They may be empty, repeat each other in any order, or list a variable twice."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 4, 4)
    scopes = [rng.integers(4, size=rng.integers(4)) for _ in range(12)]
    tables = [rng.uniform(0.1, 3, sizes[scope]) for scope in scopes]
    parts = [[4, *sizes, 12], *([len(s), *s] for s in scopes), *([t.size, *t.ravel()] for t in tables)]
    posterior = pgm.infer(read("MARKOV\n" + "\n".join(" ".join(map(str, part)) for part in parts)).model)
    joint = np.ones(sizes)
    for cell, (scope, table) in product(np.ndindex(*sizes), zip(scopes, tables, strict=True)):
        joint[cell] *= table[tuple(cell[each] for each in scope)]
    assert posterior.log_partition == pytest.approx(math.log(joint.sum()))
    for axis, marginal in enumerate(posterior.values()):
        assert marginal.probabilities == pytest.approx(np.einsum(joint, range(4), [axis]) / joint.sum())


@pytest.mark.parametrize("name", ["a.uai.evid", "a.evid"])
@pytest.mark.parametrize("evidence", ["2 0 1 1 2", "1\n2 0 1 1 2\n", "2\n0 1\n1 2\n", "2\n2 0 1 1 2\n1 0 0"])
def test_each_form_of_evidence(read, name, evidence):
    assert dict(read(BAYES, evidence, name).model.evidence) == {"x0": pgm.Observed("1"), "x1": pgm.Observed("2")}


@pytest.mark.parametrize(
    ("old", "new", "evidence", "message"),
    [
        ("2 0 1", "2 0 3", "", "line 5: Table 1 has variable 3"),
        ("\n6\n", "\n5\n", "", "line 9: Table 1 says it has 5 entries.*6"),
        ("0.25 0.25", "0,25 0.25", "", "line 11: .*“0,25”"),
        ("0.4 0.6", "-0.4 0.6", "", "line 13: A weight must be"),
        ("0.4 0.6", "nan 0.6", "", "line 13: A weight must be"),
        ("2 3 1", "2 0 1", "", "line 3: x1 needs at least one state"),
        ("1 1 1", "1 1 1 1", "", "line 15: .*should end"),
        ("", "", "1 1 3", "a.uai.evid, line 1: The model has no variable 1 with a state 3"),
        ("", "", "2 0 0 0 1", "two states"),
        ("", "", "1 2 0 1", "cut short"),
    ],
)
def test_a_broken_file_names_the_line_and_the_cause(read, old, new, evidence, message):
    with pytest.raises(pgm.FileError, match=message):
        read(BAYES.replace(old, new), evidence)


def test_a_file_cut_anywhere_is_refused(read):
    for length in range(len(BAYES.rstrip())):
        with pytest.raises(pgm.FileError):
            read(BAYES[:length])


def test_sizes_are_refused_before_they_are_allocated(read):
    with pytest.raises(pgm.TooLarge, match="entries"):
        read(f"MARKOV 60 {'2 ' * 60} 1 60 {' '.join(map(str, range(60)))}")
    with pytest.raises(pgm.FileError, match="range"):
        read("MARKOV 1 2 2 1 0 1 0 2 1e-200 1 2 1e-200 1")


@pytest.mark.parametrize(
    "model", [*map(random_model, range(3)), example("ising").add("c", parents=["A1"], table=[[0.2, 0.8], [0.7, 0.3]])]
)
def test_writing_keeps_the_answers_and_the_observations(tmp_path, model):
    *_, last = model.variables
    likeliest = max((prior := pgm.infer(model)[last]).states, key=prior.__getitem__)
    for each in (edits.set_finding(model, last, likeliest), model):  # the second must not get the first's evidence
        assert "no names" in " ".join(files.write_file(each, tmp_path / "a.uai.gz"))
        before, after = pgm.infer(each), pgm.infer(pgm.load(tmp_path / "a.uai.gz"))
        assert after.log_partition == pytest.approx(before.log_partition)
        for old, new in zip(before.values(), after.values(), strict=True):
            assert new.probabilities == pytest.approx(old.probabilities)


def test_writing_says_what_it_cannot_hold(tmp_path):
    soft = edits.set_finding(example("student"), "Grade", pgm.Excluded("A"))
    assert "not the findings on Grade" in " ".join(files.write_file(soft, tmp_path / "a.uai"))
    with pytest.raises(pgm.FileError, match="has no table"):
        pgm.save(example("statins"), tmp_path / "b.uai")


def published(name, task):
    """The model with the evidence for a task, and the words of the answer."""
    model = pgm.load(CORPUS / f"{name}.uai")
    if (own := CORPUS / f"{name}-{task}.uai.evid").exists():
        model = uai_evidence.read(model, own.read_text())[0]
    words = (CORPUS / f"{name}.uai.{task}").read_text().split()[1:]
    return model, words[1:] if name.startswith("thiagopbueno") else words  # these count their cases first


def assert_same_digits(found, word):
    """Six significant digits were printed. A value on the edge may have been rounded either way."""
    unit = 10 ** (math.floor(math.log10(float(word))) - 5) if float(word) else 0
    assert abs(found - float(word)) <= 0.51 * unit


@needs_corpus
@pytest.mark.parametrize("name", sorted(path.name.removesuffix(".uai.MAR") for path in CORPUS.glob("*.MAR")))
def test_published_marginals(name):
    model, words = published(name, "MAR")
    remaining = iter(words)
    assert int(next(remaining)) == len(model.variables)
    for marginal in pgm.infer(model, method="exact").values():
        assert int(next(remaining)) == len(marginal.states)
        for probability in marginal.probabilities:
            assert_same_digits(probability, next(remaining))


@needs_corpus
@pytest.mark.parametrize("name", ["thiagopbueno__grid3x3", "thiagopbueno__network"])
def test_published_partition_functions(name):
    model, (word,) = published(name, "PR")
    assert_same_digits(pgm.infer(model, method="exact").log_partition / math.log(10), word)


@needs_corpus
@pytest.mark.parametrize("path", sorted(CORPUS.glob("*.uai")), ids=lambda path: path.stem)
def test_other_programs_files_survive_writing(tmp_path, path):
    model = files.read_file(path).model
    files.write_file(model, tmp_path / "a.uai")
    assert pgm.load(tmp_path / "a.uai") == model
