"""What the Cases dock has a worker do."""

from pathlib import Path

from pgmstudio.engine.case_comparison import CaseComparison
from pgmstudio.engine.cases import compare_cases
from pgmstudio.formats.case_results import comparison_rows
from pgmstudio.formats.sheets import write_rows
from pgmstudio.gui.worker_process import report
from pgmstudio.model.core import Model


def compare(model: Model, targets: list[str], filtered: bool, memory: int | None) -> CaseComparison:
    return compare_cases(model, targets, filtered=filtered, memory=memory, progress=report)


def write_comparison(comparison: CaseComparison, path: Path) -> None:
    write_rows(path, "cases", comparison_rows(comparison))
