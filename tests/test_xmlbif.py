"""XMLBIF, and the reading of XML that it shares with XDSL."""

from dataclasses import replace

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.formats import disk, files, xmlbif
from pgmstudio.formats.exchange.markup import parse
from pgmstudio.model import edits
from tests.exchange_models import assert_same_answers, odd_model, through
from tests.support import SHARED, needs_corpus, random_model

CORPUS = SHARED / "corpus"
NEW = """<BIF VERSION="0.3"><NETWORK>
<VARIABLE><NAME> A </NAME><OUTCOME>1</OUTCOME><OUTCOME>0</OUTCOME><PROPERTY>position = (3.5, -4)</PROPERTY></VARIABLE>
<VARIABLE><NAME>B</NAME><OUTCOME>x</OUTCOME><OUTCOME>y</OUTCOME><PROPERTY>observed y</PROPERTY></VARIABLE>
<DEFINITION><FOR>A</FOR><TABLE>0.2 0.8</TABLE></DEFINITION>
<DEFINITION><FOR>B</FOR><GIVEN>A</GIVEN><TABLE>0.1 0.9 <!-- a
comment -->
0.7 0.3</TABLE></DEFINITION>
</NETWORK></BIF>"""
OLD = '<?XML VERSION="1.0"?>' + NEW.replace("OUTCOME", "VALUE").replace("DEFINITION", "PROBABILITY")
ENTRIES = "<DEFAULT><TABLE>0.1 0.9</TABLE></DEFAULT><ENTRY><VALUE>0</VALUE><TABLE>0.7 0.3</TABLE></ENTRY>"


@pytest.mark.parametrize(
    "text",
    [
        NEW,
        NEW.replace("BIF", "bif").replace("TABLE", "table"),
        NEW.replace("<BIF", '<!DOCTYPE BIF [<!ELEMENT BIF ANY><!ENTITY p "0.9">]><BIF xmlns="x"').replace(
            " 0.9", " &p;"
        ),
        NEW.replace(">x<", r">'\'x\''<"),
        OLD.replace("0.1 0.9", "0.1 0.7").replace("0.7 0.3", "0.9 0.3"),
        OLD[: OLD.index("<TABLE>0.1")] + ENTRIES + "</PROBABILITY></NETWORK></BIF>",
    ],
)
def test_every_dialect_gives_the_same_model(text, tmp_path):
    (tmp_path / "any.bif").write_text(text)
    model = pgm.load(tmp_path / "any.bif")
    assert model.variables["B"].distribution.rows.tolist() == [[0.1, 0.9], [0.7, 0.3]]
    assert model.variables["B"].states == ("x", "y") and model.looks.positions == {"A": (3.5, -4)}
    assert pgm.infer(model)["A"].probabilities[0] == pytest.approx(0.18 / 0.42)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NEW.replace("0.7", "O.7"), "line 7: .*“O.7”"),
        (NEW.replace("0.7 0.3", "0.7"), "line 5: .*needs 4 numbers, but has 3"),
        (NEW.replace("0.2 0.8", "0,2 0,8"), "line 4: .*decimal commas"),
        (NEW.replace("0.2", "-0.2"), "line 4: .*not a probability"),
        (NEW.replace(">A</GIVEN", ">C</GIVEN"), "line 5: “C” is not declared"),
        (NEW.replace("A</FOR>", "A</FOR><GIVEN>B</GIVEN>"), "line [45]: .*cycle"),
        (NEW.replace("<FOR>B", "<FOR>A"), "line 5: .*two definitions"),
        (NEW.replace("</NAME>", "", 1), "line 2: .*<name> of line 2 is not closed"),
        (NEW[:-20], "line 7: .*cut short"),
        ("<BIF>" + "<a>" * 10_000, "nested more than 100"),
        ('<!DOCTYPE BIF [<!ENTITY a SYSTEM "other.txt">]><BIF>&a;</BIF>', "outside the file"),
        ('<!DOCTYPE BIF SYSTEM "other.dtd"><BIF>&a;</BIF>', "not defined in the file"),
        ('<!DOCTYPE BIF [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><BIF>&b;</BIF>', "other entities"),
        (f'<!DOCTYPE BIF [<!ENTITY a "{"x" * 99}">]><BIF>{"&a;" * 99}</BIF>', "more than double"),
    ],
    ids=lambda each: each[-20:],
)
def test_a_broken_file_names_its_line_and_the_cause(text, message):
    with pytest.raises(pgm.PGMError, match=message):
        xmlbif.read(text)


def test_a_file_that_is_cut_anywhere_says_so():
    text = NEW.replace(">x<", "><![CDATA[é]]><").replace(">y<", ">&amp;<")
    for length in range(len(text)):
        line = text[:length].rstrip().count("\n") + 1
        with pytest.raises(pgm.PGMError, match=f"line {line}: .*cut short"):
            parse(text[:length])


