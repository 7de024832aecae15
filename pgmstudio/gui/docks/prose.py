"""A few sentences that wrap and scroll, and can be selected."""

import html

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QTextBrowser

from pgmstudio.gui import theme

Sentence = str | tuple[str, str]
"""Plain text, perhaps with the name of one of the theme's colours, which also makes it bold."""


class Prose(QTextBrowser):
    _sentences: tuple[Sentence, ...] = ()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.document().setDocumentMargin(theme.SPACE)
        self.setMinimumSize(80, 40)

    def say(self, *sentences: Sentence) -> None:
        def paragraph(sentence: Sentence) -> str:
            if isinstance(sentence, str):
                return f'<p style="margin: 0 2px 5px">{html.escape(sentence)}</p>'
            color = getattr(theme.current(), sentence[1]).name()
            return f'<p style="margin: 0 2px 5px; font-weight: 600; color: {color}">{html.escape(sentence[0])}</p>'

        self._sentences = sentences
        self.setHtml("".join(map(paragraph, sentences)))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._sentences:  # the text holds the old theme's colours
            self.say(*self._sentences)
