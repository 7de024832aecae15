"""A table model that holds only the few blocks of cells that were lately in view."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, QTimer, Signal

from pgmstudio.gui import data_jobs, theme
from pgmstudio.gui.data_views import Block, Survey
from pgmstudio.gui.docks.panel import RIGHT, ROOT, Index, Role
from pgmstudio.gui.widgets import tooltip
from pgmstudio.gui.workers import Job, Worker
from pgmstudio.model.errors import PGMError

ROWS, COLUMNS, KEPT = 128, 32, 48
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
Key = tuple[int, int]


class Blocks(QAbstractTableModel):
    arrived = Signal()

    def __init__(self, parent: QObject, worker: Worker) -> None:
        super().__init__(parent)
        self._worker = worker
        self.survey = Survey()
        self.blocks: dict[Key, Block] = {}
        self._fresh: set[Key] = set()
        """The other blocks are from an earlier survey, and show until they are replaced."""
        self._wanted: Key | None = None
        self._is_asking = False
        self._later = QTimer(self, singleShot=True, interval=0)
        self._later.timeout.connect(self._ask)

    def show_survey(self, survey: Survey) -> None:
        if survey is self.survey:
            return
        is_other_table = survey.table != self.survey.table
        if is_other_table:
            self.beginResetModel()
            self.blocks.clear()
        self.survey, self._fresh, self._wanted = survey, set(), None
        if is_other_table:
            self.endResetModel()
        self.arrived.emit()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.survey.rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.survey.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return f"{section + 1:,}" if role == _DISPLAY else RIGHT if role == _ALIGNMENT else None
        view = self.survey.columns[section]
        if role == _ALIGNMENT:
            return RIGHT if view.kind != "states" else LEFT
        return " ".join(view.name.split()) if role == _DISPLAY else tooltip(view.name) if role == _TIP else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        row, column = index.row(), index.column()
        if role == _ALIGNMENT:
            return RIGHT if self.survey.columns[column].kind != "states" else LEFT
        key = row // ROWS, column // COLUMNS
        if key not in self._fresh and self._wanted != key:
            self._wanted = key  # only the last one: when it comes, painting asks for what is then in view
            self._later.start()
        if (block := self.blocks.get(key)) is None or row % ROWS >= len(block.places):
            return None
        if role == _DISPLAY:
            return block.texts[column % COLUMNS][row % ROWS]
        if (fault := block.faults.get((row, column))) is None:
            is_unused = role == _FOREGROUND and self.survey.nodes and not self.survey.columns[column].node
            return theme.current().muted if is_unused else None
        if role in (_TIP, _DESCRIPTION):
            return tooltip(f"{block.places[row % ROWS].capitalize()}: {fault}") if role == _TIP else fault
        return theme.current().danger if role == _FOREGROUND else theme.quick_icon("alert", "danger")

    def _ask(self) -> None:
        key, survey = self._wanted, self.survey
        if key is not None and not self._is_asking and survey.asked is not None:
            self._is_asking = True
            rows, columns = range(key[0] * ROWS, (key[0] + 1) * ROWS), range(key[1] * COLUMNS, (key[1] + 1) * COLUMNS)
            done = partial(self._receive, survey, key)
            self._worker.submit(Job("Reading data", data_jobs.block, (*survey.asked, rows, columns), done))

    def _receive(self, survey: Survey, key: Key, block: Block | PGMError) -> None:
        self._is_asking, self._wanted = False, None
        if survey is self.survey:
            self._fresh.add(key)  # even if it failed, or Cancel would only start it again
            if not isinstance(block, PGMError):
                self.blocks[key] = block
            if len(self.blocks) > KEPT:
                del self.blocks[oldest := next(iter(self.blocks))]
                self._fresh.discard(oldest)
        self.arrived.emit()


# Plain numbers, since looking up one of Qt's enums for every role of every cell is slow.
_DISPLAY, _ALIGNMENT, _TIP = int(Role.DisplayRole), int(Role.TextAlignmentRole), int(Role.ToolTipRole)
_FOREGROUND, _DESCRIPTION = int(Role.ForegroundRole), int(Role.AccessibleDescriptionRole)
_ROLES = frozenset({_DISPLAY, _ALIGNMENT, _TIP, _FOREGROUND, _DESCRIPTION, int(Role.DecorationRole)})
