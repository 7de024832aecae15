"""The outline: every node by name under its groups, with search."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QItemSelection, QItemSelectionModel
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QStyledItemDelegate, QStyleOptionViewItem

from pgmstudio.gui import group_actions, theme
from pgmstudio.gui.docks.panel import Index, Panel, Role, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import column, configure, row, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.findings import describe
from pgmstudio.model.grouping import collapsed_groups, hiding_of, title_of
from pgmstudio.model.looks import Selection
from pgmstudio.model.variable import Variable

ICONS = ("circle-outline", "line"), ("check-circle", "accent")
GROUP_ICONS = ("folder-open-outline", "muted"), ("folder", "muted")
INDENT, DEEPEST = 14, 6


class Line(NamedTuple):
    name: str
    is_group: bool
    depth: int


@lru_cache(limits.NODES)
def _by_name_and_number(name: str) -> str:
    """A2 comes before A10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def _searched(variable: Variable) -> str:
    return "\n".join((variable.name, variable.label, variable.notes, *variable.states)).casefold()


def lines_of(model: Model, wanted: str) -> list[Line]:
    """The nodes that match and the groups round them. A group that matches shows all that it holds."""
    looks = model.looks
    nodes: dict[str, list[str]] = {}
    groups: dict[str, list[str]] = {}
    for name in sorted(model.variables, key=_by_name_and_number):
        nodes.setdefault(looks.group_of.get(name, ""), []).append(name)
    for name in sorted(looks.groups, key=lambda each: _by_name_and_number(title_of(looks, each))):
        groups.setdefault(looks.groups[name].inside, []).append(name)

    def within(outer: str, wanted: str, depth: int) -> Iterator[Line]:
        for name in groups.get(outer, ()):
            matches = wanted in title_of(looks, name).casefold()
            inner = list(within(name, "" if matches else wanted, depth + 1))
            yield from [Line(name, True, depth), *inner] if inner or matches else ()
        names = nodes.get(outer, [])
        for name in filter(lambda each: wanted in _searched(model.variables[each]), names) if wanted else names:
            yield Line(name, False, depth)

    return list(within("", wanted, 0))


def _parted(lines: list[Line]) -> list[tuple[str, ...]]:
    """The names of the nodes, and those of the groups."""
    return [tuple(line.name for line in lines if line.is_group == kind) for kind in (False, True)]


class _Indenter(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        option.rect = option.rect.adjusted(INDENT * min(DEEPEST, index.data(Role.UserRole) or 0), 0, 0, 0)
        super().paint(painter, option, index)


class Outline(Panel):
    follows = ("content_changed", "selection_changed", "status_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.lines: list[Line] = []
        self._listed: tuple[object, ...] = ()
        self._is_refreshing = False
        self.search = configure(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True), accessibleName="Search nodes"
        )
        self.list = RowList("Nodes")
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.list.setItemDelegate(_Indenter(self.list))
        self.setLayout(column(row(self.search, margin=theme.SPACE), self.list, spacing=0))
        self.setFocusProxy(self.search)
        self.search.textChanged.connect(self.catch_up)
        self.search.returnPressed.connect(self._go_to_first)
        self.list.selectionModel().selectionChanged.connect(self._choose)
        self.list.doubleClicked.connect(self._toggle)

    def refresh(self, document: Document) -> None:
        model, wanted = document.model, self.search.text().strip().casefold()
        groups = [(name, group.inside, group.label) for name, group in model.looks.groups.items()]
        listed = wanted, model.variables if wanted else list(model.variables), groups, model.looks.group_of
        if listed != self._listed:
            self._listed, self.lines = listed, lines_of(model, wanted)
        lines, hidden, collapsed = self.lines, hiding_of(model).box_of, collapsed_groups(model)

        def cell(position: int, _: int, role: int) -> object:
            name, is_group, depth = lines[position]
            if is_group:
                title, icon = title_of(model.looks, name), GROUP_ICONS[name in collapsed]
                tip = f"{title}: double-click to {'open' if name in collapsed else 'collapse'}"
            else:
                variable, icon = model.variables[name], ICONS[name in model.evidence]
                title = f"{name}: {variable.label}" if variable.label and not variable.latex else name
                tip = describe(name, model.evidence[name]) if name in model.evidence else title
            match role:
                case Role.DisplayRole:
                    return title
                case Role.ToolTipRole:
                    return tooltip(tip)
                case Role.DecorationRole:
                    return theme.quick_icon(*icon)
                case Role.ForegroundRole if not is_group and name in hidden:
                    return theme.current().muted
            return depth if role == Role.UserRole else None

        self._is_refreshing = True
        self.list.placeholder = "No node matches." if model.variables else "Nodes that you add are listed here."
        self.list.show_rows(len(lines), cell)
        self._mirror_selection(document.selection)
        self._is_refreshing = False

    def _mirror_selection(self, selection: Selection) -> None:
        selected, chosen = len(selection.nodes) + len(selection.groups), (set(selection.nodes), set(selection.groups))
        ranges, index, start = QItemSelection(), self.list.rows.index, None
        for position, line in enumerate([*self.lines, None] if selected else []):
            if line is not None and line.name in chosen[line.is_group]:
                start = position if start is None else start
            elif start is not None:
                ranges.select(index(start, 0), index(position - 1, 0))
                start = None
        if not self.list.hasFocus() or chosen != tuple(map(set, _parted(self._selected_lines()))):
            self.list.selectionModel().select(ranges, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            if selected == 1 and ranges.count():
                self.list.scrollTo(ranges.first().topLeft())

    def _selected_lines(self) -> list[Line]:
        ranges = self.list.selectionModel().selection()
        return [line for part in ranges.toList() for line in self.lines[part.top() : part.bottom() + 1]]

    def _reveal(self, lines: list[Line]) -> None:
        nodes, groups = _parted(lines)
        self.workspace.reveal(Selection(nodes, groups=groups))

    def _go_to_first(self) -> None:
        self._reveal([line for line in self.lines if not line.is_group][:1])

    def _choose(self) -> None:
        if not self._is_refreshing:
            self._reveal(self._selected_lines())

    def _toggle(self, index: Index) -> None:
        if (line := self.lines[index.row()]).is_group:
            group_actions.toggle(self.document, line.name)
            self._reveal([line])
