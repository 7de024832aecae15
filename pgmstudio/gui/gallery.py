"""What the window opens on: examples with something to try, and recent files."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QLabel, QPushButton, QScrollArea

from pgmstudio.figure.diagram import Diagram
from pgmstudio.formats.examples import RESOURCES, SHELVES, example_path
from pgmstudio.formats.files import load
from pgmstudio.gui import theme as themes
from pgmstudio.gui.canvas.camera import Camera, rect
from pgmstudio.gui.canvas.diagram_painter import paint_arrow, paint_rings
from pgmstudio.gui.canvas.pens import NO_BRUSH, NO_PEN, draw_text, font, pen
from pgmstudio.gui.docks.data.opening import choose_data
from pgmstudio.gui.docks.panel import Role, RowList
from pgmstudio.gui.storage import Storage
from pgmstudio.gui.widgets import boxed, column, configure, label, row, scale_font, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import head_count
from pgmstudio.model.plates import Plates

TILE = QSize(190, 232)
PICTURE_HEIGHT = 116
GAP, SHOWN_RECENT = 16, 4
WRAP = Qt.TextFlag.TextWordWrap


def _shortened(text: str, painter: QPainter, area: QRectF) -> str:
    """By whole words, until its lines fit."""
    while " " in text and painter.boundingRect(area, WRAP, text).height() > area.height():
        text = text.rpartition(" ")[0].rstrip(",.:;") + "…"
    return text


class Tile(QAbstractButton):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.setAccessibleName(path.stem.replace("-", " "))
        self.setMinimumWidth(TILE.width())
        self.setFixedHeight(TILE.height())
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    @cached_property
    def _model(self) -> Model:
        """Read when the tile first shows, which keeps the start quick."""
        model = load(self.path)
        configure(self, accessibleName=model.title, accessibleDescription=model.notes, toolTip=tooltip(model.notes))
        return model

    @cached_property
    def _diagram(self) -> Diagram:
        """Without notes and labels: typesetting would slow the start."""
        bare = self._model.with_variables(*(replace(v, label="") for v in self._model.variables.values()))
        bare = replace(bare, plates=Plates({name: replace(plate, label="··") for name, plate in bare.plates.items()}))
        return Diagram(with_looks(bare, notes=FrozenMap(), unfolding="compact"))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, area = themes.current(), QRectF(self.rect()).adjusted(1, 1, -1, -1)
        camera = Camera.fitting(self._diagram.bounds() or (0, 0, 1, 1), QSize(self.width(), PICTURE_HEIGHT), 14, 0.34)
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(theme.accent, 2) if self.underMouse() or self.hasFocus() else pen(theme.border))
            painter.setBrush(theme.card)
            painter.drawRoundedRect(area, 10, 10)
            painter.setPen(NO_PEN)
            painter.setBrush(theme.track)
            painter.drawRoundedRect(QRectF(6, 6, self.width() - 12, PICTURE_HEIGHT - 6), 6, 6)
            words = area.adjusted(13, PICTURE_HEIGHT + 32, -13, -6)
            draw_text(
                painter,
                QRectF(words.x(), words.y() - 26, words.width(), 24),
                self._model.title,
                14,
                theme.text,
                bold=True,
            )
            painter.setFont(font(12)[0])
            painter.setPen(theme.muted)
            painter.drawText(words, WRAP, _shortened(self._model.notes.partition("\n")[0], painter, words))
            painter.translate(0, 3)
            painter.setTransform(camera.transform, combine=True)
            painter.setPen(pen(theme.line, 1 / camera.zoom))
            painter.setBrush(NO_BRUSH)
            for frame in self._diagram.regions.values():
                painter.drawRoundedRect(rect(frame.bounds), 12, 12)
            for arrow, curve in self._diagram.arrows.shapes.items():
                paint_arrow(painter, curve, theme.line, 1 / camera.zoom, heads=head_count(arrow))
            paint_rings(painter, self._diagram.nodes.shapes.values(), pen(theme.accent, 1 / camera.zoom), 0, theme.tint)


class Gallery(QScrollArea):
    def __init__(self, workspace: Workspace, storage: Storage) -> None:
        super().__init__(widgetResizable=True)
        configure(self, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._workspace = workspace
        self._recent: list[Path] = []
        logo, title = QLabel(), label("PGM Studio")
        logo.setPixmap(QIcon(str(RESOURCES / "icon.svg")).pixmap(56))
        scale_font(title, 1.9)
        self.new, opener = QPushButton("New project"), QPushButton("Open…")
        self.new.setProperty("primary", True)
        self.new.clicked.connect(storage.new)
        opener.clicked.connect(storage.choose_and_open)
        self.from_data = configure(
            QPushButton("Start from data…"), toolTip="Make a model from a CSV file or a workbook"
        )
        self.from_data.clicked.connect(lambda: choose_data(workspace, self))
        self.tour = configure(QPushButton("Take the tour"), toolTip="Six gestures in two minutes")
        words = column(
            title,
            label("Draw a model, observe what you know, and see the answers at once.", "muted"),
            spacing=0,
        )
        self._shelves = [
            (configure(QGridLayout(), spacing=GAP), [Tile(example_path(n)) for n in names])
            for names in SHELVES.values()
        ]
        self.tiles = [tile for _, tiles in self._shelves for tile in tiles]
        for tile in self.tiles:
            tile.clicked.connect(lambda _=False, path=tile.path: storage.open(path))
        shelves = (
            part
            for title, (grid, _) in zip(SHELVES, self._shelves, strict=True)
            for part in (label(title, "heading"), grid)
        )
        self.recent = RowList("Recent files", ("", ""))
        self.recent.fix_column(0, 260)
        self.recent.clicked.connect(lambda index: storage.open(self._recent[index.row()]))
        self._recent_part = boxed(column(label("Recent files", "heading"), self.recent, spacing=GAP // 2))
        header = row(logo, words, None, self.new, self.from_data, opener, self.tour, spacing=12)
        self._page = boxed(column(header, self._recent_part, *shelves, None, spacing=GAP))
        self._page.setMaximumWidth(1240)
        outer = row(None, self._page, None, margin=32)
        outer.setStretch(1, 1000)
        self.setWidget(boxed(outer, "panel"))
        self.setFocusProxy(self.new)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        room = min(self.width() - 80, self._page.maximumWidth()) + GAP
        columns = max(1, room // (TILE.width() + GAP))
        for grid, tiles in self._shelves:
            for position in range(max(columns, grid.columnCount())):
                grid.setColumnStretch(position, int(position < columns))
            for position, tile in enumerate(tiles):
                tile.setMaximumWidth(max(TILE.width(), room // columns - GAP))  # also on a shelf that is not full
                grid.addWidget(tile, *divmod(position, columns))

    def showEvent(self, event: QShowEvent) -> None:
        paths = self._recent = self._workspace.settings.recent
        icon = themes.icon("file-outline", "muted")

        def cell(position: int, part: int, role: int) -> object:
            if role == Role.DisplayRole:
                return str(paths[position].parent) if part else paths[position].name
            if role == Role.ToolTipRole:
                return tooltip(str(paths[position]))
            return (
                (icon, themes.current().muted)[part]
                if role == (Role.DecorationRole, Role.ForegroundRole)[part]
                else None
            )

        self.recent.show_rows(len(paths), cell)
        self.recent.setFixedHeight(min(max(2, len(paths)), SHOWN_RECENT) * themes.ROW_HEIGHT + 2)
        self._recent_part.setVisible(bool(paths))
