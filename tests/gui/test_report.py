"""File > Export report."""

from pgmstudio.gui.dialogs.report import ExportReport
from tests.job_data import DECLINE
from tests.test_report import Page, studied


def dialog_for(user, ending):
    user.command("Export report")
    dialog = next(each for each in user.window.findChildren(ExportReport) if each.isVisible())
    dialog.kind.setCurrentIndex(dialog.kind.findData(ending))
    return dialog


def test_export_and_cancel(user, tmp_path, choose_path):
    user.open_model(studied(), tmp_path / "a.pgms")
    dialog = dialog_for(user, ".html")
    assert not dialog.sections["sensitivity"].isEnabled() and not dialog.sections["decisions"].isEnabled()
    dialog.targets.chosen.emit([DECLINE])
    dialog.sections["tables"].click()
    choose_path(tmp_path / "a.html")
    user.push(dialog.export)
    user.wait_for_answer()
    page = Page(tmp_path / "a.html")
    assert page.has_row("Survey", "0.4401") and "Noisy-OR" not in page.text

    choose_path(tmp_path / "a.pdf")
    dialog = dialog_for(user, ".pdf")
    assert not dialog.sections["tables"].isChecked()
    user.push(dialog.export)
    user.wait_for_answer()
    written = (tmp_path / "a.pdf").read_bytes()
    assert written.startswith(b"%PDF")
    dialog_for(user, ".pdf").export.click()
    user.window.workspace.long_jobs.cancel()
    assert (tmp_path / "a.pdf").read_bytes() == written and not list(tmp_path.glob(".a.pdf*"))
