"""The strip of settings for what the reader would otherwise judge: sheet, headings and decimal mark."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QComboBox, QWidget

from pgmstudio.gui.attached import Attached
from pgmstudio.gui.choosers import offer, picker
from pgmstudio.gui.data_views import Survey
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.workspace import Workspace


class Reading(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.sheet, self.header = picker("Sheet", 16), picker("Headings", 20)
        self.decimal = picker("Decimal mark", 18)
        self.setLayout(controls(self.sheet, self.header, self.decimal, None))
        for part in ("sheet", "header", "decimal"):
            getattr(self, part).activated.connect(partial(self._choose, part, getattr(self, part)))

    def show_settings(self, data: Attached, survey: Survey) -> None:
        offer(
            self.sheet, [("Sheet: automatic", None), *((f"Sheet: {name}", name) for name in survey.sheets)], data.sheet
        )
        self.sheet.setVisible(len(survey.sheets) > 1 or data.sheet is not None)
        headers = ("Headings: automatic", None), ("The first row is headings", True), ("The first row is data", False)
        offer(self.header, headers, data.header)
        marks = ("Decimal mark: automatic", None), ("Decimal point: 1,234.5", "."), ("Decimal comma: 1.234,5", ",")
        offer(self.decimal, marks, data.decimal)

    def _choose(self, part: str, box: QComboBox, position: int) -> None:
        if (document := self._workspace.current) is not None and document.data is not None:
            document.set_data(replace(document.data, **{part: box.itemData(position)}))
