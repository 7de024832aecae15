"""Which docks there are, and where they start. A new dock is a module and a line in DOCKS."""

from functools import partial
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QByteArray, QObject, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QTabWidget, QWidget

from pgmstudio.gui.docks.cases.dock import CaseTable
from pgmstudio.gui.docks.causal.dock import Causal
from pgmstudio.gui.docks.compare import Compare
from pgmstudio.gui.docks.data.dock import Data
from pgmstudio.gui.docks.decisions.dock import Decisions
from pgmstudio.gui.docks.distribution import Distribution
from pgmstudio.gui.docks.evidence import Evidence
from pgmstudio.gui.docks.explanation import Explanation
from pgmstudio.gui.docks.factorisation.dock import Factorisation
from pgmstudio.gui.docks.gate import Gate
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.inspector import Inspector
from pgmstudio.gui.docks.learn.dock import Learn
from pgmstudio.gui.docks.matters.dock import Matters
from pgmstudio.gui.docks.outline import Outline
from pgmstudio.gui.docks.palette import Palette
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.problems import Problems
from pgmstudio.gui.docks.results import Results
from pgmstudio.gui.docks.samples.dock import Samples
from pgmstudio.gui.docks.sensitivity.dock import Sensitivity
from pgmstudio.gui.docks.series.instances import Instances
from pgmstudio.gui.docks.series.timeline import Timeline
from pgmstudio.gui.docks.shared_height import SharedHeight
from pgmstudio.gui.docks.table.editor import TableEditor
from pgmstudio.gui.docks.workbench.dock import Workbench
from pgmstudio.gui.widgets import boxed, configure, label, on_trigger, passing_menu, row, tool_button
from pgmstudio.gui.workspace import Workspace

P = TypeVar("P", bound=Panel)
Area = Qt.DockWidgetArea


class Spec(NamedTuple):
    title: str
    panel: type[Panel]
    area: Area
    shortcut: str
    behind: str = ""
    """The dock with which it shares a place."""
    at_first: bool = True
    icon: str = ""
    height: int = 0
    """What it grows to when it comes to the front."""
    aim: str = ""
    question: str = ""
    """The toolbar lists it under its aim, with the question that it answers."""

    @property
    def command(self) -> str:
        return f"dock-{self.title.lower()}"


def _analyses(aim: str, *lines: tuple[str, type[Panel], str, int, str]) -> list[Spec]:
    """Docks that appear beside the table when they are asked for."""
    return [
        Spec(title, panel, BOTTOM, KEYS.get(panel, ""), "Table", False, icon, height, aim, question)
        for title, panel, icon, height, question in lines
    ]


BOTTOM = Area.BottomDockWidgetArea
AIMS = {"Answers": "chart-bar", "Graph": "transit-connection-variant", "Decide": "scale-balance", "Data": "table"}
KEYS: dict[type[Panel], str] = {Independence: "Alt+8", Causal: "Alt+9"}
NEED_PLAIN = {Independence, Causal, Workbench, Samples, Explanation, Matters, Sensitivity}
"""These wait for the unrolled view of a model with time or plates."""
DOCKS = [
    Spec("Palette", Palette, Area.LeftDockWidgetArea, "Alt+1"),
    Spec("Outline", Outline, Area.LeftDockWidgetArea, "Alt+2"),
    Spec("Inspector", Inspector, Area.RightDockWidgetArea, "Alt+3"),
    Spec("Evidence", Evidence, Area.RightDockWidgetArea, "Alt+4"),
    Spec("Table", TableEditor, BOTTOM, "Alt+5"),
    Spec("Results", Results, BOTTOM, "Alt+6", "Table", True, "chart-bar", 0, "Answers", "How probable is each state?"),
    Spec("Problems", Problems, BOTTOM, "Alt+7", "Table"),
    *_analyses(
        "Answers",
        ("Distribution", Distribution, "chart-bell-curve", 270, "What are a node’s mean and spread?"),
        ("Explanation", Explanation, "lightbulb-on-outline", 0, "Which states are most probable together?"),
        ("Samples", Samples, "dice-5-outline", 300, "What do random draws look like?"),
        ("Cases", CaseTable, "folder-multiple-outline", 280, "How do the saved cases compare?"),
        ("Timeline", Timeline, "chart-timeline-variant", 300, "What happens over time?"),
        ("Instances", Instances, "card-multiple-outline", 300, "What holds for each instance of a plate?"),
    ),
    *_analyses(
        "Graph",
        ("Independence", Independence, "transit-connection-variant", 250, "Does one node tell about another?"),
        ("Causal", Causal, "ray-start-arrow", 250, "What must I adjust for?"),
        ("Factorisation", Factorisation, "function-variant", 0, "What is the joint, and how many parameters has it?"),
        ("Workbench", Workbench, "table-multiple", 330, "How is an answer computed?"),
        ("Compare", Compare, "compare-horizontal", 280, "What differs from another version?"),
    ),
    *_analyses(
        "Decide",
        ("Decisions", Decisions, "source-branch", 280, "What should I do?"),
        ("What matters", Matters, "target", 280, "What should I observe next, and which findings count?"),
        ("Sensitivity", Sensitivity, "tune-variant", 350, "Which numbers does an answer depend on?"),
    ),
    *_analyses(
        "Data",
        ("Data", Data, "table", 350, "What is in my data?"),
        ("Learn", Learn, "school-outline", 320, "Which model fits it, and how well does it predict?"),
    ),
]
SPECS = {spec.panel: spec for spec in DOCKS}
LAYOUT_VERSION = len(DOCKS)
SMALLEST = QSize(560, 110)
PAUSE_MS = 5


