"""The inspector: the selected node's name, label, states and notes, or else the project's."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QPlainTextEdit, QScrollArea

from pgmstudio.figure.shapes import caption
from pgmstudio.figure.typed_names import name_for, with_typed_name
from pgmstudio.gui import theme
from pgmstudio.gui.docks.fields import LiveText
from pgmstudio.gui.docks.group_section import GroupSection, selected_group
from pgmstudio.gui.docks.kind_section import KindSection
from pgmstudio.gui.docks.link_section import LinkSection
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.region_section import MembershipRow, RegionSection
from pgmstudio.gui.docks.state_list import StateList
from pgmstudio.gui.document import Document
from pgmstudio.gui.swatches import swatch_row
from pgmstudio.gui.widgets import boxed, column, configure, label, row
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.core import size_text
from pgmstudio.model.errors import counted
from pgmstudio.model.looks import TIME, Selection, arrow_text, head_count


def _notes_field(placeholder: str) -> QPlainTextEdit:
    return configure(QPlainTextEdit(placeholderText=placeholder, tabChangesFocus=True), minimumHeight=48)


class Inspector(Panel):
    follows = ("content_changed", "selection_changed", "answer_changed", "focus_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._node = ""
        self.name = configure(QLineEdit(), accessibleName="Name")
        self.label = LiveText(
            workspace,
            QLineEdit(placeholderText=r"such as \theta_d"),
            "Label",
            lambda m, t: edits.describe_node(m, self._node, label=t),
        )
        self.latex = configure(QCheckBox("LaTeX"), toolTip="Typeset the label as mathematics")
        self._bad_latex = label("This label cannot be typeset, so it shows as typed.", "warning", wrap=True)
        self.states, self.kind = StateList(workspace), KindSection(workspace)
        self.regions, self.region, self.link = (
            MembershipRow(workspace),
            RegionSection(workspace),
            LinkSection(workspace),
        )
        self.notes = LiveText(
            workspace,
            _notes_field("Notes and sources"),
            "Notes",
            lambda m, t: edits.describe_node(m, self._node, notes=t),
        )
        form = QFormLayout(horizontalSpacing=theme.SPACE, verticalSpacing=6)
        form.addRow(label("Name", "heading"), self.name)
        form.addRow(label("Label", "heading"), row(self.label.field, self.latex, spacing=6))
        form.addRow(label("Kind", "heading"), row(self.kind.kinds, self.kind.numbers))
        self._node_page = boxed(
            column(form, self._bad_latex, self.kind, self.states, self.regions, self.notes.field, spacing=6)
        )

        self.title = LiveText(workspace, QLineEdit(placeholderText="Title"), "Title", lambda m, t: replace(m, title=t))
        self.about = LiveText(
            workspace, _notes_field("What this model is about"), "Project notes", lambda m, t: replace(m, notes=t)
        )
        self._project_page = boxed(column(label("Project", "heading"), self.title.field, self.about.field, spacing=6))
        self._summary = label(role="muted", wrap=True)
        self._colors = boxed(swatch_row(workspace))
        self._filler = boxed(column(None))

        self.group = GroupSection(workspace)
        pages = (
            self._node_page,
            self.group,
            self._project_page,
            self._summary,
            self.link,
            self.region,
            self._colors,
            self._filler,
        )
        scroller = configure(QScrollArea(widgetResizable=True), focusPolicy=Qt.FocusPolicy.NoFocus)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(boxed(column(*pages, margin=10, spacing=theme.SPACE), "panel"))
        self.setLayout(column(scroller))
        self.setMinimumWidth(260)
        self.name.textEdited.connect(self._keep_draft)
        self.name.editingFinished.connect(self._rename)
        workspace.settling.connect(self._rename)
        self.latex.clicked.connect(
            lambda on: self.document.edit("Edit label", lambda m: edits.describe_node(m, self._node, label_is_latex=on))
        )

    def refresh(self, document: Document) -> None:
        model, selection, name = document.model, document.selection, document.node
        self._node_page.setVisible(name is not None)
        self._project_page.setVisible(not selection)
        self.group.setVisible(is_group := selected_group(document) is not None)
        self._summary.setVisible(name is None and not is_group)
        self._colors.setVisible(bool(selection.nodes or selection.notes))
        self._filler.setVisible(name is None and bool(selection) and not is_group)
        self.link.show_arrow(document, selection.arrows[0] if len(selection) == 1 and selection.arrows else None)
        self.region.setVisible(is_region := len(selection) == 1 and bool(selection.regions))
        if is_region:
            self.region.show_region(document, selection.regions[0])
        self.setFocusProxy(self.group.name if is_group else self.title.field if name is None else self.name)
        if name is not None:
            self._show_node(document, name)
        elif selection:
            self._summary.setText(self._describe(selection))
        else:
            self.title.show_text(model.title)
            self.about.show_text(model.notes)
            self._summary.setText(size_text(model))

    def _show_node(self, document: Document, name: str) -> None:
        variable = document.model.variables[name]
        if name != self._node or not self.name.isModified():
            self._node = name
            if self.name.text() != name:
                self.name.setText(name)
        self.label.show_text(variable.label)
        self.latex.setChecked(variable.label_is_latex)
        self._bad_latex.setVisible(caption(variable, document.model.looks.view) == variable.latex)
        self.notes.show_text(variable.notes)
        self.kind.show_node(document, name)
        self.regions.show_node(document, name)
        self.states.setVisible(bool(variable.states))
        if variable.states:
            self.states.show_node(document, name)

    @staticmethod
    def _describe(selection: Selection) -> str:
        if len(selection) == 1 and selection.arrows:
            kind = ("The link", "The arrow", "A hidden common cause:")[head_count(selection.arrows[0])]
            return f"{kind} {arrow_text(selection.arrows[0])}.\nDrag it to bend it."
        if len(selection) == 1 and selection.regions:
            return "The time region" if selection.regions[0] == TIME else "A plate"
        parts = (
            (selection.nodes, "node"),
            (selection.arrows, "arrow"),
            (selection.notes, "note"),
            (selection.regions, "region"),
            (selection.groups, "group"),
        )
        return ", ".join(counted(len(part), noun) for part, noun in parts if part) + " selected."

    def _keep_draft(self, text: str) -> None:
        if (document := self.workspace.current) and (old := self._node) and not document.is_unrolled:
            document.draft = lambda model: with_typed_name(model, old, text.strip())

    def _rename(self) -> None:
        old, text, document = self._node, self.name.text().strip(), self.workspace.current
        if not self.name.isModified() or document is None:
            return
        document.draft = None
        if document.node != old:
            return
        self.name.setModified(False)
        new = name_for(document.committed, old, text)
        if document.edit("Rename", lambda model: with_typed_name(model, old, text)):
            document.select(Selection(nodes=(new,)))
        self.catch_up()
