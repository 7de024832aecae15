"""The rule that an input in a plate has no blank where a node that depends on it is observed."""

import numpy as np

from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.errors import InvalidQuery, counted
from pgmstudio.model.focus import instance_title
from pgmstudio.model.numbers import format_number
from pgmstudio.model.observations import series_on
from pgmstudio.model.repetition import instances_of
from pgmstudio.model.series import Series
from pgmstudio.model.variable import Variable
from pgmstudio.model.walks import closure


def own_value(variable: Variable) -> str:
    """What an input takes where it has no data. Empty for other nodes."""
    return format_number(own.value, 6) if isinstance(own := variable.distribution, Constant) else ""


def _needed_blanks(model: Model) -> dict[tuple[str, str], Indices]:
    """For an input and an observed descendant, the input's instances that are blank under a finding."""
    variables, found = model.variables, {}
    for name in (n for n in variables.in_plates if variables[n].is_parameter and not variables[n].in_time):
        for child in sorted(closure(variables.children, [name]) - {name}):
            seen = model.evidence.get(child)
            if isinstance(seen, Series) and variables[name].plates <= variables[child].plates:
                own, theirs = (instances_of(model, variables[each].plates) for each in (name, child))
                is_blank = ~series_on(model, name).resized(len(own)).is_known
                if is_blank.any():
                    places = np.r_[np.flatnonzero(seen.is_known & ~seen.forced), np.fromiter(seen.soft, np.intp)]
                    is_needed = np.bincount(theirs.owners(own)[places % len(theirs)], minlength=len(own)) > 0
                    found[name, child] = np.flatnonzero(is_blank & is_needed)
    return found


def _blank_row(model: Model, name: str, child: str, place: int) -> str:
    row = instance_title(model, instances_of(model, model.variables[name].plates), place)
    return f"{name} is an input, so it cannot be blank in row {row}, where {child} has a finding."


def require_input_data(model: Model) -> None:
    """An input without any data is a constant. A gap in its data is a value that nobody knows."""
    for (name, child), places in _needed_blanks(model).items():
        if len(places) and series_on(model, name).count:
            way_out = f"Give {name} a value there, or leave {child} out there too."
            raise InvalidQuery(f"{_blank_row(model, name, child, int(places[0]))} {way_out}")


def require_inputs(before: Model, after: Model) -> Model:
    """Refuses an edit that makes such a blank. An input with no data yet may get its column after its child does."""
    old = _needed_blanks(before)
    for (name, child), places in _needed_blanks(after).items():
        if name in before.evidence and len(new := np.setdiff1d(places, old.get((name, child), []))):
            was_there = series_on(before, name).taken(new[:1]).count
            way_out = (
                f"Type another value, or delete {child} there too." if was_there else f"Give {name} a value first."
            )
            raise InvalidQuery(f"{_blank_row(after, name, child, int(new[0]))} {way_out}")
    return after


def blanks_warning(model: Model) -> str:
    for (name, child), places in _needed_blanks(model).items():
        if len(places) and not series_on(model, name).count:
            return (
                f"{name} has no data in {counted(len(places), 'row')} where {child} has a finding, "
                f"and is taken as {own_value(model.variables[name])} there."
            )
    return ""
