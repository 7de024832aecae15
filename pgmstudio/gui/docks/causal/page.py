"""What the causal dock's pages share."""

from collections.abc import Collection

from pgmstudio.graph import questions
from pgmstudio.graph.causal import Study
from pgmstudio.gui.document import Document
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.core import Mark, Model
from pgmstudio.model.errors import PGMError

FIRST_STEP = "Mark an exposure and an outcome: choose them above, or select a node and press X or O."


def obstacle(model: Model) -> str:
    """Why there is no causal question yet; empty if there is one."""
    if not {"exposure", "outcome"} <= set(model.marks.values()):
        return FIRST_STEP
    try:
        questions.study(model)
    except PGMError as error:
        return str(error)
    return ""


def marked_study(document: Document) -> Study | None:
    return None if obstacle(document.model) else questions.study(document.model)


def mark_only(workspace: Workspace, mark: Mark, names: Collection[str]) -> None:
    """Give these nodes a mark, and take it from all others."""

    def change(model: Model) -> Model:
        return edits.set_mark(edits.set_mark(model, model.marked(mark), None), sorted(names), mark)

    if workspace.current is not None:
        workspace.current.edit(f"Mark {mark}", change)
