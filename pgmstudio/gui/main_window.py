"""The main window. It only wires the parts together."""

import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from pgmstudio.gui import theme
from pgmstudio.gui.answers import Answers
from pgmstudio.gui.banner import Banner
from pgmstudio.gui.canvas.view import Canvas
from pgmstudio.gui.commands.analyse_menu import ANALYSE
from pgmstudio.gui.commands.arrange_menu import ARRANGE
from pgmstudio.gui.commands.context_menu import show_context_menu
from pgmstudio.gui.commands.data_menu import DATA, show_data, show_learning
from pgmstudio.gui.commands.edit_menu import EDIT, insert
from pgmstudio.gui.commands.file_menu import FILE, fill_recent
from pgmstudio.gui.commands.model_menu import EVIDENCE, MODEL, add_stock
from pgmstudio.gui.commands.registry import Registry
from pgmstudio.gui.commands.repeat_menu import REPEAT, take_dropped_file
from pgmstudio.gui.commands.toolbar import Toolbar
from pgmstudio.gui.commands.view_menu import HELP, VIEW
from pgmstudio.gui.data_keeper import DataKeeper
from pgmstudio.gui.docks.arrangement import Docks
from pgmstudio.gui.docks.data.dock import Data
from pgmstudio.gui.docks.decisions.dock import Decisions
from pgmstudio.gui.docks.palette import Palette
from pgmstudio.gui.docks.problems import Problems
from pgmstudio.gui.docks.series.instances import Instances
from pgmstudio.gui.docks.series.timeline import Timeline
from pgmstudio.gui.docks.table.editor import TableEditor
from pgmstudio.gui.document import Document
from pgmstudio.gui.pinned import Pinned
from pgmstudio.gui.proposal_bar import ProposalBar
from pgmstudio.gui.recovery import Recovery
from pgmstudio.gui.status import Status
from pgmstudio.gui.storage import Storage
from pgmstudio.gui.tabs import Tabs
from pgmstudio.gui.tour import Tour
from pgmstudio.gui.warm_up import warm_up_soon
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.repetition import plate_size

