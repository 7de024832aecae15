"""The side panel of the Columns page: how the selected columns are read."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from pgmstudio.gui.attached import Choice
from pgmstudio.gui.choosers import offer, picker
from pgmstudio.gui.data_views import ColumnView
from pgmstudio.gui.docks.data.histogram import Histogram
from pgmstudio.gui.docks.data.page import DataPage
from pgmstudio.gui.docks.fields import ProjectUndo
from pgmstudio.gui.widgets import ElidedLabel, boxed, column, configure, label, row, scale_font, tool_button
from pgmstudio.model.edits.learning import with_learning
from pgmstudio.model.errors import PGMError
from pgmstudio.model.learning import Bins
from pgmstudio.model.numbers import format_number, parse_numbers

KINDS = {
    "states": "States",
    "number": "Number (Gaussian)",
    "quantiles": "Bins by quantiles",
    "width": "Bins of equal width",
    "target": "Bins against a target",
    "hand": "Bins by hand",
    "weights": "Row weights",
}
MOST_BINS = 100


def _field(name: str, placeholder: str) -> QLineEdit:
    field = configure(QLineEdit(placeholderText=placeholder), accessibleName=name, acceptDrops=False)
    ProjectUndo(field)
    return field


def _kind_key(view: ColumnView) -> str:
    return "weights" if view.is_weight else view.kind.by if isinstance(view.kind, Bins) else view.kind


class ColumnEditor(QWidget):
    """It shows one column. A choice goes to all the selected ones that it suits."""

    def __init__(self, page: DataPage) -> None:
        super().__init__()
        self._page = page
        self._views: Sequence[ColumnView] = ()
        self._target = ""
        self.title, self.trouble = ElidedLabel(), label(role="warning", wrap=True)
        scale_font(self.title, 1)
        self.kind, self.target = picker("How the column is read"), picker("The target that the bins tell about")
        self.count = configure(QSpinBox(minimum=2, maximum=MOST_BINS, suffix=" bins"), accessibleName="Number of bins")
        configure(self.count, keyboardTracking=False, fixedWidth=self.fontMetrics().horizontalAdvance("100 bins") + 20)
        self.cuts = _field("Cut points", "e.g. 18; 40; 65")
        self.missing = _field("Values that mean missing", "e.g. -99; none")
        self.missing.setToolTip("Values that mean missing, parted by semicolons. Blank cells always do.")
        self.for_all = tool_button("", "Let these values mean missing in every column", self._spread_missing, "For all")
        self.histogram = Histogram()
        self._target_row = boxed(row(label("Target", "muted"), self.target, spacing=6))
        self._cuts_row = boxed(row(label("Cut at", "muted"), self.cuts, spacing=6))
        self._missing_row = boxed(row(label("Missing", "muted"), self.missing, self.for_all, spacing=6))
        for each in (self._target_row, self._cuts_row, self._missing_row):
            each.findChildren(QWidget)[0].setFixedWidth(self.fontMetrics().horizontalAdvance("Missing") + 2)
        kinds = row(self.kind, self.count)
        kinds.setStretch(0, 1)
        parts = self.title, kinds, self._target_row, self.trouble, self.histogram, self._cuts_row, self._missing_row
        self.setLayout(column(*parts, margin=8))
        self.setMinimumWidth(230)
        for signal in (self.kind.activated, self.count.valueChanged):
            signal.connect(lambda _: self._choose_kind())
        self.target.activated.connect(self._choose_target)
        self.histogram.cuts_chosen.connect(self._cut)
        for field, commit in ((self.cuts, self._commit_cuts), (self.missing, self._commit_missing)):
            field.editingFinished.connect(commit)
            page.workspace.settling.connect(commit)

    def show_columns(self, views: Sequence[ColumnView]) -> None:
        is_other = [view.name for view in views] != [view.name for view in self._views]
        self._views = views
        self.setEnabled(bool(views))
        if not views:
            return
        view = views[0]
        bins = view.kind if isinstance(view.kind, Bins) and not view.is_weight else None
        self.title.setText(view.name + f" and {len(views) - 1:,} more" * (len(views) > 1))
        self.trouble.setText(view.trouble or ("" if view.node else view.reason))
        self.trouble.setVisible(bool(self.trouble.text()))
        keys = [key for key in KINDS if view.has_numbers or key in ("states", _kind_key(view))]
        keys = [key for key in keys if key != "weights" or view.is_weight or not view.node]
        offer(self.kind, [(KINDS[key], key) for key in keys], _kind_key(view))
        if is_other or not self._page.editor.is_busy:  # or a quick run of steps would be set back
            with QSignalBlocker(self.count):
                self.count.setValue((bins or Bins()).count)
        self.count.setVisible(bins is not None and bins.by != "hand")
        self._offer_targets(view, bins)
        self._target_row.setVisible(bins is not None and bins.by == "target")
        self._cuts_row.setVisible(bins is not None)
        self.histogram.show_column(view)
        cuts = [format_number(cut, 15) for cut in view.cuts]
        for field, texts in ((self.cuts, cuts), (self.missing, view.missing)):
            if is_other or not field.isModified():
                field.setText("; ".join(texts))
                field.setCursorPosition(0)

    def _offer_targets(self, view: ColumnView, bins: Bins | None) -> None:
        """The likeliest is the last column that has states."""
        others = [each for each in self._page.survey.columns if each.node or each.is_wanted]
        own = {each.name for each in self._views}
        targets = {each.name: each.node or each.name for each in others if each.name not in own}
        likely = [each.name for each in others if each.name in targets and each.kind == "states"] or list(targets)
        self._target = bins.target if bins and bins.target else targets.get(next(reversed(likely), ""), "")
        if bins is not None and bins.by == "target":
            offer(self.target, targets.items(), self._target)

    def _choose_target(self) -> None:
        self._target = self.target.currentData()
        self._choose_kind()

    def _choose_kind(self) -> None:
        key, document, first = self.kind.currentData(), self._page.document, self._views[0]
        if key == "weights" or first.is_weight:
            name = first.name if key == "weights" else ""
            document.edit_project("Choose row weights", partial(with_learning, weight_column=name))
            if key == "weights":
                return
        if key == "target" and not self._target:
            self._page.workspace.failed.emit("Bins against a target need another column.")
            self.show_columns(self._views)
            return

        def choice(view: ColumnView) -> Choice:
            if key in ("states", "number"):
                return Choice(key)
            bins = Bins(key, self.count.value(), self._target if key == "target" else "")
            return Choice(bins, cuts=(view.cuts or (float(f"{sum(view.span) / 2:.3g}"),)) if key == "hand" else ())

        suited = [view for view in self._views if view.has_numbers or key == "states"]
        self._page.editor.choose("Change how a column is read", [(view, choice(view)) for view in suited])

    def _cut(self, cuts: tuple[float, ...]) -> None:
        view = self._views[0]
        self._page.editor.choose("Move cut points", [(view, Choice(Bins("hand"), cuts=cuts))])

    def _commit_cuts(self) -> None:
        if self.cuts.isModified() and self._views:
            self.cuts.setModified(False)
            try:
                self._cut(tuple(sorted(set(parse_numbers(self.cuts.text().strip("; "))))))
            except PGMError as error:
                self._page.workspace.failed.emit(f"{error} Part the cut points by semicolons.")
                self.show_columns(self._views)

    def _typed_missing(self) -> tuple[str, ...]:
        self.missing.setModified(False)
        return tuple(dict.fromkeys(filter(None, map(str.strip, self.missing.text().split(";")))))

    def _commit_missing(self) -> None:
        if self.missing.isModified():
            texts = self._typed_missing()
            self._set_missing([(view, texts) for view in self._views])

    def _spread_missing(self) -> None:
        """The other columns keep their own as well."""
        texts, chosen = self._typed_missing(), {view.name for view in self._views}
        self._set_missing(
            [
                (view, texts if view.name in chosen else tuple(dict.fromkeys(view.missing + texts)))
                for view in self._page.survey.columns
            ]
        )

    def _set_missing(self, texts: list[tuple[ColumnView, tuple[str, ...]]]) -> None:
        choices = [(view, Choice(missing=missing)) for view, missing in texts if missing != view.missing]
        self._page.editor.choose("Change what means missing", choices)
