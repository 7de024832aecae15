"""Reports as HTML, PDF and workbooks."""

import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.cli import main
from pgmstudio.engine.cases import compare_cases
from pgmstudio.formats.examples import example_path
from pgmstudio.gui.reports import write_report
from tests.job_data import DECLINE, decline_model
from tests.test_cases import CASES, with_cases

TEXT = '=1+1 <script src="http://a.example/x"></script> & 高'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.rows, self.text, self._in_cell = set(), [], [], "", False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key.endswith(("href", "src")) or key.startswith("on")]
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
        self._in_cell = tag in ("td", "th")

    def handle_endtag(self, tag):
        self._in_cell = False

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data

    def has_row(self, *cells):
        return any(row[: len(cells)] == list(cells) for row in self.rows)


def page_of(model, tmp_path, **options):
    write_report(model, tmp_path / "a.html", **options)
    return Page(tmp_path / "a.html")


def studied():
    model = decline_model()
    model = model.with_variables(replace(model.variables["Drought"], notes="Rainfall records, 1990 to 2020"))
    return edits.pin_case(with_cases(model, CASES), "Baseline")


def fenced():
    model = edits.set_role(studied().add("Build"), "Build", "decision")
    model = edits.set_table(edits.add_arrow(model, "Build", "Grazing"), "Grazing", [[0, 1], [0.4, 0.6]])
    model = model.add("Loss", parents=["Build", DECLINE], distribution=pgm.amounts([-105, -5, -100, 0]))
    return edits.set_role(model, "Loss", "utility")


def test_the_numbers_of_each_section(tmp_path):
    page = page_of(studied(), tmp_path, targets=[DECLINE])
    assert page.has_row("Drought", "Rainfall records, 1990 to 2020") and "svg" in page.tags
    assert page.has_row(DECLINE, "yes", "0.383032") and page.has_row("Drought", "0.699040", "0.300960", "+0.316008")
    assert page.has_row("Survey", "0.4401") and page.has_row("Drought = yes", "0.6", "0.4") and "Noisy-OR" in page.text
    assert any(row[1:] == ["0.3", "0.27", "0.33", "0.369489", "0.396575"] for row in page.rows)
    page = page_of(edits.set_finding(studied(), "Survey", "positive"), tmp_path, targets="Drought")
    assert page.has_row(DECLINE, "yes", "0.383032", "0.840690") and "from 30.0% to 48.4%" in page.text


def test_decisions_in_cases_and_reports(tmp_path):
    found = compare_cases(fenced(), [DECLINE, "Build"], {"Open": {}, "None": {"Build": "no"}})
    assert [each.expected_utility for each in found.cases.values()] == pytest.approx([-34.89, -38.3032])
    assert found.value("Open", "Build", "yes") == 1 and found.value("Open", DECLINE, "yes") == pytest.approx(0.2989)
    page = page_of(fenced(), tmp_path, targets=[DECLINE])
    assert "could not" not in page.text and not any(row[0].startswith("P(Build") for row in page.rows)
    assert page.has_row("Expected utility", "-34.89") and page.has_row("no", "-38.3032")


def test_users_text_stays_text(tmp_path):
    model = (
        pgm.Model().add(TEXT, [TEXT, "<r>x</r>"], table=[0.3, 0.7]).add("B", parents=[TEXT], table=[[1, 0], [0.5, 0.5]])
    )
    model = replace(model.with_variables(replace(model.variables["B"], notes=TEXT)), title=TEXT, notes=TEXT)
    model = edits.save_case(edits.set_finding(edits.add_note(model, TEXT, (0, 0)), "B", "yes"), TEXT)
    page = page_of(model, tmp_path, targets=[TEXT])
    assert "script" not in page.tags and all(link.startswith("#") for link in page.links) and page.has_row("B", TEXT)
    write_report(model, tmp_path / "a.xlsx", targets=[TEXT])
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)
    rows = [row[:3] for row in book["Tables"].values]
    assert (TEXT, 1, 0) in rows and ("<r>x</r>", 0.5, 0.5) in rows


def wide():
    model = pgm.Model()
    for at in range(9):
        model = model.add(f"P{at}", table=[0.5, 0.5])
    return model.add("Child", parents=list(model.variables))


def test_invented_rows_are_marked_and_huge_tables_cut(tmp_path):
    page = page_of(wide(), tmp_path, sections=["tables"])
    assert sum(row[-1] == "placeholder" for row in page.rows) == 128
    assert "first 128 of 512 rows" in page.text and "384 placeholder rows" in page.text
    write_report(wide(), tmp_path / "a.xlsx", sections=["tables"])
    assert sum("placeholder" in row for row in openpyxl.load_workbook(tmp_path / "a.xlsx")["Tables"].values) == 512


def test_what_cannot_be_computed_gives_its_reason(tmp_path):
    model = pgm.Model().add("A", table=[1, 0]).add("B", parents=["A"], table=np.eye(2))
    with pytest.warns(pgm.LossWarning, match="A = no"):
        page = page_of(edits.set_finding(model, "A", "no"), tmp_path, targets=["B"], view="bars")
    assert page.text.count("could not be computed") == 4 and "svg" in page.tags and page.has_row("yes", "1", "0")


@pytest.mark.parametrize("example", ["umbrella", "ising", "greenhouse", "coin"])
def test_other_kinds_of_model(tmp_path, example):
    model = pgm.load(example_path(example))
    page = page_of(model, tmp_path)
    assert all(name in page.text for name in model.variables) and "could not" not in page.text


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.doc", {}, "endings"),
        ("a.html", {"sections": ["table"]}, "no section"),
        ("a.html", {"sections": ["sensitivity"]}, "needs a target"),
        ("a.html", {"targets": ["Drougth"]}, "Did you mean"),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, name, options, cause):
    (tmp_path / name).write_text("old")
    with pytest.raises(pgm.PGMError, match=cause):
        write_report(studied(), tmp_path / name, **options)
    assert (tmp_path / name).read_text() == "old" and len(list(tmp_path.glob("*a.*"))) == 1


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_a_pdf_is_paginated_without_loss(tmp_path, qapp):
    words = [f"w{at}" for at in range(2500)]
    model = wide()
    write_report(model.with_variables(replace(model.variables["P0"], notes=" ".join(words))), tmp_path / "a.pdf")
    text = subprocess.check_output(["pdftotext", "-layout", "-enc", "UTF-8", tmp_path / "a.pdf", "-"]).decode()
    pages = text.split("\f")[:-1]
    assert re.findall(r"\bw\d+", text) == words and len(re.findall(r"0\.5\s+placeholder", text)) == 128
    assert all(f"Page {at} of {len(pages)}" in " ".join(page.split()) for at, page in enumerate(pages, 1))
    assert all("Remark" in page for page in pages if re.search(r"0\.5\s+placeholder", page))


def test_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pgm.save(studied(), "a.pgms")
    assert main(["report", "a.pgms", "-o", "a.html", "--case", "Both", "--sections", "posteriors"]) == 0
    assert Page(tmp_path / "a.html").has_row(DECLINE, "yes", "0.383032", "0.658000")
    assert main(["report", "a.pgms", "-o", "a.html", "-e", "Survey=positive"]) == 0
    assert Page(tmp_path / "a.html").has_row(DECLINE, "yes", "0.383032", "0.840690")
