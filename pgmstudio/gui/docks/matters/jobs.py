"""What the pages ask a worker for. This must not import Qt."""

from collections.abc import Callable
from typing import Any

from pgmstudio.gui.worker_process import report


def analyse(function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return function(*arguments, **options, progress=report)
