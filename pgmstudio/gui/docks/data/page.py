"""What the Data dock's pages share: the survey of the table, and the way to edit."""

from pgmstudio.gui.data_views import Survey
from pgmstudio.gui.docks.data.editing import Editor
from pgmstudio.gui.docks.panel import Panel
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
