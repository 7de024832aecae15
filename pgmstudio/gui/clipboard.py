"""The clipboard, for parts of diagrams and for tables."""

from collections.abc import Sequence

import msgspec
from PySide6.QtCore import QByteArray, QLocale, QMimeData
from PySide6.QtGui import QGuiApplication

from pgmstudio.formats import project, spreadsheet
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.model.edits.parts import Clipping

MODEL_TYPE = "application/x-pgmstudio-project"
_last_copied: dict[bytes, Clipping] = {}
"""What this program put there need not be read again."""


def text() -> str:
    return QGuiApplication.clipboard().text()


def put_text(content: str) -> None:
    QGuiApplication.clipboard().setText(content)


def put_clipping(clipping: Clipping) -> None:
    """A line of JSON with the stubs' names, then a project."""
    data = QMimeData()
    written = msgspec.json.encode(clipping.stubs) + b"\n" + project.write(clipping.model)[0]
    _last_copied.clear()
    _last_copied[written] = clipping
    data.setData(MODEL_TYPE, QByteArray(written))
    data.setText("\n".join(clipping.model.variables.without(clipping.stubs)))
    QGuiApplication.clipboard().setMimeData(data)


def take_clipping() -> Clipping | None:
    data = QGuiApplication.clipboard().mimeData()
    if data is None or not data.hasFormat(MODEL_TYPE):
        return None
    if (written := bytes(data.data(MODEL_TYPE).data())) in _last_copied:
        return _last_copied[written]
    stubs, _, body = written.partition(b"\n")
    return Clipping(project.read(body.decode())[0], msgspec.json.decode(stubs, type=tuple[str, ...]))


def put_cells(rows: Sequence[Sequence[Cell]]) -> None:
    put_text(_tab_separated(rows))


def put_table(rows: Sequence[Sequence[Cell]]) -> None:
    """The first row is the headings."""
    data = QMimeData()
    data.setText(_tab_separated(rows))
    data.setHtml(spreadsheet.to_html(list(map(str, rows[0])), rows[1:], QLocale.system().decimalPoint()))
    QGuiApplication.clipboard().setMimeData(data)


def _tab_separated(rows: Sequence[Sequence[Cell]]) -> str:
    """With the user's decimal sign: a German spreadsheet reads 0.125 as 125."""
    return spreadsheet.to_delimited(rows, "\t", QLocale.system().decimalPoint())