def test_lines_are_right_after_letters_of_several_bytes():
    root = parse('<?xml\nversion="1.0"?><a>' + "дождь" * 9 + "\n<b/>x<c\n/>y\n\n<d/></a>")
    assert [each.line for each in (root, *root.children)] == [2, 3, 3, 6]
    assert root.text.endswith("ь\nxy\n\n")


def test_a_table_that_comes_twice_is_checked_twice():
    with pytest.raises(pgm.PGMError, match=r"line 5: .*needs 4 numbers, but has 2"):
        xmlbif.read(NEW[: NEW.index("0.1 0.9")] + "0.2 0.8</TABLE></DEFINITION></NETWORK></BIF>")


def test_names_that_were_not_escaped_are_read():
    model, _ = xmlbif.read(NEW.replace(">1<", "><5<").replace(">0<", ">R&D<"))
    assert model.variables["A"].states == ("<5", "R&D")


def test_repeated_names_are_renamed_and_reported():
    model, losses = xmlbif.read(NEW.replace(">0<", ">1<").replace("</NETW", "<VARIABLE TYPE='utility'/></NETW"))
    assert model.variables["A"].states == ("1", "1_2") and list(model.variables) == ["A", "B", "Node"]
    assert all(word in " ".join(losses) for word in ("1_2", "“Node”"))


@pytest.mark.parametrize(
    ("word", "declared", "real"),
    [
        ("it’s", "ISO-8859-1", "cp1252"),
        ("Größe", "ISO-8859-1", "utf-8"),
        ("Größe", "UTF-8", "cp1252"),
        ("Größe", "UTF-16", "cp1252"),
        ("Größe", "UTF-8", "utf-16"),
        ("łąka", "ISO-8859-2", "iso8859-2"),
        ("Погода и дождь", "ISO-8859-1", "cp1251"),
    ],
)
def test_a_declared_encoding_may_lie(word, declared, real):
    data = f'<?xml version="1.0" encoding="{declared}"?><a>{word}</a>'.encode(real)
    assert parse(disk.decode(data)).text == word


@pytest.mark.parametrize("seed", range(8))
def test_round_trip(seed, tmp_path):
    model = replace(odd_model(seed, noisy=seed % 2), title="A <title>", notes="two\nlines")
    name = next(iter(model.variables))
    model = edits.describe_node(model, name, label="50% & <up>", label_is_latex=False, notes="a = b")
    model = edits.set_finding(model, name, model.variables[name].states[1])
    back, losses = through(model, tmp_path / "m.xmlbif")
    assert_same_answers(model, back)
    assert (back.looks, back.title, back.notes) == (model.looks, model.title, model.notes)
    assert (back.variables[name].label, back.variables[name].notes) == ("50% & <up>", "a = b")
    assert back.variables[name].position(back.evidence[name].state) == 1
    assert ("'q'" in " ".join(losses)) == any("'q'" in v.states for v in model.variables.values())


def test_continuous_nodes_are_refused(tmp_path):
    with pytest.raises(pgm.PGMError, match="Discretise X"):
        pgm.save(pgm.Model().add("X", distribution=pgm.gaussian(0, sd=1)), tmp_path / "m.xml")


@pytest.mark.filterwarnings("ignore")
def test_pyagrum_reads_what_we_write(tmp_path):
    gum, model = pytest.importorskip("pyagrum"), random_model(1, zeros=0)
    pgm.save(model, tmp_path / "m.bifxml")
    theirs = gum.loadBN(str(tmp_path / "m.bifxml"))
    for name in model.variables:
        expected = pgm.infer(model, {})[name].probabilities
        np.testing.assert_allclose(gum.getPosterior(theirs, target=name).toarray(), expected, atol=1e-7)


@needs_corpus
def test_every_corpus_file_opens_and_is_written_back(tmp_path):
    for path in sorted((CORPUS / "xmlbif").iterdir()):
        model, losses, _ = files.read_file(path)
        back, _ = through(model, tmp_path / "m.xml")
        assert all("percentages" in each for each in losses) and back.evidence == model.evidence
        for name, variable in model.variables.items():
            assert replace(back.variables[name], domain=variable.domain) == variable


@needs_corpus
def test_the_dialect_of_1998_gives_the_same_tables():
    old, new = (
        pgm.load(CORPUS / "xmlbif" / name).variables
        for name in ("dalton__dog-problem-old.xml", "hhuang-code__dog-problem.xml")
    )
    for name, variable in new.items():
        assert old[name.replace("-", "_")].distribution == variable.distribution


def test_rows_that_all_sum_to_100_are_percentages(tmp_path):
    pgm.save(pgm.Model().add("A", table=[0.25, 0.75]), path := tmp_path / "a.xmlbif")
    path.write_text(path.read_text(encoding="utf-8").replace("0.25", "25").replace("0.75", "75"), encoding="utf-8")
    with pytest.warns(pgm.LossWarning, match="percentages"):
        assert pgm.infer(pgm.load(path))["A"]["yes"] == 0.25
