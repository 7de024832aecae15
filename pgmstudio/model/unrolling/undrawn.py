"""How the part of a project that an excerpt leaves out can bear on the part that it has."""

from pgmstudio.model.core import Model
from pgmstudio.model.misfits import after_time
from pgmstudio.model.repetition import plate_size, steps_of
from pgmstudio.model.unrolling.excerpt import Excerpt


def missing_connection(model: Model, copies: int) -> str:
    """Why an excerpt of so many copies lacks a parent or a link of one of its nodes; empty if it lacks none.

    If it lacks none, it implies the same independences among its nodes as the whole does.
    """
    if not isinstance(model, Excerpt):
        return ""
    whole, variables = model.whole, model.whole.variables
    cut = {plate for plate in whole.plates if (plate_size(whole, plate) or 0) > copies}
    for name, variable in variables.items():
        for link in variable.links:
            if link.aggregate and cut & (variables[link.parent].plates - variable.plates):
                return f"{name} depends on instances of {link.parent} that are not drawn"
    if steps_of(whole) != copies and (last := after_time(variables)):
        return f"{min(last)} depends on the project’s last slice, which is not the last one drawn"
    if any(variable.potentials for variable in variables.values()):
        return "links reach nodes that are not drawn"
    return ""


def may_hide_findings(model: Model) -> bool:
    if not isinstance(model, Excerpt):
        return False
    observed = (model.whole.variables[name] for name in model.whole.evidence)
    return any(variable.repeats and not variable.is_parameter for variable in observed)
