"""PGM Studio: probabilistic graphical models, drawn and computed. Importing this does not import Qt.

The public names are listed in `__init__.pyi`. Each is imported when it is first used, which keeps every start quick.
"""

import ast as _ast
from pathlib import Path as _Path

from pgmstudio.model.core import Model

_SOURCES = {
    alias.asname or alias.name: (statement.module, alias.name)
    for statement in _ast.parse(_Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, _ast.ImportFrom)
    for alias in statement.names
}
__all__ = sorted(_SOURCES)


def __getattr__(name: str) -> object:
    if name not in _SOURCES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module, own_name = _SOURCES[name]
    globals()[name] = value = getattr(__import__(module, fromlist=[own_name]), own_name)
    return value


def __dir__() -> list[str]:
    return __all__


def _notebook_svg(model: Model) -> str | None:
    from pgmstudio.figure.export import notebook_svg

    return notebook_svg(model)


Model._repr_svg_ = _notebook_svg
