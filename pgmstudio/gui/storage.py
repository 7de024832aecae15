"""Opening, saving and closing documents, with a prompt wherever work could be lost."""

from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from pgmstudio.formats import files
from pgmstudio.formats.data import TABLE_FILTER, is_table_file
from pgmstudio.formats.disk import fingerprint
from pgmstudio.formats.examples import RESOURCES
from pgmstudio.formats.files import Format, Opened
from pgmstudio.gui.dialogs.prompts import ask, ask_for_path
from pgmstudio.gui.document import Document
from pgmstudio.gui.saving import Saver
from pgmstudio.gui.worker_process import may_be_model, open_for_display
from pgmstudio.gui.workers import Job
from pgmstudio.gui.workspace import Workspace
from pgmstudio.gui.writing import report_failure, write_in_worker
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError

_TABLES = TABLE_FILTER.partition("(")[2].partition(")")[0]


def _patterns(formats: list[Format]) -> str:
    return " ".join(f"*{extension}{gzip}" for each in formats for extension in each.extensions for gzip in ("", ".gz"))


class Storage:
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        self._workspace, self._window = workspace, window
        self.saver = Saver(workspace)
        workspace.removed.connect(lambda document: document.history.forget())  # a hidden dock may still refer to it

    def new(self) -> Document:
        taken = {document.name for document in self._workspace.documents}
        name = next(name for n in count(1) if (name := "Untitled" if n == 1 else f"Untitled {n}") not in taken)
        self._workspace.add(document := Document(Model(), name))
        return document

    def choose_and_open(self) -> None:
        models = _patterns(files.FORMATS)
        filters = f"Models and data ({models} {_TABLES});;Models ({models});;{TABLE_FILTER}"
        for path in QFileDialog.getOpenFileNames(self._window, "Open", str(self._workspace.folder()), filters)[0]:
            self.open(Path(path))

    def open(self, path: Path) -> None:
        """A model, or a table. A table waits for the models that are being opened, since it goes with the last."""
        path = path.resolve()
        is_ready = self._window.isVisible() and all(job.title != "Opening" for job in self._workspace.long_jobs.jobs)
        if is_ready and is_table_file(path) and not may_be_model(path):
            self._workspace.attach(path)
        elif not self._show_if_open(path):
            self._workspace.long_jobs.submit(Job("Opening", open_for_display, (path,), partial(self._opened, path)))

    def _show_if_open(self, path: Path) -> bool:
        self.saver.finish()
        document = next((each for each in self._workspace.documents if each.path == path), None)
        if document is not None:
            self._workspace.switch_to(document)
        return document is not None and document.fingerprint == fingerprint(path)

    def _opened(self, path: Path, result: tuple[Opened, str | None] | PGMError | None) -> None:
        workspace = self._workspace
        if result is None:
            workspace.attach(path)
            return
        if isinstance(result, PGMError):
            report_failure(workspace, result)
            return
        if self._show_if_open(path):
            return
        for stale in [each for each in workspace.documents if each.path == path]:  # the file has changed since
            if stale.is_modified:
                stale.name, stale.path = f"{files.stem(path)} (earlier)", None
            else:
                workspace.remove(stale)
        opened, stamp = result
        is_example = path.is_relative_to(RESOURCES.resolve())
        if opened.is_project and not is_example and files.format_for(path) is files.PROJECT:
            document = Document(opened.model, path.name, path, stamp)
        else:  # no path, so that Save asks for one and never overwrites the source
            document = Document(opened.model, opened.model.title if is_example else files.stem(path))
            document.imported_from = None if is_example else path
        if not is_example:
            workspace.settings.remember(path)
        workspace.add(document)
        if opened.losses:
            workspace.noticed.emit("\n".join(opened.losses))

    def save(self, document: Document, wait: bool = True) -> bool:
        """Returns whether it is saved, which without `wait` a large project is not yet."""
        self.saver.finish()
        if document.path is None:
            return self.save_as(document, wait)
        if fingerprint(document.path) not in (document.fingerprint, None):
            choice = ask(
                self._window,
                f"Another program has changed {document.name} since it was opened.",
                "Overwriting it loses those changes.",
                accept="Save as…",
                destroy="Overwrite",
            )
            if choice != "destroy":
                return choice == "accept" and self.save_as(document, wait)
        return self.saver.save(document, document.path, wait)

    def save_as(self, document: Document, wait: bool = True) -> bool:
        path = self._ask_for_path("Save project", document, files.PROJECT)
        return path is not None and self.saver.save(document, path, wait)

    def export(self, document: Document, chosen: Format) -> None:
        if path := self._ask_for_path("Export", document, chosen):
            write_in_worker(self._workspace, path, files.write_file, document.proposed, path, chosen.key)

    def close(self, document: Document) -> None:
        if self.may_discard(document):
            self._workspace.remove(document)

    def may_discard(self, document: Document) -> bool:
        self._workspace.settling.emit()
        self.saver.finish()
        if not document.is_modified:
            return True
        self._workspace.switch_to(document)
        question, detail = f"Save the changes to {document.name}?", "They are lost if you don’t."
        choice = ask(self._window, question, detail, accept="Save", destroy="Don’t save")
        return choice == "destroy" or (choice == "accept" and self.save(document))

    def _ask_for_path(self, title: str, document: Document, chosen: Format) -> Path | None:
        name = files.stem(document.path) if document.path else document.name
        endings = [extension + gzip for extension in chosen.extensions for gzip in ("", ".gz")]
        return ask_for_path(self._window, title, self._workspace.folder(), name, chosen.title, endings)
