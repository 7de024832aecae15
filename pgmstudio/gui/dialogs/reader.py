"""A window with a list of pages beside the one being read: the manual, and the licences."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from pgmstudio.formats.examples import RESOURCES
from pgmstudio.gui import theme
from pgmstudio.gui.widgets import boxed, column, configure, label, row

# An installed program carries it among its resources; a checkout has it at its root.
MANUAL = RESOURCES / "manual" if (RESOURCES / "manual").is_dir() else RESOURCES.parent
PICTURE_WIDTH = 660


def manual_pages() -> dict[str, Path]:
    """In the order of the README's table."""
    front = MANUAL / "README.md"
    links = re.findall(
        r"\[([^\]]+)\]\(((?:docs/[\w-]+|CHANGELOG)\.md)\)(?= \||\.$)", front.read_text(encoding="utf-8"), re.M
    )
    return {"PGM Studio": front} | {
        title.replace("CHANGELOG.md", "Changes"): MANUAL / target for title, target in links
    }


def _words_of(path: Path) -> str:
    """As the page shows them."""
    text, document = path.read_text(encoding="utf-8", errors="replace"), QTextDocument()
    (document.setMarkdown if path.suffix == ".md" else document.setPlainText)(text)
    return document.toPlainText()


def _is_code(block: QTextBlock) -> bool:
    return block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeFence)


class Page(QTextBrowser):
    """It follows links to its own pages only."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Text of the page")
        self.path = Path()
        self.document().setDocumentMargin(20)

    def show_file(self, path: Path) -> None:
        self.path, text = path, path.read_text(encoding="utf-8", errors="replace")
        if path.suffix != ".md":
            self.setPlainText(text)
            return
        self.setMarkdown(text)
        self._space_out()
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                look = configure(frame.format(), cellPadding=5, border=1, borderBrush=theme.current().border)  # type: ignore[type-var]
                look.setTopMargin(10)
                frame.setFormat(look)

    def _space_out(self) -> None:
        """Qt sets Markdown tight, and lets a long line of code run off the page."""
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        while True:
            block, look = cursor.block(), cursor.blockFormat()
            if _is_code(block):
                look.setNonBreakableLines(False)
                look.setBackground(theme.current().window)
            elif cursor.currentTable() is None and cursor.currentList() is None:
                look.setTopMargin(22 if look.headingLevel() > 1 else 10)
                look.setBottomMargin(10)
            cursor.setBlockFormat(look)
            if not cursor.movePosition(QTextCursor.MoveOperation.NextBlock):
                break
        cursor.endEditBlock()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return None
        ratio, picture = self.devicePixelRatioF(), QImage(str(self.path.parent / QUrl(name).path()))
        picture = picture.scaledToWidth(
            round(min(picture.width(), PICTURE_WIDTH * ratio)), Qt.TransformationMode.SmoothTransformation
        )
        picture.setDevicePixelRatio(ratio)
        return picture


class Reader(QDialog):
    def __init__(self, parent: QWidget, title: str, pages: Mapping[str, Path], heading: QWidget | None = None) -> None:
        super().__init__(parent)
        configure(self, windowTitle=title, sizeGripEnabled=True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._paths, self.page = [path.resolve() for path in pages.values()], Page()
        self.contents = configure(QListWidget(), accessibleName="Pages")
        self.contents.setProperty("role", "contents")
        for page in pages:
            QListWidgetItem(page, self.contents).setSizeHint(QSize(0, theme.ROW_HEIGHT - 4))
        self.search = configure(QLineEdit(placeholderText="Find in all pages"), accessibleName="Find")
        self.remark = configure(label("No page has this.", "warning"), indent=12, minimumHeight=theme.ROW_HEIGHT)
        side = boxed(column(row(self.search, margin=6), self.remark, self.contents, spacing=0))
        side.setFixedWidth(200)
        self.setLayout(column(*filter(None, [heading]), row(side, self.page, spacing=0), spacing=0))
        self.contents.currentRowChanged.connect(lambda position: self.page.show_file(self._paths[position]))
        self.page.anchorClicked.connect(self._follow)
        self.search.returnPressed.connect(self._find)
        self.search.textChanged.connect(self.remark.hide)
        self.remark.hide()
        side.setVisible(len(pages) > 1)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self.contents.setCurrentRow(0)
        self.resize(940, 620)

    def _follow(self, link: QUrl) -> None:
        if link.isRelative() and (target := (self.page.path.parent / link.path()).resolve()) in self._paths:
            self.contents.setCurrentRow(self._paths.index(target))
        if link.isRelative() and link.fragment():
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(link.fragment().replace("-", " "))

    def _find(self) -> None:
        """The next match, on this page or a later one."""
        wanted, start, count = self.search.text(), self.contents.currentRow(), len(self._paths)
        if not wanted or self.page.find(wanted):
            return
        for position in ((start + step) % count for step in range(1, count + 1)):
            if wanted.casefold() in _words_of(self._paths[position]).casefold():
                self.contents.setCurrentRow(position)
                self.page.moveCursor(QTextCursor.MoveOperation.Start)
                self.page.find(wanted)
                return
        self.remark.show()
