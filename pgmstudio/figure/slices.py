"""The two-slice view: ghosts of the earlier slices, to the left of the time region."""

import re
from dataclasses import replace

from pgmstudio.figure.shapes import Bounds, Outline
from pgmstudio.model.core import Model
from pgmstudio.model.variable import Variable

GHOST_GAP = 36
Ghost = tuple[str, int]
"""A node and a lag."""
_SCRIPT = re.compile(r"([_^])(?:(t)|\{([^{}]+)\})")
_STEP = re.compile(r"(?<![A-Za-z\\])t(?![A-Za-z])")


def ghost_lags(model: Model) -> list[int]:
    """Those that arrows have, and always the slice before."""
    variables = model.variables
    if model.looks.unfolding != "slices" or not variables.in_time:
        return []
    return sorted({1, *(link.lag for name in variables.in_time for link in variables[name].links)} - {0})


def ghost_shifts(model: Model, region: Bounds) -> dict[int, float]:
    pitch = region[2] - region[0] + GHOST_GAP
    return {lag: -pitch * column for column, lag in enumerate(ghost_lags(model), start=1)}


def ghost_outlines(model: Model, nodes: dict[str, Outline], shifts: dict[int, float]) -> dict[Ghost, Outline]:
    return {
        (name, lag): replace(nodes[name], x=nodes[name].x + shift)
        for lag, shift in shifts.items()
        for name in model.variables.in_time
    }


def ghost_variable(variable: Variable, lag: int) -> Variable:
    """Its label says t-1 where the node's says t. A plain name stays, since the slice has a title."""

    def shifted(script: re.Match[str]) -> str:
        return f"{script[1]}{{{_STEP.sub(f't-{lag}', script[2] or script[3])}}}"

    return replace(variable, label=_SCRIPT.sub(shifted, variable.label)) if variable.latex else variable
