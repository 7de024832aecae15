"""The canvas widget: it paints, and hands pointer input to a gesture."""

import json

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDropEvent,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QToolTip

from pgmstudio.gui import group_actions, theme
from pgmstudio.gui.canvas import hits, keyboard, overlay
from pgmstudio.gui.canvas.arrow_gesture import DrawArrow
from pgmstudio.gui.canvas.camera import Camera
from pgmstudio.gui.canvas.gestures import Bend, Gesture, Keys, Move, Pan, Push, RubberBand
from pgmstudio.gui.canvas.hits import Hit
from pgmstudio.gui.canvas.inline_editor import InlineEditor
from pgmstudio.gui.canvas.region_gestures import Resize
from pgmstudio.gui.canvas.rule_gesture import RULE_HINT, DrawRule
from pgmstudio.gui.canvas.stock import COLUMNS_MIME_TYPE, MIME_TYPE, STOCK
from pgmstudio.gui.canvas.viewport import Viewport
from pgmstudio.gui.document import Document
from pgmstudio.gui.lens import HOLDS_STILL
from pgmstudio.gui.widgets import tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.learning import Rule
from pgmstudio.model.looks import TIME, Selection


class Canvas(Viewport):
    hint_changed = Signal(str)
    menu_requested = Signal(object, QPoint)

    def __init__(self, workspace: Workspace, document: Document) -> None:
        super().__init__(workspace, document)
        self.gesture: Gesture | None = None
        self.provisional_selection: Selection | None = None
        self.arrow_tool: int | Rule | None = None
        """If the next drag from anywhere on a node draws an arrow: how many heads that has, or its rule."""
        self.editor: InlineEditor = InlineEditor(self)
        self._has_pushed = False
        self._pointer, self._keys, self._hover = QPointF(), Keys.NoModifier, Hit()
        self._space_is_down = False
        self._nudge = object()
        self._scroller = QTimer(self, interval=16)
        self._scroller.timeout.connect(self._scroll_at_edge)
        self.setAccessibleName("Canvas")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAcceptDrops(True)
        self.setMinimumSize(240, 160)
        document.answer_changed.connect(self._follow_answer)
        document.focus_changed.connect(self._follow_answer)
        document.selection_changed.connect(self.update)
        document.data_changed.connect(self.update)
        workspace.emphasis_changed.connect(self.update)
        workspace.settling.connect(self.settle)

    def look(self, camera: Camera) -> None:
        self.editor.finish()
        super().look(camera)

    def _follow_model(self) -> None:
        if self.gesture is not None and self.gesture.began_on is not self.document.proposed:
            self._end_gesture()  # an edit has come from a worker, which the drag would undo
        super()._follow_model()
        self._hover = Hit()

    def toggle_group(self, group: str) -> None:
        group_actions.toggle(self.document, group)
        if group in self.diagram.groups:
            self.reveal(Selection(groups=(group,)))

    def settle(self) -> None:
        self.editor.finish()
        if self._end_gesture() is not None:
            self.document.preview(None)

    def start_arrow_tool(self, tool: int | Rule) -> None:
        self.arrow_tool = tool
        self.setFocus()
        self._show_hover()

    def _follow_answer(self) -> None:
        self.scene.forget_faces()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        zoom, selection = self.camera.zoom, self.provisional_selection
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.current().canvas)
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
            if not (
                self.diagram.nodes.keys or self.diagram.notes.keys or self.diagram.boxes.keys or self.diagram.regions
            ):
                overlay.paint_first_steps(painter, QRectF(self.rect()), self.document.data is not None)
            shown, hurried = self.document.selection if selection is None else selection, self._hurry.isActive()
            is_complete = self.scene.paint(painter, self.camera, self.size(), shown, self.workspace.emphasis, hurried)
            if not is_complete and not hurried:
                QTimer.singleShot(0, self, self.update)
            if self.gesture is not None:
                self.gesture.paint(painter)
            elif self.editor.field is None:
                overlay.paint_hover(painter, self.diagram, self._hover, self.camera.to_diagram(self._pointer), zoom)

    def hit_at(self, position: QPointF) -> Hit:
        with_more = () if self.document.lens is None else self.document.lens.beyond
        return hits.hit_test(self.diagram, self.camera.to_diagram(position), self.camera.zoom, with_more)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.workspace.settling.emit()
        position, keys, button = event.position(), event.modifiers(), event.button()
        hit, self._pointer = self.hit_at(position), position
        self._has_pushed = hit.on_button
        if button == Qt.MouseButton.MiddleButton or (button == Qt.MouseButton.LeftButton and self._space_is_down):
            self.gesture = Pan(self, position)
        elif button != Qt.MouseButton.LeftButton:
            return
        elif hit.on_button:
            self.gesture = Push(self, position, hit)
        elif hit.ghost is not None:
            self.gesture = DrawArrow(self, position, hit.ghost[0], 1, hit.ghost[1])
        elif hit.region is not None and hit.corner is not None:
            self.gesture = Resize(self, position, hit.region, hit.corner)
        elif isinstance(tool := self.arrow_tool, str):
            self.gesture = DrawRule(self, position, hit.node, tool) if hit.node else Gesture(self, position)
        elif hit.node is not None and (hit.on_rim or tool is not None):
            self.gesture = DrawArrow(self, position, hit.node, 2 if keys & Keys.ShiftModifier else tool)
        elif hit.arrow is not None:
            self.gesture = Bend(self, position, keys, hit.arrow)
        elif hit.selection and not hit.is_inside:
            self.gesture = Move(self, position, keys, hit)
        else:
            self.gesture = RubberBand(self, position, keys, hit.selection)
        self.arrow_tool = None
        self.setCursor(self.gesture.cursor)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer, self._keys = event.position(), event.modifiers()
        if self.gesture is None:
            self._show_hover()
            return
        self.gesture.move(self._pointer, self._keys)
        if self.gesture.has_moved:
            self._keeps_fitting = False
            self.hint_changed.emit(self.gesture.hint)
            if self.gesture.scrolls and not self._scroller.isActive():
                self._scroller.start()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if gesture := self._end_gesture():
            gesture.release()
        self._pointer = event.position()
        self._show_hover()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        hit = self.hit_at(event.position())
        if self._has_pushed:  # the first click has put something else under the pointer
            return
        if event.button() != Qt.MouseButton.LeftButton or hit.state is not None or hit.on_rim or self._space_is_down:
            self.mousePressEvent(event)
        elif hit.node is not None:
            self.editor.rename(hit.node)
        elif hit.group is not None:
            self.toggle_group(hit.group)
        elif hit.ghost is not None or hit.bundle or (hit.region == TIME and not hit.is_inside):
            self.mousePressEvent(event)
        elif hit.region is not None and not hit.is_inside:
            self.editor.rename_plate(hit.region)
        elif hit.note is not None:
            self.editor.edit_note(hit.note)
        elif self.document.lens is not None:
            self.workspace.hinted.emit(HOLDS_STILL)
        elif arrow := hit.arrow:
            self.document.edit("Straighten arrow", lambda model: edits.bend_arrow(model, arrow, 0))
        else:
            self.editor.add_node(self.camera.to_diagram(event.position()))

    def _end_gesture(self) -> Gesture | None:
        gesture, self.gesture, self.provisional_selection = self.gesture, None, None
        self._scroller.stop()
        if self.diagram.pinned:
            self.diagram.pinned = {}
            self.diagram.follow_regions()
        if gesture is not None:
            self.update()
        return gesture

    def _show_hover(self) -> None:
        hit, shape = self.hit_at(self._pointer), Qt.CursorShape
        if self.arrow_tool is not None:
            hit = Hit(hit.node, on_rim=hit.node is not None)
        cursor = shape.PointingHandCursor if hit.state is not None or hit.on_button else shape.ArrowCursor
        if hit.region is not None and not hit.is_inside:
            diagonals = shape.SizeFDiagCursor, shape.SizeBDiagCursor
            cursor = shape.SizeAllCursor if hit.corner is None else diagonals[hit.corner % 2]
        cursor = shape.CrossCursor if hit.on_rim or hit.ghost or self.arrow_tool is not None else cursor
        self.setCursor(shape.OpenHandCursor if self._space_is_down else cursor)
        hint = hits.hint(self.document, Hit(on_rim=True) if self.arrow_tool is not None else hit)
        self.hint_changed.emit(RULE_HINT if isinstance(self.arrow_tool, str) else hint)
        if hit.node != self._hover.node:
            self.workspace.pointed.emit(hit.node)
        if hit != self._hover or hit.on_rim:
            self._hover = hit
            self.update()

    def _scroll_at_edge(self) -> None:
        x, y = self._pointer.x(), self._pointer.y()
        beyond = QPointF(x - min(max(x, 4), self.width() - 4), y - min(max(y, 4), self.height() - 4))
        if self.gesture is not None and not beyond.isNull():
            self.look(self.camera.panned(-beyond * min(0.3, 25 / beyond.manhattanLength())))
            self.gesture.move(self._pointer, self._keys)

    def leaveEvent(self, event: QEvent) -> None:
        self.workspace.pointed.emit(None)
        self._hover = Hit()
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.look(self.camera.zoomed(1 + event.value(), event.position()))
            return True
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            text = "" if self.gesture else hits.description(self.document, self.hit_at(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._space_is_down = True
            self._show_hover()
        elif event.key() == Qt.Key.Key_Escape:
            if self.gesture is None and self.arrow_tool is None:
                if self.document.lens is None:
                    self.document.select(Selection())
                self.document.look_round(None)
            self.arrow_tool = None
            self.settle()
            self._show_hover()
        elif self.gesture is None:
            self._nudge = self._nudge if event.isAutoRepeat() else object()
            event.setAccepted(keyboard.handle(self, event, self._nudge))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._space_is_down = False
            self._show_hover()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._space_is_down = False  # its release may have gone elsewhere

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        hit, position = Hit(self.document.node), event.globalPos()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            hit = self.hit_at(QPointF(event.pos()))
            if not hit.selection or hit.selection - self.document.selection:
                self.document.select(hit.selection)
        self.menu_requested.emit(hit, position)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(map(event.mimeData().hasFormat, (MIME_TYPE, COLUMNS_MIME_TYPE))))

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        data, at = event.mimeData(), self.camera.to_diagram(event.position())
        if data.hasFormat(COLUMNS_MIME_TYPE):
            self.workspace.columns_dropped.emit(json.loads(bytes(data.data(COLUMNS_MIME_TYPE).data())), at)
        else:
            STOCK[bytes(data.data(MIME_TYPE).data()).decode()].add(self, at)
