"""The clipboard, for parts of diagrams and for tables."""

import uuid
from collections.abc import Sequence

import msgspec
from PySide6.QtCore import QByteArray, QLocale, QMimeData
from PySide6.QtGui import QGuiApplication

from pgmstudio.formats import project, spreadsheet
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.gui.saving import is_quick_to_write
from pgmstudio.gui.worker_process import written_clipping
from pgmstudio.gui.workers import Job, Worker
from pgmstudio.model.edits.parts import Clipping
from pgmstudio.model.errors import PGMError

MODEL_TYPE = "application/x-pgmstudio-project"
_UNWRITTEN = b"unwritten "
_last_copied: dict[bytes, Clipping] = {}
"""What this program put there need not be read again."""


def text() -> str:
    return QGuiApplication.clipboard().text()


def put_text(content: str) -> None:
    QGuiApplication.clipboard().setText(content)


def put_clipping(clipping: Clipping, worker: Worker) -> None:
    """A large one can be pasted here at once, and in another copy of the program when the worker has written it."""
    if is_quick_to_write(clipping.model):
        _offer(clipping, written_clipping(clipping))
        return

    def done(written: bytes | PGMError) -> None:
        if isinstance(written, bytes) and _held() == token:
            _offer(clipping, written)

    _offer(clipping, token := _UNWRITTEN + uuid.uuid4().bytes)
    worker.submit(Job("Copying", written_clipping, (clipping,), done))


def _offer(clipping: Clipping, written: bytes) -> None:
    data = QMimeData()
    _last_copied.clear()
    _last_copied[written] = clipping
    data.setData(MODEL_TYPE, QByteArray(written))
    data.setText("\n".join(clipping.model.variables.without(clipping.stubs)))
    QGuiApplication.clipboard().setMimeData(data)


def _held() -> bytes:
    data = QGuiApplication.clipboard().mimeData()
    return b"" if data is None or not data.hasFormat(MODEL_TYPE) else bytes(data.data(MODEL_TYPE).data())


def take_clipping() -> Clipping | None:
    if not (written := _held()) or written in _last_copied:
        return _last_copied.get(written)
    if written.startswith(_UNWRITTEN):
        raise PGMError("The other window has not finished copying. Paste again in a moment, or copy again there.")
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
