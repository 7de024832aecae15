"""A page with a standing question to a worker."""

from typing import Any, ClassVar

from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.inquiry import Inquiry
from pgmstudio.gui.widgets import tool_button
from pgmstudio.gui.workers import Cancelled
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError


class AskingPage(Panel):
    """`retry` is for the page to lay out, and shows once the question has been cancelled."""

    follows: ClassVar[tuple[str, ...]] = ("content_changed",)

    def __init__(self, workspace: Workspace, activity: str, retry_icon: str = "") -> None:
        super().__init__(workspace)
        self.inquiry = Inquiry(self, workspace.analyses, self._answered, activity)
        self.retry = tool_button(retry_icon, "Start the analysis again", self._ask_again, "Try again")
        self.retry.hide()

    def receive(self, result: Any) -> None:
        """Show the answer, or the PGMError that stands in its place."""
        raise NotImplementedError

    def forget(self) -> None:
        self.inquiry.settle(PGMError(""))

    def _answered(self, result: Any) -> None:
        self.retry.setVisible(isinstance(result, Cancelled))
        self.receive(result)

    def _ask_again(self) -> None:
        self.forget()
        self.catch_up()
