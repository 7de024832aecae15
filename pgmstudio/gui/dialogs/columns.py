"""Asking what the columns of a table are for."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QScrollArea, QWidget

from pgmstudio.formats.data import DataTable
from pgmstudio.formats.plate_data import Binding
from pgmstudio.formats.sequences.choice import Choice, targets_of
from pgmstudio.gui.dialogs.base import ok_or_cancel
from pgmstudio.gui.series_jobs import PREVIEWED
from pgmstudio.gui.widgets import ElidedLabel, boxed, column, configure, label
from pgmstudio.model.core import Model
from pgmstudio.model.errors import counted
from pgmstudio.model.looks import TIME
from pgmstudio.model.variable import Variable

MOST_COLUMNS = 200
Use = tuple[bool, str]
"""Whether the column is a key, and of what; or else the node that it feeds."""
_SEQUENCE, _TIME = (True, "[by]"), (True, "[time]")


def _ask_for_uses(
    parent: QWidget,
    title: str,
    remark: str,
    cells: Mapping[str, Sequence[str]],
    uses: Mapping[str, Use],
    guess: Mapping[str, Use],
) -> dict[Use, str] | None:
    """A line for each column, with its first cells and what it is for. Returns the column of each use that has one."""
    grid, options, chosen = QGridLayout(), [None, *uses.values()], dict(guess)

    def choose(name: str, position: int) -> None:
        chosen.pop(name, None)
        for other in [other for other, use in chosen.items() if use == options[position]]:
            boxes[other].setCurrentIndex(0)
        chosen.update({name: use} if (use := options[position]) else {})

    boxes = {name: configure(QComboBox(), accessibleName=f"Use of {name}", minimumWidth=170) for name in cells}
    for line, (name, box) in enumerate(boxes.items()):
        box.addItems(["Not used", *uses])
        box.setCurrentIndex(options.index(chosen.get(name)))
        box.currentIndexChanged.connect(lambda position, name=name: choose(name, position))
        first = ElidedLabel("muted")
        first.setText(",  ".join(text or "–" for text in cells[name]))
        for place, widget in enumerate((label(name[:40]), first, box)):
            grid.addWidget(widget, line, place)
    grid.setHorizontalSpacing(16)
    grid.setColumnStretch(1, 1)
    grid.setRowStretch(len(boxes), 1)
    scroller = configure(QScrollArea(widgetResizable=True), minimumHeight=min(380, 36 * len(boxes) + 24))
    scroller.setWidget(boxed(grid, "panel"))
    dialog = configure(QDialog(parent), windowTitle=title, minimumWidth=560)
    buttons = ok_or_cancel(dialog)
    dialog.setLayout(column(label(remark, wrap=True), scroller, buttons, margin=16, spacing=12))
    is_accepted = bool(dialog.exec())
    dialog.deleteLater()
    return {use: name for name, use in chosen.items()} if is_accepted else None


def _node_uses(targets: Mapping[str, Variable]) -> dict[str, Use]:
    return {f"{'Input' if node.is_parameter else 'Node'}: {name}": (False, name) for name, node in targets.items()}


def _side(chosen: Mapping[Use, str], of_keys: bool) -> dict[str, str]:
    return {target: name for (is_key, target), name in chosen.items() if is_key == of_keys}


def ask_for_sequence_columns(
    parent: QWidget, model: Model, file: str, reason: str, guess: Choice, cells: Mapping[str, Sequence[str]]
) -> Choice | None:
    uses = {"Sequence": _SEQUENCE, "Time": _TIME} | _node_uses(targets_of(model))
    uses |= {f"Key: {plate}": (True, plate) for plate in model.plates}
    used = {name: (False, target) for target, name in guess.columns.items()}
    used |= {name: use for name, use in ((guess.by, _SEQUENCE), (guess.time, _TIME)) if name}
    used |= {name: (True, plate) for plate, name in guess.plates.items()}
    listed = {*used, *list(cells)[:MOST_COLUMNS]}
    remark = (
        f"{reason}\nChoose what each column is for. Without a Sequence column it is all one sequence, "
        "and without a Time column each row is the next slice."
    )
    chosen = _ask_for_uses(parent, f"Load {file}", remark, {n: c for n, c in cells.items() if n in listed}, uses, used)
    if chosen is None:
        return None
    by, time = chosen.pop(_SEQUENCE, ""), chosen.pop(_TIME, "")
    return Choice(by, time, _side(chosen, False), _side(chosen, True))


def ask_for_binding(
    parent: QWidget, model: Model, table: DataTable, guess: Binding, reason: str = ""
) -> Binding | None:
    uses = _node_uses({name: model.variables[name] for name in model.variables.in_plates})
    uses |= {"Key: time" if region == TIME else f"Key: {region}": (True, region) for region in model.regions}
    used = {name: (False, node) for node, name in guess.columns.items()}
    used |= {name: (True, region) for region, name in guess.keys.items()}
    names = list(dict.fromkeys([*used, *(name for name in table.columns if name.rpartition("[")[0] not in used)]))
    found = {name: table.find(name) for name in names[:MOST_COLUMNS]}
    cells = {n: (table.columns[f"{n}[0]"] if own is None else own).texts(0, PREVIEWED) for n, own in found.items()}
    remark = f"{counted(len(table), 'row')}, each for one instance. A key column names the instances of its plate."
    chosen = _ask_for_uses(parent, f"Bind {table.name or 'the pasted table'}", reason or remark, cells, uses, used)
    return None if chosen is None else Binding(_side(chosen, False), _side(chosen, True))
