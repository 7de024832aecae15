"""The steps of the self-test that need no window: all that a frozen program could have lost of engines and files."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import numpy as np

import pgmstudio as pgm
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.intrusions import intrusion_count
from pgmstudio.figure.layout import automatic_layout
from pgmstudio.figure.typeset import typeset
from pgmstudio.formats import files
from pgmstudio.formats.data import read_table
from pgmstudio.formats.examples import GALLERY, example_path

LATE_IMPORTS = (
    "PySide6.QtPrintSupport",
    "chardet",
    "fast_sugiyama",
    "lark",
    "pandas",
    "pandas.tseries.api",
    "psutil",
    "python_calamine",
    "scipy",
    "scipy.optimize",
    "scipy.sparse",
    "xlsxwriter",
    "xlsxwriter.exceptions",
    "ziamath",
    "ziamath.zmath",
)
"""Those that functions make when they first run. A test keeps this list whole."""

Check = tuple[str, object]


def checks(folder: Path) -> Iterator[Check]:
    """Each with something true if it passed."""
    modules = [each.name for each in pkgutil.walk_packages(pgm.__path__, "pgmstudio.") if "resources" not in each.name]
    yield (
        "every module and late import loads",
        all(map(import_module, [*modules, *LATE_IMPORTS])) and len(modules) > 100,
    )
    examples = {name: files.load(example_path(name)) for name in GALLERY}
    yield f"all {len(examples)} examples open", all(model.variables for model in examples.values())
    yield from _formats(examples["burglary"], folder)
    yield from _tables(examples["greenhouse"], folder)
    yield from _engines(examples)
    yield from _learning(examples["sprinkler"])
    yield "mathematics is typeset", typeset(r"\theta_d", 20)
    yield "plates are laid out", not intrusion_count(Diagram(automatic_layout(examples["lda"])))
    for ending, sign in {".svg": b"<use ", ".pdf": b"%PDF", ".png": b"PNG", ".tex": b"tikzpicture"}.items():
        pgm.render(examples["lda"], path := folder / f"figure{ending}")
        yield f"a figure is written as {ending}", sign in path.read_bytes()
    for ending, sign in {".html": b"<svg", ".pdf": b"%PDF", ".xlsx": b"PK"}.items():
        pgm.write_report(examples["drilling"], path := folder / f"report{ending}")
        yield f"a report is written as {ending}", sign in path.read_bytes()


def _formats(model: pgm.Model, folder: Path) -> Iterator[Check]:
    for each in files.WRITTEN:
        files.write_file(model, path := folder / f"copy{each.extensions[0]}.gz", each.key)
        if each in files.FORMATS:
            yield f"{each.title} is written and read", len(files.read_file(path).model.arrows) == len(model.arrows)
        else:
            yield f"{each.title} is written", path.stat().st_size


def _tables(hybrid: pgm.Model, folder: Path) -> Iterator[Check]:
    for ending in (".csv", ".xlsx"):
        pgm.write_samples(hybrid, path := folder / f"samples{ending}", 10)
        yield f"samples are written and read as {ending}", len(read_table(path)) == len(pgm.sample(hybrid, 10)) == 10
    (path := folder / "old.csv").write_bytes("Población;Año\nmás pequeña;1,5\nseñal débil;2,5\n".encode("cp1252"))
    yield "a Windows encoding is recognised", "Población" in read_table(path).columns


def _engines(examples: dict[str, pgm.Model]) -> Iterator[Check]:
    yield "formulas and densities are computed", 0 < pgm.infer(examples["greenhouse"], {})["Sensor"].quantile(0.5) < 60
    rain = pgm.infer(examples["umbrella"], {"Umbrella": ["yes", "yes", "no", "yes", "yes"]})["Rain"]
    yield "a sequence is smoothed", abs(rain.probabilities[2, 0] - 0.3075) < 1e-4
    yield "the Kalman smoother runs", pgm.infer(examples["tracking"])["Position"].sd.argmax() > 0
    yield "a conjugate prior is updated", np.isclose(pgm.infer(examples["coin"])["Bias"].mean, 10 / 14)
    yield "MCMC agrees with that", abs(pgm.infer(examples["coin"], method="mcmc")["Bias"].mean - 10 / 14) < 0.02


def _learning(model: pgm.Model) -> Iterator[Check]:
    rows = pgm.sample(model, 2000, seed=0)
    learnt, target = pgm.learn(rows), list(model.variables)[-1]
    yield "a structure is learnt", set(map(frozenset, learnt.arrows)) == set(map(frozenset, model.arrows))
    yield "it is cross-validated", pgm.validate(learnt, rows, target).scored == len(rows)
