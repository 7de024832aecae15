"""The clipboard, for parts of diagrams and for tables."""

from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QLocale, QMimeData
from PySide6.QtGui import QGuiApplication

from pgmstudio.formats import project, spreadsheet
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.model.core import Model

MODEL_TYPE = "application/x-pgmstudio-project"


def text() -> str:
    return QGuiApplication.clipboard().text()


def put_text(content: str) -> None:
    QGuiApplication.clipboard().setText(content)


def put_model(model: Model) -> None:
    data = QMimeData()
    data.setData(MODEL_TYPE, QByteArray(project.write(model)[0]))
    data.setText("\n".join(model.variables))
    QGuiApplication.clipboard().setMimeData(data)


def take_model() -> Model | None:
    data = QGuiApplication.clipboard().mimeData()
    if data is None or not data.hasFormat(MODEL_TYPE):
        return None
    return project.read(bytes(data.data(MODEL_TYPE).data()).decode(errors="replace"))[0]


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
