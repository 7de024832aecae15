import gzip
import json
import os
from dataclasses import replace

import jsonschema
import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.formats import files, spreadsheet
from pgmstudio.formats.examples import GALLERY, RESOURCES, example_path
from pgmstudio.formats.project_schema import json_schema
from pgmstudio.model import limits
from pgmstudio.model.looks import Selection
from scripts.make_examples import EXAMPLES
from tests.support import SHARED, example, needs_corpus, random_evidence, random_model

BIF = """network test {
}
variable A {
  type discrete [ 2 ] { a0, a1 };
}
variable B {
  type discrete [ 3 ] { b0, b1, b2 };
}
variable C {
  type discrete [ 2 ] { yes, no };
}
probability ( A ) {
  table 0.3, 0.7;
}
probability ( B ) {
  table 0.2, 0.3, 0.5;
}
probability ( C | A, B ) {
  (a1, b1) 0.5, 0.5;
  (a0, b0) 0.1, 0.9;
  (a1, b2) 0.6, 0.4;
  (a0, b2) 0.3, 0.7;
  (a1, b0) 0.4, 0.6;
  (a0, b1) 0.2, 0.8;
}
"""
ODD_STATES = ["(0, 10]", "a;b", 'say "hi"', "高", "{x}"]
ODD_NODES = ["50% & up", "blood_pressure", "<b>x", "a // b"]


@pytest.fixture
def load(tmp_path):
    def from_content(content, name="model.bif"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return pgm.load(tmp_path / name)

    return from_content


def odd_model():
    model = pgm.Model()
    for name in ODD_NODES:
        model = edits.make_random(model.add(name, ODD_STATES, parents=list(model.variables)[-1:]), name, seed=1)
    return model


def full_model(seed):
    model = random_model(seed).add("draft", table=[0.3, 0.3]).add("half", parents=["draft"]).add("bare")
    model = edits.remove_table(edits.accept_rows(model, "half", [0]), "bare")
    for name, finding in random_evidence(model, np.random.default_rng(seed), 5).items():
        model = edits.set_finding(model, name, finding)
    model = edits.set_finding(model, "bare", pgm.FixedProbability([0.25, 0.75]))
    model = edits.describe_node(model, "v1", label=r"\alpha", notes='two\n"lines" ], [')
    model = edits.add_note(edits.bend_arrow(model, ("draft", "half"), 0.2), "né", (1, 2), "#112233")
    model = edits.set_color(edits.place(model, {"v0": (1.5, -2)}), Selection(("v0",)), "#abcdef")
    return replace(model, title="All", notes="of it")


@pytest.mark.parametrize("name", ["a.pgms", "a.json", "a.pgms.gz"])
@pytest.mark.parametrize("model", [*map(full_model, range(4)), odd_model(), pgm.Model()])
def test_a_project_comes_back_whole(tmp_path, model, name):
    pgm.save(model, tmp_path / name)
    again = pgm.load(tmp_path / name)
    assert again == model
    assert list(again.variables) == list(model.variables)


def test_projects_follow_the_published_schema(tmp_path):
    schema = json.loads((RESOURCES / "project.schema.json").read_text(encoding="utf-8"))
    assert schema == json_schema()
    pgm.save(full_model(0), tmp_path / "a.pgms")
    for path in (tmp_path / "a.pgms", *map(example_path, GALLERY)):
        jsonschema.validate(json.loads(path.read_bytes()), schema)


@pytest.mark.parametrize("name", GALLERY)
def test_the_examples_are_what_their_script_makes(name):
    assert example(name) == EXAMPLES[name]()


def test_changing_one_probability_changes_one_line(tmp_path):
    pgm.save(edits.set_cells(example("burglary"), "Alarm", [2], [0], 0.3), tmp_path / "a.pgms")
    old, new = (path.read_bytes().splitlines() for path in (example_path("burglary"), tmp_path / "a.pgms"))
    assert [line.strip() for line, was in zip(new, old, strict=True) if line != was] == [b"[0.3, 0.7],"]


def test_a_failed_save_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    pgm.save(example("student"), tmp_path / "a.pgms")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(pgm.FileError, match="No space"):
        pgm.save(example("burglary"), tmp_path / "a.pgms")
    assert pgm.load(tmp_path / "a.pgms") == example("student")
    assert [path.name for path in tmp_path.iterdir()] == ["a.pgms"]


def test_saving_waits_for_another_program_that_has_the_file_open(tmp_path, monkeypatch):
    pgm.save(example("student"), tmp_path / "a.pgms")
    with (tmp_path / "a.pgms").open("rb") as reader:  # on Windows this forbids replacing it
        monkeypatch.setattr("time.sleep", lambda _: reader.close())
        pgm.save(example("burglary"), tmp_path / "a.pgms")
    assert pgm.load(tmp_path / "a.pgms") == example("burglary")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
def test_saving_keeps_a_link_and_a_private_files_permissions(tmp_path):
    (real := tmp_path / "real.pgms").touch(0o600)
    (tmp_path / "link.pgms").symlink_to(real)
    pgm.save(example("student"), tmp_path / "link.pgms")
    assert (pgm.load(real), real.stat().st_mode & 0o777) == (example("student"), 0o600)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 7, "future": []', "format version 7"),
        ('"format": "pgmstudio",', "", "not a PGM Studio project"),
        ('"name": "Burglary",', '"name": "Burglary"', r"line 9, column 7: This is not valid JSON"),
        ("[0.29, 0.71]", '[0.29, "x"]', r"In the node Alarm.*rows\[2\]\[1\]"),
        ("[0.29, 0.71]", "[0.29, -1]", "In the node Alarm.*>= 0"),
        ("[0.29, 0.71]", "[0.29]", "table of Alarm needs 2 numbers"),
        ("[0.29, 0.71],", "", "Alarm has 3 rows"),
        ('"parents": ["Burglary", "Earthquake"]', '"parents": ["John", "Earthquake"]', "cycle: .*John"),
        ('"parents": ["Burglary", "Earthquake"]', '"parents": ["Burglar", "Earthquake"]', "Did you mean “Burglary”"),
        ('"parents": ["Burglary", "Earthquake"]', '"parent": ["Burglary"]', "unknown field `parent`"),
        ('"name": "Mary"', '"name": "John"', "Two nodes"),
        ('"title"', '"evidence": {"John": {"kind": "observed", "state": "maybe"}}, "title"', "no state “maybe”"),
        ('"title"', '"x": ' + "[" * 100_000 + ', "title"', "nested"),
    ],
    ids=lambda value: value[:25],
)
def test_a_broken_project_names_the_place_and_the_cause(load, old, new, message):
    with pytest.raises(pgm.FileError, match=message):
        load(example_path("burglary").read_text(encoding="utf-8").replace(old, new), "a.pgms")


