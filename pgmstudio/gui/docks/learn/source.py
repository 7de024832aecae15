"""The table that a page works on, asked for when there is none."""

from pgmstudio.gui.attached import Attached
from pgmstudio.gui.docks.data.opening import ask_for_table
from pgmstudio.gui.docks.panel import Panel


def choose_table(page: Panel) -> None:
    """Unlike opening data, this stays on the page."""
    document = page.document
    path = ask_for_table(page.workspace, page, "Open data")
    if path and (document.data is None or document.data.path != path.resolve()):
        document.set_data(Attached(path.resolve()).restamped())


def data_for(page: Panel) -> Attached | None:
    """None if the user would rather not choose one."""
    document = page.document
    if document.data is None:
        choose_table(page)
    document.set_data(document.data and document.data.restamped())  # now, or the result would soon seem out of date
    return document.data
