"""The table that a page works on, asked for when there is none."""

from pgmstudio.gui.attached import Attached
from pgmstudio.gui.docks.data.opening import ask_for_table
from pgmstudio.gui.docks.panel import Panel


def data_for(page: Panel) -> Attached | None:
    """None if the user would rather not choose one."""
    document = page.document
    if document.data is None and (path := ask_for_table(page.workspace, page, "Open data")):
        document.set_data(Attached(path.resolve()))
    return document.data and document.data.restamped()