class Docks(QObject):
    growing = Signal(int)
    """By how many pixels the docks are about to shorten the canvas."""

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self.panels: dict[type[Panel], Panel] = {}
        self.frames: dict[type[Panel], QDockWidget] = {}
        self._state = workspace.settings.blob("docks")
        self._are_shown = False
        self._offered: set[type[Panel]] = set()
        self._passing: set[type[Panel]] = set()
        """In front only for the moment in which they are offered."""
        self._used: dict[type[Panel], None] = {}
        """In the order in which they were last in front."""
        self._retitle = QTimer(self, singleShot=True, interval=0)
        self._retitle.timeout.connect(self._show_titles)
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        for spec in DOCKS:
            frame = self.frames[spec.panel] = configure(QDockWidget(spec.title, window), objectName=spec.title)
            title = row(label(spec.title, "heading"), None, tool_button("close", f"Close {spec.title}", frame.close))
            title.setContentsMargins(10, 1, 2, 1)
            frame.setTitleBarWidget(boxed(title, "dock-title"))
            frame.visibilityChanged.connect(partial(self._follow_frame, spec.panel))
            frame.dockLocationChanged.connect(lambda _: self._retitle.start())
            frame.hide()
        self._height = SharedHeight(window, self.frames[TableEditor])
        self._height.growing.connect(self.growing)

    def __getitem__(self, kind: type[P]) -> P:
        """A panel is made when it is first needed, which keeps the start quick."""
        if kind not in self.panels:
            self.panels[kind] = kind(self._workspace)
            widget = Gate(self.panels[kind]) if kind in NEED_PLAIN else self.panels[kind]
            if SPECS[kind].area == BOTTOM:
                widget.setMinimumSize(SMALLEST)  # or controls that are soon hidden would enlarge the window
            self.frames[kind].setWidget(widget)
        panel = self.panels[kind]
        assert isinstance(panel, kind)
        return panel

    def prepare(self) -> None:
        """Make the first panels while the gallery shows, one at a turn: all at once would hold the window."""
        if waiting := [spec.panel for spec in DOCKS if spec.at_first and spec.panel not in self.panels]:
            self[waiting[0]].ensurePolished()
            QTimer.singleShot(PAUSE_MS, self, self.prepare)

    def _follow_frame(self, kind: type[Panel], is_in_front: bool) -> None:
        frame = self.frames[kind]
        if is_in_front and self[kind]:
            frame.widget().show()
            self._used[kind] = self._used.pop(kind, None)
            if SPECS[kind].area == BOTTOM and not frame.isFloating() and kind not in self._passing:
                self._height.suit(frame, SPECS[kind].height)
        if frame.property("behind") == is_in_front or frame.property("behind") is None:
            frame.setProperty("behind", not is_in_front)
            frame.setUpdatesEnabled(is_in_front)  # Qt may paint a dock that is behind, whose rows are out of date
            if not is_in_front and (focus := frame.focusWidget()) and focus.hasFocus():
                focus.clearFocus()  # Qt would go on sending keys to it, though it is out of date
            for panel in frame.findChildren(Panel):
                panel.catch_up()
        self._retitle.start()

    def bring_up(self, kind: type[P], focus: bool = True) -> P:
        self.set_shown(True)
        frame = self.frames[kind]
        frame.show()
        frame.raise_()
        self._follow_frame(kind, True)
        if focus:
            self.frames[kind].activateWindow()
            self.panels[kind].setFocus(Qt.FocusReason.ShortcutFocusReason)  # a field then selects its text
        return self[kind]

    def offer(self, kind: type[Panel], in_front: bool) -> None:
        """Once: a dock that the user has closed stays so."""
        if kind not in self._offered and self._are_shown:
            self._offered.add(kind)
            if in_front:
                self.bring_up(kind, focus=False)
            elif self.frames[kind].isHidden():
                front = [frame for frame in self.frames.values() if frame.isVisible() and not frame.property("behind")]
                self._passing.add(kind)
                self.frames[kind].show()
                for frame in front:
                    frame.raise_()
                QTimer.singleShot(0, self, lambda: self._passing.discard(kind))

    def set_shown(self, shown: bool) -> None:
        """The gallery has the window to itself."""
        if shown == self._are_shown:
            return
        self._state, self._are_shown = self.state(), shown
        if not shown:
            for frame in self.frames.values():
                frame.hide()
            return
        self.reset()
        self._window.restoreState(self._state, LAYOUT_VERSION)
        self._show_titles()

    def toggle(self) -> None:
        self.set_shown(not self._are_shown)

    def _show_tab_menu(self, bar: QTabBar, at: QPoint) -> None:
        if frame := next(
            (each for each in self.frames.values() if each.windowTitle() == bar.tabText(bar.tabAt(at))), None
        ):
            menu = passing_menu(bar)
            on_trigger(menu.addAction("Close"), frame.close)
            on_trigger(menu.addAction("Float"), partial(frame.setFloating, True))
            menu.popup(bar.mapToGlobal(at))

    def state(self) -> QByteArray:
        return self._window.saveState(LAYOUT_VERSION) if self._are_shown else self._state

    def reset(self) -> None:
        window, frames = self._window, {spec.title: self.frames[spec.panel] for spec in DOCKS}
        for frame in frames.values():
            frame.hide()  # or they would stand side by side for a moment, and widen the window
        for spec in DOCKS:
            if spec.at_first:
                self[spec.panel].show()
            frames[spec.title].setFloating(False)
            window.addDockWidget(spec.area, frames[spec.title])
            if spec.behind:
                window.tabifyDockWidget(frames[spec.behind], frames[spec.title])
            frames[spec.title].setVisible(spec.at_first)
        for spec in DOCKS:
            if not spec.behind:
                frames[spec.title].raise_()
        height = window.height()
        window.resizeDocks([frames["Palette"], frames["Inspector"]], [190, 290], Qt.Orientation.Horizontal)
        heights = {
            "Palette": 150,
            "Outline": height,
            "Inspector": 3 * height // 5,
            "Evidence": 2 * height // 5,
            "Table": max(225, height // 4),
        }
        window.resizeDocks([frames[title] for title in heights], list(heights.values()), Qt.Orientation.Vertical)

    def _show_titles(self) -> None:
        """A dock with a tab needs no second title: its bar shrinks to a strip to drag it by."""
        for frame in self.frames.values():
            has_tab = not frame.isFloating() and any(not o.isHidden() for o in self._window.tabifiedDockWidgets(frame))
            bar = frame.titleBarWidget()
            for child in bar.findChildren(QWidget):
                child.setVisible(not has_tab)
        for tabs in self._window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if tabs.contextMenuPolicy() != Qt.ContextMenuPolicy.CustomContextMenu:
                tabs.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
                tabs.customContextMenuRequested.connect(partial(self._show_tab_menu, tabs))
            if tabs.isVisible() and tabs.sizeHint().width() > tabs.width():
                self._close_stalest({tabs.tabText(place) for place in range(tabs.count())})

    def _close_stalest(self, titles: set[str]) -> None:
        """Tabs that do not fit would lose their names. A closed dock keeps its contents."""
        spare = [spec.panel for spec in DOCKS if spec.title in titles and not spec.at_first]
        by_age = [*(kind for kind in spare if kind not in self._used), *(kind for kind in self._used if kind in spare)]
        if len(by_age) > 2:
            self.frames[by_age[0]].close()
            self._retitle.start()
