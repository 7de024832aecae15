"""How the part of a project that an excerpt leaves out can bear on the part that it has."""

from pgmstudio.model.core import Model
from pgmstudio.model.misfits import after_time
from pgmstudio.model.repetition import plate_size, steps_of
from pgmstudio.model.unrolling.excerpt import Excerpt


def missing_connection(project: Model, copies: int) -> str:
    """Why the project, unrolled to so many copies, lacks a parent or a link of one of its nodes; empty if not.

    If it lacks none, it implies the same independences among its nodes as the whole does.
    """
    variables = project.variables
    cut = {plate for plate in project.plates if project.members(plate) and (plate_size(project, plate) or 0) > copies}
    has_other_end = bool(variables.in_time) and steps_of(project) != copies
    for name, variable in variables.items():
        for link in variable.links:
            if not link.index and cut & (variables[link.parent].plates - variable.plates):
                return f"{name} depends on instances of {link.parent} that are not drawn"
    if has_other_end and (last := after_time(variables)):
        return f"{min(last)} depends on the project’s last slice, which is not the last one drawn"
    if (cut or has_other_end) and any(variable.potentials for variable in variables.values()):
        return "the project has other links than those that are drawn"
    return ""


def may_hide_findings(model: Model) -> bool:
    if not isinstance(model, Excerpt):
        return False
    observed = (model.whole.variables[name] for name in model.whole.evidence)
    return any(variable.repeats and not variable.is_parameter for variable in observed)
