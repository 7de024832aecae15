"""What the pages ask a worker for, with any remark on it. This must not import Qt."""

from collections.abc import Callable
from typing import Any

from pgmstudio.engine.matters.findings import Impacts, finding_impacts
from pgmstudio.engine.matters.information import Ranking, mutual_information
from pgmstudio.engine.settling import plain_whole
from pgmstudio.gui.worker_process import report
from pgmstudio.model.core import Model


def analyse(model: Model, memory: int | None, function: Callable[..., Any], options: dict[str, Any]) -> tuple[Any, str]:
    """One that needs no policies."""
    return function(plain_whole(model), **options, memory=memory, progress=report), ""


def rank(model: Model, memory: int | None, target: str, candidates: list[str] | None) -> tuple[Ranking, str]:
    found = mutual_information(model, target, candidates=candidates, memory=memory, progress=report)
    return found, found.remark


def weigh(model: Model, memory: int | None, target: str) -> tuple[Impacts, str]:
    found = finding_impacts(model, target, memory=memory, progress=report)
    return found, found.remark
