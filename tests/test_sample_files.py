import io
import subprocess
import sys
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio.formats import sample_csv
from pgmstudio.formats.spreadsheet import unguard
from tests.support import ROOT, example

ODD = ["=1+1", "a,b", 'say "hi"', "two\nlines", "高", "007", "<r>a & b</r>", "http://example.org"]


def mixed():
    return example("greenhouse").add("v", distribution=pgm.gaussian([0, 1e-300], variance=[[1, 0], [0, 0]], length=2))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    "options", [{}, {"blank": 0.2}, {"method": "weighting", "evidence": {"Plants wilt": "yes"}}, {"do": {"Sun": 3}}]
)
def test_a_file_has_the_rows_of_the_same_seed(tmp_path, monkeypatch, name, options):
    monkeypatch.setattr(sample_csv, "PIECE_BYTES", 10_000)
    pgm.write_samples(mixed(), path := tmp_path / name, 500, seed=3, **options)
    found = pd.read_csv(path) if name == "a.csv" else pd.read_excel(path)
    expected = pgm.sample(mixed(), 500, seed=3, **options)
    assert list(found) == list(expected)
    for title, column in expected.items():
        if column.dtype == float:
            np.testing.assert_allclose(found[title], column, rtol=0 if name == "a.csv" else 1e-15)
        else:
            assert found[title].fillna("").tolist() == column.astype(object).fillna("").tolist()


def test_names_stay_text(tmp_path):
    model = pgm.Model().add("@home", ODD)
    expected = pgm.sample(model, 200, seed=1, blank=0.1)["@home"].astype(object).fillna("").tolist()
    for name in ("a.csv", "a.xlsx"):
        pgm.write_samples(model, tmp_path / name, 200, seed=1, blank=0.1)
    cells = pd.read_csv(tmp_path / "a.csv", dtype=str, keep_default_na=False)["'@home"].tolist()
    assert "=1+1" not in cells
    assert list(map(unguard, cells)) == expected
    column = [cell for (cell,) in openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows(1, 201)]
    assert [cell.value or "" for cell in column] == ["@home", *expected]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in column)


def test_any_float_reads_back_exactly():
    numbers = np.random.default_rng(0).integers(2**64, size=20_000, dtype=np.uint64).view(np.float64)
    numbers = np.r_[numbers[np.isfinite(numbers)], -1.2345678901234567e-5, -np.inf, np.inf, np.nan]
    text = b"".join(sample_csv.pieces({"x": ()}, [[numbers]]))
    np.testing.assert_array_equal(pd.read_csv(io.BytesIO(text))["x"], numbers)


def test_memory_does_not_grow_with_the_rows(tmp_path):
    def peak(count):
        tracemalloc.start()
        try:
            pgm.write_samples(example("burglary"), tmp_path / "a.csv", count, seed=0)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(4_000_000) < 40e6 < (tmp_path / "a.csv").stat().st_size


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_run_that_is_stopped_leaves_the_old_file(tmp_path, name):
    def stop(share):
        if share == 1:
            raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        pgm.write_samples(pgm.Model().add("a"), tmp_path / name, 140_000, blank=0.9, progress=stop)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


@pytest.mark.parametrize(
    ("name", "count", "evidence", "error", "message"),
    [
        ("a.xlsx", 2**20, {}, pgm.TooLarge, "holds 1,048,575 rows"),
        ("a.bif", 5, {}, pgm.FileError, ".csv or .xlsx"),
        ("no/a.csv", 5, {}, pgm.FileError, "cannot be written"),
        ("a.csv", 0, {}, pgm.InvalidQuery, "at least 1"),
        ("a.csv", 5, {"X1": "1", "Y": "0"}, pgm.ImpossibleEvidence, "X1"),
    ],
)
def test_refusals_write_nothing(tmp_path, name, count, evidence, error, message):
    with pytest.raises(error, match=message):
        pgm.write_samples(example("or-gate"), tmp_path / name, count, evidence)
    assert not list(tmp_path.iterdir())


def test_heavy_packages_are_imported_late():
    code = "import sys, pgmstudio.cli; print({'pandas', 'scipy', 'xlsxwriter', 'lark'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"
