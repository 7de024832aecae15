"""Making nodes and notes, and typing their text in place. Making and naming are one undo step."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from pgmstudio.figure import shapes
from pgmstudio.figure.spacing import free_position
from pgmstudio.figure.typed_names import name_as_typed, name_for, with_typed_name
from pgmstudio.gui import group_actions
from pgmstudio.gui.canvas.membership import settled
from pgmstudio.gui.widgets import configure, text_of
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import next_note
from pgmstudio.model.findings import Intervention, Measured, Observed, Shaded
from pgmstudio.model.grouping import title_of
from pgmstudio.model.looks import Point, Selection
from pgmstudio.model.numbers import format_numbers
from pgmstudio.model.specs import Spec, gaussian
from pgmstudio.model.variable import Variable

if TYPE_CHECKING:
    from pgmstudio.gui.canvas.view import Canvas

Typed = Callable[[Model, str], Model]


class InlineEditor(QObject):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas, self._document = canvas, canvas.document
        self.field: QLineEdit | QPlainTextEdit | None = None
        self._commit: Callable[[str], bool] = bool
        self._is_entered = False

    def add_node(
        self, at: Point, states: tuple[str, ...] | None = None, parent: str | None = None, spec: Spec | None = None
    ) -> None:
        name, gesture = edits.unused_name("X1", self._document.committed.variables), object()

        if self._document.lens is not None:  # the point means nothing in the whole diagram
            near = self._document.model.looks.positions[parent or self._document.lens.neighbourhood.node]
            self._document.look_round(None)
            size = shapes.node_size(Variable(name), self._document.model.looks.view)
            at = free_position(self._canvas.diagram, shapes.Outline(*near, *size))
        if spec is None and parent is not None and not self._document.committed.variables[parent].states:
            spec = gaussian()

        def change(model: Model) -> Model:
            model = edits.add_node(model, name, (round(at[0]), round(at[1])), states, spec)
            model = settled(model, self._canvas.diagram, [name])
            return model if parent is None else edits.add_arrow(model, parent, name)

        if self._document.edit("Add node", change, gesture):
            self.rename(name, gesture)

    def rename(self, name: str, gesture: object = None) -> None:
        def change(model: Model, text: str) -> Model:
            return with_typed_name(model, name, text.strip() or shown, replaces_label=True)

        def commit(text: str) -> bool:
            new_name = name_for(self._document.committed, name, text.strip() or shown)
            renamed = self._document.edit("Rename", lambda model: change(model, text), gesture)
            self._document.select(Selection(nodes=(new_name if renamed else name,)))
            return renamed

        shown = name_as_typed(self._document.committed.variables[name])
        self._canvas.workspace.reveal(Selection(nodes=(name,)))
        outline = self._canvas.diagram.nodes[name]
        area = self._canvas.camera.screen_rect(outline.bounds)
        middle = (
            area.center().y() if outline.is_round else area.top() + shapes.CARD_HEADER / 2 * self._canvas.camera.zoom
        )
        width = max(area.width() - 6, 130)
        field = configure(QLineEdit(shown, self._canvas), accessibleName="Name of the node")
        self._open(field, QRectF(area.center().x() - width / 2, middle - 13, width, 28), commit)
        self._keep_draft(field, change)

    def rename_plate(self, name: str, gesture: object = None) -> None:
        def change(model: Model, text: str) -> Model:
            if text.strip().isdecimal():  # a plate's caption is usually its size
                return edits.describe_plate(model, name, size=text)
            return edits.rename_plate(model, name, text.strip())

        def commit(text: str) -> bool:
            if text.strip().isdecimal():
                return self._document.edit("Resize plate", lambda model: change(model, text), gesture)
            new_name = text.strip() or name
            renamed = self._document.edit("Rename", lambda model: edits.rename_plate(model, name, new_name), gesture)
            self._document.select(Selection(regions=(new_name if renamed else name,)))
            return renamed

        self._document.uncover(Selection(regions=(name,)))
        area = self._canvas.camera.screen_rect(self._canvas.diagram.regions[name].caption_bounds)
        field = configure(QLineEdit(name, self._canvas), accessibleName="Name of the plate")
        self._open(field, QRectF(area.right() - 130, area.center().y() - 14, 130, 28), commit)
        self._keep_draft(field, change)

    def rename_group(self, name: str, gesture: object = None) -> None:
        self._canvas.workspace.reveal(selection := Selection(groups=(name,)))
        area = self._canvas.camera.screen_rect(self._canvas.diagram.bounds(selection) or (0, 0, 0, 0))
        title = title_of(self._document.model.looks, name)
        field = configure(QLineEdit(title, self._canvas), accessibleName="Name of the group")
        commit = partial(group_actions.rename, self._document, name, gesture=gesture)
        self._open(field, QRectF(area.left() + 2, area.top(), 150, 28), commit)
        self._keep_draft(field, lambda model, text: edits.rename_group(model, name, text.strip()))

    def observe(self, name: str, is_forced: bool = False) -> None:
        """Type the value of a continuous node. Nothing retracts it."""
        document, finding, subject = self._document, self._document.finding(name), self._document.subject(name)
        if subject == name and document.model.variables[name].repeats:
            document.toggle(name, Shaded())
            return
        old = format_numbers(finding.value, 15) if isinstance(finding, Measured) else ""

        def commit(text: str) -> bool:
            value = (Intervention if is_forced else Observed)(text) if text.strip() else None
            is_untouched = not field.isModified() and not self._is_entered
            return is_untouched or document.edit("Change finding", lambda m: edits.set_finding(m, subject, value))

        self._canvas.workspace.reveal(Selection(nodes=(name,)))
        area = self._canvas.camera.screen_rect(self._canvas.diagram.nodes[name].bounds)
        field = configure(
            QLineEdit(old, self._canvas),
            accessibleName="Value",
            placeholderText="Forced value" if is_forced else "Observed value",
        )
        width = max(area.width() - 6, 130)
        self._open(field, QRectF(area.center().x() - width / 2, area.bottom() - 31, width, 28), commit)

    def add_note(self, at: Point) -> None:
        self._document.look_round(None)

        def commit(text: str) -> bool:
            note = next_note(self._document.committed)
            if text.strip() and self._document.edit("Add note", lambda model: edits.add_note(model, text, at)):
                self._document.select(Selection(notes=(note,)))
            return True

        self._open_note("", at, commit, lambda model, text: edits.add_note(model, text, at))

    def edit_note(self, key: int) -> None:
        note = self._document.model.looks.notes[key]

        def change(model: Model, text: str) -> Model:
            return edits.set_note_text(model, key, text)

        self._open_note(
            note.text, note.position, lambda text: self._document.edit("Edit note", lambda m: change(m, text)), change
        )

    def _open_note(self, text: str, at: Point, commit: Callable[[str], bool], change: Typed) -> None:
        field = configure(QPlainTextEdit(text, self._canvas, tabChangesFocus=True), accessibleName="Text of the note")
        field.setPlaceholderText("Type a note. Shift+Enter starts a new line.")
        area = QRectF(0, 0, shapes.NOTE_WIDTH + 30, 120)
        area.moveCenter(self._canvas.camera.to_screen(at))
        self._open(field, area, commit)
        self._keep_draft(field, change)

    def _keep_draft(self, field: QLineEdit | QPlainTextEdit, change: Typed) -> None:
        """For autosave, which would otherwise miss the text until it is entered."""

        def follow() -> None:
            text = text_of(field)
            self._document.draft = (lambda model: change(model, text)) if text.strip() else None

        if not self._document.is_unrolled:
            field.textChanged.connect(follow)

    def _open(self, field: QLineEdit | QPlainTextEdit, area: QRectF, commit: Callable[[str], bool]) -> None:
        self.finish()
        self.field, self._commit = field, commit
        area.moveLeft(max(0, min(area.left(), self._canvas.width() - area.width())))
        area.moveTop(max(0, min(area.top(), self._canvas.height() - area.height())))
        field.setGeometry(area.toRect())
        field.installEventFilter(self)
        field.show()
        field.selectAll()
        field.setFocus()

    def finish(self, keep: bool = True, insist: bool = False) -> None:
        """With `insist`, text that is refused stays open to be put right."""
        field, self.field, self._is_entered = self.field, None, insist
        if field is None:
            return
        if keep and not self._commit(text_of(field)) and insist:
            self.field = field
            return
        self._document.draft = None
        if field.hasFocus():
            self._canvas.setFocus()
        field.hide()
        field.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not self.field:
            return False
        if isinstance(event, QFocusEvent) and event.lostFocus():
            if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
                self.finish()
        elif isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if event.type() == QEvent.Type.ShortcutOverride:
                event.accept()
            elif event.type() == QEvent.Type.KeyPress and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.finish(keep=event.key() != Qt.Key.Key_Escape, insist=True)
                return True
        return False
