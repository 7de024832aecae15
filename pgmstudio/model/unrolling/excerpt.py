"""The first slices and instances of a project, where the rest has a bearing on their numbers."""

from dataclasses import dataclass, field, fields, replace

from pgmstudio.model.core import Model
from pgmstudio.model.misfits import after_time
from pgmstudio.model.repetition import evidence_steps, plate_size, steps_of
from pgmstudio.model.timeline import Time


@dataclass(frozen=True, repr=False)
class Excerpt(Model):
    """It is drawn and edited as the plain network that it is, but questions about numbers go to `whole`."""

    whole: Model = field(default_factory=Model)

    @property
    def question(self) -> Model:
        return Excerpt(self.variables, self.evidence, whole=self.whole)


def whole_of(model: Model) -> Model:
    return model.whole if isinstance(model, Excerpt) else model


def excerpted(shown: Model, project: Model, copies: int) -> Model:
    """`shown` is the project unrolled to so many copies. It stays a mere network if its numbers are the project's."""
    parts = {part.name: getattr(shown, part.name) for part in fields(Model)}
    whole = whole_behind(project, copies)
    return Model(**parts) if whole is None else Excerpt(**parts, whole=whole)


def whole_behind(project: Model, copies: int) -> Model | None:
    """The question to ask in place of so many copies; None if they give the same numbers."""
    variables, steps = project.variables, steps_of(project)
    sizes = {plate: plate_size(project, plate) for plate in project.plates if project.members(plate)}
    if None in sizes.values():
        return None  # such a project has no numbers of its own
    cut = {plate for plate, size in sizes.items() if size and size > copies}
    is_joint = any(each.role != "random" or each.potentials for each in variables.values())
    has_horizon = bool(variables.in_time) and (is_joint or bool(after_time(variables)))
    by_time = (has_horizon and steps != copies) or evidence_steps(project) > copies
    by_plates = bool(cut) and (
        is_joint
        or any(variables[name].plates & cut for name in project.evidence)
        or any(link.aggregate for each in variables.values() for link in each.links)
    )
    if not by_time and not by_plates:
        return None
    if not variables.in_time:
        return project.question
    return replace(project.question, time=Time(steps if has_horizon else max(steps, copies)))