@pytest.mark.parametrize(
    "whole", [BIF.encode(), gzip.compress(BIF.encode(), mtime=0), example_path("or-gate").read_bytes()], ids=len
)
def test_a_file_cut_anywhere_is_refused(load, whole):
    for length in range(len(whole.rstrip()) - 1):
        with pytest.raises(pgm.FileError):
            load(whole[:length])


@pytest.mark.filterwarnings("ignore::pgmstudio.LossWarning")
@pytest.mark.parametrize("whole", [BIF.encode(), example_path("or-gate").read_bytes()], ids=len)
def test_random_damage_never_crashes_a_reader(load, whole):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(400):
        damaged = bytearray(whole)
        for at in rng.integers(len(whole), size=2):
            damaged[at] = rng.choice(list(b'{}()[];,|"/*-e09 \n\xff'))
        try:
            load(bytes(damaged))
        except pgm.PGMError:
            refused += 1
    assert refused > 200


def test_bif_rows_are_read_by_name(load):
    assert load(BIF).variables["C"].distribution.rows[:, 0].tolist() == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]


@pytest.mark.parametrize(
    "variant",
    [
        BIF.replace("\n", "\r\n").encode("utf-8-sig"),
        BIF.encode("utf-16"),
        BIF.replace("\n", " "),
        BIF.replace("\n", "\r"),
        "/* a { comment */\n" + BIF.replace(";", "; // so; }"),
        BIF.replace(",", "").replace("|", ""),
        BIF.replace("variable A", 'variable "A"').replace("a0", '"a0"'),
        BIF.replace("test {\n}", "test {") + "}",
        BIF.replace("(a1, b2) 0.6", "default 0.6"),
        BIF[: BIF.index("  (a1, b1)")] + "table .1 .2 .3 .4 .5 .6 .9 .8 .7 .6 .5 .4; }",
    ],
    ids=range(10),
)
def test_bif_dialects_give_the_same_model(load, variant):
    assert load(variant) == load(BIF)


def test_bif_in_a_windows_encoding(load):
    text = BIF.replace("a0", "Población_en_declive").replace("b0", "sequía").replace("b1", "depredación")
    assert load(text.encode("cp1252")) == load(text)


