"""An open project: its model, its history and the selection. All edits go through here."""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Signal

from pgmstudio.figure.neighbourhood import Neighbourhood
from pgmstudio.figure.opening import closed_round, with_collapsed
from pgmstudio.gui.answered import Answered
from pgmstudio.gui.attached import Attached
from pgmstudio.gui.history import History
from pgmstudio.gui.lens import Lens, is_rearranged
from pgmstudio.gui.presentation import Presenter
from pgmstudio.gui.side_effects import side_effects
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.edits import toggle_finding
from pgmstudio.model.errors import PGMError
from pgmstudio.model.findings import Finding, Shaded
from pgmstudio.model.focus import focused
from pgmstudio.model.grouping import hiding_of
from pgmstudio.model.looks import TIME, Selection
from pgmstudio.model.observations import finding_on
from pgmstudio.model.repetition import instance_name, steps_of
from pgmstudio.model.series import Series
from pgmstudio.model.variables import carried_names

_SERIAL = count()


class Proposal(NamedTuple):
    """The project with new numbers, shown on trial. `title` names the step that it would be."""

    title: str
    remark: str
    model: Model


class Document(Answered):
    changed = Signal()
    """The model is another one."""
    content_changed = Signal()
    """More than its looks changed."""
    selection_changed = Signal()
    lens_changed = Signal()
    """The canvas is to show another neighbourhood, or the whole diagram again."""
    status_changed = Signal()
    """The name, the undo steps or the unsaved mark may have changed."""
    data_changed = Signal()
    """Another table is attached, its file has changed, or something was chosen for one of its columns."""
    refused = Signal(str)
    noticed = Signal(str)

    def __init__(self, model: Model, name: str, path: Path | None = None, fingerprint: str | None = None) -> None:
        super().__init__()
        self.key = f"{next(_SERIAL):06}"
        """Unique in this run, and in the order of opening."""
        self._presenter = Presenter()
        self.model = self._presenter.shown(model)
        """What is shown: the last step's model or its unrolled view, or a preview during a gesture."""
        self.lens: Lens | None = None
        self.history = History(model)
        self.proposal: Proposal | None = None
        self.draft: Callable[[Model], Model] | None = None
        """What the text being typed would do to the project. Only autosave reads it."""
        self.name, self.path, self.fingerprint = name, path, fingerprint
        self.imported_from: Path | None = None
        self.data: Attached | None = None
        """Beside the project and no part of it: neither saved nor undone."""
        self.saved: Model | None = model
        self.selection = Selection()

    @property
    def project(self) -> Model:
        """What is saved."""
        return self.history.model

    @property
    def proposed(self) -> Model:
        """The project, with the numbers that are on trial if there are any."""
        return self.project if self.proposal is None else self.proposal.model

    @property
    def committed(self) -> Model:
        """The project as it is shown."""
        return self._presenter.shown(self.proposed)

    @property
    def is_unrolled(self) -> bool:
        return self.committed is not self.proposed

    @property
    def source(self) -> Model:
        """The compact model, whichever view shows."""
        return self.proposed if self.is_unrolled else self.model

    @property
    def drawn(self) -> Model:
        """What the canvas draws: the model, or the neighbourhood in focus."""
        return self.model if self.lens is None else self.lens.picture

    @property
    def is_modified(self) -> bool:
        return self.proposed is not self.saved

    @property
    def node(self) -> str | None:
        """The selected node, if there is exactly one."""
        return self.selection.nodes[0] if len(self.selection.nodes) == 1 else None

    @property
    def step(self) -> int:
        """The slice at the time cursor."""
        return min(self.focus.get(TIME, 0), steps_of(self.project) - 1)

    def set_step(self, step: int) -> None:
        self.set_focus({TIME: max(0, min(step, steps_of(self.project) - 1))})

    def set_focus(self, positions: Mapping[str, int]) -> None:
        if any(position != self.focus.get(region, 0) for region, position in positions.items()):
            self.focus = self.focus.updated(positions)
            self.focus_changed.emit()

    def look_round(self, neighbourhood: Neighbourhood | None) -> None:
        """Show only this; None shows everything."""
        if neighbourhood == (self.lens and self.lens.neighbourhood):
            return
        try:
            self.lens = neighbourhood and Lens.on(self.model, neighbourhood)
        except PGMError as error:
            self.refused.emit(str(error))
            return
        selection, self.selection = self.selection, self._existing(self.selection)
        self.lens_changed.emit()
        if selection != self.selection:
            self.selection_changed.emit()
        self.status_changed.emit()

    def uncover(self, selection: Selection) -> None:
        """Move or leave the focus, or open groups, until this can be seen."""
        nodes = tuple(filter(self.model.variables.__contains__, selection.nodes))
        if self.lens is not None and self._existing(selection) != selection:
            is_one = len(selection) == len(nodes) == 1
            self.look_round(self.lens.neighbourhood._replace(node=nodes[0]) if is_one else None)
            if self._existing(selection) != selection:
                self.look_round(None)
        if self.lens is None and (closed := closed_round(self.model, selection)):
            self.edit("Open group", lambda model: with_collapsed(model, closed, False))

    def subject(self, name: str) -> str:
        """What a finding on this node is about: the node, or if it repeats its instance in focus."""
        found = focused(self.model, self.focus, name) if self.model.variables[name].repeats else None
        return name if found is None else instance_name(*found.instance)

    def finding(self, name: str) -> Finding | None:
        own = self.model.evidence.get(name)
        return finding_on(self.model, self.subject(name)) if isinstance(own, Series) else own

    def toggle(self, name: str, finding: Finding) -> None:
        """A node whose plate has no size yet can only be shaded."""
        subject = self.subject(name)
        wanted = Shaded() if subject == name and self.model.variables[name].repeats else finding
        self.edit("Change finding", lambda model: toggle_finding(model, subject, wanted))

    def edit(self, title: str, change: Callable[[Model], Model], gesture: object = None) -> bool:
        """Make one undo step of a change to what is shown. If it is refused, say why and leave everything as it was."""
        return self.edit_project(title, lambda now: self._presenter.folded(now, change(self.committed)), gesture)

    def edit_project(self, title: str, change: Callable[[Model], Model], gesture: object = None) -> bool:
        """Findings and looks may change while numbers are on trial. Any other edit builds on them, so keeps them."""
        before = self.proposed
        try:
            after = change(before)
        except PGMError as error:
            self.preview(None)
            self.refused.emit(str(error))
            return False
        if self.lens is not None and is_rearranged(before, after):
            self.look_round(None)
        if self.proposal is not None and after.variables is before.variables and after.learning is before.learning:
            self.proposal = self.proposal._replace(model=after)
            kept = replace(after, variables=self.project.variables, learning=self.project.learning)
            self.history.push(title, kept, gesture)
        else:
            self._keep_proposal()
            self.history.push(title, after, gesture)
        self._show_committed()
        if notice := side_effects(title, before, self.proposed):
            self.noticed.emit(notice)
        return True

    def propose(self, title: str, remark: str, numbers: Model) -> None:
        """Show the distributions of another version of the project, until they are applied or discarded."""
        model = replace(self.project, variables=numbers.variables, learning=numbers.learning)
        self.proposal = Proposal(title, remark, model)
        self._show_committed()

    def apply_proposal(self) -> None:
        self._keep_proposal()
        self._show_committed()

    def discard_proposal(self) -> None:
        self.proposal = None
        self._show_committed()

    def _keep_proposal(self) -> None:
        if self.proposal is not None:
            self.history.push(self.proposal.title, self.proposal.model)
            self.proposal = None

    def preview(self, model: Model | None) -> None:
        """Show a model that is no step yet; None goes back to the last step."""
        old, self.model = self.model, model or self.committed
        if old is self.model:
            return
        selection, self.lens = self.selection, self.lens and self.lens.following(old, self.model)
        nodes = tuple(carried_names(selection.nodes, old.variables, self.model.variables))
        self.selection = self._existing(replace(selection, nodes=nodes))
        self._dim_if_slow()
        self.changed.emit()
        if any(
            getattr(old, part.name) is not getattr(self.model, part.name)
            for part in fields(Model)
            if part.name != "looks"
        ):
            self.content_changed.emit()
        if selection != self.selection:
            self.selection_changed.emit()

    def is_undone_since(self, undos: int) -> bool:
        """An edit that a worker brings after that would wipe steps that the user still expects to redo."""
        return self.history.undos != undos and bool(self.history.undone)

    def undo(self) -> None:
        if self.proposal is None:
            self.history.undo()
        self.discard_proposal()

    def redo(self) -> None:
        self.history.redo()
        self.discard_proposal()

    def select(self, selection: Selection) -> None:
        if (selection := self._existing(selection)) != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def set_data(self, data: Attached | None) -> None:
        if data != self.data:
            self.data = data
            self.data_changed.emit()

    def mark_saved(self, path: Path, fingerprint: str | None, project: Model) -> None:
        self.name, self.path, self.fingerprint, self.saved = path.name, path, fingerprint, project
        self.status_changed.emit()

    @property
    def priors(self) -> Mapping[str, Floats]:
        """For edits that average over a node: the priors, or the means, that are known to be current."""
        if self.answered is None or self.answered.variables is not self.committed.variables:
            return {}
        priors = self.answer.priors
        return {**priors, **{name: np.array(summary.mean) for name, summary in priors.summaries.items()}}

    def _show_committed(self) -> None:
        self.preview(None)
        self.status_changed.emit()

    def _existing(self, selection: Selection) -> Selection:
        """Nothing is selected that cannot be seen, so no command acts on it unawares."""
        model = self.drawn
        variables, notes = model.variables, model.looks.notes
        known = Selection(
            tuple(name for name in selection.nodes if name in variables),
            tuple(filter(variables.has_arrow, selection.arrows)),
            tuple(note for note in selection.notes if note in notes),
            tuple(region for region in selection.regions if region in model.regions),
            tuple(group for group in selection.groups if group in model.looks.groups),
        )
        return hiding_of(model).seen(known) if known else known
