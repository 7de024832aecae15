"""The public names, the subcommands and the file formats are imported only when they are used."""

import ast
import subprocess
import sys

import pytest

import pgmstudio as pgm
from pgmstudio.formats.examples import example_path
from tests.support import ROOT


def test_every_name_that_type_checkers_see_is_there():
    stub = ast.parse((ROOT / "pgmstudio" / "__init__.pyi").read_text(encoding="utf-8"))
    assert sorted(ast.literal_eval(stub.body[-1].value)) == pgm.__all__ == dir(pgm)
    assert all(getattr(pgm, name) is not None for name in pgm.__all__)
    with pytest.raises(AttributeError, match="inferr"):
        _ = pgm.inferr


def test_a_query_imports_only_what_it_needs():
    code = "import sys; from pgmstudio.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    words = [sys.executable, "-c", code, "query", str(example_path("burglary"))]
    printed = subprocess.run(words, capture_output=True, encoding="utf-8", check=True).stdout
    assert "Burglary" in printed
    ours = (f"pgmstudio.{name}" for name in ("gui", "learning", "figure", "formats.hugin", "cli.report"))
    assert not {*ours, "pandas", "scipy", "PySide6"} & set(printed.splitlines()[-1].split())
