"""The typeset product. Only LaTeX labels go through the typesetter, which is too slow for a thousand factors."""

import string
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from pgmstudio.figure.factorisation import (
    LETTER_AND_NUMBER,
    Part,
    as_text,
    equation,
    latex_product,
    latex_symbol,
    text_product,
    text_symbol,
)
from pgmstudio.figure.indices import Range, Symbol
from pgmstudio.figure.typeset import Formula, typeset
from pgmstudio.gui import theme
from pgmstudio.gui.canvas.pens import NO_PEN, draw_formula
from pgmstudio.model.core import Model

SIZE, LINE, MARGIN, GAP = 19, 34, 12, 7
TALL_LINE = 44
"""With room for the limits of a product sign."""
MOST_NAMED = 10
MOST_SUBSCRIPTED = 60
"""With more factors than this, subscripts are written in brackets and not typeset."""
_ITALIC = str.maketrans(
    {letter: chr(0x1D434 + position) for position, letter in enumerate(string.ascii_uppercase + string.ascii_lowercase)}
    | {"h": "ℎ"}  # its place in the block of italics is vacant
    | dict(zip(string.digits, "₀₁₂₃₄₅₆₇₈₉", strict=True))
)
Piece = str | Formula


@cache
def math_font() -> QFont:
    """The typesetter's own, so that names and labels match."""
    package = find_spec("ziamath")
    assert package is not None and package.origin is not None
    number = QFontDatabase.addApplicationFont(str(Path(package.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf"))
    font = QFont(QFontDatabase.applicationFontFamilies(number))
    font.setPixelSize(SIZE)
    return font


@lru_cache(maxsize=16384)
def _width(piece: Piece) -> float:
    return QFontMetricsF(math_font()).horizontalAdvance(piece) if isinstance(piece, str) else piece.width


class Group(NamedTuple):
    """A factor, or the left side, which stands for no node."""

    node: str | None
    pieces: list[Piece]
    leads_on: bool = False
    """Whether it must not end a line, as a product sign."""


class Product(QWidget):
    pointed = Signal(object)
    clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._groups: list[Group] = []
        self._placed: list[tuple[str | None, Piece, QRectF]] = []
        self.lit: set[str] = set()
        self._under_pointer: str | None = None
        self.setMouseTracking(True)
        self.setAccessibleName("The joint distribution as a product")

    def show_model(self, model: Model) -> None:
        whole = equation(model)
        is_small = len(whole.factors) <= MOST_SUBSCRIPTED

        def symbol(name: Symbol) -> Piece:
            if not isinstance(name, str):
                return (is_small and typeset(latex_symbol(model, name), SIZE)) or " ".join(text_symbol(name).split())
            variable, short = model.variables.get(name), LETTER_AND_NUMBER.fullmatch(name)
            formula = typeset(variable.label, SIZE) if variable and variable.latex else None
            return formula or (name.replace("_", "").translate(_ITALIC) if short else " ".join(name[:60].split()))

        def listing(names: list[Symbol]) -> list[Piece]:
            return [piece for name in names for piece in (", ", symbol(name))][1:]

        def written(part: Part) -> list[Piece]:
            return ["𝜓(" if part.is_potential else "𝑝(", *part.arguments(symbol), ")"]

        joint, has_z, hidden, _ = whole
        names = joint.variables
        left = joint if len(names) <= MOST_NAMED else joint._replace(variables=(*names[:2], "…", names[-1]))
        self._groups = [Group(None, [*written(left), " ="])] if names else []
        self._groups += [Group(None, ["∑[", *listing(hidden), "]"])] * bool(hidden) + [Group(None, ["(1/𝑍)"])] * has_z
        for item in whole.right_side:
            if isinstance(item, Range):
                self._groups.append(Group(None, [typeset(latex_product(item), SIZE) or text_product(item)], True))
            elif isinstance(item, Part):
                self._groups.append(Group(item.node, written(item)))
            else:
                self._groups.append(Group(None, [item], item == "["))
        self.setAccessibleDescription(as_text(model) if len(names) <= 100 else "")
        self._lay_out()

    def light(self, names: set[str]) -> None:
        if names != self.lit:
            self.lit = names
            self.update()

    def area_of(self, name: str) -> QRectF | None:
        return next((area for node, _, area in self._placed if node == name), None)

    def _lay_out(self) -> None:
        """A factor stays on one line unless it is longer than a line."""
        self._placed, x, y, right = [], float(MARGIN), MARGIN / 2, self.width() - MARGIN
        line = TALL_LINE if any(group.leads_on for group in self._groups) else LINE
        for number, (node, pieces, _) in enumerate(self._groups):
            widths, needed, last = list(map(_width, pieces)), 0.0, number
            while self._groups[last].leads_on and last + 1 < len(self._groups):
                last += 1
                needed += GAP + sum(map(_width, self._groups[last].pieces))
            needed = needed if needed + sum(widths) < right - MARGIN else 0
            for position, (piece, width) in enumerate(zip(pieces, widths, strict=True)):
                if (
                    x > MARGIN
                    and x + (width if position else sum(widths) + needed) > right
                    and (not position or piece not in (", ", ")"))
                ):
                    x, y = MARGIN, y + line
                self._placed.append((node, piece, QRectF(x, y, width, LINE)))
                x += width
            x += GAP
        self.setMinimumHeight(round(y + LINE + MARGIN))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, exposed = theme.current(), QRectF(event.rect())
        shown = [placed for placed in self._placed if placed[2].intersects(exposed)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(NO_PEN)
            painter.setBrush(colors.tint)
            for node, _, area in shown:
                if node is not None and (node in self.lit or node == self._under_pointer):
                    painter.drawRoundedRect(area.adjusted(-3, 2, 3, -2), 3, 3)
            painter.setFont(math_font())
            painter.setPen(colors.text)
            for _, piece, area in shown:
                baseline = area.center().y() + 0.3 * SIZE
                if isinstance(piece, str):
                    painter.drawText(QPointF(area.x(), baseline), piece)
                else:
                    draw_formula(
                        painter,
                        QRectF(area.x(), baseline - piece.baseline, piece.width, piece.height),
                        piece,
                        colors.text,
                    )

    def _point_at(self, node: str | None) -> None:
        if node != self._under_pointer:
            self._under_pointer = node
            self.setCursor(Qt.CursorShape.ArrowCursor if node is None else Qt.CursorShape.PointingHandCursor)
            self.pointed.emit(node)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(next((node for node, _, area in self._placed if area.contains(event.position())), None))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._under_pointer is not None:
            self.clicked.emit(self._under_pointer)
