"""The factorisation dock. Pointing at a factor lights its node, and the reverse."""

from PySide6.QtWidgets import QScrollArea, QSizePolicy

from pgmstudio.figure.factorisation import as_latex, as_text
from pgmstudio.figure.parameter_counts import count_summary, format_count, is_countable
from pgmstudio.gui import clipboard
from pgmstudio.gui.dialogs.shape import ShapeDialog
from pgmstudio.gui.docks.factorisation.product import Product
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Panel, Role, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import column, configure, label, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.looks import Selection
from pgmstudio.model.variables import Variables


class Factorisation(Panel):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._variables = Variables()
        self._shown: tuple[object, ...] = ()
        self.product = Product()
        self.product.setProperty("role", "panel")
        self._scroller = configure(
            QScrollArea(), accessibleName="The product", widgetResizable=True, widget=self.product
        )
        self.product.setAutoFillBackground(False)
        self._scroller.viewport().setProperty("role", "panel")
        self.total = label(role="heading", wrap=True)
        self.counts = RowList("Free parameters", ("Node", "Parameters"), "Add a node, or insert a shape.")
        self.counts.rows.numeric = (1,)
        self.counts.fix_column(1, 100)
        self.total.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.buttons = {
            "latex": tool_button("content-copy", "Copy the product as LaTeX", self.copy_latex, "LaTeX"),
            "text": tool_button("content-copy", "Copy the product as text", self.copy, "Text"),
            "shape": tool_button(
                "shape-outline", "Insert a textbook shape", lambda: ShapeDialog(self, workspace).open(), "Insert shape…"
            ),
        }
        self.setLayout(
            column(
                controls(self.total, *self.buttons.values()),
                side_by_side((self._scroller, 2), (self.counts, 1)),
                spacing=0,
            )
        )
        self.setFocusProxy(self.counts)
        self.product.pointed.connect(self._light_family)
        self.product.clicked.connect(lambda name: workspace.reveal(Selection((name,))))
        self.counts.clicked.connect(lambda index: workspace.reveal(Selection((list(self._variables)[index.row()],))))
        workspace.pointed.connect(self._light_factor)

    def refresh(self, document: Document) -> None:
        model = document.model
        if model.variables is not self._variables or (model.plates, model.cells) != self._shown:
            self._variables, self._shown = model.variables, (model.plates, model.cells)
            self.product.show_model(model)
            self._count(model.variables)
            self.total.setText(count_summary(model) if model.variables else "")
        elif model.variables.repeats:  # the number of slices may have changed
            self.total.setText(count_summary(model))
        for part in (self._scroller, self.buttons["latex"], self.buttons["text"]):
            part.setVisible(bool(model.variables))
        self._light_factor(None)

    def _count(self, variables: Variables) -> None:
        names = list(variables)

        def cell(position: int, part: int, role: int) -> object:
            name = names[position]
            if role != Role.DisplayRole or not part:
                return name if role == Role.DisplayRole else None
            variable = variables[name]
            if variable.is_parameter:
                return f"{variables.parameter_count(name)} fixed"
            if not is_countable(variables, name):
                return "not settled"
            if variable.tie is not None and (first := variables.ties[variable.tie][0]) != name:
                return f"shared with {first}"
            count = variables.form_parameter_count(name, None)
            free = (
                len(variable.states) - 1 if variable.states and isinstance(variable.distribution, Table | None) else 0
            )
            each = (
                f"{format_count(count // free)} × {free} = {format_count(count)}"
                if free and variables[name].links
                else str(count)
            )
            initial = variables.parameter_count(name) - count
            return f"{each}, {format_count(initial)} initial" if variable.initial else each

        self.counts.show_rows(len(names), cell)

    def copy(self) -> None:
        clipboard.put_text(as_text(self.document.model))
        self.workspace.hinted.emit("Copied the factorisation as text.")

    def copy_latex(self) -> None:
        clipboard.put_text(as_latex(self.document.model))
        self.workspace.hinted.emit("Copied the factorisation as LaTeX.")

    def _light_factor(self, name: str | None) -> None:
        if self.is_shown:
            self.product.light({name} if name else set(self.document.selection.nodes))
            if (name := name or self.document.node) and (area := self.product.area_of(name)):
                self._scroller.ensureVisible(0, round(area.center().y()), 0, round(area.height() / 2))

    def _light_family(self, name: str | None) -> None:
        links = self._variables[name].links if name in self._variables and name else ()
        self.emphasise(
            Emphasis({name: Tone.PLAIN}, {}, {link.arrow(name): Tone.PLAIN for link in links}) if name else None
        )
