import json
import subprocess
import sys

import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.formats.examples import example_path
from tests.support import ROOT

BURGLARY = str(example_path("burglary"))


@pytest.fixture
def run(capsys):
    def command(*words):
        return main(list(map(str, words))), *capsys.readouterr()

    return command


def test_query(run):
    code, out, _ = run("query", BURGLARY, "-e", "John=yes", "-e", "Mary=yes", "-t", "Burglary")
    assert (code, "0.284172" in out, "P(evidence) = 0.0020841" in out) == (0, True, True)


def test_query_with_every_kind_of_finding_as_json(run):
    words = "-x John=no --likelihood Mary=0.8,20% --fix Earthquake=1/2,1/2 --do Burglary=no --json"
    answer = json.loads(run("query", BURGLARY, *words.split())[1])
    evidence = {"John": "yes", "Mary": pgm.Likelihood([0.8, 0.2]), "Earthquake": pgm.FixedProbability([0.5, 0.5])}
    expected = pgm.infer(pgm.load(BURGLARY), evidence, do={"Burglary": "no"})
    assert answer["posteriors"]["Alarm"] == pytest.approx(expected["Alarm"].to_dict())
    assert answer["log_evidence"] == pytest.approx(expected.log_evidence)


def test_joint_query(run):
    answer = json.loads(run("query", BURGLARY, "-t", "Burglary", "-t", "Earthquake", "--joint", "--json")[1])
    assert answer["joint"][1] == {"states": ["yes", "no"], "probability": pytest.approx(0.001 * 0.998)}


def test_names_and_states_may_hold_an_equals_sign(run, tmp_path):
    pgm.save(pgm.Model().add("a=b", [">=5", "<5"]), tmp_path / "a.pgms")
    assert json.loads(run("query", tmp_path / "a.pgms", "-e", "a=b=>=5", "--json")[1])["posteriors"]["a=b"][">=5"] == 1


def test_dsep(run):
    assert "are d-separated." in run("dsep", BURGLARY, "Burglary", "Earthquake")[1]
    answer = json.loads(
        run("dsep", BURGLARY, "Burglary", "Earthquake,Mary", "--given", "John", "--separators", 3, "--json")[1]
    )
    assert (answer["d_separated"], answer["separators"]) == (False, [])
    assert "descendant John" in str(answer["trails"])


def test_adjust(run):
    statins = example_path("statins")
    assert json.loads(run("adjust", statins, "--unmeasured", "SES", "--json")[1])["sets"] == [["Age", "Diet"]]
    assert "opens a collider" in run("adjust", statins, "--adjusted", "Clinic")[1]
    out = run("adjust", statins, "Statin", "Stroke", "--unmeasured", "SES,Diet")[1]
    assert ("No adjustment set exists" in out, "instruments:\n  Preference" in out) == (True, True)


def test_convert_and_info(run, tmp_path):
    code, _, notes = run("convert", BURGLARY, tmp_path / "a.bif")
    assert (code, "text notes" in notes) == (0, True)
    summary = json.loads(run("info", tmp_path / "a.bif", "--json")[1])
    assert (summary["nodes"], summary["arrows"], summary["parameters"]) == (5, 4, 10)
    assert "Burglary, Earthquake" in run("info", BURGLARY)[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["query", "absent.bif"], "cannot be read"),
        (["query", BURGLARY, "-e", "Jon=yes"], "Did you mean “John”"),
        (["query", BURGLARY, "-e", "John"], "NAME=VALUE"),
        (["query", BURGLARY, "-e", "John=yes", "-e", "John=no"], "two findings"),
        (["query", BURGLARY, "--memory", "100", "--method", "exact"], "would need"),
        (["query", example_path("or-gate"), "-e", "X1=1", "-e", "Y=0"], "impossible"),
        (["convert", BURGLARY, "out.docx"], "extension"),
        (["convert", BURGLARY, BURGLARY], "input itself"),
        (["dsep", BURGLARY, "John", "Mary", "-g", "John"], "both X and Z"),
        (["adjust", BURGLARY], "at least one node as exposure"),
        (["qeury"], "Did you mean “query”"),
    ],
)
def test_an_error_is_one_plain_message(run, words, message):
    code, out, error = run(*words)
    assert (code, out, error.count("\n")) == (1, "", 1)
    assert message in error


def test_the_library_and_the_subcommands_do_not_import_qt():
    script = "import sys, pgmstudio.cli, pgmstudio.gui.worker_process; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0


def test_self_test():
    done = subprocess.run([sys.executable, "-m", "pgmstudio", "self-test"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
