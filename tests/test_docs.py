"""The manual's examples run, and print what they say."""

import re
import shlex

import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from scripts import make_reference
from tests.support import ROOT

PAGES = {page.name: page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(blocks(page, "python"))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", code, re.M)


@pytest.mark.parametrize(
    "line", re.findall(r"^(?:pgmstudio|\./run) (\w+ resources/.*)", "\n".join(PAGES.values()), re.M)
)
def test_command_line_examples(line, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert main(shlex.split(line)) == 0


def test_the_sample_project(tmp_path):
    (tmp_path / "a.json").write_text(blocks("files.md", "json")[0], encoding="utf-8")
    assert pgm.load(tmp_path / "a.json").arrows == [("Rain", "Wet")]


@pytest.mark.parametrize("page", make_reference.PAGES)
def test_the_reference_is_what_its_script_makes(page):
    assert PAGES[page] == make_reference.text_of(page)