USUAL_SIZE = QSize(1440, 900)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        workspace = Workspace(self)
        self.workspace: Workspace = workspace
        self.apply_theme()
        self.answers: Answers = Answers(workspace)
        Pinned(workspace)
        self.storage: Storage = Storage(workspace, self)
        self.data_keeper = DataKeeper(workspace)
        self.recovery = Recovery(workspace)
        self.tabs: Tabs = Tabs(workspace, self.storage)
        self.banner = Banner()
        self.proposal_bar = ProposalBar(workspace)
        self.tour: Tour = Tour(workspace)
        self.tabs.add_below(self.tour)
        self.tabs.add_below(self.proposal_bar)
        self.tabs.add_below(self.banner)
        self.docks: Docks = Docks(self, workspace)
        self.status = Status(
            workspace, [workspace.long_jobs, self.answers.worker, workspace.analyses, workspace.tables]
        )
        self.commands: Registry = Registry(
            self, [FILE, EDIT, MODEL, REPEAT, EVIDENCE, DATA, ANALYSE, ARRANGE, VIEW, HELP]
        )
        self.toolbar = Toolbar(self.commands)
        self.setCentralWidget(self.tabs)
        self.setStatusBar(self.status)
        self.addToolBar(self.toolbar)
        self.setAcceptDrops(True)
        self.resize((self.screen().availableSize() * 0.9).boundedTo(USUAL_SIZE))
        if not self.restoreGeometry(workspace.settings.blob("geometry")) and self.size() != USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._connect()
        self._follow_document()

    def _connect(self) -> None:
        workspace, recent = self.workspace, self.commands.menus["Open recent"]
        workspace.switched.connect(self._follow_document)
        workspace.switched.connect(self.banner.hide)
        workspace.status_changed.connect(self._follow_status)
        workspace.status_changed.connect(self.banner.hide_error)
        workspace.status_changed.connect(self._offer_docks)
        workspace.selection_changed.connect(self.commands.refresh)
        workspace.failed.connect(self.banner.show_error)
        workspace.noticed.connect(self.banner.show_notice)
        workspace.explained.connect(lambda message: self.banner.show_notice(message, self._nodes()))
        workspace.content_changed.connect(lambda: self.banner.hide_outdated(self._nodes()))
        workspace.reveal_requested.connect(lambda selection: self.canvas.reveal(selection))
        workspace.row_requested.connect(lambda row, step: self.docks.bring_up(TableEditor).show_row(row, step))
        workspace.rule_requested.connect(lambda rule: self.canvas.start_arrow_tool(rule))
        workspace.insert_requested.connect(partial(insert, self))
        workspace.attached.connect(partial(show_data, self))
        workspace.learning_requested.connect(partial(show_learning, self))
        workspace.fit_requested.connect(lambda: self.canvas.fit())
        workspace.columns_dropped.connect(lambda names, at: self.docks[Data].editor.make_nodes(names, at))
        self.docks.growing.connect(self._keep_in_view)
        recent.aboutToShow.connect(partial(fill_recent, self, recent))
        self.tabs.gallery.tour.clicked.connect(self.tour.start)
        self.tabs.canvas_added.connect(self._connect_canvas)
        self.docks[Palette].chosen.connect(partial(add_stock, self))
        self.status.problems_clicked.connect(lambda: self.docks.bring_up(Problems))
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._catch_focus)
        QApplication.styleHints().colorSchemeChanged.connect(self.apply_theme)

    def _nodes(self) -> object:
        return self.workspace.current and self.workspace.current.proposed.variables

    def _connect_canvas(self, canvas: Canvas) -> None:
        canvas.hint_changed.connect(self.status.hint)
        canvas.camera_changed.connect(self._follow_zoom)
        canvas.menu_requested.connect(partial(show_context_menu, self))

    @property
    def document(self) -> Document:
        """For commands that are available only with a document; so too `canvas`, and `node` with one selected."""
        assert self.workspace.current is not None
        return self.workspace.current

    @property
    def canvas(self) -> Canvas:
        assert self.tabs.canvas is not None
        return self.tabs.canvas

    @property
    def node(self) -> str:
        assert self.document.node is not None
        return self.document.node

    def start_workers(self) -> None:
        self.workspace.long_jobs.start()
        self.answers.worker.start()
        warm_up_soon(self)
        sys.setswitchinterval(0.001)  # how long painting waits, at each of its pauses, for a thread that sends or saves

    def apply_theme(self) -> None:
        theme.apply(self.workspace.settings.text("theme", "system"))

    def _follow_document(self) -> None:
        is_open = self.workspace.current is not None
        if is_open:
            self.workspace.analyses.start()
        self.docks.set_shown(is_open)
        self.toolbar.setVisible(is_open)  # afterwards, since the docks' state has the toolbar's in it
        self._follow_status()
        self._follow_zoom()
        self._offer_docks()

    def _offer_docks(self) -> None:
        """A dock appears with the work that needs it."""
        if (document := self.workspace.current) is not None:
            project, is_new = document.project, not document.history.done
            if document.data is not None and document.path is not None:
                self.docks.offer(Data, False)
            if any(variable.role == "decision" for variable in project.variables.special.values()):
                self.docks.offer(Decisions, is_new)
            if project.variables.in_time:
                self.docks.offer(Timeline, is_new)
            if any(plate_size(project, plate) and project.members(plate) for plate in project.plates):
                self.docks.offer(Instances, is_new)

    def _keep_in_view(self, lost_height: int) -> None:
        """A diagram that was all in view stays so."""
        if (canvas := self.tabs.canvas) is not None and canvas.shows_all() and not canvas.shows_all(lost_height):
            canvas.fit()

    def _follow_status(self) -> None:
        document = self.workspace.current
        name = document.name.replace("[*]", "[*][*]") if document else ""
        self.setWindowTitle(f"{name}[*] — PGM Studio" if document else "PGM Studio[*]")
        self.setWindowModified(document is not None and document.is_modified)
        self.commands.refresh()

    def _follow_zoom(self) -> None:
        if self.tabs.canvas is not None:
            self.toolbar.show_zoom(self.canvas.camera.zoom)

    def focusNextPrevChild(self, next: bool) -> bool:
        """Qt also comes here when the control with the focus is hidden or disabled, and would pick any other."""
        if (old := self.focusWidget()) is None or (old.isVisible() and old.isEnabled()) or not self.isVisible():
            return super().focusNextPrevChild(next)
        self.tabs.take_focus()
        return True

    def _catch_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        """Qt drops it if a whole strip of controls is disabled."""
        if new is None and old is not None and not old.isEnabled() and self.isAncestorOf(old):
            self.tabs.take_focus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_local_files(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        for path in _local_files(event.mimeData()):
            take_dropped_file(self, path, self.mapToGlobal(event.position()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(self.storage.may_discard(document) for document in list(self.workspace.documents)):
            event.ignore()
            return
        self.workspace.settings.set("geometry", self.saveGeometry())
        self.workspace.settings.set("docks", self.docks.state())
        self.shut_down()

    def shut_down(self) -> None:
        self.storage.saver.close()
        self.recovery.close()
        self.answers.worker.close()
        self.workspace.long_jobs.close()
        self.workspace.analyses.close()
        self.workspace.tables.close()


def _local_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
