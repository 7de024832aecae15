"""The editor of a formula or a family's arguments, with completion and the place of a mistake."""

import re
from collections.abc import Callable

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QFontDatabase, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QFormLayout, QLineEdit

from pgmstudio.gui import theme
from pgmstudio.gui.docks.fields import ProjectUndo
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import column, configure, label, set_role
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits, specs
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula, Written
from pgmstudio.model.domains import Continuous, Discrete
from pgmstudio.model.edits.kinds import set_formula_domain
from pgmstudio.model.errors import PGMError
from pgmstudio.model.formulas.evaluation import FUNCTIONS
from pgmstudio.model.formulas.syntax import KEYWORDS, spelt_name
from pgmstudio.model.links import as_typed

HELP = 'Such as  a or b,  2 * x + exp(y),  if(Weather == "rain", 0.9, 0.1).  '
HELP += "With time and plates:  x[t-1],  mu[z],  mean(Score)."
HELP += "\nA node that you name becomes a parent. Put a name with spaces between `backticks`."
MOST_ARGUMENTS = 2


class FormulaField(QLineEdit):
    def __init__(self) -> None:
        super().__init__()
        self.mistake_at: int | None = None
        self.words = QStringListModel(self)
        self.completion = QCompleter(self.words, self)
        self.completion.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.completion.setWidget(self)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.completion.activated.connect(self._complete)
        self.completion.setFilterMode(Qt.MatchFlag.MatchContains)
        self.textEdited.connect(self._suggest)
        ProjectUndo(self)

    def _word(self) -> str:
        return re.split(r"\W", self.text()[: self.cursorPosition()])[-1]

    def _suggest(self) -> None:
        word, popup = self._word(), self.completion.popup()
        self.completion.setCompletionPrefix(word)
        if (
            word[:1].isalpha()
            and word not in (*KEYWORDS, *self.words.stringList())
            and self.completion.completionCount()
        ):
            self.completion.complete(self.cursorRect().adjusted(0, 0, 180, 4))
        elif popup is not None:
            popup.hide()

    def _complete(self, word: str) -> None:
        typed = self._word()
        self.cursorBackward(True, len(typed) + self.text()[: self.cursorPosition()].endswith(f"`{typed}"))
        self.insert(word)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completion.popup()
        if (
            popup is not None
            and popup.isVisible()
            and event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Return, Qt.Key.Key_Enter)
        ):
            if popup.currentIndex().isValid():
                event.ignore()  # the completer takes it
                return
            popup.hide()
        super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.mistake_at is not None:
            advance, text = self.fontMetrics().horizontalAdvance, self.text()
            origin = self.cursorRect().center().x() - advance(text[: self.cursorPosition()])
            word = re.match(r"\w*", text[self.mistake_at :])
            with QPainter(self) as painter:
                painter.fillRect(
                    origin + advance(text[: self.mistake_at]),
                    self.height() - 5,
                    advance((word and word[0]) or "x"),
                    2,
                    theme.current().danger,
                )


