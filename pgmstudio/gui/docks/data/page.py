"""What the Data dock's pages share: the survey of the table, and the way to edit."""

from collections.abc import Iterable

from PySide6.QtWidgets import QComboBox

from pgmstudio.gui.data_views import Survey
from pgmstudio.gui.docks.data.editing import Editor
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.widgets import configure
from pgmstudio.gui.workspace import Workspace


class DataPage(Panel):
    editor: Editor

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.survey = Survey()
        self.remark = ""
        """Why the survey is empty."""

    def show_survey(self, survey: Survey, remark: str = "") -> None:
        self.survey, self.remark = survey, remark
        self.catch_up()


def picker(name: str, letters: int = 8) -> QComboBox:
    """Its width does not depend on the user's names."""
    policy = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
    return configure(QComboBox(), accessibleName=name, sizeAdjustPolicy=policy, minimumContentsLength=letters)


def offer(box: QComboBox, options: Iterable[tuple[str, object]], current: object) -> None:
    """Each option is a text and a plain value. An open list is left alone unless the options have changed."""
    wanted = list(options)
    if wanted != [(box.itemText(at), box.itemData(at)) for at in range(box.count())]:
        box.clear()
        for text, value in wanted:
            box.addItem(text, value)
        box.view().setMinimumWidth(min(360, box.view().sizeHintForColumn(0) + 24))
    box.setCurrentIndex(next((at for at, (_, value) in enumerate(wanted) if value == current), -1))
