"""The junction tree. Pointing at a clique lights its nodes."""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from pgmstudio.engine.elimination import junction_tree
from pgmstudio.figure.factorisation import format_count
from pgmstudio.graph.elimination import Clique
from pgmstudio.gui import theme
from pgmstudio.gui.canvas.pens import CENTRE, draw_text, font, pen
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.inquiry import Inquiry
from pgmstudio.gui.widgets import ElidedLabel, column, configure, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError, counted

ROW, MARGIN, GAP, WIDEST = 38, 12, 30, 280


def _width(names: list[str], size: int) -> float:
    return min(WIDEST, font(size)[1].horizontalAdvance(", ".join(names)) + 22)


class TreePicture(QWidget):
    """Roots on the left. Cliques are rounded; the separator on the way to each is square."""

    pointed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.cliques: list[Clique] = []
        self.areas: list[QRectF] = []
        self._lit: int | None = None
        self.setMouseTracking(True)
        self.setAccessibleName("Junction tree")

    def show_cliques(self, cliques: list[Clique]) -> None:
        self.cliques, self.areas, self._lit = cliques, [], None
        leaves = [0] * len(cliques)
        for number, clique in reversed(list(enumerate(cliques))):
            leaves[number] = max(1, leaves[number])
            if clique.parent is not None:
                leaves[clique.parent] += leaves[number]
        next_row: dict[int | None, int] = {None: 0}
        for number, (nodes, parent, separator) in enumerate(cliques):
            next_row[number] = next_row[parent]  # a first child is level with its parent
            next_row[parent] += leaves[number]
            x = MARGIN if parent is None else self.areas[parent].right() + 1.5 * GAP + _width(separator, 11)
            self.areas.append(QRectF(x, MARGIN + ROW * next_row[number], _width(nodes, 13), ROW - 10))
        self.setMinimumSize(
            round(max((area.right() for area in self.areas), default=0)) + MARGIN, ROW * next_row[None] + MARGIN
        )
        self.setAccessibleDescription("; ".join(", ".join(clique.nodes) for clique in cliques[:50]))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, exposed = theme.current(), QRectF(event.rect())
        with QPainter(self) as painter:
            painter.fillRect(exposed, colors.panel)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, (clique, area) in enumerate(zip(self.cliques, self.areas, strict=True)):
                if clique.parent is not None and area.united(above := self.areas[clique.parent]).intersects(exposed):
                    start, y = QPointF(above.right(), above.center().y()), area.center().y()
                    path = QPainterPath(start)
                    for corner in ((start.x() + GAP / 2, start.y()), (start.x() + GAP / 2, y), (area.left(), y)):
                        path.lineTo(*corner)
                    painter.strokePath(path, pen(colors.line, 1.2))
                    box = QRectF(start.x() + GAP, y - 10, _width(clique.separator, 11), 20)
                    painter.setPen(pen(colors.line))
                    painter.setBrush(colors.panel)
                    painter.drawRect(box)
                    draw_text(painter, box.adjusted(6, 0, -6, 0), ", ".join(clique.separator), 11, colors.muted, CENTRE)
                if area.intersects(exposed):
                    painter.setPen(pen(colors.accent, 2.4 if number == self._lit else 1))
                    painter.setBrush(colors.tint)
                    painter.drawRoundedRect(area, area.height() / 2, area.height() / 2)
                    draw_text(painter, area.adjusted(8, 0, -8, 0), ", ".join(clique.nodes), 13, colors.text, CENTRE)

    def _point_at(self, number: int | None) -> None:
        if number != self._lit:
            self._lit, nodes = number, [] if number is None else self.cliques[number].nodes
            self.setToolTip(tooltip(", ".join(nodes)))
            self.pointed.emit(nodes)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(
            next((number for number, area in enumerate(self.areas) if area.contains(event.position())), None)
        )

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)


class JunctionTree(Panel):
    follows = ("content_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._sizes: dict[str, int] = {}
        self.summary = ElidedLabel("muted")
        self.picture = TreePicture()
        self.inquiry = Inquiry(self, workspace.analyses, self._show)
        scroller = configure(
            QScrollArea(), widgetResizable=True, widget=self.picture, focusPolicy=Qt.FocusPolicy.StrongFocus
        )
        self.setLayout(column(controls(self.summary), scroller, spacing=0))
        self.picture.pointed.connect(lambda nodes: self.emphasise(Emphasis(dict.fromkeys(nodes, Tone.PLAIN))))

    def refresh(self, document: Document) -> None:
        self._sizes = {name: len(states) for name, states in document.model.variables.states.items()}
        self.inquiry.ask(junction_tree, Model(document.model.variables))

    def _show(self, result: list[Clique] | PGMError) -> None:
        self.picture.show_cliques([] if isinstance(result, PGMError) else result)
        if isinstance(result, PGMError) or not result:
            self.summary.setText(str(result or "Add a node."))
            return
        entries = sum(math.prod(self._sizes[name] for name in clique.nodes) for clique in result)
        largest = counted(max(len(clique.nodes) for clique in result), "node")
        self.summary.setText(
            f"{counted(len(result), 'clique')} with {format_count(entries)} entries in all; the largest has "
            f"{largest}. Separators are square."
        )
