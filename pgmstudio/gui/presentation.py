"""The unrolled view: the plain network that stands in for a project, and how edits to it go back to the project."""

from dataclasses import replace

from pgmstudio.figure.unfolding import laid_out
from pgmstudio.model import edits, limits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.edits.regions import with_first_instances
from pgmstudio.model.edits.ties import share
from pgmstudio.model.errors import InvalidModel, PGMError
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import Selection
from pgmstudio.model.repetition import instances_of, plate_size, steps_of
from pgmstudio.model.unrolling import Unrolled, unrolled
from pgmstudio.model.unrolling.excerpt import excerpted
from pgmstudio.model.variable import Variable

MOST_NODES, LEGIBLE_NODES, USUAL_COPIES, MOST_COPIES = 400, 48, 8, 40
READ_ONLY = "The unrolled view follows the compact one. Change the diagram there, or unroll it to a new project."


def node_count(project: Model, copies: int) -> int:
    cut = with_first_instances(replace(project, evidence=Model().evidence), copies)
    return sum(len(instances_of(cut, v.plates)) * (copies if v.in_time else 1) for v in cut.variables.values())


def full_size(project: Model) -> int | None:
    """The number of copies that shows every slice and instance; None if a plate's size is a symbol."""
    sizes = [plate_size(project, plate) for plate in project.plates if project.members(plate)]
    steps = steps_of(project) if project.variables.in_time else 1
    return None if None in sizes else max([steps, *filter(None, sizes)])


def with_unrolled_view(project: Model, copies: int | None = None) -> Model:
    """Unless `copies` says, it shows everything if that is little. Raises, with the reason, if it cannot be shown."""
    if copies is None:
        copies = min(full_size(project) or 3, USUAL_COPIES)
        while copies > 3 and copies != full_size(project) and node_count(project, copies) > LEGIBLE_NODES:
            copies -= 1
        while copies > 1 and node_count(project, copies) > MOST_NODES:
            copies -= 1
    limits.require(node_count(project, copies), MOST_NODES, "The unrolled view", "nodes")
    unrolled(with_first_instances(project, copies), copies)
    return with_looks(project, unfolding="unrolled", copies=copies)


def _outward(variable: Variable) -> object:
    return variable.name, variable.domain, variable.links, variable.label, variable.is_parameter


class Presenter:
    def __init__(self) -> None:
        self.unrolled: Unrolled | None = None
        self._project: Model | None = None

    def shown(self, project: Model) -> Model:
        if project is not self._project:
            found = self._unrolled(project)
            self.unrolled, self._project = found and self._excerpted(found, project), project
        return project if self.unrolled is None else self.unrolled.model

    def _excerpted(self, found: Unrolled, project: Model) -> Unrolled:
        """Answers are renewed when the evidence is another object, so it is one whenever the whole has changed."""
        shown = excerpted(found.model, project, project.looks.copies)
        if self.unrolled is not None and getattr(self.unrolled.model, "whole", None) != getattr(shown, "whole", None):
            shown = replace(shown, evidence=FrozenMap(dict(shown.evidence)))
        return found._replace(model=shown)

    def _unrolled(self, project: Model) -> Unrolled | None:
        """What did not change stays the same object, so that the worker keeps its plans and the canvas its shapes."""
        copies, old = project.looks.copies, self.unrolled
        if project.looks.unfolding != "unrolled" or not project.variables.repeats:
            return None
        try:
            limits.require(node_count(project, copies), MOST_NODES, "The unrolled view", "nodes")
            cut = with_first_instances(project, copies)
            if old is None or old.source.looks is not project.looks:
                return laid_out(cut, copies)
            new = unrolled(cut, copies)
            before, after = old.model, new.model
            if list(map(_outward, before.variables.values())) != list(map(_outward, after.variables.values())):
                return laid_out(cut, copies)
        except PGMError:
            return None  # a file may ask for a view that cannot be had
        same = {
            part: getattr(before, part)
            for part in ("variables", "evidence")
            if getattr(before, part) == getattr(after, part)
        }
        return new._replace(model=replace(after, looks=before.looks, **same))

    def folded(self, project: Model, after: Model) -> Model:
        """The project, changed as its unrolled view was: findings, marks, colours and shared numbers."""
        before = self.shown(project)
        if self.unrolled is None or after is before:
            return project if after is before else after
        origins, colors = self.unrolled.origins, after.looks.colors
        if (
            after.variables.keys() != before.variables.keys()
            or replace(after.looks, colors=before.looks.colors) != before.looks
        ):
            raise InvalidModel(READ_ONLY)
        for name, variable in after.variables.items():
            old = before.variables[name]
            changes = (
                old != variable,
                *(
                    a.get(name) != b.get(name)
                    for a, b in (
                        (before.evidence, after.evidence),
                        (before.marks, after.marks),
                        (before.looks.colors, colors),
                    )
                ),
            )
            if any(changes) and name not in origins:
                raise InvalidModel(READ_ONLY)
            if changes[0]:
                project = self._with_numbers(project, old, variable)
            if changes[1]:
                project = edits.set_finding(project, name, after.evidence.get(name))
            if changes[2]:
                project = edits.set_mark(
                    project, {name, origins[name].node} if name not in after.marks else name, after.marks.get(name)
                )
            if changes[3]:
                project = edits.set_color(project, Selection((origins[name].node,)), colors.get(name))
        return replace(project, title=after.title, notes=after.notes, workbench=after.workbench)

    def _with_numbers(self, project: Model, old: Variable, new: Variable) -> Model:
        assert self.unrolled is not None
        node, coordinates = self.unrolled.origins[old.name]
        pattern = project.variables[node]
        step = coordinates[0] if pattern.in_time and coordinates[0] < len(pattern.initial) else None
        links = pattern.links_at(step)
        is_plain = len(links) == len(old.links) and not any(link.index or link.aggregate for link in links)
        if replace(new, distribution=old.distribution) != old or not is_plain or new.distribution is None:
            raise InvalidModel(READ_ONLY)
        if type(new.distribution) is not type(old.distribution) or (pattern.is_parameter and node in project.evidence):
            raise InvalidModel(READ_ONLY)
        if pattern.is_parameter:
            return edits.set_parameter(share(project, node, new.distribution), node, new.distribution.value)  # type: ignore[attr-defined]
        keys = dict(zip(old.keys, (link.key for link in links), strict=True))
        return share(project, node, new.distribution.with_names(keys), step)
