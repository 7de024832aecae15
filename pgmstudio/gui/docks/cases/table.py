"""The table of cases: a row for each, and a column for each measure."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView

from pgmstudio.engine.case_comparison import CaseComparison
from pgmstudio.engine.cases import format_gain, utility_gain
from pgmstudio.formats import case_results as texts
from pgmstudio.gui import theme
from pgmstudio.gui.docks.case_bar import is_applied, pin_legend
from pgmstudio.gui.docks.panel import Role, RowList
from pgmstudio.gui.widgets import tooltip
from pgmstudio.model.core import Model

EMPTY = "Enter some findings, then save them as a case. Or import a table with a row for each case."
_MEASURED_ROWS, _WIDEST = 12, 220


class CaseList(RowList):
    def __init__(self) -> None:
        super().__init__("Cases", ("Case",), EMPTY)
        self.names: list[str] = []
        self._first_measure = 1
        self.free_columns()
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self._icons = {
            "refused": theme.icon("alert", "danger"),
            "pinned": theme.icon("pin", "warning"),
            "applied": theme.icon("check-circle", "accent"),
            "": theme.icon("folder-outline", "muted"),
        }

    @property
    def current(self) -> str:
        position = self.currentIndex().row()
        return self.names[position] if 0 <= position < len(self.names) else ""

    def measure_in(self, found: CaseComparison) -> int | None:
        """That of the current column; or else the first, or None for the expected utility."""
        at = self.currentIndex().column() - self._first_measure
        return at if 0 <= at < len(found.measures) else None if self._first_measure > 1 else 0

    def choose(self, name: str, column: int | None = None) -> None:
        column = min(max(0, self.currentIndex().column() if column is None else column), self.rows.columnCount() - 1)
        if name in self.names:
            self.setCurrentIndex(self.rows.index(self.names.index(name), column))

    def show_cases(self, model: Model, found: CaseComparison | None, is_stale: bool) -> None:
        """The rows are the model's cases as they are now, even while their numbers are being computed."""
        position, part, was = self.currentIndex().row(), self.currentIndex().column(), self.current
        names, earlier = list(model.cases), set(self.names)
        self.names, measures = names, () if found is None else found.measures
        self._first_measure = first = 1 + (found is not None and texts.has_utilities(found))
        titles = ["Case", *["Expected\nutility"] * (first - 1)]
        titles += [f"{self._line(each.target)}\n{self._line(each.name)}" for each in measures]
        titles += [*["P(evidence)"] * (found is not None), "Findings"]

        def text(name: str, part: int) -> str:
            outcome = None if found is None else found.cases.get(name)
            if part in (0, len(titles) - 1):
                return texts.findings_text(model.cases[name]) if part else name
            if found is None or outcome is None:
                return "…"
            if (at := part - first) >= len(measures):
                return texts.evidence_text(found, outcome)
            if at < 0:
                gain = utility_gain(found, name)
                return texts.utility_text(outcome) + ("" if gain is None else f"  ({format_gain(gain)})")
            change = texts.difference_text(found, name, at)
            return texts.value_text(measures[at], outcome, at) + f"  ({change})" * bool(change)

        def status(name: str) -> dict[str, str]:
            reason = found.cases[name].reason if found is not None and name in found.cases else ""
            pinned = pin_legend(name) * (name == model.looks.pinned_case)
            marks = {
                "refused": reason,
                "pinned": pinned,
                "applied": "These are the present findings." * is_applied(model, name),
            }
            return {key: sentence for key, sentence in marks.items() if sentence}

        def cell(position: int, part: int, role: int) -> object:
            name = names[position]
            if role == Role.DisplayRole:
                return text(name, part)
            if role in (Role.ToolTipRole, Role.AccessibleDescriptionRole):
                words = "\n".join([name, texts.findings_text(model.cases[name])[:1000], *status(name).values()])
                return tooltip(words) if role == Role.ToolTipRole else words
            if role == Role.DecorationRole and not part:
                return self._icons[next(iter(status(name)), "")]
            return (
                theme.current().muted
                if role == Role.ForegroundRole and part and (is_stale or part == len(titles) - 1)
                else None
            )

        self.rows.numeric = range(1, len(titles) - 1)
        self.show_rows(len(names), cell, titles if names else ["Case"])
        self.horizontalHeader().setVisible(bool(names))
        for at, title in enumerate(titles if names else ()):
            words = [*title.split("\n"), *(text(name, at) for name in names[:_MEASURED_ROWS])]
            width = max(map(self.fontMetrics().horizontalAdvance, words)) + (22 if at else 46)
            self.setColumnWidth(at, min(width, _WIDEST))
        if names:
            added = [name for name in names if name not in earlier]
            wanted = added[0] if added else was if was in model.cases else names[min(max(0, position), len(names) - 1)]
            if wanted != self.current:
                self.choose(wanted, part)

    def _line(self, text: str) -> str:
        """Qt would elide a heading's two lines as if they were one."""
        return self.fontMetrics().elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, _WIDEST - 22)
