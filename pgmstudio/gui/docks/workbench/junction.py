"""The junction tree. Pointing at a clique lights its nodes."""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from pgmstudio.engine.elimination import junction_tree
from pgmstudio.figure.parameter_counts import format_count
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

ROW, MARGIN, GAP, WIDEST = 36, 12, 30, 340


def _width(names: list[str], size: int) -> float:
    return min(WIDEST, font(size)[1].horizontalAdvance(", ".join(names)) + 22)


class TreePicture(QWidget):
    """Roots on the left. Cliques are rounded; the separator on the way to each is square."""

    pointed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.cliques: list[Clique] = []
        self.areas: list[QRectF] = []
        self._trunks: list[float] = []
        """Where the line to each clique's children runs down."""
        self._lit: int | None = None
        self.setMouseTracking(True)
        self.setAccessibleName("Junction tree")

    def show_cliques(self, cliques: list[Clique]) -> None:
        self.cliques, self._lit = cliques, None
        self._lay_out(False)
        if (viewport := self.parentWidget()) and self.minimumWidth() > viewport.width():
            self._lay_out(True)
        self.setAccessibleDescription("; ".join(", ".join(clique.nodes) for clique in cliques[:50]))
        self.update()

    def _lay_out(self, is_indented: bool) -> None:
        """Level by level; or, which takes less width, a row for each clique as in an outline."""
        cliques, self.areas, self._trunks = self.cliques, [], []
        leaves = [0] * len(cliques)
        for number, clique in reversed(list(enumerate(cliques))):
            leaves[number] = leaves[number] + 1 if is_indented else max(1, leaves[number])
            if clique.parent is not None:
                leaves[clique.parent] += leaves[number]
        next_row: dict[int | None, int] = {None: 0}
        for number, (nodes, parent, separator) in enumerate(cliques):
            own_row, next_row[parent] = next_row[parent], next_row[parent] + leaves[number]
            next_row[number] = own_row + is_indented
            x = MARGIN if parent is None else self._trunks[parent] + GAP + _width(separator, 11)
            self.areas.append(QRectF(x, MARGIN + ROW * own_row, _width(nodes, 13), ROW - 10))
            start = MARGIN + GAP / 2 if parent is None else self._trunks[parent] + GAP / 2
            self._trunks.append(start if is_indented else self.areas[-1].right() + GAP / 2)
        self.setMinimumSize(
            round(max((area.right() for area in self.areas), default=0)) + MARGIN, ROW * next_row[None] + MARGIN
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, exposed = theme.current(), QRectF(event.rect())
        with QPainter(self) as painter:
            painter.fillRect(exposed, colors.panel)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            edges = [
                (c, area, c.parent) for c, area in zip(self.cliques, self.areas, strict=True) if c.parent is not None
            ]
            for _, area, parent in edges:
                above, x, y = self.areas[parent].center(), self._trunks[parent], area.center().y()
                painter.setPen(pen(colors.line, 1.2))
                painter.drawPolyline([above, QPointF(x, above.y()), QPointF(x, y), QPointF(area.left(), y)])
            for clique, area, parent in edges:
                box = QRectF(self._trunks[parent] + GAP / 2, area.center().y() - 10, _width(clique.separator, 11), 20)
                if box.intersects(exposed):
                    painter.setPen(pen(colors.line))
                    painter.setBrush(colors.panel)
                    painter.drawRect(box)
                    draw_text(painter, box.adjusted(6, 0, -6, 0), ", ".join(clique.separator), 11, colors.muted, CENTRE)
            for number, (clique, area) in enumerate(zip(self.cliques, self.areas, strict=True)):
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
            QScrollArea(),
            accessibleName="Junction tree",
            widgetResizable=True,
            widget=self.picture,
            focusPolicy=Qt.FocusPolicy.StrongFocus,
        )
        self.setLayout(column(controls(self.summary), scroller, spacing=0))
        self.picture.pointed.connect(lambda nodes: self.emphasise(Emphasis(dict.fromkeys(nodes, Tone.PLAIN))))

    def refresh(self, document: Document) -> None:
        self._sizes = {name: len(states) for name, states in document.model.variables.states.items()}
        self.inquiry.ask(junction_tree, Model(document.model.variables))

    def _show(self, result: list[Clique] | PGMError) -> None:
        self.picture.show_cliques([] if isinstance(result, PGMError) else result)
        if isinstance(result, PGMError) or not result:
            self.summary.setText(str(result or "The tree of cliques appears here when there are nodes."))
            return
        entries = sum(math.prod(self._sizes[name] for name in clique.nodes) for clique in result)
        largest = counted(max(len(clique.nodes) for clique in result), "node")
        self.summary.setText(
            f"{counted(len(result), 'clique')} with {format_count(entries)} entries in all; the largest has "
            f"{largest}. Separators are square."
        )
