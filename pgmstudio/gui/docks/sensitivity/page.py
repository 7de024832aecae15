"""What the pages share: a standing question about the target, a sentence below, and Copy."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from pgmstudio.engine.sensitivity.records import Effect
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.gui import clipboard, theme
from pgmstudio.gui.docks import panel
from pgmstudio.gui.docks.asking import AskingPage
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import RowList
from pgmstudio.gui.docks.sensitivity.jobs import MOST_ROWS, Found
from pgmstudio.gui.docks.sensitivity.target import TargetBar
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.inquiry import Working
from pgmstudio.gui.widgets import ElidedLabel, Part, column, configure, label, tool_button, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError

E = TypeVar("E", bound=Effect)
MOST_TINTED, PADDING = 10, 20


class EntryList(RowList):
    """A long entry takes several lines, since any part of it may be what tells it from the next."""

    def __init__(self, name: str, titles: Sequence[str], least: int = theme.ROW_HEIGHT) -> None:
        super().__init__(name, titles)
        self._least = least
        self.setWordWrap(True)
        self.verticalHeader().setMinimumSectionSize(least)
        self.horizontalHeader().sectionResized.connect(self._fit)

    def show_rows(self, count: int, cell: panel.Cell, titles: Sequence[str] | None = None) -> None:
        super().show_rows(count, cell, titles)
        self.horizontalHeader().setVisible(bool(count))
        self._fit()

    def _fit(self, *_: int) -> None:
        """The rows of a long list are those of one table, and much alike."""
        area, count = QRect(0, 0, self.columnWidth(0) - PADDING, 0), self.rows.rowCount()
        texts = (self.rows.index(row, 0).data() for row in range(min(count, MOST_ROWS)))
        boxes = (self.fontMetrics().boundingRect(area, Qt.TextFlag.TextWordWrap, text) for text in texts)
        heights = [max(self._least, box.height() + 4) for box in boxes]
        self.verticalHeader().setDefaultSectionSize(max(heights, default=self._least))
        for row, height in enumerate(heights):
            self.setRowHeight(row, height)


class Page(AskingPage, Generic[E]):
    list: EntryList
    target: TargetBar
    """The dock sets it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Varying the numbers", "refresh")
        self.items: Sequence[E] = ()
        self.note, self.sentence = ElidedLabel("muted"), label(wrap=True)
        self.caveat = ElidedLabel("muted")
        self.caveat.setContentsMargins(10, 0, 10, 0)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        line = self.fontMetrics().lineSpacing() + 1
        configure(self.sentence, minimumWidth=100, minimumHeight=2 * line, maximumHeight=4 * line)
        self.copy = tool_button("content-copy", "Copy as a table", self._copy, "Copy")

    def ask(self, document: Document) -> None:
        """Put the question to `inquiry`, or raise a PGMError that says what is missing."""
        raise NotImplementedError

    def show_items(self, why_none: str) -> None:
        raise NotImplementedError

    def as_table(self) -> Sequence[Sequence[Cell]]:
        raise NotImplementedError

    def _copy(self) -> None:
        clipboard.put_table(self.as_table())
        is_full = len(self.items) == MOST_ROWS
        self.workspace.hinted.emit(
            f"Copied the first {MOST_ROWS} entries, as listed." if is_full else "Copied the table."
        )

    def lay_out(self, settings: Sequence[Part], body: QWidget, *buttons: QWidget) -> None:
        top = controls(*settings, self.note, self.retry, self.copy)
        bottom = controls(self.sentence, *buttons)
        bottom.setStretch(0, 1)
        self._whole = column(top, self.caveat, body, bottom, spacing=0)
        self.setLayout(self._whole)
        self._whole.setStretch(2, 1)

    def number_field(self, name: str, text: str = "") -> QLineEdit:
        field = configure(QLineEdit(text), accessibleName=name, toolTip=name, fixedWidth=84, acceptDrops=False)
        field.editingFinished.connect(self.catch_up)
        return field

    def refresh(self, document: Document) -> None:
        try:
            self.ask(document)
        except PGMError as error:
            self.inquiry.settle(error)
        self.point_out()

    def chosen(self) -> E | None:
        return self.items[max(0, self.list.currentIndex().row())] if self.items else None

    def point_out(self) -> None:
        """The nodes of the first entries are tinted, and tagged with their best rank."""
        chosen = self.chosen()
        self.sentence.setText(chosen.sentence if chosen else "")
        self.sentence.setToolTip(tooltip(self.sentence.text()))
        ranked = list(enumerate(self.items[:MOST_TINTED], 1)) if len(self.items) > 1 else []
        tags = {name: (f"rank {rank}", Tone.PLAIN) for rank, item in reversed(ranked) for name in item.nodes}
        tags |= dict.fromkeys(chosen.nodes if chosen else (), ("varied", Tone.EXTRA))
        tints = {name: tone for name, (_, tone) in tags.items()}
        for name in self.target.node.shown:
            tags[name] = f"target, {tags[name][0]}" if name in tags else "target", Tone.OPEN
        self.emphasise(Emphasis(tints, tags) if self.items else None)

    def receive(self, result: Found[E] | PGMError) -> None:
        if isinstance(result, PGMError):
            self.items, why_none, note, caveat = (), str(result), "", ""
        else:
            watched, self.items, why_none = result.watched, result.items, result.why_none
            note, caveat = f"The target is now {watched.format(watched.posterior)}.", result.caveat
        self.note.say(note)
        if not isinstance(result, Working):  # or the list would jump at each slow answer
            self.caveat.say(caveat)
            self.caveat.setVisible(bool(caveat))
        self.copy.setEnabled(bool(self.items))
        self.show_items(why_none)
        self.point_out()
        self._whole.activate()