class FormulaEditor(Panel):
    follows = ("content_changed", "selection_changed", "answer_changed")

    def __init__(self, workspace: Workspace, chosen_step: Callable[[], int | None]) -> None:
        super().__init__(workspace)
        self._chosen_step, self._step = chosen_step, chosen_step()
        self._name, self._count, self._is_typing = "", 0, False
        self.fields = [FormulaField() for _ in range(MOST_ARGUMENTS)]
        self._titles = [label(role="heading") for _ in self.fields]
        self.gives = configure(QComboBox(), accessibleName="What the formula gives", maximumWidth=200)
        self.gives.addItems(["a number", "one of its states"])
        self.remark = label(wrap=True)
        self._form = QFormLayout(horizontalSpacing=theme.SPACE, verticalSpacing=6)
        for title, field in zip(self._titles, self.fields, strict=True):
            self._form.addRow(title, field)
            field.textEdited.connect(self._preview)
            field.editingFinished.connect(self._commit)
        self._form.addRow(label("Gives", "heading"), self.gives)
        self.setLayout(column(self._form, self.remark, None, margin=10, spacing=6))
        self.setFocusProxy(self.fields[0])
        self.gives.activated.connect(
            lambda at: self.document.edit("Change values", lambda m: set_formula_domain(m, self._name, at == 1))
        )
        workspace.settling.connect(self._commit)

    def refresh(self, document: Document) -> None:
        if self._is_typing and document.node != self._name:
            self._commit()
        variables, name = document.model.variables, document.node
        step = self._chosen_step()
        if name is None or not isinstance(written := variables[name].distribution_at(step), Written) or self._is_typing:
            return
        self._step = step if step in variables[name].forms else None
        self._name, self._count = name, len(written.texts)
        words = [spelt_name(other) for other in variables if other != name] + [f"{each}(" for each in FUNCTIONS]
        for position, field in enumerate(self.fields):
            self._form.setRowVisible(position, position < self._count)
            if position < self._count:
                self._titles[position].setText(
                    title := written.arguments[position] if isinstance(written, Family) else "Formula"
                )
                field.setAccessibleName(title)
                field.words.setStringList(words)
                if field.text() != (text := as_typed(written.texts[position], variables[name].links)):
                    field.setText(text)
        is_utility = variables[name].role == "utility"
        self._form.setRowVisible(self.gives, isinstance(written, Formula) and self._step is None and not is_utility)
        self.gives.setCurrentIndex(bool(variables[name].states))
        self._judge(document.model, document.answer.waiting.reasons.get(name, "") if document.is_answered else "")

    def _judge(self, model: Model, reason: str = "") -> bool:
        variable = model.variables[self._name]
        written = variable.distribution_at(self._step)
        assert isinstance(written, Written)
        found = written.mistake(model.variables.site(self._name, step=self._step))
        at = len(as_typed(written.texts[found[0]][: found[1].position], variable.links)) if found else 0
        for position, field in enumerate(self.fields):
            field.mistake_at = at if found and found[0] == position else None
            field.update()
        self._say(f"At character {at + 1}: {found[1]}" if found else reason and f"It waits, because {reason}.")
        return found is None

    def _say(self, mistake: str) -> None:
        self.remark.setText(mistake or HELP)
        set_role(self.remark, "error" if mistake else "muted")

    def _changed(self, model: Model) -> Model:
        """A test that replaces a placeholder makes the node yes or no; arithmetic on numbers makes it a number."""
        name, texts = self._name, [field.text() for field in self.fields[: self._count]]
        old, model = model.variables[name].distribution, edits.set_texts(model, name, texts, self._step)
        variables = model.variables
        if (
            self._step is not None
            or not isinstance(old, Formula)
            or not old.is_invented
            or variables[name].role == "utility"
            or variables[name].domain not in (Discrete(), Continuous())
        ):
            return model
        site = variables.site(name)
        if not isinstance(typed := variables[name].distribution, Formula) or typed.mistake(site):
            return model
        natural = specs.formula(typed.texts[0]).domain(None, site.parents)
        if natural == Discrete():
            return set_formula_domain(model, name, True)
        return set_formula_domain(model, name, False) if site.inputs and not natural.states else model

    def _preview(self) -> None:
        self._is_typing = True
        try:
            model = self._changed(self.document.committed)
            self.document.preview(model if self._judge(model) else None)
        except PGMError as error:
            self._say(str(error))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._is_typing:
            self._is_typing = False
            self.document.preview(None)
            self.catch_up()
        else:
            super().keyPressEvent(event)

    def _commit(self) -> None:
        if self._is_typing and self.workspace.current is not None:
            self._is_typing, shown = False, [field.text() for field in self.fields]
            if not self.document.edit("Edit formula", self._changed) and self.document.node == self._name:
                for field, text in zip(self.fields, shown, strict=True):
                    field.setText(text)  # refused, but still there to be put right
