"""The pages that show one run of a sampler."""

from itertools import combinations

from PySide6.QtCore import Qt

from pgmstudio.gui.charts import Charts
from pgmstudio.gui.docks.pages import side_by_side
from pgmstudio.gui.docks.panel import Panel, Role, RowList
from pgmstudio.gui.docks.results import with_error
from pgmstudio.gui.docks.samples import plots
from pgmstudio.gui.document import Document
from pgmstudio.gui.sampling_jobs import Drawn
from pgmstudio.gui.widgets import column, label
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.domains import element_names
from pgmstudio.model.numbers import format_number


class RunView(Panel):
    drawn: Drawn | None = None

    def show_run(self, drawn: Drawn | None) -> None:
        self.drawn = drawn
        self.catch_up()

    def chosen_columns(self, least: int, most: int) -> list[str]:
        """Those of the selected nodes, or if they are too few, the first that are not observed."""
        if self.drawn is None:
            return []
        variables = self.document.model.variables
        selected = [c for n in self.document.selection.nodes for c in element_names(n, variables[n].domain.length or 1)]
        names = selected + ([each.column for each in self.drawn.estimates] if len(selected) < least else [])
        return [name for name in dict.fromkeys(names) if name in self.drawn.columns][:most]


class Estimates(RunView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.list = RowList("Estimates", ("Quantity", "Estimate ± s.e.", "Exact"))
        self.list.rows.numeric = (1, 2)
        self.list.fix_column(1, 130)
        self.list.fix_column(2, 80)
        self.chart = Charts("Convergence")
        self.setLayout(column(side_by_side((self.list, 5), (self.chart, 4))))
        self.list.selectionModel().currentChanged.connect(lambda *_: self._plot())

    def refresh(self, document: Document) -> None:
        drawn = self.drawn

        def cell(position: int, part: int, role: int) -> object:
            if role != Role.DisplayRole or drawn is None:
                return None
            each = drawn.estimates[position]
            found = f"≈ {each.value:.6g}" if each.error is None else with_error(each.value, each.error)
            return (plots.quantity(drawn, each), found, "–" if each.exact is None else format_number(each.exact))[part]

        self.list.show_rows(len(drawn.estimates) if drawn else 0, cell)
        self._plot()

    def _plot(self) -> None:
        drawn, position = self.drawn, max(0, self.list.currentIndex().row())
        has_rows = (
            drawn is not None and position < len(drawn.estimates) and drawn.estimates[position].column in drawn.columns
        )
        self.chart.show_plots([plots.convergence(drawn, drawn.estimates[position])] if drawn and has_rows else [])


class Rows(RunView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.list = RowList("Rows", ("Row",), "There are no rows.")
        header = self.list.horizontalHeader()
        header.setSectionResizeMode(header.ResizeMode.Interactive)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setLayout(column(self.list))

    def refresh(self, document: Document) -> None:
        drawn = self.drawn
        if drawn is None:
            self.list.show_rows(0, lambda *_: None, ("Row",))
            return
        names = list(drawn.columns)

        def cell(position: int, part: int, role: int) -> object:
            if role != Role.DisplayRole or not part:
                return f"{position + 1:,}" if role == Role.DisplayRole else None
            if part > len(names):
                return format_number(float(drawn.weights[position]) * drawn.diagnostics.samples)
            value, states = drawn.columns[names[part - 1]][position], drawn.headings[names[part - 1]]
            return states[value] if states else format_number(float(value))

        weight = ["Relative weight"] * (drawn.diagnostics.method == "weighting")
        self.list.show_rows(len(drawn.weights), cell, ("Row", *names, *weight))


class Histograms(RunView):
    follows = ("selection_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.chart, hint = Charts(type(self).__name__), label("The plots follow the nodes that you select.", "muted")
        hint.setContentsMargins(10, 0, 0, 4)
        self.setLayout(column(self.chart, hint, spacing=0))

    def refresh(self, document: Document) -> None:
        drawn, names = self.drawn, self.chosen_columns(1, 4)
        self.chart.show_plots([plots.histogram(drawn, name) for name in names] if drawn else [])


class Pairs(Histograms):
    def refresh(self, document: Document) -> None:
        drawn, names = self.drawn, self.chosen_columns(2, 4 if len(document.selection.nodes) > 3 else 3)
        self.chart.show_plots([plots.scatter(drawn, *pair) for pair in combinations(names, 2)] if drawn else [], 3)