def test_rounded_rows_are_normalised_and_others_stay_drafts(load):
    assert load(BIF.replace("0.2, 0.3, 0.5", "0.333, 0.333, 0.333")).variables["B"].distribution.rows[
        0
    ] == pytest.approx(1 / 3)
    assert load(BIF.replace("0.2, 0.3, 0.5", "0.3, 0.3, 0.3")).variables["B"].distribution.rows.tolist() == [[0.3] * 3]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(a0, b2) 0.3, 0.7", "(a0, b9) 0.3, 0.7", "line 22: B has no state “b9”"),
        ("(a0, b2) 0.3, 0.7", "(a0, b2) 0.3", "line 22: This row of C needs 2 numbers"),
        ("(a0, b2) 0.3, 0.7", "(a0, b2) 0.3, O.7", "line 22: .*“O.7”"),
        ("(a0, b2) 0.3, 0.7", "(a0, b2) 0.3, nan", "line 22: .*“nan”"),
        ("(a0, b2) 0.3, 0.7;", "", "line 18: C lacks 1 of its 6 rows.*A = a0, B = b2"),
        ("(a0, b2) 0.3, 0.7;", "(a0, b2) 0.3, 0.7", "line 22: Expected a row"),
        ("C | A, B", "C | A, Z", "line 18: “Z” is not declared"),
        ("( A ) {\n  table 0.3, 0.7", "( A | C ) {\n  default 0.3, 0.7", r"line \d+: The arrows form a cycle"),
        ("variable B", "varible B", "line 6: Expected “variable”"),
    ],
)
def test_a_broken_bif_names_the_line_and_the_cause(load, old, new, message):
    with pytest.raises(pgm.FileError, match=message):
        load(BIF.replace(old, new))


def test_limits_refuse_before_allocating(load, monkeypatch):
    names = [f"p{number}" for number in range(60)]
    text = "".join(f"variable {name} {{ type discrete [2] {{a, b}}; }}\n" for name in ("c", *names))
    with pytest.raises(pgm.TooLarge, match="table of c"):
        load(text + f"probability (c | {', '.join(names)}) {{ default .5, .5; }}")
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    with pytest.raises(pgm.TooLarge, match="100,000 bytes"):
        load(gzip.compress(b" " * 20_000_000))


@pytest.mark.parametrize("seed", range(5))
def test_bif_keeps_the_numbers_exactly(tmp_path, seed):
    model = edits.place(random_model(seed), {"v0": (10, -20)})
    assert files.write_file(model, tmp_path / "a.bif.gz") == []
    assert pgm.load(tmp_path / "a.bif.gz") == model


def test_bif_reports_each_odd_name_that_it_changes(tmp_path):
    with pytest.warns(pgm.LossWarning) as caught:
        pgm.save(model := odd_model(), tmp_path / "a.bif")
    report = str(caught[0].message)
    assert pgm.load(tmp_path / "a.bif").variables == model.variables
    written = (tmp_path / "a.bif").read_text(encoding="ascii").splitlines()
    (tmp_path / "b.bif").write_text("\n".join(line for line in written if "names =" not in line), encoding="ascii")
    for old, new in zip(model.variables.values(), pgm.load(tmp_path / "b.bif").variables.values(), strict=True):
        assert old.distribution == new.distribution
        for was, now in zip((old.name, *old.states), (new.name, *new.states), strict=True):
            assert was == now or (f"“{was}”" in report and f"“{now}”" in report)


def test_bif_reports_what_it_cannot_hold(tmp_path):
    report = " ".join(files.write_file(full_model(0), tmp_path / "a.bif"))
    assert all(word in report for word in ("evidence", "colours", "bends", "placeholder", "do not sum", "LaTeX"))
    assert pgm.load(tmp_path / "a.bif").variables["bare"].distribution is None


@needs_corpus
def test_the_same_network_in_three_dialects():
    paths = "networks/asia.bif.gz", "bif/agrumery__asia.bif", "bif/dalton__ASIA.BIF"
    priors = [sorted(m.probabilities[0] for m in pgm.infer(pgm.load(SHARED / "corpus" / p)).values()) for p in paths]
    np.testing.assert_allclose(priors[1:], [priors[0]] * 2)


def test_names_stay_text_in_a_spreadsheet():
    assert spreadsheet.to_delimited([["=1+1", "-5", "a,b", 0.5]], ",") == '\'=1+1,-5,"a,b",0.5\n'
    assert "<b>" not in spreadsheet.to_html(["<b>"], [["<b>x", 0.5]])
